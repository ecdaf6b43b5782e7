"""A judge's cut, and the trade between fails caught and passes kept at others."""

import numpy as np

from judgecal.analysis.results import CutInUse, CutStep
from judgecal.core.cuts import Cut, PassSide
from judgecal.measures.ranking import filled_scores
from judgecal.measures.sample import Sample
from judgecal.stats.distributions import Floats

_MOST_STEPS = 101


def _spread(scores: Floats) -> list[float]:
    """The different scores, rising, or an even choice of them if they are too many."""
    different = sorted(set(scores.tolist()))
    last = len(different) - 1
    if last < _MOST_STEPS:
        return different
    gaps = _MOST_STEPS - 1
    return [different[step * last // gaps] for step in range(_MOST_STEPS)]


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
    for score in _spread(cut.sign * scores[np.isfinite(scores)]):
        summary.steps.append(_step(Cut(side, score), fails=fails, passes=passes))
    if summary.steps:
        strictest = summary.steps[:: cut.sign][-1].cut
        beyond = Cut(PassSide.ABOVE if cut.sign > 0 else PassSide.BELOW, strictest)
        summary.past_the_scores = _step(beyond, fails=fails, passes=passes)
    return summary
