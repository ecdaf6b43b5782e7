"""The AUC: the share of pass-fail pairs in which the pass has the higher score.

Ties count half. `passed` says which items people passed, and must have both kinds.
"""

from collections.abc import Callable

import numpy as np

from judgecal.stats.distributions import Bools, Floats, Interval, Ints, Z
from judgecal.stats.ranks import weight_below
from judgecal.stats.rates import mean_design_effect

BY_CHANCE = 0.5

_HALVINGS = 50
_INFLUENCE_DECIMALS = 12  # the rest is rounding error


def _pairs_in_order(scores: Floats, passed: Bools) -> Floats:
    """For each item, how many of its pairs are in the right order."""
    fails_below = weight_below(scores, (~passed).astype(float))
    passes_above = weight_below(-scores, passed.astype(float))
    return np.where(passed, fails_below, passes_above)


def _partners(passed: Bools) -> Ints:
    """For each item, how many items of the other kind there are."""
    return np.where(passed, int((~passed).sum()), int(passed.sum()))


def value(scores: Floats, passed: Bools) -> float:
    """It takes one division, so that 9/10 compares equal to a threshold of 0.90."""
    in_order = float(_pairs_in_order(scores, passed)[passed].sum())
    return in_order / (int(passed.sum()) * int((~passed).sum()))


def case_effect(scores: Floats, passed: Bools, cases: Ints, copies: float) -> float:
    """The design effect, from each item's influence on the AUC."""
    partners = _partners(passed)
    shares = _pairs_in_order(scores, passed) / partners
    own_kind = (len(passed) - partners) / len(passed)
    influence = (shares - value(scores, passed)) / own_kind
    return mean_design_effect(influence.round(_INFLUENCE_DECIMALS), cases, copies)


def _delong_variance(scores: Floats, passed: Bools) -> float:
    shares = _pairs_in_order(scores, passed) / _partners(passed)
    variance = 0.0
    for kind in (shares[passed], shares[~passed]):
        if len(kind) > 1:
            variance += float(kind.var(ddof=1)) / len(kind)
    return variance


def _model_variance(area: float, *, fails: int, passes: int) -> float:
    """Hanley and McNeil's variance at a true AUC, with the two counts averaged."""
    others = (fails + passes) / 2 - 1
    overlap = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + others * overlap) / (fails * passes)


def _edge(
    is_inside: Callable[[float], bool], *, inside: float, outside: float
) -> float:
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if is_inside(middle):
            inside = middle
        else:
            outside = middle
    return inside


def interval(scores: Floats, passed: Bools, effect: float = 1.0) -> Interval:
    """The 95% score interval, widened where DeLong's variance exceeds the model's."""
    area = value(scores, passed)
    passes = int(passed.sum())
    fails = len(passed) - passes
    widening = 1.0
    if 0 < area < 1:
        expected = _model_variance(area, fails=fails, passes=passes)
        widening = max(1.0, _delong_variance(scores, passed) / expected)

    def is_inside(true_area: float) -> bool:
        variance = _model_variance(true_area, fails=fails, passes=passes)
        return (area - true_area) ** 2 <= Z**2 * widening * effect * variance

    low = _edge(is_inside, inside=area, outside=0.0)
    high = _edge(is_inside, inside=area, outside=1.0)
    return low, high
