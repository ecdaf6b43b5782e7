"""A name for every column of a grid, where headings may be blank or repeated."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from judgecal.core.errors import Mistake
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.text import field_name, listing
from judgecal.files.rows import Row, Table

# These are put to use even though no spec names them.
_MEANINGFUL_NAMES = frozenset(
    {
        *GRADED_FIELDS,
        "id",
        "case",
        "conversation",
        "expected",
        "split",
        "author",
        "author_a",
        "author_b",
    }
)


class Headings:
    """The columns of a header row, up to the last that has a heading.

    Columns that share a heading are told apart by number, as in "notes (column 5)".
    """

    def __init__(self, cells: Sequence[str]) -> None:
        self._written = _written_headings(cells)
        positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, heading in enumerate(self._written):
            positions[field_name(heading)].append(position)

        self._shared: dict[str, list[int]] = {}  # a repeated name -> its positions
        self.columns: dict[str, str] = {}  # `field_name` -> heading, one a column
        for position, heading in enumerate(self._written):
            name = field_name(heading)
            if len(positions[name]) > 1:
                self._shared[name] = positions[name]
                # Another column may have the numbered heading already.
                while field_name(heading) in positions:
                    heading = f"{heading} (column {position + 1})"
            self.columns[field_name(heading)] = heading

    def settle_repeats(self, table: Table, wanted: Collection[str]) -> Table:
        """Make one column of those that share a heading and all their cells.

        If their cells differ they stay apart, unless the heading is needed.
        """
        names = list(self.columns)
        merged: dict[str, str] = {}  # a numbered name -> the plain heading
        repeated = set()
        for shared_name, positions in self._shared.items():
            heading = self._written[positions[0]]
            numbered_names = [names[position] for position in positions]
            if _hold_the_same(table.rows, numbered_names):
                merged.update(dict.fromkeys(numbered_names, heading))
            elif shared_name in wanted or shared_name in _MEANINGFUL_NAMES:
                raise Mistake.at(table.place, _repeat_problem(heading, positions))
            else:
                repeated.add(shared_name)

        if merged:
            table = _with_merged_columns(table, merged)
        return table._replace(repeated=frozenset(repeated))


def _written_headings(cells: Sequence[str]) -> list[str]:
    """Each cell up to the last that is filled. A blank one is called by its number."""
    filled = list(cells)
    while not filled[-1]:
        filled.pop()
    headings = []
    for number, cell in enumerate(filled, start=1):
        headings.append(cell or f"column {number}")
    return headings


def _hold_the_same(rows: Sequence[Row], names: Sequence[str]) -> bool:
    first, *others = names
    for row in rows:
        text = row.cells[first].strip()
        for name in others:
            if row.cells[name].strip() != text:
                return False
    return True


def _repeat_problem(heading: str, positions: Sequence[int]) -> str:
    numbers = listing([str(position + 1) for position in positions])
    return (
        f"more than one column is called '{heading}' (columns {numbers}), and their"
        " cells differ. Rename all but one."
    )


def _with_merged_columns(table: Table, merged: dict[str, str]) -> Table:
    """The table with the first of each merged group, under its plain heading."""
    columns: dict[str, str] = {}
    sources: dict[str, str] = {}  # the new name -> the old
    for old_name, old_heading in table.columns.items():
        heading = merged.get(old_name, old_heading)
        name = field_name(heading)
        columns.setdefault(name, heading)
        sources.setdefault(name, old_name)

    rows = []
    for row in table.rows:
        cells = {name: row.cells[old_name] for name, old_name in sources.items()}
        rows.append(row._replace(cells=cells))
    return table._replace(columns=columns, rows=rows)
