"""What a judge's verdicts on new answers say, given how it did on labelled ones."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from typing import Literal

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from judgecal.analysis.applicability import Marked
from judgecal.analysis.applicable_rate import NotApplicableCorrection
from judgecal.analysis.calibration import Calibrated
from judgecal.analysis.results import FIGURE_DECIMALS, Applicability, Calls, Check
from judgecal.analysis.segments import BLANK, slices
from judgecal.core.bars import Certainty, certainty_of, clears
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.labels import NOT_APPLICABLE, fold
from judgecal.core.spec import Spec
from judgecal.core.usage import Usage
from judgecal.measures.sample import Sample
from judgecal.measures.values import Interval, Metric
from judgecal.stats import correction, rates

_LEAD_OF_A = np.array([1.0, -1.0, 0.0, 0.0])  # for a, b, a tie and no verdict

_NO_VERDICTS = "the judge gave no verdicts"
_NONE_APPLIES = "the judge found no answer to which the criterion applies"
_CANNOT_CORRECT = (
    "on the labelled items the judge is no better than chance, or people gave only one"
    " label"
)


class Method(StrEnum):
    """What the correction assumes about the labelled items."""

    ANY_SAMPLE = "any sample"
    RANDOM_SAMPLE = "random sample"


class PassRate(Struct):
    """The share of the answers that pass.

    `raw` is the judge's own rate. `value` and `interval` are corrected for its errors.
    """

    raw: float | None
    value: float | None
    interval: Interval | None
    at_worst: float | None = None  # if every answer without a verdict is a fail
    why: str | None = None


class SegmentScore(Struct):
    """The answers with one value of a field.

    Where the judge is known to be worse, `own_errors` is set, and the pass rate is
    corrected by its errors on that slice alone.
    """

    field: str
    value: str
    n: int
    pass_rate: PassRate | None
    distribution: dict[str, Metric]
    own_errors: bool


class Calibration(Struct):
    """What the scores rest on."""

    ready: bool
    certainty: Certainty
    n: int
    metrics: dict[str, Metric]
    gate: list[Check]
    at: str
    applicability: Applicability | UnsetType = UNSET


class Release(Struct):
    """The answers against `--min-pass-rate`."""

    min_pass_rate: float
    met: bool
    certainty: Certainty


class Score(Struct):
    """The answers on one criterion.

    `win_rate` is the share of pairs that a wins, a tie counting half.
    """

    criterion: str
    n: int
    no_verdict: int
    need_a_person: int
    pass_rate: PassRate | None
    distribution: dict[str, Metric]
    win_rate: Metric | None
    segments: list[SegmentScore]
    release: Release | None
    calibration: Calibration
    usage: Usage
    # Of the `n` answers, those that the judge says it does not apply to. No rate or
    # share counts them.
    not_applicable: int | UnsetType = UNSET
    # Of `no_verdict`, those that it said so of with no support from its calibration.
    unsupported_not_applicable: int | UnsetType = UNSET


class Scores(Struct, kw_only=True):
    """What `judgecal score` found.

    `pass_rate` and `calibration` repeat those of the first criterion.
    """

    format: Literal[1] = 1
    title: str
    file: str
    judge: str
    ready: bool  # the calibration is READY and has not expired
    passed: bool  # the exit code is 0
    untrusted: list[str] = []  # why it is not ready
    unfinished: str | None = None
    method: Method = Method.ANY_SAMPLE
    calls: Calls
    pass_rate: PassRate | None = None
    calibration: Calibration | None = None
    results: list[Score] = []


def _judge_errors(labelled: Sample, *, random_sample: bool) -> correction.Errors:
    """Count the judge's verdicts against people's labels, for the correction.

    The method relies on a rate within each of two groups, so each group's counts are
    shrunk to what its cases are worth.
    """
    labelled = labelled.where(labelled.answered)
    human_passed = labelled.passes(labelled.human)
    judge_passed = labelled.passes(labelled.judge)
    if random_sample:
        grouped_by = judge_passed
        outcome = human_passed
    else:
        grouped_by = human_passed
        outcome = judge_passed

    weights = np.ones(len(labelled))
    for group in (grouped_by, ~grouped_by):
        if group.any():
            weights[group] /= labelled.where(group).design_effect(outcome[group])
    return correction.Errors(
        true_pass=float(weights[human_passed & judge_passed].sum()),
        false_pass=float(weights[~human_passed & judge_passed].sum()),
        false_fail=float(weights[human_passed & ~judge_passed].sum()),
        true_fail=float(weights[~human_passed & ~judge_passed].sum()),
    )


def _applicable(answers: Sample) -> Sample:
    return answers.where(~answers.not_applicable)


def _correction(
    answers: Sample, labelled: Sample, marked: Marked | None, *, random_sample: bool
) -> Callable[..., correction.CorrectedRate | None]:
    """A function from the judge's `passed` of `n` to people's pass rate."""
    method = correction.post_stratified if random_sample else correction.shifted
    plain = partial(method, _judge_errors(labelled, random_sample=random_sample))
    if marked is None or not marked.total:
        return plain
    return NotApplicableCorrection(
        answers, labelled, marked, plain=plain, random_sample=random_sample
    )


def pass_rate(
    answers: Sample, labelled: Sample, random_sample: bool, marked: Marked | None = None
) -> PassRate:
    """The share of `answers` that people would pass, by the errors on `labelled`.

    Answers to which the criterion does not apply are left out. `marked` shows how well
    the judge tells those.
    """
    correct = _correction(answers, labelled, marked, random_sample=random_sample)
    why_none = _NONE_APPLIES if answers.not_applicable.any() else _NO_VERDICTS
    answers = _applicable(answers)
    total = len(answers)
    answered = int(answers.answered.sum())
    if not answered:
        return PassRate(raw=None, value=None, interval=None, why=why_none)
    is_passed = answers.passes(answers.judge)
    passed = int(is_passed.sum())
    raw = passed / answered

    # The judge might have failed every answer without a verdict, or passed them all.
    scenarios = [(passed, answered)]
    if missing := total - answered:
        scenarios += [(passed, total), (passed + missing, total)]

    effect = answers.design_effect(is_passed)
    values = []
    intervals = []
    for passes, out_of in scenarios:
        if corrected := correct(passed=passes / effect, n=out_of / effect):
            value, interval = corrected
            values.append(value)
            intervals.append(interval)
    if not values:
        return PassRate(raw=raw, value=None, interval=None, why=_CANNOT_CORRECT)

    # So might people: the judge's known errors say nothing about those answers.
    value = values[0]
    low, high = intervals[0]
    share = answered / total
    ends = [share * low, share * high + (1 - share)]
    for interval in intervals:
        ends += interval
    return PassRate(
        raw=raw,
        value=value,
        interval=(min(ends), min(1.0, max(ends))),
        at_worst=min(share * value, *values),
    )


def _distribution(answers: Sample) -> dict[str, Metric]:
    """The share of the verdicts that each label has."""
    answered = answers.where(answers.answered)
    shares = {}
    for index, label in enumerate(answers.criterion.scale.labels):
        shares[label] = answered.rate(answered.judge == index)
    return shares


def _lead_as_win_rate(lead: float) -> float:
    return min(1.0, max(0.0, (1 + lead) / 2))


def _win_rate(answers: Sample) -> Metric:
    """The share of the pairs that answer a wins.

    A pair whose verdict changed with the order counts as a tie. One left undecided
    could go either way, which widens the interval.
    """
    answers = _applicable(answers)
    is_undecided = ~answers.answered & (answers.lost | answers.abstained)
    decided = answers.where(~is_undecided)
    if not len(decided):
        return Metric(None, why=_NO_VERDICTS)
    leads = _LEAD_OF_A[decided.judge]
    lead_interval = rates.mean_interval(leads, decided.case, decided.copies)
    low, high = map(_lead_as_win_rate, lead_interval)
    share = len(decided) / len(answers)
    interval = (low * share, high * share + 1 - share)
    return Metric(_lead_as_win_rate(float(leads.mean())), interval)


def _is_known_to_be_worse(calibrated: Calibrated, field: str, value: str) -> bool:
    for segment in calibrated.result.segments:
        if segment.worse and segment.field == field and fold(segment.value) == value:
            return True
    return False


def _segment_score(
    answers: Sample, calibrated: Calibrated, *, field: str, value: str
) -> SegmentScore:
    """The score of the answers in one slice."""
    is_worse = _is_known_to_be_worse(calibrated, field=field, value=fold(value))
    labelled = calibrated.deciding
    if is_worse:
        folded = "" if value == BLANK else fold(value)
        labelled = calibrated.measured.only([(field, folded)])

    corrected = None
    if answers.criterion.passing:
        # A slice has a pass rate of its own, so the labelled items are no random
        # sample of it.
        corrected = pass_rate(
            answers, labelled, random_sample=False, marked=calibrated.marked
        )
    return SegmentScore(
        field=field,
        value=value,
        n=len(_applicable(answers)),
        pass_rate=corrected,
        distribution=_distribution(answers),
        own_errors=is_worse,
    )


def _segment_scores(
    answers: Sample, calibrated: Calibrated, fields: Sequence[str]
) -> list[SegmentScore]:
    scores = []
    for field in fields:
        if not any(answers.values(field).by_text):  # it is blank on every answer
            continue
        for value, inside in slices(answers, field):
            part = answers.where(inside)
            scores.append(_segment_score(part, calibrated, field=field, value=value))
    return scores


def _release(rate: PassRate, min_pass_rate: float) -> Release:
    met = False
    ends_clear = []
    if rate.at_worst is not None and rate.interval is not None:
        met = clears(round(rate.at_worst, FIGURE_DECIMALS), min_pass_rate)
        ends_clear = [clears(end, min_pass_rate) for end in rate.interval]
    certainty = certainty_of(met=met, ends_clear=ends_clear)
    return Release(min_pass_rate=min_pass_rate, met=met, certainty=certainty)


def calibration_of(calibrated: Calibrated, at: str) -> Calibration:
    """A calibration in brief. `at` is when it was made."""
    result = calibrated.result
    return Calibration(
        ready=result.ready,
        certainty=result.certainty,
        n=result.n,
        metrics=result.metrics,
        gate=result.gate,
        at=at,
        applicability=result.applicability,
    )


def score(
    spec: Spec,
    grades: Grades,
    calibrated: Calibrated,
    at: str,
    random_sample: bool,
    min_pass_rate: float | None,
) -> Score:
    """The score of new answers on one criterion, by a calibration made `at`."""
    criterion = grades.criterion
    said_na = sum(verdict.label == NOT_APPLICABLE for verdict in grades.verdicts[PLAIN])
    verdicts = calibrated.marked.trusted(grades).verdicts[PLAIN]
    answers = Sample.of(criterion, grades.items, verdicts, unsure=spec.unsure)
    left_out = int(answers.not_applicable.sum())
    corrected = None
    release = None
    if criterion.passing:
        corrected = pass_rate(
            answers,
            calibrated.deciding,
            random_sample=random_sample,
            marked=calibrated.marked,
        )
        if min_pass_rate is not None and not answers.not_applicable.all():
            release = _release(corrected, min_pass_rate)
    return Score(
        criterion=criterion.name,
        n=len(answers),
        no_verdict=int((~answers.has_verdict & ~answers.abstained).sum()),
        need_a_person=int((~answers.has_verdict).sum()),
        pass_rate=corrected,
        distribution=_distribution(answers),
        win_rate=_win_rate(answers) if criterion.scale.pairwise else None,
        segments=_segment_scores(answers, calibrated, spec.segments),
        release=release,
        calibration=calibration_of(calibrated, at),
        usage=grades.usage,
        not_applicable=left_out or UNSET,
        unsupported_not_applicable=(said_na - left_out) or UNSET,
    )
