"""Rows that sum up the others. Read as an item, `Total,,1,1` would be a pass that nobody gave."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from judgecal.core.errors import Problems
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
_FIGURE = re.compile(r"[\d\s.,%/+\-]*")


class _Reading(Enum):
    ITEM = auto()
    TOTAL = auto()
    UNCLEAR = auto()


def summary_word(cells: Iterable[str]) -> str | None:
    """The word, such as Total, by which a row looks like a sum of the others."""
    first = next(filter(str.strip, cells), "")
    return first if first.strip().rstrip(":").casefold() in SUMMARY_WORDS else None


def _column_of_word(row: Row) -> str:
    return next(name for name, cell in row.cells.items() if cell.strip())


def _reading(
    row: Row, columns: dict[str, Profile], always_filled: set[str], *, is_last: bool
) -> _Reading:
    column = _column_of_word(row)
    has_gap = any(not row.cells[name].strip() for name in always_filled)
    if (
        column != "id"
        and not has_gap
        and columns[column].evidence(row.cells[column]) > 0
    ):
        return _Reading.ITEM
    others = [cell for name, cell in row.cells.items() if name != column]
    is_numbered = columns[column].is_numbered
    is_odd_id = column == "id" and is_numbered
    if not all(_FIGURE.fullmatch(cell) or is_cell_error(cell) for cell in others):
        return _Reading.UNCLEAR if is_odd_id else _Reading.ITEM
    if is_odd_id or (has_gap and (column == "id" or is_numbered)):
        return _Reading.TOTAL
    if (has_gap or is_last) and any(map(str.strip, others)):
        return _Reading.UNCLEAR
    return _Reading.ITEM


def without_totals(
    rows: list[Row], suspects: list[Row], problems: Problems
) -> list[Row]:
    """Leave out the suspects that are plainly totals, and refuse those that could be totals or items."""
    if not suspects or len(suspects) == len(rows):
        return rows
    places = {row.place for row in suspects}
    last_item = next(row for row in reversed(rows) if row.place not in places)
    # Those among the items count, since a word that comes again and again there is a topic or a label.
    sample = [row.cells for row in rows[:SAMPLE_ROWS] if row.place <= last_item.place]
    columns = {
        name: Profile(cells[name] for cells in sample) for name in last_item.cells
    }
    items = [row.cells for row in rows[:SAMPLE_ROWS] if row.place not in places]
    always_filled = {
        name for name in columns if all(cells[name].strip() for cells in items)
    }

    totals = set()
    for row in suspects:
        word = row.cells[_column_of_word(row)]
        reading = _reading(
            row, columns, always_filled, is_last=row.place > last_item.place
        )
        if reading is _Reading.TOTAL:
            totals.add(row.place)
            problems.warn(
                row.place, f"'{word}' sums up other rows, so it was left out."
            )
        elif reading is _Reading.UNCLEAR:
            problems.add(
                row.place,
                f"'{word}' looks like a sum of other rows. If it is, delete the row."
                " If it is an item, give it a number in a first column called id.",
                "a sum of other rows",
            )
    return [row for row in rows if row.place not in totals]
