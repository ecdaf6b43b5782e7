"""The path from a YAML file to a `Spec`. Every mistake is collected on the way and reported at the end."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal import limits
from judgecal.errors import Mistake, Problems
from judgecal.model import UNSURE, Criterion, Item, Judge, Layout, Rows, Spec, fold, model_judges, voters
from judgecal.project import Project, shown
from judgecal.spec.criteria import parse_criterion
from judgecal.spec.gates import PAID_PROBES, Setup, parse_gates, parse_share
from judgecal.spec.items import column_for, has_split, make_items
from judgecal.spec.judges import COLUMN_KEYS, Material, check_answers, check_template, parse_judges
from judgecal.spec.reviews import apply_actions, read_actions
from judgecal.spec.schema import validate
from judgecal.spec.sources import Source, no_such_column, read_items, rename
from judgecal.spec.tables import USUAL_COLUMNS, Table, flatten, read_table
from judgecal.spec.yamlfile import Map, read_yaml
from judgecal.text import field_name, listing, suggest

_DAYS = {"day": 1, "week": 7, "month": 30}


class Overrides(NamedTuple):
    """What the command line changes."""

    judge: str | None = None
    model: str | None = None
    trials: int | None = None
    labelling: bool = False  # labels are about to be added, so having too few is no mistake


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
        return frozenset(fields.union(*(pair for pair in source.renames if fields.intersection(pair))))

    holdout = parse_share(document["holdout"]) if "holdout" in document else None
    if "holdout" in document and not 0 < (holdout or 0) < 1:
        problems.add(
            document.at("holdout"), "'holdout' is a share between 0 and 100%. Write it like: holdout: 40%"
        )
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
    return Layout(
        dict(source.renames), cases if "cases" in document else None, people, hidden, verdicts, holdout
    )


def _material(
    document: Map, project: Project, criteria: Sequence[Criterion], problems: Problems
) -> tuple[Material, Rows]:
    wanted = USUAL_COLUMNS | _spelt_out([*document.get("humans", ["human"])], criteria)
    wanted |= {*map(field_name, document.get("columns", {}).values()), *_verdict_fields(document, criteria)}
    source = read_items(document, project.spec.parent, wanted, problems)
    layout = _layout(document, criteria, source, problems)
    items = list(make_items(source.table, criteria, layout, problems))
    reviewed = apply_actions(items, read_actions(project.reviews, problems)[0], criteria, layout, problems)
    fields = dict.fromkeys(
        name for part in (source.table.columns, *(layout.cases or {}).values()) for name in part
    )
    material = Material(
        criteria, source.table, layout, reviewed, [name for name in fields if name not in layout.hidden]
    )
    return material, replace(source.rows, read=source.rows.read + len(reviewed) - len(items))


def _check_labels(document: Map, material: Material, table: Table, problems: Problems) -> None:
    """There must be labels, and with a holdout, enough kinds of them on each side."""
    for criterion in material.criteria:
        labels = [(item.holdout, label) for item in material.items if (label := item.human(criterion))]
        column = "human" if len(material.criteria) == 1 else f"human.{criterion.name}"
        if not labels and not material.layout.people[criterion.name]:
            problems.add(
                document.at("items"),
                f"{no_such_column(column, table)} Name the column with people's labels, as in "
                f"'columns: {{{column}: COLUMN}}', or add labels with 'judgecal review'.",
            )
        elif not labels and not problems:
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


def _segments(document: Map, material: Material, problems: Problems) -> tuple[str, ...]:
    for index, name in enumerate(document.get("segments", ()) if material.table else ()):
        place, field = document["segments"].at(index), field_name(name)
        if field not in material.fields:
            problems.add(place, f"no item has a field called '{name}'. {suggest(name, material.fields)}")
        elif len({fold(item.fields.get(field, "")) for item in material.items}) > limits.SEGMENT_VALUES:
            problems.add(
                place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values. Use a coarser field.",
            )
    return tuple(dict.fromkeys(map(field_name, document.get("segments", ()))))


def _probes(
    document: Map, judges: Sequence[Judge], material: Material, problems: Problems
) -> dict[str, str | None]:
    probes: dict[str, str | None] = {}
    asked = [judge for member in judges for judge in model_judges(member)]
    for index, entry in enumerate(document.get("probes", ())):
        place = document["probes"].at(index)
        for written, text in entry.items() if isinstance(entry, Map) else [(entry, None)]:
            name = field_name(written)
            if name not in PAID_PROBES:
                hint = suggest(written, [probe.replace("_", " ") for probe in PAID_PROBES])
                problems.add(place, f"'{written}' is not a probe to ask for. {hint} The others always run.")
                continue
            probes[name] = text or None
            if name == "rewording" and text:
                check_template(text, place, material, problems)
            for judge in asked if name != "rewording" else ():
                for criterion in material.criteria:
                    check_answers(judge, criterion, f"the {written} probe", place, material, problems)
    if probes and judges and not asked:
        problems.add(
            document.at("probes"), "these probes ask a model, and no judge here has one. Remove this line."
        )
    return probes


def _candidate(
    document: Map, judges: dict[str, Judge], chosen: str | None, problems: Problems
) -> Judge | None:
    for name, place in ((document.get("candidate"), document.at("candidate")), (chosen, document.place)):
        if name is not None and name not in judges:
            problems.add(place, f"there is no judge called '{name}'. {suggest(name, judges)}")
    return judges.get(chosen or document.get("candidate") or next(reversed(judges), ""))


def load_spec(project: Project, overrides: Overrides) -> Spec:
    problems = Problems()
    document = read_yaml(project.spec, problems)
    if not isinstance(document, Map):
        problems.stop_if_any()
        raise Mistake(
            f"{shown(project.spec)}: this is not a spec, which lists criteria, items and judges. Run"
            " 'judgecal init'."
        )
    spoilt = validate(document, problems)
    criteria = []
    for name, entry in document.get("criteria", {}).items():
        with problems.collecting():
            criteria.append(parse_criterion(name, entry, problems))
            if "unsure" in document and criteria[-1].scale.read(UNSURE):
                problems.add(
                    entry.at("scale"),
                    "with 'unsure: ask a person', no category can be called unsure. Rename it.",
                )
    material, rows = Material(criteria, None, Layout(), (), ()), Rows()
    if "items" in document and criteria and not spoilt & {"items", "columns", "humans"}:
        with problems.collecting():
            material, rows = _material(document, project, criteria, problems)
    if material.table and not overrides.labelling:
        _check_labels(document, material, material.table, problems)
    judges = parse_judges(document, overrides.model, material, problems) if "judges" in document else {}
    candidate = _candidate(document, judges, overrides.judge, problems) if judges else None
    segments = _segments(document, material, problems)
    probes = _probes(document, list(judges.values()), material, problems)
    trials = overrides.trials or document.get("trials", 3)
    if trials == 1 and "rewording" in probes:
        problems.add(
            document.at("probes"),
            "the rewording probe is measured against trial noise. Use more trials, or remove it.",
        )
    gates = {}
    if candidate and voters(candidate):
        gates = parse_gates(
            document, material, Setup(candidate, trials, "unsure" in document, probes), problems
        )
    problems.stop_if_any()
    assert candidate and material.table
    age = re.match(r"(\d+) *(day|week|month)", document.get("recalibrate", {}).get("after", "").lower())
    defaulted = any(not bar.written and bar.metric != "coverage" for bars in gates.values() for bar in bars)
    return Spec(
        title=document.get("title", project.name).strip(),
        criteria=tuple(criteria),
        items=tuple(material.items),
        judges=tuple(dict.fromkeys([*voters(candidate), candidate]) if overrides.judge else judges.values()),
        candidate=candidate,
        trials=trials,
        gates=gates,
        layout=material.layout,
        rows=rows,
        purpose=document.get("purpose", "release gate") if defaulted else None,
        segments=segments,
        probes=probes,
        unsure="unsure" in document,
        has_holdout=material.layout.holdout is not None or has_split(material.table, material.layout),
        max_age_days=int(age[1]) * _DAYS[age[2]] if age else None,
        same_model=document.get("recalibrate", {}).get("model_changes", True),
        warnings=tuple(problems.warnings),
    )


def load_answers(
    spec: Spec, path: Path, sheet: str | None, needed: Sequence[str]
) -> tuple[Table, list[Item]]:
    """New answers from a file, read as the spec's own items are. Labels in it are ignored.

    The table keeps the user's own columns, and has a row for each item.
    """
    problems = Problems()
    wanted = {*USUAL_COLUMNS, *needed, *spec.layout.columns.values()}
    table = read_table(path, problems, wanted, sheet)
    own = dict(table.columns)
    rename(table, spec.layout.columns)
    shared = (
        {name for fields in (spec.layout.cases or {}).values() for name in fields}
        if "case" in table.columns
        else set()
    )
    if missing := [name for name in needed if name not in table.columns and name not in shared]:
        names = listing(f"'{spec.layout.columns.get(name, name)}'" for name in missing)
        problems.add(
            table.place,
            f"the judge needs {names}, which this file lacks. Its columns are {listing(own.values())}.",
        )
    if not table.rows and not problems:
        problems.add(table.place, "there are no answers below these column names. Add a row for each.")
    table.columns.pop("split", None)
    # A row that carries the fields of a case itself may name a case that the spec does not have.
    whole = all(name in table.columns for name in needed)
    new_cases = {fold(row.cells.get("case", "")): {} for row in table.rows} if whole else {}  # type: ignore[var-annotated]
    cases = None if spec.layout.cases is None else new_cases | dict(spec.layout.cases)
    items = list(make_items(table, (), replace(spec.layout, cases=cases), problems))
    problems.stop_if_any()
    return table._replace(columns=own), items
