"""Agreement among several raters. `ratings` has a row for each item, and -1 where a rater gave none."""

import math
from typing import NamedTuple

import numpy as np

from judgecal.stats.distributions import Floats, Ints, distinct, t_cdf

FEWEST_ITEMS = 30  # for a rater to take part in the alternative-annotator test


def _tallies(ratings: Ints, k: int) -> Floats:
    """How often each label was given, for items with two labels or more."""
    ratings = ratings[(ratings >= 0).sum(1) >= 2]
    return np.stack([(ratings == label).sum(1) for label in range(k)], axis=1).astype(float)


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


class AltTest(NamedTuple):
    winning_rate: float
    advantage: float
    p_values: list[float]


def alt_test(ratings: Ints, judge: Ints, *, ordinal: bool, epsilon: float) -> AltTest | None:
    """The alternative-annotator test (Calderon, Reichart and Dror, 2025)."""
    usable = (judge >= 0) & ((ratings >= 0).sum(1) >= 2)
    p_values, advantages = [], []
    for rater in range(ratings.shape[1]):
        rows = usable & (ratings[:, rater] >= 0)
        if rows.sum() < FEWEST_ITEMS:
            continue
        others = np.delete(ratings[rows], rater, axis=1)
        gaps = (others - labels[rows, None] for labels in (ratings[:, rater], judge))
        person, model = (((gap**2 if ordinal else gap != 0) * (others >= 0)).sum(1) for gap in gaps)
        lead = np.sign(model - person)  # 1 where the person is closer to the rest
        spread = float(lead.std(ddof=1)) / math.sqrt(len(lead))
        margin = float(lead.mean()) - epsilon
        p_values.append(t_cdf(margin / spread, len(lead) - 1) if spread else float(margin >= 0))
        advantages.append(float((model <= person).mean()))
    if not p_values:
        return None
    ranks = np.arange(1, len(p_values) + 1)  # Benjamini-Yekutieli at 0.05
    rejected = ranks[np.sort(p_values) <= 0.05 * ranks / (len(ranks) * (1 / ranks).sum())]
    return AltTest(int(rejected.max(initial=0)) / len(ranks), float(np.mean(advantages)), p_values)
