"""Telling a table's header from the titles above it and the items below it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import multimode
from typing import NamedTuple

from judgecal.core.text import field_name

NARROWEST_ROW = 2  # a single cell is a title or a note
_LONGEST_NAME = 200


class Likeness(NamedTuple):
    """How much a row looks like a header. Known names count before width."""

    known_names: int
    width: int


def filled_width(cells: Sequence[str]) -> int:
    """How many of the cells are not blank."""
    return sum(1 for cell in cells if cell.strip())


def likenesses(
    rows: Sequence[Sequence[str]], wanted: Collection[str]
) -> list[Likeness]:
    """How much each of a table's first rows looks like its header.

    `wanted` holds the column names that the header is expected to have.
    """
    widths = [filled_width(cells) for cells in rows]
    usual_width = max(multimode(widths), default=0)
    # A header may be one cell short, since an index column may have no name.
    full_width = max(NARROWEST_ROW, usual_width - 1)
    is_full = [width >= full_width for width in widths]
    first_full_row = is_full.index(True) if any(is_full) else 0
    occurrences = _count_by_column(rows)

    scores = []
    for index, cells in enumerate(rows):
        if widths[index] < usual_width / 2:
            known_names = 0
        elif index <= first_full_row:
            known_names = len(_as_names(cells).intersection(wanted))
        else:
            known_names = _known_names_among_items(cells, occurrences, wanted)
        scores.append(Likeness(known_names, width=min(widths[index], usual_width)))

    # With no names to go by, all full rows tie, so that the first of them wins.
    if not any(score.known_names for score in scores):
        for index in range(len(rows)):
            if is_full[index]:
                scores[index] = Likeness(known_names=0, width=usual_width)
    return scores


def _as_names(cells: Iterable[str]) -> set[str]:
    return {field_name(cell[:_LONGEST_NAME]) for cell in cells}


def _count_by_column(rows: Sequence[Sequence[str]]) -> Counter[tuple[int, str]]:
    """How often each column holds each text. A repeated row counts once."""
    occurrences: Counter[tuple[int, str]] = Counter()
    for cells in set(map(tuple, rows)):
        occurrences.update(enumerate(cells))
    return occurrences


def _known_names_among_items(
    cells: Sequence[str],
    occurrences: Counter[tuple[int, str]],
    wanted: Collection[str],
) -> int:
    """Count the wanted names in a row that stands low enough to be an item.

    There a word such as "human" is a value, not a name, if it comes again in its
    column, or if it is the only such word and stands by a number.
    """
    unique_cells = []
    for column, cell in enumerate(cells):
        if occurrences[column, cell] == 1:
            unique_cells.append(cell)
    names = _as_names(unique_cells)
    known_names = len(names.intersection(wanted))
    if known_names == 1 and any(name.isdigit() for name in names):
        return 0
    return known_names
