"""How well people agree with each other, which is the most that a judge can be shown to reach."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from judgecal.analysis.results import AltTest, Ceiling, Dispute, Humans, Pair
from judgecal.core.bars import Bar
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.vote import vote
from judgecal.measures.metrics import METRICS, main_kappa
from judgecal.measures.sample import NONE, Sample, codes
from judgecal.measures.values import Metric
from judgecal.stats import kappa, raters
from judgecal.stats.distributions import Ints

_EPSILON = 0.2  # the alternative-annotator test's allowance for a judge being cheaper than an expert
_USUAL_BAR = 0.6  # for people, when the gate has no bar on kappa
_MOST_PAIRS_WITH_INTERVALS = 10


def _ratings(items: Sequence[Item], criterion: Criterion) -> tuple[list[str], Ints]:
    given = [item.labels.get(criterion.name, {}) for item in items]
    people = sorted({person for labels in given for person in labels})
    columns = [
        codes([labels.get(person) for labels in given], criterion) for person in people
    ]
    return people, np.array(columns, dtype=np.int64).reshape(len(people), len(items)).T


def _shared(item: Item, criterion: Criterion) -> bool:
    return len(item.labels.get(criterion.name, ())) > 1


def _mean_kappa(
    pairs: Sequence[tuple[Ints, Ints]], k: int, statistic: kappa.Statistic
) -> float | None:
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
    return (
        round(sum(value * n for value, n in known) / sum(n for _, n in known), 12)
        if known
        else None
    )


def _metric(
    value: float | None, why: str = "people gave every item the same label"
) -> Metric:
    return Metric(value, why=why if value is None else None)


def _pairs(
    items: Sequence[Item],
    criterion: Criterion,
    people: Sequence[str],
    ratings: Ints,
    names: Sequence[str],
) -> Iterator[Pair]:
    couples = list(combinations(range(len(people)), 2))
    interval = len(couples) <= _MOST_PAIRS_WITH_INTERVALS
    everything = Sample.of_labels(criterion, items, ratings[:, 0], ratings[:, 1])
    for one, two in couples:
        both = replace(everything, human=ratings[:, one], judge=ratings[:, two])
        if len(both := both.where(both.answered & (both.human != NONE))):
            metrics = {
                name: METRICS[name].measure(both, interval=interval) for name in names
            }
            yield Pair((people[one], people[two]), len(both), metrics)


def _dispute(item: Item, criterion: Criterion) -> Dispute:
    labels = dict(item.labels[criterion.name])
    tied = vote([*labels.values()], criterion) is None
    return Dispute(item.id, labels, item.human(criterion), tied)


def among_people(
    items: Sequence[Item], criterion: Criterion, bars: Sequence[Bar]
) -> Humans | None:
    items = [item for item in items if _shared(item, criterion) and not item.picked]
    if not items:
        return None
    people, ratings = _ratings(items, criterion)
    k, ordered = len(criterion.scale.labels), criterion.scale.ordered
    statistics: list[kappa.Statistic] = (
        ["kappa", "weighted_kappa"] if ordered else ["kappa"]
    )
    pairs = list(_pairs(items, criterion, people, ratings, ["agreement", *statistics]))
    fleiss = raters.fleiss_kappa(ratings, k)
    metrics = {"alpha": _metric(raters.alpha(ratings, k, ordinal=ordered))}
    independent = raters.without_tie_breaks(ratings)
    counted = tuple(
        person
        for person, labels in zip(people, independent.T, strict=True)
        if labels.max() != NONE
    )
    only_pair = next((pair for pair in pairs if pair.people == counted), None)
    for name in statistics:
        metrics[name] = _metric(
            _mean_kappa(list(combinations(independent.T, 2)), k, name)
        )
        if only_pair and only_pair.metrics[name].value is not None:
            metrics[name] = only_pair.metrics[name]
    metrics["fleiss_kappa"] = _metric(
        fleiss, "it needs as many labels on every item, of two kinds"
    )
    split = [item for item in items if len({*item.labels[criterion.name].values()}) > 1]
    asked = (
        bar.threshold for bar in bars if bar.metric == statistics[-1] and not bar.only
    )
    bar, reached = next(asked, None) or _USUAL_BAR, metrics[statistics[-1]].value
    return Humans(
        criterion=criterion.name,
        people=people,
        n=len(items),
        metrics=metrics,
        pairs=pairs,
        disputed=[_dispute(item, criterion) for item in split if not item.holdout],
        disputed_count=len(split),
        too_low=reached is not None and reached < bar,
        bar=bar,
        tie_breaks=int((independent != ratings).sum()),
    )


def ceiling(sample: Sample) -> Ceiling | None:
    """The judge beside people. Comparing it with their consensus instead would flatter it."""
    criterion = sample.criterion
    sample = sample.where(
        sample.answered & np.array([_shared(i, criterion) for i in sample.items], bool)
    )
    if not len(sample):
        return None
    ratings = raters.without_tie_breaks(_ratings(sample.items, criterion)[1])
    test = raters.alt_test(
        ratings,
        sample.judge,
        ordinal=criterion.scale.ordered,
        epsilon=_EPSILON,
        cases=sample.case,
    )
    return Ceiling(
        len(sample),
        _mean_kappa(
            list(combinations(ratings.T, 2)),
            sample.scale_size,
            main_kappa(sample.criterion.scale).statistic,
        ),
        _mean_kappa(
            [(person, sample.judge) for person in ratings.T],
            sample.scale_size,
            main_kappa(sample.criterion.scale).statistic,
        ),
        AltTest(_EPSILON, test.winning_rate, test.advantage, test.winning_rate >= 0.5)
        if test
        else None,
    )
