"""How well people agree with each other, which is the most that a judge can be shown to reach."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from judgecal.analysis.results import AltTest, Ceiling, Dispute, Humans, Metric, Pair
from judgecal.analysis.sample import NONE, Sample, codes, numbered
from judgecal.model import Bar, Criterion, Item, vote
from judgecal.stats import kappa, raters
from judgecal.stats.distributions import Ints

_EPSILON = 0.2  # the alternative-annotator test's allowance for a judge being cheaper than an expert
_USUAL_BAR = 0.6  # for people, when the gate has no bar on kappa
_MOST_PAIRS_WITH_INTERVALS = 10


def _ratings(items: Sequence[Item], criterion: Criterion) -> tuple[list[str], Ints]:
    given = [item.labels.get(criterion.name, {}) for item in items]
    people = list(dict.fromkeys(person for labels in given for person in labels))
    columns = (
        [codes([labels.get(person) for labels in given], criterion) for person in people]
        if len(people) > 1
        else []
    )
    return people, np.array(columns, dtype=np.int64).reshape(len(columns), len(items)).T


def _mean_kappa(pairs: Sequence[tuple[Ints, Ints]], k: int, statistic: kappa.Statistic) -> float | None:
    """Over pairs of raters, each weighted by the items that they share."""
    tables = [
        kappa.table(one[both], two[both], k)
        for one, two in pairs
        if (both := (one != NONE) & (two != NONE)).any()
    ]
    known = [
        (value, int(counts.sum()))
        for counts in tables
        if (value := kappa.value(counts, statistic)) is not None
    ]
    return round(sum(value * n for value, n in known) / sum(n for _, n in known), 12) if known else None


def _metric(value: float | None, why: str = "people gave every item the same label") -> Metric:
    return Metric(value, why=why if value is None else None)


def among_people(items: Sequence[Item], criterion: Criterion, bars: Sequence[Bar]) -> Humans | None:
    items = [item for item in items if len(item.labels.get(criterion.name, ())) > 1]
    if not items:
        return None
    people, ratings = _ratings(items, criterion)
    k, ordered, n = len(criterion.scale.labels), criterion.scale.ordered, len(items)
    statistics: list[kappa.Statistic] = ["kappa", "weighted_kappa"] if ordered else ["kappa"]
    nobody, cases = np.zeros(n, dtype=bool), numbered([item.case for item in items])[0]
    pairs, couples = [], list(combinations(sorted(range(len(people)), key=people.__getitem__), 2))
    for one, two in couples:
        both = Sample(
            criterion,
            items,
            np.arange(n),
            ratings[:, one],
            ratings[:, two],
            cases,
            nobody,
            nobody,
            None,
            None,
            False,
        )
        if len(both := both.where(both.answered & (both.human != NONE))):
            interval = len(couples) <= _MOST_PAIRS_WITH_INTERVALS
            metrics = {name: both.metric(name, interval=interval) for name in ("agreement", *statistics)}
            pairs.append(Pair((people[one], people[two]), len(both), metrics))
    columns = list(combinations(ratings.T, 2))
    overall: dict[str, Metric] = {
        "alpha": _metric(raters.alpha(ratings, k, ordinal=ordered)),
        **{str(name): _metric(_mean_kappa(columns, k, name)) for name in statistics},
        "fleiss_kappa": _metric(
            raters.fleiss_kappa(ratings, k), "it needs as many labels on every item, of two kinds"
        ),
    }
    if len(pairs) == 1:
        overall |= {
            name: pairs[0].metrics[name] for name in statistics if pairs[0].metrics[name].value is not None
        }
    split = [
        (item, dict(labels)) for item in items if len({*(labels := item.labels[criterion.name]).values()}) > 1
    ]
    disputed = [
        Dispute(item.id, labels, item.human(criterion), vote(list(labels.values()), criterion.scale) is None)
        for item, labels in split
        if not item.holdout
    ]
    bar = (
        next((bar.threshold for bar in bars if bar.metric == statistics[-1] and not bar.only), None)
        or _USUAL_BAR
    )
    reached = overall[statistics[-1]].value
    return Humans(
        criterion.name,
        sorted(people),
        n,
        overall,
        pairs,
        disputed,
        len(split),
        reached is not None and reached < bar,
        bar,
    )


def ceiling(sample: Sample) -> Ceiling | None:
    """The judge beside people. Comparing it with their consensus instead would flatter it."""
    people, ratings = _ratings([sample.source[row] for row in sample.rows.tolist()], sample.criterion)
    if len(people) < 2 or not (shared := sample.answered & ((ratings != NONE).sum(1) > 1)).any():
        return None
    ratings, judge = ratings[shared], sample.judge[shared]
    test = raters.alt_test(ratings, judge, ordinal=sample.criterion.scale.ordered, epsilon=_EPSILON)
    return Ceiling(
        len(judge),
        _mean_kappa(list(combinations(ratings.T, 2)), sample.k, sample.main_kappa),
        _mean_kappa([(person, judge) for person in ratings.T], sample.k, sample.main_kappa),
        AltTest(_EPSILON, test.winning_rate, test.advantage, test.winning_rate >= 0.5) if test else None,
    )
