"""Tables from a grid of cells, where titles and notes may stand above the header."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.text import count, field_name
from judgecal.files.cells import Profile, is_cell_error, total_evidence
from judgecal.files.header_row import NARROWEST_ROW, Likeness, filled_width, likenesses
from judgecal.files.headings import Headings
from judgecal.files.legends import without_legend
from judgecal.files.rows import Row, Table, column_profiles, within_row_limit
from judgecal.files.totals import SUMMARY_WORDS, summary_word, without_totals

_LOOK_AHEAD = 30  # rows in which the header must stand
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab"}

# A row's number, as a spreadsheet shows it, and its cells.
NumberedRow = tuple[int, Sequence[str]]


def without_blank_rows(grid: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for number, cells in grid:
        if any(map(str.strip, cells)):
            yield number, cells


def header_likeness(grid: Iterable[NumberedRow], wanted: Collection[str]) -> Likeness:
    """The likeness of the row that would be taken for the grid's header."""
    top = islice(without_blank_rows(grid), _LOOK_AHEAD)
    scores = likenesses([cells for _, cells in top], wanted)
    return max(scores, default=Likeness(known_names=0, width=0))


def likeliest_header(grid: Iterable[NumberedRow]) -> Sequence[str]:
    top = [cells for _, cells in islice(without_blank_rows(grid), _LOOK_AHEAD)]
    if not top:
        return ()
    scores = likenesses(top, wanted=())
    return top[scores.index(max(scores))]


def from_grid(
    grid: Iterable[NumberedRow],
    *,
    file: str,
    wanted: Collection[str],
    problems: Problems,
    separator: str = ",",
    check: Callable[[Table, Problems], None] | None = None,
) -> Table:
    """Find the header, and read the rows below it as items.

    `check` sees the table while it still has a column for each of the grid's.
    """
    filled_rows = without_blank_rows(grid)
    top = list(islice(filled_rows, _LOOK_AHEAD))
    if not top:
        raise Mistake.at(
            Place(file),
            "this file is empty. It needs a row of column names, then a row for each"
            " item.",
        )

    scores = likenesses([cells for _, cells in top], wanted)
    header_index = scores.index(max(scores))
    above = top[:header_index]
    below = chain(top[header_index + 1 :], filled_rows)
    number, cells = top[header_index]
    header = _HeaderRow(Place(file, number, is_row=True), cells, separator)

    reader = _ItemReader(header, wanted, problems)
    rows = within_row_limit(reader.read(below))
    table = Table(header.place, header.columns, rows, separator=separator)
    table = without_legend(table, problems)
    table = table._replace(
        rows=without_totals(
            table.rows, suspects=reader.possible_totals, problems=problems
        )
    )
    if above:
        _refuse_items_above(table, above, problems)
    if check:
        check(table, problems)
    return header.headings.settle_repeats(table, wanted)


class _HeaderRow:
    """The row of column names, and the shape that it sets for the rows below."""

    def __init__(self, place: Place, cells: Sequence[str], separator: str) -> None:
        self.place = place
        self.separator = separator
        self.cells = [cell.strip() for cell in cells]
        self.headings = Headings(self.cells)
        self.columns = self.headings.columns

    def is_repeated_in(self, cells: Sequence[str]) -> bool:
        """Whether a row is the header again, as in files pasted end to end."""
        if len(self.columns) == 1:
            return False
        return list(map(field_name, cells)) == list(map(field_name, self.cells))

    def fits(self, cells: Sequence[str]) -> bool:
        """Whether a row has a cell for every column, and no text past the header."""
        width = len(self.columns)
        if len(cells) > len(self.cells):
            return filled_width(cells[width:]) == 0
        return len(cells) >= width

    def width_problem(self, cells: Sequence[str]) -> str:
        """The message for a row that does not fit."""
        width = len(self.columns)
        cell_count = count(len(cells), "cell")
        problem = (
            f"this row has {cell_count}, but the header on row {self.place.line} has"
            f" {width}."
        )
        if any("\n" in cell for cell in cells):
            problem += (
                " A quote in it closes on a later line. If that is by accident, remove"
                " the quote."
            )
        separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
        if len(cells) > width:
            fix = f"Put quotes around text that holds a {separator}"
        else:
            fix = f"Add the missing {separator}"
        return f"{problem} {fix}, or delete the row if it is not an item."


class _ItemReader:
    """Reads the rows below a header, and notes those that may be totals."""

    def __init__(
        self, header: _HeaderRow, wanted: Collection[str], problems: Problems
    ) -> None:
        self._header = header
        self._wanted = wanted
        self._problems = problems
        self.possible_totals: list[Row] = []

    def read(self, grid: Iterable[NumberedRow]) -> Iterator[Row]:
        header = self._header
        file = header.place.file
        names = list(header.columns)
        usual_length = len(header.cells)
        last_column = len(names) - 1
        last_heading = header.cells[last_column]

        # For speed, each test starts with a quick check that settles most rows.
        for number, cells in grid:
            place = Place(file, number, is_row=True)
            if len(cells) != usual_length and not header.fits(cells):
                problem = header.width_problem(cells)
                self._problems.add(place, problem, kind="the wrong number of cells")
                continue
            if cells[last_column] == last_heading and header.is_repeated_in(cells):
                continue

            row = Row(place, dict(zip(names, cells, strict=False)))
            first_cell = cells[0].strip()
            if (not first_cell or first_cell[0] == "#") and self._is_leftover(row):
                continue
            first_word = first_cell.rstrip(":").casefold()
            may_be_total = not first_cell or first_word in SUMMARY_WORDS
            if may_be_total and summary_word(row.cells.values()):
                self.possible_totals.append(row)
            yield row

    def _is_leftover(self, row: Row) -> bool:
        """Whether a row is no item, but was left beside or below the table.

        Such a row holds only a note past the last column, or the errors of a formula
        that was copied down past the items.
        """
        errors = 0
        wanted_errors = 0
        for name, cell in row.cells.items():
            if not cell.strip():
                continue
            if not is_cell_error(cell):
                return False
            errors += 1
            if name in self._wanted:
                wanted_errors += 1
        # Errors all along a row are an item whose links broke, which must be reported.
        return wanted_errors <= 1 and errors < len(row.cells) / 2


def _refuse_items_above(
    table: Table, above: Sequence[NumberedRow], problems: Problems
) -> None:
    columns = column_profiles(table)
    for number, cells in above:
        if _looks_like_an_item(cells, columns):
            problems.add(
                Place(table.place.file, number, is_row=True),
                "this looks like an item, but it stands above the column names on row"
                f" {table.place.line}. Move it below them, or delete it if it is not"
                " an item.",
                kind="an item above the column names",
            )


def _looks_like_an_item(cells: Sequence[str], columns: Sequence[Profile]) -> bool:
    """Whether a row holds the sort of values that the items do, unlike a title."""
    width = filled_width(cells)
    if width < NARROWEST_ROW or summary_word(cells):
        return False
    if any(column.is_regular for column in columns):
        return total_evidence(cells, columns) > 0
    return width >= len(columns)
