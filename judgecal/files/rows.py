"""Tables of text cells, which every file of items becomes."""

import json
import math
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from types import NoneType
from typing import Any, NamedTuple

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.structure import NUMBER, Numeral, StructuredCell, WrittenNumber
from judgecal.core.text import encodable
from judgecal.files.cells import SAMPLE_ROWS, Profile
from judgecal.files.literals import literals_in
from judgecal.files.located import Located, Map

_SPREADSHEET_NUMBER = ".15g"  # a spreadsheet keeps 15 digits
_write_json = json.JSONEncoder(ensure_ascii=False).encode
_ALIAS = re.compile(r"[\[,:] *\*")  # YAML's [*name] does not say what it holds


class Row(NamedTuple):
    """One row of a table, and where it stands."""

    place: Place
    cells: dict[str, str]  # by `field_name`

    def place_of(self, name: str) -> Place:
        """Where a cell stands. In YAML, each has a line of its own."""
        if isinstance(self.cells, Map):
            return self.cells.place_of(name)
        return self.place


class Table(NamedTuple):
    """The named columns and the rows of one file, or of one sheet."""

    place: Place  # of the header
    columns: dict[str, str]  # `field_name` -> the heading as it was written
    rows: list[Row]
    separator: str = ","
    sheet: str | None = None
    is_file: bool = True  # False for dicts that a Python program passed
    # Names that head several columns. None of those is in `columns` by that name.
    repeated: frozenset[str] = frozenset()


def column_profiles(table: Table) -> list[Profile]:
    """The sort of values in each column, going by the first rows."""
    sample = table.rows[:SAMPLE_ROWS]
    profiles = []
    for name in table.columns:
        profiles.append(Profile(row.cells.get(name, "") for row in sample))
    return profiles


def within_row_limit(rows: Iterable[Row]) -> list[Row]:
    """List the rows, stopping with a mistake at the first one past the limit."""
    kept = list(islice(rows, limits.ROWS + 1))
    if len(kept) > limits.ROWS:
        raise Mistake.at(
            kept[-1].place,
            f"this is past the limit of {limits.ROWS:,} rows. Split the file.",
        )
    return kept


def cell_text(value: Any) -> str:
    """A value as a spreadsheet would show it.

    The cell of a list, a mapping or a number keeps that for `structure_of`.
    """
    if type(value) is str:  # as nearly all are
        return plain_text(value)
    if isinstance(value, Numeral | StructuredCell):
        return value
    if isinstance(value, list | dict):
        return _container_cell(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_cell(value)
    return plain_text(value)


def plain_text(value: Any) -> str:
    """The text of a value that is no list or mapping, as a plain `str`."""
    if isinstance(value, str):
        return encodable(value).replace("\r\n", "\n")
    if value is None:
        return ""
    if isinstance(value, WrittenNumber):
        return value.text
    if isinstance(value, float):
        return "" if math.isnan(value) else format(value, _SPREADSHEET_NUMBER)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value)


def _number_cell(number: float) -> str:
    text = plain_text(number)
    if NUMBER.fullmatch(text):
        return Numeral(text)
    return text


def _container_cell(container: list[Any] | dict[str, Any]) -> StructuredCell:
    value = _with_numerals(container)
    if isinstance(container, Located) and container.source_text:
        text = container.source_text
        return StructuredCell.of(value, text=text, is_as_typed=not _ALIAS.search(text))
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        text = "\n".join(map(plain_text, value))
    else:
        text = encodable(_write_json(value))
    return StructuredCell.of(value, text=text)


def _with_numerals(value: Any) -> Any:
    """A copy in which each number is a `Numeral`, whichever reader it came from."""
    if isinstance(value, (str, bool, NoneType)):
        return value
    if isinstance(value, dict):
        mapping = {key: _with_numerals(entry) for key, entry in value.items()}
        mapping.update(literals_in(value))
        return mapping
    if isinstance(value, list):
        entries = [_with_numerals(entry) for entry in value]
        for index, literal in literals_in(value).items():
            entries[index] = literal
        return entries
    cell = cell_text(value)
    if isinstance(value, float) and not isinstance(cell, Numeral):
        return value  # NaN or Infinity
    return cell
