"""Formulas that a workbook holds without their results, as when a program wrote it.

calamine reads such a cell as empty and does not say where formulas stand. It does report errors, so it is
given a copy of the workbook in which each such cell is one.
"""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from judgecal.files.cells import NOT_CALCULATED

# A formula whose value is missing, empty or 0.
_DOUBTFUL_CELL = re.compile(
    rb"""<(?P<prefix>(?:\w++:)?)c(?P<attributes>\s[^<>]*+)?>\s*+
    <(?P=prefix)f\b[^<>]*+>(?:[^<]*+</(?P=prefix)f>)?\s*+
    (?P<value><(?P=prefix)v\s*+/>|<(?P=prefix)v>(?P<zero>0)?</(?P=prefix)v>)?\s*+
    </(?P=prefix)c>""",
    re.VERBOSE,
)
# The end of such a formula, which is many times quicker to look for.
_DOUBTFUL_END = re.compile(
    rb"f(?:>|\s[^<>]{0,200}/>)\s*+<(?:/(?:\w++:)?c>|(?:\w++:)?v(?:\s*+/>|>0?<))"
)
_TYPE = re.compile(rb"""\st=["'](\w*)["']""")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)["']""")


def may_lack_results(xml: bytes) -> bool:
    return _DOUBTFUL_END.search(xml) is not None


def _has_result(cell: re.Match[bytes], *, was_calculated: bool) -> bool:
    if cell["zero"]:
        return was_calculated  # XlsxWriter stores 0 for every formula, which would be read as a fail
    return bool(cell["value"]) and _TYPE.findall(cell["attributes"] or b"") == [b"str"]


def _marked(sheet: bytes, *, was_calculated: bool) -> bytes:
    def mark(cell: re.Match[bytes]) -> bytes:
        if _has_result(cell, was_calculated=was_calculated):
            return cell[0]
        attributes = _TYPE.sub(b"", cell["attributes"] or b"")
        prefix = cell["prefix"]
        value = b"<%bv>%b</%bv>" % (prefix, NOT_CALCULATED.encode(), prefix)
        return b'<%bc%b t="e">%b</%bc>' % (prefix, attributes, value, prefix)

    return _DOUBTFUL_CELL.sub(mark, sheet)


def with_missing_results_marked(path: Path) -> BytesIO:
    copy = BytesIO()
    with ZipFile(path) as original, ZipFile(copy, "w") as marked:
        names = dict.fromkeys(original.namelist())
        settings = b"".join(
            original.read(name) for name in names if name.endswith("workbook.xml")
        )
        was_calculated = not _NEVER_CALCULATED.search(settings)
        for name in names:
            marked.writestr(
                name, _marked(original.read(name), was_calculated=was_calculated)
            )
    copy.seek(0)
    return copy
