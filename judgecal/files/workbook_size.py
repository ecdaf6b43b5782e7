"""The limits on a workbook, which are checked before calamine spends memory on it."""

from string import ascii_uppercase
from typing import NamedTuple
from zipfile import ZipFile

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.files.opening import MEGABYTE

_ROWS_BESIDE_THE_ITEMS = 1000  # titles, the header and totals
_SHRINK_IT = "Delete the unused rows and columns, or save it as CSV."


class CellPosition(NamedTuple):
    """Where a cell stands on its sheet, counted from 0."""

    row: int
    column: int


MergedCells = tuple[tuple[int, int], tuple[int, int]]  # the first and last position


class WorkbookSize:
    """Adds up what a workbook would take in memory, and stops at the first limit."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._cells = 0
        self._text = 0

    def add_parts(self, archive: ZipFile) -> None:
        self.add_text(sum(part.file_size for part in archive.infolist()))

    def add_text(self, length: int) -> None:
        self._text += length
        if self._text > limits.TABLE_BYTES:
            megabytes = limits.TABLE_BYTES // MEGABYTE
            raise Mistake.at(
                self._place,
                f"unpacked, this is past the limit of {megabytes} MB. Split it.",
            )

    def add_sheet(self, *, columns: int, rows: int) -> None:
        """Count a sheet of an .xls or .ods, whose sheets are all loaded together."""
        self.check_sheet(columns=columns, rows=rows)
        self._cells += columns * rows
        if self._cells > limits.SHEET_CELLS:
            raise Mistake.at(
                self._place,
                f"together, the sheets are past the limit of {limits.SHEET_CELLS:,}"
                f" cells. {_SHRINK_IT}",
            )

    def check_sheet(self, *, columns: int, rows: int) -> None:
        if columns * rows > limits.SHEET_CELLS:
            raise Mistake.at(
                self._place,
                f"a sheet reaches to column {_column_letters(columns)} and row"
                f" {rows:,}, past the limit of {limits.SHEET_CELLS:,} cells."
                f" {_SHRINK_IT}",
            )

    def check_rows(self, filled_rows: int) -> None:
        if filled_rows > limits.ROWS + _ROWS_BESIDE_THE_ITEMS:
            raise Mistake.at(
                self._place,
                f"a sheet is past the limit of {limits.ROWS:,} rows. Delete any that"
                " were filled down below the items, or split the file.",
            )


def _column_letters(number: int) -> str:
    """The name of a column: 1 is A, 26 is Z and 27 is AA."""
    letters = ""
    while number:
        number, index = divmod(number - 1, len(ascii_uppercase))
        letters = ascii_uppercase[index] + letters
    return letters
