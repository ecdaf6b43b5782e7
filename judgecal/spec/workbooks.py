"""The sheets of an Excel workbook."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from judgecal import limits
from judgecal.errors import Mistake
from judgecal.project import shown

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def _refuse_if_huge(path: Path) -> None:
    """The reader holds every cell up to the last one used, so its size is checked before it starts."""
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.TABLE_BYTES:
            raise Mistake(
                f"{shown(path)}: unpacked, this is past the limit of {limits.TABLE_BYTES // 10**6} MB."
                " Split it."
            )
        for name in archive.namelist():
            with archive.open(name) as part:
                last = _LAST_CELL.search(part.read(4096))
            width = sum((letter - 64) * 26**at for at, letter in enumerate(last[1][::-1])) if last else 0
            if last and width * int(last[2]) > limits.SHEET_CELLS:
                raise Mistake(
                    f"{shown(path)}: a sheet reaches to cell {last[1].decode()}{last[2].decode()}, past the"
                    f" limit of {limits.SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it"
                    " as CSV."
                )


def sheets(path: Path) -> dict[str, Callable[[], Iterator[Sequence[Any]]]]:
    """For each visible sheet, a way to read its rows from row 1."""
    unreadable = Mistake(
        f"{shown(path)}: this is not a workbook that can be read. Open it, remove any password, and save it"
        " as .xlsx."
    )

    def rows(name: str) -> Iterator[Sequence[Any]]:
        try:
            sheet = book.get_sheet_by_name(name)
            return sheet.iter_rows() if sheet.height else iter(())
        except CalamineError:
            raise unreadable from None

    try:
        _refuse_if_huge(path)
        book = CalamineWorkbook.from_path(path)
    except (BadZipFile, CalamineError, zlib.error, NotImplementedError):
        raise unreadable from None
    return {
        sheet.name: partial(rows, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
