"""New answers from a file, read as the spec's own items are. Labels in that file are ignored."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core import limits
from judgecal.core.errors import Problems
from judgecal.core.items import Item, Layout
from judgecal.core.labels import fold
from judgecal.core.spec import Spec
from judgecal.core.text import listing
from judgecal.dataset.drafts import make_drafts, make_items
from judgecal.dataset.identity import Identities, case_of
from judgecal.dataset.past import Past
from judgecal.dataset.sources import rename
from judgecal.files.formats import USUAL_COLUMNS, check_has_rows, read_table


class Written(NamedTuple):
    """The file as the user wrote it."""

    columns: list[str]
    rows: list[tuple[str, ...]]
    separator: str
    is_workbook: bool


def load_answers(
    spec: Spec, path: Path, sheet: str | None, needed: Sequence[str]
) -> tuple[Written, list[Item]]:
    """The file, and an item for each of its rows."""
    return read_answers(spec.layout, path, sheet, needed, spec.segments)


def read_answers(
    layout: Layout,
    path: Path,
    sheet: str | None,
    needed: Sequence[str] = (),
    segments: Sequence[str] = (),
) -> tuple[Written, list[Item]]:
    problems = Problems()
    table = read_table(
        path, problems, {*USUAL_COLUMNS, *needed, *layout.columns.values()}, sheet
    )
    check_has_rows(table, problems)
    rows = [
        tuple(cells.get(name, "") for name in table.columns) for _, cells in table.rows
    ]
    written = Written(
        list(table.columns.values()), rows, table.separator, table.sheet is not None
    )
    rename(table, layout.columns)
    table.columns.pop("split", None)
    cases: dict[str, Mapping[str, str]] = (
        dict(layout.cases or {}) if "case" in table.columns else {}
    )
    lacking = [name for name in needed if name not in table.columns]
    if missing := [
        name for name in lacking if not any(name in fields for fields in cases.values())
    ]:
        names = listing(f"'{layout.written.get(name, name)}'" for name in missing)
        shared = any(
            name in fields
            for name in missing
            for fields in (layout.cases or {}).values()
        )
        problems.add(
            table.place,
            f"the judge needs {names}, which this file lacks. Its columns are"
            f" {listing(written.columns)}. "
            + (
                "Add a 'case' column that names the spec's cases."
                if shared
                else "Add or rename a column."
            ),
        )
    for name in segments:
        if (
            len({fold(cells.get(name, "")) for _, cells in table.rows})
            > limits.SEGMENT_VALUES
        ):
            problem = (
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values"
                " for a segment."
            )
            problems.add(
                table.place, f"{problem} Group them, or take it out of 'segments'."
            )
    if not lacking:  # rows that bring every field themselves may name cases that the spec does not have
        cases = {fold(cells.get("case", "")): {} for _, cells in table.rows} | cases
    layout = replace(
        layout, cases=layout.cases and cases, holdout=None, has_split=False
    )
    drafts = make_drafts(table, (), layout, problems)
    problems.stop_if_any()
    items = make_items(drafts, Identities(layout, Past()))
    return written, [_in_its_own_case(item) if item.copy_of else item for item in items]


def _in_its_own_case(item: Item) -> Item:
    """A stock answer that is given often is no sign that the customers who got it belong together."""
    return replace(item, case=case_of(fold(item.fields.get("case", "")), item.id))
