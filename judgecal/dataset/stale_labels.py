"""Finds labels in the user's own file that were given for a text since replaced.

Such a label does not count until its cell changes, it is given again in `review`, or
the user vouches for it.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.items import Item
from judgecal.core.labels import Criterion, Scale
from judgecal.core.layout import Layout
from judgecal.core.memory import Seen
from judgecal.dataset import format1
from judgecal.dataset.fingerprints import all_checksums_differ
from judgecal.dataset.past import Past
from judgecal.dataset.reused_ids import LabelsUnderId, were_labelled_afresh

# By id, then by column: the fingerprint of the text that the label was given for.
StaleLabels = dict[str, dict[str, str]]


class _Replaced(NamedTuple):
    """An item with a new text, and what the history has under its id."""

    item: Item
    seen: Seen


class StaleLabelFinder:
    """Compares today's labels and texts with those that the history remembers."""

    def __init__(
        self, criteria: Sequence[Criterion], layout: Layout, past: Past
    ) -> None:
        self._layout = layout
        self._past = past
        self._scales: dict[str, Scale] = {}  # by column
        for criterion in criteria:
            for column in layout.people[criterion.name].values():
                self._scales[column] = criterion.scale

    def find(self, items: Sequence[Item], *, reviewed: Sequence[Item]) -> StaleLabels:
        """The stale labels of `items`, which have the labels of the user's file alone.

        `reviewed` are the items with the labels from `review` as well.
        """
        if not self._past.lines:
            return {}
        if self._past.is_format1:
            stale = self._since_format1(items, reviewed=reviewed)
        else:
            stale = self._since_last_line(items)
        stale = {item_id: columns for item_id, columns in stale.items() if columns}
        if not stale:
            return {}
        return self._in_new_copies(items, stale) | stale

    def _since_last_line(self, items: Sequence[Item]) -> StaleLabels:
        remembered = self._past.memory.items
        labelled = [item for item in items if any(item.labels.values())]
        absent_ids = [item.id for item in labelled if item.id not in remembered]
        remembered_earlier = self._past.last_seen(absent_ids)

        stale = {}
        replaced = []
        for item in labelled:
            seen = remembered.get(item.id) or remembered_earlier.get(item.id)
            if seen and item.had(seen.text):
                if seen.given_for:  # some labels were stale already
                    stale[item.id] = self._stale_columns(item, seen)
            elif seen_elsewhere := self._seen_under_another_id(item):
                stale[item.id] = self._stale_after_move(
                    item, under_id=seen, under_text=seen_elsewhere
                )
            elif seen:
                replaced.append(_Replaced(item, seen))
        return stale | self._stale_after_replacement(replaced, labelled)

    def _seen_under_another_id(self, item: Item) -> Seen | None:
        ids: list[str] = []
        for fingerprint in item.fingerprints:
            ids += self._past.ids_by_fingerprint.get(fingerprint, ())
        if not ids:
            return None
        return self._past.memory.items[min(ids)]

    def _stale_after_move(
        self, item: Item, *, under_id: Seen | None, under_text: Seen
    ) -> dict[str, str]:
        """The stale columns of an item whose text used to have another id."""
        labels = _labels_by_column(item, self._layout)
        if under_id and labels == under_id.labels and labels != under_text.labels:
            # The text moved to another row, and the labels stayed behind.
            return self._stale_columns(item, under_id)
        return self._stale_columns(item, under_text)

    def _stale_after_replacement(
        self, replaced: Sequence[_Replaced], labelled: Sequence[Item]
    ) -> StaleLabels:
        """The stale labels of items whose texts are not in the history's last line."""
        if not replaced:
            return {}
        new_rows = self._rows_that_reuse_ids(replaced)
        present: set[str] = set()
        for item in labelled:
            present.update(item.fingerprints)
        stale = {}
        for item, seen in replaced:
            # If the old text is in another row now, the rows were only renumbered.
            if item not in new_rows and seen.text not in present:
                stale[item.id] = self._stale_columns(item, seen)
        return stale

    def _rows_that_reuse_ids(self, replaced: Sequence[_Replaced]) -> set[Item]:
        """The items whose texts are all new, if their labels seem to be new too."""
        wholly_new = set()
        labels = []
        for item, seen in replaced:
            if not all_checksums_differ(seen.checksums, item.checksums):
                continue
            wholly_new.add(item)
            for column, label in _labels_by_column(item, self._layout).items():
                old_label = seen.labels.get(column)
                if old_label is not None and self._scales[column].outcome(old_label):
                    labels.append(LabelsUnderId(old=old_label, new=label))
        if were_labelled_afresh(labels):
            return wholly_new
        return set()

    def _stale_columns(self, item: Item, seen: Seen) -> dict[str, str]:
        """By column, the other text that each unchanged label was given for."""
        stale = {}
        for column, label in _labels_by_column(item, self._layout).items():
            old_column = self._column_that_held(label, column=column, seen=seen)
            if old_column is None:
                continue
            given_for = seen.given_for.get(old_column, seen.text)
            if not item.had(given_for):
                stale[column] = given_for
        return stale

    def _column_that_held(self, label: str, *, column: str, seen: Seen) -> str | None:
        """The column that held a label before, or None if the label has changed.

        Renaming a column, or the labels of a scale, does not give a label again.
        """
        if column in seen.labels:
            old_columns = [column]
        else:
            old_columns = [name for name in seen.labels if name not in self._scales]
        for old_column in reversed(old_columns):
            old_label = self._scales[column].outcome(seen.labels[old_column])
            if old_label is None or old_label == label:
                return old_column
        return None

    def _since_format1(
        self, items: Sequence[Item], *, reviewed: Sequence[Item]
    ) -> StaleLabels:
        """The stale labels by a line of format 1.

        It has one hash of all an item's labels, with or without those from `review`.
        """
        stored_items = format1.labelled_items(self._past.lines[-1])
        all_stored = set(stored_items.values())
        reviewed_by_id = {item.id: item for item in reviewed}
        stale = {}
        hashes_under_ids = []
        for item in items:
            stored = stored_items.get(item.id)
            if stored is None or item.had(stored.fingerprint):
                continue
            new_hash = format1.labels_hash(item)
            hashes = {new_hash, format1.labels_hash(reviewed_by_id.get(item.id, item))}
            ways_to_store_it = product(hashes, item.fingerprints)
            if all_stored.intersection(ways_to_store_it):
                continue  # it was only renumbered
            if stored.labels_hash in hashes:  # the text changed and the labels did not
                new_hash = stored.labels_hash
                columns = _labels_by_column(item, self._layout)
                stale[item.id] = dict.fromkeys(columns, stored.fingerprint)
            if any(item.labels.values()):
                hashes_under_ids.append(
                    LabelsUnderId(old=stored.labels_hash, new=new_hash)
                )
        if were_labelled_afresh(hashes_under_ids):
            return {}
        return stale

    def _in_new_copies(self, items: Sequence[Item], stale: StaleLabels) -> StaleLabels:
        """The stale labels in rows that were copied to a new id with their labels."""
        given_for = {}
        for item in items:
            if item.id in stale:
                labels = _labels_by_column(item, self._layout)
                for column, old_text in stale[item.id].items():
                    given_for[item.fingerprint, column, labels[column]] = old_text

        in_copies: StaleLabels = {}
        for item in items:
            if item.id in self._past.memory.items:
                continue
            for column, label in _labels_by_column(item, self._layout).items():
                if copied_from := given_for.get((item.fingerprint, column, label)):
                    in_copies.setdefault(item.id, {})[column] = copied_from
        return in_copies


def _labels_by_column(item: Item, layout: Layout) -> dict[str, str]:
    labels = {}
    for criterion, labels_by_person in item.labels.items():
        for person, label in labels_by_person.items():
            column = layout.people[criterion][person]
            labels[column] = label
    return labels


def without_stale(item: Item, stale: StaleLabels, layout: Layout) -> Item:
    """The item with only the labels that count."""
    if item.id not in stale:
        return item
    labels: dict[str, dict[str, str]] = {}
    for criterion, labels_by_person in item.labels.items():
        labels[criterion] = {}
        for person, label in labels_by_person.items():
            column = layout.people[criterion][person]
            if column not in stale[item.id]:
                labels[criterion][person] = label
    return replace(item, labels=labels)


def items_to_remember(
    in_file: Sequence[Item],
    *,
    reviewed: Sequence[Item],
    stale: StaleLabels,
    layout: Layout,
) -> dict[str, Seen]:
    """What the history keeps of every item that has a label, by id.

    `in_file` have the labels of the user's file, stale ones included.
    """
    file_labels = {item.id: _labels_by_column(item, layout) for item in in_file}
    remembered = {}
    for item in reviewed:
        labels = file_labels.get(item.id, {})
        if not labels and not any(item.labels.values()):
            continue
        remembered[item.id] = Seen(
            text=item.fingerprint,
            checksums=item.checksums,
            holdout=item.holdout,
            labels=labels,
            key="" if item.side_key == item.id else item.side_key,
            given_for=stale.get(item.id, {}),
        )
    return remembered
