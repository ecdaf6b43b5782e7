"""Tables from records: the mappings in a JSON or YAML list."""

from collections.abc import Iterable, Iterator
from typing import Any

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.structure import Numeral
from judgecal.core.text import encodable, excerpt, field_name
from judgecal.files.cells import SAMPLE_ROWS
from judgecal.files.literals import literals_in
from judgecal.files.located import TOO_DEEP, Map, Seq
from judgecal.files.rows import Row, Table, cell_text, within_row_limit
from judgecal.files.swallowed_keys import ItemKeys


def list_of_items(document: Any, file: str) -> Any:
    """The one list of records in a document, which may be wrapped: {"data": [...]}."""
    candidates = document.values() if isinstance(document, dict) else [document]
    lists = [value for value in candidates if is_list_of_records(value)]
    if len(lists) != 1:
        raise Mistake.at(
            Place(file),
            "this file should hold one list of items, each with fields such as id and"
            " answer.",
        )
    return lists[0]


def is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)


def from_records(
    records: Iterable[tuple[Place, Any]], place: Place, problems: Problems
) -> Table:
    """A table with a row for each record that is not blank, and a column a key."""
    columns: dict[str, str] = {}
    rows = within_row_limit(_as_rows(records, columns, problems))
    return Table(place, columns, rows)


def _as_rows(
    records: Iterable[tuple[Place, Any]], columns: dict[str, str], problems: Problems
) -> Iterator[Row]:
    for place, record in records:
        if is_too_deep(record):
            problems.add(place, TOO_DEEP, kind="too much nesting")
            continue
        if not isinstance(record, dict):
            start = excerpt(cell_text(record))
            problems.add(
                place,
                f"'{start}' is not an item. An item has named fields, such as id and"
                " answer.",
                kind="no named fields",
            )
            continue

        cells = flatten(record, place, columns)
        if not any(cells.values()):
            continue
        if isinstance(record, Map):
            cells = _with_lines(cells, record)
        yield Row(place, cells)


def is_too_deep(value: Any, depth: int = 1) -> bool:
    entries: Iterable[Any]
    if isinstance(value, dict):
        entries = value.values()
    elif isinstance(value, list):
        entries = value
    else:
        return False
    if depth > limits.NESTING:
        return True
    return any(is_too_deep(entry, depth + 1) for entry in entries)


def flatten(
    record: dict[str, Any], place: Place, columns: dict[str, str], prefix: str = ""
) -> dict[str, str]:
    """Turn a record into cells, and add their names to `columns`.

    One level of nesting is spread out: `human: {tone: pass}` also gives `human.tone`.
    """
    cells: dict[str, str] = {}
    literals = literals_in(record)
    for key, value in record.items():
        if isinstance(literals.get(key), Numeral):
            value = literals[key]
        heading = prefix + encodable(key)
        name = field_name(heading)
        if name in cells:
            raise _spelt_twice(heading, place)
        columns.setdefault(name, heading)
        cells[name] = cell_text(value)

        if isinstance(value, dict) and not prefix:
            inner_cells = flatten(value, place, columns, prefix=f"{heading}.")
            for inner_name, text in inner_cells.items():
                if inner_name in cells and cells[inner_name] != text:
                    raise _spelt_twice(columns[inner_name], place)
            cells = inner_cells | cells
    return cells


def _spelt_twice(heading: str, place: Place) -> Mistake:
    return Mistake.at(
        place, f"'{heading}' is there twice, spelt in two ways. Remove or rename one."
    )


def _with_lines(cells: dict[str, str], record: Map) -> Map:
    """The same cells, knowing the line on which the record has each one."""
    located_cells: Map = Map(record.place)
    located_cells.update(cells)
    for key, line in record.lines.items():
        located_cells.lines[field_name(key)] = line
    return located_cells


def from_yaml(entries: Seq, problems: Problems) -> Table:
    """A table from a YAML list, checked for keys that a text has swallowed."""
    records = ((entries.place_of(index), entry) for index, entry in enumerate(entries))
    table = from_records(records, entries.place, problems)
    _refuse_swallowed_keys(table, problems)
    return table


def _refuse_swallowed_keys(table: Table, problems: Problems) -> None:
    sample = [row.cells for row in table.rows[:SAMPLE_ROWS]]
    keys = ItemKeys(table.columns, sample)
    for row in table.rows:
        for name, text in row.cells.items():
            if ": " not in text:
                continue
            if pair := keys.swallowed_by(text, row.cells):
                problems.add(
                    row.place_of(name),
                    f"'{pair}' was read as part of the text of"
                    f" '{table.columns[name]}'. Line it up with the other keys, or"
                    " close the quote above it. If it is part of the text, keep the"
                    " items in a .json or .xlsx file.",
                    kind="a key inside a text",
                )
