"""The gate in words: what each bar asks for, what was measured, and who set it."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.analysis.results import Check, Report, Result
from judgecal.core.bars import Certainty
from judgecal.core.text import listing
from judgecal.measures.metrics import COVERAGE, METRICS
from judgecal.report.drawing import Gauge, check_gauge
from judgecal.report.figures import (
    DECIMALS,
    WrittenFigure,
    figure,
    number,
    title_of,
    unit_of,
)
from judgecal.report.highlights import Tone, highlight
from judgecal.report.text_table import Badge, TextTable

MISSED = highlight("MISSED", Tone.BAD)

_MOST_EXTRA_DECIMALS = 3
_PURPOSES = {
    "release gate": (
        "A release gate must agree closely with people and let few bad answers through."
    ),
    "regression signal": (
        "A regression signal may be noisier than a release gate, but must hold steady"
        " over time."
    ),
    "triage filter": (
        "A triage filter must catch nearly every fail; false alarms only cost a person"
        " a look."
    ),
}


class GateLine(NamedTuple):
    """One bar, or one minimum that is not met."""

    outcome: Badge
    subject: str
    needs: str
    measured: WrittenFigure | str = ""
    meaning: str = ""
    certainty: Certainty | None = None
    gauge: Gauge | None = None


def scope_of(check: Check) -> str:
    """Which items a bar is limited to, if any. It starts with a space."""
    conditions = []
    for field, value in check.only.items():
        if field == "human":
            conditions.append(f"people say {value}")
        else:
            conditions.append(f"{field} is '{value}'")
    if not conditions:
        return ""
    return f" where {listing(conditions)}"


def subject_of(check: Check) -> str:
    """What a bar is on, such as "kappa where topic is 'refunds'"."""
    subject = title_of(check.metric) + scope_of(check)
    if check.copies_once:
        subject += ", copies counted once"
    if check.not_applicable_at_worst:
        subject += ", N/A as a wrong label"
    return subject


def demand_of(check: Check) -> str:
    """What a bar asks for, such as "at least 90%"."""
    if check.threshold is None:
        return "not detected"
    more_decimals = _decimals_to_be_exact(check.threshold)
    threshold = number(check.threshold, unit_of(check.metric), more_decimals)
    side = "at least" if check.at_least else "at most"
    if check.must_confirm:
        return f"{side} {threshold}, confirmed"
    return f"{side} {threshold}"


def measurement_of(check: Check) -> WrittenFigure | str:
    """What was measured, with enough decimals that a miss never looks like the bar."""
    measured = check.measured
    if check.sets_baseline:
        return "not tested yet: this result sets the baseline"
    if check.threshold is None:
        if measured.why:
            return measured.why
        return "not detected" if check.met else "detected"
    if measured.value is None:
        return f"undefined: {measured.why}"
    more_decimals = 0
    if not check.met:
        more_decimals = _decimals_to_tell_apart(measured.value, check.threshold)
    return figure(measured, unit_of(check.metric), more_decimals)


def _decimals_to_be_exact(threshold: float) -> int:
    for extra in range(_MOST_EXTRA_DECIMALS):
        if round(threshold, DECIMALS + extra) == threshold:
            return extra
    return _MOST_EXTRA_DECIMALS


def _decimals_to_tell_apart(value: float, threshold: float) -> int:
    for extra in range(_MOST_EXTRA_DECIMALS + 1):
        if round(value, DECIMALS + extra) != round(threshold, DECIMALS + extra):
            return extra
    return 0


def _outcome(*, met: bool) -> Badge:
    if met:
        return Badge("met", Tone.GOOD)
    return Badge(MISSED, Tone.BAD)


def _line_of(check: Check) -> GateLine:
    metric = METRICS.get(check.metric)
    return GateLine(
        outcome=_outcome(met=check.met),
        subject=subject_of(check),
        needs=demand_of(check),
        measured=measurement_of(check),
        meaning=metric.meaning if metric else "",
        certainty=None if check.sets_baseline else check.certainty,
        gauge=check_gauge(check),
    )


def lines_of(result: Result) -> list[GateLine]:
    lines = [_line_of(check) for check in result.gate]
    for minimum in result.unmet:
        lines.append(GateLine(_outcome(met=False), subject="minimum", needs=minimum))
    return lines


def as_table(lines: Sequence[GateLine]) -> TextTable:
    table = TextTable(["", "Bar", "Needs", "Measured"])
    for line in lines:
        table.add([line.outcome, line.subject, line.needs, line.measured])
    return table


def source_of_bars(report: Report, result: Result) -> str:
    """Which of one criterion's bars the purpose supplied. Empty if none."""
    defaults = []
    for check in result.gate:
        if not check.written and check.metric != COVERAGE.name:
            defaults.append(title_of(check.metric))
    if not report.purpose or not defaults:
        return ""
    default = f"the default for a {report.purpose}"
    if any(check.written for check in result.gate):
        return f"yours, with {default} on {listing(defaults)}"
    return default


def purpose_of_bars(report: Report, result: Result) -> str:
    """Why the default bars are what they are. Empty if there are none."""
    source = source_of_bars(report, result)
    if not report.purpose or not source:
        return ""
    return f"These bars are {source}. {_PURPOSES[report.purpose]}"
