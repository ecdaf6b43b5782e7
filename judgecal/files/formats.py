"""Any file of rows, read the same way."""

from collections.abc import Collection
from pathlib import Path

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import shown
from judgecal.files.csvfile import read_csv
from judgecal.files.jsonfile import read_json, read_json_lines
from judgecal.files.opening import check_file
from judgecal.files.rows import Table, from_yaml, the_list
from judgecal.files.workbooks import read_workbook
from judgecal.files.yamlfile import read_yaml

__all__ = ["USUAL_COLUMNS", "Table", "check_has_rows", "read_table"]

USUAL_COLUMNS = frozenset({"id", "case", "question", "answer", "human", "judge"})


def read_table(
    path: Path,
    problems: Problems,
    wanted: Collection[str] = USUAL_COLUMNS,
    sheet: str | None = None,
    named_at: Place | None = None,
) -> Table:
    """Read a file of rows. `wanted` names columns to look for, which tells the header from a title."""
    check_file(path, limits.TABLE_BYTES, named_at)
    file, ending = shown(path), path.suffix.casefold()
    if ending in (".xlsx", ".xlsm"):
        return read_workbook(path, sheet, wanted, problems)
    if sheet is not None:
        raise Mistake(
            f"{named_at or file}: only an Excel workbook has sheets. Leave out the"
            f" sheet '{sheet}'."
        )
    if ending in (".csv", ".tsv", ".txt"):
        return read_csv(path, wanted, problems)
    if ending in (".yaml", ".yml"):
        return from_yaml(the_list(read_yaml(path, problems), file), problems)
    if ending == ".json":
        return read_json(path, problems)
    if ending in (".jsonl", ".ndjson"):
        return read_json_lines(path, problems)
    raise Mistake(
        f"{file}: judgecal reads files that end in .csv, .tsv, .xlsx, .json, .jsonl or"
        " .yaml. Save this as one of those."
    )


def check_has_rows(table: Table, problems: Problems) -> None:
    if not table.rows:
        problems.stop_if_any()
        raise Mistake(
            f"{table.place}: there are no items here, at most column names. Add a row"
            " for each."
        )
