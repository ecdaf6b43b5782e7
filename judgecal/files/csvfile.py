"""Tables from CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import shown
from judgecal.core.text import count, excerpt, from_cell
from judgecal.files.cells import SAMPLE_ROWS, Profile, profiles
from judgecal.files.csv_limit import long_cells
from judgecal.files.grids import Likeness, Numbered, filled, from_grid, header_likeness
from judgecal.files.opening import read_text
from judgecal.files.quotes import boundary, doubtful_columns, holds_rows
from judgecal.files.rows import Table

_SAMPLE = 1_000_000  # characters in which to find the separator


def _lines(text: str) -> Iterator[str]:
    """StringIO would hold a copy four times the size."""
    return (line[0] for line in re.finditer(r".+\n?|\n", text))


def _is_bare_tsv(text: str) -> bool:
    """Programs often write TSV with no quoting at all: a line is a row, and a quote is only a quote."""
    below_title = dropwhile(lambda line: "\t" not in line, text.split("\n"))
    lines = [line for line in below_title if line.strip()]
    if '"' not in text or len({line.count("\t") for line in lines}) != 1:
        return False
    try:
        return sum(
            1
            for _ in csv.reader(
                lines, delimiter="\t", skipinitialspace=True, strict=True
            )
        ) != len(lines)
    except csv.Error:
        return True


def _is_spaced(text: str, separator: str) -> bool:
    """Whether the file has a space after its separators, as one typed by hand may."""
    rows = islice(csv.reader(_lines(text[:_SAMPLE]), delimiter=separator), SAMPLE_ROWS)
    return any(
        cell.startswith(" ") and len(cell.split()) == 1
        for cells in rows
        for cell in cells[1:]
    )


def _refuse_swallowed_rows(
    table: Table,
    doubtful: Sequence[Numbered],
    between: re.Pattern[str],
    problems: Problems,
) -> None:
    columns = profiles([row.cells for row in table.rows[:SAMPLE_ROWS]], table.columns)
    unnamed = Profile([])
    for number, cells in doubtful:
        if len(cells) < len(columns):  # refused already
            continue
        for column in doubtful_columns(cells, between):
            cell = cells[column]
            if holds_rows(
                cell, column, columns + [unnamed] * (len(cells) - len(columns)), between
            ):
                lines = cell.split("\n")
                problems.add(
                    Place(table.place.file, number, True),
                    f"the quote before '{excerpt(lines[0], 30)}' closes"
                    f" {count(len(lines) - 1, 'line')} later, and the lines up to"
                    " there look like rows of their own. Remove that quote, or put"
                    " quotes around the whole cell and write each quote inside it as"
                    ' two (""). If the lines are one cell, save the file as .xlsx.',
                    "a quote that swallows rows",
                )


def _cells(
    text: str,
    separator: str,
    file: str,
    between: re.Pattern[str],
    doubtful: list[Numbered],
) -> Iterator[Sequence[str]]:
    """The cells of each row. A row that may have swallowed others is also added to `doubtful`."""
    guarded = (
        "'" in text
    )  # an export marks text that looks like a formula with an apostrophe
    bare = separator == "\t" and _is_bare_tsv(text)
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
    )
    number = line = 0
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > line + 1 and doubtful_columns(cells, between):
                doubtful.append((number, cells))
            line = reader.line_num
            yield (
                [from_cell(cell) if cell[:1] == "'" else cell for cell in cells]
                if guarded
                else cells
            )
    except csv.Error:
        raise Mistake(
            f"{Place(file, number + 1, True)}: a cell starts with a quote that does not"
            " close at the cell's end. Put quotes around the whole cell, and write each"
            ' quote inside it as two ("").'
        ) from None


@long_cells()
def read_csv(path: Path, wanted: Collection[str], problems: Problems) -> Table:
    text, file = read_text(path, table=True), shown(path)

    def likeness(separator: str) -> tuple[Likeness, bool]:
        sample = csv.reader(
            _lines(text[:_SAMPLE]), delimiter=separator, skipinitialspace=True
        )
        # Commas in long answers can make rows as wide as the real separator does.
        return header_likeness(filled(sample), wanted), separator in next(
            _lines(text), ""
        )

    separator = max(
        "\t,;|" if path.suffix.casefold() == ".tsv" else ",;\t|", key=likeness
    )
    between = boundary(separator, spaced=_is_spaced(text, separator))
    doubtful: list[Numbered] = []
    grid = filled(_cells(text, separator, file, between, doubtful))
    table = from_grid(grid, file, wanted, problems, separator)
    if doubtful:
        _refuse_swallowed_rows(table, doubtful, between, problems)
    return table
