"""Fills in the labels that the second rater did not give, so as to hurt agreement most.

`counts` is the table of the other items, and `missing` says how many items each row
lacks. See "Missing verdicts" in docs/methods.md.
"""

import numpy as np

from judgecal.stats.distributions import Floats, Ints
from judgecal.stats.kappa import Statistic, disagreement, penalties, value

# For the search for the lowest rho.
_STARTS_TRIED = 6
_MOST_MOVED_SINGLY = 200  # with more missing than this, a row's items move together
_LEAST_GAIN = 1e-9  # anything less is rounding error


def worst_table(counts: Ints, missing: Ints, statistic: Statistic) -> Ints:
    """The table with the missing items put where they lower the statistic most."""
    if statistic == "spearman":
        return _worst_table_for_rho(counts, missing)
    columns = worst_labels(counts, missing, weighted=statistic == "weighted_kappa")
    return _filled(counts, missing, columns)


def worst_labels(counts: Ints, missing: Ints, *, weighted: bool) -> Ints:
    """For each row, the wrong column for its missing items that lowers kappa most.

    Kappa is 1 less a ratio of two sums that are linear in this choice, so Dinkelbach's
    iteration finds the exact minimum.
    """
    k = len(counts)
    costs = penalties(k, "weighted_kappa" if weighted else "kappa")
    row_totals = counts.sum(axis=1) + missing

    # What one more item in each cell adds to the disagreement.
    adds_to_observed = row_totals.sum() * costs
    adds_to_expected = row_totals @ costs

    columns = (np.arange(k) + 1) % k  # any wrong ones will do for a start
    ratio = -1.0
    while True:
        observed, expected = disagreement(_filled(counts, missing, columns), costs)
        if not expected or observed / expected <= ratio:
            return columns
        ratio = observed / expected
        harm = adds_to_observed - ratio * adds_to_expected
        np.fill_diagonal(harm, -np.inf)  # a missing label is never right
        columns = harm.argmax(axis=1)


def _filled(counts: Ints, missing: Ints, columns: Ints) -> Ints:
    """The table with each row's missing items added to its entry in `columns`."""
    table = counts.copy()
    table[np.arange(len(counts)), columns] += missing
    return table


def _worst_table_for_rho(counts: Ints, missing: Ints) -> Ints:
    """Search for the lowest Spearman's rho, from the best ways to turn the scale over.

    Each start gives the top score to the rows below a cut, and the lowest to the rest.
    """
    k = len(counts)
    cuts = [*np.flatnonzero(missing), k]
    starts = [np.where(np.arange(k) < cut, k - 1, 0) for cut in cuts]
    starts.sort(key=lambda start: _rho_or_infinity(_filled(counts, missing, start)))

    tables = [_descend(counts, missing, start) for start in starts[:_STARTS_TRIED]]
    return min(tables, key=_rho_or_infinity)


def _rho_or_infinity(table: Ints) -> float:
    rho = value(table, "spearman")
    if rho is None:
        return np.inf
    return rho


def _descend(counts: Ints, missing: Ints, start: Ints) -> Ints:
    """Move missing items to the column that lowers rho most, until no move does."""
    table = _filled(counts, missing, start)
    scorer = _MoveScorer(table)

    # Items move in groups, each of which stays in its row.
    if missing.sum() > _MOST_MOVED_SINGLY:
        group_sizes = missing
    else:
        group_sizes = np.minimum(missing, 1)
    groups_per_row = missing // np.maximum(group_sizes, 1)
    rows = np.repeat(np.arange(len(counts)), groups_per_row)
    columns = start[rows]

    has_moved = True
    while has_moved:
        has_moved = False
        for group, row in enumerate(rows.tolist()):
            size = group_sizes[row]
            table[row, columns[group]] -= size
            scores = scorer.score_columns(table, row=row, size=size)
            if scores.min() < scores[columns[group]] - _LEAST_GAIN:
                columns[group] = scores.argmin()
                has_moved = True
            table[row, columns[group]] += size
    return table


class _MoveScorer:
    """Compares the columns that items could go to, in a table with fixed row totals."""

    def __init__(self, table: Ints) -> None:
        row_totals = table.sum(axis=1)
        self._n = float(row_totals.sum())
        self._row_ranks = np.cumsum(row_totals) - row_totals / 2
        # 1, 0 or -1, as one column is above another, the same or below it.
        labels = np.arange(len(table))
        self._order = np.sign(np.subtract.outer(labels, labels))

    def score_columns(self, table: Ints, *, row: int, size: int) -> Floats:
        """Rho, times a constant, if `size` items of `row` were added to each column.

        It is infinite where rho would be undefined.
        """
        totals = table.sum(axis=0).astype(float)
        rank_sums = self._row_ranks @ table

        # The covariance of ranks is a sum over pairs of items.
        among_the_rest = rank_sums @ (self._order @ totals)
        with_one_item = self._order @ (self._row_ranks[row] * totals - rank_sums)
        covariance = among_the_rest + size * with_one_item

        # Their variance falls with the cube of the size of each tie.
        cubes = totals**3
        variance = self._n**3 - cubes.sum() + cubes - (totals + size) ** 3

        scores = covariance / np.sqrt(np.maximum(variance, 1))
        return np.where(variance > 0, scores, np.inf)
