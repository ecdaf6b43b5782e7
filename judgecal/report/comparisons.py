"""Sentences that compare a judge with another judge, its own past, or people."""

from collections.abc import Sequence

from judgecal.analysis.results import Change, Comparison, Doubt, Drift, Outcome, Result
from judgecal.core.grades import JudgeKind
from judgecal.core.numbers import Unit
from judgecal.core.text import count, dollars, listing
from judgecal.report.figures import day_of, figure, title_of

_MOST_FLIPS_NAMED = 8
_OUTCOMES = {
    Outcome.BETTER: "Better: that is more than luck.",
    Outcome.WORSE: "Worse: that is more than luck.",
    Outcome.REAL_GAIN: "Real gain: it holds on items that it was not tuned on.",
    Outcome.OVERFIT: "Overfit: it has learnt the dev items, not the task.",
    Outcome.NEITHER_IMPROVED: (
        "Neither dev nor the holdout improved: look at the rubric, not the wording."
    ),
    Outcome.CANNOT_TELL: "Cannot tell: that could be luck.",
}


def with_other_judge(
    result: Result, comparison: Comparison, results: Sequence[Result]
) -> str:
    """What a judge fixed and broke against another of `results`, and at what cost."""
    other = next(other for other in results if other.judge == comparison.against)
    against = f"'{other.judge}'"
    if result.kind is JudgeKind.JURY:
        against = f"its best member, {against}"

    kappa = title_of(result.main_kappa)
    changes = _describe_change(comparison.change, kappa)
    if comparison.dev:
        on_dev = _describe_change(comparison.dev, kappa)
        changes = f"on dev {on_dev}; on the holdout {changes}"

    outcome = _OUTCOMES[comparison.outcome]
    text = f"'{result.judge}' against {against}: {changes}. {outcome}"
    if unanswered := comparison.change.had_no_verdict:
        text += (
            f" On {unanswered} of those fixed, '{other.judge}' had no verdict rather"
            " than a wrong one."
        )
    if result.kind is JudgeKind.JURY and result.usage.calls:
        text += (
            f" A verdict takes {result.usage.calls_per_verdict} calls, against"
            f" {other.usage.calls_per_verdict}."
        )
    if result.usage.cost_per_1000 and other.usage.cost_per_1000:
        text += (
            f" 1,000 verdicts cost {dollars(result.usage.cost_per_1000)}, against"
            f" {dollars(other.usage.cost_per_1000)}."
        )
    return text


def _describe_change(change: Change, kappa: str) -> str:
    items = count(change.n, "item")
    difference = figure(change.kappa_change, Unit.DIFFERENCE)
    return (
        f"it fixed {change.fixed} and broke {change.broke} of {items}, a change in"
        f" {kappa} of {difference}"
    )


def with_baseline(drift: Drift) -> str:
    """Whether the judge has drifted, and the evidence."""
    outcome = "Drift detected" if drift.detected else "Drift not detected"
    text = f"{outcome}, against the baseline of {day_of(drift.baseline)}."
    if drift.frozen_p is not None:
        text += f" {_judged_again(drift)}."
    if drift.new_p is not None:
        items = count(drift.new, "item")
        text += (
            f" Of {items} new or shown differently since then, it got"
            f" {drift.new_errors} wrong."
        )
    if drift.changes:
        text += f" What changed: {listing(drift.changes)}."
    return text


def _judged_again(drift: Drift) -> str:
    """Which verdicts changed. Those in the holdout are counted, but not named."""
    items = count(drift.frozen, "item")
    text = (
        f"Of {items} judged again, {drift.broke} went wrong and {drift.mended} came"
        " right"
    )
    flips = []
    if drift.flipped:
        flips.append(listing(drift.flipped, most=_MOST_FLIPS_NAMED))
    if in_holdout := drift.broke + drift.mended - len(drift.flipped):
        flips.append(f"{in_holdout} in the holdout")
    if which := "; ".join(flips):
        text += f" ({which})"
    return text


def with_people(result: Result) -> str | None:
    """Whether the judge agrees with people as well as they agree with each other."""
    ceiling = result.ceiling
    if ceiling is None or ceiling.people is None or ceiling.judge is None:
        return None
    text = (
        f"'{result.judge}' agrees with each person at {title_of(result.main_kappa)}"
        f" {ceiling.judge:.2f}; people agree with each other at {ceiling.people:.2f}."
    )
    if ceiling.alt_test is None:
        return text

    test = (
        "the test of whether it could replace one of them (the alternative-annotator"
        " test)"
    )
    if not ceiling.alt_test.passed:
        return f"{text} It does not pass {test}."
    # A judge that passes everything can win this test, so winning says nothing for
    # one that is not ready. Nor does it where people hardly agree with each other.
    if result.ready and Doubt.PEOPLE not in result.doubts:
        return f"{text} It passes {test}."
    return text
