"""Tables from CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.core.text import from_cell
from judgecal.files.cells import SAMPLE_ROWS
from judgecal.files.csv_limit import long_cells
from judgecal.files.grids import (
    NumberedRow,
    from_grid,
    header_likeness,
    likeliest_header,
)
from judgecal.files.header_row import Likeness
from judgecal.files.opening import read_text
from judgecal.files.quotes import StrayQuotes
from judgecal.files.rows import Table

_SAMPLE_CHARACTERS = 1_000_000  # enough to learn how a file is laid out
_HEADER_CHARACTERS = 100_000
_LINE = re.compile(r".+\n?|\n")

# In a tie, the earlier separator wins.
_CSV_SEPARATORS = (",", ";", "\t", "|")
_TSV_SEPARATORS = ("\t", ",", ";", "|")


def read_csv(path: Path, wanted: Collection[str], problems: Problems) -> Table:
    file = display_path(path)
    text = read_text(path, table=True)
    with long_cells():
        separator = _find_separator(path, text, wanted)
        quotes = StrayQuotes(separator, spaced=_is_spaced(text, separator))
        return from_grid(
            _read_grid(text, separator=separator, file=file, quotes=quotes),
            file=file,
            wanted=wanted,
            problems=problems,
            separator=separator,
            check=quotes.refuse_swallowed_rows,
        )


def csv_header(path: Path) -> Sequence[str]:
    """The row that would be taken for the header, going by the file's start alone."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_HEADER_CHARACTERS)
    with long_cells():
        separator = _find_separator(path, text, wanted=())
        rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
        return likeliest_header(enumerate(rows, start=1))


def _lines(text: str) -> Iterator[str]:
    """The lines of a text, without StringIO's copy of four times its size."""
    return map(re.Match.group, _LINE.finditer(text))


def _find_separator(path: Path, text: str, wanted: Collection[str]) -> str:
    """The separator that gives the most likely header."""
    sample = text[:_SAMPLE_CHARACTERS]
    first_line = next(_lines(text), "")

    def rank(separator: str) -> tuple[Likeness, bool]:
        rows = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
        likeness = header_likeness(enumerate(rows, start=1), wanted)
        # Commas in long answers can make rows as wide as the real separator does,
        # so the first line breaks a tie.
        return likeness, separator in first_line

    if path.suffix.casefold() == ".tsv":
        return max(_TSV_SEPARATORS, key=rank)
    return max(_CSV_SEPARATORS, key=rank)


def _is_spaced(text: str, separator: str) -> bool:
    """Whether the file has a space after its separators, as one typed by hand may."""
    rows = csv.reader(_lines(text[:_SAMPLE_CHARACTERS]), delimiter=separator)
    for cells in islice(rows, SAMPLE_ROWS):
        for cell in cells[1:]:
            if cell.startswith(" ") and len(cell.split()) == 1:
                return True
    return False


def _is_unquoted_tsv(text: str) -> bool:
    """Whether each line is a row, and a quote is only a quote.

    Programs often write TSV with no quoting at all. The sign is that every line has
    as many tabs as the others, and that obeying the quotes would fail or join lines.
    """
    if '"' not in text:
        return False
    below_title = dropwhile(lambda line: "\t" not in line, text.split("\n"))
    lines = [line for line in below_title if line.strip()]
    tab_counts = {line.count("\t") for line in lines}
    if len(tab_counts) != 1:
        return False

    rows = csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True)
    try:
        row_count = sum(1 for _ in rows)
    except csv.Error:
        return True
    return row_count != len(lines)


def _read_grid(
    text: str, *, separator: str, file: str, quotes: StrayQuotes
) -> Iterator[NumberedRow]:
    """Yield each row, and show `quotes` those that run over several lines."""
    is_unquoted = separator == "\t" and _is_unquoted_tsv(text)
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
    )
    # An export puts an apostrophe before text that looks like a formula.
    has_apostrophes = "'" in text
    number = 0
    lines_read = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if reader.line_num > lines_read + 1:
                quotes.note(number, cells)
            lines_read = reader.line_num
            if has_apostrophes:
                cells = _without_formula_guards(cells)
            yield number, cells
    except csv.Error:
        raise Mistake.at(
            Place(file, number + 1, is_row=True),
            "a cell starts with a quote that does not close at the cell's end. Put"
            " quotes around the whole cell, and write each quote inside it as two"
            ' ("").',
        ) from None


def _without_formula_guards(cells: list[str]) -> list[str]:
    plain_cells = []
    for cell in cells:
        if cell and cell[0] == "'":  # spares most cells the call
            cell = from_cell(cell)
        plain_cells.append(cell)
    return plain_cells
