"""What a judge's verdicts on unlabelled answers say, given how it did on labelled ones."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

import numpy as np
from msgspec import Struct

from judgecal.analysis.calibration import Calibrated
from judgecal.analysis.results import Calls, Check
from judgecal.analysis.segments import BLANK, slices
from judgecal.core.bars import Certainty
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.labels import fold
from judgecal.core.spec import Spec
from judgecal.core.usage import Usage
from judgecal.measures.sample import Sample
from judgecal.measures.values import Interval, Metric
from judgecal.stats import correction, rates


class Method(StrEnum):
    """What the correction assumes about the labelled items."""

    ANY_SAMPLE = "any sample"
    RANDOM_SAMPLE = "random sample"


class PassRate(Struct):
    """`raw` is the judge's own rate. `value` and `interval` are corrected for its errors."""

    raw: float | None
    value: float | None
    interval: Interval | None
    at_worst: float | None = (
        None  # the value if every answer without a verdict is a fail
    )
    why: str | None = None


class SegmentScore(Struct):
    """`own_errors` is set where the judge is known to be worse: the slice's own errors correct it."""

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


class Release(Struct):
    """The answers against `--min-pass-rate`."""

    min_pass_rate: float
    met: bool
    certainty: Certainty


class Score(Struct):
    """One criterion. `win_rate` is the share of pairs that a wins, a tie counting half."""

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


class Scores(Struct, kw_only=True):
    """`judgecal score`. `pass_rate` and `calibration` repeat those of the first criterion."""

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


def _errors(labelled: Sample, random_sample: bool) -> correction.Errors:
    """The judge's errors, shrunk to what their cases are worth in each group that the method relies on."""
    labelled = labelled.where(labelled.answered)
    human, judge = labelled.passes(labelled.human), labelled.passes(labelled.judge)
    given, outcome = (judge, human) if random_sample else (human, judge)
    weights = np.ones(len(labelled))
    for group in (given, ~given):
        if group.any():
            weights[group] /= labelled.where(group).design_effect(outcome[group])
    cells = (human & judge, ~human & judge, human & ~judge, ~human & ~judge)
    return correction.Errors(*(float(weights[cell].sum()) for cell in cells))


def pass_rate(answers: Sample, labelled: Sample, random_sample: bool) -> PassRate:
    passed, n, answered = (
        answers.passes(answers.judge),
        len(answers),
        int(answers.answered.sum()),
    )
    if not answered:
        return PassRate(None, None, None, why="the judge gave no verdicts")
    k, effect = int(passed.sum()), answers.design_effect(passed)
    errors = _errors(labelled, random_sample)
    method = correction.post_stratified if random_sample else correction.shifted
    missing, share = n - answered, answered / n
    # The judge might have failed every answer that it gave no verdict on, or passed them all.
    counts = [(k, answered), *([(k, n), (k + missing, n)] if missing else [])]
    found = [
        estimate
        for x, of in counts
        if (estimate := method(errors, x / effect, of / effect))
    ]
    if not found:
        why = (
            "on the labelled items the judge is no better than chance, or people gave"
            " only one label"
        )
        return PassRate(k / answered, None, None, why=why)
    value, (low, high) = found[0]
    # So might people: the judge's known errors say nothing about answers that it would not decide.
    ends = [
        share * low,
        share * high + (1 - share),
        *(end for _, interval in found for end in interval),
    ]
    at_worst = min(share * value, *(estimate for estimate, _ in found))
    return PassRate(k / answered, value, (min(ends), min(1.0, max(ends))), at_worst)


def _distribution(answers: Sample) -> dict[str, Metric]:
    answers = answers.where(answers.answered)
    return {
        label: answers.rate(answers.judge == at)
        for at, label in enumerate(answers.criterion.scale.labels)
    }


def _win_rate(answers: Sample) -> Metric:
    """A pair whose verdict changed with the order counts as a tie. One left undecided could go either way."""
    decided = answers.where(answers.answered | ~(answers.lost | answers.abstained))
    if not len(decided):
        return Metric(None, why="the judge gave no verdicts")
    leads, share = (
        np.array([1.0, -1.0, 0.0, 0.0])[decided.judge],
        len(decided) / len(answers),
    )
    low, high = (
        min(1.0, max(0.0, (1 + end) / 2))
        for end in rates.mean_interval(leads, decided.case, decided.copies)
    )
    return Metric(
        (1 + float(leads.mean())) / 2, (low * share, high * share + 1 - share)
    )


def _segments(
    answers: Sample, calibrated: Calibrated, fields: Sequence[str]
) -> list[SegmentScore]:
    """A slice has its own pass rate, so the method that allows for a shift is the one that holds there."""
    worse = {
        (segment.field, fold(segment.value))
        for segment in calibrated.result.segments
        if segment.worse
    }
    found = []
    for field in fields:
        for value, inside in (
            slices(answers, field) if any(answers.values(field)[1]) else ()
        ):
            part, own = answers.where(inside), (field, fold(value)) in worse
            only = [(field, "" if value == BLANK else fold(value))]
            labelled = calibrated.measured.only(only) if own else calibrated.deciding
            corrected = (
                pass_rate(part, labelled, False) if answers.criterion.passing else None
            )
            found.append(
                SegmentScore(
                    field, value, len(part), corrected, _distribution(part), own
                )
            )
    return found


def _release(found: PassRate, bar: float) -> Release:
    if found.at_worst is None or found.interval is None:
        return Release(bar, False, Certainty.UNCERTAIN)
    if round(found.at_worst, 12) >= bar:
        return Release(
            bar,
            True,
            Certainty.CONFIRMED if found.interval[0] >= bar else Certainty.PROVISIONAL,
        )
    return Release(
        bar,
        False,
        Certainty.CLEARLY if found.interval[1] < bar else Certainty.UNCERTAIN,
    )


def calibration_of(calibrated: Calibrated, at: str) -> Calibration:
    result = calibrated.result
    return Calibration(
        result.ready, result.certainty, result.n, result.metrics, result.gate, at
    )


def score(
    spec: Spec,
    grades: Grades,
    calibrated: Calibrated,
    at: str,
    random_sample: bool,
    min_pass_rate: float | None,
) -> Score:
    criterion = grades.criterion
    answers = Sample.of(criterion, grades.items, grades.verdicts[PLAIN], spec.unsure)
    corrected = (
        pass_rate(answers, calibrated.deciding, random_sample)
        if criterion.passing
        else None
    )
    return Score(
        criterion=criterion.name,
        n=len(answers),
        no_verdict=int((~answers.answered & ~answers.abstained).sum()),
        need_a_person=int((~answers.answered).sum()),
        pass_rate=corrected,
        distribution=_distribution(answers),
        win_rate=_win_rate(answers) if criterion.scale.pairwise else None,
        segments=_segments(answers, calibrated, spec.segments),
        release=_release(corrected, min_pass_rate)
        if corrected and min_pass_rate is not None
        else None,
        calibration=calibration_of(calibrated, at),
        usage=grades.usage,
    )
