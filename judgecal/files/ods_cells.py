"""What one cell of an .ods workbook holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from judgecal.files.cells import NOT_CALCULATED, as_cell_error
from judgecal.files.workbook_size import WorkbookSize

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"

# By a cell's type, the attribute that holds its value.
_VALUE_ATTRIBUTES = {
    "float": "value",
    "percentage": "value",
    "currency": "value",
    "date": "date-value",
    "time": "time-value",
    "boolean": "boolean-value",
}
_TEXT_ATTRIBUTE = "string-value"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_BREAKS = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_SHOWN_ERROR = re.compile(r"#[^\W\d]|#¿|#¡|Err:\d")  # in any language


class OdsValue(NamedTuple):
    """A cell's value as it is written, and the attribute that says its type."""

    text: str
    attribute: str = _TEXT_ATTRIBUTE


def read_value(cell: Element, size: WorkbookSize) -> OdsValue:
    """A cell's own value, without the comments and drawings that are tied to it."""
    paragraphs = []
    for child in cell:
        if child.tag in _PARAGRAPHS:
            paragraphs.append("".join(_pieces(child, size)))
    shown = "\n".join(paragraphs)
    kind = cell.get(f"{_OFFICE}value-type", "")

    if _is_error(cell, shown):
        return OdsValue(as_cell_error(shown))
    if attribute := _VALUE_ATTRIBUTES.get(kind):
        if text := cell.get(f"{_OFFICE}{attribute}"):
            return OdsValue(text, attribute)
    elif text := cell.get(f"{_OFFICE}{_TEXT_ATTRIBUTE}"):
        return OdsValue(text)
    # A formula whose result is no text has an empty paragraph, or says that it is text.
    if cell.get(f"{TABLE}formula") and not paragraphs and kind != "string":
        return OdsValue(NOT_CALCULATED)
    return OdsValue(shown)


def repeats(element: Element, attribute: str) -> int:
    """How many times an attribute says that something stands."""
    count = int(element.get(attribute, 1))
    if count < 0:
        raise ValueError("a count is negative")
    return count


def _is_error(cell: Element, shown: str) -> bool:
    if "error" in (cell.get(f"{_CALC}value-type"), cell.get(f"{_OFFICE}value-type")):
        return True
    # OpenOffice saves an error as the number 0, which would be read as a fail.
    return cell.get(f"{_OFFICE}value") == "0" and bool(_SHOWN_ERROR.match(shown))


def _pieces(element: Element, size: WorkbookSize) -> Iterator[str]:
    """The text inside a paragraph, in which runs of spaces are elements."""
    yield element.text or ""
    for child in element:
        if child.tag == f"{_TEXT}s":
            spaces = repeats(child, f"{_TEXT}c")
            size.add_text(spaces)
            yield " " * spaces
        elif child.tag in _BREAKS:
            yield _BREAKS[child.tag]
        elif child.tag.startswith(_TEXT):
            yield from _pieces(child, size)
        yield child.tail or ""
