"""Opening a workbook only once it is known to fit in memory.

calamine holds every cell up to the last one that is filled, so a small file can take
gigabytes. The sheets' XML is therefore scanned before calamine starts.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.paths import display_path
from judgecal.files.formulas import may_lack_results, with_missing_results_marked
from judgecal.files.opening import MEGABYTE

# The opening tag of a cell that is not empty. It captures the column and the row.
_FILLED_CELL = re.compile(
    rb"""[<:]c(?: [^<>]{0,80}?)? r=["']([A-Za-z]{1,9})(\d{1,15})["'][^<>/]{0,80}>"""
)
_CHUNK_BYTES = 4_000_000
_OVERLAP_BYTES = 400  # so that a tag on the edge of two chunks is seen whole


def open_workbook(path: Path) -> CalamineWorkbook:
    """Open a workbook that is within the limits, with missing results as errors."""
    place = Place(display_path(path))
    needs_marking = False
    with ZipFile(path) as archive:
        _check_unpacked_size(archive, place)
        for name in archive.namelist():
            extent = _SheetExtent()
            for xml in _chunks(archive, name):
                extent.cover(xml)
                needs_marking = needs_marking or may_lack_results(xml)
            extent.check(place)

    if needs_marking:
        return CalamineWorkbook.from_filelike(with_missing_results_marked(path))
    return CalamineWorkbook.from_path(path)


def _check_unpacked_size(archive: ZipFile, place: Place) -> None:
    unpacked_bytes = sum(part.file_size for part in archive.infolist())
    if unpacked_bytes > limits.TABLE_BYTES:
        megabytes = limits.TABLE_BYTES // MEGABYTE
        raise Mistake.at(
            place, f"unpacked, this is past the limit of {megabytes} MB. Split it."
        )


def _chunks(archive: ZipFile, name: str) -> Iterator[bytes]:
    """One part of an archive, in pieces that overlap a little."""
    chunk = b""
    with archive.open(name) as part:
        while more := part.read(_CHUNK_BYTES):
            chunk = chunk[-_OVERLAP_BYTES:] + more
            yield chunk


class _SheetExtent:
    """The last column and the last row in which a sheet has a filled cell."""

    def __init__(self) -> None:
        self._column = "A"
        self._row = 1

    def cover(self, xml: bytes) -> None:
        """Grow to take in the cells in a piece of the sheet's XML."""
        cells = _FILLED_CELL.findall(xml)
        columns = {letters for letters, _ in cells}
        rows = {digits for _, digits in cells}
        for letters in columns:
            column = letters.decode().upper()
            self._column = max(self._column, column, key=_column_number)
        last_row = max(map(int, rows), default=1)
        self._row = max(self._row, last_row)

    def check(self, place: Place) -> None:
        """Stop if the sheet has too many cells."""
        if _column_number(self._column) * self._row > limits.SHEET_CELLS:
            raise Mistake.at(
                place,
                f"a sheet reaches to column {self._column} and row {self._row:,}, past"
                f" the limit of {limits.SHEET_CELLS:,} cells. Delete the unused rows"
                " and columns, or save it as CSV.",
            )


def _column_number(letters: str) -> int:
    """The number of a column: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number
