"""Reading a table from a file of any supported format."""

from collections.abc import Collection
from pathlib import Path

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.csvfile import read_csv
from judgecal.files.jsonfile import read_json, read_json_lines
from judgecal.files.opening import check_file
from judgecal.files.records import from_yaml, list_of_items
from judgecal.files.rows import Table
from judgecal.files.workbooks import read_workbook
from judgecal.files.yamlfile import read_yaml

USUAL_COLUMNS = frozenset({"id", "case", "question", "answer", "human", "judge"})


def read_table(
    path: Path,
    problems: Problems,
    wanted: Collection[str] = USUAL_COLUMNS,
    sheet: str | None = None,
    named_at: Place | None = None,
) -> Table:
    """Read a file of rows, in the format that its ending names.

    `wanted` holds the column names to look for, which tell the header from a title.
    `named_at` is the line of the spec that names the file.
    """
    check_file(path, limits.TABLE_BYTES, named_at)
    file = display_path(path)
    ending = path.suffix.casefold()

    if ending in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(path, sheet=sheet, wanted=wanted, problems=problems)
    if sheet is not None:
        raise Mistake.at(
            named_at or Place(file),
            f"only a workbook has sheets. Leave out the sheet '{sheet}'.",
        )
    if ending in (".csv", ".tsv", ".txt"):
        return read_csv(path, wanted, problems)
    if ending in (".yaml", ".yml"):
        document = read_yaml(path, problems)
        return from_yaml(list_of_items(document, file), problems)
    if ending == ".json":
        return read_json(path, problems)
    if ending in (".jsonl", ".ndjson"):
        return read_json_lines(path, problems)
    raise Mistake.at(
        Place(file),
        "judgecal reads files that end in .csv, .tsv, .xlsx, .json, .jsonl or .yaml."
        " Save this as one of those.",
    )


def check_has_rows(table: Table, problems: Problems) -> None:
    """Stop if the table has no rows."""
    if table.rows:
        return
    problems.stop_if_any()  # they may be the reason that no row is left
    raise Mistake.at(
        table.place,
        "there are no items here, at most column names. Add a row for each.",
    )
