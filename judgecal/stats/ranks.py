"""Statistics of the order of exact scores, which no table of counts could hold."""

import math

import numpy as np

from judgecal.stats.distributions import Floats, Interval, Ints, Z, stretch
from judgecal.stats.rates import mean_design_effect

_RHO_DECIMALS = 12  # the rest is rounding error
_FISHER_LOSS = 3  # items, in the variance of Fisher's z


def weight_below(values: Floats | Ints, weights: Floats) -> Floats:
    """For each item, the weight of the items with a lower value. Ties count half."""
    _, positions = np.unique(values, return_inverse=True)
    by_value = np.bincount(positions, weights=weights)
    below: Floats = (np.cumsum(by_value) - by_value / 2)[positions]
    return below


def centred_ranks(values: Floats | Ints) -> Floats:
    """Each value's rank less the mean rank. Equal values share their ranks."""
    return weight_below(values, np.ones(len(values))) - len(values) / 2


def spearman(first: Floats, second: Floats) -> float | None:
    """Spearman's rho. None if either rater gave every item the same score."""
    first_ranks = centred_ranks(first)
    second_ranks = centred_ranks(second)
    spread = math.sqrt((first_ranks @ first_ranks) * (second_ranks @ second_ranks))
    if not spread:
        return None
    return round(float(first_ranks @ second_ranks) / spread, _RHO_DECIMALS)


def _influence_on_product(first: Floats, second: Floats) -> Floats:
    """How each item moves the mean product of ranks: by its own, and by others'."""
    first_ranks = centred_ranks(first)
    second_ranks = centred_ranks(second)
    own = first_ranks * second_ranks
    others = weight_below(-first, second_ranks) + weight_below(-second, first_ranks)
    influence: Floats = own + others
    influence -= influence.mean()
    return influence


def _influence(first: Floats, second: Floats, rho: float) -> Floats:
    """Each item's influence on rho. Their variance over n is that of rho."""
    first_variance = float(centred_ranks(first).var())
    second_variance = float(centred_ranks(second).var())
    on_covariance = _influence_on_product(first, second)
    on_spread = (
        _influence_on_product(first, first) / first_variance
        + _influence_on_product(second, second) / second_variance
    )
    spread = math.sqrt(first_variance * second_variance)
    return on_covariance / spread - rho * on_spread / 2


def spearman_effect(first: Floats, second: Floats, cases: Ints, copies: float) -> float:
    """The design effect for rho."""
    rho = spearman(first, second)
    assert rho is not None
    influence = _influence(first, second, rho).round(_RHO_DECIMALS)
    return mean_design_effect(influence, cases, copies)


def spearman_interval(first: Floats, second: Floats, effect: float) -> Interval:
    """The 95% interval of rho, on Fisher's z.

    Its variance is Bonett and Wright's, or the sample's own where ties or outliers make
    that larger.
    """
    rho = spearman(first, second)
    assert rho is not None
    n = len(first) / effect
    if n <= _FISHER_LOSS:
        return -1.0, 1.0
    # As if one more item had been ranked at random, or a rho of 1 would have no width.
    centre = rho * n / (n + 1)
    usual = 1 + centre**2 / 2
    observed = float(_influence(first, second, rho).var()) / (1 - centre**2) ** 2
    margin = Z * math.sqrt(max(usual, observed) / (n - _FISHER_LOSS))
    low = math.tanh(math.atanh(centre) - margin)
    high = math.tanh(math.atanh(centre) + margin)
    # That item must not pull the far end in.
    low = max(-1.0, low + min(0.0, rho - centre))
    high = min(1.0, high + max(0.0, rho - centre))
    return stretch((low, high), rho)
