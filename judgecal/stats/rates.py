"""Intervals for shares and means, widened when the items come in cases."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from judgecal.stats.distributions import (
    Bools,
    Floats,
    Interval,
    Ints,
    Z,
    normal_tail,
    stretch,
    t_975,
)

MOST_FURTHER_ITEMS = 300  # more labels than this is no advice; the judge has to improve

# A design effect is rounded, since its last digits depend on the order of the items.
EFFECT_DECIMALS = 8


def wilson(hits: float, n: float) -> Interval:
    """Wilson's score interval for the share `hits / n`."""
    variance = max(0.0, hits * (n - hits) / n)
    centre = hits + Z**2 / 2
    margin = Z * math.sqrt(variance + Z**2 / 4)
    low = max(0.0, (centre - margin) / (n + Z**2))
    high = min(1.0, (centre + margin) / (n + Z**2))
    return stretch((low, high), hits / n)


def p_above(hits: float, n: float, bar: float) -> float:
    """The p-value of the score test that the share `hits / n` is above `bar`.

    It is doubled, so that it is below 0.05 exactly when Wilson's whole interval lies
    above the bar.
    """
    standard_error = math.sqrt(n * bar * (1 - bar))
    z_score = (hits - n * bar) / standard_error
    return min(1.0, 2 * normal_tail(z_score))


def rate_interval(hits: Bools, effect: float) -> Interval:
    """Wilson's interval for the share of hits, with counts divided by `effect`."""
    hit_count = int(hits.sum())
    interval = wilson(hit_count / effect, len(hits) / effect)
    return stretch(interval, hit_count / len(hits))


def mean_interval(values: Floats, cases: Ints, copies: float = 1.0) -> Interval:
    """Student's t interval for the mean of differences in whole points."""
    n = len(values)
    mean = float(values.mean())
    squares = float(((values - mean) ** 2).sum())
    # The 1 is half an item each at -1 and +1, which keeps a width when all are alike.
    variance = (squares + 1) / n
    effect = mean_design_effect(values, cases, copies)
    margin = t_975(max(1, n - 1)) * math.sqrt(variance * effect / n)
    return mean - margin, mean + margin


def difference_interval(up: float, down: float, n: float) -> Interval:
    """The interval for `(up - down) / n` on paired items (Agresti and Min, 2005).

    It adds half an item to each of the four cells of the paired table.
    """
    net = up - down
    adjusted_n = n + 2
    margin = Z * math.sqrt(up + down + 1 - net**2 / adjusted_n)
    low = max(-1.0, (net - margin) / adjusted_n)
    high = min(1.0, (net + margin) / adjusted_n)
    return stretch((low, high), net / n)


def design_effect(sizes: Ints, variance_ratio: float, copies: float = 1.0) -> float:
    """The design effect of cases of these sizes. See "Cases" in docs/methods.md.

    `variance_ratio` is a statistic's variance between cases over that between items.
    `copies` is the number of rows for each different answer. The effect is at least
    that, since the rows never say more than those answers.
    """
    n = int(sizes.sum())
    largest = max(copies, _largest_effect(sizes))
    if len(sizes) in (1, n):
        return largest

    if not math.isfinite(variance_ratio):
        variance_ratio = 1.0
    effect = max(copies, variance_ratio) * few_cases_factor(len(sizes), n)
    return min(largest, round(effect, EFFECT_DECIMALS))


def few_cases_factor(case_count: int, n: int) -> float:
    """How much a design effect grows because its variance rests on few cases."""
    return (t_975(max(1, case_count - 1)) / t_975(n - 1)) ** 2


def mean_design_effect(
    values: Floats | Bools | Ints, cases: Ints, copies: float = 1.0
) -> float:
    """The design effect for the mean of `values`, or for a share if they are bools."""
    sizes = np.bincount(cases)
    sizes = sizes[sizes > 0]
    case_count = len(sizes)

    deviations = values - values.mean()
    by_case = float((np.bincount(cases, weights=deviations) ** 2).sum())
    by_item = float((deviations**2).sum())
    variance_ratio = 1.0
    if by_item and case_count > 1:
        variance_ratio = case_count / (case_count - 1) * by_case / by_item
    return design_effect(sizes, variance_ratio, copies=copies)


def whole_case_effect(cases: Ints) -> float:
    """The design effect if each case says no more than one of its items."""
    return _largest_effect(np.bincount(cases))


def _largest_effect(sizes: Ints) -> float:
    return float((sizes**2).sum() / sizes.sum())


class FurtherItems(NamedTuple):
    """How many more items would confirm a bar, or None if that is too many."""

    if_all_are_hits: int | None
    at_present_rate: int | None


def more_needed(hits: float, n: float, bar: float) -> FurtherItems:
    """How many more items it takes for Wilson's whole interval to reach `bar`."""

    def enough_if_all_are_hits(more: int) -> bool:
        low, _ = wilson(hits + more, n + more)
        return low >= bar

    def enough_at_present_rate(more: int) -> bool:
        low, _ = wilson(hits / n * (n + more), n + more)
        return low >= bar

    return FurtherItems(
        if_all_are_hits=fewest(enough_if_all_are_hits),
        at_present_rate=fewest(enough_at_present_rate),
    )


def fewest(enough: Callable[[int], bool]) -> int | None:
    """The smallest number of further items that is enough, or None if too many."""
    if not enough(MOST_FURTHER_ITEMS):
        return None
    too_few = -1
    sufficient = MOST_FURTHER_ITEMS
    while sufficient - too_few > 1:
        middle = (too_few + sufficient) // 2
        if enough(middle):
            sufficient = middle
        else:
            too_few = middle
    return sufficient
