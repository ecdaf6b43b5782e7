"""Is it more than luck? Exact tests with mid-p, which return 1 when there is nothing to compare."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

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
from judgecal.stats.rates import mean_design_effect, wilson


class _Distribution(NamedTuple):
    """Chances of the whole numbers from `start` up."""

    start: int
    chances: Floats

    def trimmed(self) -> "_Distribution":
        """Without the vanishing tails, so that sums over very many items stay quick."""
        kept = np.flatnonzero(self.chances > 1e-30)
        return _Distribution(
            self.start + int(kept[0]), self.chances[kept[0] : kept[-1] + 1]
        )

    def plus(self, other: "_Distribution") -> "_Distribution":
        chances = np.convolve(self.chances, other.chances).astype(float)
        return _Distribution(self.start + other.start, chances).trimmed()

    def times(self, n: int) -> "_Distribution":
        """The sum of `n` independent copies."""
        if n < 2:
            return self if n else _ZERO
        half = self.times(n // 2)
        return half.plus(half).plus(self.times(n % 2))

    def upper_tail(self, observed: int) -> float:
        at = observed - self.start
        if len(self.chances) == 1 or at < 0:
            return 1.0
        return min(
            1.0,
            float(self.chances[at + 1 :].sum() + self.chances[at : at + 1].sum() / 2),
        )


_ZERO = _Distribution(0, np.ones(1))
_COIN = _Distribution(0, np.full(2, 0.5))


def _sum(parts: Iterable[tuple[_Distribution, int]]) -> _Distribution:
    total = _ZERO
    for part, copies in parts:
        total = total.plus(part.times(copies))
    return total


@lru_cache(maxsize=256)
def _hypergeometric(marked: int, drawn: int, rest: int) -> _Distribution:
    """How many of `marked` items fall among the first `drawn` of `drawn + rest`."""
    low = max(0, marked - rest)
    x = np.arange(low, min(marked, drawn), dtype=float)
    steps = np.log((marked - x) * (drawn - x) / ((x + 1) * (rest - marked + x + 1)))
    logs = np.concatenate([[0.0], np.cumsum(steps)])
    chances = np.exp(logs - logs.max())
    return _Distribution(low, chances / chances.sum()).trimmed()


def gain_test(nets: Iterable[int]) -> float:
    """One-sided: is the sum of the cases' net changes above zero? Each case's sign is flipped at random."""
    changes = [net for net in nets if net]
    coins = [
        (_Distribution(0, np.bincount([0, size]) / 2), copies)
        for size, copies in Counter(map(abs, changes)).items()
    ]
    return _sum(coins).upper_tail(sum(net for net in changes if net > 0))


def change_test(nets: Sequence[int]) -> float:
    """The two-sided form of `gain_test`."""
    return min(1.0, 2 * gain_test(nets if sum(nets) >= 0 else [-net for net in nets]))


def sign_test(x: int, y: int) -> float:
    return min(1.0, 2 * _COIN.times(x + y).upper_tail(max(x, y)))


def stratified_test(strata: Iterable[tuple[int, int, int, int]]) -> float:
    """One-sided: over strata (x1, n1, x2, n2), is x1 / n1 above x2 / n2?"""
    same = Counter(strata)
    total = _sum(
        (_hypergeometric(x1 + x2, n1, n2), copies)
        for (x1, n1, x2, n2), copies in same.items()
    )
    return total.upper_tail(
        sum(stratum[0] * copies for stratum, copies in same.items())
    )


def strata_of(
    hits: Bools, group: Bools, labels: Ints
) -> list[tuple[int, int, int, int]]:
    """Count `hits` inside and outside `group`, for each label."""
    cells = np.bincount(
        labels * 4 + group * 2 + hits, minlength=4 * (labels.max(initial=0) + 1)
    )
    return [(d, c + d, b, a + b) for a, b, c, d in cells.reshape(-1, 4).tolist()]


def stratified_gap(
    strata: Iterable[tuple[int, int, int, int]], design_effect: float = 1.0
) -> tuple[float, Interval] | None:
    """The gap x1 / n1 - x2 / n2 with Mantel-Haenszel weights, and an Agresti-Caffo interval."""
    usable = np.array(
        [stratum for stratum in strata if stratum[1] and stratum[3]], dtype=float
    )
    if not len(usable):
        return None
    x1, n1, x2, n2 = usable.T / design_effect
    weights = n1 * n2 / (n1 + n2) / (n1 * n2 / (n1 + n2)).sum()
    gap, p1, p2 = (
        float(weights @ (x1 / n1 - x2 / n2)),
        (x1 + 1) / (n1 + 2),
        (x2 + 1) / (n2 + 2),
    )
    spread = Z * math.sqrt(
        weights**2 @ (p1 * (1 - p1) / (n1 + 2) + p2 * (1 - p2) / (n2 + 2))
    )
    return gap, (max(-1.0, gap - spread), min(1.0, gap + spread))


def wording_test(
    pairs: Sequence[tuple[int, int]], trials: int, cases: Ints | None = None
) -> tuple[float, Interval, float]:
    """Do two wordings disagree more than trials of one do? Each pair counts one label under each wording.

    Returns the disagreement between wordings minus that within, its interval, and the exact p-value
    from permuting trials within items. Where items share `cases`, the excess must also hold across those.
    """
    u, v = np.array(pairs, dtype=float).T
    t = trials
    excess = (u * (t - v) + v * (t - u)) / t**2 - (u * (t - u) + v * (t - v)) / (
        t * (t - 1)
    )
    effect = float(excess.mean())
    # As in Agresti and Min's interval, the 1 keeps a width when nothing moved.
    spread = Z * math.sqrt(float(((excess - effect) ** 2).sum()) + 1) / len(pairs)

    def squared_gap(total: int) -> _Distribution:
        start, chances = _hypergeometric(total, t, t)
        gaps = (2 * (start + np.arange(len(chances))) - total) ** 2
        return _Distribution(0, np.bincount(gaps, chances).astype(float)).trimmed()

    null = _sum(
        (squared_gap(total), copies)
        for total, copies in Counter(map(sum, pairs)).items()
    )
    p = null.upper_tail(int(((u - v) ** 2).sum()))
    if cases is not None:
        spread *= math.sqrt(mean_design_effect(excess, cases))
        p = max(
            p,
            gain_test(
                round(net * t**2 * (t - 1))
                for net in np.bincount(cases, excess).tolist()
            ),
        )
    return effect, (effect - spread, min(1.0, effect + spread)), p


def rank_test(
    values: Ints, group: Bools, labels: Ints, design_effect: float = 1.0
) -> tuple[float, Interval, float] | None:
    """Van Elteren's test: within each label, are `values` larger in `group` than outside it?

    Returns the chance that they are, its interval, and the two-sided p-value.
    """
    excess = variance = weight = 0.0
    for label in distinct(labels):
        inside = group[labels == label]
        n, m = len(inside), int(inside.sum())
        if 0 < m < n:
            _, where, ties = np.unique(
                values[labels == label], return_inverse=True, return_counts=True
            )
            ranks = (np.cumsum(ties) - (ties - 1) / 2)[where] - (n + 1) / 2
            excess += float(ranks[inside].sum()) / (n + 1)
            variance += (
                m * (n - m) / (n * (n - 1)) * float((ranks**2).sum()) / (n + 1) ** 2
            )
            weight += m * (n - m) / (n + 1)
    if not variance:
        return None
    variance *= design_effect
    effect, worth = 0.5 + excess / weight, weight**2 / (4 * variance)
    ends = stretch(wilson(effect * worth, worth), effect)
    return effect, ends, 2 * normal_tail(abs(excess) / math.sqrt(variance))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values raised so that the whole family has a 5% chance of any false alarm."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[at] = min(
            1.0, max(highest, (len(p_values) - rank) * p_values[at])
        )
    return adjusted
