"""Labels in the user's own file that were given for a text which has since been replaced.

Such a label does not count until its cell changes, it is given again in `review`, or the user vouches for it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.items import Item, Layout
from judgecal.core.labels import Criterion
from judgecal.core.memory import Seen
from judgecal.dataset import format1
from judgecal.dataset.past import Past

Stale = dict[
    str, dict[str, str]
]  # by id, then by column: the fingerprint that the label was given for

_CHECKSUM = 4  # characters
_FEWEST_CHANGED = 5  # labels, below which chance cannot be told from a few corrections
_AS_BY_CHANCE = 0.75  # of the changes that unrelated labels would show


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
    """An item with only one text has no checksums."""
    then = replaced.before.checksums
    now = replaced.item.checksums
    if len(then) != len(now):
        return False
    return all(
        then[at : at + _CHECKSUM] != now[at : at + _CHECKSUM]
        for at in range(0, len(now), _CHECKSUM)
    )


def _were_labelled_afresh(labels: Sequence[tuple[str, str]]) -> bool:
    """Whether the old and the new label under each id differ about as often as unrelated ones would.

    Then the rows only reuse old ids, as an export does that is numbered from 1 each time. Otherwise the
    texts were pasted over and the labels left.
    """
    changed = sum(old != new for old, new in labels)
    if changed < _FEWEST_CHANGED:
        return False
    olds = Counter(old for old, _ in labels)
    alike_by_chance = sum(olds[new] for _, new in labels) / len(labels)
    return changed >= _AS_BY_CHANCE * (len(labels) - alike_by_chance)


class _Cells:
    """Compares today's labels with remembered ones. Renaming a column or the labels gives none again."""

    def __init__(self, criteria: Sequence[Criterion], layout: Layout) -> None:
        self._layout = layout
        self._scales = {
            column: criterion.scale
            for criterion in criteria
            for column in layout.people[criterion.name].values()
        }

    def _earlier(self, item: Item, before: Seen) -> Iterator[tuple[str, str]]:
        """For each label that is as it was, its column today and its column then."""
        renamed = [column for column in before.labels if column not in self._scales]
        for column, label in _cells(item, self._layout).items():
            for then in [column] if column in before.labels else renamed:
                if self._scales[column].read(before.labels[then]) in (label, None):
                    yield column, then

    def given_for(self, item: Item, before: Seen) -> dict[str, str]:
        """For each label that is as it was but whose text is not, the text that it was given for."""
        texts = {
            now: before.given_for.get(then, before.text)
            for now, then in self._earlier(item, before)
        }
        return {column: text for column, text in texts.items() if not item.had(text)}

    def other_items(self, replaced: Sequence[_Replaced]) -> set[Item]:
        """New rows that only reuse old ids."""
        wholly = [entry for entry in replaced if _shares_no_text(entry)]
        labels = [
            (before.labels[column], label)
            for item, before in wholly
            for column, label in _cells(item, self._layout).items()
            if column in before.labels
            and self._scales[column].read(before.labels[column])
        ]
        return {item for item, _ in wholly} if _were_labelled_afresh(labels) else set()


def _stale_since_format1(
    items: Sequence[Item], reviewed: Mapping[str, Item], past: Past
) -> dict[Item, str]:
    labelled = format1.labelled_items(past.lines[-1])
    known = set(labelled.values())
    stale = {}
    compared = []
    for item in items:
        if item.id not in labelled or item.had(labelled[item.id][1]):
            continue
        labels, text = labelled[item.id]
        hashes = {
            format1.labels_hash(item),
            format1.labels_hash(reviewed.get(item.id, item)),
        }
        was_renumbered = any(
            (labels, own) in known for labels in hashes for own in item.fingerprints
        )
        if labels in hashes and not was_renumbered:
            stale[item] = text
        if any(item.labels.values()) and not was_renumbered:
            compared.append(
                (labels, labels if labels in hashes else format1.labels_hash(item))
            )
    return {} if _were_labelled_afresh(compared) else stale


def _stale_since(
    items: Sequence[Item], cells: _Cells, layout: Layout, past: Past
) -> Stale:
    remembered = past.memory.items
    labelled = [item for item in items if any(item.labels.values())]
    away = past.last_seen([item.id for item in labelled if item.id not in remembered])
    stale: Stale = {}
    replaced = []
    for item in labelled:
        before = remembered.get(item.id) or away.get(item.id)
        if before and item.had(before.text):
            stale[item.id] = cells.given_for(item, before) if before.given_for else {}
        elif moved := _under_another_id(item, past):
            labels_stayed_behind = (
                before and before.labels == _cells(item, layout) != moved.labels
            )
            stale[item.id] = cells.given_for(
                item, before if before and labels_stayed_behind else moved
            )
        elif before:
            replaced.append(_Replaced(item, before))
    others = cells.other_items(replaced)
    present = (
        {text for item in labelled for text in item.fingerprints} if replaced else set()
    )
    for item, before in replaced:
        if item not in others and before.text not in present:
            stale[item.id] = cells.given_for(item, before)
    return stale


def _with_their_copies(
    stale: Stale, items: Sequence[Item], layout: Layout, past: Past
) -> Stale:
    """Copying a row under a new id does not give its label again."""
    given_for = {
        (item.fingerprint, column, _cells(item, layout)[column]): text
        for item in items
        for column, text in stale.get(item.id, {}).items()
    }
    copies: Stale = {}
    for item in items:
        for column, label in (
            _cells(item, layout).items() if item.id not in past.memory.items else ()
        ):
            if text := given_for.get((item.fingerprint, column, label)):
                copies.setdefault(item.id, {})[column] = text
    return copies | stale


def find_stale(
    items: Sequence[Item],
    reviewed: Sequence[Item],
    criteria: Sequence[Criterion],
    layout: Layout,
    past: Past,
) -> Stale:
    """`items` have the labels of the user's file alone, and `reviewed` those from `review` as well."""
    if not past.lines:
        return {}
    if past.is_format1:
        texts = _stale_since_format1(items, {item.id: item for item in reviewed}, past)
        stale = {
            item.id: dict.fromkeys(_cells(item, layout), text)
            for item, text in texts.items()
        }
    else:
        stale = _stale_since(items, _Cells(criteria, layout), layout, past)
    stale = {name: columns for name, columns in stale.items() if columns}
    return _with_their_copies(stale, items, layout, past) if stale else {}


def _under_another_id(item: Item, past: Past) -> Seen | None:
    ids = (
        name for text in item.fingerprints for name in past.ids_by_text.get(text, ())
    )
    return past.memory.items.get(min(ids, default=""))


def without_stale(item: Item, stale: Stale, layout: Layout) -> Item:
    if not (columns := stale.get(item.id)):
        return item
    labels = {}
    for criterion, given in item.labels.items():
        people = layout.people[criterion]
        labels[criterion] = {
            person: label
            for person, label in given.items()
            if people[person] not in columns
        }
    return replace(item, labels=labels)


def remember(
    own: Sequence[Item], reviewed: Sequence[Item], stale: Stale, layout: Layout
) -> dict[str, Seen]:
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
