"""Reads the spec's `items` as one table.

They are written out in the spec, or are in a file, in several files joined on id, or in
another tool's export.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judgecal.core.errors import Problems
from judgecal.core.items import Rows
from judgecal.core.labels import fold
from judgecal.core.layout import FileShape
from judgecal.core.text import field_name, suggest
from judgecal.dataset.derived_columns import NestedField, add_paths, nested_fields
from judgecal.dataset.file_entries import FILE_OPTIONS, ReadFile, read_entries
from judgecal.dataset.missing_columns import no_such_column
from judgecal.dataset.panels import Panels, RatedTable
from judgecal.dataset.renaming import (
    Rename,
    check_old_names,
    drop_old_names,
    renamed,
    renames_in,
    with_derived_columns,
)
from judgecal.dataset.row_ids import Joining, join_on_id
from judgecal.files.cells import cell_problem, is_cell_error
from judgecal.files.located import Map, Seq
from judgecal.files.records import from_yaml
from judgecal.files.rows import Table

_RENAMING_STEPS = 2  # a column can be renamed for its own file, and again for all files


class Source(NamedTuple):
    """A table of items, and how it was made."""

    table: Table
    rows: Rows
    renames: list[Rename]
    files: list[Path]
    nested: list[NestedField]
    panels: Panels
    metrics: Mapping[str, str]
    labels_saw_verdicts: bool

    @property
    def rated(self) -> RatedTable:
        return RatedTable(self.table, self.panels, self.metrics)

    def with_other_names(self, fields: Iterable[str]) -> frozenset[str]:
        """These fields, and every other name that their columns have."""
        # These names no longer stand for the column that had them in the file.
        reused = {new for new, old in self.renames if new != old}
        synonyms = [{new, old} for new, old in self.renames if old not in reused]
        names = frozenset(fields)
        for _ in range(_RENAMING_STEPS):
            linked = [pair for pair in synonyms if pair & names]
            names = names.union(*linked)
        return names


def is_inline(items: Any) -> bool:
    """Whether `items` lists the items themselves, not files."""
    if isinstance(items, Table):  # from a Python program
        return True
    if not isinstance(items, Seq):
        return False
    for entry in items:
        if not isinstance(entry, Map):
            continue
        names_a_file = "file" in entry and entry.keys() <= FILE_OPTIONS
        if not names_a_file:
            return True
    return False


def read_items(
    document: Map,
    *,
    folder: Path,
    wanted: Collection[str],
    shape: FileShape,
    problems: Problems,
) -> Source:
    """Read the spec's items. A header is told from a title by the `wanted` columns."""
    if is_inline(document["items"]):
        files = [_read_inline(document, problems)]
    else:
        files = read_entries(document, folder=folder, wanted=wanted, problems=problems)
    return combine(files, document.get("columns", Map(document.place)), shape, problems)


def combine(
    files: Sequence[ReadFile], columns: Map, shape: FileShape, problems: Problems
) -> Source:
    """Apply each file's options, then the `columns` for all of them, and join them."""
    reshaper = _Reshaper(shape, problems)
    tables = [reshaper.apply_options(file) for file in files]
    tables = reshaper.apply_columns(columns, tables)

    paths: list[Path] = []
    panels: Panels = {}
    metrics: dict[str, str] = {}
    joinings = []
    for file, rated in zip(files, tables, strict=True):
        paths += file.paths
        metrics.update(rated.metrics)
        for name, panel in rated.panels.items():
            panels[name] = panels.get(name, {}) | panel
        joinings.append(Joining(rated.table, "repeated_ids" in file.entry))
    table, unmatched = join_on_id(joinings, shape, problems)

    left_out = reshaper.left_out + sum(file.left_out for file in files)
    return Source(
        table=table,
        rows=Rows(len(table.rows) + left_out, left_out=left_out, unmatched=unmatched),
        renames=reshaper.renames,
        files=paths,
        nested=reshaper.nested,
        panels=panels,
        metrics=metrics,
        labels_saw_verdicts=any(file.labels_saw_verdicts for file in files),
    )


def _read_inline(document: Map, problems: Problems) -> ReadFile:
    items = document["items"]
    no_options = Map(document.place)
    if isinstance(items, Table):
        return ReadFile(no_options, RatedTable(items, panels={}))
    table = from_yaml(items, problems)
    left_out = len(items) - len(table.rows)
    return ReadFile(no_options, RatedTable(table, panels={}), left_out=left_out)


class _Reshaper:
    """Applies `only` and `columns`, and keeps track of what that does."""

    def __init__(self, shape: FileShape, problems: Problems) -> None:
        self.renames: list[Rename] = []
        self.nested: list[NestedField] = []
        self.left_out = 0
        self._shape = shape
        self._problems = problems

    def apply_options(self, file: ReadFile) -> RatedTable:
        """Apply the `only` and `columns` that a file has for itself."""
        table = file.rated.table
        if "only" in file.entry:
            add_paths(table, file.entry["only"])
            rows_read = len(table.rows)
            table = _apply_only(file.entry["only"], table, self._problems)
            self.left_out += rows_read - len(table.rows)
        rated = file.rated._replace(table=table)
        if "columns" in file.entry:
            (rated,) = self.apply_columns(file.entry["columns"], [rated])
            drop_old_names(rated.table, dict(renames_in(file.entry["columns"])))
        return rated

    def apply_columns(
        self, columns: Map, tables: Sequence[RatedTable]
    ) -> list[RatedTable]:
        renames = renames_in(columns)
        self.renames += renames
        old_names = dict(renames)
        derived = []
        for rated in tables:
            table = with_derived_columns(rated.table, old_names, self._shape)
            self.nested += nested_fields(table, self._shape.paths)
            derived.append(rated._replace(table=table))
        check_old_names(columns, [rated.table for rated in derived], self._problems)
        reshaped = []
        for rated in derived:
            reshaped.append(renamed(rated, old_names, self._shape, self._problems))
        return reshaped


def _apply_only(only: Map, table: Table, problems: Problems) -> Table:
    """Keep the rows that have each value under `only`."""
    for name, value in only.items():
        column = field_name(name)
        if column not in table.columns:
            problems.add(only.place_of(name), no_such_column(name, table))
            continue
        folded_value = fold(value)
        matching = []
        for row in table.rows:
            cell = row.cells.get(column, "")
            if is_cell_error(cell):
                problem = f"under '{name}', which 'only' goes by, {cell_problem(cell)}"
                problems.add(row.place_of(column), problem, kind="an error in a cell")
            if fold(cell) == folded_value:
                matching.append(row)
        if matching:
            table = table._replace(rows=matching)
        else:
            values = {row.cells.get(column, "") for row in table.rows}
            hint = suggest(value, sorted(values))
            problems.add(
                only.place_of(name), f"no row has '{value}' under '{name}'. {hint}"
            )
    return table
