"""Agreement between two raters, from a table with a row for each of the first rater's labels."""

from functools import lru_cache
from typing import Literal

import numpy as np

from judgecal.stats.distributions import (
    DRAWS,
    Floats,
    Interval,
    Ints,
    percentile,
    random_stream,
    stretch,
)
from judgecal.stats.rates import design_effect

Statistic = Literal["kappa", "weighted_kappa", "spearman"]


def table(first: Ints, second: Ints, k: int) -> Ints:
    return np.bincount(first * k + second, minlength=k * k).reshape(k, k)


def penalties(k: int, statistic: Statistic) -> Ints:
    """What each disagreement costs: 1, or the squared distance."""
    distance = np.subtract.outer(np.arange(k), np.arange(k))
    return (distance != 0).astype(np.int64) if statistic == "kappa" else distance**2


def disagreement(counts: Ints, costs: Ints) -> tuple[int, int]:
    """As observed and as expected by chance, both times n squared."""
    expected = counts.sum(1) @ costs @ counts.sum(0)
    return int(counts.sum()) * int((counts * costs).sum()), int(expected)


def _kappas(rows: Floats, columns: Floats, cost: Floats, costs: Ints) -> Floats:
    """From the margins and total penalty of many tables; the last axis runs over the tables."""
    expected = np.einsum(
        "id,id->d", rows, np.einsum("ij,jd->id", costs.astype(float), columns)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        kappas: Floats = 1 - rows.sum(0) * cost / expected
    return kappas


def _on_tables(tables: Floats, statistic: Statistic) -> Floats:
    """The statistic for each table along the last axis; NaN where it is undefined."""
    rows, columns = tables.sum(1), tables.sum(0)
    if statistic != "spearman":
        costs = penalties(len(tables), statistic)
        return _kappas(
            rows, columns, np.einsum("ij,ijd->d", costs.astype(float), tables), costs
        )
    x, y = (
        np.cumsum(side, 0) - (side + side.sum(0)) / 2 for side in (rows, columns)
    )  # centred mid-ranks
    spread = np.sqrt(
        np.einsum("id,id,id->d", rows, x, x) * np.einsum("jd,jd,jd->d", columns, y, y)
    )
    rhos: Floats = np.einsum("ijd,id,jd->d", tables, x, y) / np.where(
        spread > 0, spread, np.nan
    )
    return rhos


def value(counts: Ints, statistic: Statistic = "kappa") -> float | None:
    """Cohen's kappa, its quadratic form or Spearman's rho; None where undefined.

    Kappa is one division of whole numbers, so 4/5 compares equal to a threshold of 0.80.
    """
    if not counts.any():
        return None
    if statistic == "spearman":
        rho = float(_on_tables(counts[..., None].astype(float), statistic)[0])
        return None if np.isnan(rho) else round(rho, 12)
    observed, expected = disagreement(counts, penalties(len(counts), statistic))
    return (expected - observed) / expected if expected else None


def _draws(k: int) -> int:
    """Very long scales get fewer, to bound time and memory."""
    return min(DRAWS, max(500, 1_000_000 // k**2))


@lru_cache(maxsize=2)
def _priors(k: int) -> tuple[Floats, Floats]:
    """For the lower and the upper end: 1 spread along the diagonal, and 1 or a half spread off it."""
    weights = np.where(np.eye(k), 1 / k, 0.5 / (k * (k - 1)))
    upper = random_stream().standard_gamma(weights[..., None], (k, k, _draws(k)))
    return upper + np.roll(upper, 1, axis=2) * (1 - np.eye(k))[..., None], upper


@lru_cache(maxsize=32)
def _row(number: int, counts: tuple[float, ...]) -> Floats:
    draws, stream = (
        np.zeros((len(counts), _draws(len(counts)))),
        random_stream(number + 1),
    )
    for column in np.flatnonzero(counts):
        draws[column] = stream.standard_gamma(counts[column], draws.shape[1])
    return draws


@lru_cache(maxsize=256)
def _bound(
    rows: tuple[tuple[float, ...], ...], statistic: Statistic, upper: bool
) -> float:
    # A Dirichlet draw is a table of gamma draws, and gammas add. So the prior and each row are drawn
    # apart, and tables that share them share the work.
    tables = _priors(len(rows))[upper].copy()
    for number, counts in enumerate(rows):
        tables[number] += _row(number, counts)
    return percentile(
        np.nan_to_num(_on_tables(tables, statistic)), 0.975 if upper else 0.025
    )


def bound(counts: Floats, statistic: Statistic, *, upper: bool) -> float:
    """One end of the 95% interval, from a Dirichlet posterior with its own prior for each end."""
    return _bound(tuple(map(tuple, counts.tolist())), statistic, upper)


def interval(counts: Floats, statistic: Statistic, estimate: float) -> Interval:
    return stretch(
        (bound(counts, statistic, upper=False), bound(counts, statistic, upper=True)),
        estimate,
    )


def _jackknife_variance(
    first: Ints, second: Ints, groups: Ints, costs: Ints, repeats: Ints
) -> float:
    """The variance of kappa when each group is left out. Each entry stands for `repeats` such groups."""
    g, k = int(groups.max()) + 1, len(costs)
    rows, columns = (
        np.bincount(groups * k + side, minlength=g * k).reshape(g, k)
        for side in (first, second)
    )
    cost = np.bincount(groups, costs[first, second])
    rest = [(repeats @ part - part).T.astype(float) for part in (rows, columns, cost)]
    kappas = _kappas(rest[0], rest[1], rest[2], costs)
    deviations = kappas - np.average(kappas, weights=repeats)
    return float((1 - 1 / repeats.sum()) * (repeats @ deviations**2))


def case_effect(
    first: Ints,
    second: Ints,
    cases: Ints,
    k: int,
    statistic: Statistic,
    copies: float = 1.0,
) -> float:
    """The design effect for kappa: how much less the items say because they come in cases."""
    _, groups, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    if len(sizes) in (1, len(cases)):
        return design_effect(sizes, 1.0, copies)
    costs, counts = penalties(k, statistic), table(first, second, k)
    by_case = _jackknife_variance(first, second, groups, costs, np.ones_like(sizes))
    rows, columns = np.nonzero(counts)
    by_item = _jackknife_variance(
        rows, columns, np.arange(len(rows)), costs, counts[rows, columns]
    )
    return design_effect(sizes, by_case / by_item if by_item > 1e-20 else 1.0, copies)


def change_interval(
    first: Ints, old: Ints, new: Ints, k: int, statistic: Statistic, effect: float = 1.0
) -> Interval:
    """For kappa(first, new) - kappa(first, old) on the same items: a Dirichlet over the joint cells.

    The prior puts a total of 2 on the cells where old and new are each right or one label off, which is
    a quarter in each of the eight cells when there are two labels. Counts are divided by the design `effect`.
    """
    near = [(h, h + 1 if h < k - 1 else h - 1) for h in range(k)]
    prior = np.array(
        [(h * k + a) * k + b for h, j in near for a in (h, j) for b in (h, j)]
    )
    cells, where = np.unique(
        np.concatenate([prior, (first * k + old) * k + new]), return_inverse=True
    )
    weights = np.concatenate(
        [np.full(len(prior), 2 / len(prior)), np.full(len(first), 1 / effect)]
    )
    stream, costs = random_stream(), penalties(k, statistic)
    draws = max(2000, min(DRAWS, 100_000 // len(cells)))
    rows, columns, cost = (
        np.zeros((k, draws)),
        np.zeros((2, k, draws)),
        np.zeros((2, draws)),
    )
    for cell, weight in zip(
        cells.tolist(), np.bincount(where, weights).tolist(), strict=True
    ):
        row, share = cell // k**2, stream.standard_gamma(weight, draws)
        rows[row] += share
        for side, column in enumerate((cell // k % k, cell % k)):
            columns[side, column] += share
            cost[side] += costs[row, column] * share
    before, after = (_kappas(rows, columns[side], cost[side], costs) for side in (0, 1))
    change = np.nan_to_num(after - before)
    return percentile(change, 0.025), percentile(change, 0.975)
