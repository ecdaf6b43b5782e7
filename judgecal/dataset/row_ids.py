"""Checks that the rows of a file have different ids, and joins files on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import fold
from judgecal.core.layout import FileShape
from judgecal.core.text import count, excerpt, field_name
from judgecal.dataset.derived_columns import without_quotes
from judgecal.dataset.panels import HUMAN
from judgecal.dataset.row_groups import rows_by
from judgecal.files.rows import Row, Table

_CELL_EXCERPT_LENGTH = 30


class Joining(NamedTuple):
    """One of the files to join."""

    table: Table
    leaves_out_repeats: bool  # the rows of an id that it has more than once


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
            " If the id names a question that rows share, add: columns: {case: id}. If"
            " each row is one person's label, name the column that says whose:"
            " columns: {rater: COLUMN}"
        )
    problems.add(
        place,
        f"the id '{excerpt(row_id)}' is repeated from {id_places[row_id]}. {advice}",
        kind="a repeated id",
    )


def join_on_id(
    files: Sequence[Joining], shape: FileShape, problems: Problems
) -> JoinedTable:
    """Merge the rows that have the same id. A row that only one file has is kept."""
    first, *others = [file.table for file in files]
    if not others:
        return JoinedTable(first, unmatched=0)
    joined, *other_rows = [_rows_by_id(file, shape, problems) for file in files]
    problems.stop_if_any()

    in_every_file = set(joined).intersection(*other_rows)
    # Files with the same columns, such as one for each week, need share no id.
    are_alike = all(table.columns.keys() == first.columns.keys() for table in others)
    columns = first.columns
    repeated = first.repeated.union(*(table.repeated for table in others))
    for table, rows in zip(others, other_rows, strict=True):
        if not are_alike and joined.keys().isdisjoint(rows):
            example = excerpt(next(iter(rows), ""))
            first_example = excerpt(next(iter(joined), ""))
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

    table = Table(first.place, columns, list(joined.values()), repeated=repeated)
    if are_alike:
        return JoinedTable(table, unmatched=0)
    return JoinedTable(table, unmatched=len(joined) - len(in_every_file))


def _rows_by_id(file: Joining, shape: FileShape, problems: Problems) -> dict[str, Row]:
    table = file.table
    if "id" not in table.columns:
        raise Mistake.at(
            table.place,
            "files are joined on id, and this one has no such column. Name the column"
            " that it shares with the others, as in: columns: {id: ticket}",
        )
    groups = rows_by(table.rows, ["id"])
    without_id = groups.pop(("",), [])

    rows = {}
    left_out = len(without_id)
    for (row_id,), group in groups.items():
        if len(group) > 1 and file.leaves_out_repeats:
            left_out += len(group)
        elif len(group) == 1 or _are_interchangeable(group, shape):
            rows.update(_numbered(row_id, group))
        else:
            _report_repeats(row_id, group, problems)

    if not file.leaves_out_repeats:
        for row in without_id:
            problem = "this row has no id, so it cannot be joined. Give it one."
            problems.add(row.place, problem, kind="no id")
    elif left_out:
        rows_are = count(left_out, "row is", "rows are")
        problems.warn(table.place, f"{rows_are} left out for a repeated or missing id.")
    return rows


def _are_interchangeable(rows: Sequence[Row], shape: FileShape) -> bool:
    """Whether rows have the same texts and ratings, so that any pairing will do."""
    ratings = tuple(map(field_name, (HUMAN, *shape.people, *shape.verdicts)))
    names = set(GRADED_FIELDS)
    for row in rows:
        names.update(name for name in row.cells if name.startswith(ratings))
    for name in names:
        if len({fold(row.cells.get(name, "")) for row in rows}) > 1:
            return False
    # Without a rating, they may differ in whatever the file is joined for.
    return not names <= set(GRADED_FIELDS)


def _numbered(row_id: str, rows: Sequence[Row]) -> dict[str, Row]:
    by_id = {row_id: rows[0]}
    for number, row in enumerate(rows[1:], start=2):
        row.cells["id"] = f"{row_id} ({number})"
        by_id[row.cells["id"]] = row
    return by_id


def _report_repeats(row_id: str, rows: Sequence[Row], problems: Problems) -> None:
    for row in rows[1:]:
        problems.add(
            row.place,
            f"the id '{excerpt(row_id)}' is repeated from {rows[0].place}, so it is not"
            " known which row to join. Give each item its own id, or join on several"
            " columns: columns: {id: [FIRST, SECOND]}. To do without such rows, add"
            " 'repeated_ids: leave out' to this file.",
            kind="a repeated id",
        )


def _differ(cell: str, other: str) -> bool:
    return fold(without_quotes(cell)) != fold(without_quotes(other))


def _merge(row: Row, *, into: Row, table: Table, problems: Problems) -> None:
    """Fill another row's blanks from a row of `table`, and report where they differ."""
    for column, cell in row.cells.items():
        earlier = into.cells.get(column, "")
        if not earlier.strip():
            into.cells[column] = cell
        elif cell != earlier and cell.strip() and _differ(cell, earlier):
            heading = table.columns[column]
            _report_difference(row, into, column, heading=heading, problems=problems)


def _report_difference(
    row: Row, earlier: Row, column: str, *, heading: str, problems: Problems
) -> None:
    if column in GRADED_FIELDS:
        problems.add(
            row.place,
            f"'{heading}' is not as in {earlier.place}, which has the same id. If each"
            " file numbers its own rows, join them on their text, as in:"
            f" columns: {{id: [id, {heading}]}}. Otherwise make them the same.",
            kind="another text under one id",
        )
        return
    here = excerpt(row.cells[column], _CELL_EXCERPT_LENGTH)
    there = excerpt(earlier.cells[column], _CELL_EXCERPT_LENGTH)
    file = Path(row.place.file).name
    problems.add(
        row.place,
        f"'{heading}' is '{here}' here but '{there}' in {earlier.place}. Make them the"
        " same, or if they mean different things rename one for its file alone:"
        f" {{file: {file}, columns: {{NEW_NAME: {heading}}}}}",
        kind="a value that differs between the files",
    )
