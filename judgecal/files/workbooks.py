"""Tables from Excel workbooks."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from judgecal.core import limits
from judgecal.core.errors import Mistake, Problems
from judgecal.core.paths import shown
from judgecal.core.text import listing, suggest
from judgecal.files.cells import NOT_CALCULATED, is_cell_error
from judgecal.files.formulas import may_lack_results, with_missing_results_marked
from judgecal.files.grids import Likeness, Numbered, filled, from_grid, header_likeness
from judgecal.files.rows import Table, cell_text

_FILLED_CELL = re.compile(
    rb"""[<:]c(?: [^<>]{0,80}?)? r=["']([A-Za-z]{1,9})(\d{1,15})["'][^<>/]{0,80}>"""
)
_CHUNK = 4_000_000
_GLANCE = 1000  # rows that are enough to tell which sheet holds the items


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except (Mistake, KeyboardInterrupt, PermissionError):
        raise
    except (
        BaseException
    ):  # a damaged file fails in many ways, and the reader's panics are not Exceptions
        raise Mistake(
            f"{file}: this is not a workbook that can be read. Open it, remove any"
            " password, and save it as .xlsx."
        ) from None


def _open(path: Path) -> CalamineWorkbook:
    """The reader holds every cell up to the last one filled, so its size is checked before it starts."""
    needs_marking = False
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.TABLE_BYTES:
            raise Mistake(
                f"{shown(path)}: unpacked, this is past the limit of"
                f" {limits.TABLE_BYTES // 10**6} MB. Split it."
            )
        for name in archive.namelist():
            column, row, text = "A", 1, b""
            with archive.open(name) as part:
                while chunk := part.read(_CHUNK):
                    found = _FILLED_CELL.findall(text := text[-400:] + chunk)
                    needs_marking = needs_marking or may_lack_results(text)
                    columns = {
                        column,
                        *(c.decode().upper() for c in {c for c, _ in found}),
                    }
                    column = max(columns, key=lambda letters: (len(letters), letters))
                    row = max([row, *map(int, {number for _, number in found})])
            width = sum(
                (ord(letter) - 64) * 26**at for at, letter in enumerate(column[::-1])
            )
            if width * row > limits.SHEET_CELLS:
                raise Mistake(
                    f"{shown(path)}: a sheet reaches to column {column} and row"
                    f" {row:,}, past the limit of {limits.SHEET_CELLS:,} cells. Delete"
                    " the unused rows and columns, or save it as CSV."
                )
    if needs_marking:
        return CalamineWorkbook.from_filelike(with_missing_results_marked(path))
    return CalamineWorkbook.from_path(path)


def _fill_down(rows: list[list[Any]], top: int, bottom: int, column: int) -> None:
    """A cell merged over several rows, such as their question, is stored only in the first."""
    if (
        top < len(rows)
        and column < len(rows[top])
        and (value := rows[top][column]) != ""
    ):
        for number in range(top + 1, min(bottom + 1, len(rows))):
            if rows[number][column] != "":
                break
            rows[number][column] = value


def _text(cell: Any) -> str:
    if isinstance(cell, str) and "\r" not in cell:
        return cell
    if not isinstance(cell, CellError):
        return cell_text(cell)
    if is_cell_error(cell.value):
        return cell.value
    return "#ERROR!" if cell.value else NOT_CALCULATED


def _grid(
    book: CalamineWorkbook, name: str, file: str, most_rows: int | None = None
) -> Iterator[Numbered]:
    with _reading(file):
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        rows: list[list[Any]] = sheet.to_python(
            skip_empty_area=False, nrows=most_rows, preserve_errors=True
        )
        # Noted first, or an item whose cells are all merged over two rows would count twice.
        is_empty = [row.count("") == len(row) for row in rows]
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            _fill_down(rows, top, bottom, column)
    return filled(
        [] if empty else list(map(_text, row))
        for row, empty in zip(rows, is_empty, strict=True)
    )


def _choose_sheet(book: CalamineWorkbook, path: Path, wanted: Collection[str]) -> str:
    file = shown(path)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not names:
        raise Mistake(
            f"{file}: this workbook has no visible sheet of rows. Unhide the one with"
            " the items."
        )
    if len(names) == 1:
        return names[0]
    likeness = {
        name: header_likeness(_grid(book, name, file, _GLANCE), wanted)
        for name in names
    }
    ranks = {name: (known, min(width, 2)) for name, (known, width) in likeness.items()}
    best = max(ranks.values())
    # A sheet that lacks a column, or calls it something else, may still hold labels.
    possible = [
        name for name in names if ranks[name] == best or _may_hold_items(likeness[name])
    ]
    if len(possible) > 1:
        raise Mistake(
            f"{file}: the items could be on any of the sheets {listing(possible)}. Name"
            f" one: in a spec, items: {{file: {path.name}, sheet: NAME}}; in a command,"
            " --sheet NAME."
        )
    return possible[0]


def _may_hold_items(header: Likeness) -> bool:
    return header.known_names > 0 and header.width > 1


def _find_sheet(book: CalamineWorkbook, asked: str, file: str) -> str:
    if asked in book.sheet_names:
        return asked
    for name in book.sheet_names:
        if name.casefold().strip() == asked.casefold().strip():
            return name
    raise Mistake(
        f"{file}: there is no sheet called '{asked}'."
        f" {suggest(asked, book.sheet_names)}"
    )


def read_workbook(
    path: Path, sheet: str | None, wanted: Collection[str], problems: Problems
) -> Table:
    file = shown(path)
    with _reading(file):
        book = _open(path)
    with book:
        name = (
            _choose_sheet(book, path, wanted)
            if sheet is None
            else _find_sheet(book, sheet, file)
        )
        table = from_grid(_grid(book, name, file), file, wanted, problems)
    return table._replace(sheet=name if name.strip() else None)
