"""Estimates the true pass rate behind a judge's, from its errors on labelled items.

The judge passed `passed` of `n` new answers. "The corrected pass rate" in
docs/methods.md says when each method holds.
"""

import math
from typing import NamedTuple

from judgecal.stats.distributions import (
    DRAWS,
    Floats,
    Interval,
    Z,
    central_interval,
    random_stream,
    stretch,
)
from judgecal.stats.rates import wilson

JEFFREYS_PRIOR = 0.5  # added to both the hits and the misses of a share


class Errors(NamedTuple):
    """The judge's verdicts against people's labels. A false pass is a missed fail.

    The counts may be fractions, once divided by a design effect.
    """

    true_pass: float
    false_pass: float
    false_fail: float
    true_fail: float


class CorrectedRate(NamedTuple):
    """The share of the new answers that people would pass."""

    rate: float
    interval: Interval


class _MeasuredShare:
    """The share `hits / n`, with its binomial variance."""

    def __init__(self, hits: float, n: float) -> None:
        self.value = hits / n
        self.variance = self.value * (1 - self.value) / n


def shifted(errors: Errors, passed: float, n: float) -> CorrectedRate | None:
    """Rogan and Gladen's estimate, with the interval of Lee et al. (2025).

    It holds whatever the labelled items' own pass rate was. None when people gave only
    one label, or the judge is no better than chance.
    """
    human_passes = errors.true_pass + errors.false_fail
    human_fails = errors.false_pass + errors.true_fail
    if not human_passes or not human_fails:
        return None

    passes_kept = errors.true_pass / human_passes
    fails_caught = errors.true_fail / human_fails
    skill = passes_kept + fails_caught - 1
    if skill <= 0:
        return None
    rate = _clip((passed / n + fails_caught - 1) / skill)

    # Lee et al. add z²/2 hits and misses to the first share, and one to the others.
    interval = _lee_interval(
        judged=_MeasuredShare(passed + Z**2 / 2, n + Z**2),
        kept=_MeasuredShare(errors.true_pass + 1, human_passes + 2),
        caught=_MeasuredShare(errors.true_fail + 1, human_fails + 2),
    )
    if interval is None:
        return None
    low, high = interval
    if low == high:
        # The judge's rate is past what its known errors allow. That is no proof of
        # exactly 0% or 100%, so the interval reaches back to the judge's own.
        interval = stretch(wilson(passed, n), low)
    return CorrectedRate(rate, stretch(interval, rate))


def _lee_interval(
    *, judged: _MeasuredShare, kept: _MeasuredShare, caught: _MeasuredShare
) -> Interval | None:
    """The interval of Lee et al. (2025), if the judge is better than chance.

    The shares are the judge's pass rate, the passes kept and the fails caught.
    """
    skill = kept.value + caught.value - 1
    if skill <= 0:
        return None
    rate = (judged.value + caught.value - 1) / skill
    shift = 2 * Z**2 * (rate * kept.variance - (1 - rate) * caught.variance)
    centre = rate + shift

    from_fails = (1 - rate) ** 2 * caught.variance
    from_passes = rate**2 * kept.variance
    margin = Z * math.sqrt(judged.variance + from_fails + from_passes) / skill
    return _clip(centre - margin), _clip(centre + margin)


def _clip(rate: float) -> float:
    return min(1.0, max(0.0, rate))


def post_stratified(errors: Errors, passed: float, n: float) -> CorrectedRate | None:
    """Post-stratification: people's pass rate under each verdict, weighted by verdict.

    It holds if the labelled items were drawn at random from the same answers. None
    when there are no labelled items.
    """
    if not any(errors):
        return None

    judge_passes = errors.true_pass + errors.false_pass
    judge_fails = errors.false_fail + errors.true_fail
    if not judge_passes or not judge_fails:
        # With one verdict there is nothing to stratify by, so the labels stand alone.
        human_passes = errors.true_pass + errors.false_fail
        labelled = sum(errors)
        return CorrectedRate(human_passes / labelled, wilson(human_passes, labelled))

    judge_rate = passed / n
    rightly_passed = judge_rate * errors.true_pass / judge_passes
    wrongly_failed = (1 - judge_rate) * errors.false_fail / judge_fails
    rate = rightly_passed + wrongly_failed
    interval = _post_stratified_interval(errors, passed=passed, failed=n - passed)
    return CorrectedRate(rate, stretch(interval, rate))


def _post_stratified_interval(
    errors: Errors, *, passed: float, failed: float
) -> Interval:
    """The interval from drawing each of the three shares from its Beta posterior."""
    stream = random_stream()

    def draw_share(hits: float, misses: float) -> Floats:
        return stream.beta(hits + JEFFREYS_PRIOR, misses + JEFFREYS_PRIOR, DRAWS)

    judge_rate = draw_share(hits=passed, misses=failed)
    if_passed = draw_share(hits=errors.true_pass, misses=errors.false_pass)
    if_failed = draw_share(hits=errors.false_fail, misses=errors.true_fail)
    return central_interval(judge_rate * if_passed + (1 - judge_rate) * if_failed)
