"""Makes items of drafts, giving each its fingerprint, name, case and side.

Nothing here depends on a judge, on a label or on the order of the rows. What the
history remembers comes first, so an item keeps its name and side when rows are copied
or renumbered, or columns are added.
"""

import copy
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.items import Item
from judgecal.core.layout import Layout
from judgecal.core.memory import Format1Naming
from judgecal.dataset.copies import choose_original, copy_key, groups_of_copies
from judgecal.dataset.drafts import Draft
from judgecal.dataset.fingerprints import Fingerprinter
from judgecal.dataset.item_names import ItemNamer, shortest_first
from judgecal.dataset.past import Past
from judgecal.dataset.sides import SideChooser
from judgecal.dataset.texts import is_prose, texts_in

_QUESTION_INDEX = GRADED_FIELDS.index("question")


def case_of(folded_cell: str, item_id: str) -> str:
    """An item's case. With a blank `case` cell, an item is a case of its own."""
    if folded_cell:
        return f"case {folded_cell}"
    return item_id


class Identities:
    """Makes items of drafts.

    It keeps track of the items that it has made, so that later drafts, such as the rows
    that `review` brings in, get other names and are recognised as copies.
    """

    def __init__(
        self, layout: Layout, past: Past, naming: Format1Naming | None = None
    ) -> None:
        self._layout = layout
        self._past = past
        self._columns = (*GRADED_FIELDS, *layout.texts)
        self._fingerprinter = Fingerprinter(layout, past, naming)
        self._namer = ItemNamer(layout, past, number_by_row=naming is not None)
        self._sides = SideChooser(layout, past)
        self._originals: dict[int, Item] = {}  # by copy key

    def fork(self) -> Self:
        """A twin that can take in more rows without this one knowing of them."""
        twin = copy.copy(self)
        twin._namer = self._namer.copy()
        twin._sides = self._sides.copy()
        twin._originals = dict(self._originals)
        return twin

    def make_items(self, drafts: Sequence[Draft]) -> list[Item]:
        for draft in drafts:
            self.recognise(draft)
        return self.admit(drafts)

    def recognise(self, draft: Draft, stored_as: str = "") -> None:
        """Fill in a draft's hashes, and what the history has under them.

        `stored_as` is the fingerprint that the row was saved under, if it was saved.
        """
        texts = texts_in(draft.fields, self._columns)
        self._fingerprinter.fill_in(draft, texts, stored_as)
        if draft.case and not texts[_QUESTION_INDEX]:
            draft.needs_case = not any(map(is_prose, texts))
        draft.copy_key = copy_key(draft, texts, self._layout)
        if self._past.memory.items:
            self._recall(draft)

    def _recall(self, draft: Draft) -> None:
        """Look for the draft's text in the history: under its id, or else any other."""
        remembered = self._past.memory.items
        fingerprints = (draft.fingerprint, *draft.earlier)
        namesake = remembered.get(draft.id)
        if namesake and namesake.text in fingerprints:
            draft.remembered_id = draft.id
            draft.remembered = namesake
            return
        for fingerprint in fingerprints:
            if ids := self._past.ids_by_fingerprint.get(fingerprint):
                draft.remembered_id = min(ids, key=shortest_first)
                draft.remembered = remembered[draft.remembered_id]
                return

    def admit(self, drafts: Sequence[Draft]) -> list[Item]:
        """Make items of drafts that have been recognised."""
        self._namer.assign(drafts)
        self._sides.align_cases(drafts)
        # The first item made with an answer becomes its original.
        for copies in groups_of_copies(drafts):
            self._make_item(choose_original(copies, self._sides, self._past))
        return [self._make_item(draft) for draft in drafts]

    def _make_item(self, draft: Draft) -> Item:
        item = Item(
            id=draft.name,
            case=case_of(draft.case, draft.name),
            fields=draft.fields,
            labels=draft.labels,
            exact=draft.exact,
            ignored=draft.ignored,
            fingerprint=draft.fingerprint,
            place=draft.place,
            holdout=self._sides.is_holdout(draft),
            earlier=draft.earlier,
            side_key=self._sides.key(draft),
            checksums=draft.checksums,
        )
        if draft.case and self._layout.has_split:
            self._sides.pin_case(draft.case, holdout=item.holdout)
        if draft.copy_key is None:
            return item
        original = self._originals.setdefault(draft.copy_key, item)
        if original.id == item.id:
            return original
        return replace(
            item,
            case=original.case,
            holdout=original.holdout,
            side_key=original.side_key,
            copy_of=original.id,
        )
