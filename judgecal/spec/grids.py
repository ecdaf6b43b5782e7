"""A table from rows of cells, as in a spreadsheet, where titles and notes may stand above the header."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import multimode
from typing import NamedTuple

from judgecal.errors import Mistake, Place, Problems
from judgecal.model import fold
from judgecal.spec.rows import Row, Table, limited
from judgecal.text import count, field_name, listing

_LOOK_AHEAD = 30  # rows in which the header must stand
_SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean")
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab"}

Numbered = tuple[int, Sequence[str]]


class Likeness(NamedTuple):
    """How much a row looks like a header."""

    known_names: int
    width: int


def is_summary(row: Row) -> str | None:
    """The word, such as Total, by which a row looks like a sum of the others."""
    first = next(filter(str.strip, row.cells.values()), "")
    return first if fold(first).rstrip(":") in _SUMMARIES else None


def filled(grid: Iterable[Sequence[str]]) -> Iterator[Numbered]:
    return ((number, cells) for number, cells in enumerate(grid, 1) if any(map(str.strip, cells)))


def _width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _likenesses(rows: Sequence[Numbered], wanted: Collection[str]) -> list[Likeness]:
    widths = [_width(cells) for _, cells in rows]
    usual = max(multimode(widths), default=0)
    # A word such as "human" is a value, not a name, if it comes again in its column or stands by a number.
    times = Counter(cell for cells in {tuple(cells) for _, cells in rows} for cell in enumerate(cells))

    def known(cells: Sequence[str], first: bool) -> int:
        names = {field_name(c[:200]) for at, c in enumerate(cells) if first or times[at, c] == 1}
        found = sum(name in wanted for name in names)
        return found if first or found > 1 or not any(name.isdigit() for name in names) else 0

    full = [width >= max(2, usual - 1) for width in widths]  # an index column may have no name
    first = full.index(True) if any(full) else 0
    scores = [
        Likeness(known(cells, at <= first) * (2 * width >= usual), min(width, usual))
        for at, ((_, cells), width) in enumerate(zip(rows, widths, strict=True))
    ]
    if any(score.known_names for score in scores):
        return scores
    return [Likeness(0, usual if fits else score.width) for score, fits in zip(scores, full, strict=True)]


def header_likeness(grid: Iterator[Numbered], wanted: Collection[str]) -> Likeness:
    return max(_likenesses(list(islice(grid, _LOOK_AHEAD)), wanted), default=Likeness(0, 0))


def from_grid(
    grid: Iterator[Numbered], file: str, wanted: Collection[str], problems: Problems, separator: str = ","
) -> Table:
    start = list(islice(grid, _LOOK_AHEAD))
    if not start:
        raise Mistake(
            f"{file}: this file is empty. It needs a row of column names, then a row for each item."
        )
    scores = _likenesses(start, wanted)
    at = scores.index(max(scores))
    place, header = Place(file, start[at][0], True), [cell.strip() for cell in start[at][1]]
    named = max(index for index, cell in enumerate(header) if cell) + 1
    written = [cell or f"column {index + 1}" for index, cell in enumerate(header[:named])]
    names = [field_name(cell) for cell in written]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise Mistake(
            f"{place}: more than one column is called '{written[names.index(repeated[0])]}'. Rename one."
        )

    if skipped := [str(number) for number, cells in start[:at] if _width(cells) > max(2, named // 2)]:
        problems.warn(
            place,
            "this row was read as the column names, and what stands above it (row"
            f" {listing(skipped, most=5)}) as a title. If that holds items, move them below.",
        )

    def rows() -> Iterator[Row]:
        for number, cells in chain(start[at + 1 :], grid):
            if named <= len(cells) and not any(cell.strip() for cell in cells[len(header) :]):
                yield Row(Place(file, number, True), dict(zip(names, cells, strict=False)))
                continue
            mark = _MARKS.get(separator, separator)
            fix = (
                f"Put quotes around text that holds a {mark}"
                if len(cells) > named
                else f"Add the missing {mark}"
            )
            problems.add(
                Place(file, number, True),
                f"this row has {count(len(cells), 'cell')}, but the header on row {place.line} has {named}. "
                f"{fix}, or delete the row if it is not an item.",
                "the wrong number of cells",
            )

    kept = limited(rows())
    if kept and (first := is_summary(kept[-1])):
        problems.warn(kept[-1].place, f"'{first}' was read as an item. If it sums up the rows, delete it.")
    return Table(place, dict(zip(names, written, strict=True)), kept, separator)
