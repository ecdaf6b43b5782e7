"""Puts each item on the dev side or in the holdout.

A `split` column chooses if there is one. Otherwise a hash of the item's case or name
does, so that no item moves when rows are added or sorted.
"""

from collections.abc import Sequence
from typing import Self

from judgecal.core.layout import Layout
from judgecal.core.text import chance
from judgecal.dataset.drafts import Draft
from judgecal.dataset.past import Past

_UNASSIGNED_SHARE = 0.4  # of rows with a blank `split`, those that go to the holdout


class SideChooser:
    """Chooses the sides of drafts, and keeps each case on one side."""

    def __init__(self, layout: Layout, past: Past) -> None:
        self._layout = layout
        self._past = past
        if layout.has_split:
            self._share = _UNASSIGNED_SHARE
        else:
            self._share = layout.holdout or 0.0
        self._holdout_by_case: dict[str, bool] = {}  # only with a `split` column

    def copy(self) -> Self:
        twin = type(self)(self._layout, self._past)
        twin._holdout_by_case = dict(self._holdout_by_case)
        return twin

    def align_cases(self, drafts: Sequence[Draft]) -> None:
        """Where `split` gives a case several sides, make the first hold for all."""
        for draft in drafts:
            if draft.case and draft.holdout is not None:
                first = self._holdout_by_case.setdefault(draft.case, draft.holdout)
                draft.holdout = first

    def pin_case(self, case: str, *, holdout: bool) -> None:
        """Keep later rows of a case on this side, unless it has a side already."""
        self._holdout_by_case.setdefault(case, holdout)

    def key(self, draft: Draft) -> str:
        """The text that is hashed to choose the draft's side."""
        if draft.case:
            return draft.case
        if draft.remembered and not self._past.is_format1:
            return draft.remembered.key or draft.remembered_id
        return draft.id or draft.stem

    def is_holdout(self, draft: Draft) -> bool:
        if draft.holdout is not None:
            return draft.holdout
        if draft.case in self._holdout_by_case:
            return self._holdout_by_case[draft.case]
        if not self._share:
            return False
        return chance(self.key(draft)) < self._share

    def gives_way(self, draft: Draft) -> bool:
        """Whether the draft had better take the side of one of its copies.

        That is so if its own side would move an item that the history knows.
        """
        remembered = draft.remembered
        if remembered is None:
            # Of two sides that the user chose, take the holdout, which shows nothing.
            return draft.holdout is False
        if self._past.is_format1:
            # Format 1 stored no sides to compare with. The dev side comes first.
            return self.is_holdout(draft)
        if self._layout.has_split:
            return self.is_holdout(draft) != remembered.holdout
        return self.key(draft) != (remembered.key or draft.remembered_id)
