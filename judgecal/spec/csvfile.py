"""Tables from CSV and TSV."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from judgecal import limits
from judgecal.errors import Mistake, Place, Problems
from judgecal.project import shown
from judgecal.spec.files import read_text
from judgecal.spec.grids import Likeness, filled, from_grid, header_likeness
from judgecal.spec.rows import Table
from judgecal.text import from_cell

_SAMPLE = 1_000_000  # characters in which to find the separator


def _lines(text: str) -> Iterator[str]:
    """StringIO would hold a copy four times the size."""
    return (line[0] for line in re.finditer(r".+\n?|\n", text))


def _is_bare_tsv(text: str) -> bool:
    """Programs often write TSV with no quoting at all: a line is a row, and a quote is only a quote."""
    lines = [line for line in text.split("\n") if line.strip()]
    if '"' not in text or len({line.count("\t") for line in lines}) > 1:
        return False
    try:
        return sum(1 for _ in csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True)) != len(
            lines
        )
    except csv.Error:
        return True


def _holds_rows(cells: Sequence[str], separator: str) -> bool:
    """Whether each line of a row would be a whole row, as when two stray quotes pair up."""
    lines = separator.join(cells).split("\n")
    return len(cells) > 2 and all(line.count(separator) == len(cells) - 1 for line in lines)


def _cells(text: str, separator: str, file: str, problems: Problems) -> Iterator[Sequence[str]]:
    guarded = "'" in text  # an export marks text that looks like a formula with an apostrophe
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
            if reader.line_num > line + 1 and _holds_rows(cells, separator):
                problems.warn(
                    Place(file, number, True),
                    "a quote in this row closes on a later line, and the lines between look like rows of"
                    " their own. If they are, remove the quote.",
                )
            line = reader.line_num
            yield [from_cell(cell) if cell[:1] == "'" else cell for cell in cells] if guarded else cells
    except csv.Error:
        raise Mistake(
            f"{Place(file, number + 1, True)}: a cell starts with a quote that does not close at the"
            ' cell\'s end. Put quotes around the whole cell, and write each quote inside it as two ("").'
        ) from None


def read_csv(path: Path, wanted: Collection[str], problems: Problems) -> Table:
    text, file = read_text(path, table=True), shown(path)
    csv.field_size_limit(limits.TABLE_BYTES)

    def likeness(separator: str) -> Likeness:
        sample = csv.reader(_lines(text[:_SAMPLE]), delimiter=separator, skipinitialspace=True)
        return header_likeness(filled(sample), wanted)

    separator = max("\t,;|" if path.suffix.casefold() == ".tsv" else ",;\t|", key=likeness)
    return from_grid(filled(_cells(text, separator, file, problems)), file, wanted, problems, separator)
