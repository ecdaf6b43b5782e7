"""Tables of text cells, which every file of items becomes."""

import json
import math
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.text import encodable
from judgecal.files.cells import SAMPLE_ROWS, Profile
from judgecal.files.located import Located, Map

_SPREADSHEET_NUMBER = ".15g"  # a spreadsheet keeps 15 digits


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
    """A value as a spreadsheet would show it."""
    if isinstance(value, str):
        return encodable(value).replace("\r\n", "\n")
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else format(value, _SPREADSHEET_NUMBER)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list | dict):
        return _container_text(value)
    return str(value)


def _container_text(value: list[Any] | dict[str, Any]) -> str:
    if isinstance(value, Located) and value.source_text:
        return value.source_text
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return "\n".join(map(cell_text, value))
    return encodable(json.dumps(value, ensure_ascii=False))
