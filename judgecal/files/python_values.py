"""Dicts and lists that a Python program passes in place of a file.

Each value becomes text, as it does when a file is read.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from types import NoneType
from typing import Any
from uuid import UUID

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.text import excerpt
from judgecal.files.literals import MapWithLiterals, SeqWithLiterals
from judgecal.files.located import TOO_DEEP, Map
from judgecal.files.records import flatten
from judgecal.files.rows import Row, Table, cell_text, plain_text, within_row_limit

_LITERAL_TYPES = (NoneType, Number)
_TYPES_WITH_A_TEXT = (str, *_LITERAL_TYPES, date, time, timedelta, UUID)


def _inside(place: Place, key: object) -> Place:
    """The place of a value in a dict or a list, as in spec['judges']['mine']."""
    if place.is_row:
        return place
    return Place(f"{place.file}[{key!r}]")


def _as_built_in(value: object) -> object:
    """What a path, an enum or a value of NumPy or pandas stands for."""
    if type(value) is str:  # as nearly all are
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Enum):
        return value.value
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if hasattr(value, "tolist"):
        return value.tolist()
    return value


def _has_no_text(value: object, place: Place) -> Mistake:
    """Refuse an object, or a judge would grade words like '<coroutine object ...>'."""
    return Mistake.at(
        place,
        f"this holds a value of the type '{type(value).__name__}'. Pass text, numbers,"
        " dates, lists or dicts.",
    )


class _Converter:
    """Copies nested values as `Map`, `Seq` and text."""

    def __init__(self) -> None:
        self._values = 0

    def convert(self, value: object, place: Place, depth: int = 1) -> Any:
        self._values += 1
        if depth > limits.NESTING + 1:
            raise Mistake.at(place, TOO_DEEP)
        if self._values > limits.YAML_VALUES:  # one list can hold another many times
            limit = f"the limit of {limits.YAML_VALUES:,} values"
            raise Mistake.at(place, f"this is past {limit}. Pass fewer.")
        value = _as_built_in(value)
        if isinstance(value, Mapping):
            mapping = MapWithLiterals(place)
            for key, entry in value.items():
                name = str(cell_text(key))
                entry = _as_built_in(entry)
                mapping[name] = self.convert(entry, _inside(place, key), depth + 1)
                if isinstance(entry, _LITERAL_TYPES):
                    mapping.mark(name, mapping[name])
                mapping.lines[name] = place.line
            return mapping
        if isinstance(value, list | tuple):
            entries = SeqWithLiterals(place)
            for index, entry in enumerate(value):
                entry = _as_built_in(entry)
                entries.append(self.convert(entry, _inside(place, index), depth + 1))
                if isinstance(entry, _LITERAL_TYPES):
                    entries.mark(index, entries[index])
            return entries
        if not isinstance(value, _TYPES_WITH_A_TEXT):
            raise _has_no_text(value, place)
        return plain_text(value)


def as_document(values: Mapping[str, Any], place: Place) -> Map:
    """A dict as the document that the same values in a YAML file would be."""
    document: Map = _Converter().convert(values, place)
    return document


def _as_row(record: object, place: Place, columns: dict[str, str]) -> Row:
    if not isinstance(record, Mapping):
        raise Mistake.at(
            place,
            f"{excerpt(repr(record))} is not a dict of fields. Pass one like"
            " {'question': '...', 'answer': '...'}.",
        )
    return Row(place, flatten(as_document(record, place), place, columns))


def table_of_one(record: Mapping[str, Any]) -> Table:
    place = Place("the item")
    columns: dict[str, str] = {}
    return Table(place, columns, [_as_row(record, place, columns)], is_file=False)


def table_of(records: Iterable[Mapping[str, Any]], name: str) -> Table:
    """A row for each dict, even a blank one. Messages call the list by `name`."""
    place = Place(name)
    if isinstance(records, str | Mapping) or not isinstance(records, Iterable):
        raise Mistake.at(place, "this must be a list with a dict for each item.")
    if hasattr(records, "to_dict") and hasattr(records, "iloc"):
        raise Mistake.at(place, "this is a DataFrame. Pass its .to_dict('records').")
    columns: dict[str, str] = {}
    rows = within_row_limit(
        _as_row(record, Place(name, number, is_row=True), columns)
        for number, record in enumerate(records, 1)
    )
    if not rows:
        raise Mistake.at(place, "this list is empty. Pass a dict for each item.")
    return Table(place, columns, rows, is_file=False)
