"""Rows become drafts of items, with their labels kept apart from their fields."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item, Layout
from judgecal.core.labels import Criterion, fold, off_scale
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.dataset.identity import Draft, Identities
from judgecal.dataset.sources import note_id
from judgecal.files.cells import cell_problem, is_cell_error
from judgecal.files.rows import Row, Table

BLANK = ("", "null", "~")
SIDES = {"dev": False, "holdout": True}


def column_for(
    name: str, criterion: Criterion, alone: bool, table: Table
) -> str | None:
    """The field that holds `name` for a criterion: `name.criterion`, or plain `name` if it is alone."""
    choices = [f"{name}.{criterion.name}", *([name] if alone else [])]
    return next(
        (column for column in map(field_name, choices) if column in table.columns), None
    )


def _report_cell_error(
    place: Place, name: str, text: str, layout: Layout, problems: Problems
) -> None:
    problem = f"under '{layout.written.get(name, name)}', {cell_problem(text)}"
    problems.add(place, problem, "an error in a cell")


def check_cells(
    items: Sequence[Item], names: Iterable[str], layout: Layout, problems: Problems
) -> None:
    """A spreadsheet's error must not pass for the id or the text of a labelled item."""
    for name in names:
        for item in items:
            text = item.fields.get(name, "")
            if (
                text.startswith("#")
                and is_cell_error(text)
                and any(item.labels.values())
            ):
                _report_cell_error(item.place, name, text, layout, problems)


def _labels(
    row: Row, criteria: Sequence[Criterion], layout: Layout, problems: Problems
) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = {}
    for criterion in criteria:
        given = labels[criterion.name] = {}
        for person, column in layout.people.get(criterion.name, {}).items():
            text = row.cells.get(column, "")
            if label := criterion.scale.read(text):
                given[person] = label
            elif is_cell_error(text):
                _report_cell_error(row.at(column), column, text, layout, problems)
            elif fold(text) not in BLANK:
                problem = (
                    f"under '{layout.written.get(column, person)}',"
                    f" {off_scale(text, criterion.name, criterion.scale)}"
                )
                problems.add(
                    row.at(column),
                    f"{problem} Leave it blank if nobody has decided.",
                    "an unknown label",
                )
    return labels


def check_label_keys(table: Table, layout: Layout, problems: Problems) -> None:
    """An item that says `humna: fail` would otherwise pass for one that nobody has labelled."""
    for column in {
        column for people in layout.people.values() for column in people.values()
    }:
        alike = [
            name
            for name in table.columns.keys() - layout.hidden
            if abs(len(name) - len(column)) < 2
        ]
        for name in get_close_matches(column, alike, cutoff=0.75):
            rows = [row for row in table.rows if name in row.cells]
            if name.isalpha() and not any(column in row.cells for row in rows):
                for row in rows:
                    problem = (
                        f"'{table.columns[name]}' is not read as a label. Did you mean"
                        f" '{column}'?"
                    )
                    problems.add(row.at(name), problem, "a misspelt label key")


def _shared(
    case: str, place: Place, layout: Layout, problems: Problems
) -> Mapping[str, str]:
    if layout.cases is None or not case:
        return {}
    if fold(case) not in layout.cases:
        problem = (
            f"there is no case called '{excerpt(case)}'. {suggest(case, layout.cases)}"
        )
        problems.add(place, problem, "an unknown case")
    return layout.cases.get(fold(case), {})


def keeps_its_meaning(name: str, columns: Mapping[str, str]) -> bool:
    """After `columns: {case: id}`, the file's `id` column is no longer the id."""
    return name in columns or name not in columns.values()


def has_ids(layout: Layout) -> bool:
    return keeps_its_meaning("id", layout.columns)


def _side(
    row: Row, draft: Draft, sides: dict[str, tuple[bool, Place]], problems: Problems
) -> bool | None:
    text = row.cells.get("split", "")
    side = SIDES.get(fold(text))
    if side is None:
        if any(draft.labels.values()) or text.strip():
            problem = (
                f"'split' must be dev or holdout, not '{excerpt(text)}'. If it means"
                " something else, give it another name: columns: {part: split}"
            )
            problems.add(row.at("split"), problem, "an unknown split")
    elif draft.case and sides.setdefault(draft.case, (side, row.place))[0] != side:
        problem = (
            f"the case '{excerpt(draft.case)}' is on the other side of the split in"
            f" {sides[draft.case][1]}."
        )
        problems.add(
            row.place, f"{problem} Keep each case on one side.", "a case on both sides"
        )
    return side


def make_drafts(
    table: Table, criteria: Sequence[Criterion], layout: Layout, problems: Problems
) -> list[Draft]:
    seen: dict[str, Place] = {}
    sides: dict[str, tuple[bool, Place]] = {}
    with_ids = has_ids(layout)
    drafts = []
    for row in table.rows:
        cells = row.cells
        case = cells.get("case", "").strip()
        fields = {
            name: text for name, text in cells.items() if name not in layout.hidden
        }
        for name, text in _shared(case, row.at("case"), layout, problems).items():
            fields[name] = fields.get(name) or text
        draft = Draft(
            place=row.place,
            cells=cells,
            fields=fields,
            labels=_labels(row, criteria, layout, problems),
        )
        draft.case = case and fold(case)
        draft.id = cells.get("id", "").strip() if with_ids else ""
        if draft.id:
            note_id(seen, draft.id, row.at("id"), problems)
        if layout.has_split:
            draft.side = _side(row, draft, sides, problems)
        drafts.append(draft)
    return drafts


def make_items(drafts: Sequence[Draft], identities: Identities) -> list[Item]:
    for draft in drafts:
        identities.recognise(draft)
    return identities.items(drafts)
