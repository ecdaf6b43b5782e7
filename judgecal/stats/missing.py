"""Where the second rater gave no label: the labels that hurt agreement most.

`counts` is the table of the other items, and `missing` says how many items each row lacks.
"""

import numpy as np

from judgecal.stats.distributions import Ints
from judgecal.stats.kappa import Statistic, disagreement, penalties, value

_MOVED_SINGLY = 200  # with more missing than this, the items of a row move together
_STARTS = 6


def _filled(counts: Ints, missing: Ints, choice: Ints) -> Ints:
    result = counts.copy()
    result[np.arange(len(counts)), choice] += missing
    return result


def worst_labels(counts: Ints, missing: Ints, *, weighted: bool) -> Ints:
    """For each row, the wrong column that lowers kappa most.

    Kappa is 1 minus a ratio of two sums that are linear in the choice, so Dinkelbach's iteration finds the
    exact minimum.
    """
    k = len(counts)
    rows, costs = (
        counts.sum(1) + missing,
        penalties(k, "weighted_kappa" if weighted else "kappa"),
    )
    ratio, choice = -1.0, (np.arange(k) + 1) % k
    while True:
        observed, expected = disagreement(_filled(counts, missing, choice), costs)
        if not expected or observed / expected <= ratio:
            return choice
        ratio = observed / expected
        choice = np.where(
            np.eye(k), -np.inf, rows.sum() * costs - ratio * (rows @ costs)
        ).argmax(1)


def _descend(counts: Ints, missing: Ints, start: Ints) -> Ints:
    """Move missing items to the column that lowers Spearman's rho most, until no move lowers it."""
    table, k = _filled(counts, missing, start), len(counts)
    rows, above = table.sum(1), np.sign(np.subtract.outer(np.arange(k), np.arange(k)))
    ranks, n = np.cumsum(rows) - rows / 2, float(rows.sum())
    sizes = missing if missing.sum() > _MOVED_SINGLY else np.minimum(missing, 1)
    groups = np.repeat(np.arange(k), missing // np.maximum(sizes, 1))
    columns, moved = start[groups], True
    while moved:
        moved = False
        for at, row in enumerate(groups):
            table[row, columns[at]] -= sizes[row]
            totals, sums = table.sum(0).astype(float), ranks @ table
            # The covariance of ranks is a sum over pairs of items, and their variance falls with each tie.
            covariance = sums @ (above @ totals) + sizes[row] * (
                above @ (ranks[row] * totals - sums)
            )
            variance = n**3 - (totals**3).sum() + totals**3 - (totals + sizes[row]) ** 3
            rhos = np.where(
                variance > 0, covariance / np.sqrt(np.maximum(variance, 1)), np.inf
            )
            if rhos.min() < rhos[columns[at]] - 1e-9:
                columns[at], moved = rhos.argmin(), True
            table[row, columns[at]] += sizes[row]
    return table


def _rho(table: Ints) -> float:
    rho = value(table, "spearman")
    return np.inf if rho is None else rho


def worst_table(counts: Ints, missing: Ints, statistic: Statistic) -> Ints:
    """The whole table. For Spearman's rho it is searched for, from each way to turn the scale over."""
    if statistic != "spearman":
        return _filled(
            counts,
            missing,
            worst_labels(counts, missing, weighted=statistic != "kappa"),
        )
    k = len(counts)
    cuts = [*np.flatnonzero(missing), k]
    starts = [np.where(np.arange(k) < cut, k - 1, 0) for cut in cuts]
    starts.sort(key=lambda start: _rho(_filled(counts, missing, start)))
    return min(
        (_descend(counts, missing, start) for start in starts[:_STARTS]), key=_rho
    )
