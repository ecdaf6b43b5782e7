"""Adapts the tests to items that come in cases. See "Cases" in docs/methods.md.

Where each case is one item, the tests are left as they are.
"""

from collections.abc import Iterable

import numpy as np

from judgecal.stats.distributions import Bools, Floats, Ints
from judgecal.stats.rates import EFFECT_DECIMALS, few_cases_factor
from judgecal.stats.significance import Stratum, StratumCounts, strata_of

_NO_VARIANCE = 1e-12  # anything less is rounding error


def are_grouped(cases: Ints) -> bool:
    """Whether some case has more than one item."""
    if len(cases) == 0:
        return False
    return int(np.bincount(cases).max()) > 1


def net_by_case(moves: Ints, cases: Ints) -> list[int]:
    """Each case's moves up less its moves down, where they do not cancel."""
    nets = np.bincount(cases, weights=moves).tolist()
    return [int(net) for net in nets if net]


def contrast_effect(
    values: Floats | Bools, group: Bools, labels: Ints, cases: Ints
) -> float:
    """The design effect for comparing `values` inside and outside `group`, by label.

    It is the variance of the comparison when its terms are summed case by case, over
    its variance item by item (Rao and Scott, 1981). A group that cuts across the cases
    therefore loses nothing.
    """
    if not are_grouped(cases):
        return 1.0
    terms = _centred_by_label(values, labels) * _centred_by_label(group, labels)
    by_item = float((terms**2).sum())
    if by_item < _NO_VARIANCE:
        return 1.0
    by_case = float((np.bincount(cases, weights=terms) ** 2).sum())

    case_count = int(np.count_nonzero(np.bincount(cases)))
    effect = max(1.0, by_case / by_item) * few_cases_factor(case_count, len(cases))
    return round(effect, EFFECT_DECIMALS)


def _centred_by_label(values: Floats | Bools, labels: Ints) -> Floats:
    """Each value less the mean of the values with its label."""
    sums = np.bincount(labels, weights=values)
    sizes = np.maximum(1, np.bincount(labels))
    means = sums / sizes
    centred: Floats = values - means[labels]
    return centred


def shrunk(strata: Iterable[StratumCounts], effect: float) -> list[Stratum]:
    """Divide the counts by a design effect, to what independent items would give."""
    shrunk_strata = []
    for stratum in strata:
        counts = [round(count / effect) for count in stratum]
        shrunk_strata.append(Stratum(*counts))
    return shrunk_strata


def strata_by_case(
    hits: Bools, group: Bools, labels: Ints, cases: Ints
) -> list[Stratum]:
    """Count `hits` as `strata_of` does, shrunk to what their cases are worth."""
    strata = strata_of(hits, group=group, labels=labels)
    effect = contrast_effect(hits, group=group, labels=labels, cases=cases)
    return shrunk(strata, effect)
