"""Opening a workbook by what it holds, since exports often have the wrong ending."""

import re
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook

from judgecal.core.errors import Mistake, Place
from judgecal.core.paths import display_path
from judgecal.files import compound_file, odsfile
from judgecal.files.formulas import with_missing_results_marked
from judgecal.files.workbook_size import CellPosition, MergedCells, WorkbookSize
from judgecal.files.xlsfile import survey_xls
from judgecal.files.xlsxfile import survey_xlsx

_HEAD_BYTES = 512
_ZIP_SIGNATURE = b"PK"
_MARKUP = re.compile(rb"\s*(<|MIME-Version:)")
_LINES_OF_TEXT = re.compile(rb"[^\x00-\x08]*[,;\t\n][^\x00-\x08]*")


class Workbook(NamedTuple):
    """calamine's reader, and by sheet what it does not report for some formats."""

    reader: CalamineWorkbook
    merges: Mapping[str, Sequence[MergedCells]] = {}
    uncalculated: Mapping[str, Sequence[CellPosition]] = {}

    def sheet(self, name: str) -> CalamineSheet:
        return self.reader.get_sheet_by_name(
            name, load_merged_cells=name not in self.merges
        )

    def merged_cells(self, sheet: CalamineSheet) -> Sequence[MergedCells]:
        if sheet.name in self.merges:
            return self.merges[sheet.name]
        return sheet.merged_cell_ranges or ()


def open_workbook(path: Path) -> Workbook:
    """Open a workbook that is within the limits. Damage may raise any exception."""
    place = Place(display_path(path))
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(compound_file.SIGNATURE):
        return _open_xls(path, place)
    if not head.startswith(_ZIP_SIGNATURE):
        _refuse_text(head, ending=path.suffix, place=place)

    with ZipFile(path) as archive:
        WorkbookSize(place).add_parts(archive)
        names = archive.namelist()
        if odsfile.CONTENT in names:
            copy = odsfile.plain_copy(archive, place)
            return Workbook(CalamineWorkbook.from_filelike(copy.content), copy.merges)
        if any(name.casefold().endswith("workbook.bin") for name in names):
            raise ValueError("the size of an .xlsb workbook is not checked")
        needs_marking = survey_xlsx(archive, place)

    if needs_marking:
        marked = with_missing_results_marked(path)
        return Workbook(CalamineWorkbook.from_filelike(marked))
    return Workbook(_read_by_content(path))


def _open_xls(path: Path, place: Place) -> Workbook:
    positions = survey_xls(path.read_bytes(), place)
    reader = _read_by_content(path)
    uncalculated = dict(zip(reader.sheet_names, positions, strict=True))
    return Workbook(reader, uncalculated=uncalculated)


def _read_by_content(path: Path) -> CalamineWorkbook:
    """Given a path, calamine would go by its ending."""
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def _refuse_text(head: bytes, *, ending: str, place: Place) -> None:
    """Stop if a file is text that is only named like a workbook."""
    if head.startswith(BOM_UTF16_LE):
        head = head.decode("utf-16", errors="replace").encode()
    head = head.removeprefix(BOM_UTF8)

    if _MARKUP.match(head):
        content = "a web page (HTML) or XML"
        fix = "Open it in Excel or LibreOffice, and save it as .xlsx."
    elif _LINES_OF_TEXT.fullmatch(head):
        content = "plain text, such as CSV"
        fix = "Rename it to end in .csv."
    else:
        return
    raise Mistake.at(
        place,
        f"this is not a workbook, though its name ends in {ending}. It is {content}."
        f" {fix}",
    )
