"""The verdict and how sure it is, in words for someone who does not program."""

from judgecal.analysis.results import Check, Doubt, Need, Report, Result
from judgecal.core.bars import DRIFT, Certainty
from judgecal.core.numbers import Unit
from judgecal.core.text import count, listing
from judgecal.measures.metric_kinds import Rate
from judgecal.measures.metrics import FAILS_CAUGHT, METRICS
from judgecal.report.figures import DECIMALS, day_of, number, title_of, unit_of
from judgecal.report.gate_lines import demand_of, scope_of, subject_of
from judgecal.report.highlights import Tone, highlight
from judgecal.report.section import failing_criteria

READY = highlight("READY", Tone.GOOD)
NOT_READY = highlight("NOT READY", Tone.BAD)

_DOUBTS = {
    Doubt.CORRECTED: (
        "it rests on labels that were changed after seeing the judge's verdicts"
    ),
    Doubt.TUNED: (
        "this prompt was written after reports that showed mistakes on these same items"
    ),
    Doubt.WORN: (
        "so many judges have been tested on this holdout that one could pass by luck"
    ),
    Doubt.PEOPLE: (
        "people agree too little with each other for their labels to confirm it"
    ),
    Doubt.DRIFT: (
        "the figures mix earlier items with later ones, on which the judge does worse"
    ),
    Doubt.CUT: (
        "this cut was chosen after reports that showed what each cut does on these same"
        " items"
    ),
    Doubt.SAW_VERDICTS: (
        "people only said whether they agree with the judge, and those who see a"
        " verdict tend to go along with it"
    ),
}


def status(qualifier: str, *, ready: bool) -> str:
    """A verdict such as "READY (provisional)"."""
    verdict = READY if ready else NOT_READY
    return verdict + f" ({qualifier})"


def headline(result: Result) -> str:
    """The verdict on one judge and one criterion."""
    if result.incomplete:
        return status("incomplete", ready=result.ready)
    return status(result.certainty, ready=result.ready)


def overall(report: Report) -> str:
    """The verdict on all criteria: the one line that agrees with the exit code."""
    if report.unfinished:
        return status("unfinished", ready=False)
    results = [result for result in report.results if result.judge == report.candidate]
    if len(results) == 1:
        return headline(results[0])
    if failing := failing_criteria(report):
        return NOT_READY + f" on {listing(failing)}"
    criteria = listing(result.criterion for result in results)
    return READY + f" on {criteria}"


def deciding_check(result: Result) -> Check | None:
    """The bar that says most about the outcome. None if all are confirmed."""
    unconfirmed = [
        check for check in result.gate if check.certainty is not Certainty.CONFIRMED
    ]
    return min(unconfirmed, key=_worst_first, default=None)


def _worst_first(check: Check) -> tuple[int, bool, bool]:
    """Among equals, catching fails comes first, since it protects users."""
    return check.certainty.rank, check.value_clears, check.metric != FAILS_CAUGHT.name


def how_sure(result: Result) -> str:
    """The reason for the verdict, and any drift, whether or not a bar is on it."""
    reason = _reason(result)
    if result.drift and result.drift.detected:
        return (
            f"{reason} Drift detected since {day_of(result.drift.since)}: the judge"
            " does worse than at its baseline."
        )
    if any(check.sets_baseline for check in result.gate):
        return (
            f"{reason} This result sets the baseline; drift is tested once there are"
            " new verdicts."
        )
    return reason


def _reason(result: Result) -> str:
    """The first of these that has something to say is the reason."""
    for rule in (_doubts, _missing_verdicts, _minimums):
        if reason := rule(result):
            return reason
    if check := deciding_check(result):
        return _explain_check(check)
    return "Every bar is cleared, even allowing for luck in which items were labelled."


def _doubts(result: Result) -> str | None:
    clears_bars = all(check.met for check in result.gate)
    lacks_nothing_else = result.ready or result.needs == [Need.FAIR_TEST]
    if not (result.doubts and clears_bars and lacks_nothing_else):
        return None
    doubts = listing(_DOUBTS[doubt] for doubt in result.doubts)
    return f"The figures clear every bar, but that confirms nothing yet: {doubts}."


def _missing_verdicts(result: Result) -> str | None:
    if result.n and not result.answered_only.n and result.counts.no_verdict:
        return (
            "The judge gave no verdict that could be read as one of the labels, and"
            " that counts as wrong."
        )
    if result.incomplete:
        return (
            "Replies without a verdict count as wrong. Had they been right, the judge"
            " would be ready."
        )
    return None


def _minimums(result: Result) -> str | None:
    has_clear_miss = any(check.certainty is Certainty.CLEARLY for check in result.gate)
    if result.unmet and not has_clear_miss:
        return f"Whatever the gate says, READY needs {listing(result.unmet)}."
    if all(check.sets_baseline for check in result.gate):
        return (
            "None of the gate's bars can be measured yet, so only the minimums were"
            " checked."
        )
    return None


def _explain_check(check: Check) -> str:
    """Why a bar is missed, or is met without being confirmed."""
    if check.metric == DRIFT:
        return "The gate allows no drift."
    if check.threshold is None:
        finding = check.measured.why or "it was detected"
        return f"The gate allows no {title_of(check.metric)} bias, and {finding}."
    if check.measured.value is None:
        return f"There is no figure for {subject_of(check)}: {check.measured.why}."

    observed = _observation(check)
    if check.value_clears:
        at_worst = _could_be(check, lower=check.at_least)
        return f"{observed}, but {at_worst}."
    missed = f"{observed}, and the gate asks for {demand_of(check)}."
    if check.certainty is Certainty.CLEARLY:
        return f"{missed} That gap is too wide to be bad luck."
    at_best = _could_be(check, lower=not check.at_least)
    return f"{missed} That could be bad luck: {at_best}."


def _observation(check: Check) -> str:
    """The start of a sentence on what was measured, and on which items."""
    text = _value_in_words(check)
    if check.only:
        text = f"{scope_of(check).strip()}, {text}"
    if check.not_applicable_at_worst:
        text = f"with each wrong N/A counted as a wrong label, {text}"
    if check.copies_once:
        text = f"with copies counted once, {text}"
    return text[0].upper() + text[1:]


def _value_in_words(check: Check) -> str:
    """A count of items where the metric has words for one, or else the figure."""
    measured = check.measured
    metric = METRICS.get(check.metric)
    if isinstance(metric, Rate) and measured.of:
        counted = count(measured.of, metric.noun)
        if metric.verb and measured.hits == measured.of > 1:
            return f"the judge {metric.verb} all {counted}"
        if metric.verb:
            return f"the judge {metric.verb} {measured.hits:,} of {counted}"
        if metric.change:
            return (
                f"the verdict changed {metric.change}, or was missing, on"
                f" {measured.hits:,} of {counted}"
            )
    value = number(measured.value or 0, unit_of(check.metric))
    return f"{title_of(check.metric)} is {value}"


def _could_be(check: Check, *, lower: bool) -> str:
    """One end of the interval, in words."""
    assert check.measured.interval
    low, high = check.measured.interval
    unit = unit_of(check.metric)
    noun = "rate" if unit is Unit.SHARE else "value"
    if lower:
        extreme = f"as low as {number(round(low, DECIMALS), unit)}"
    else:
        extreme = f"as high as {number(round(high, DECIMALS), unit)}"
    return f"the true {noun} could be {extreme}"
