"""Reads new answers from a file, in the same way as the spec's own items.

Labels in that file are ignored.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core import limits
from judgecal.core.errors import Problems
from judgecal.core.items import Item
from judgecal.core.labels import fold
from judgecal.core.layout import Layout
from judgecal.core.spec import Spec
from judgecal.core.structure import StructuredCell, as_json, structure_of
from judgecal.core.text import listing
from judgecal.dataset.drafts import make_drafts
from judgecal.dataset.identity import Identities, case_of
from judgecal.dataset.like_the_spec import read_like_the_spec, reshape_like_the_spec
from judgecal.dataset.past import Past
from judgecal.dataset.texts import Fields
from judgecal.files.rows import Table


class WrittenTable(NamedTuple):
    """A file as the user wrote it."""

    columns: list[str]
    rows: list[tuple[str, ...]]
    separator: str
    is_workbook: bool


class AnswerFile(NamedTuple):
    """A file of new answers, and an item for each of its rows."""

    written: WrittenTable
    items: list[Item]


def load_answers(
    spec: Spec, path: Path, sheet: str | None, needed: Sequence[str]
) -> AnswerFile:
    """Read answers that are to be graded. The judge must get the `needed` fields."""
    return read_answers(
        path, spec.layout, sheet=sheet, needed=needed, segments=spec.segments
    )


def answers_in(table: Table, spec: Spec, needed: Sequence[str]) -> AnswerFile:
    """The same for answers that are in no file."""
    return _from_table(
        table, spec.layout, Problems(), needed=needed, segments=spec.segments
    )


def read_answers(
    path: Path,
    layout: Layout,
    *,
    sheet: str | None,
    needed: Sequence[str] = (),
    segments: Sequence[str] = (),
) -> AnswerFile:
    problems = Problems()
    table = read_like_the_spec(
        path, layout, sheet=sheet, needed=needed, problems=problems
    )
    return _from_table(table, layout, problems, needed=needed, segments=segments)


def _from_table(
    table: Table,
    layout: Layout,
    problems: Problems,
    *,
    needed: Sequence[str],
    segments: Sequence[str],
) -> AnswerFile:
    written = _as_written(table)
    rows_read = table.rows
    table = reshape_like_the_spec(table, layout, problems)
    if table.rows is not rows_read:  # they were ratings
        written = _as_written(table)
    table.columns.pop("split", None)

    without_column = [name for name in needed if name not in table.columns]
    missing = without_column
    if "case" in table.columns:
        missing = [name for name in missing if name not in layout.shared_fields]
    if missing:
        explain = _lacks_columns if table.is_file else _lacks_keys
        problems.add(table.place, explain(missing, written, layout))
    _check_segments(segments, table, problems)

    layout = replace(layout, holdout=None, has_split=False)
    if layout.cases and not without_column:
        # Rows that bring every field themselves may name cases that the spec lacks.
        layout = replace(layout, cases=_with_new_cases(layout.cases, table))
    drafts = make_drafts(table, criteria=(), layout=layout, problems=problems)
    problems.stop_if_any()

    items = Identities(layout, Past()).make_items(drafts)
    return AnswerFile(written, list(map(_in_its_own_case, items)))


def _as_written(table: Table) -> WrittenTable:
    rows = []
    for row in table.rows:
        cells = [row.cells.get(name, "") for name in table.columns]
        if StructuredCell in map(type, cells):
            cells = list(map(_with_its_structure, cells))
        rows.append(tuple(cells))
    return WrittenTable(
        columns=list(table.columns.values()),
        rows=rows,
        separator=table.separator,
        is_workbook=table.sheet is not None,
    )


def _with_its_structure(cell: str) -> str:
    """A list or a mapping as JSON, which keeps its entries and its numbers."""
    if isinstance(cell, StructuredCell) and not cell.is_as_typed:
        return as_json(structure_of(cell))
    return cell


def _lacks_columns(
    missing: Sequence[str], written: WrittenTable, layout: Layout
) -> str:
    """The problem with a file that lacks fields which the judge needs."""
    names = listing(f"'{layout.written.get(name, name)}'" for name in missing)
    if set(missing).isdisjoint(layout.shared_fields):
        advice = "Add or rename a column."
    else:
        advice = "Add a 'case' column that names the spec's cases."
    return (
        f"the judge needs {names}, which this file lacks. Its columns are"
        f" {listing(written.columns)}. {advice}"
    )


def _lacks_keys(missing: Sequence[str], written: WrittenTable, layout: Layout) -> str:
    """The same problem, with dicts."""
    names = listing(f"'{layout.written.get(name, name)}'" for name in missing)
    given = listing(f"'{name}'" for name in written.columns) or "nothing"
    problem = f"the judge needs {names}, but was given only {given}."
    if set(missing).isdisjoint(layout.shared_fields):
        return f"{problem} Add or rename a key."
    return f"{problem} Add a key, or a 'case' that names one of the spec's cases."


def _check_segments(segments: Sequence[str], table: Table, problems: Problems) -> None:
    for name in segments:
        cells = {row.cells.get(name, "") for row in table.rows}
        values = set(map(fold, cells))
        if len(values) > limits.SEGMENT_VALUES:
            problems.add(
                table.place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values"
                " for a segment. Group them, or take it out of 'segments'.",
            )


def _with_new_cases(cases: Mapping[str, Fields], table: Table) -> dict[str, Fields]:
    """The spec's cases, and one without fields for each other case in the table."""
    all_cases = dict(cases)
    for row in table.rows:
        all_cases.setdefault(fold(row.cells.get("case", "")), {})
    return all_cases


def _in_its_own_case(item: Item) -> Item:
    """Take a copy out of its original's case.

    That many customers got one stock answer is no sign that they belong together.
    """
    if not item.copy_of:
        return item
    case_cell = fold(item.fields.get("case", ""))
    return replace(item, case=case_of(case_cell, item.id))
