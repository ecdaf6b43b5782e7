"""Gives each item a name of its own, which becomes its id.

A row without an id is named after its text. Rows that would share a name are numbered.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self

from judgecal.core.layout import Layout
from judgecal.dataset.drafts import Draft
from judgecal.dataset.past import Past

_NUMBERED_FINGERPRINT = re.compile(r"^([0-9a-f]{12})-\d+$")
_SUFFIX_LENGTH = 6  # characters of the fingerprint that follow an id which is taken


def shortest_first(name: str) -> tuple[int, str]:
    """A sort key that tends to put a row before its copies.

    A copy mostly gets a later or a longer id than the row that it was made from.
    """
    return len(name), name


class ItemNamer:
    """Names drafts, and never uses a name twice."""

    def __init__(self, layout: Layout, past: Past, *, number_by_row: bool) -> None:
        """Format 1 numbered rows in the file's order, as `number_by_row` does."""
        self._layout = layout
        self._past = past
        self._number_by_row = number_by_row
        self._taken: set[str] = set()

    def copy(self) -> Self:
        twin = type(self)(self._layout, self._past, number_by_row=self._number_by_row)
        twin._taken = set(self._taken)
        return twin

    def assign(self, drafts: Sequence[Draft]) -> None:
        """Set each draft's `name`."""
        nameless = []
        for draft in drafts:
            if draft.id and draft.id not in self._taken:
                draft.name = draft.id
                self._taken.add(draft.id)
            else:
                nameless.append(draft)

        if not self._number_by_row:
            nameless = self._in_a_fixed_order(nameless)
        # Rows that the history knows go first, so that new ones take other names.
        nameless.sort(key=lambda draft: draft.remembered is None)

        claims = Counter(draft.remembered_id for draft in nameless)
        last_numbers: dict[str, int] = {}
        for draft in nameless:
            stem = self._stem(draft, claims)
            draft.name = stem
            while draft.name in self._taken:
                last_numbers[stem] = last_numbers.get(stem, 1) + 1
                draft.name = f"{stem}-{last_numbers[stem]}"
            self._taken.add(draft.name)

    def _stem(self, draft: Draft, claims: Counter[str]) -> str:
        """The name before any number. `claims` counts rows by their remembered id."""
        if draft.id:  # another item has this id already
            oldest = draft.earlier[-1] if draft.earlier else draft.fingerprint
            return f"{draft.id}-{oldest[:_SUFFIX_LENGTH]}"
        if draft.remembered is None or self._past.is_format1:
            return draft.stem
        if claims[draft.remembered_id] > 1:
            # The history holds only labelled rows. Numbering from the start again gives
            # rows with one text the numbers that they had, whichever is labelled.
            return _NUMBERED_FINGERPRINT.sub(r"\1", draft.remembered_id)
        return draft.remembered_id

    def _in_a_fixed_order(self, drafts: list[Draft]) -> list[Draft]:
        """The drafts in an order that sorting or repeating rows does not change."""
        stems = {draft.stem for draft in drafts}
        if len(stems) == len(drafts):
            return drafts  # none is numbered, so any order will do

        ratings = self._layout.hidden | self._layout.verdicts
        occurrences: dict[tuple[str, ...], int] = {}
        ranked = []
        for draft in drafts:
            # Ratings come last, so that they only break ties.
            columns = sorted(draft.cells, key=ratings.__contains__)
            cells = [draft.cells[column] for column in columns]
            content = (draft.fingerprint, *cells)
            occurrences[content] = occurrences.get(content, 0) + 1
            # No two rows tie on the first two parts, so drafts are never compared.
            ranked.append((occurrences[content], content, draft))
        return [draft for _, _, draft in sorted(ranked)]
