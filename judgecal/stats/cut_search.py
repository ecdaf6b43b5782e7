"""The cut on a score that agrees best with people, and the folds that test it fairly.

`passed` says which items people passed.
"""

from typing import NamedTuple

import numpy as np

from judgecal.stats import auc
from judgecal.stats.distributions import Bools, Floats, Ints

FOLDS = 5
# Cross-fitted verdicts share their training items, so they say less than independent
# ones. Counts are divided by this. See "Scores and cuts" in docs/methods.md.
CROSS_FIT_EFFECT = 1.3

_FEWEST_DIGITS = 6  # significant ones, in a cut
_MOST_DIGITS = 17


class BestCut(NamedTuple):
    """A cut, and which side of it passes."""

    value: float
    higher_is_better: bool


class Sweep(NamedTuple):
    """What each cut would fail. The nth fails the nth score and all below it."""

    scores: Floats  # each once, rising
    fails_caught: Ints
    passes_lost: Ints


def sweep(scores: Floats, passed: Bools) -> Sweep:
    values, positions = np.unique(scores, return_inverse=True)
    fails = np.bincount(positions[~passed], minlength=len(values))
    passes = np.bincount(positions[passed], minlength=len(values))
    return Sweep(values, fails_caught=np.cumsum(fails), passes_lost=np.cumsum(passes))


def midpoint(low: float, high: float) -> float:
    """A cut halfway between two scores, with no more digits than it needs.

    It is above `low`, and not above `high`.
    """
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        middle = float(f"{(low + high) / 2:.{digits}g}")
        if low < middle < high:
            return middle
    return high


def best_cut(scores: Floats, passed: Bools) -> BestCut | None:
    """The midpoint with the highest kappa; among equals, the middle one, rounding up.

    The AUC gives the direction. None unless there are passes, fails and two scores.
    """
    if passed.all() or not passed.any() or scores.min() == scores.max():
        return None
    higher_is_better = auc.value(scores, passed) >= auc.BY_CHANCE
    sign = 1 if higher_is_better else -1
    values, caught, lost = sweep(sign * scores, passed)

    fails = caught[-1]
    passes = lost[-1]
    caught = caught[:-1]
    lost = lost[:-1]
    missed = fails - caught
    kept = passes - lost
    # One division of whole numbers, so that equal kappas compare equal.
    by_chance = (caught + lost) * passes + (missed + kept) * fails
    kappas = 2 * (caught * kept - missed * lost) / by_chance

    best = np.flatnonzero(kappas == kappas.max())
    chosen = best[len(best) // 2]
    value = midpoint(float(values[chosen]), float(values[chosen + 1]))
    return BestCut(sign * value, higher_is_better)


def deal(passed: Bools, cases: Ints) -> Ints:
    """Each item's fold. A case stays whole, and each fold gets its share of the fails.

    Cases are dealt in order of their share of passes, and then of their numbers.
    """
    pass_shares = np.bincount(cases, weights=passed) / np.bincount(cases)
    in_order = np.argsort(pass_shares, kind="stable")
    folds = np.empty(len(in_order), dtype=np.int64)
    folds[in_order] = np.arange(len(in_order)) % FOLDS
    return folds[cases]


def cuts_by_fold(scores: Floats, passed: Bools, folds: Ints) -> list[BestCut | None]:
    """For each fold, the best cut on all the others."""
    cuts = []
    for fold in range(FOLDS):
        others = folds != fold
        cuts.append(best_cut(scores[others], passed[others]))
    return cuts
