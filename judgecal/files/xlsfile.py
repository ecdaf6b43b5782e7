"""Looking through an .xls workbook before calamine is given it.

calamine loads every sheet at once and believes the sizes that a file states, so one
damaged number can end the whole process. Here such damage raises an exception.
"""

import struct
from collections.abc import Iterable
from itertools import pairwise

from judgecal.core.errors import Place
from judgecal.files.compound_file import read_stream
from judgecal.files.workbook_size import CellPosition, WorkbookSize
from judgecal.files.xls_records import RecordType, records, shared_text_lengths

_STREAM_NAMES = ("Workbook", "Book")  # the second is from before Excel 97
_MOST_ROWS = 65_536
_MOST_COLUMNS = 256

_CELL_TYPES = frozenset(
    {
        RecordType.BOOLEAN_OR_ERROR,
        RecordType.FORMATTED_TEXT,
        RecordType.FORMULA,
        RecordType.NUMBER,
        RecordType.NUMBERS,
        RecordType.SHARED_TEXT_CELL,
        RecordType.SHORT_NUMBER,
        RecordType.TEXT,
    }
)
_POSITION = struct.Struct("<HH")
_SHEET_START = struct.Struct("<I")
_TEXT_NUMBER = struct.Struct("<6xI")
_RESULT = struct.Struct("<6x8s")
_DIMENSIONS = struct.Struct("<II2xH2x")
_OLD_DIMENSIONS = struct.Struct("<HH2xH2x")

# What programs that cannot calculate save as the result of a formula: 0, or no text.
_PLACEHOLDERS = (bytes(8), bytes.fromhex("030000000000ffff"))


def survey_xls(content: bytes, place: Place) -> list[list[CellPosition]]:
    """Check the limits, and list for each sheet its formulas that have no result."""
    stream = read_stream(content, _STREAM_NAMES)
    shared = _SharedPart(records(stream, start=0, end=len(stream)))
    size = WorkbookSize(place)

    uncalculated = {}
    for start, end in pairwise([*sorted(shared.sheet_starts), len(stream)]):
        sheet = _SheetSurvey(shared.text_lengths)
        sheet.read(records(stream, start=start, end=end))
        size.add_text(sheet.characters)
        size.add_sheet(columns=sheet.columns, rows=sheet.rows)
        uncalculated[start] = [] if shared.was_calculated else sheet.placeholders
    return [uncalculated[start] for start in shared.sheet_starts]


class _SharedPart:
    """What the records before the first sheet say."""

    def __init__(self, part: Iterable[tuple[int, bytes]]) -> None:
        self.sheet_starts: list[int] = []
        self.was_calculated = False  # Excel and LibreOffice say so when they save

        text_bodies = []
        continued_kind = None
        for kind, body in part:
            if kind != RecordType.CONTINUE:
                continued_kind = kind
            if continued_kind == RecordType.SHARED_TEXTS:
                text_bodies.append(body)
            elif kind == RecordType.SHEET:
                self.sheet_starts += _SHEET_START.unpack_from(body)
            elif kind == RecordType.CALCULATED_BY:
                self.was_calculated = True
            elif kind == RecordType.PASSWORD:
                raise ValueError("the workbook is encrypted")

        self.text_lengths: list[int] = []
        if text_bodies:
            self.text_lengths = shared_text_lengths(text_bodies)


class _SheetSurvey:
    """How far a sheet's cells reach, and what they hold."""

    def __init__(self, text_lengths: list[int]) -> None:
        self._text_lengths = text_lengths
        self.rows = 0
        self.columns = 0
        self.characters = 0  # of shared texts, which calamine copies to each cell
        self.placeholders: list[CellPosition] = []

    def read(self, part: Iterable[tuple[int, bytes]]) -> None:
        for kind, body in part:
            if kind in _CELL_TYPES:
                self._add_cell(kind, body)
            elif kind == RecordType.DIMENSIONS:
                _check_dimensions(body)
        if self.columns > _MOST_COLUMNS:
            raise ValueError("a cell lies past the last column")

    def _add_cell(self, kind: int, body: bytes) -> None:
        row, column = _POSITION.unpack_from(body)
        if kind == RecordType.SHARED_TEXT_CELL:
            (number,) = _TEXT_NUMBER.unpack_from(body)
            self.characters += self._text_lengths[number]
        elif kind == RecordType.NUMBERS:  # a run of cells, then its last column
            column = max(column, int.from_bytes(body[-2:], "little"))
        elif kind == RecordType.FORMULA:
            (result,) = _RESULT.unpack_from(body)
            if result in _PLACEHOLDERS:
                self.placeholders.append(CellPosition(row, column))
        self.rows = max(self.rows, row + 1)
        self.columns = max(self.columns, column + 1)


def _check_dimensions(body: bytes) -> None:
    """Stop if a sheet claims a size that no sheet can have."""
    layout = _DIMENSIONS if len(body) == _DIMENSIONS.size else _OLD_DIMENSIONS
    first_row, rows, columns = layout.unpack(body)
    if rows == 0 or columns == 0:
        return  # the sheet is empty
    # Some writers count one too many.
    if not first_row <= rows <= _MOST_ROWS + 1 or columns > _MOST_COLUMNS + 1:
        raise ValueError("the size of a sheet is impossible")
