"""A table from rows of cells, as in a spreadsheet, where titles and notes may stand above the header."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import multimode
from typing import NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.text import count, field_name
from judgecal.files.cells import SAMPLE_ROWS, is_cell_error, profiles
from judgecal.files.rows import Row, Table, limited
from judgecal.files.totals import SUMMARY_WORDS, summary_word, without_totals

_LOOK_AHEAD = 30  # rows in which the header must stand
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab"}

Numbered = tuple[int, Sequence[str]]


class Likeness(NamedTuple):
    """How much a row looks like a header."""

    known_names: int
    width: int


def filled(grid: Iterable[Sequence[str]]) -> Iterator[Numbered]:
    return (
        (number, cells)
        for number, cells in enumerate(grid, 1)
        if any(map(str.strip, cells))
    )


def _width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _likenesses(rows: Sequence[Numbered], wanted: Collection[str]) -> list[Likeness]:
    widths = [_width(cells) for _, cells in rows]
    usual = max(multimode(widths), default=0)
    # A word such as "human" is a value, not a name, if it comes again in its column or stands by a number.
    times = Counter(
        cell
        for cells in {tuple(cells) for _, cells in rows}
        for cell in enumerate(cells)
    )

    def known(cells: Sequence[str], first: bool) -> int:
        names = {
            field_name(c[:200])
            for at, c in enumerate(cells)
            if first or times[at, c] == 1
        }
        found = sum(name in wanted for name in names)
        return (
            found
            if first or found > 1 or not any(name.isdigit() for name in names)
            else 0
        )

    full = [
        width >= max(2, usual - 1) for width in widths
    ]  # an index column may have no name
    first = full.index(True) if any(full) else 0
    scores = [
        Likeness(known(cells, at <= first) * (2 * width >= usual), min(width, usual))
        for at, ((_, cells), width) in enumerate(zip(rows, widths, strict=True))
    ]
    if any(score.known_names for score in scores):
        return scores
    return [
        Likeness(0, usual if fits else score.width)
        for score, fits in zip(scores, full, strict=True)
    ]


def header_likeness(grid: Iterator[Numbered], wanted: Collection[str]) -> Likeness:
    return max(
        _likenesses(list(islice(grid, _LOOK_AHEAD)), wanted), default=Likeness(0, 0)
    )


def _wrong_width(
    cells: Sequence[str], header: Place, named: int, separator: str
) -> str:
    mark = _MARKS.get(separator, separator)
    problem = (
        f"this row has {count(len(cells), 'cell')}, but the header on row {header.line}"
        f" has {named}."
    )
    if any("\n" in cell for cell in cells):
        problem += (
            " A quote in it closes on a later line. If that is by accident, remove the"
            " quote."
        )
    if len(cells) > named:
        return (
            f"{problem} Put quotes around text that holds a {mark}, or delete the row"
            " if it is not an item."
        )
    return f"{problem} Add the missing {mark}, or delete the row if it is not an item."


def _is_leftover(cells: dict[str, str], wanted: Collection[str]) -> bool:
    """A row with only a note beside the table, or the errors of a formula copied down past the items."""
    errors = [name for name, cell in cells.items() if cell.strip()]
    if not all(is_cell_error(cells[name]) for name in errors):
        return False
    # Errors all along a row are an item whose links broke, which must be reported.
    return sum(name in wanted for name in errors) < 2 and 2 * len(errors) < len(cells)


def _refuse_items_above(
    table: Table, above: Sequence[Numbered], problems: Problems
) -> None:
    """What stands above the header is a title, unless it holds the sort of values that the items do."""
    columns = profiles([row.cells for row in table.rows[:SAMPLE_ROWS]], table.columns)
    for number, cells in above:
        if _width(cells) < 2 or summary_word(cells):
            continue
        if any(column.is_regular for column in columns):
            is_item = (
                sum(
                    column.evidence(cell)
                    for column, cell in zip(columns, cells, strict=False)
                )
                > 0
            )
        else:
            is_item = _width(cells) >= len(columns)
        if is_item:
            problems.add(
                Place(table.place.file, number, True),
                "this looks like an item, but it stands above the column names on row"
                f" {table.place.line}. Move it below them, or delete it if it is not"
                " an item.",
                "an item above the column names",
            )


def from_grid(
    grid: Iterator[Numbered],
    file: str,
    wanted: Collection[str],
    problems: Problems,
    separator: str = ",",
) -> Table:
    start = list(islice(grid, _LOOK_AHEAD))
    if not start:
        raise Mistake(
            f"{file}: this file is empty. It needs a row of column names, then a row"
            " for each item."
        )
    scores = _likenesses(start, wanted)
    at = scores.index(max(scores))
    place, header = (
        Place(file, start[at][0], True),
        [cell.strip() for cell in start[at][1]],
    )
    named = max(index for index, cell in enumerate(header) if cell) + 1
    written = [
        cell or f"column {index + 1}" for index, cell in enumerate(header[:named])
    ]
    names = [field_name(cell) for cell in written]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise Mistake(
            f"{place}: more than one column is called"
            f" '{written[names.index(repeated[0])]}'. Rename one."
        )

    summaries: list[Row] = []
    again = list(map(field_name, header))  # files pasted end to end repeat their header

    def rows() -> Iterator[Row]:
        for number, cells in chain(start[at + 1 :], grid):
            row_place = Place(file, number, True)
            is_long = len(cells) > len(header) and any(map(str.strip, cells[named:]))
            if is_long or len(cells) < named:
                problem = _wrong_width(cells, place, named, separator)
                problems.add(row_place, problem, "the wrong number of cells")
                continue
            row = Row(row_place, dict(zip(names, cells, strict=False)))
            first = cells[0].strip()
            if (not first or first[0] == "#") and _is_leftover(row.cells, wanted):
                continue
            if (
                named > 1
                and cells[named - 1] == header[named - 1]
                and list(map(field_name, cells)) == again
            ):
                continue
            if first.rstrip(":").casefold() in SUMMARY_WORDS or (
                not first and summary_word(row.cells.values())
            ):
                summaries.append(row)
            yield row

    kept = without_totals(limited(rows()), summaries, problems)
    table = Table(place, dict(zip(names, written, strict=True)), kept, separator)
    if at:
        _refuse_items_above(table, start[:at], problems)
    return table
