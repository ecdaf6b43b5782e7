"""What every file of items becomes: named columns, text cells, and a place for each row."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.text import encodable, excerpt, field_name
from judgecal.files.cells import SAMPLE_ROWS, Profile
from judgecal.files.located import TOO_DEEP, Located, Map, Seq, located

_KEY_AND_VALUE = re.compile(r"(?<!\S)([\w.]++): +(?=(\S{1,40}))")


class Row(NamedTuple):
    place: Place
    cells: dict[str, str]  # by `field_name`

    def at(self, name: str) -> Place:
        """Where a cell stands: in YAML, each has a line of its own."""
        return self.cells.at(name) if isinstance(self.cells, Map) else self.place


class Table(NamedTuple):
    place: Place  # of the header
    columns: dict[str, str]  # `field_name` -> as written
    rows: list[Row]
    separator: str = ","
    sheet: str | None = None


def cell_text(value: Any) -> str:
    """A cell as a spreadsheet would show it."""
    if isinstance(value, str):
        return encodable(value).replace("\r\n", "\n")
    if isinstance(value, Located) and value.typed:
        return value.typed
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return "\n".join(map(cell_text, value))
    if isinstance(value, bool | list | dict):
        return encodable(json.dumps(value, ensure_ascii=False))
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _is_too_deep(value: Any, depth: int = 1) -> bool:
    if not isinstance(value, list | dict):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return depth > limits.NESTING or any(
        _is_too_deep(entry, depth + 1) for entry in inside
    )


def _spelt_twice(written: str, place: Place) -> Mistake:
    return Mistake(
        f"{place}: '{written}' is there twice, spelt in two ways. Remove or rename one."
    )


def flatten(
    record: dict[str, Any], place: Place, columns: dict[str, str], prefix: str = ""
) -> dict[str, str]:
    """A record's cells, adding their names to `columns`. `human: {tone: pass}` also gives `human.tone`."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        written = prefix + encodable(key)
        name = field_name(written)
        if name in cells:
            raise _spelt_twice(written, place)
        columns.setdefault(name, written)
        cells[name] = cell_text(value)
        if isinstance(value, dict) and not prefix:
            parts = flatten(value, place, columns, f"{written}.")
            for part, text in parts.items():
                if cells.get(part, text) != text:
                    raise _spelt_twice(columns[part], place)
            cells = parts | cells
    return cells


def _with_lines(cells: dict[str, str], record: Map) -> dict[str, str]:
    placed: Map = located(Map, record.place)
    placed.update(cells)
    placed.lines = {field_name(key): line for key, line in record.lines.items()}
    return placed


def limited(rows: Iterable[Row]) -> list[Row]:
    kept = list(islice(rows, limits.ROWS + 1))
    if len(kept) > limits.ROWS:
        raise Mistake(
            f"{kept[-1].place}: this is past the limit of {limits.ROWS:,} rows. Split"
            " the file."
        )
    return kept


def from_records(
    records: Iterable[tuple[Place, Any]], place: Place, problems: Problems
) -> Table:
    columns: dict[str, str] = {}

    def rows() -> Iterator[Row]:
        for at, record in records:
            if _is_too_deep(record):
                problems.add(at, TOO_DEEP, "too much nesting")
            elif not isinstance(record, dict):
                problem = (
                    f"'{excerpt(cell_text(record))}' is not an item. An item has named"
                    " fields, such as id and answer."
                )
                problems.add(at, problem, "no named fields")
            elif any((cells := flatten(record, at, columns)).values()):
                yield Row(
                    at, _with_lines(cells, record) if isinstance(record, Map) else cells
                )

    return Table(place, columns, limited(rows()))


def _swallowed_key(
    row: Row, text: str, columns: dict[str, Profile], start: str
) -> str | None:
    """A key and value in `text` that belong to this item, or to a next one that begins with `start`."""
    holds_an_item = start in text
    if not holds_an_item and ("\n" not in text or len(row.cells) >= len(columns)):
        return None
    for pair in _KEY_AND_VALUE.finditer(text):
        key, value = pair.groups()
        # A transcript may say "human: yes please", so only a value that ends its line is a lost one.
        ends_its_line = text[pair.end(2) : pair.end(2) + 1] in ("", "\n")
        if key not in columns or columns[key].evidence(value) <= 0:
            continue
        if holds_an_item and not text.endswith("- ", 0, pair.start()):
            return f"{key}: {value}"
        if (
            field_name(key) not in row.cells
            and ends_its_line
            and text.endswith("\n", 0, pair.start())
        ):
            return f"{key}: {value}"
    return None


def _refuse_swallowed_keys(table: Table, problems: Problems) -> None:
    """Text runs on over the lines below it if they are indented too far, or if its quote closes there."""
    values: dict[str, list[str]] = {}
    for row in table.rows[:SAMPLE_ROWS]:
        for name, text in row.cells.items():
            values.setdefault(table.columns[name], []).append(text)
    columns = {key: Profile(texts) for key, texts in values.items()}
    for row in table.rows:
        start = f"- {table.columns[next(iter(row.cells))]}: "
        for name, text in row.cells.items():
            if ": " in text and (pair := _swallowed_key(row, text, columns, start)):
                problems.add(
                    row.at(name),
                    f"'{pair}' was read as part of the text of"
                    f" '{table.columns[name]}'. Line it up with the other keys, or"
                    " close the quote above it. If it is part of the text, keep the"
                    " items in a .json or .xlsx file.",
                    "a key inside a text",
                )


def from_yaml(entries: Seq, problems: Problems) -> Table:
    records = ((entries.at(at), entry) for at, entry in enumerate(entries))
    table = from_records(records, entries.place, problems)
    _refuse_swallowed_keys(table, problems)
    return table


def the_list(document: Any, file: str) -> Any:
    """The list of items, which an export may wrap as `{"data": [...]}`."""
    inside = list(document.values()) if isinstance(document, dict) else [document]
    lists = [
        value
        for value in inside
        if isinstance(value, list) and any(isinstance(v, dict) for v in value)
    ]
    if len(lists) != 1:
        raise Mistake(
            f"{file}: this file should hold one list of items, each with fields such as"
            " id and answer."
        )
    return lists[0]
