"""Tables from Excel workbooks."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from judgecal import limits
from judgecal.errors import Mistake, Place, Problems
from judgecal.project import shown
from judgecal.spec.grids import Numbered, filled, from_grid, header_likeness
from judgecal.spec.rows import Table, cell_text
from judgecal.text import listing, suggest

_FILLED_CELL = re.compile(rb"""[<:]c(?: [^<>]{0,80}?)? r=["']([A-Za-z]{1,9})(\d{1,15})["'][^<>/]{0,80}>""")
_CHUNK = 4_000_000
_GLANCE = 1000  # rows that are enough to tell which sheet holds the items


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except (Mistake, KeyboardInterrupt, PermissionError):
        raise
    except BaseException:  # a damaged file fails in many ways, and the reader's panics are not Exceptions
        raise Mistake(
            f"{file}: this is not a workbook that can be read. Open it, remove any password, and save it"
            " as .xlsx."
        ) from None


def _refuse_if_huge(path: Path) -> None:
    """The reader holds every cell up to the last one filled, so its size is checked before it starts."""
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.TABLE_BYTES:
            raise Mistake(
                f"{shown(path)}: unpacked, this is past the limit of {limits.TABLE_BYTES // 10**6} MB."
                " Split it."
            )
        for name in archive.namelist():
            column, row, text = "A", 1, b""
            with archive.open(name) as part:
                while chunk := part.read(_CHUNK):
                    found = _FILLED_CELL.findall(text := text[-200:] + chunk)
                    columns = {column, *(c.decode().upper() for c in {c for c, _ in found})}
                    column = max(columns, key=lambda letters: (len(letters), letters))
                    row = max([row, *(int(number) for _, number in found)])
            width = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(column[::-1]))
            if width * row > limits.SHEET_CELLS:
                raise Mistake(
                    f"{shown(path)}: a sheet reaches to column {column} and row {row:,}, past the limit of"
                    f" {limits.SHEET_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV."
                )


def _fill_down(rows: list[list[Any]], top: int, bottom: int, column: int) -> None:
    """A cell merged over several rows, such as their question, is stored only in the first."""
    if top < len(rows) and column < len(rows[top]) and (value := rows[top][column]) != "":
        for number in range(top + 1, min(bottom + 1, len(rows))):
            if rows[number][column] != "":
                break
            rows[number][column] = value


def _grid(book: CalamineWorkbook, name: str, file: str, most_rows: int | None = None) -> Iterator[Numbered]:
    with _reading(file):
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False, nrows=most_rows)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            _fill_down(rows, top, bottom, column)
    return filled([] if row.count("") == len(row) else [cell_text(cell) for cell in row] for row in rows)


def _choose_sheet(book: CalamineWorkbook, path: Path, wanted: Collection[str], problems: Problems) -> str:
    file = shown(path)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not names:
        raise Mistake(f"{file}: this workbook has no visible sheet of rows. Unhide the one with the items.")
    if len(names) == 1:
        return names[0]
    likeness = {name: header_likeness(_grid(book, name, file, _GLANCE), wanted) for name in names}
    ranks = {name: (known, min(width, 2)) for name, (known, width) in likeness.items()}
    best = [name for name in names if ranks[name] == max(ranks.values())]
    how = f"in a spec, items: {{file: {path.name}, sheet: NAME}}; in a command, --sheet NAME."
    if len(best) > 1:
        raise Mistake(f"{file}: the items could be on any of the sheets {listing(best)}. Name one: {how}")
    if others := [name for name in names if likeness[name].known_names and name != best[0]]:
        problems.warn(
            Place(file), f"the sheet {best[0]} was read, and not {listing(others, 'or')}. To choose: {how}"
        )
    return best[0]


def read_workbook(path: Path, sheet: str | None, wanted: Collection[str], problems: Problems) -> Table:
    file = shown(path)
    with _reading(file):
        _refuse_if_huge(path)
        book = CalamineWorkbook.from_path(path)
    with book:
        asked = _choose_sheet(book, path, wanted, problems) if sheet is None else sheet
        names = {name.casefold().strip(): name for name in book.sheet_names}
        if (name := names.get(asked.casefold().strip())) is None:
            raise Mistake(f"{file}: there is no sheet called '{sheet}'. {suggest(asked, book.sheet_names)}")
        return from_grid(_grid(book, name, file), file, wanted, problems)._replace(
            sheet=name if name.strip() else None
        )
