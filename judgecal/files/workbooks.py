"""Tables from .xlsx, .xls and .ods workbooks."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.core.text import listing, suggest
from judgecal.files.cells import NOT_CALCULATED, as_cell_error
from judgecal.files.grids import NumberedRow, from_grid, header_likeness
from judgecal.files.header_row import NARROWEST_ROW, Likeness
from judgecal.files.rows import Table, cell_text
from judgecal.files.workbook_opening import Workbook, open_workbook

_PREVIEW_ROWS = 1000  # enough to tell which sheet holds the items


def read_workbook(
    path: Path, *, sheet: str | None, wanted: Collection[str], problems: Problems
) -> Table:
    """Read the named sheet, or else the only one that may hold the items."""
    with _refusing_damage(path):
        book = open_workbook(path)
    with book.reader:
        if sheet is None:
            name = _choose_sheet(book, path, wanted)
        else:
            name = _find_sheet(book.reader, path, sheet)
        grid = _read_sheet(book, path, name)
        table = from_grid(
            grid, file=display_path(path), wanted=wanted, problems=problems
        )
    if not name.strip():
        return table  # a spec could not name this sheet
    return table._replace(sheet=name)


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """Turn any failure to read the workbook into one mistake."""
    try:
        yield
    except (Mistake, KeyboardInterrupt, PermissionError):
        raise
    # A damaged file fails in many ways, and calamine's panics are not Exceptions.
    except BaseException:
        raise Mistake.at(
            Place(display_path(path)),
            "this is not a workbook that can be read. Open it, remove any password,"
            " and save it as .xlsx.",
        ) from None


def _find_sheet(book: CalamineWorkbook, path: Path, asked: str) -> str:
    """The sheet with this exact name, or else with other capitals or outer spaces."""
    if asked in book.sheet_names:
        return asked
    for name in book.sheet_names:
        if name.casefold().strip() == asked.casefold().strip():
            return name
    hint = suggest(asked, book.sheet_names)
    raise Mistake.at(
        Place(display_path(path)), f"there is no sheet called '{asked}'. {hint}"
    )


def _choose_sheet(book: Workbook, path: Path, wanted: Collection[str]) -> str:
    """The only visible sheet that may hold the items."""
    names = _visible_sheets(book.reader)
    if not names:
        raise Mistake.at(
            Place(display_path(path)),
            "this workbook has no visible sheet of rows. Unhide the one with the"
            " items.",
        )
    if len(names) == 1:
        return names[0]

    headers = {}
    for name in names:
        preview = _read_sheet(book, path, name, most_rows=_PREVIEW_ROWS)
        headers[name] = header_likeness(preview, wanted)
    candidates = _candidate_sheets(headers)
    if len(candidates) > 1:
        raise Mistake.at(
            Place(display_path(path)),
            f"the items could be on any of the sheets {listing(candidates)}. Name one:"
            f" in a spec, items: {{file: {path.name}, sheet: NAME}}; in a command,"
            " --sheet NAME.",
        )
    return candidates[0]


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    names = []
    for sheet in book.sheets_metadata:
        has_rows = sheet.typ == SheetTypeEnum.WorkSheet
        if has_rows and sheet.visible == SheetVisibleEnum.Visible:
            names.append(sheet.name)
    return names


def _candidate_sheets(headers: dict[str, Likeness]) -> list[str]:
    """The sheets whose header is the most likely, or has any of the wanted names."""
    # Width only tells a table from notes: a wider table is no more likely.
    ranks = {}
    for name, header in headers.items():
        ranks[name] = header._replace(width=min(header.width, NARROWEST_ROW))
    best_rank = max(ranks.values())

    candidates = []
    for name, rank in ranks.items():
        # A sheet that lacks a column, or calls it something else, may hold labels too.
        may_hold_items = rank.known_names > 0 and rank.width == NARROWEST_ROW
        if rank == best_rank or may_hold_items:
            candidates.append(name)
    return candidates


def _read_sheet(
    book: Workbook, path: Path, name: str, *, most_rows: int | None = None
) -> Iterator[NumberedRow]:
    with _refusing_damage(path):
        sheet = book.sheet(name)
        rows: list[list[Any]] = sheet.to_python(
            skip_empty_area=False, nrows=most_rows, preserve_errors=True
        )
        for row, column in book.uncalculated.get(name, ()):
            if row < len(rows):
                rows[row][column] = NOT_CALCULATED
        # Empty rows are noted before any is filled in. Otherwise an item whose cells
        # are all merged over two rows would count twice.
        is_empty = [cells.count("") == len(cells) for cells in rows]
        for (top, column), (bottom, _) in book.merged_cells(sheet):
            _fill_down(rows, top=top, bottom=bottom, column=column)
    return _as_text(rows, is_empty)


def _fill_down(rows: list[list[Any]], *, top: int, bottom: int, column: int) -> None:
    """Copy a cell that is merged over several rows, such as their question, to each.

    A workbook stores it only in the first.
    """
    if top >= len(rows) or column >= len(rows[top]):
        return
    value = rows[top][column]
    if value == "":
        return
    last = min(bottom, len(rows) - 1)
    for index in range(top + 1, last + 1):
        if rows[index][column] != "":
            break
        rows[index][column] = value


def _as_text(rows: list[list[Any]], is_empty: list[bool]) -> Iterator[NumberedRow]:
    for index, row in enumerate(rows):
        if not is_empty[index]:
            yield index + 1, list(map(_cell_as_text, row))


def _cell_as_text(cell: Any) -> str:
    if isinstance(cell, str) and "\r" not in cell:  # most cells, which need no work
        return cell
    if not isinstance(cell, CellError):
        return cell_text(cell)
    if not cell.value:
        return NOT_CALCULATED
    return as_cell_error(cell.value)
