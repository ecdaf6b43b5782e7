"""Agreement between two raters, from a table with a row for each of the first rater's labels."""

from functools import lru_cache
from typing import Literal

import numpy as np

from judgecal.stats.distributions import Floats, Interval, Ints, dirichlet, stretch
from judgecal.stats.rates import design_effect

Statistic = Literal["kappa", "weighted_kappa", "spearman"]


def table(first: Ints, second: Ints, k: int) -> Ints:
    return np.bincount(first * k + second, minlength=k * k).reshape(k, k)


def penalties(k: int, statistic: Statistic) -> Ints:
    """What each disagreement costs: 1, or the squared distance."""
    distance = np.subtract.outer(np.arange(k), np.arange(k))
    return (distance != 0).astype(np.int64) if statistic == "kappa" else distance**2


def _observed_and_expected(counts: Ints, costs: Ints) -> tuple[int, int]:
    expected = counts.sum(1) @ costs @ counts.sum(0)
    return int(counts.sum()) * int((counts * costs).sum()), int(expected)


def _on_tables(tables: Floats, statistic: Statistic) -> Floats:
    """The statistic for each of many tables of shares; NaN where it is undefined."""
    rows, columns = np.einsum("dij->di", tables), np.einsum("dij->dj", tables)
    with np.errstate(divide="ignore", invalid="ignore"):
        if statistic == "spearman":  # Pearson's r of the mid-ranks
            x, y = (np.cumsum(side, 1) - side / 2 - 0.5 for side in (rows, columns))
            spread = np.sqrt((rows * x**2).sum(1) * (columns * y**2).sum(1))
            result: Floats = np.einsum("dij,di,dj->d", tables, x, y) / np.where(
                spread > 1e-12, spread, np.nan
            )
        else:
            costs = penalties(tables.shape[1], statistic).astype(float)
            observed = np.einsum("dij,ij->d", tables, costs)
            result = 1 - observed / np.einsum("dj,dj->d", np.einsum("di,ij->dj", rows, costs), columns)
    return result


def value(counts: Ints, statistic: Statistic = "kappa") -> float | None:
    """Cohen's kappa, its quadratic form or Spearman's rho; None where undefined.

    Kappa is one division of whole numbers, so 4/5 compares equal to a threshold of 0.80.
    """
    if not counts.any():
        return None
    if statistic == "spearman":
        rho = float(_on_tables(counts[None] / counts.sum(), statistic)[0])
        return None if np.isnan(rho) else round(rho, 12)
    observed, expected = _observed_and_expected(counts, penalties(len(counts), statistic))
    return (expected - observed) / expected if expected else None


@lru_cache(maxsize=4)
def _posterior(cells: tuple[float, ...], k: int, off_diagonal: float) -> Floats:
    prior = np.where(np.eye(k), 1 / k, off_diagonal / (k * (k - 1)))
    return dirichlet(np.reshape(cells, (k, k)) + prior)


def bound(counts: Floats, statistic: Statistic, *, upper: bool) -> float:
    """One end of the 95% interval, from a Dirichlet posterior with its own prior for each end."""
    draws = _posterior(tuple(counts.ravel().tolist()), len(counts), 0.5 if upper else 1.0)
    values = np.sort(np.nan_to_num(_on_tables(draws, statistic)))
    return float(values[int(len(values) * (0.975 if upper else 0.025))])


def interval(counts: Floats, statistic: Statistic, estimate: float) -> Interval:
    return stretch((bound(counts, statistic, upper=False), bound(counts, statistic, upper=True)), estimate)


def _jackknife_variance(first: Ints, second: Ints, groups: Ints, costs: Ints, repeats: Ints) -> float:
    """The variance of kappa when each group is left out. Each entry stands for `repeats` such groups."""
    g, k = int(groups.max()) + 1, len(costs)
    rows, columns = (
        np.bincount(groups * k + side, minlength=g * k).reshape(g, k) for side in (first, second)
    )
    cost = np.bincount(groups, costs[first, second])
    rows, columns, cost = repeats @ rows - rows, repeats @ columns - columns, repeats @ cost - cost
    with np.errstate(divide="ignore", invalid="ignore"):
        kappas = 1 - rows.sum(1) * cost / ((rows @ costs.astype(float)) * columns).sum(1)
        deviations = kappas - np.average(kappas, weights=repeats)
    return float((1 - 1 / repeats.sum()) * (repeats @ deviations**2))


def case_effect(first: Ints, second: Ints, cases: Ints, k: int, statistic: Statistic) -> float:
    """The design effect for kappa: how much less the items say because they come in cases."""
    _, groups, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    if len(sizes) in (1, len(cases)):
        return design_effect(sizes, 1.0)
    costs, counts = penalties(k, statistic), table(first, second, k)
    by_case = _jackknife_variance(first, second, groups, costs, np.ones_like(sizes))
    rows, columns = np.nonzero(counts)
    by_item = _jackknife_variance(rows, columns, np.arange(len(rows)), costs, counts[rows, columns])
    return design_effect(sizes, by_case / by_item if by_item > 1e-20 else 1.0)


def worst_labels(counts: Ints, missing: Ints, statistic: Statistic) -> Ints:
    """For each row, the wrong column that lowers the statistic most when its `missing` items go there.

    Kappa is 1 minus a ratio of two sums that are linear in the choice, so Dinkelbach's iteration finds the
    exact minimum. Spearman's rho is not; its minimum is searched row by row from each split of the scale.
    """
    k = len(counts)
    rows, costs = counts.sum(1) + missing, penalties(k, statistic)

    def filled(choice: Ints) -> Ints:
        result = counts.copy()
        result[np.arange(k), choice] += missing
        return result

    ratio, choice = -1.0, (np.arange(k) + 1) % k
    while True:
        observed, expected = _observed_and_expected(filled(choice), costs)
        if not expected or observed / expected <= ratio:
            break
        ratio = observed / expected
        choice = np.where(np.eye(k), -np.inf, rows.sum() * costs - ratio * (rows @ costs)).argmax(1)
    if statistic != "spearman" or not missing.any():
        return choice

    def rho(choice: Ints) -> float:
        result = value(filled(choice), statistic)
        return -2.0 if result is None else result

    def descend(best: Ints) -> Ints:
        moves = [
            np.where(np.arange(k) == row, to, best) for row in np.flatnonzero(missing) for to in range(k)
        ]
        step = min(moves, key=rho)
        return descend(step) if rho(step) < rho(best) else best

    splits = [np.where(np.arange(k) < cut, k - 1, 0) for cut in range(k + 1)]
    return min(map(descend, sorted([choice, *splits], key=rho)[:3]), key=rho)


def change_interval(first: Ints, old: Ints, new: Ints, k: int, statistic: Statistic) -> Interval:
    """For kappa(first, new) - kappa(first, old) on the same items: a Dirichlet over the joint cells.

    The prior puts a total of 2 on the cells where old and new are each right or one label off, which is
    a quarter in each of the eight cells when there are two labels.
    """
    near = [(h, h + 1 if h < k - 1 else h - 1) for h in range(k)]
    prior = np.array([(h * k + a) * k + b for h, j in near for a in (h, j) for b in (h, j)])
    cells, where = np.unique(np.concatenate([prior, (first * k + old) * k + new]), return_inverse=True)
    weights = np.concatenate([np.full(len(prior), 2 / len(prior)), np.ones(len(first))])
    draws = dirichlet(np.bincount(where, weights).astype(float))[: max(500, 2_000_000 // k**2)]

    def kappas(second: Ints) -> Floats:
        tables = np.zeros((k * k, len(draws)))
        np.add.at(tables, cells // k**2 * k + second, draws.T)
        return _on_tables(tables.T.reshape(-1, k, k), statistic)

    change = np.sort(np.nan_to_num(kappas(cells % k) - kappas(cells // k % k)))
    return float(change[int(len(change) * 0.025)]), float(change[int(len(change) * 0.975)])
