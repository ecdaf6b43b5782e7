"""A judge's cut, and the trade between fails caught and passes kept at others."""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from judgecal.analysis.results import CutInUse, CutStep
from judgecal.core.cuts import Cut, PassSide
from judgecal.measures.ranking import filled_scores
from judgecal.measures.sample import Sample
from judgecal.stats.distributions import Floats

_MOST_STEPS = 101
_FEWEST_DIGITS = 3  # significant ones


def _shortened(score: float, *, next_lower: float) -> float:
    """A cut with few digits that passes this score, but not the next lower one."""
    exact = Decimal(repr(score))
    for digits in range(_FEWEST_DIGITS, len(exact.as_tuple().digits)):
        cut = float(Context(prec=digits, rounding=ROUND_FLOOR).plus(exact))
        if cut > next_lower:
            return cut
    return score


def _cuts_to_try(scores: Floats) -> list[float]:
    """A cut at each different score, or at an even choice if they are too many."""
    different = [-math.inf, *sorted(set(scores[np.isfinite(scores)].tolist()))]
    total = len(different) - 1
    gaps = _MOST_STEPS - 1
    chosen: Sequence[int] = range(1, total + 1)
    if total > _MOST_STEPS:
        chosen = [1 + step * (total - 1) // gaps for step in range(_MOST_STEPS)]
    return [_shortened(different[at], next_lower=different[at - 1]) for at in chosen]


def _step(cut: Cut, *, fails: Floats, passes: Floats) -> CutStep:
    """`fails` and `passes` have the sign that makes a higher score better."""
    threshold = cut.sign * cut.value
    if not cut.passes(cut.value):
        threshold = np.nextafter(threshold, np.inf)
    return CutStep(
        cut=cut.value,
        fails_caught=float((fails < threshold).mean()),
        passes_kept=float((passes >= threshold).mean()),
    )


def cut_in_use(cut: Cut, dev: Sample, *, found: bool) -> CutInUse:
    """`dev` has the items outside the holdout, which alone may guide a choice."""
    assert dev.scores is not None
    summary = CutInUse(
        side=cut.side,
        value=cut.value,
        found=found,
        n=int((~np.isnan(dev.scores)).sum()),
    )
    decided = dev.decided
    scores = filled_scores(decided)
    passed = decided.passes(decided.human)
    if passed.all() or not passed.any():
        return summary

    fails = scores[~passed]
    passes = scores[passed]
    summary.at_cut = _step(cut, fails=fails, passes=passes)
    side = PassSide.AT_LEAST if cut.sign > 0 else PassSide.AT_MOST
    for value in sorted(cut.sign * value for value in _cuts_to_try(scores)):
        summary.steps.append(_step(Cut(side, value), fails=fails, passes=passes))
    if summary.steps:
        strictest = cut.sign * float(scores[np.isfinite(scores)].max())
        beyond = Cut(PassSide.ABOVE if cut.sign > 0 else PassSide.BELOW, strictest)
        summary.past_the_scores = _step(beyond, fails=fails, passes=passes)
    return summary
