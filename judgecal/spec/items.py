"""Rows become items: an id, a case, a side of the split, and labels kept apart from the fields."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from judgecal.errors import Place, Problems
from judgecal.model import ANSWER_FIELDS, BY_ROW, GRADED_FIELDS, Criterion, Item, Layout, fold
from judgecal.spec.criteria import off_scale
from judgecal.spec.rows import Row, Table
from judgecal.spec.sources import note_id
from judgecal.text import chance, excerpt, field_name, fingerprint, suggest

BLANK = ("", "null", "~")
SIDES = {"dev": False, "holdout": True}
UNASSIGNED_HOLDOUT = 0.4  # the share of rows that go to the holdout when their `split` is not given


def column_for(name: str, criterion: Criterion, alone: bool, table: Table) -> str | None:
    """The field that holds `name` for a criterion: `name.criterion`, or plain `name` if it is alone."""
    choices = [f"{name}.{criterion.name}", *([name] if alone else [])]
    return next((column for column in map(field_name, choices) if column in table.columns), None)


def _graded_text(fields: Mapping[str, str], layout: Layout) -> list[str]:
    """What a label is about. It names the item, so a column added for notes or segments must not change it.

    That is the question, context and answer. Where those are missing, it is also what the first prompt shows,
    or else the longer texts.
    """
    usual = [" ".join(fields.get(name, "").split()) for name in GRADED_FIELDS]
    has_answer = any(name in fields for name in ANSWER_FIELDS)
    if has_answer and any(usual[:2]):
        return usual
    if layout.graded:
        return usual + [" ".join(fields.get(name, "").split()) for name in layout.graded]
    if has_answer and len(" ".join(usual).split()) > 2:
        return usual
    others = sorted(fields.keys() - layout.verdicts - layout.segments - set(GRADED_FIELDS))
    prose = [" ".join(words) for name in others if len(words := fields[name].split()) > 2]
    return usual + prose if has_answer or prose or any(usual) else []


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
            elif fold(text) not in BLANK:
                problem = (
                    f"under '{layout.written.get(column, person)}',"
                    f" {off_scale(text, criterion.name, criterion.scale)}"
                )
                problems.add(
                    row.at(column), f"{problem} Leave it blank if nobody has decided.", "an unknown label"
                )
    return labels


def check_label_keys(table: Table, layout: Layout, problems: Problems) -> None:
    """An item that says `humna: fail` would otherwise pass for one that nobody has labelled."""
    for column in {column for people in layout.people.values() for column in people.values()}:
        alike = [name for name in table.columns.keys() - layout.hidden if abs(len(name) - len(column)) < 2]
        for name in get_close_matches(column, alike, cutoff=0.75):
            rows = [row for row in table.rows if name in row.cells]
            if name.isalpha() and not any(column in row.cells for row in rows):
                for row in rows:
                    problem = f"'{table.columns[name]}' is not read as a label. Did you mean '{column}'?"
                    problems.add(row.at(name), problem, "a misspelt label key")


def _shared(case: str, place: Place, layout: Layout, problems: Problems) -> Mapping[str, str]:
    if layout.cases is None or not case:
        return {}
    if fold(case) not in layout.cases:
        problem = f"there is no case called '{excerpt(case)}'. {suggest(case, layout.cases)}"
        problems.add(place, problem, "an unknown case")
    return layout.cases.get(fold(case), {})


def make_items(
    table: Table, criteria: Sequence[Criterion], layout: Layout, problems: Problems
) -> Iterator[Item]:
    seen: dict[str, Place] = {}
    copies: Counter[str] = Counter()
    sides: dict[str, tuple[bool, Place]] = {}
    has_ids, is_split = _keeps_its_meaning("id", layout), has_split(table, layout)
    for row in table.rows:
        place, cells = row
        case, written_id = cells.get("case", "").strip(), cells.get("id", "").strip() if has_ids else ""
        fields = {name: text for name, text in cells.items() if name not in layout.hidden}
        for name, text in _shared(case, row.at("case"), layout, problems).items():
            fields[name] = fields.get(name) or text
        graded = _graded_text(fields, layout)
        mark = fingerprint(*graded or [written_id]) if graded or written_id else f"{BY_ROW}{place.line}"
        if name := written_id:
            note_id(seen, name, row.at("id"), problems)
        else:
            copies[mark] += 1
            name = mark if copies[mark] == 1 else f"{mark}-{copies[mark]}"
        group = fold(case) or written_id or mark
        labels = _labels(row, criteria, layout, problems)
        holdout = layout.holdout is not None and chance(group) < layout.holdout
        if is_split:
            holdout = _side(row, group, any(labels.values()), sides, problems)
        yield Item(name, f"case {group}" if case else name, fields, labels, mark, place, holdout)


def _keeps_its_meaning(name: str, layout: Layout) -> bool:
    """After `columns: {case: id}`, the file's `id` column is no longer the id."""
    return name in layout.columns or name not in layout.columns.values()


def has_split(table: Table, layout: Layout) -> bool:
    return layout.holdout is None and "split" in table.columns and _keeps_its_meaning("split", layout)


def _side(
    row: Row, case: str, labelled: bool, sides: dict[str, tuple[bool, Place]], problems: Problems
) -> bool:
    text = row.cells.get("split", "")
    side = SIDES.get(fold(text))
    if side is None:
        if labelled or text.strip():
            problem = (
                f"'split' must be dev or holdout, not '{excerpt(text)}'. If it means something else,"
                " give it another name: columns: {part: split}"
            )
            problems.add(row.at("split"), problem, "an unknown split")
        return sides.get(case, (chance(case) < UNASSIGNED_HOLDOUT,))[0]
    if sides.setdefault(case, (side, row.place))[0] != side:
        problem = f"the case '{excerpt(case)}' is on the other side of the split in {sides[case][1]}."
        problems.add(row.place, f"{problem} Keep each case on one side.", "a case on both sides")
    return side
