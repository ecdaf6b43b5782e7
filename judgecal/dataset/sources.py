"""Reads the spec's `items` as one table.

They are written out in the spec, or are in a file, or in several files joined on id.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judgecal.core.errors import Problems
from judgecal.core.items import Rows
from judgecal.core.labels import fold
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.dataset.row_ids import join_on_id
from judgecal.files.cells import cell_problem, is_cell_error
from judgecal.files.formats import USUAL_COLUMNS, check_has_rows, read_table
from judgecal.files.located import Map, Seq
from judgecal.files.records import from_yaml
from judgecal.files.rows import Table

_FILE_OPTIONS = {"file", "sheet", "columns", "only"}
_RENAMING_STEPS = 2  # a column can be renamed for its own file, and again for all files


class Rename(NamedTuple):
    """One entry of `columns`."""

    new: str  # judgecal's name
    old: str  # the file's


class NestedField(NamedTuple):
    """A field inside another. `meta.label` is part of `meta`, whose text holds it."""

    part: str
    whole: str


class Source(NamedTuple):
    """A table of items, and how it was made."""

    table: Table
    rows: Rows
    renames: list[Rename]
    files: list[Path]
    nested: list[NestedField]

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
        names_a_file = "file" in entry and entry.keys() <= _FILE_OPTIONS
        if not names_a_file:
            return True
    return False


def read_items(
    document: Map, *, folder: Path, wanted: Collection[str], problems: Problems
) -> Source:
    """Read the spec's items. A header is told from a title by the `wanted` columns."""
    sources = []
    if is_inline(document["items"]):
        sources.append(_read_inline(document["items"], problems))
    else:
        for entry in _file_entries(document):
            source = _read_file(entry, folder=folder, wanted=wanted, problems=problems)
            sources.append(source)

    tables = []
    renames = []
    files = []
    nested = []
    left_out = 0
    for source in sources:
        tables.append(source.table)
        renames += source.renames
        files += source.files
        nested += source.nested
        left_out += source.rows.left_out
    if "columns" in document:
        renames += _apply_columns(document["columns"], tables, problems)

    table, unmatched = join_on_id(tables, problems)
    rows = Rows(read=len(table.rows) + left_out, left_out=left_out, unmatched=unmatched)
    return Source(table, rows, renames=renames, files=files, nested=nested)


def _read_inline(items: Seq | Table, problems: Problems) -> Source:
    if isinstance(items, Table):
        table = items
        rows = Rows(read=len(table.rows))
    else:
        table = from_yaml(items, problems)
        rows = Rows(read=len(items), left_out=len(items) - len(table.rows))
    return Source(table, rows, renames=[], files=[], nested=_nested_fields(table))


def _file_entries(document: Map) -> list[Map]:
    """The files under `items`, each in the long form: `{file: NAME, ...}`."""
    items = document["items"]
    if not isinstance(items, Seq):
        items = [items]
    entries = []
    for entry in items:
        if isinstance(entry, Map):
            entries.append(entry)
        else:
            long_form = Map(document.place_of("items"))
            long_form["file"] = entry
            entries.append(long_form)
    return entries


def _read_file(
    entry: Map, *, folder: Path, wanted: Collection[str], problems: Problems
) -> Source:
    path = folder / entry.get("file", "").strip().replace("\\", "/")
    renamed_columns = map(field_name, entry.get("columns", {}).values())
    table = read_table(
        path,
        problems,
        wanted={*wanted, *renamed_columns},
        sheet=entry.get("sheet"),
        named_at=entry.place_of("file"),
    )
    check_has_rows(table, problems)
    rows_read = len(table.rows)
    nested = _nested_fields(table)
    if "only" in entry:
        table = _apply_only(entry["only"], table, problems)
    renames = []
    if "columns" in entry:
        renames = _apply_columns(entry["columns"], [table], problems)
        _drop_old_names(table, renames)
    rows = Rows(read=rows_read, left_out=rows_read - len(table.rows))
    return Source(table, rows, renames=renames, files=[path], nested=nested)


def _nested_fields(table: Table) -> list[NestedField]:
    nested = []
    for name, header in table.columns.items():
        for dot in re.finditer(r"\.", header):
            whole = field_name(header[: dot.start()])
            if whole in table.columns:
                nested.append(NestedField(part=name, whole=whole))
    return nested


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


def _apply_columns(
    columns: Map, tables: Sequence[Table], problems: Problems
) -> list[Rename]:
    """Rename as `columns` says, and report each column that no table has."""
    first_table = tables[0]
    all_columns: dict[str, str] = {}
    for table in tables:
        all_columns.update(table.columns)

    old_names = {}
    for new_as_written, old_as_written in columns.items():
        new = field_name(new_as_written)
        old = field_name(old_as_written)
        old_names[new] = old
        if old in all_columns:
            continue
        combined = first_table._replace(columns=all_columns)
        problem = no_such_column(old_as_written, combined)
        if new in all_columns and old in USUAL_COLUMNS:
            problem += " Write judgecal's name first, then your file's."
        problems.add(columns.place_of(new_as_written), problem)
        # Go on as if the column were there, so that one slip gives one message.
        first_table.columns.setdefault(old, old_as_written)

    for table in tables:
        add_new_names(table, old_names)
    return [Rename(new=new, old=old) for new, old in old_names.items()]


def add_new_names(table: Table, old_names: Mapping[str, str]) -> None:
    """Give columns their new names. The old ones stay, so a column can serve twice."""
    present = [(new, old) for new, old in old_names.items() if old in table.columns]
    if not present:
        return
    for new, _ in present:
        table.columns[new] = new
    for _, cells in table.rows:
        # All are read before any is written, since two columns may swap names.
        renamed = {new: cells.get(old, "") for new, old in present}
        cells.update(renamed)


def _drop_old_names(table: Table, renames: Sequence[Rename]) -> None:
    """Free the old names of a file's columns, so that another file can use them."""
    new_names = {rename.new for rename in renames}
    for rename in renames:
        if rename.old in new_names:
            continue
        table.columns.pop(rename.old, None)
        for row in table.rows:
            row.cells.pop(rename.old, None)


def no_such_column(name: str, table: Table) -> str:
    """The problem with a name that no column has."""
    hint = suggest_field(name, table.columns.values())
    return f"the items have no column or field called '{excerpt(name)}'. {hint}"


def suggest_field(name: str, known: Collection[str]) -> str:
    """A hint for an unknown field, which may be a list that lacks its brackets."""
    parts = [part.strip() for part in name.split(",")]
    known_fields = set(map(field_name, known))
    if len(parts) > 1 and known_fields.issuperset(map(field_name, parts)):
        names = ", ".join(parts)
        return f"For several, write them in brackets: [{names}]"
    return suggest(name, known)
