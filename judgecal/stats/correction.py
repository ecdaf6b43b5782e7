"""The true pass rate behind a judge's pass rate, given the judge's errors on labelled items."""

import math
from typing import NamedTuple

from judgecal.stats.distributions import (
    DRAWS,
    Interval,
    Z,
    percentile,
    random_stream,
    stretch,
)
from judgecal.stats.rates import wilson


class Errors(NamedTuple):
    """The judge against people. Counts may be fractions, once divided by a design effect."""

    true_pass: float
    false_pass: float
    false_fail: float
    true_fail: float


def _clip(rate: float) -> float:
    return min(1.0, max(0.0, rate))


def shifted(errors: Errors, passed: float, n: float) -> tuple[float, Interval] | None:
    """Lee et al. (2025). It holds whatever the labelled items' own pass rate was.

    None when people gave only one label, or the judge is no better than chance.
    """
    a, b, c, d = errors
    if not (a + c and b + d):
        return None
    skill = a / (a + c) + d / (b + d) - 1
    p, kept, caught = (
        (passed + Z**2 / 2) / (n + Z**2),
        (a + 1) / (a + c + 2),
        (d + 1) / (b + d + 2),
    )
    if skill <= 0 or kept + caught <= 1:
        return None
    estimate = _clip((passed / n + d / (b + d) - 1) / skill)
    v_p, v_kept = p * (1 - p) / (n + Z**2), kept * (1 - kept) / (a + c + 2)
    v_caught = caught * (1 - caught) / (b + d + 2)
    rate = (p + caught - 1) / (kept + caught - 1)
    centre = rate + 2 * Z**2 * (rate * v_kept - (1 - rate) * v_caught)
    spread = (
        Z
        * math.sqrt(v_p + (1 - rate) ** 2 * v_caught + rate**2 * v_kept)
        / (kept + caught - 1)
    )
    low, high = _clip(centre - spread), _clip(centre + spread)
    if low == high:
        # The judge's rate is past what its known errors allow. That is no proof of exactly 0% or 100%.
        low, high = stretch(wilson(passed, n), low)
    return estimate, stretch((low, high), estimate)


def post_stratified(
    errors: Errors, passed: float, n: float
) -> tuple[float, Interval] | None:
    """For labelled items drawn at random from the same answers: people's pass rate under each verdict."""
    a, b, c, d = errors
    if not (a + b and c + d):
        return (
            ((a + c) / sum(errors), wilson(a + c, sum(errors))) if any(errors) else None
        )
    estimate = passed / n * a / (a + b) + (1 - passed / n) * c / (c + d)
    stream = random_stream()
    p, if_passed, if_failed = (
        stream.beta(x + 0.5, y + 0.5, DRAWS)
        for x, y in ((passed, n - passed), (a, b), (c, d))
    )
    draws = p * if_passed + (1 - p) * if_failed
    return estimate, stretch(
        (percentile(draws, 0.025), percentile(draws, 0.975)), estimate
    )
