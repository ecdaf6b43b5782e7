"""Finding the rows that sum up the others.

Read as an item, `Total,,1,1` would be a pass that nobody gave.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto

from judgecal.core.errors import Place, Problems
from judgecal.files.cells import SAMPLE_ROWS, Profile, is_cell_error
from judgecal.files.rows import Row

SUMMARY_WORDS = frozenset(
    {
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "count",
        "average",
        "avg",
        "mean",
        "median",
    }
)
_FIGURE_OR_BLANK = re.compile(r"[\d\s.,%/+\-]*")


class _RowKind(Enum):
    """What a row that starts with a summary word turns out to be."""

    ITEM = auto()
    TOTAL = auto()
    UNCLEAR = auto()


def summary_word(cells: Iterable[str]) -> str | None:
    """A row's first filled cell, if that is a word such as Total."""
    first_filled = next(filter(str.strip, cells), "")
    if first_filled.strip().rstrip(":").casefold() in SUMMARY_WORDS:
        return first_filled
    return None


def without_totals(
    rows: list[Row], *, suspects: list[Row], problems: Problems
) -> list[Row]:
    """Leave out the rows that are plainly totals, and refuse those that may be.

    `suspects` are those of the rows that start with a summary word.
    """
    if not suspects or len(suspects) == len(rows):
        return rows

    items = _PlainItems(rows, suspect_places={row.place for row in suspects})
    totals = set()
    for row in suspects:
        word = summary_word(row.cells.values())
        kind = items.classify(row)
        if kind is _RowKind.TOTAL:
            totals.add(row.place)
            problems.warn(
                row.place, f"'{word}' sums up other rows, so it was left out."
            )
        elif kind is _RowKind.UNCLEAR:
            problems.add(
                row.place,
                f"'{word}' looks like a sum of other rows. If it is, delete the row."
                " If it is an item, give it a number in a first column called id.",
                kind="a sum of other rows",
            )
    return [row for row in rows if row.place not in totals]


class _PlainItems:
    """What the rows that are plainly items look like, to compare a suspect with."""

    def __init__(self, rows: list[Row], suspect_places: set[Place]) -> None:
        last_item = next(
            row for row in reversed(rows) if row.place not in suspect_places
        )
        self._end = last_item.place
        sample = rows[:SAMPLE_ROWS]
        items = [row for row in sample if row.place not in suspect_places]
        # Suspects among the items count towards the profiles, since a word that comes
        # again and again there is a topic or a label.
        body = [row for row in sample if row.place <= self._end]

        self._profiles: dict[str, Profile] = {}
        self._always_filled: list[str] = []
        for name in last_item.cells:
            self._profiles[name] = Profile(row.cells[name] for row in body)
            if all(row.cells[name].strip() for row in items):
                self._always_filled.append(name)

    def classify(self, suspect: Row) -> _RowKind:
        column = _first_filled_column(suspect)
        is_numbered = self._profiles[column].is_numbered
        other_cells = dict(suspect.cells)
        del other_cells[column]
        has_only_figures = all(map(_may_be_a_sum, other_cells.values()))

        if column == "id" and is_numbered:  # a word, where the ids are numbers
            return _RowKind.TOTAL if has_only_figures else _RowKind.UNCLEAR
        if not has_only_figures:
            return _RowKind.ITEM

        has_gap = self._has_gap(suspect)
        if has_gap and (column == "id" or is_numbered):
            return _RowKind.TOTAL
        if not any(map(str.strip, other_cells.values())):
            return _RowKind.ITEM  # the word stands alone, so it sums up nothing
        if has_gap or self._is_odd_ending(suspect, column):
            return _RowKind.UNCLEAR
        return _RowKind.ITEM

    def _has_gap(self, suspect: Row) -> bool:
        """Whether a row leaves blank a column that every item fills."""
        return not all(suspect.cells[name].strip() for name in self._always_filled)

    def _is_odd_ending(self, suspect: Row, column: str) -> bool:
        """Whether a row is below every item, and its word is not a usual value."""
        if suspect.place <= self._end:
            return False
        word = suspect.cells[column]
        return column == "id" or self._profiles[column].evidence(word) <= 0


def _first_filled_column(row: Row) -> str:
    return next(name for name, cell in row.cells.items() if cell.strip())


def _may_be_a_sum(cell: str) -> bool:
    return _FIGURE_OR_BLANK.fullmatch(cell) is not None or is_cell_error(cell)
