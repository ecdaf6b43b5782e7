"""The spec's `items`: one table from the rows written out, a file, or several files joined on id."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.items import Rows
from judgecal.core.labels import fold
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.files.cells import cell_problem, is_cell_error
from judgecal.files.formats import USUAL_COLUMNS, check_has_rows, read_table
from judgecal.files.located import Map, Seq, located
from judgecal.files.rows import Row, Table, from_yaml


class Source(NamedTuple):
    table: Table
    rows: Rows
    renames: list[tuple[str, str]]  # (judgecal's name, the file's)
    files: list[Path]
    nested: list[tuple[str, str]]  # (a field, the field that it is part of)


def suggest_field(name: str, known: Collection[str]) -> str:
    parts = [part.strip() for part in name.split(",")]
    if len(parts) > 1 and {*map(field_name, parts)} <= {*map(field_name, known)}:
        return f"For several, write them in brackets: [{', '.join(parts)}]"
    return suggest(name, known)


def no_such_column(name: str, table: Table) -> str:
    return (
        f"the items have no column or field called '{excerpt(name)}'."
        f" {suggest_field(name, table.columns.values())}"
    )


def rename(table: Table, columns: Mapping[str, str]) -> None:
    """Give columns their second names. The first ones stay, so one column can serve twice."""
    pairs = [(new, old) for new, old in columns.items() if old in table.columns]
    table.columns.update({new: new for new, _ in pairs})
    for _, cells in table.rows if pairs else ():
        cells.update([(new, cells.get(old, "")) for new, old in pairs])


def _rename_in(
    tables: list[Table], columns: Map | None, problems: Problems
) -> list[tuple[str, str]]:
    renames = {field_name(new): field_name(old) for new, old in (columns or {}).items()}
    every = tables[0]._replace(
        columns={name: text for table in tables for name, text in table.columns.items()}
    )
    for new, old in (columns or {}).items():
        if columns and field_name(old) not in every.columns:
            hint = (
                " Write judgecal's name first, then your file's."
                if field_name(new) in every.columns and field_name(old) in USUAL_COLUMNS
                else ""
            )
            problems.add(columns.at(new), no_such_column(old, every) + hint)
            tables[0].columns.setdefault(
                field_name(old), old
            )  # so that one slip gives one message
    for table in tables:
        rename(table, renames)
    return list(renames.items())


def note_id(
    seen: dict[str, Place], name: str, place: Place, problems: Problems
) -> None:
    if name in seen:
        advice = "Give each item its own id."
        if place.is_row:
            advice += (
                " If the id names a question that rows share, add: columns: {case: id}"
            )
        problems.add(
            place,
            f"the id '{excerpt(name)}' is repeated from {seen[name]}. {advice}",
            "a repeated id",
        )
    seen.setdefault(name, place)


def _keyed(table: Table, problems: Problems) -> dict[str, Row]:
    if "id" not in table.columns:
        raise Mistake(
            f"{table.place}: files are joined on id, and this one has no such column."
            " Name the column that it shares with the others, as in: columns: {id:"
            " ticket}"
        )
    seen: dict[str, Place] = {}
    for place, cells in table.rows:
        if name := cells.get("id", "").strip():
            note_id(seen, name, place, problems)
        else:
            problems.add(
                place,
                "this row has no id, so it cannot be joined. Give it one.",
                "no id",
            )
    return {row.cells.get("id", "").strip(): row for row in table.rows}


def _join(tables: list[Table], problems: Problems) -> tuple[Table, int]:
    """Every row of every file, merged by id; and how many ids some file lacks."""
    keyed = [_keyed(table, problems) for table in tables]
    problems.stop_if_any()
    joined, columns = dict(keyed[0]), dict(tables[0].columns)
    for table, rows in zip(tables[1:], keyed[1:], strict=True):
        if joined.keys().isdisjoint(rows):
            raise Mistake(
                f"{table.place}: no id here (such as '{excerpt(next(iter(rows)))}') is"
                f" in {tables[0].place.file} (such as '{excerpt(next(iter(joined)))}'),"
                " so nothing can be joined. Use a column that the files share, as in:"
                " columns: {id: ticket}"
            )
        for name, row in rows.items():
            kept = joined.setdefault(name, row)
            for column, cell in row.cells.items():
                earlier = kept.cells.get(column, "")
                if not earlier.strip():
                    kept.cells[column] = cell
                elif cell != earlier and cell.strip() and fold(cell) != fold(earlier):
                    problems.add(
                        row.place,
                        f"'{table.columns[column]}' is '{excerpt(cell, 30)}' here but"
                        f" '{excerpt(earlier, 30)}' in {kept.place}. Make them the"
                        " same, or if they mean different things rename one for its"
                        f" file alone: {{file: {Path(row.place.file).name}, columns:"
                        f" {{NEW_NAME: {table.columns[column]}}}}}",
                        "a value that differs between the files",
                    )
        columns = table.columns | columns
    unmatched = len(joined) - len(set(keyed[0]).intersection(*keyed[1:]))
    return Table(tables[0].place, columns, list(joined.values())), unmatched


def _keep_only(table: Table, only: Map, problems: Problems) -> Table:
    for name, value in only.items():
        column = field_name(name)
        rows = [
            row for row in table.rows if fold(row.cells.get(column, "")) == fold(value)
        ]
        for row in table.rows:
            if is_cell_error(cell := row.cells.get(column, "")):
                problem = f"under '{name}', which 'only' goes by, {cell_problem(cell)}"
                problems.add(row.at(column), problem, "an error in a cell")
        if column not in table.columns:
            problems.add(only.at(name), no_such_column(name, table))
        elif not rows:
            values = {row.cells.get(column, "") for row in table.rows}
            problems.add(
                only.at(name),
                f"no row has '{value}' under '{name}'."
                f" {suggest(value, sorted(values))}",
            )
        else:
            table = table._replace(rows=rows)
    return table


def _nested(table: Table) -> list[tuple[str, str]]:
    """`meta.label` is part of `meta`, whose text holds it too."""
    return [
        (name, parent)
        for name, written in table.columns.items()
        for dot in re.finditer(r"\.", written)
        if (parent := field_name(written[: dot.start()])) in table.columns
    ]


def read_items(
    document: Map, folder: Path, wanted: Collection[str], problems: Problems
) -> Source:
    items: Any = document["items"]
    tables, renames, read = [], [], 0
    files = []
    if is_inline(items):
        tables, read = [from_yaml(items, problems)], len(items)
    nested = [pair for table in tables for pair in _nested(table)]
    for entry in [] if tables else items if isinstance(items, Seq) else [items]:
        options = (
            entry if isinstance(entry, Map) else located(Map, document.at("items"))
        )
        name = entry if isinstance(entry, str) else entry.get("file", "")
        own = {field_name(column) for column in options.get("columns", {}).values()}
        path = folder / name.strip().replace("\\", "/")
        table = read_table(
            path, problems, {*wanted, *own}, options.get("sheet"), options.at("file")
        )
        check_has_rows(table, problems)
        read += len(table.rows)
        nested += _nested(table)
        if "only" in options:
            table = _keep_only(table, options["only"], problems)
        moved = _rename_in([table], options.get("columns"), problems)
        for old in {old for _, old in moved} - {
            new for new, _ in moved
        }:  # frees the name for another file
            table.columns.pop(old, None)
            for row in table.rows:
                row.cells.pop(old, None)
        tables.append(table)
        files.append(path)
        renames += moved
    left_out = read - sum(len(table.rows) for table in tables)
    renames += _rename_in(tables, document.get("columns"), problems)
    table, unmatched = _join(tables, problems) if len(tables) > 1 else (tables[0], 0)
    return Source(
        table,
        Rows(len(table.rows) + left_out, left_out, unmatched),
        renames,
        files,
        nested,
    )


def is_inline(items: Any) -> bool:
    """Whether `items` lists the items themselves, not files."""
    return isinstance(items, Seq) and any(
        isinstance(entry, Map)
        and (
            "file" not in entry
            or not entry.keys() <= {"file", "sheet", "columns", "only"}
        )
        for entry in items
    )
