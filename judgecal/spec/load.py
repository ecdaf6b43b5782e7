"""The path from a YAML file to a `Spec`. Every mistake is collected on the way and reported at the end."""

import re
from typing import NamedTuple

from judgecal.core.errors import Mistake, Problems
from judgecal.core.judge import Judge
from judgecal.core.labels import UNSURE, Criterion
from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.core.text import suggest
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import check_cells
from judgecal.dataset.identity import mark_repeats
from judgecal.dataset.reviews.ledger import OwnItems
from judgecal.dataset.saved_rows import with_current_verdicts
from judgecal.files.located import Map
from judgecal.files.yamlfile import read_yaml
from judgecal.judges.kinds import parse_judges
from judgecal.spec.assembly import assemble
from judgecal.spec.criteria import parse_criterion
from judgecal.spec.enough_labels import check_labels
from judgecal.spec.gates import GateSetup, parse_gates
from judgecal.spec.probe_choice import parse_probes
from judgecal.spec.schema import check_filled_in, validate
from judgecal.spec.segment_choice import parse_segments
from judgecal.store.history_log import reading
from judgecal.store.project import Project

_DAYS = {"day": 1, "week": 7, "month": 30}


class Overrides(NamedTuple):
    """What the command line changes."""

    judge: str | None = None
    model: str | None = None
    trials: int | None = None
    labelling: bool = (
        False  # labels are about to be added, so having too few is no mistake
    )
    watch_verdicts: bool = (
        False  # rows from another file are about to be saved with their verdicts
    )
    keep_labels: bool = (
        False  # the user vouches that labels hold for texts that were edited
    )


class Loaded(NamedTuple):
    spec: Spec
    own: OwnItems


def _candidate(
    document: Map, judges: dict[str, Judge], chosen: str | None, problems: Problems
) -> Judge | None:
    for name, place in (
        (document.get("candidate"), document.at("candidate")),
        (chosen, document.place),
    ):
        if name is not None and name not in document["judges"].lines:
            problems.add(
                place, f"there is no judge called '{name}'. {suggest(name, judges)}"
            )
    return judges.get(chosen or document.get("candidate") or next(reversed(judges), ""))


def _read_document(project: Project, problems: Problems) -> Map:
    document = read_yaml(project.spec, problems)
    if not isinstance(document, Map):
        problems.stop_if_any()
        raise Mistake(
            f"{shown(project.spec)}: this is not a spec, which lists criteria, items"
            " and judges. Run 'judgecal init'."
        )
    check_filled_in(document)
    return document


def _criteria(document: Map, problems: Problems) -> list[Criterion]:
    criteria = []
    for name, entry in document.get("criteria", {}).items():
        if entry.lost("scale"):
            continue
        with problems.collecting(entry.at("scale")):
            criteria.append(parse_criterion(name, entry, problems))
            if "unsure" in document and criteria[-1].scale.read(UNSURE):
                problem = (
                    "with 'unsure: ask a person', no category can be called unsure."
                    " Rename it."
                )
                problems.add(entry.at("scale"), problem)
    return criteria


def load_criteria(project: Project) -> list[Criterion]:
    """Those that can be read, whatever else is wrong with the spec."""
    problems = Problems()
    try:
        document = _read_document(project, problems)
    except Mistake:
        return []
    validate(document, problems)
    return _criteria(document, problems)


def load_spec(project: Project, overrides: Overrides) -> Spec:
    return load(project, overrides).spec


def load(project: Project, overrides: Overrides) -> Loaded:
    with reading(project):
        return _load(project, overrides)


def _load(project: Project, overrides: Overrides) -> Loaded:
    problems = Problems()
    document = _read_document(project, problems)
    spoilt = validate(document, problems)
    criteria = _criteria(document, problems)
    assembled: Assembled | None = None
    readable = criteria and len(criteria) == len(document["criteria"].lines)
    if (
        "items" in document
        and readable
        and not spoilt & {"items", "columns", "humans", "cases"}
    ):
        with problems.collecting(document.at("items")):
            assembled = assemble(
                document, project, criteria, problems, keep_labels=overrides.keep_labels
            )
    if (
        assembled
        and not overrides.labelling
        and not check_labels(document, assembled, problems)
    ):
        with problems.collecting(document.at("items")):
            raise Mistake(*assembled.set_aside)
    dataset = assembled.dataset if assembled else Dataset(criteria)
    trials = overrides.trials or document.get("trials", 3)
    judges = (
        parse_judges(
            document, dataset, problems, trials=trials, model_override=overrides.model
        )
        if "judges" in document
        else {}
    )
    candidate = (
        _candidate(document, judges, overrides.judge, problems) if judges else None
    )
    segments = parse_segments(document, dataset, problems)
    probes = parse_probes(document, list(judges.values()), dataset, problems)
    if trials == 1 and "rewording" in probes:
        problems.add(
            document.at("probes"),
            "the rewording probe is measured against trial noise. Use more trials, or"
            " remove it.",
        )
    gates = {}
    if candidate:
        gates = parse_gates(
            document,
            dataset,
            GateSetup(candidate, "unsure" in document, probes),
            problems,
        )
    scopes = {name for bars in gates.values() for bar in bars for name, _ in bar.only}
    check_cells(dataset.items, sorted(scopes), dataset.layout, problems)
    problems.stop_if_any()
    assert candidate and assembled
    assembled = with_current_verdicts(
        assembled, list(judges.values()), project, watch=overrides.watch_verdicts
    )
    layout = dataset.layout
    age = re.match(
        r"(\d+) *(day|week|month)",
        document.get("recalibrate", {}).get("after", "").lower(),
    )
    defaulted = any(
        not bar.written and bar.metric != "coverage"
        for bars in gates.values()
        for bar in bars
    )
    spec = Spec(
        title=document.get("title", project.name).strip(),
        criteria=tuple(criteria),
        items=tuple(mark_repeats(assembled.dataset.items, layout)),
        judges=tuple(
            dict.fromkeys([*candidate.members, candidate])
            if overrides.judge
            else judges.values()
        ),
        candidate=candidate,
        trials=trials,
        gates=gates,
        layout=layout,
        rows=assembled.rows,
        purpose=document.get("purpose", "release gate") if defaulted else None,
        segments=segments,
        probes=probes,
        unsure="unsure" in document,
        has_holdout=layout.holdout is not None or layout.has_split,
        max_age_days=int(age[1]) * _DAYS[age[2]] if age else None,
        same_model=document.get("recalibrate", {}).get("model_changes", True),
        warnings=(*problems.warnings, *assembled.set_aside),
        files=tuple(assembled.files),
        memory=assembled.memory,
        memory_is_new=assembled.past.lacks(assembled.memory)
        or (overrides.keep_labels and assembled.past.is_format1),
        stale_labels=assembled.stale_labels,
    )
    for criterion in () if overrides.labelling else criteria:
        if not spec.graded(candidate, criterion) and any(
            item.outdated for item in spec.items
        ):
            raise Mistake(*assembled.set_aside)
    return Loaded(spec, assembled.own)
