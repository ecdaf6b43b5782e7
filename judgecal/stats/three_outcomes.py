"""Estimates the true pass rate where an answer can pass, fail or be N/A.

The rate is passes over passes and fails. Its interval comes from Dirichlet posteriors,
with Jeffreys' prior, of the judge's verdicts on each kind of item.
"""

from typing import NamedTuple

import numpy as np

from judgecal.stats.correction import JEFFREYS_PRIOR, CorrectedRate
from judgecal.stats.distributions import (
    DRAWS,
    Floats,
    central_interval,
    random_stream,
    stretch,
)

# How much more often a judge must say N/A of items marked so than of others, for its
# verdicts to show how many answers are N/A.
_LEAST_SKILL = 0.5
_MOST_ASSUMED = 0.9  # share of N/A; some answers must be left to have a rate
_PASS = 0
_FAIL = 1
_NOT_APPLICABLE = 2


class Outcomes(NamedTuple):
    """Counts of verdicts. They may be fractions, once divided by a design effect."""

    passed: float
    failed: float
    not_applicable: float


class VerdictTable(NamedTuple):
    """The judge's verdicts, by what people said of the item."""

    on_passes: Outcomes
    on_fails: Outcomes
    on_not_applicable: Outcomes


def _shares(counts: Floats) -> Floats:
    """Scale the last axis to a sum of 1. Where it is all 0, it stays so."""
    totals = counts.sum(axis=-1, keepdims=True)
    shares: Floats = counts / np.where(totals > 0, totals, 1)
    return shares


def _drawn_shares(counts: Floats, *, stream: int) -> Floats:
    """Draws of `_shares`, along a new first axis."""
    shape = (DRAWS, *counts.shape)
    return _shares(random_stream(stream).standard_gamma(counts + JEFFREYS_PRIOR, shape))


def _pass_rates(truth: Floats) -> Floats:
    """The pass rate for shares of the three outcomes, which may have fallen below 0."""
    applicable = np.maximum(truth[..., :_NOT_APPLICABLE], 0)
    return _shares(applicable)[..., _PASS]


def _corrected(estimate: Floats, draws: Floats) -> CorrectedRate:
    rate = float(_pass_rates(estimate))
    return CorrectedRate(rate, stretch(central_interval(_pass_rates(draws)), rate))


def by_verdict(table: VerdictTable, verdicts: Outcomes) -> CorrectedRate:
    """Post-stratification, for labelled items drawn at random from the same answers."""
    people_by_verdict = np.array(table, dtype=float).T
    counts = np.array(verdicts, dtype=float)
    estimate = _shares(counts) @ _shares(people_by_verdict)
    draws = np.einsum(
        "dv,dvp->dp",
        _drawn_shares(counts, stream=0),
        _drawn_shares(people_by_verdict, stream=1),
    )
    return _corrected(estimate, draws)


def unmixed(
    table: VerdictTable, verdicts: Outcomes, marked_share: float
) -> CorrectedRate | None:
    """Rogan and Gladen's estimate for three outcomes: the mix that gives `verdicts`.

    A judge that seldom recognises N/A cannot show how common it is. Then the answers
    are taken to hold `marked_share` of it. The interval also allows for none, and for
    the share that its verdicts suggest.

    None if the judge cannot tell a pass from a fail.
    """
    errors = np.array(table, dtype=float)
    counts = np.array(verdicts, dtype=float)
    rates = _shares(errors)
    if rates[_PASS, _PASS] <= rates[_FAIL, _PASS]:
        return None
    drawn_rates = _drawn_shares(errors, stream=1)
    drawn_verdicts = _drawn_shares(counts, stream=0)

    says_na = rates[:, _NOT_APPLICABLE]
    false_alarms = says_na[:_NOT_APPLICABLE].max()
    skill = says_na[_NOT_APPLICABLE] - false_alarms
    if skill >= _LEAST_SKILL:
        estimate = _shares(counts) @ np.linalg.pinv(rates)
        draws = np.einsum("dv,dvp->dp", drawn_verdicts, np.linalg.inv(drawn_rates))
        return _corrected(estimate, draws)

    def assuming(share: float) -> CorrectedRate:
        return _corrected(
            _mix_with(share, rates, _shares(counts)),
            _mix_with(share, drawn_rates, drawn_verdicts),
        )

    rate, interval = assuming(marked_share)
    ends = [*interval, *assuming(0).interval]
    if skill > 0:
        suggested = (_shares(counts)[_NOT_APPLICABLE] - false_alarms) / skill
        ends += assuming(np.clip(suggested, 0, _MOST_ASSUMED)).interval
    return CorrectedRate(rate, (min(ends), max(ends)))


def _mix_with(not_applicable: float, rates: Floats, verdicts: Floats) -> Floats:
    """The shares of passes and fails that give the judge's passes, beside this N/A."""
    passed_on = rates[..., _PASS]
    applicable = 1 - not_applicable
    from_na = not_applicable * passed_on[..., _NOT_APPLICABLE]
    if_all_fail = from_na + applicable * passed_on[..., _FAIL]
    skill = passed_on[..., _PASS] - passed_on[..., _FAIL]
    passes = (verdicts[..., _PASS] - if_all_fail) / skill
    return np.stack([passes, applicable - passes], axis=-1)
