"""Agreement among several raters. See "Several people" in docs/methods.md.

`ratings` has a row for each item and a column for each rater, with `NO_LABEL` where a
rater gave none.
"""

import math
from typing import NamedTuple

import numpy as np

from judgecal.stats.distributions import Bools, Floats, Ints, distinct, t_cdf
from judgecal.stats.rates import mean_design_effect
from judgecal.stats.significance import strata_of, stratified_test

NO_LABEL = -1

# For telling who breaks ties.
_LEAST_SHARE_LABELLED_BY_OTHERS = 0.9
_FAR_BEYOND_LUCK = 0.01  # a p-value

# For the alternative-annotator test.
_FEWEST_ITEMS = 30  # for a rater to take part
_FALSE_DISCOVERY_RATE = 0.05


def alpha(ratings: Ints, k: int, *, ordinal: bool) -> float | None:
    """Krippendorff's alpha: 1 less the observed disagreement over the expected."""
    tallies = _tallies(ratings, k)
    totals = tallies.sum(axis=0)
    if ordinal:
        mid_ranks = np.cumsum(totals) - totals / 2
        distance = np.subtract.outer(mid_ranks, mid_ranks) ** 2
    else:
        distance = 1 - np.eye(k)

    distance_by_item = ((tallies @ distance) * tallies).sum(axis=1)
    observed = (distance_by_item / (tallies.sum(axis=1) - 1)).sum()
    expected = totals @ distance @ totals
    if not expected:
        return None
    return float(1 - (totals.sum() - 1) * observed / expected)


def fleiss_kappa(ratings: Ints, k: int) -> float | None:
    """Fleiss' kappa, which needs the same number of labels on every item."""
    tallies = _tallies(ratings, k)
    sizes = distinct(tallies.sum(axis=1))
    if len(sizes) != 1:
        return None
    [size] = sizes

    agreeing_pairs = (tallies**2).sum(axis=1) - size
    observed = agreeing_pairs.mean() / (size * (size - 1))
    label_shares = tallies.sum(axis=0) / tallies.sum()
    expected = (label_shares**2).sum()
    if expected >= 1:
        return None
    return float((observed - expected) / (1 - expected))


def _tallies(ratings: Ints, k: int) -> Floats:
    """How often each item got each label, for the items with two labels or more."""
    shared = ratings[_labels_per_item(ratings) >= 2]
    by_label = [(shared == label).sum(axis=1) for label in range(k)]
    return np.stack(by_label, axis=1).astype(float)


def _labels_per_item(ratings: Ints) -> Ints:
    counts: Ints = (ratings != NO_LABEL).sum(axis=1)
    return counts


def without_tie_breaks(ratings: Ints) -> Ints:
    """Blank the labels that were given because others differed.

    They come on the hardest items, and must disagree with someone, so they say little
    about agreement.
    """
    kept = ratings.copy()
    labels_per_rater = (ratings != NO_LABEL).sum(axis=0)
    least_busy_first = np.argsort(labels_per_rater, kind="stable").tolist()
    for rater in least_busy_first:
        if _is_tie_breaker(kept, rater):
            kept[:, rater] = NO_LABEL

    if _take_turns_breaking_ties(kept):
        has_tie_break = (_labels_per_item(kept) == 3) & _are_disputed(kept)
        for item in np.flatnonzero(has_tie_break):
            rater = _third_rater(kept[item], least_busy_first)
            kept[item, rater] = NO_LABEL
    return kept


def _is_tie_breaker(ratings: Ints, rater: int) -> bool:
    """Whether a rater mostly labels what two others did, chiefly their disputes."""
    others = np.delete(ratings, rater, axis=1)
    shared = _labels_per_item(others) >= 2
    if not shared.any():
        return False
    asked = ratings[:, rater] != NO_LABEL
    if (shared & asked).sum() < _LEAST_SHARE_LABELLED_BY_OTHERS * asked.sum():
        return False
    return _asked_about_disputes(others[shared], asked[shared])


def _take_turns_breaking_ties(ratings: Ints) -> bool:
    """Whether two people label each item, and any third adds a label if they differ."""
    sizes = _labels_per_item(ratings)
    if sizes.max() != 3:
        return False
    if _are_disputed(ratings[sizes == 2]).any():
        return False
    shared = sizes >= 2
    return _asked_about_disputes(ratings[shared], asked=sizes[shared] == 3)


def _asked_about_disputes(ratings: Ints, asked: Bools) -> bool:
    """Whether the items in `asked` are disputed more than the rest, far beyond luck."""
    one_stratum = np.zeros(len(asked), dtype=np.int64)
    strata = strata_of(_are_disputed(ratings), group=asked, labels=one_stratum)
    return stratified_test(strata) <= _FAR_BEYOND_LUCK


def _third_rater(labels: Ints, least_busy_first: list[int]) -> int:
    """The least busy of an item's raters without whom it would still be disputed."""
    for rater in least_busy_first:
        if labels[rater] == NO_LABEL:
            continue
        if _are_disputed(np.delete(labels, rater)):
            return rater
    raise AssertionError("three labels that differ include two that differ")


def _are_disputed(ratings: Ints) -> Bools:
    """For each item, whether its labels differ. `ratings` may be just one item's."""
    highest = ratings.max(axis=-1, keepdims=True)
    differs = (ratings != NO_LABEL) & (ratings != highest)
    disputed: Bools = differs.any(axis=-1)
    return disputed


class AltTestResult(NamedTuple):
    """How well the judge could stand in for each of the raters."""

    winning_rate: float  # the share of raters that it could replace
    advantage: float  # the chance that it is at least as close to the rest as a rater
    p_values: list[float]  # one for each rater who took part


def alt_test(
    ratings: Ints,
    judge: Ints,
    *,
    ordinal: bool,
    epsilon: float,
    cases: Ints | None = None,
) -> AltTestResult | None:
    """The alternative-annotator test (Calderon, Reichart and Dror, 2025).

    Each rater is left out in turn, and competes with the judge at matching the rest.
    The judge wins if the rater's lead is significantly less than `epsilon`. None if no
    rater has enough items.
    """
    usable = (judge != NO_LABEL) & (_labels_per_item(ratings) >= 2)
    p_values = []
    advantages = []
    for rater in range(ratings.shape[1]):
        items = usable & (ratings[:, rater] != NO_LABEL)
        if items.sum() < _FEWEST_ITEMS:
            continue
        others = np.delete(ratings[items], rater, axis=1)
        rater_distance = _distance(ratings[items, rater], others, ordinal=ordinal)
        judge_distance = _distance(judge[items], others, ordinal=ordinal)
        leads = np.sign(judge_distance - rater_distance)  # 1 where the rater is closer

        effect = 1.0
        if cases is not None:
            effect = mean_design_effect(leads, cases[items])
        p_values.append(_t_test_below(leads, limit=epsilon, effect=effect))
        advantages.append(float((judge_distance <= rater_distance).mean()))

    if not p_values:
        return None
    return AltTestResult(
        winning_rate=_count_significant(p_values) / len(p_values),
        advantage=float(np.mean(advantages)),
        p_values=p_values,
    )


def _distance(labels: Ints, others: Ints, *, ordinal: bool) -> Ints:
    """For each item, how far its label lies from those of the other raters."""
    gaps = others - labels[:, np.newaxis]
    costs = gaps**2 if ordinal else gaps != 0
    distances: Ints = (costs * (others != NO_LABEL)).sum(axis=1)
    return distances


def _t_test_below(values: Ints, *, limit: float, effect: float) -> float:
    """The p-value of the one-sided t-test that the mean is below `limit`."""
    excess = float(values.mean()) - limit
    standard_error = float(values.std(ddof=1)) / math.sqrt(len(values))
    standard_error *= math.sqrt(effect)
    if not standard_error:
        return 0.0 if excess < 0 else 1.0
    return t_cdf(excess / standard_error, df=len(values) - 1)


def _count_significant(p_values: list[float]) -> int:
    """How many of the p-values the Benjamini-Yekutieli procedure finds significant."""
    ranks = np.arange(1, len(p_values) + 1)
    harmonic_sum = (1 / ranks).sum()
    thresholds = _FALSE_DISCOVERY_RATE * ranks / (len(ranks) * harmonic_sum)
    ranks_within_threshold = ranks[np.sort(p_values) <= thresholds]
    return int(ranks_within_threshold.max(initial=0))
