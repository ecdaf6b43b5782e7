"""Reads and writes NAME.review.csv, which holds what people did in `judgecal review`.

Each row is one action, and rows are only ever added. Spreadsheets sort and save this
file, and git merges it, so nothing depends on where a row stands.
"""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core import limits
from judgecal.core.buckets import REVIEW_BUCKETS
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.labels import fold
from judgecal.core.paths import display_path
from judgecal.core.text import (
    as_cell,
    count,
    field_name,
    from_cell,
    is_merge_mark,
    listing,
    suggest,
)
from judgecal.files.csv_limit import long_cells
from judgecal.files.opening import check_file, read_text
from judgecal.files.outputs import append_line
from judgecal.store.review_actions import Action, ActionKind, Logged

_ACTION_KINDS = tuple(ActionKind)
_SEPARATORS = ",;\t|"
_TELLTALE_COLUMNS = {"who", "action", "item"}
_BYTE_ORDER_MARK = "\ufeff".encode()  # tells a spreadsheet that the file is UTF-8
_BLANK_LINE = "\n"


class Shape(NamedTuple):
    """How the file is laid out, which a spreadsheet may have changed."""

    columns: tuple[str, ...] = Action._fields
    separator: str = ","

    @property
    def width(self) -> int:
        """The number of columns, without any unnamed ones at the end."""
        width = len(self.columns)
        while not self.columns[width - 1]:
            width -= 1
        return width


class ReviewFile(NamedTuple):
    """What was read from a review file."""

    actions: list[Logged]
    shape: Shape  # in which to add more rows


class _HeaderBlock(NamedTuple):
    """The lines that one header applies to."""

    shape: Shape
    lines: list[str]


def append_action(path: Path, action: Action, shape: Shape) -> None:
    """Add a row, after a header if the file is new."""
    cells = action._asdict()
    lost_columns = []
    for name, text in cells.items():
        if text and name not in shape.columns:
            lost_columns.append(f"'{name}'")
    if lost_columns:
        raise Mistake.at(
            Place(display_path(path)),
            f"the first row no longer names {listing(lost_columns)}. Add that column"
            " again.",
        )
    header = _BYTE_ORDER_MARK + _csv_line(shape.columns, shape.separator)
    row = _csv_line([cells.get(name, "") for name in shape.columns], shape.separator)
    append_line(path, row.removesuffix(b"\n"), header)


def _csv_line(cells: Iterable[str], separator: str) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(map(as_cell, cells))
    return line.getvalue().encode()


def read_actions(path: Path, problems: Problems) -> ReviewFile:
    """Read every row. A file that is missing or empty has none."""
    if not path.is_file() or not path.stat().st_size:
        return ReviewFile(actions=[], shape=Shape())
    check_file(path, limits.TABLE_BYTES)
    file = display_path(path)
    blocks = _split_at_headers(read_text(path, table=True))
    if not blocks:
        header = ",".join(Action._fields)
        problem = f"the row of column names is gone. Put it back: {header}"
        raise Mistake.at(Place(file), problem)

    actions = []
    with long_cells():
        for place, shape, cells in _rows(blocks, file):
            if not _fits_header(cells, shape=shape, place=place, problems=problems):
                continue
            action = _as_action(cells, shape)
            if _is_understood(action, place, problems):
                actions.append((place, action))
    return ReviewFile(actions, shape=blocks[-1].shape)


def _split_at_headers(text: str) -> list[_HeaderBlock]:
    """Group the lines by header. A merge can leave several, each with its own shape.

    Headers, titles and git's merge marks become blank, so that rows keep their numbers.
    """
    blocks: list[_HeaderBlock] = []
    lines: list[str] = []
    for line in text.split("\n"):
        if shape := _as_header(line):
            # The first header also applies above itself, where sorting may put rows.
            if blocks:
                lines = []
            blocks.append(_HeaderBlock(shape, lines))
            lines.append(_BLANK_LINE)
        elif is_merge_mark(line):
            lines.append(_BLANK_LINE)
        elif blocks or ActionKind.LABEL in line or ActionKind.SORT in line:
            lines.append(f"{line}\n")
        else:  # a title
            lines.append(_BLANK_LINE)
    return blocks


def _as_header(line: str) -> Shape | None:
    if "action" not in line.casefold():  # spares most rows the full test
        return None
    for separator in _SEPARATORS:
        cells = line.split(separator)
        columns = tuple(field_name(cell.strip('\ufeff" ')) for cell in cells)
        if _TELLTALE_COLUMNS.issubset(columns):
            return Shape(columns, separator)
    return None


def _rows(
    blocks: Sequence[_HeaderBlock], file: str
) -> Iterator[tuple[Place, Shape, list[str]]]:
    """Each row that has more than one cell filled in, with its place and shape."""
    row_number = 0
    for shape, lines in blocks:
        reader = csv.reader(
            lines, delimiter=shape.separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                row_number += 1
                filled = [cell for cell in cells if cell.strip()]
                if len(filled) > 1:
                    yield Place(file, row_number, is_row=True), shape, cells
        except csv.Error:
            raise Mistake.at(
                Place(file, row_number + 1, is_row=True),
                "a cell starts with a quote that does not close. Restore the row from"
                " git, or delete it.",
            ) from None


def _fits_header(
    cells: Sequence[str], *, shape: Shape, place: Place, problems: Problems
) -> bool:
    """Whether a row has the right number of cells. If not, that is reported."""
    surplus = cells[len(shape.columns) :]
    if len(cells) >= shape.width and not any(cell.strip() for cell in surplus):
        return True
    how_many = count(len(cells), "cell")
    problems.add(
        place,
        f"this row has {how_many}, but the header has {shape.width}. Restore the row"
        " from git, or delete it.",
        kind="the wrong number of cells",
    )
    return False


def _as_action(cells: Sequence[str], shape: Shape) -> Action:
    by_column = dict(zip(shape.columns, map(from_cell, cells), strict=False))
    values = [by_column.get(name, "").strip() for name in Action._fields]
    action = Action(*values)
    return action._replace(
        action=fold(action.action), bucket=fold(action.bucket), queue=fold(action.queue)
    )


def _is_understood(action: Action, place: Place, problems: Problems) -> bool:
    """Whether the action and its bucket are known ones. If not, that is reported."""
    if action.action not in _ACTION_KINDS:
        hint = suggest(action.action, _ACTION_KINDS)
        problem = f"'{action.action}' is not an action. {hint}"
        problems.add(place, problem, kind="no action")
        return False
    if action.action == ActionKind.SORT and action.bucket not in REVIEW_BUCKETS:
        hint = suggest(action.bucket, REVIEW_BUCKETS)
        problem = f"'{action.bucket}' is not a bucket. {hint}"
        problems.add(place, problem, kind="no bucket")
        return False
    return True
