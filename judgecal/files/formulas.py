"""Finding formulas that were saved without their results, as programs save them.

calamine reads such a cell as empty and does not say where formulas stand. It does
report errors, so it is given a copy of the workbook in which each such cell is one.
"""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from judgecal.files.cells import NOT_CALCULATED

_DOUBTFUL_CELL = re.compile(
    rb"""
    # A cell, whose tags may have a namespace prefix,
    <(?P<prefix>(?:\w++:)?)c(?P<attributes>\s[^<>]*+)?>\s*+
    # with a formula,
    <(?P=prefix)f\b[^<>]*+>(?:[^<]*+</(?P=prefix)f>)?\s*+
    # and a value that is missing, empty or 0.
    (?P<value><(?P=prefix)v\s*+/>|<(?P=prefix)v>(?P<zero>0)?</(?P=prefix)v>)?\s*+
    </(?P=prefix)c>
    """,
    re.VERBOSE,
)
# The end of such a formula, which is many times quicker to look for.
_DOUBTFUL_END = re.compile(
    rb"f(?:>|\s[^<>]{0,200}/>)\s*+<(?:/(?:\w++:)?c>|(?:\w++:)?v(?:\s*+/>|>0?<))"
)
_TYPE_ATTRIBUTE = re.compile(rb"""\st=["'](\w*)["']""")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)["']""")


def may_lack_results(xml: bytes) -> bool:
    """Whether a piece of a sheet's XML may hold a formula without its result."""
    return _DOUBTFUL_END.search(xml) is not None


def with_missing_results_marked(path: Path) -> BytesIO:
    """A copy of a workbook, with the error `NOT_CALCULATED` for each missing result."""
    copy = BytesIO()
    with ZipFile(path) as original, ZipFile(copy, "w") as marked:
        was_calculated = _was_calculated(original)
        for name in dict.fromkeys(original.namelist()):  # a zip can repeat a name
            xml = original.read(name)
            marked.writestr(name, _mark_cells(xml, was_calculated=was_calculated))
    copy.seek(0)
    return copy


def _was_calculated(workbook: ZipFile) -> bool:
    for name in workbook.namelist():
        is_settings = name.endswith("workbook.xml")
        if is_settings and _NEVER_CALCULATED.search(workbook.read(name)):
            return False
    return True


def _mark_cells(xml: bytes, *, was_calculated: bool) -> bytes:
    def mark(cell: re.Match[bytes]) -> bytes:
        if _has_result(cell, was_calculated=was_calculated):
            return cell.group()
        return _as_error(cell)

    return _DOUBTFUL_CELL.sub(mark, xml)


def _has_result(cell: re.Match[bytes], *, was_calculated: bool) -> bool:
    if cell["zero"]:
        # XlsxWriter stores 0 for every formula, which would be read as a fail.
        return was_calculated
    if not cell["value"]:
        return False
    # An empty value is a result only in a cell of text.
    return _TYPE_ATTRIBUTE.findall(cell["attributes"] or b"") == [b"str"]


def _as_error(cell: re.Match[bytes]) -> bytes:
    """The XML of the same cell, holding the error `NOT_CALCULATED`."""
    prefix = cell["prefix"]
    attributes = _TYPE_ATTRIBUTE.sub(b"", cell["attributes"] or b"")
    value = b"<%bv>%b</%bv>" % (prefix, NOT_CALCULATED.encode(), prefix)
    return b'<%bc%b t="e">%b</%bc>' % (prefix, attributes, value, prefix)
