"""Tables in which one name, such as `human.tone`, stands for a column for each person.

Who those people are comes from the rows, so next week's file can have new ones.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from judgecal.core.errors import Place
from judgecal.core.structure import structure_of
from judgecal.core.text import field_name
from judgecal.dataset.derived_columns import has_structure
from judgecal.files.located import Map
from judgecal.files.rows import Row, Table, cell_text

HUMAN = "human"  # the column of people's labels, unless the spec lists others
NOBODY_NAMED = "someone"

Panels = dict[str, dict[str, str]]  # by such a name, each person's column


class RatedTable(NamedTuple):
    """A table, and those of its columns that stand for several people's."""

    table: Table
    panels: Panels
    metrics: Mapping[str, str] = {}  # by column, the criterion that its rows gave it

    @property
    def people(self) -> list[str]:
        """Everyone who is in a panel."""
        people: dict[str, str] = {}
        for panel in self.panels.values():
            people.update(panel)
        return list(people)

    @property
    def peoples_columns(self) -> set[str]:
        """Each person's column in each panel."""
        columns: set[str] = set()
        for panel in self.panels.values():
            columns.update(panel.values())
        return columns


def for_criterion(name: str, criterion: str) -> str:
    """A heading such as `human.tone`, or just the name if there is no criterion."""
    if not criterion:
        return name
    return f"{name}.{criterion}"


class GatheredCells(Map):
    """The cells of an item, which come from several rows."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.places: dict[object, Place] = {}

    def place_of(self, key: object) -> Place:
        return self.places.get(key, self.place)

    def put(self, column: str, text: str, place: Place) -> None:
        self[column] = text
        self.places[column] = place


def move_cell(row: Row, name: str, *, to: str) -> None:
    row.cells[to] = row.cells.pop(name)
    if isinstance(row.cells, GatheredCells):
        row.cells.places[to] = row.cells.place_of(name)


class RatedTableBuilder:
    """Makes one row of all that is said about an item."""

    def __init__(self, place: Place) -> None:
        self._metrics: dict[str, str] = {}
        table = Table(place, columns={}, rows=[])
        self.rated = RatedTable(table, panels={}, metrics=self._metrics)
        self._people: dict[tuple[str, str], str] = {}  # by person and criterion

    def add_row(self, place: Place) -> GatheredCells:
        cells = GatheredCells(place)
        self.rated.table.rows.append(Row(place, cells))
        return cells

    def column(self, stem: str, criterion: str) -> str:
        """The name of a column such as `judge.tone`, which is added if it is new."""
        heading = for_criterion(stem, criterion)
        name = field_name(heading)
        if name not in self._metrics:
            self.rated.table.columns[name] = heading
            self._metrics[name] = criterion
        return name

    def persons_column(self, person: str, criterion: str) -> str:
        column = self._people.get((person, criterion))
        if column is None:
            heading = self.rated.table.columns[self.column(HUMAN, criterion)]
            column = add_person(self.rated, person, to=heading)
            self._people[person, criterion] = column
        return column


def add_person(rated: RatedTable, person: str, *, to: str) -> str:
    """The person's column in the panel with this heading. Both are added if new."""
    columns = rated.table.columns
    columns.setdefault(field_name(to), to)
    panel = rated.panels.setdefault(field_name(to), {})
    heading = f"{to} ({person})"
    column = field_name(heading)
    if column not in columns:  # one person's name may be spelt in two ways
        columns[column] = heading
        panel[person] = column
    return column


def spread_lists(rated: RatedTable, names: Iterable[str]) -> None:
    """Make a panel of each column that holds lists of labels, by place in the list."""
    table = rated.table
    for name in names:
        if name in table.columns and has_structure(name, table):
            lists = [structure_of(row.cells.get(name, "")) for row in table.rows]
            if not any(isinstance(labels, dict) for labels in lists):
                _spread(rated, name, lists)


def _spread(rated: RatedTable, name: str, lists: list[object]) -> None:
    table = rated.table
    longest = max(len(labels) for labels in lists if isinstance(labels, list))
    columns = [name]
    if longest > 1:
        heading = table.columns[name]
        people = [f"person {number}" for number in range(1, longest + 1)]
        columns = [add_person(rated, person, to=heading) for person in people]
    for row, labels in zip(table.rows, lists, strict=True):
        row.cells.pop(name, None)
        if not isinstance(labels, list):
            labels = [labels]
        row.cells.update(zip(columns, map(cell_text, labels), strict=False))
