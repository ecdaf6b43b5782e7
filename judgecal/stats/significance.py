"""Tests of whether a difference is more than luck.

The exact tests use mid-p, which counts the observed outcome half. They return 1 when
there is nothing to compare. docs/methods.md says where each test is used.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from judgecal.stats.discrete import ALWAYS_ZERO, Distribution, coin, hypergeometric
from judgecal.stats.distributions import (
    Bools,
    Floats,
    Interval,
    Ints,
    Z,
    distinct,
    normal_tail,
    stretch,
)
from judgecal.stats.ranks import centred_ranks
from judgecal.stats.rates import mean_design_effect, wilson

SIGNIFICANCE_LEVEL = 0.05  # a result with a p-value up to this is not put down to luck


class Stratum(NamedTuple):
    """Among items with one label: the hits and the items, inside a group and out."""

    hits_inside: int
    n_inside: int
    hits_outside: int
    n_outside: int


StratumCounts = tuple[int, int, int, int]  # a `Stratum`, or a plain tuple in its order


class RateGap(NamedTuple):
    """The share of hits inside a group less that outside it."""

    size: float
    interval: Interval


class MeasuredEffect(NamedTuple):
    """The size of an effect, with its interval and its p-value."""

    size: float
    interval: Interval
    p: float


def sign_test(x: int, y: int) -> float:
    """The two-sided sign test: do two counts differ more than coin tosses would?"""
    heads = coin().times(x + y)
    return min(1.0, 2 * heads.upper_tail(max(x, y)))


def gain_test(nets: Iterable[int]) -> float:
    """The one-sided sign-flip test: do the cases' net changes sum to more than zero?

    By luck alone, each case's change is as likely to be a loss as a gain.
    """
    changes = [net for net in nets if net]
    gains = sum(change for change in changes if change > 0)

    by_luck = ALWAYS_ZERO
    for size, copies in Counter(map(abs, changes)).items():
        by_luck = by_luck.plus(coin(size).times(copies))
    return by_luck.upper_tail(gains)


def change_test(nets: Sequence[int]) -> float:
    """The two-sided form of `gain_test`."""
    if sum(nets) < 0:
        nets = [-net for net in nets]
    return min(1.0, 2 * gain_test(nets))


def strata_of(hits: Bools, group: Bools, labels: Ints) -> list[Stratum]:
    """Count `hits` inside and outside `group`, for each label."""
    # Each label has four cells: outside or inside the group, and a miss or a hit.
    cells = labels * 4 + group * 2 + hits
    label_count = labels.max(initial=0) + 1
    counts = np.bincount(cells, minlength=4 * label_count).reshape(-1, 4)

    strata = []
    for misses_outside, hits_outside, misses_inside, hits_inside in counts.tolist():
        stratum = Stratum(
            hits_inside=hits_inside,
            n_inside=misses_inside + hits_inside,
            hits_outside=hits_outside,
            n_outside=misses_outside + hits_outside,
        )
        strata.append(stratum)
    return strata


def stratified_test(strata: Iterable[StratumCounts]) -> float:
    """The one-sided exact stratified test: are hits commoner inside the group?

    By luck alone, the hits inside are hypergeometric in each stratum, as in Fisher's
    test. Their sum over the strata is tested.
    """
    hits_inside = 0
    by_luck = ALWAYS_ZERO
    for counts, copies in Counter(strata).items():
        stratum = Stratum(*counts)
        hits_inside += stratum.hits_inside * copies
        in_stratum = hypergeometric(
            marked=stratum.hits_inside + stratum.hits_outside,
            drawn=stratum.n_inside,
            left=stratum.n_outside,
        )
        by_luck = by_luck.plus(in_stratum.times(copies))
    return by_luck.upper_tail(hits_inside)


def stratified_gap(
    strata: Iterable[Stratum], design_effect: float = 1.0
) -> RateGap | None:
    """The gap in hits, with Mantel-Haenszel weights and an Agresti-Caffo interval.

    None if no stratum has items both inside and outside the group.
    """
    usable = [stratum for stratum in strata if stratum.n_inside and stratum.n_outside]
    if not usable:
        return None
    columns = np.array(usable, dtype=float).T / design_effect
    hits_inside, n_inside, hits_outside, n_outside = columns

    weights = n_inside * n_outside / (n_inside + n_outside)
    weights = weights / weights.sum()
    gap = float(weights @ (hits_inside / n_inside - hits_outside / n_outside))

    variances_inside = _agresti_caffo_variance(hits_inside, n_inside)
    variances_outside = _agresti_caffo_variance(hits_outside, n_outside)
    margin = Z * math.sqrt(weights**2 @ (variances_inside + variances_outside))
    low = max(-1.0, gap - margin)
    high = min(1.0, gap + margin)
    return RateGap(gap, (low, high))


def _agresti_caffo_variance(hits: Floats, n: Floats) -> Floats:
    """The variance of each share, once a hit and a miss are added to it."""
    share = (hits + 1) / (n + 2)
    return share * (1 - share) / (n + 2)


def wording_test(
    pairs: Sequence[tuple[int, int]], trials: int, cases: Ints | None = None
) -> MeasuredEffect:
    """An exact permutation test: do two wordings disagree more than trials of one do?

    Each pair says how many of an item's trials gave one label, under each wording. The
    effect is the disagreement between wordings less that within them, and the p-value
    comes from permuting the trials within each item. Where items share `cases`, the
    excess must also hold across those.
    """
    first, second = np.array(pairs, dtype=float).T
    excess = _excess_disagreement(first, second, trials)
    effect = float(excess.mean())
    # As in Agresti and Min's interval, the 1 keeps a width when nothing moved.
    squares = float(((excess - effect) ** 2).sum()) + 1
    margin = Z * math.sqrt(squares) / len(pairs)

    by_luck = ALWAYS_ZERO
    for total, copies in Counter(map(sum, pairs)).items():
        by_luck = by_luck.plus(_squared_gap(total, trials).times(copies))
    squared_gaps = int(((first - second) ** 2).sum())
    p = by_luck.upper_tail(squared_gaps)

    if cases is not None:
        margin *= math.sqrt(mean_design_effect(excess, cases))
        # The sign-flip test needs whole numbers, so the denominators are cleared.
        by_case = np.bincount(cases, weights=excess).tolist()
        nets = [round(net * trials**2 * (trials - 1)) for net in by_case]
        p = max(p, gain_test(nets))

    interval = (effect - margin, min(1.0, effect + margin))
    return MeasuredEffect(effect, interval, p)


def _excess_disagreement(first: Floats, second: Floats, trials: int) -> Floats:
    """For each item, the chance that two trials differ across wordings, less within."""
    first_others = trials - first
    second_others = trials - second
    across = (first * second_others + second * first_others) / trials**2
    within = (first * first_others + second * second_others) / (trials * (trials - 1))
    return across - within


def _squared_gap(total: int, trials: int) -> Distribution:
    """The squared gap between two wordings' counts, if `total` is dealt at random."""
    first = hypergeometric(marked=total, drawn=trials, left=trials)
    first_counts = first.start + np.arange(len(first.chances))
    second_counts = total - first_counts
    chances = np.bincount((first_counts - second_counts) ** 2, weights=first.chances)
    return Distribution(0, chances.astype(float)).trimmed()


def rank_test(
    values: Ints, group: Bools, labels: Ints, design_effect: float = 1.0
) -> MeasuredEffect | None:
    """Van Elteren's two-sided test: within each label, are values larger in `group`?

    The effect is the chance that a value inside the group is larger than one outside.
    None if no label has different values both inside and outside.
    """
    # Each label's rank sum is weighted by 1 / (n + 1).
    rank_sum = 0.0
    variance = 0.0
    weight = 0.0
    for label in distinct(labels):
        inside = group[labels == label]
        n = len(inside)
        n_inside = int(inside.sum())
        pair_count = n_inside * (n - n_inside)
        if not pair_count:
            continue
        ranks = centred_ranks(values[labels == label])
        squares = float((ranks**2).sum())
        rank_sum += float(ranks[inside].sum()) / (n + 1)
        variance += pair_count / (n * (n - 1)) * squares / (n + 1) ** 2
        weight += pair_count / (n + 1)
    if not variance:
        return None

    variance *= design_effect
    effect = 0.5 + rank_sum / weight
    # A share near a half would have the effect's variance with this many items.
    effective_n = weight**2 / (4 * variance)
    interval = stretch(wilson(effect * effective_n, effective_n), effect)
    p = 2 * normal_tail(abs(rank_sum) / math.sqrt(variance))
    return MeasuredEffect(effect, interval, p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which holds the chance of any false alarm to one test's."""
    test_count = len(p_values)
    smallest_first = sorted(range(test_count), key=p_values.__getitem__)

    adjusted = [1.0] * test_count
    highest = 0.0
    for rank, index in enumerate(smallest_first):
        highest = max(highest, (test_count - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted
