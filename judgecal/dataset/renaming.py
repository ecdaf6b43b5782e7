"""Applies `columns`: gives columns judgecal's names, and one row to each item."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.errors import Problems
from judgecal.core.layout import FileShape
from judgecal.core.text import field_name
from judgecal.dataset.derived_columns import (
    add_key,
    add_paths,
    key_name,
    list_in,
    with_a_row_for_each,
)
from judgecal.dataset.long_rows import (
    CRITERION,
    RATER,
    is_label_column,
    one_row_an_item,
)
from judgecal.dataset.missing_columns import no_such_column
from judgecal.dataset.panels import RatedTable
from judgecal.files.formats import USUAL_COLUMNS
from judgecal.files.located import Map
from judgecal.files.rows import Table


class Rename(NamedTuple):
    """One entry of `columns`."""

    new: str  # judgecal's name
    old: str  # the file's


def parts_of(written: str | Sequence[str]) -> tuple[str, ...]:
    """The columns that an entry of `columns` names. An id can be made of several."""
    if isinstance(written, str):
        return (written,)
    return tuple(written)


def columns_named_in(options: Map) -> set[str]:
    """The file's own columns that stand under `columns`."""
    names: set[str] = set()
    for written in options.get("columns", {}).values():
        names.update(map(field_name, parts_of(written)))
    return names


def renames_in(columns: Map) -> list[Rename]:
    renames = []
    for new, written in columns.items():
        old = key_name(parts_of(written))
        renames.append(Rename(new=field_name(new), old=field_name(old)))
    return renames


def with_derived_columns(
    table: Table, old_names: Mapping[str, str], shape: FileShape
) -> Table:
    """Add the columns that paths and keys make.

    Where the rater lies in a list, as in `ratings[].rater`, each entry gets a row.
    """
    sources = {old_names.get(RATER), old_names.get(CRITERION)}
    start = ""
    for path in shape.paths:
        if field_name(path) in sources and field_name(path) not in table.columns:
            start = start or list_in(path)
    if start:
        table = with_a_row_for_each(table, start)
    add_paths(table, shape.paths, list_start=start)
    for parts in shape.keys:
        if field_name(key_name(parts)) in old_names.values():
            add_key(table, parts)
    return table


def check_old_names(columns: Map, tables: Sequence[Table], problems: Problems) -> None:
    """Report each column under `columns` that no table has."""
    first_table = tables[0]
    all_columns: dict[str, str] = {}
    for table in tables:
        all_columns.update(table.columns)
    combined = first_table._replace(columns=all_columns)

    for new, written in columns.items():
        parts = parts_of(written)
        for part in parts:
            old = field_name(part)
            if old in all_columns:
                continue
            problem = no_such_column(part, combined)
            if field_name(new) in all_columns and old in USUAL_COLUMNS:
                problem += " Write judgecal's name first, then your file's."
            problems.add(columns.place_of(new), problem)
            # Go on as if the column were there, so that one slip gives one message.
            first_table.columns.setdefault(old, part)
            if len(parts) > 1 or field_name(new) in ("id", RATER, CRITERION):
                problems.stop_if_any()  # the rows cannot be made into items


def add_new_names(rated: RatedTable, old_names: Mapping[str, str]) -> None:
    """Give columns their new names. The old ones stay, so a column can serve twice."""
    table = rated.table
    panels = rated.panels
    present = [(new, old) for new, old in old_names.items() if old in table.columns]
    if not present:
        return
    for new, _ in present:
        table.columns[new] = new
    panels.update({new: panels[old] for new, old in present if old in panels})
    for _, cells in table.rows:
        # All are read before any is written, since two columns may swap names.
        renamed = {new: cells.get(old, "") for new, old in present}
        cells.update(renamed)


def drop_old_names(table: Table, old_names: Mapping[str, str]) -> None:
    """Free the old names of a file's columns, so that another file can use them."""
    for old in old_names.values():
        if old in old_names:
            continue
        table.columns.pop(old, None)
        for row in table.rows:
            row.cells.pop(old, None)


def renamed(
    rated: RatedTable,
    old_names: Mapping[str, str],
    shape: FileShape,
    problems: Problems,
) -> RatedTable:
    """The table under its new names, with one row an item if it had one a rating."""
    columns = rated.table.columns
    by = [name for name in (RATER, CRITERION) if old_names.get(name) in columns]
    add_new_names(rated, old_names)
    if not by:
        return rated
    spent = [old for new, old in old_names.items() if new in by or is_label_column(new)]
    return one_row_an_item(
        rated.table,
        by=by,
        shape=shape,
        old_names=[name for name in spent if name not in old_names],
        problems=problems,
    )
