"""A table, before it is laid out for the terminal, Markdown or HTML."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.report.drawing import Gauge
from judgecal.report.figures import WrittenFigure
from judgecal.report.highlights import Tone


class Badge(NamedTuple):
    """An outcome that should stand out, such as MISSED."""

    text: str
    tone: Tone

    def __str__(self) -> str:
        return self.text


TableCell = str | Badge | WrittenFigure


class TableRow(NamedTuple):
    """One row, whose first cell is its heading.

    A page has room to put a `meaning` or a `gauge` under that heading.
    """

    cells: Sequence[TableCell]
    meaning: str = ""
    gauge: Gauge | None = None


class TextTable:
    """A header, and rows with a cell for each of its columns."""

    def __init__(self, header: Sequence[str]) -> None:
        self.header = header
        self.rows: list[TableRow] = []

    def add(
        self,
        cells: Sequence[TableCell],
        *,
        meaning: str = "",
        gauge: Gauge | None = None,
    ) -> None:
        self.rows.append(TableRow(cells, meaning, gauge))

    def column_widths(self) -> list[int]:
        """The length of the longest text in each column, its header included."""
        widths = [len(title) for title in self.header]
        for row in self.rows:
            for column, cell in enumerate(row.cells):
                widths[column] = max(widths[column], len(str(cell)))
        return widths

    def only(self, columns: Sequence[int]) -> "TextTable":
        """A table of just these columns."""
        narrower = TextTable([self.header[column] for column in columns])
        for row in self.rows:
            narrower.add([row.cells[column] for column in columns])
        return narrower
