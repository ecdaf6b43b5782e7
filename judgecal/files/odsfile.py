"""A plain copy of an .ods workbook, which is within the limits, for calamine to read.

Given the original, calamine would spend memory on every formatted blank cell, take
the text of a drawing for the cell's, and say nothing of merged cells.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from markupsafe import escape

from judgecal.core.errors import Place
from judgecal.files.ods_cells import TABLE, OdsValue, read_value, repeats
from judgecal.files.workbook_size import CellPosition, MergedCells, WorkbookSize

CONTENT = "content.xml"  # the part that holds the sheets

_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_STYLE_TAG = f"{_STYLE}style"
_SHEET = f"{TABLE}table"
_ROW = f"{TABLE}table-row"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
_COLUMNS_REPEATED = f"{TABLE}number-columns-repeated"
_ROWS_REPEATED = f"{TABLE}number-rows-repeated"
_ROWS_SPANNED = f"{TABLE}number-rows-spanned"

_HEAD_BYTES = 1000
_START_WITHOUT_DOCTYPE = re.compile(
    rb"(\xef\xbb\xbf)?(<\?xml[^>]*>|<!--[^>]*-->|\s)*+<\w"
)

_MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_HIDDEN_STYLE = (
    '<style:style style:name="hidden">'
    '<style:table-properties table:display="false"/></style:style>'
)


class PlainCopy(NamedTuple):
    """An .ods of values alone, and by sheet the cells that were merged downwards."""

    content: BytesIO
    merges: dict[str, list[MergedCells]]


def plain_copy(archive: ZipFile, place: Place) -> PlainCopy:
    size = WorkbookSize(place)
    hidden_styles = set()
    sheet = _SheetCopy(size)
    parts = [_HIDDEN_STYLE]
    merges: dict[str, list[MergedCells]] = {}

    for element in _elements(archive):
        if element.tag == _ROW:
            sheet.add_row(element)
            element.clear()
        elif element.tag == _SHEET:
            # A table with no name holds the data of a link.
            if name := element.get(f"{TABLE}name"):
                if name in merges:
                    raise ValueError("two sheets have one name")
                is_hidden = element.get(f"{TABLE}style-name") in hidden_styles
                parts += sheet.finish(name, is_hidden=is_hidden)
                merges[name] = sheet.merges
            sheet = _SheetCopy(size)
            element.clear()
        elif element.tag == _STYLE_TAG and _hides_a_sheet(element):
            hidden_styles.add(element.get(f"{_STYLE}name"))
    return PlainCopy(_packed(parts), merges)


def _elements(archive: ZipFile) -> Iterator[Element]:
    """Each element of the sheets' XML, as soon as it is complete."""
    with archive.open(CONTENT) as xml:
        if not _START_WITHOUT_DOCTYPE.match(xml.read(_HEAD_BYTES)):
            raise ValueError("the entities of a document type could be of any size")
        xml.seek(0)
        for _, element in iterparse(xml):
            yield element


def _hides_a_sheet(style: Element) -> bool:
    return any(part.get(f"{TABLE}display") == "false" for part in style)


def _packed(parts: list[str]) -> BytesIO:
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr("mimetype", _MEDIA_TYPE)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(CONTENT, "".join(["<office:body>", *parts, "</office:body>"]))
    content.seek(0)
    return content


class _SheetCopy:
    """The XML of a sheet's values. Blanks are kept only where a value follows."""

    def __init__(self, size: WorkbookSize) -> None:
        self._size = size
        self._parts: list[str] = []
        self._rows_read = 0
        self._filled_rows = 0
        self._rows = 0  # up to the last that has a value
        self._columns = 0
        self.merges: list[MergedCells] = []

    def add_row(self, row: Element) -> None:
        if next(row.iter(_SHEET), None) is not None:
            raise ValueError("a table lies inside a cell")
        height = repeats(row, _ROWS_REPEATED)
        if height and (cells := self._copy_cells(row, height)):
            if blank_rows := self._rows_read - self._rows:
                self._parts.append(_row_xml("", times=blank_rows))
            self._parts.append(_row_xml(cells, times=height))
            self._rows = self._rows_read + height
            self._filled_rows += height
            self._size.check_rows(self._filled_rows)
        self._rows_read += height

    def finish(self, name: str, *, is_hidden: bool) -> list[str]:
        self._size.add_sheet(columns=self._columns, rows=self._rows)
        style = "hidden" if is_hidden else "shown"
        opening = (
            f'<table:table table:name="{_quoted(name)}" table:style-name="{style}">'
        )
        return [opening, *self._parts, "</table:table>"]

    def _copy_cells(self, row: Element, height: int) -> str:
        parts = []
        columns_read = 0
        columns_copied = 0
        characters = 0
        for cell in row:
            if cell.tag not in _CELLS:
                continue
            width = repeats(cell, _COLUMNS_REPEATED)
            value = read_value(cell, self._size)
            if value.text and width:
                if blanks := columns_read - columns_copied:
                    parts.append(_blank_xml(times=blanks))
                parts.append(_cell_xml(value, times=width))
                columns_copied = columns_read + width
                characters += len(value.text) * width
                self._note_merge(cell, column=columns_read, width=width)
            columns_read += width

        self._size.add_text(characters * height)
        self._columns = max(self._columns, columns_copied)
        return "".join(parts)

    def _note_merge(self, cell: Element, *, column: int, width: int) -> None:
        span = repeats(cell, _ROWS_SPANNED)
        if span <= 1:
            return
        top = self._rows_read
        self._size.check_sheet(columns=column + width, rows=top + 1)
        for each in range(column, column + width):
            bottom = top + span - 1
            self.merges.append((CellPosition(top, each), CellPosition(bottom, each)))


def _row_xml(cells: str, *, times: int) -> str:
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{cells}'
        "</table:table-row>"
    )


def _blank_xml(*, times: int) -> str:
    return f'<table:table-cell table:number-columns-repeated="{times}"/>'


def _cell_xml(value: OdsValue, *, times: int) -> str:
    return (
        f'<table:table-cell office:{value.attribute}="{_quoted(value.text)}"'
        f' table:number-columns-repeated="{times}"/>'
    )


def _quoted(text: str) -> str:
    """Text for an attribute, in which a plain line break or tab would be a space."""
    escaped = str(escape(text))
    return escaped.replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")
