"""Checks that the rows of a file have different ids, and joins files on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.labels import fold
from judgecal.core.text import excerpt
from judgecal.files.rows import Row, Table

_CELL_EXCERPT_LENGTH = 30


class JoinedTable(NamedTuple):
    """The rows of several files as one table."""

    table: Table
    unmatched: int  # how many ids some of the files lack


def note_id(
    row_id: str, place: Place, id_places: dict[str, Place], problems: Problems
) -> None:
    """Add an id to `id_places`, or report that it is there already."""
    if row_id not in id_places:
        id_places[row_id] = place
        return
    advice = "Give each item its own id."
    if place.is_row:
        advice += (
            " If the id names a question that rows share, add: columns: {case: id}"
        )
    problems.add(
        place,
        f"the id '{excerpt(row_id)}' is repeated from {id_places[row_id]}. {advice}",
        kind="a repeated id",
    )


def join_on_id(tables: Sequence[Table], problems: Problems) -> JoinedTable:
    """Merge the rows that have the same id. A row that only one file has is kept."""
    first, *others = tables
    if not others:
        return JoinedTable(first, unmatched=0)
    joined = _rows_by_id(first, problems)
    other_rows = [_rows_by_id(table, problems) for table in others]
    problems.stop_if_any()

    in_every_file = set(joined).intersection(*other_rows)
    columns = first.columns
    for table, rows in zip(others, other_rows, strict=True):
        if joined.keys().isdisjoint(rows):
            example = excerpt(next(iter(rows)))
            first_example = excerpt(next(iter(joined)))
            raise Mistake.at(
                table.place,
                f"no id here (such as '{example}') is in {first.place.file} (such as"
                f" '{first_example}'), so nothing can be joined. Use a column that the"
                " files share, as in: columns: {id: ticket}",
            )
        for row_id, row in rows.items():
            if row_id in joined:
                _merge(row, into=joined[row_id], table=table, problems=problems)
            else:
                joined[row_id] = row
        columns = table.columns | columns

    return JoinedTable(
        Table(first.place, columns, list(joined.values())),
        unmatched=len(joined) - len(in_every_file),
    )


def _rows_by_id(table: Table, problems: Problems) -> dict[str, Row]:
    if "id" not in table.columns:
        raise Mistake.at(
            table.place,
            "files are joined on id, and this one has no such column. Name the column"
            " that it shares with the others, as in: columns: {id: ticket}",
        )
    id_places: dict[str, Place] = {}
    rows = {}
    for row in table.rows:
        if row_id := row.cells.get("id", "").strip():
            note_id(row_id, row.place, id_places, problems)
            rows[row_id] = row
        else:
            problem = "this row has no id, so it cannot be joined. Give it one."
            problems.add(row.place, problem, kind="no id")
    return rows


def _merge(row: Row, *, into: Row, table: Table, problems: Problems) -> None:
    """Fill another row's blanks from a row of `table`, and report where they differ."""
    for column, cell in row.cells.items():
        earlier = into.cells.get(column, "")
        if not earlier.strip():
            into.cells[column] = cell
        elif cell != earlier and cell.strip() and fold(cell) != fold(earlier):
            header = table.columns[column]
            here = excerpt(cell, _CELL_EXCERPT_LENGTH)
            there = excerpt(earlier, _CELL_EXCERPT_LENGTH)
            file = Path(row.place.file).name
            problems.add(
                row.place,
                f"'{header}' is '{here}' here but '{there}' in {into.place}. Make them"
                " the same, or if they mean different things rename one for its file"
                f" alone: {{file: {file}, columns: {{NEW_NAME: {header}}}}}",
                kind="a value that differs between the files",
            )
