"""Lists the paths to the values inside a table's columns, as a spec writes them."""

from collections.abc import Iterator
from typing import Any

from judgecal.core.structure import structure_of
from judgecal.dataset.derived_columns import has_structure, nested_fields
from judgecal.dataset.panels import RatedTable
from judgecal.files.json_paths import path_to
from judgecal.files.rows import Table
from judgecal.workflows.init.column import Column

_ROWS_LOOKED_AT = 200
_DEEPEST_PATH = 6
_MOST_PATHS = 100


def inner_paths(table: Table) -> list[str]:
    """The paths that the first rows have, but for those into a conversation."""
    parts = {field.part for field in nested_fields(table)}
    paths: dict[str, None] = {}
    for name, heading in table.columns.items():
        if name in parts or not has_structure(name, table):
            continue
        if Column(name, RatedTable(table, panels={})).holds_conversations:
            continue
        for row in table.rows[:_ROWS_LOOKED_AT]:
            value = structure_of(row.cells.get(name, ""))
            paths.update(dict.fromkeys(_into_mappings(value, (heading,))))
            paths.update(dict.fromkeys(_into_a_list(value, heading)))
    return list(paths)[:_MOST_PATHS]


def _into_mappings(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict) and len(keys) < _DEEPEST_PATH:
        for key, entry in value.items():
            yield from _into_mappings(entry, (*keys, key))
    elif len(keys) > 1:
        yield path_to(*keys)


def _into_a_list(value: Any, heading: str) -> Iterator[str]:
    """Paths such as `ratings[].label`, which give a list with a value of each entry."""
    if not isinstance(value, list) or not value or not isinstance(value[0], dict):
        return
    for key in value[0]:
        if f"{heading}_{key}".isidentifier() and f"{heading}{key}".isascii():
            yield f"{heading}[].{key}"
