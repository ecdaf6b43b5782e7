"""Adds the columns that a spec makes of others: by a path, or as a key of several."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from judgecal.core.structure import structure_of
from judgecal.core.text import field_name, fingerprint
from judgecal.dataset.texts import tidy
from judgecal.files.json_paths import JsonPath
from judgecal.files.rows import Row, Table, cell_text, within_row_limit

_EACH = "[]"
_STEP = re.compile(r"[.\[]")
_CELLS_LOOKED_AT = 50
_LONGEST_KEY_PART = 40  # a longer one is a text, which an id must not quote
_HASH_LENGTH = 12


class NestedField(NamedTuple):
    """A field inside another. `meta.label` is part of `meta`, whose text holds it."""

    part: str
    whole: str


def nested_fields(table: Table, paths: Collection[str] = ()) -> list[NestedField]:
    """Each column that lies inside another, going by its heading."""
    nested = []
    for name, heading in table.columns.items():
        wholes = [heading[: step.start()] for step in _STEP.finditer(heading)]
        if heading in paths:
            wholes += _columns_read_by(JsonPath(heading), table)
        for whole in dict.fromkeys(map(field_name, wholes)):
            if whole in table.columns and whole != name:
                nested.append(NestedField(part=name, whole=whole))
    return nested


def has_structure(name: str, table: Table) -> bool:
    """Whether a column holds lists or mappings, going by its first cells."""
    cells = filter(None, (row.cells.get(name) for row in table.rows))
    for cell in islice(cells, _CELLS_LOOKED_AT):
        if isinstance(structure_of(cell), list | dict):
            return True
    return False


def _columns_read_by(path: JsonPath, table: Table) -> list[str]:
    """The keys in a path, as it spells them, that are columns of the table."""
    return [key for key in path.names() if field_name(key) in table.columns]


def may_be_a_path(name: str) -> bool:
    return bool(_STEP.search(name))


def add_paths(table: Table, names: Iterable[str], *, list_start: str = "") -> None:
    """Add a column for each name that is a path and finds something.

    `list_start` starts the paths into a list that has been cut down to one entry a row.
    """
    paths = []
    keys: set[str] = set()
    for name in names:
        if field_name(name) in table.columns or not may_be_a_path(name):
            continue
        path = JsonPath(name)
        read = _columns_read_by(path, table)
        if any(has_structure(field_name(key), table) for key in read):
            paths.append(path)
            keys.update(read)
    if paths:
        _add_found(table, paths, keys=keys, list_start=list_start)


def _add_found(
    table: Table, paths: Sequence[JsonPath], *, keys: Collection[str], list_start: str
) -> None:
    found = set()
    for _, cells in table.rows:
        record = {key: structure_of(cells.get(field_name(key), "")) for key in keys}
        for path in paths:
            value = path.find(record)
            is_cut_down = list_start and path.written.startswith(list_start)
            if is_cut_down and isinstance(value, list):
                value = next(iter(value), None)
            if value is not None and value != []:
                cells[field_name(path.written)] = cell_text(value)
                found.add(path)
    for path in paths:
        if path in found:
            table.columns[field_name(path.written)] = path.written


def list_in(name: str) -> str:
    """The start of a path such as `ratings[].rater`, up to its list. Else nothing."""
    column, each, _ = name.partition(f"{_EACH}.")
    if not each or may_be_a_path(column):
        return ""
    return column + _EACH


def with_a_row_for_each(table: Table, start: str) -> Table:
    """Repeat each row for each entry of a list. `start` is like `ratings[]`."""
    column = field_name(start.removesuffix(_EACH))

    def rows() -> Iterable[Row]:
        for row in table.rows:
            entries = structure_of(row.cells.get(column, ""))
            if not isinstance(entries, list) or not entries:
                yield row
                continue
            for entry in entries:
                yield Row(row.place, {**row.cells, column: cell_text([entry])})

    return table._replace(rows=within_row_limit(rows()))


def key_name(parts: Sequence[str]) -> str:
    """The heading of the column that these columns make together."""
    return " + ".join(parts)


def add_key(table: Table, parts: Sequence[str]) -> None:
    """Add the column that these make together, if the table has them all."""
    names = list(map(field_name, parts))
    if not table.columns.keys() >= set(names):
        return
    column = field_name(key_name(parts))
    table.columns[column] = key_name(parts)
    for _, cells in table.rows:
        texts = [_key_part(cells.get(name, "")) for name in names]
        cells[column] = ""
        if any(texts):
            cells[column] = "/".join(texts)


def without_quotes(cell: str) -> str:
    """A text less its quotes, which some programs drop as they copy it."""
    return cell.replace('"', "")


def _key_part(cell: str) -> str:
    text = tidy(without_quotes(cell))
    if len(text) > _LONGEST_KEY_PART or "/" in text or text.count(" ") > 1:
        return fingerprint(text, length=_HASH_LENGTH)
    return text
