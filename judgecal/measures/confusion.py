"""A sample's confusion matrix, and the coefficients that are measured on it.

A missing verdict stands in the matrix as the wrong label that hurts the figure most.
So does "does not apply" where labels have an order. For plain kappa it is one more
category, after those of the scale, which people never use.
"""

from typing import NamedTuple

import numpy as np

from judgecal.core.labels import LABELS_IN_A_FULL_MATRIX, NOT_APPLICABLE
from judgecal.measures.sample import NO_ITEMS, NONE, Sample
from judgecal.measures.values import Cell, Metric
from judgecal.stats import kappa, missing, rates
from judgecal.stats.distributions import Floats, Ints


class _KnownCounts(NamedTuple):
    """The matrix of the items with a verdict, and by human label, those with none."""

    answered: Ints
    unanswered: Ints


def category_count(sample: Sample, statistic: kappa.Statistic) -> int:
    """The number of rows and of columns in the matrix."""
    if statistic == "kappa" and sample.not_applicable.any():
        return sample.scale_size + 1
    return sample.scale_size


def _columns(sample: Sample, statistic: kappa.Statistic) -> Ints:
    """Each verdict's column, or NONE where the worst label has to stand in."""
    if category_count(sample, statistic) == sample.scale_size:
        return sample.judge
    return np.where(sample.not_applicable, sample.scale_size, sample.judge)


def _counts(sample: Sample, statistic: kappa.Statistic) -> _KnownCounts:
    columns = _columns(sample, statistic)
    answered = columns > NONE
    size = category_count(sample, statistic)
    return _KnownCounts(
        answered=kappa.table(sample.human[answered], columns[answered], size),
        unanswered=np.bincount(sample.human[~answered], minlength=size),
    )


def filled_verdicts(sample: Sample, statistic: kappa.Statistic) -> Ints:
    """The verdicts, with the worst label in place of each missing one."""
    if sample.answered.all():
        return sample.judge
    answered, unanswered = _counts(sample, statistic)
    worst = missing.worst_labels(answered, unanswered, weighted=statistic != "kappa")
    columns = _columns(sample, statistic)
    return np.where(columns > NONE, columns, worst[sample.human])


def matrix(sample: Sample, statistic: kappa.Statistic = "kappa") -> Ints:
    """A row for each human label, and a column for each verdict."""
    answered, unanswered = _counts(sample, statistic)
    if unanswered.any():
        return missing.worst_table(answered, unanswered, statistic)
    return answered


def effective_matrix(
    sample: Sample, statistic: kappa.Statistic, *, whole_cases: bool = False
) -> Floats:
    """The matrix, shrunk to the independent items that its cases are worth."""
    if whole_cases:
        effect = rates.whole_case_effect(sample.case)
    else:
        effect = kappa.case_effect(
            sample.human,
            filled_verdicts(sample, statistic),
            sample.case,
            k=category_count(sample, statistic),
            statistic=statistic,
            copies=sample.copies,
        )
    return matrix(sample, statistic) / (effect * sample.fitting_effect)


def cells(sample: Sample) -> list[Cell]:
    """The matrix as a list. On a long scale, the empty cells are left out."""
    labels = sample.criterion.scale.labels
    is_full = len(labels) <= LABELS_IN_A_FULL_MATRIX
    verdicts = (*labels, NOT_APPLICABLE)
    listed = []
    for (human, judge), count in np.ndenumerate(matrix(sample)[: len(labels)]):
        if count or is_full:
            listed.append(Cell(labels[human], verdicts[judge], int(count)))
    return listed


def _what_is_lacking(sample: Sample) -> str:
    if not sample.criterion.passing:
        return "items with other labels"
    if sample.passes(sample.human).any():
        return "failing examples"
    return "passing examples"


def coefficient(
    sample: Sample, statistic: kappa.Statistic, *, interval: bool, whole_cases: bool
) -> Metric:
    if not len(sample):
        return Metric(None, why=NO_ITEMS)
    if not sample.has_varied_labels:
        why = f"people gave all these items one label; add {_what_is_lacking(sample)}"
        return Metric(None, why=why)
    value = kappa.value(matrix(sample, statistic), statistic)
    if value is None:
        return Metric(None, why="the judge gave every item the same score")
    if not interval:
        return Metric(value)
    counts = effective_matrix(sample, statistic, whole_cases=whole_cases)
    return Metric(value, kappa.interval(counts, statistic, value))
