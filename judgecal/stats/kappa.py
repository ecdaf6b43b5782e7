"""Agreement between two raters: Cohen's kappa, its weighted form and Spearman's rho.

A table of counts has a row for each of the first rater's labels, and a column for each
of the second's. Where an array holds many tables, its last axis runs over them.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from judgecal.stats.dirichlet import HashableTable, posterior_tables
from judgecal.stats.distributions import (
    DRAWS,
    LOWER_QUANTILE,
    UPPER_QUANTILE,
    Floats,
    Interval,
    Ints,
    central_interval,
    percentile,
    random_stream,
    stretch,
)
from judgecal.stats.rates import design_effect

Statistic = Literal["kappa", "weighted_kappa", "spearman"]

_RHO_DECIMALS = 12  # the rest is rounding error
_NO_VARIANCE = 1e-20

# For the interval of a change in kappa.
_CHANGE_PRIOR_WEIGHT = 2
_MOST_CHANGE_CELLS_DRAWN = 100_000
_FEWEST_CHANGE_DRAWS = 2000


class TotalPenalty(NamedTuple):
    """Two raters' mean penalty, times n squared so that it is a whole number."""

    observed: int
    expected: int  # by chance


def table(first: Ints, second: Ints, k: int) -> Ints:
    """Count the items with each pair of labels."""
    return np.bincount(first * k + second, minlength=k * k).reshape(k, k)


def penalties(k: int, statistic: Statistic) -> Ints:
    """What each disagreement costs: 1 for plain kappa, or else the squared distance."""
    if statistic == "kappa":
        return 1 - np.eye(k, dtype=np.int64)
    distance = np.subtract.outer(np.arange(k), np.arange(k))
    return distance**2


def disagreement(counts: Ints, costs: Ints) -> TotalPenalty:
    """The disagreement in a table, as observed and as expected by chance."""
    n = int(counts.sum())
    observed = n * int((counts * costs).sum())
    expected = int(counts.sum(axis=1) @ costs @ counts.sum(axis=0))
    return TotalPenalty(observed=observed, expected=expected)


def value(counts: Ints, statistic: Statistic = "kappa") -> float | None:
    """The statistic for one table, or None where it is undefined.

    Cohen's kappa is 1 less the observed disagreement over the expected. It is found by
    one division of whole numbers, so that 4/5 compares equal to a threshold of 0.80.
    """
    if not counts.any():
        return None

    if statistic == "spearman":
        [rho] = _rhos(counts[..., np.newaxis].astype(float))
        if np.isnan(rho):
            return None
        return round(float(rho), _RHO_DECIMALS)

    observed, expected = disagreement(counts, penalties(len(counts), statistic))
    if not expected:
        return None
    return (expected - observed) / expected


def _kappas(costs: Ints, *, rows: Floats, columns: Floats, penalty: Floats) -> Floats:
    """Kappa for many tables, from their totals. NaN where it is undefined."""
    cost_by_row = np.einsum("ij,jd->id", costs.astype(float), columns)
    expected = np.einsum("id,id->d", rows, cost_by_row)
    observed = rows.sum(axis=0) * penalty
    with np.errstate(divide="ignore", invalid="ignore"):
        kappas: Floats = 1 - observed / expected
    return kappas


def _rhos(tables: Floats) -> Floats:
    """Spearman's rho, the correlation of ranks, for many tables. NaN if undefined."""
    rows = tables.sum(axis=1)
    columns = tables.sum(axis=0)
    row_ranks = _centred_mid_ranks(rows)
    column_ranks = _centred_mid_ranks(columns)

    covariance = np.einsum("ijd,id,jd->d", tables, row_ranks, column_ranks)
    row_variance = np.einsum("id,id,id->d", rows, row_ranks, row_ranks)
    column_variance = np.einsum("jd,jd,jd->d", columns, column_ranks, column_ranks)
    spread = np.sqrt(row_variance * column_variance)
    rhos: Floats = covariance / np.where(spread > 0, spread, np.nan)
    return rhos


def _centred_mid_ranks(totals: Floats) -> Floats:
    """The rank that the items with each label share, less the mean rank."""
    ranks: Floats = np.cumsum(totals, axis=0) - (totals + totals.sum(axis=0)) / 2
    return ranks


def interval(counts: Floats, statistic: Statistic, estimate: float) -> Interval:
    """The 95% interval around `estimate`, which is the statistic's `value`."""
    low = bound(counts, statistic, upper=False)
    high = bound(counts, statistic, upper=True)
    return stretch((low, high), estimate)


def bound(counts: Floats, statistic: Statistic, *, upper: bool) -> float:
    """One end of the 95% interval: a percentile of a Dirichlet posterior."""
    rows = tuple(map(tuple, counts.tolist()))
    return _cached_bound(rows, statistic, upper=upper)


@lru_cache(maxsize=256)
def _cached_bound(rows: HashableTable, statistic: Statistic, *, upper: bool) -> float:
    tables = posterior_tables(rows, upper=upper)
    if statistic == "spearman":
        draws = _rhos(tables)
    else:
        costs = penalties(len(tables), statistic)
        draws = _kappas(
            costs,
            rows=tables.sum(axis=1),
            columns=tables.sum(axis=0),
            penalty=np.einsum("ij,ijd->d", costs.astype(float), tables),
        )
    quantile = UPPER_QUANTILE if upper else LOWER_QUANTILE
    return percentile(np.nan_to_num(draws), quantile)


def case_effect(
    first: Ints,
    second: Ints,
    cases: Ints,
    k: int,
    statistic: Statistic,
    copies: float = 1.0,
) -> float:
    """The design effect for kappa, from its jackknife variance by case and by item."""
    _, groups, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    if len(sizes) in (1, len(cases)):
        return design_effect(sizes, variance_ratio=1.0, copies=copies)

    costs = penalties(k, statistic)
    by_case = _jackknife_variance(
        first, second, costs=costs, groups=groups, repeats=np.ones_like(sizes)
    )

    # Leaving out any item of a cell gives the same kappa, so each cell is done once.
    counts = table(first, second, k)
    rows, columns = np.nonzero(counts)
    cells = np.arange(len(rows))
    by_item = _jackknife_variance(
        rows, columns, costs=costs, groups=cells, repeats=counts[rows, columns]
    )

    variance_ratio = 1.0
    if by_item > _NO_VARIANCE:
        variance_ratio = by_case / by_item
    return design_effect(sizes, variance_ratio, copies=copies)


def _jackknife_variance(
    first: Ints, second: Ints, *, costs: Ints, groups: Ints, repeats: Ints
) -> float:
    """The variance of kappa, from leaving out each group of items in turn.

    `groups` has each item's group, and `repeats` how many like it each stands for.
    """
    k = len(costs)
    group_count = len(repeats)

    def label_counts(labels: Ints) -> Ints:
        counts = np.bincount(groups * k + labels, minlength=group_count * k)
        return counts.reshape(group_count, k)

    def without_each_group(by_group: Ints) -> Floats:
        total = repeats @ by_group
        return (total - by_group).T.astype(float)

    penalty_by_group = np.bincount(groups, weights=costs[first, second])
    kappas = _kappas(
        costs,
        rows=without_each_group(label_counts(first)),
        columns=without_each_group(label_counts(second)),
        penalty=without_each_group(penalty_by_group),
    )
    deviations = kappas - np.average(kappas, weights=repeats)
    return float((1 - 1 / repeats.sum()) * (repeats @ deviations**2))


def change_interval(
    first: Ints, old: Ints, new: Ints, k: int, statistic: Statistic, effect: float = 1.0
) -> Interval:
    """The interval for kappa(first, new) less kappa(first, old), on the same items.

    It comes from a Dirichlet posterior over the joint table of all three raters, with
    counts divided by the design `effect`.
    """
    weights = _joint_posterior(first, old, new, k=k, effect=effect)
    affordable = _MOST_CHANGE_CELLS_DRAWN // len(weights)
    draw_count = max(_FEWEST_CHANGE_DRAWS, min(DRAWS, affordable))

    costs = penalties(k, statistic)
    rows = np.zeros((k, draw_count))
    old_columns = np.zeros((k, draw_count))
    new_columns = np.zeros((k, draw_count))
    old_penalty = np.zeros(draw_count)
    new_penalty = np.zeros(draw_count)
    stream = random_stream()
    for cell, weight in weights.items():
        row, columns = divmod(cell, k**2)
        old_column, new_column = divmod(columns, k)
        draws = stream.standard_gamma(weight, draw_count)
        rows[row] += draws
        old_columns[old_column] += draws
        new_columns[new_column] += draws
        old_penalty += costs[row, old_column] * draws
        new_penalty += costs[row, new_column] * draws

    before = _kappas(costs, rows=rows, columns=old_columns, penalty=old_penalty)
    after = _kappas(costs, rows=rows, columns=new_columns, penalty=new_penalty)
    return central_interval(np.nan_to_num(after - before))


def _joint_posterior(
    first: Ints, old: Ints, new: Ints, *, k: int, effect: float
) -> dict[int, float]:
    """The weight of each cell in use. A cell's number is its three labels in base k.

    The prior lies on the cells where old and new are each right or one label off. With
    two labels, that is a quarter in each of the eight cells.
    """
    prior_cells = []
    for label in range(k):
        neighbour = label + 1 if label < k - 1 else label - 1
        for old_label in (label, neighbour):
            for new_label in (label, neighbour):
                prior_cells.append((label * k + old_label) * k + new_label)
    prior_weights = np.full(len(prior_cells), _CHANGE_PRIOR_WEIGHT / len(prior_cells))

    item_cells = (first * k + old) * k + new
    item_weights = np.full(len(item_cells), 1 / effect)

    all_cells = np.concatenate([prior_cells, item_cells])
    all_weights = np.concatenate([prior_weights, item_weights])
    cells, positions = np.unique(all_cells, return_inverse=True)
    weights = np.bincount(positions, weights=all_weights)
    return dict(zip(cells.tolist(), weights.tolist(), strict=True))
