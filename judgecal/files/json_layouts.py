"""Finds the items in a JSON file, however it is laid out.

They can be a list of records, a list for each column, records by id, or columns (such
as raters) that each map an id to a cell.
"""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from judgecal.core.errors import Mistake, Place, Problem
from judgecal.core.text import excerpt, field_name, listing
from judgecal.files.json_paths import JsonPath, path_to
from judgecal.files.records import is_list_of_records

_DEEPEST_LIST = 4  # levels of keys under which to look for the items
_MOST_PATHS = 12
_KEYS_LOOKED_AT = 50  # of each mapping
_FEWEST_IDS = 5  # fewer keys than this are more likely names than ids
_FEWEST_COLUMNS = 2


class UnclearRows(Mistake):
    """The items could lie at any of these `paths`."""

    def __init__(self, place: Place, paths: list[str]) -> None:
        choices = listing((f"'{excerpt(path)}'" for path in paths), "or")
        problem = (
            "it is not clear where the items are in this file. They could be under"
            f" {choices}. Say where, as in: items: {{file: FILE, rows: {paths[0]}}}"
        )
        super().__init__(Problem(place, problem))
        self.paths = paths


class NoSuchRows(Mistake):
    """Nothing lies at the path that `rows` gives."""


def value_at(document: Any, rows: str | None, place: Place) -> Any:
    """The part of a document that `rows` names, or all of it."""
    if rows is None:
        return document
    value = JsonPath(rows).find(document)
    if isinstance(value, list | dict) and value:
        return value
    problem = f"there are no items under '{excerpt(rows)}', which 'rows' names."
    if paths := _paths_to_items(document):
        problem += f" They could be under {listing(paths, 'or')}."
    raise NoSuchRows.at(place, f"{problem} Correct it, or leave it out.")


def records_in(document: Any, wanted: Collection[str], place: Place) -> list[Any]:
    """A record for each item. The `wanted` column names tell columns from ids."""
    if is_list_of_records(document):
        return list(document)
    if isinstance(document, dict):
        if records := _records_in_mapping(document, wanted, place):
            return records
        if paths := _paths_to_items(document):
            raise UnclearRows(place, paths)
    problem = (
        "this file should hold one list of items, each with fields such as id and"
        " answer."
    )
    if isinstance(document, list) and any(isinstance(row, list) for row in document):
        problem += " It holds a list of lists, which is not read. Save it as CSV."
    raise Mistake.at(place, problem)


def _records_in_mapping(
    document: dict[str, Any], wanted: Collection[str], place: Place
) -> list[Any]:
    lists = _values_of_type(list, document)
    if _are_columns(lists):
        return _from_lists(lists, place)
    if of_records := list(filter(is_list_of_records, lists.values())):
        if len(of_records) > 1:
            return []
        return list(of_records[0])
    if mappings := _values_of_type(dict, document):
        return _from_mappings(mappings, wanted)
    if len(document) >= _FEWEST_IDS:
        return [{"id": key, "label": label} for key, label in document.items()]
    return []


def _values_of_type(kind: type, document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if isinstance(value, kind)}


def _are_columns(lists: dict[str, list[Any]]) -> bool:
    """Whether these are one list for each column, and not the items beside others."""
    plain = [value for value in lists.values() if not is_list_of_records(value)]
    if len(plain) < _FEWEST_COLUMNS:
        return False
    if len(plain) == len(lists):
        return True
    lengths = set(map(len, lists.values()))
    return len(lengths) == 1 and min(lengths) > _FEWEST_IDS


def _from_lists(lists: dict[str, list[Any]], place: Place) -> list[Any]:
    longest = max(lists, key=lambda name: len(lists[name]))
    length = len(lists[longest])
    columns = {}
    for name, cells in lists.items():
        if len(cells) == length:
            columns[name] = cells
        elif len(cells) > length / 2 or len(lists) == _FEWEST_COLUMNS:
            raise Mistake.at(
                place,
                f"this file has a list for each column, but '{excerpt(longest)}' has"
                f" {length:,} entries and '{excerpt(name)}' has {len(cells):,}, so they"
                " cannot be lined up. Put null where an entry is missing.",
            )
        # A much shorter list, such as the names of the labels, is no column.
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, cells, strict=True)) for cells in rows]


def _from_mappings(
    mappings: dict[str, dict[str, Any]], wanted: Collection[str]
) -> list[Any]:
    """Records, from mappings that are each an item or each a column. Else none."""
    inner_keys: set[str] = set()
    for mapping in mappings.values():
        inner_keys.update(mapping)
    outer_are_known = _has_any(mappings, wanted)
    inner_are_known = _has_any(inner_keys, wanted)
    has_many_items = len(mappings) >= max(_FEWEST_IDS, len(inner_keys))
    # A few mappings with a list inside only wrap the items, as in {"data": {...}}.
    are_wrappers = len(mappings) < _FEWEST_IDS and _paths_to_items(mappings)
    if not outer_are_known and not are_wrappers and (inner_are_known or has_many_items):
        return _with_ids(mappings)
    if outer_are_known or _are_ids(inner_keys, mappings):
        return _from_columns(mappings)
    return []


def _with_ids(records: dict[str, dict[str, Any]]) -> list[Any]:
    return [{"id": key, **record} for key, record in records.items()]


def _has_any(keys: Collection[str], wanted: Collection[str]) -> bool:
    return any(field_name(key) in wanted for key in keys)


def _are_ids(inner_keys: set[str], mappings: dict[str, dict[str, Any]]) -> bool:
    if len(inner_keys) < _FEWEST_IDS:
        return False
    for mapping in mappings.values():
        for value in mapping.values():
            holds_items = isinstance(value, dict) and len(value) >= len(inner_keys)
            if holds_items or is_list_of_records(value):
                return False
    return True


def _from_columns(columns: dict[str, dict[str, Any]]) -> list[Any]:
    first = next(iter(columns.values()))
    if len(columns) == 1 and len(_values_of_type(dict, first)) == len(first):
        return _with_ids(first)  # it only wraps the items
    records: dict[str, dict[str, Any]] = {}
    for name, cells in columns.items():
        for key, cell in cells.items():
            records.setdefault(key, {"id": key})[name] = cell
    return list(records.values())


def _paths_to_items(document: Any) -> list[str]:
    """The paths to whatever could be the items: lists of records, or else mappings."""
    parts = list(_parts(document, keys=()))
    paths = [path for path, value in parts if is_list_of_records(value)]
    if not paths:
        paths = [path for path, value in parts if _holds_mappings(value)]
    return paths[:_MOST_PATHS]


def _holds_mappings(value: Any) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    return all(isinstance(entry, dict) for entry in value.values())


def _parts(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict) or len(keys) == _DEEPEST_LIST:
        return
    for key, entry in islice(value.items(), _KEYS_LOOKED_AT):
        yield path_to(*keys, key), entry
        yield from _parts(entry, (*keys, key))
