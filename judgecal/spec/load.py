"""The path from a YAML file to a `Spec`. Every mistake is collected on the way and reported at the end."""

import re
from typing import NamedTuple

from judgecal.errors import Mistake, Problems
from judgecal.model import UNSURE, Judge, Layout, Rows, Spec, voters
from judgecal.project import Project, shown
from judgecal.spec.criteria import parse_criterion
from judgecal.spec.gates import Setup, parse_gates
from judgecal.spec.items import has_split
from judgecal.spec.judges import parse_judges
from judgecal.spec.located import Map
from judgecal.spec.material import Material, check_labels, parse_segments, read_material
from judgecal.spec.probes import parse_probes
from judgecal.spec.schema import check_filled_in, validate
from judgecal.spec.yamlfile import read_yaml
from judgecal.text import suggest

_DAYS = {"day": 1, "week": 7, "month": 30}


class Overrides(NamedTuple):
    """What the command line changes."""

    judge: str | None = None
    model: str | None = None
    trials: int | None = None
    labelling: bool = False  # labels are about to be added, so having too few is no mistake


def _candidate(
    document: Map, judges: dict[str, Judge], chosen: str | None, problems: Problems
) -> Judge | None:
    for name, place in ((document.get("candidate"), document.at("candidate")), (chosen, document.place)):
        if name is not None and name not in document["judges"].lines:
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
    check_filled_in(document)
    spoilt = validate(document, problems)
    criteria = []
    for name, entry in document.get("criteria", {}).items():
        if entry.lost("scale"):
            continue
        with problems.collecting(entry.at("scale")):
            criteria.append(parse_criterion(name, entry, problems))
            if "unsure" in document and criteria[-1].scale.read(UNSURE):
                problems.add(
                    entry.at("scale"),
                    "with 'unsure: ask a person', no category can be called unsure. Rename it.",
                )
    material, rows = Material(criteria, None, Layout(), (), ()), Rows()
    readable = criteria and len(criteria) == len(document["criteria"].lines)
    if "items" in document and readable and not spoilt & {"items", "columns", "humans", "cases"}:
        with problems.collecting(document.at("items")):
            material, rows = read_material(document, project, criteria, problems)
    if material.table and not overrides.labelling:
        check_labels(document, material, material.table, problems)
    judges = parse_judges(document, overrides.model, material, problems) if "judges" in document else {}
    candidate = _candidate(document, judges, overrides.judge, problems) if judges else None
    segments = parse_segments(document, material, problems)
    probes = parse_probes(document, list(judges.values()), material, problems)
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
        files=tuple(material.files),
    )
