"""Intervals for shares and means, widened when the items come in cases."""

import math
from collections.abc import Callable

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

HOPELESS = 300  # more labels than this is no advice; the judge has to improve


def wilson(hits: float, n: float) -> Interval:
    """Wilson's score interval."""
    centre, spread = (
        hits + Z**2 / 2,
        Z * math.sqrt(max(0.0, hits * (n - hits) / n) + Z**2 / 4),
    )
    ends = (
        max(0.0, (centre - spread) / (n + Z**2)),
        min(1.0, (centre + spread) / (n + Z**2)),
    )
    return stretch(ends, hits / n)


def above(hits: float, n: float, bar: float) -> float:
    """A p-value that is below 0.05 exactly when Wilson's whole interval lies above `bar`."""
    return min(1.0, 2 * normal_tail((hits - n * bar) / math.sqrt(n * bar * (1 - bar))))


def _largest_effect(sizes: Ints) -> float:
    return float((sizes**2).sum() / sizes.sum())


def whole_case_effect(cases: Ints) -> float:
    """The design effect if each case says no more than one of its items."""
    return _largest_effect(np.bincount(cases))


def design_effect(sizes: Ints, variance_ratio: float, copies: float = 1.0) -> float:
    """What to divide counts by when the items come in cases of these sizes.

    `copies` is the number of rows for each different answer. They never say more than those answers.
    """
    n, cap = int(sizes.sum()), max(copies, _largest_effect(sizes))
    if len(sizes) in (1, n):
        return cap
    ratio = variance_ratio if math.isfinite(variance_ratio) else 1.0
    # Rounded, because the last digits of the ratio depend on the order of the items.
    return min(
        cap, round(max(copies, ratio) * (t_975(len(sizes) - 1) / t_975(n - 1)) ** 2, 8)
    )


def mean_design_effect(
    values: Floats | Bools | Ints, cases: Ints, copies: float = 1.0
) -> float:
    sizes = np.bincount(cases)
    sizes, deviations = sizes[sizes > 0], values - values.mean()
    between, within = (
        float((np.bincount(cases, deviations) ** 2).sum()),
        float((deviations**2).sum()),
    )
    groups = len(sizes)
    ratio = groups / (groups - 1) * between / within if within and groups > 1 else 1.0
    return design_effect(sizes, ratio, copies)


def rate_interval(hits: Bools, effect: float) -> Interval:
    return stretch(
        wilson(int(hits.sum()) / effect, len(hits) / effect),
        int(hits.sum()) / len(hits),
    )


def mean_interval(values: Floats, cases: Ints, copies: float = 1.0) -> Interval:
    """For differences in whole points. Half an item each at -1 and +1 keeps it from having no width."""
    n, mean = len(values), float(values.mean())
    variance = (float(((values - mean) ** 2).sum()) + 1) / n
    spread = t_975(max(1, n - 1)) * math.sqrt(
        variance * mean_design_effect(values, cases, copies) / n
    )
    return mean - spread, mean + spread


def difference_interval(up: float, down: float, n: float) -> Interval:
    """For (up - down) / n on paired items (Agresti and Min, 2005)."""
    net = up - down
    spread = Z * math.sqrt(up + down + 1 - net**2 / (n + 2))
    return stretch(
        (max(-1.0, (net - spread) / (n + 2)), min(1.0, (net + spread) / (n + 2))),
        net / n,
    )


def fewest(enough: Callable[[int], bool]) -> int | None:
    """The smallest number of further items that is enough, if it is within reach."""
    if not enough(HOPELESS):
        return None
    low, high = -1, HOPELESS
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def more_needed(hits: float, n: float, bar: float) -> tuple[int | None, int | None]:
    """Items until the whole interval reaches `bar`: if all are hits, and at the present rate."""
    return (
        fewest(lambda more: wilson(hits + more, n + more)[0] >= bar),
        fewest(lambda more: wilson(hits / n * (n + more), n + more)[0] >= bar),
    )
