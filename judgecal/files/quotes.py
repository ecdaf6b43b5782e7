"""Telling a quoted cell of several lines from the rows that two stray quotes swallow.

Both are valid CSV, and prose may have as many commas as a row. What differs is the values: swallowed
lines start and end with the ids and labels that the other rows hold.
"""

import re
from collections.abc import Sequence

from judgecal.files.cells import Profile

_LINES_WEIGHED = 20
_BEYOND_CHANCE = 3  # lines in a row, each with exactly the cells of a row
_THOUSANDS = re.compile(r"(?<=\d),(?!100\b)(?=\d{3}\b)")  # but 85,100 may be two scores


def boundary(separator: str, *, spaced: bool) -> re.Pattern[str]:
    """What may part two cells. A comma and a space is prose, unless the file's own rows are spaced."""
    return re.compile(re.escape(separator) + ("" if spaced else "(?! )"))


def doubtful_columns(cells: Sequence[str], between: re.Pattern[str]) -> list[int]:
    """The cells of a row that are worth weighing. This quick test passes over most prose."""
    doubtful = []
    for column, cell in enumerate(cells):
        # The last line would be the start of a row, up to this column.
        if "\n" in cell and between.search(cell, cell.rfind("\n") if column else 0):
            doubtful.append(column)
    return doubtful


def _evidence(parts: Sequence[str], columns: Sequence[Profile]) -> int:
    total = sum(
        profile.evidence(part) for part, profile in zip(parts, columns, strict=False)
    )
    return total - sum(profile.is_regular for profile in columns[len(parts) :])


def holds_rows(
    cell: str, column: int, columns: Sequence[Profile], between: re.Pattern[str]
) -> bool:
    """Whether the lines of a cell read as the end of one row, whole rows, and the start of another."""
    before = columns[:column]
    after = columns[
        :column:-1
    ]  # from the right, since unquoted text may have separators of its own
    first, *middle, last = cell.split("\n")
    middle = [line for line in middle[:_LINES_WEIGHED] if line.strip()]

    separators = [len(between.findall(line)) for line in (first, *middle, last)]
    has_whole_rows = separators == [
        len(after),
        *[len(columns) - 1] * len(middle),
        len(before),
    ]
    if not any(profile.is_regular for profile in (*before, *after)):
        return has_whole_rows and len(columns) > 1
    if has_whole_rows and len(columns) > 2 and len(middle) >= _BEYOND_CHANCE:
        return True

    def parts(line: str) -> list[str]:
        return between.split(_THOUSANDS.sub("", line))

    def starts_a_row(line: str) -> int:
        return _evidence(parts(line)[:-1], before)

    def ends_a_row(line: str) -> int:
        return _evidence(parts(line)[:0:-1], after)

    opening = ends_a_row(first)
    closing = starts_a_row(last)
    if opening < 0 and closing < 0:
        return False
    # Unlabelled rows have no values to go by. With two columns, so has a letter that starts "Dear Ann,".
    if opening == closing == 0 and has_whole_rows and len(columns) > 2:
        return True
    ends = opening + closing
    if ends > 0:
        return True
    return ends + sum(starts_a_row(line) + ends_a_row(line) for line in middle) > 0
