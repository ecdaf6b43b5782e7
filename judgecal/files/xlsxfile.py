"""Looking through an .xlsx workbook before calamine is given it.

calamine holds every cell up to the last one that is filled, so a small file can take
gigabytes. The sheets' XML is therefore scanned before calamine starts.
"""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from zipfile import ZipFile

from judgecal.core import limits
from judgecal.core.errors import Place
from judgecal.files.formulas import may_lack_results
from judgecal.files.workbook_size import WorkbookSize

# The opening tag of a cell that is not empty. It captures the column and the row.
_FILLED_CELL = re.compile(
    rb"""[<:]c(?: [^<>]{0,80}?)? r=["']([A-Za-z]{1,9})(\d{1,15})["'][^<>/]{0,80}>"""
)
_SHARED_TEXT_START = re.compile(rb"<(?:\w{1,20}:)?si[\s/>]")
_SHARED_TEXT_CELL = re.compile(
    rb"""t=["']s["'][^<>]{0,200}>\s{0,200}<(?:\w{1,20}:)?v>(\d{1,15})<"""
)
_CHUNK_BYTES = 4_000_000
_OVERLAP_BYTES = 400  # so that a tag on the edge of two chunks is seen whole


def survey_xlsx(archive: ZipFile, place: Place) -> bool:
    """Check the limits, and say whether a formula may lack its result."""
    size = WorkbookSize(place)
    needs_marking = False
    cell_count = 0
    for name in archive.namelist():
        extent = _SheetExtent()
        for xml in _chunks(archive, name):
            extent.cover(xml)
            needs_marking = needs_marking or may_lack_results(xml)
        size.check_sheet(columns=extent.columns, rows=extent.rows)
        cell_count += extent.columns * extent.rows
    _check_shared_texts(archive, size, cell_count=cell_count)
    return needs_marking


def _check_shared_texts(
    archive: ZipFile, size: WorkbookSize, *, cell_count: int
) -> None:
    """Count each shared text once for every cell that shows it, as memory does."""
    lengths: list[int] = []
    for name in archive.namelist():
        if name.casefold().endswith("sharedstrings.xml"):
            _, *texts = _SHARED_TEXT_START.split(archive.read(name))
            lengths += map(len, texts)
    if max(lengths, default=0) * cell_count <= limits.TABLE_BYTES:
        return  # which spares most workbooks a second reading

    for name in archive.namelist():
        for xml in _chunks(archive, name):
            numbers = map(int, _SHARED_TEXT_CELL.findall(xml))
            size.add_text(sum(lengths[number] for number in numbers))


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
        self.columns = 1
        self.rows = 1

    def cover(self, xml: bytes) -> None:
        """Grow to take in the cells in a piece of the sheet's XML."""
        cells = _FILLED_CELL.findall(xml)
        columns = {letters for letters, _ in cells}
        rows = {digits for _, digits in cells}
        for letters in columns:
            self.columns = max(self.columns, _column_number(letters.decode().upper()))
        last_row = max(map(int, rows), default=1)
        self.rows = max(self.rows, last_row)


def _column_number(letters: str) -> int:
    """The number of a column: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number
