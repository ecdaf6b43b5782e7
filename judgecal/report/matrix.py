"""A judge's confusion matrix, with a row each for N/A and for missing verdicts."""

from collections import Counter
from typing import NamedTuple

from judgecal.analysis.results import About, Result
from judgecal.core.labels import LABELS_IN_A_FULL_MATRIX, NOT_APPLICABLE

NO_VERDICT = "no verdict"


class MatrixRow(NamedTuple):
    """The items that the judge gave one label, counted by people's label."""

    label: str | None  # None for the items without a verdict
    counts: list[int]

    @property
    def name(self) -> str:
        if self.label is None:
            return NO_VERDICT
        return self.label

    @property
    def heading(self) -> str:
        """The name, for where nothing else says that the rows are the judge's."""
        if self.label is None:
            return NO_VERDICT
        if self.label == NOT_APPLICABLE:
            return "judge N/A"
        return f"judge {self.label}"


class ConfusionMatrix(NamedTuple):
    """People's labels across, and the judge's down."""

    labels: list[str]
    answered: list[MatrixRow]  # one for each label
    no_verdict: MatrixRow | None  # None if every item has a verdict
    not_applicable: MatrixRow | None = None  # None if the judge never said so

    @property
    def rows(self) -> list[MatrixRow]:
        return [*self.answered, *filter(None, [self.not_applicable, self.no_verdict])]


def confusion_matrix(about: About, result: Result) -> ConfusionMatrix:
    unanswered = _unanswered_by_label(result)
    labels = about.labels
    if len(labels) > LABELS_IN_A_FULL_MATRIX:
        in_use = _answered_labels(result) | set(unanswered)
        labels = [label for label in labels if label in in_use]

    counts = {}
    for cell in result.answered_only.confusion:
        counts[cell.judge, cell.human] = cell.count
    answered = []
    for judged in labels:
        row = [counts.get((judged, human), 0) for human in labels]
        answered.append(MatrixRow(judged, row))

    no_verdict = None
    if unanswered:
        no_verdict = MatrixRow(None, [unanswered[human] for human in labels])
    not_applicable = None
    said_na = [counts.get((NOT_APPLICABLE, human), 0) for human in labels]
    if any(said_na):
        not_applicable = MatrixRow(NOT_APPLICABLE, said_na)
    return ConfusionMatrix(labels, answered, no_verdict, not_applicable)


def _unanswered_by_label(result: Result) -> Counter[str]:
    """How many items have no verdict, by people's label. None of the counts is 0."""
    every_item: Counter[str] = Counter()
    for cell in result.confusion:
        every_item[cell.human] += cell.count
    answered: Counter[str] = Counter()
    for cell in result.answered_only.confusion:
        answered[cell.human] += cell.count
    return every_item - answered


def _answered_labels(result: Result) -> set[str]:
    """The labels that people or the judge gave to any item with a verdict."""
    labels = set()
    for cell in result.answered_only.confusion:
        if cell.count:
            labels.add(cell.human)
            labels.add(cell.judge)
    return labels
