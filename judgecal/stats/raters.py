"""Agreement among several raters. `ratings` has a row for each item, and -1 where a rater gave none."""

import math
from typing import NamedTuple

import numpy as np

from judgecal.stats.distributions import Bools, Floats, Ints, distinct, t_cdf
from judgecal.stats.rates import mean_design_effect
from judgecal.stats.significance import strata_of, stratified_test

FEWEST_ITEMS = 30  # for a rater to take part in the alternative-annotator test

_MOSTLY = 0.9
_NOT_BY_LUCK = 0.01


def _tallies(ratings: Ints, k: int) -> Floats:
    """How often each label was given, for items with two labels or more."""
    ratings = ratings[(ratings >= 0).sum(1) >= 2]
    return np.stack([(ratings == label).sum(1) for label in range(k)], axis=1).astype(
        float
    )


def alpha(ratings: Ints, k: int, *, ordinal: bool) -> float | None:
    """Krippendorff's alpha."""
    tallies = _tallies(ratings, k)
    totals = tallies.sum(0)
    ranks = np.cumsum(totals) - totals / 2
    distance = np.subtract.outer(ranks, ranks) ** 2 if ordinal else 1 - np.eye(k)
    observed = (((tallies @ distance) * tallies).sum(1) / (tallies.sum(1) - 1)).sum()
    expected = totals @ distance @ totals
    return float(1 - (totals.sum() - 1) * observed / expected) if expected else None


def fleiss_kappa(ratings: Ints, k: int) -> float | None:
    """Fleiss' kappa, which needs the same number of labels on every item."""
    tallies = _tallies(ratings, k)
    sizes = distinct(tallies.sum(1))
    if len(sizes) != 1:
        return None
    observed = ((tallies**2).sum(1) - sizes[0]).mean() / (sizes[0] * (sizes[0] - 1))
    expected = ((tallies.sum(0) / tallies.sum()) ** 2).sum()
    return float((observed - expected) / (1 - expected)) if expected < 1 else None


def _are_split(ratings: Ints) -> Bools:
    highest = ratings.max(1)
    split: Bools = np.where(ratings >= 0, ratings, highest[:, None]).min(1) != highest
    return split


def _goes_with(disputes: Bools, asked: Bools) -> bool:
    """Whether those who were asked were, far beyond luck, asked about disputes."""
    return (
        stratified_test(
            strata_of(disputes, asked, np.zeros(len(asked), dtype=np.int64))
        )
        <= _NOT_BY_LUCK
    )


def _called_in(ratings: Ints, rater: int) -> bool:
    others = np.delete(ratings, rater, axis=1)
    rows = (others >= 0).sum(1) >= 2
    asked = ratings[:, rater] >= 0
    is_an_extra = rows.any() and (rows & asked).sum() >= _MOSTLY * asked.sum()
    return bool(is_an_extra) and _goes_with(_are_split(others[rows]), asked[rows])


def _take_turns(ratings: Ints) -> bool:
    """Whether two people label each item, and whoever is free adds a third label where they differ."""
    sizes, split = (ratings >= 0).sum(1), _are_split(ratings)
    rows = sizes >= 2
    return (
        sizes.max() == 3
        and not split[sizes == 2].any()
        and _goes_with(split[rows], sizes[rows] == 3)
    )


def _third_rater(labels: Ints, totals: Ints) -> int:
    """Of those without whom the item would still be in dispute, the one who labels least."""
    raters = sorted(np.flatnonzero(labels >= 0).tolist(), key=totals.__getitem__)
    return int(
        next(
            rater
            for rater in raters
            if _are_split(np.delete(labels, rater)[None, :])[0]
        )
    )


def without_tie_breaks(ratings: Ints) -> Ints:
    """Blank the labels that were given because others differed.

    They come on the hardest items, and must disagree with someone, so they say little about agreement.
    """
    kept = ratings.copy()
    totals = (ratings >= 0).sum(0)
    for rater in np.argsort(totals, kind="stable").tolist():
        if _called_in(kept, rater):
            kept[:, rater] = -1
    if _take_turns(kept):
        for row in np.flatnonzero(((kept >= 0).sum(1) == 3) & _are_split(kept)):
            kept[row, _third_rater(kept[row], totals)] = -1
    return kept


class AltTest(NamedTuple):
    winning_rate: float
    advantage: float
    p_values: list[float]


def alt_test(
    ratings: Ints,
    judge: Ints,
    *,
    ordinal: bool,
    epsilon: float,
    cases: Ints | None = None,
) -> AltTest | None:
    """The alternative-annotator test (Calderon, Reichart and Dror, 2025)."""
    usable = (judge >= 0) & ((ratings >= 0).sum(1) >= 2)
    p_values, advantages = [], []
    for rater in range(ratings.shape[1]):
        rows = usable & (ratings[:, rater] >= 0)
        if rows.sum() < FEWEST_ITEMS:
            continue
        others = np.delete(ratings[rows], rater, axis=1)
        gaps = (others - labels[rows, None] for labels in (ratings[:, rater], judge))
        person, model = (
            ((gap**2 if ordinal else gap != 0) * (others >= 0)).sum(1) for gap in gaps
        )
        lead = np.sign(model - person)  # 1 where the person is closer to the rest
        spread = float(lead.std(ddof=1)) / math.sqrt(len(lead))
        if cases is not None:
            spread *= math.sqrt(mean_design_effect(lead, cases[rows]))
        margin = float(lead.mean()) - epsilon
        p_values.append(
            t_cdf(margin / spread, len(lead) - 1) if spread else float(margin >= 0)
        )
        advantages.append(float((model <= person).mean()))
    if not p_values:
        return None
    ranks = np.arange(1, len(p_values) + 1)  # Benjamini-Yekutieli at 0.05
    rejected = ranks[
        np.sort(p_values) <= 0.05 * ranks / (len(ranks) * (1 / ranks).sum())
    ]
    return AltTest(
        int(rejected.max(initial=0)) / len(ranks), float(np.mean(advantages)), p_values
    )
