"""The gate: bars that the author wrote, or that the spec's purpose supplies."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from judgecal.core.bars import Bar
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion, fold
from judgecal.core.shares import parse_share
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map, Seq
from judgecal.measures.metric_kinds import Coefficient
from judgecal.measures.metrics import METRICS, is_on_agreement
from judgecal.measures.probes import PROBES
from judgecal.measures.requirements import Requirement, Setup, first_unmet

COEFFICIENTS = [n for n, m in METRICS.items() if isinstance(m, Coefficient)]
_CEILINGS = (*(n for n, m in METRICS.items() if not m.higher_is_better), *PROBES)
_FLOOR, _CEILING = r"at least|>=|\u2265", r"at most|<=|\u2264"

# Bars that cannot be measured on a criterion are left out, so each purpose lists them all.
_PURPOSES: dict[str, dict[str, float | None]] = {
    "release gate": {
        "kappa": 0.8,
        "within_one": 0.9,
        "fails_caught": 0.9,
        "order_flips": 0.1,
        "unstable": 0.1,
    },
    "regression signal": {
        "kappa": 0.6,
        "order_flips": 0.2,
        "unstable": 0.1,
        "drift": None,
    },
    "triage filter": {"fails_caught": 0.95, "passes_kept": 0.5},
}
_UNSTABLE_ON_A_RANGE = (
    0.3  # trials one point apart are common there, and do little harm
)
_COVERAGE = 0.8


class GateSetup(NamedTuple):
    """What decides whether a bar can be measured."""

    candidate: Judge
    unsure: bool
    probes: Collection[str]


def _threshold(metric: str, text: str, place: Place) -> float | None:
    words, at_least = fold(text), metric not in _CEILINGS
    if metric in (*PROBES, "drift") and words in ("not detected", "none", "no"):
        return None
    if metric == "drift":
        raise Mistake(f"{place}: 'drift' takes no number. Write 'drift: not detected'.")
    right, wrong = (_FLOOR, _CEILING) if at_least else (_CEILING, _FLOOR)
    direction, number = right.split("|")[0], re.sub(rf"^({right}|{wrong}) ?", "", words)
    if re.match(wrong, words):
        better = "higher" if at_least else "lower"
        raise Mistake(
            f"{place}: this bar points the wrong way: a {better} '{metric}' is better."
            f" Write '{direction} {number}'."
        )
    share = parse_share(number)
    if share is None or not (-1 if metric in COEFFICIENTS else 0) <= share <= 1:
        usual = "0.80" if metric in COEFFICIENTS else "90%" if at_least else "10%"
        hint = ""
        if share and 1 < share <= 100 and "%" not in number:
            hint = (
                f"Did you mean '{direction}"
                f" {f'{share / 100:.2f}' if metric in COEFFICIENTS else f'{number}%'}'?"
            )
        raise Mistake(
            f"{place}: '{excerpt(text)}' is not a bar for '{metric}'."
            f" {hint or f'Write it like: {direction} {usual}'}"
        )
    if metric == "length" and share < 0.5:
        raise Mistake(
            f"{place}: for 'length', 50% is no lean, so no judge can clear this. Write"
            " it like: at most 65%"
        )
    if share == 1 and not at_least and "%" not in number:
        raise Mistake(
            f"{place}: '{number}' here would mean 100%, which any judge clears. Did you"
            " mean 'at most 1%'?"
        )
    return share


def _requirements(metric: str) -> tuple[Requirement, ...]:
    if metric in PROBES:
        return PROBES[metric].requirements
    return METRICS[metric].requirements if metric in METRICS else ()


def _cannot_measure(
    metric: str, criterion: Criterion, setup: GateSetup, fields: Collection[str]
) -> str | None:
    facts = setup.candidate.facts(criterion)
    unmet = first_unmet(
        _requirements(metric),
        Setup(
            criterion=criterion,
            several_trials=facts.trials > 1,
            both_orders=facts.both_orders,
            unsure=setup.unsure,
            fields=fields,
            probes=setup.probes,
            can_be_probed=facts.can_be_probed,
        ),
    )
    return unmet.problem if unmet else None


def _scope(
    only: Map | None, dataset: Dataset, problems: Problems
) -> tuple[list[Criterion], tuple[tuple[str, str], ...]]:
    """The criteria that a block applies to, and the field values that it is limited to."""
    criteria, values = list(dataset.criteria), []
    for name, value in only.items() if only else ():
        assert only
        field = field_name(name)
        known = {
            fold(item.fields.get(field, ""))
            for item in dataset.items
            if any(item.labels.values())
        }
        names = [criterion.name for criterion in dataset.criteria]
        if field == "criterion" and (value in names or fold(value) not in known):
            criteria = [criterion for criterion in criteria if criterion.name == value]
            if not criteria:
                problems.add(
                    only.at(name),
                    f"there is no criterion called '{value}'. {suggest(value, names)}",
                )
            continue
        if dataset.table and field not in dataset.fields:
            problems.add(
                only.at(name),
                f"no item has a field called '{name}'. {suggest(name, dataset.fields)}",
            )
        elif known and fold(value) not in known:
            hint = suggest(value, sorted(known - {""}))
            problems.add(
                only.at(name), f"no labelled item has '{value}' under '{name}'. {hint}"
            )
        values.append((field, fold(value)))
    return criteria, tuple(values)


def _is_for_another_scale(metric: str, criterion: Criterion) -> bool:
    return any(criterion.scale.kind not in r.scales for r in _requirements(metric))


def _measurable_on(
    criteria: Sequence[Criterion],
    metric: str,
    place: Place,
    dataset: Dataset,
    setup: GateSetup,
    problems: Problems,
) -> list[Criterion]:
    """The criteria that a written bar holds for. It is left off none of them in silence."""
    reasons = {
        criterion: _cannot_measure(metric, criterion, setup, dataset.fields)
        for criterion in criteria
    }
    fitting = [criterion for criterion, reason in reasons.items() if not reason]
    if criteria and not fitting:
        problems.add(place, f"'{metric}' {reasons[criteria[0]]}, or remove this bar.")
        return []
    for criterion, reason in reasons.items():
        narrow = (
            f"move this bar to a block with 'only: {{criterion: {fitting[0].name}}}'"
        )
        if reason and _is_for_another_scale(metric, criterion):
            problem = (
                f"'{metric}' has no meaning on the scale of '{criterion.name}', so it"
                " is no bar there."
            )
            problems.warn(place, f"{problem} If that is what you mean, {narrow}.")
        elif reason:
            problems.add(
                place, f"for '{criterion.name}', '{metric}' {reason}, or {narrow}."
            )
    return fitting


def _written(
    block: Map, dataset: Dataset, setup: GateSetup, problems: Problems
) -> Iterator[tuple[str, Bar]]:
    criteria, only = _scope(block.get("only"), dataset, problems)
    metrics = [key for key in block if key not in ("only", "confirmed")]
    if not metrics and not problems:
        problems.add(
            block.place,
            "this block has no bar. Add one under it, such as 'kappa: at least 0.80'.",
        )
    for metric in metrics:
        with problems.collecting(block.at(metric)):
            threshold = _threshold(metric, block[metric], block.at(metric))
            if only and metric in (*PROBES, "drift"):
                problems.add(
                    block.at(metric),
                    f"'{metric}' is tested on all items. Move it to a block of its"
                    " own.",
                )
            bar = Bar(
                metric,
                threshold,
                metric not in _CEILINGS,
                only,
                block.get("confirmed", False),
            )
            if dataset.table:
                fitting = _measurable_on(
                    criteria, metric, block.at(metric), dataset, setup, problems
                )
                yield from ((criterion.name, bar) for criterion in fitting)


def _default(purpose: str, criterion: Criterion, setup: GateSetup) -> Iterator[Bar]:
    for metric, threshold in _PURPOSES[purpose].items():
        if criterion.scale.ordered:
            metric = "weighted_kappa" if metric == "kappa" else metric
            threshold = _UNSTABLE_ON_A_RANGE if metric == "unstable" else threshold
        # Whether trials and orders were measured differs from judge to judge, so the analysis decides that.
        if metric in ("unstable", "order_flips") or not _cannot_measure(
            metric, criterion, setup, ()
        ):
            yield Bar(metric, threshold, metric not in _CEILINGS, written=False)


def _replaces_the_purpose(bar: Bar, *, purpose_is_written: bool) -> bool:
    """Beside a written purpose, a bar that says nothing of agreement with people only adds to it."""
    return is_on_agreement(bar) if purpose_is_written else not bar.only


def parse_gates(
    document: Map, dataset: Dataset, setup: GateSetup, problems: Problems
) -> dict[str, tuple[Bar, ...]]:
    gate = document.get("gate", ())
    bars: dict[str, list[Bar]] = {criterion.name: [] for criterion in dataset.criteria}
    for block in gate if isinstance(gate, Seq | tuple) else [gate]:
        for name, bar in _written(block, dataset, setup, problems):
            bars[name].append(bar)
    purpose = document.get("purpose", "release gate")
    for criterion in dataset.criteria:
        own = bars[criterion.name]
        replaced = any(
            _replaces_the_purpose(bar, purpose_is_written="purpose" in document)
            for bar in own
        )
        if not replaced and purpose == "triage filter" and not criterion.passing:
            mend = (
                "Choose"
                if criterion.scale.pairwise
                else "Add 'passing' to it, or choose"
            )
            problem = (
                f"a triage filter looks for fails, and '{criterion.name}' has none."
                f" {mend} another purpose."
            )
            problems.add(document.at("purpose"), problem)
        if not replaced:
            written = {bar.metric for bar in own if not bar.only}
            own[:0] = [
                bar
                for bar in _default(purpose, criterion, setup)
                if bar.metric not in written
            ]
        if setup.unsure and not any(
            bar.metric == "coverage" and not bar.only for bar in own
        ):
            own.append(Bar("coverage", _COVERAGE, written=False))
    return {name: tuple(own) for name, own in bars.items()}
