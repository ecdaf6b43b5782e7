"""Reads another file, such as next week's answers, as the spec's own files are read."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from judgecal.core.errors import Problems
from judgecal.core.layout import Layout
from judgecal.dataset.derived_columns import add_paths
from judgecal.dataset.dict_keys import add_new_keys
from judgecal.dataset.exported import import_files, importer_for
from judgecal.dataset.panels import RatedTable
from judgecal.dataset.renaming import add_new_names, renamed, with_derived_columns
from judgecal.files.formats import USUAL_COLUMNS, check_has_rows, read_table
from judgecal.files.json_layouts import NoSuchRows
from judgecal.files.rows import Table


def read_like_the_spec(
    path: Path,
    layout: Layout,
    *,
    sheet: str | None,
    needed: Sequence[str],
    problems: Problems,
) -> Table:
    """The file's rows. It is an export, or has the spec's `rows`, only if it fits."""
    shape = layout.shape
    if shape.format and (importer := importer_for(path)):
        imported = import_files(importer.name, {path: None}, problems)
        return _without_labels(imported.rated)

    wanted = {*USUAL_COLUMNS, *needed, *layout.columns.values()}
    table = None
    if shape.rows and path.suffix.casefold() == ".json":
        with suppress(NoSuchRows):
            table = read_table(path, problems, wanted=wanted, rows=shape.rows)
    if table is None:
        table = read_table(path, problems, wanted=wanted, sheet=sheet)
    check_has_rows(table, problems)
    return table


def reshape_like_the_spec(table: Table, layout: Layout, problems: Problems) -> Table:
    """The table with judgecal's names for its columns, and one row an item."""
    if not table.is_file:
        add_paths(table, layout.shape.paths)
        add_new_keys(table, layout.columns, problems)
        return table

    table = with_derived_columns(table, layout.columns, layout.shape)
    # The spec can rename a column for its own file, and again once rows are items.
    later = {}
    for new, old in layout.columns.items():
        if old not in table.columns:
            later[new] = old
    rated = RatedTable(table, panels={})
    rated = renamed(rated, layout.columns, layout.shape, problems)
    add_new_names(rated, later)
    return _without_labels(rated)


def _without_labels(rated: RatedTable) -> Table:
    """Leave out each person's column. These may be people whom the spec has not met."""
    labels = rated.peoples_columns.union(rated.panels)
    for name in labels:
        rated.table.columns.pop(name, None)
    if labels:
        for row in rated.table.rows:
            for name in labels.intersection(row.cells):
                del row.cells[name]
    return rated.table
