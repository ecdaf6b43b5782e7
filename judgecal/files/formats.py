"""Reading a table from a file of any supported format."""

from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Any

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.csvfile import read_csv
from judgecal.files.json_layouts import records_in, value_at
from judgecal.files.jsonfile import read_json_lines, read_json_value
from judgecal.files.opening import check_file
from judgecal.files.records import from_records, from_yaml, list_of_items
from judgecal.files.rows import Table
from judgecal.files.workbooks import read_workbook
from judgecal.files.yamlfile import read_yaml

USUAL_COLUMNS = frozenset({"id", "case", "question", "answer", "human", "judge"})

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_DOCUMENTS = (".json", ".yaml", ".yml")


def read_table(
    path: Path,
    problems: Problems,
    wanted: Collection[str] = USUAL_COLUMNS,
    sheet: str | None = None,
    named_at: Place | None = None,
    rows: str | None = None,
) -> Table:
    """Read a file of rows, in the format that its ending names.

    `wanted` holds the column names to look for, which tell the header from a title.
    `named_at` is the line of the spec that names the file. `rows` is the path to the
    items in a JSON or YAML file.
    """
    check_file(path, limits.TABLE_BYTES, named_at)
    place = Place(display_path(path))
    ending = path.suffix.casefold()

    if sheet is not None and ending not in _WORKBOOKS:
        raise Mistake.at(
            named_at or place,
            f"only a workbook has sheets. Leave out the sheet '{sheet}'.",
        )
    if rows is not None and ending not in _DOCUMENTS:
        raise Mistake.at(
            named_at or place, "'rows' is for a .json or .yaml file. Leave it out."
        )
    if ending in _WORKBOOKS:
        return read_workbook(path, sheet=sheet, wanted=wanted, problems=problems)
    if ending in (".csv", ".tsv", ".txt"):
        return read_csv(path, wanted, problems)
    if ending == ".json":
        items = value_at(read_json_value(path), rows, place)
        return _numbered(records_in(items, wanted, place), place, problems)
    if ending in _DOCUMENTS:
        items = value_at(read_yaml(path, problems), rows, place)
        return from_yaml(list_of_items(items, place.file), problems)
    if ending in (".jsonl", ".ndjson"):
        return read_json_lines(path, problems)
    raise Mistake.at(
        place,
        "judgecal reads files that end in .csv, .tsv, .xlsx, .xls, .ods, .json, .jsonl"
        " or .yaml. Save this as one of those.",
    )


def _numbered(records: list[Any], place: Place, problems: Problems) -> Table:
    places = (Place(place.file, number, is_row=True) for number in count(1))
    return from_records(zip(places, records, strict=False), place, problems)


def check_has_rows(table: Table, problems: Problems) -> None:
    """Stop if the table has no rows."""
    if table.rows:
        return
    problems.stop_if_any()  # they may be the reason that no row is left
    raise Mistake.at(
        table.place,
        "there are no items here, at most column names. Add a row for each.",
    )
