"""The items of a spec with their labels, which is what its judges and gate are checked against."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal import limits
from judgecal.errors import Problems
from judgecal.model import GRADED_FIELDS, Criterion, Item, Layout, Rows, fold
from judgecal.project import Project
from judgecal.spec.items import check_label_keys, column_for, has_split, make_items
from judgecal.spec.located import Map
from judgecal.spec.reviews import apply_actions, read_actions
from judgecal.spec.rows import Table, flatten
from judgecal.spec.shares import parse_share
from judgecal.spec.sources import Source, no_such_column, read_items, suggest_field
from judgecal.spec.tables import USUAL_COLUMNS
from judgecal.spec.templates import fields_in
from judgecal.text import field_name

COLUMN_KEYS = ("verdicts", "swapped", "reasons")


class Material(NamedTuple):
    """What judges are checked against. `table` is None when the items could not be read."""

    criteria: Sequence[Criterion]
    table: Table | None
    layout: Layout
    items: Sequence[Item]
    fields: Collection[str]
    files: Sequence[Path] = ()


def _spelt_out(names: Sequence[str], criteria: Sequence[Criterion]) -> set[str]:
    """Each name as a field, plain and for each criterion."""
    return {field_name(name + end) for name in names for end in ("", *(f".{c.name}" for c in criteria))}


def _verdict_fields(document: Map, criteria: Sequence[Criterion]) -> set[str]:
    entries = document.get("judges", {}).values()
    return _spelt_out(
        [name for entry in entries for key in COLUMN_KEYS for name in entry.get(key, ())], criteria
    )


def _layout(document: Map, criteria: Sequence[Criterion], source: Source, problems: Problems) -> Layout:
    humans, alone = document.get("humans", ["human"]), len(criteria) == 1
    people: dict[str, dict[str, str]] = {criterion.name: {} for criterion in criteria}
    for index, person in enumerate(humans):
        columns = {c.name: column for c in criteria if (column := column_for(person, c, alone, source.table))}
        if person in humans[:index]:
            problems.add(document.at("humans"), f"'{person}' is listed twice. Remove one.")
        elif "humans" in document and not columns:
            problems.add(
                document.at("humans"),
                no_such_column(person if alone else f"{person}.{criteria[0].name}", source.table),
            )
        for name, column in columns.items():
            people[name][person] = column

    def with_other_names(fields: set[str]) -> frozenset[str]:
        taken = {new for new, old in source.renames if new != old}  # these names now hold another column
        pairs = [(new, old) for new, old in source.renames if old not in taken]
        return frozenset(fields.union(*(pair for pair in pairs if fields.intersection(pair))))

    holdout = parse_share(document["holdout"]) if "holdout" in document else None
    if "holdout" in document and not 0 < (holdout or 0) < 1:
        problems.add(
            document.at("holdout"), "'holdout' is a share between 0 and 100%. Write it like: holdout: 40%"
        )
        holdout = None
    cases = {
        fold(name): flatten(fields, document["cases"].at(name), {})
        for name, fields in document.get("cases", {}).items()
    }
    hidden = with_other_names(_spelt_out([*humans, "human"], criteria))
    for name in document.get("cases", {}):
        if labels := hidden.intersection(cases[fold(name)]):
            problems.add(
                document["cases"].at(name),
                f"a case cannot hold the label '{min(labels)}'. Put it on each item.",
            )
    verdicts = with_other_names(_verdict_fields(document, criteria))
    written = source.table.columns | {new: source.table.columns.get(old, old) for new, old in source.renames}
    first: dict[str, str] = next(
        (entry for entry in document.get("judges", {}).values() if "prompt" in entry), {}
    )
    shown = set(fields_in(first.get("system"), first.get("prompt"))).difference(
        hidden, ["expected", *GRADED_FIELDS], *cases.values()
    )
    return Layout(
        columns=dict(source.renames),
        cases=cases if "cases" in document else None,
        people=people,
        hidden=hidden,
        verdicts=verdicts,
        holdout=holdout,
        graded=tuple(sorted(shown)),
        segments=frozenset(map(field_name, document.get("segments", ()))),
        written=written,
    )


def read_material(
    document: Map, project: Project, criteria: Sequence[Criterion], problems: Problems
) -> tuple[Material, Rows]:
    wanted = USUAL_COLUMNS | _spelt_out([*document.get("humans", ["human"])], criteria)
    wanted |= {*map(field_name, document.get("columns", {}).values()), *_verdict_fields(document, criteria)}
    source = read_items(document, project.spec.parent, wanted, problems)
    layout = _layout(document, criteria, source, problems)
    check_label_keys(source.table, layout, problems)
    items = list(make_items(source.table, criteria, layout, problems))
    reviewed = apply_actions(items, read_actions(project.reviews, problems)[0], criteria, layout, problems)
    fields = dict.fromkeys(
        name for part in (source.table.columns, *(layout.cases or {}).values()) for name in part
    )
    shown = [name for name in fields if name not in layout.hidden]
    material = Material(criteria, source.table, layout, reviewed, shown, source.files)
    return material, replace(source.rows, read=source.rows.read + len(reviewed) - len(items))


def check_labels(document: Map, material: Material, table: Table, problems: Problems) -> None:
    """There must be labels, and with a holdout, enough kinds of them on each side."""
    for criterion in material.criteria:
        labels = [(item.holdout, label) for item in material.items if (label := item.human(criterion))]
        column = "human" if len(material.criteria) == 1 else f"human.{criterion.name}"
        if (
            not labels
            and not material.layout.people[criterion.name]
            and not (problems and "humans" in document)
        ):
            problems.add(
                document.at("items"),
                f"{no_such_column(column, table)} Name the column with people's labels, as in "
                f"'columns: {{{column}: COLUMN}}', or add labels with 'judgecal review'.",
            )
        elif not labels:
            if not problems:
                problem = f"no item has a label for '{criterion.name}' that people agree on."
                problems.add(document.at("items"), f"{problem} Fill in '{column}', or run 'judgecal review'.")
        elif material.layout.holdout is not None or has_split(table, material.layout):
            for name, side in (("dev", False), ("holdout", True)):
                kinds = {
                    label in criterion.passing if criterion.passing else label
                    for at, label in labels
                    if at == side
                }
                lacks: dict[object, str] = {
                    (): "no labelled item",
                    (True,): "no failing item",
                    (False,): "no passing item",
                }
                if len(kinds) < 2:
                    problems.add(
                        document.at("holdout" if "holdout" in document else "items"),
                        f"the {name} side has {lacks.get(tuple(kinds), 'only one label')} for"
                        f" '{criterion.name}', so it cannot test a judge. Label more items, change the share,"
                        " or choose sides in a 'split' column.",
                    )


def parse_segments(document: Map, material: Material, problems: Problems) -> tuple[str, ...]:
    for index, name in enumerate(document.get("segments", ()) if material.table else ()):
        place, field = document["segments"].at(index), field_name(name)
        if field not in material.fields:
            problems.add(
                place, f"no item has a field called '{name}'. {suggest_field(name, material.fields)}"
            )
        elif len({fold(item.fields.get(field, "")) for item in material.items}) > limits.SEGMENT_VALUES:
            problems.add(
                place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values. Use a coarser field.",
            )
    return tuple(dict.fromkeys(map(field_name, document.get("segments", ()))))
