"""Labels in the user's own file that were given for a text which has since been replaced.

Such a label does not count until its cell changes, it is given again in `review`, or the user vouches for it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.dataset import format1
from judgecal.dataset.past import Past
from judgecal.model import Item, Layout
from judgecal.store.history import Seen

Stale = dict[str, dict[str, str]]  # by id, then by column: the fingerprint that the label was given for

_CHECKSUM = 4  # characters


class _Replaced(NamedTuple):
    item: Item
    before: Seen


def _cells(item: Item, layout: Layout) -> dict[str, str]:
    """The item's labels, by column."""
    return {
        layout.people[criterion][person]: label
        for criterion, given in item.labels.items()
        for person, label in given.items()
    }


def _shares_no_text(replaced: _Replaced) -> bool:
    then = replaced.before.checksums
    now = replaced.item.checksums
    if not then or len(then) != len(now):
        return False
    return all(then[at : at + _CHECKSUM] != now[at : at + _CHECKSUM] for at in range(0, len(now), _CHECKSUM))


def _other_items(replaced: Sequence[_Replaced], layout: Layout) -> set[Item]:
    """New rows that only reuse old ids, as in an export that is numbered from 1 each time.

    If not one of their labels differs from before, the texts were pasted over and the labels left.
    """
    wholly = [entry for entry in replaced if _shares_no_text(entry)]
    if any(_cells(item, layout) != before.labels for item, before in wholly):
        return {item for item, _ in wholly}
    return set()


def _given_for(item: Item, before: Seen, layout: Layout) -> dict[str, str]:
    """For each label that is as it was but whose text is not, the text that it was given for."""
    unchanged = (
        column for column, label in _cells(item, layout).items() if before.labels.get(column) == label
    )
    texts = {column: before.given_for.get(column, before.text) for column in unchanged}
    return {column: text for column, text in texts.items() if not item.had(text)}


def _stale_since_format1(items: Sequence[Item], reviewed: Mapping[str, Item], past: Past) -> dict[Item, str]:
    labelled = format1.labelled_items(past.lines[-1])
    known = set(labelled.values())
    stale = {}
    for item in items:
        if item.id not in labelled or item.had(labelled[item.id][1]):
            continue
        labels, text = labelled[item.id]
        hashes = {format1.labels_hash(item), format1.labels_hash(reviewed.get(item.id, item))}
        was_renumbered = any((labels, own) in known for labels in hashes for own in item.fingerprints)
        if labels in hashes and not was_renumbered:
            stale[item] = text
    return stale


def find_stale(items: Sequence[Item], reviewed: Sequence[Item], layout: Layout, past: Past) -> Stale:
    """`items` have the labels of the user's file alone, and `reviewed` those from `review` as well."""
    if past.is_format1:
        texts = _stale_since_format1(items, {item.id: item for item in reviewed}, past)
        return {item.id: dict.fromkeys(_cells(item, layout), text) for item, text in texts.items()}
    remembered = past.memory.items
    stale: Stale = {}
    replaced = []
    for item in items if remembered else ():
        before = remembered.get(item.id)
        if before and item.had(before.text):
            stale[item.id] = _given_for(item, before, layout) if before.given_for else {}
        elif moved := _under_another_id(item, past):
            labels_stayed_behind = before and before.labels == _cells(item, layout) != moved.labels
            stale[item.id] = _given_for(item, before if before and labels_stayed_behind else moved, layout)
        elif before:
            replaced.append(_Replaced(item, before))
    others = _other_items(replaced, layout)
    present = {text for item in items for text in item.fingerprints} if replaced else set()
    for item, before in replaced:
        if item not in others and before.text not in present:
            stale[item.id] = _given_for(item, before, layout)
    return {name: columns for name, columns in stale.items() if columns}


def _under_another_id(item: Item, past: Past) -> Seen | None:
    ids = (name for text in item.fingerprints for name in past.ids_by_text.get(text, ()))
    return past.memory.items.get(min(ids, default=""))


def without_stale(item: Item, stale: Stale, layout: Layout) -> Item:
    if not (columns := stale.get(item.id)):
        return item
    labels = {}
    for criterion, given in item.labels.items():
        people = layout.people[criterion]
        labels[criterion] = {
            person: label for person, label in given.items() if people[person] not in columns
        }
    return replace(item, labels=labels)


def remember(own: Sequence[Item], reviewed: Sequence[Item], stale: Stale, layout: Layout) -> dict[str, Seen]:
    """Every item that has a label. `own` have the labels of the user's file, stale ones included."""
    in_file = {item.id: _cells(item, layout) for item in own}
    seen = {}
    for item in reviewed:
        cells = in_file.get(item.id, {})
        if cells or any(item.labels.values()):
            seen[item.id] = Seen(
                text=item.fingerprint,
                checksums=item.checksums,
                holdout=item.holdout,
                labels=cells,
                key="" if item.side_key == item.id else item.side_key,
                given_for=stale.get(item.id, {}),
            )
    return seen
