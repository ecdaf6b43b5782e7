"""Finding the rows under a header that say how to fill in the columns.

A row that could be an item is kept, so that its odd label gets the usual message.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from judgecal.core.errors import Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import fold
from judgecal.core.text import field_name
from judgecal.files.cells import SAMPLE_ROWS, Profile
from judgecal.files.legend_text import is_legend, is_remark
from judgecal.files.rows import Row, Table

_MOST_LEGEND_ROWS = 5
_LONGEST_CELL = 1000  # a longer one is an item's text


class _CellKind(Enum):
    """What a cell under the header says about its row."""

    NOTHING = auto()  # blank, an aside, or the heading again
    LEGEND = auto()
    NO_ID = auto()  # words, where the items have numbered ids
    TEXT = auto()  # a description of the column, or an item's text
    VALUE = auto()  # like those of the items


def without_legend(table: Table, problems: Problems) -> Table:
    """Leave out the first rows if they are plainly a legend, with a warning."""
    suspects = 0
    for row in table.rows[:_MOST_LEGEND_ROWS]:
        if not _may_be_a_legend(row, table):
            break
        suspects += 1
    below = table.rows[suspects : suspects + SAMPLE_ROWS]
    if not suspects or not below:
        return table

    columns = [
        _ColumnBelow(name, heading, below) for name, heading in table.columns.items()
    ]
    legend_rows = 0
    for row in table.rows[:suspects]:
        if not _is_a_legend({column.classify(row) for column in columns}):
            break
        problems.warn(
            row.place, "this row says how to fill in the columns, so it was left out."
        )
        legend_rows += 1
    return table._replace(rows=table.rows[legend_rows:])


def _may_be_a_legend(row: Row, table: Table) -> bool:
    """A quick test, which takes any word that a column has nearby for a label."""
    if any(len(cell) > _LONGEST_CELL for cell in row.cells.values()):
        return False
    nearby = table.rows[: _MOST_LEGEND_ROWS * 10]
    for name, cell in row.cells.items():
        if name not in GRADED_FIELDS and is_legend(fold(cell), _values(name, nearby)):
            return True
    return False


def _values(name: str, rows: Sequence[Row]) -> set[str]:
    """The folded values in a column, without blanks and long texts."""
    values = set()
    for row in rows:
        if len(row.cells[name]) <= _LONGEST_CELL:
            values.add(fold(row.cells[name]))
    return values - {""}


def _is_a_legend(kinds: set[_CellKind]) -> bool:
    if _CellKind.LEGEND not in kinds or _CellKind.VALUE in kinds:
        return False
    return _CellKind.TEXT not in kinds or _CellKind.NO_ID in kinds


class _ColumnBelow:
    """What one column holds below the rows in doubt."""

    def __init__(self, name: str, heading: str, rows: Sequence[Row]) -> None:
        self._name = name
        self._heading = heading
        self._values = _values(name, rows)
        self._is_blank = not any(row.cells[name].strip() for row in rows)
        self._profile = Profile(row.cells[name] for row in rows)
        self._is_first = name == next(iter(rows[0].cells))

    def classify(self, row: Row) -> _CellKind:
        cell = row.cells[self._name]
        text = fold(cell)
        # A heading that is merged over two rows comes again in the second.
        if not text or field_name(cell) == field_name(self._heading):
            return _CellKind.NOTHING
        if text in self._values:
            return _CellKind.VALUE
        if is_legend(text, self._values) and self._can_have_a_legend:
            return _CellKind.LEGEND
        if self._profile.evidence(cell) > 0:
            return _CellKind.VALUE
        if self._holds_numbered_ids and not any(map(str.isdigit, text)):
            return _CellKind.NO_ID
        if is_remark(text):
            return _CellKind.NOTHING
        return _CellKind.TEXT

    @property
    def _holds_numbered_ids(self) -> bool:
        if self._name in GRADED_FIELDS:
            return False
        return self._profile.is_numbered and (self._name == "id" or self._is_first)

    @cached_property
    def _can_have_a_legend(self) -> bool:
        """Whether the column is for labels or the like, and none reads as a legend."""
        if self._name in GRADED_FIELDS:
            return False
        if not (self._profile.is_regular or self._is_blank):
            return False
        return not any(is_legend(value, self._values) for value in self._values)
