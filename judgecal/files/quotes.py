"""Telling a quoted cell of several lines from the rows that two stray quotes swallow.

Both are valid CSV, and prose may have as many commas as a row. What differs is the
values: swallowed lines start and end with the ids and labels that the other rows hold.
"""

import re
from collections.abc import Sequence

from judgecal.core.errors import Place, Problems
from judgecal.core.text import count, excerpt
from judgecal.files.cells import Profile, total_evidence
from judgecal.files.grids import NumberedRow
from judgecal.files.rows import Table, column_profiles

_LINES_WEIGHED = 20
_BEYOND_CHANCE = 3  # this many lines, each with exactly the cells of a row
# With fewer columns, a letter that starts "Dear Ann," has the shape of rows too.
_TELLING_WIDTH = 3
_EXCERPT_LENGTH = 30
# The comma in 4,000. But 85,100 may be two scores.
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?!100\b)(?=\d{3}\b)")


class StrayQuotes:
    """Collects doubtful rows while a file is read, and weighs them afterwards."""

    def __init__(self, separator: str, *, spaced: bool) -> None:
        # A comma and a space is prose, unless the file's own rows are spaced.
        boundary = re.escape(separator)
        if not spaced:
            boundary += "(?! )"
        self._boundary = re.compile(boundary)
        self._doubtful_rows: list[NumberedRow] = []

    def note(self, number: int, cells: Sequence[str]) -> None:
        """Keep a row of several lines if it may have swallowed others."""
        for column, cell in enumerate(cells):
            if "\n" in cell and self._is_doubtful(cell, column):
                self._doubtful_rows.append((number, cells))
                return

    def refuse_swallowed_rows(self, table: Table, problems: Problems) -> None:
        if not self._doubtful_rows:
            return
        named_columns = column_profiles(table)
        unnamed_column = Profile([])
        for number, cells in self._doubtful_rows:
            extra_cells = len(cells) - len(named_columns)
            if extra_cells < 0:
                continue  # a short row is refused already
            columns = named_columns + [unnamed_column] * extra_cells
            for column, cell in enumerate(cells):
                if "\n" not in cell or not self._is_doubtful(cell, column):
                    continue
                if _Surroundings(columns, column, self._boundary).reads_as_rows(cell):
                    problems.add(
                        Place(table.place.file, number, is_row=True),
                        _swallowed_rows_problem(cell),
                        kind="a quote that swallows rows",
                    )

    def _is_doubtful(self, cell: str, column: int) -> bool:
        """Whether a cell of several lines is worth weighing. Most prose is not."""
        if column == 0:
            return self._boundary.search(cell) is not None
        # The last line would be the start of a row, up to this column.
        last_line_start = cell.rfind("\n")
        return self._boundary.search(cell, last_line_start) is not None


def _swallowed_rows_problem(cell: str) -> str:
    first_line, *later_lines = cell.split("\n")
    start = excerpt(first_line, _EXCERPT_LENGTH)
    distance = count(len(later_lines), "line")
    return (
        f"the quote before '{start}' closes {distance} later, and the lines up to"
        " there look like rows of their own. Remove that quote, or put quotes around"
        ' the whole cell and write each quote inside it as two (""). If the lines are'
        " one cell, save the file as .xlsx."
    )


class _Surroundings:
    """The columns before and after a cell, whose values it holds if it is rows."""

    def __init__(
        self, columns: Sequence[Profile], column: int, boundary: re.Pattern[str]
    ) -> None:
        self._width = len(columns)
        self._before = columns[:column]
        self._after = columns[column + 1 :]
        self._boundary = boundary
        others = [*self._before, *self._after]
        self._has_regular_column = any(other.is_regular for other in others)

    def reads_as_rows(self, cell: str) -> bool:
        """Whether a cell is the end of one row, whole rows, and the start of a last."""
        first, *middle, last = cell.split("\n")
        middle = list(filter(str.strip, middle[:_LINES_WEIGHED]))

        has_row_shape = self._has_row_shape(first=first, middle=middle, last=last)
        if not self._has_regular_column:
            return has_row_shape and self._width > 1  # there are no values to go by
        has_telling_shape = has_row_shape and self._width >= _TELLING_WIDTH
        if has_telling_shape and len(middle) >= _BEYOND_CHANCE:
            return True

        opening = self._evidence_of_row_end(first)
        closing = self._evidence_of_row_start(last)
        if opening == 0 and closing == 0 and has_telling_shape:
            return True  # unlabelled rows have no values to go by either
        if opening < 0 and closing < 0:
            return False
        return self._total_evidence(opening + closing, middle) > 0

    def _has_row_shape(self, *, first: str, middle: list[str], last: str) -> bool:
        """Whether each line has exactly the separators that rows would give it."""
        if self._count_separators(first) != len(self._after):
            return False
        if self._count_separators(last) != len(self._before):
            return False
        return all(self._count_separators(line) == self._width - 1 for line in middle)

    def _count_separators(self, line: str) -> int:
        return len(self._boundary.findall(line))

    def _total_evidence(self, outer_evidence: int, middle: list[str]) -> int:
        """The outer lines' evidence, plus the middle's if that is not enough."""
        if outer_evidence > 0:
            return outer_evidence
        evidence = outer_evidence
        for line in middle:
            evidence += self._evidence_of_row_start(line)
            evidence += self._evidence_of_row_end(line)
        return evidence

    def _evidence_of_row_start(self, line: str) -> int:
        *cells, _text = self._split(line)
        return _evidence(cells, self._before)

    def _evidence_of_row_end(self, line: str) -> int:
        _text, *cells = self._split(line)
        # From the right, since unquoted text may have separators of its own.
        return _evidence(cells[::-1], self._after[::-1])

    def _split(self, line: str) -> list[str]:
        return self._boundary.split(_THOUSANDS_COMMA.sub("", line))


def _evidence(cells: Sequence[str], columns: Sequence[Profile]) -> int:
    """The evidence that cells fill columns. A regular column left over costs 1."""
    left_over = columns[len(cells) :]
    missing_values = sum(column.is_regular for column in left_over)
    return total_evidence(cells, columns) - missing_values
