"""Tests for items that come in cases. Where each case is one item, they are the plain tests."""

import numpy as np

from judgecal.stats.distributions import Bools, Floats, Ints, t_975
from judgecal.stats.significance import strata_of

Strata = list[tuple[int, int, int, int]]


def are_grouped(cases: Ints) -> bool:
    return bool(len(cases)) and int(np.bincount(cases).max()) > 1


def net_by_case(moves: Ints, cases: Ints) -> list[int]:
    """Each case's moves up less its moves down, where they do not cancel."""
    return [int(net) for net in np.bincount(cases, moves).tolist() if net]


def _within_labels(values: Floats | Bools, labels: Ints) -> Floats:
    means = np.bincount(labels, values) / np.maximum(1, np.bincount(labels))
    centred: Floats = values - means[labels]
    return centred


def contrast_effect(
    values: Floats | Bools, group: Bools, labels: Ints, cases: Ints
) -> float:
    """The design effect for comparing `values` inside and outside `group`, within each label.

    It is the variance of the comparison when its terms are summed case by case, over its variance item by
    item (Rao and Scott, 1981). A group that cuts across the cases therefore loses nothing.
    """
    if not are_grouped(cases):
        return 1.0
    terms = _within_labels(values, labels) * _within_labels(group, labels)
    by_item = float((terms**2).sum())
    if by_item < 1e-12:
        return 1.0
    by_case = float((np.bincount(cases, terms) ** 2).sum())
    groups = int(np.count_nonzero(np.bincount(cases)))
    few_cases = t_975(max(1, groups - 1)) / t_975(len(cases) - 1)
    return round(max(1.0, by_case / by_item) * few_cases**2, 8)


def shrunk(strata: Strata, effect: float) -> Strata:
    """Counts (x1, n1, x2, n2), as many as independent items would give."""
    if effect == 1:
        return strata
    return [
        (round(x1 / effect), round(n1 / effect), round(x2 / effect), round(n2 / effect))
        for x1, n1, x2, n2 in strata
    ]


def strata_by_case(hits: Bools, group: Bools, labels: Ints, cases: Ints) -> Strata:
    """`hits` inside and outside `group` for each label, shrunk to what their cases are worth."""
    return shrunk(
        strata_of(hits, group, labels), contrast_effect(hits, group, labels, cases)
    )
