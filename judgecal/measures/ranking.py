"""The figures that go by the order of exact scores: the AUC, and Spearman on decimals.

A missing score stands where it hurts the figure most.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from judgecal.measures import confusion
from judgecal.measures.sample import NO_ITEMS, Sample
from judgecal.measures.values import Metric, NotMeasured
from judgecal.stats import auc, ranks, rates
from judgecal.stats.distributions import Bools, Floats

RankStatistic = Literal["auc", "spearman"]


def _ends(passed: Bools) -> Floats:
    """A score beyond any other: the best for a pass, and the worst for a fail."""
    return np.where(passed, np.inf, -np.inf)


def filled_scores(sample: Sample) -> Floats:
    """The scores, a higher one being better, with none missing.

    A verdict without a score, as in a question of "what if", goes by its label.
    """
    assert sample.scores is not None
    by_label = _ends(sample.passes(sample.judge))
    worst = _ends(~sample.passes(sample.human))
    stand_ins = np.where(sample.answered, by_label, worst)
    is_missing = np.isnan(sample.scores) | sample.not_applicable
    return np.where(is_missing | sample.lost_verdict, stand_ins, sample.scores)


def _auc(
    sample: Sample, *, interval: bool, whole_cases: bool, agreeing: Sequence[int]
) -> Metric:
    if sample.scores is None:
        return NotMeasured(None, why="not measured, as this judge gives no scores")
    passed = sample.passes(sample.human)
    if passed.all() or not passed.any():
        return Metric(None, why="it needs both passing and failing examples")
    scores = filled_scores(sample)
    if not interval:
        return Metric(auc.value(scores, passed))

    if whole_cases:
        effect = rates.whole_case_effect(sample.case)
    else:
        effect = auc.case_effect(scores, passed, sample.case, sample.copies)
    further = sample.passes(np.array(agreeing, dtype=np.int64))
    scores = np.append(scores, _ends(further))
    passed = np.append(passed, further)
    return Metric(auc.value(scores, passed), auc.interval(scores, passed, effect))


def _spearman(
    sample: Sample, *, interval: bool, whole_cases: bool, agreeing: Sequence[int]
) -> Metric:
    human = sample.exact_human
    if human.min() == human.max():
        return Metric(
            None, why="people gave all these items one score; add other items"
        )
    worst = confusion.filled_verdicts(sample, "spearman")
    judge = np.where(sample.answered, sample.exact_judge, worst)
    value = ranks.spearman(human, judge)
    if value is None:
        return Metric(None, why="the judge gave every item the same score")
    if not interval:
        return Metric(value)

    if whole_cases:
        effect = rates.whole_case_effect(sample.case)
    else:
        effect = ranks.spearman_effect(human, judge, sample.case, sample.copies)
    human = np.append(human, agreeing)
    judge = np.append(judge, agreeing)
    return Metric(
        ranks.spearman(human, judge), ranks.spearman_interval(human, judge, effect)
    )


def rank_figure(
    sample: Sample,
    statistic: RankStatistic,
    *,
    interval: bool = True,
    whole_cases: bool = False,
    agreeing: Sequence[int] = (),
) -> Metric:
    """`agreeing` are the labels of further items, which the judge is to get right."""
    if not len(sample):
        return Metric(None, why=NO_ITEMS)
    measure = _auc if statistic == "auc" else _spearman
    return measure(
        sample, interval=interval, whole_cases=whole_cases, agreeing=agreeing
    )
