"""How well people agree with each other: the most that a judge can be shown to do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from judgecal.analysis.results import (
    FIGURE_DECIMALS,
    AltTest,
    Ceiling,
    Dispute,
    Humans,
    Pair,
)
from judgecal.core.bars import Bar, clears, threshold_on
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion, Scale
from judgecal.core.vote import vote
from judgecal.measures.confusion import filled_verdicts
from judgecal.measures.metric_kinds import Coefficient
from judgecal.measures.metrics import AGREEMENT, KAPPA, main_kappa
from judgecal.measures.sample import NONE, Sample, codes, flags
from judgecal.measures.values import Metric
from judgecal.stats import kappa, raters
from judgecal.stats.distributions import Ints

_USUAL_KAPPA_BAR = 0.6  # for people, when the gate has no bar on kappa
_MOST_PAIRS_WITH_INTERVALS = 10

# The alternative-annotator test. Epsilon allows for a judge costing less than experts.
_EPSILON = 0.2
_LEAST_WINNING_RATE = 0.5

_ONE_LABEL = "people gave every item the same label"
_UNEVEN_LABELS = "it needs as many labels on every item, of two kinds"


def _has_several_labels(item: Item, criterion: Criterion) -> bool:
    """Whether several people rated an item, unless they all marked it N/A."""
    labels = item.labels.get(criterion.name, {})
    return len(labels) > 1 and set(labels.values()) != {NOT_APPLICABLE}


def _metric(value: float | None, why_none: str) -> Metric:
    if value is None:
        return Metric(None, why=why_none)
    return Metric(value)


def _mean_kappa(
    pairs: Iterable[tuple[Ints, Ints]], scale: Scale, coefficient: Coefficient
) -> float | None:
    """The mean kappa of pairs of raters, each weighted by the items that they share."""
    weighted_kappas = []
    total_weight = 0
    for first, second in pairs:
        shared = (first != NONE) & (second != NONE)
        if not shared.any():
            continue
        counts = kappa.table(first[shared], second[shared], len(scale.labels))
        value = kappa.value(counts, coefficient.statistic)
        if value is not None:
            weight = int(counts.sum())
            weighted_kappas.append(value * weight)
            total_weight += weight
    if not total_weight:
        return None
    return round(sum(weighted_kappas) / total_weight, FIGURE_DECIMALS)


class _Panel:
    """The people who labelled some items, and their labels."""

    def __init__(self, items: Sequence[Item], criterion: Criterion) -> None:
        self._items = items
        self._criterion = criterion
        self._scale = criterion.scale
        self._kappas = list(dict.fromkeys([KAPPA, main_kappa(criterion.scale)]))

        by_item = [item.labels[criterion.name] for item in items]
        self.people = sorted(set().union(*by_item))
        by_person = []
        for person in self.people:
            labels = [given.get(person) for given in by_item]
            by_person.append(codes(labels, criterion))
        # Both have a row for each item, and a column for each person.
        self._ratings = np.array(by_person, dtype=np.int64).T
        self.independent = raters.without_tie_breaks(self._ratings)

    @property
    def tie_breaks(self) -> int:
        """How many labels were given because others differed."""
        return int((self.independent != self._ratings).sum())

    def mean_kappa(self, coefficient: Coefficient) -> float | None:
        """The mean kappa of all pairs of people, without tie-breaks."""
        pairs = combinations(self.independent.T, 2)
        return _mean_kappa(pairs, self._scale, coefficient)

    def pairs(self) -> list[Pair]:
        """The agreement of each two people who labelled some of the same items."""
        labels_of = dict(zip(self.people, self._ratings.T, strict=True))
        couples = list(combinations(self.people, 2))
        with_intervals = len(couples) <= _MOST_PAIRS_WITH_INTERVALS
        nobody = np.full(len(self._items), NONE)
        unrated = Sample.of_labels(
            self._criterion, self._items, human=nobody, judge=nobody
        )
        pairs = []
        for first, second in couples:
            rated = replace(unrated, human=labels_of[first], judge=labels_of[second])
            shared = rated.where(rated.answered & (rated.human != NONE))
            if not len(shared):
                continue
            metrics = {}
            for metric in (AGREEMENT, *self._kappas):
                metrics[metric.name] = metric.measure(shared, interval=with_intervals)
            pairs.append(Pair(people=(first, second), n=len(shared), metrics=metrics))
        return pairs

    def metrics(self, pairs: Sequence[Pair]) -> dict[str, Metric]:
        """The agreement of everyone together."""
        scale_size = len(self._scale.labels)
        alpha = raters.alpha(self._ratings, scale_size, ordinal=self._scale.ordered)
        metrics = {"alpha": _metric(alpha, _ONE_LABEL)}

        # The kappa of a single pair has an interval, which a mean of kappas lacks.
        only_pair = self._only_independent_pair(pairs)
        for coefficient in self._kappas:
            name = coefficient.name
            if only_pair and only_pair.metrics[name].value is not None:
                metrics[name] = only_pair.metrics[name]
            else:
                metrics[name] = _metric(self.mean_kappa(coefficient), _ONE_LABEL)

        fleiss = raters.fleiss_kappa(self._ratings, scale_size)
        metrics["fleiss_kappa"] = _metric(fleiss, _UNEVEN_LABELS)
        return metrics

    def _only_independent_pair(self, pairs: Sequence[Pair]) -> Pair | None:
        """The pair of people, if all the others only broke ties."""
        independent_people = []
        for person, labels in zip(self.people, self.independent.T, strict=True):
            if (labels != NONE).any():
                independent_people.append(person)
        for pair in pairs:
            if list(pair.people) == independent_people:
                return pair
        return None


def _is_disputed(item: Item, criterion: Criterion) -> bool:
    return len(set(item.labels[criterion.name].values())) > 1


def _dispute(item: Item, criterion: Criterion) -> Dispute:
    labels = item.labels[criterion.name]
    return Dispute(
        id=item.id,
        labels=dict(labels),
        consensus=item.human(criterion),
        tied=vote(list(labels.values()), criterion) is None,
    )


def among_people(
    items: Sequence[Item], criterion: Criterion, bars: Sequence[Bar]
) -> Humans | None:
    """People's agreement. None if no item has labels from several of them."""
    shared = []
    for item in items:
        if _has_several_labels(item, criterion) and not item.picked:
            shared.append(item)
    if not shared:
        return None

    panel = _Panel(shared, criterion)
    pairs = panel.pairs()
    metrics = panel.metrics(pairs)
    disputed = [item for item in shared if _is_disputed(item, criterion)]
    coefficient = main_kappa(criterion.scale)
    reached = metrics[coefficient.name].value
    # People should reach the kappa that the gate asks of the judge.
    bar = threshold_on(coefficient.name, bars) or _USUAL_KAPPA_BAR
    return Humans(
        criterion=criterion.name,
        people=panel.people,
        n=len(shared),
        metrics=metrics,
        pairs=pairs,
        disputed=[_dispute(item, criterion) for item in disputed if not item.holdout],
        disputed_count=len(disputed),
        too_low=reached is not None and not clears(reached, bar),
        bar=bar,
        tie_breaks=panel.tie_breaks,
    )


def _alt_test(sample: Sample, ratings: Ints) -> AltTest | None:
    test = raters.alt_test(
        ratings,
        judge=sample.judge,
        ordinal=sample.criterion.scale.ordered,
        epsilon=_EPSILON,
        cases=sample.case,
    )
    if test is None:
        return None
    return AltTest(
        epsilon=_EPSILON,
        winning_rate=test.winning_rate,
        advantage_probability=test.advantage,
        passed=test.winning_rate >= _LEAST_WINNING_RATE,
    )


def ceiling(sample: Sample) -> Ceiling | None:
    """The judge's agreement with each person, beside theirs with each other.

    Comparing the judge with their consensus instead would flatter it.
    """
    criterion = sample.criterion
    is_shared = flags([_has_several_labels(item, criterion) for item in sample.items])
    sample = sample.where(sample.has_verdict & is_shared)
    if not len(sample):
        return None
    panel = _Panel(sample.items, criterion)
    coefficient = main_kappa(criterion.scale)
    verdicts = filled_verdicts(sample.at_worst, coefficient.statistic)
    sample = sample.overruled(sample.not_applicable, verdicts)
    with_judge = [(labels, sample.judge) for labels in panel.independent.T]
    return Ceiling(
        n=len(sample),
        people=panel.mean_kappa(coefficient),
        judge=_mean_kappa(with_judge, criterion.scale, coefficient),
        alt_test=_alt_test(sample, panel.independent),
    )
