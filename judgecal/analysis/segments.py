"""Results for each value of a field, with a warning where a slice is really worse."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from judgecal.analysis.results import Segment
from judgecal.measures.overview import reported_metrics
from judgecal.measures.sample import Sample
from judgecal.stats.clusters import strata_by_case
from judgecal.stats.distributions import Bools
from judgecal.stats.significance import SIGNIFICANCE_LEVEL, holm, stratified_test

BLANK = "(blank)"
_ONLY_IN_HOLDOUT = "(only in the holdout)"


class Slice(NamedTuple):
    """One value of a field, as it is written, and which items have it."""

    value: str
    inside: Bools


def _spelling(sample: Sample, field: str) -> str:
    """How a field is written on items that share its value."""
    texts = {item.fields.get(field, "") for item in sample.items}
    return min(" ".join(text.split()) for text in texts)


def slices(sample: Sample, field: str) -> Iterator[Slice]:
    """A slice for each value of a field, in alphabetical order."""
    numbers, by_text = sample.values(field)
    for text in sorted(by_text):
        inside = numbers == by_text[text]
        if inside.any():
            spelling = _spelling(sample.where(inside), field)
            yield Slice(spelling or BLANK, inside)


def _reportable_slices(sample: Sample, field: str) -> list[Slice]:
    """The slices, with those that have no dev item pooled under one name.

    Naming their values would show the holdout's text.
    """
    reportable = []
    pooled = np.zeros(len(sample), dtype=bool)
    for value, inside in slices(sample, field):
        if sample.in_holdout[inside].all():
            pooled |= inside
        else:
            reportable.append(Slice(value, inside))
    if pooled.any():
        reportable.append(Slice(_ONLY_IN_HOLDOUT, pooled))
    return reportable


def _more_errors_test(sample: Sample, inside: Bools) -> float:
    """The p-value of a slice having more errors than the other items.

    They are compared within each human label, so that a slice is not blamed for
    holding more of the harder label.
    """
    counted = ~sample.abstained
    if sample.copy_group is not None:  # copies count once on each side
        for side in (inside, ~inside):
            counted[side] &= sample.where(side).firsts
    strata = strata_by_case(
        hits=sample.wrong[counted],
        group=inside[counted],
        labels=sample.human[counted],
        cases=sample.case[counted],
    )
    return stratified_test(strata)


def by_segment(sample: Sample, fields: Sequence[str]) -> list[Segment]:
    """A segment for each value of each of these fields."""
    metrics = [metric for metric in reported_metrics(sample) if metric.in_segments]
    segments = []
    for field in fields:
        for value, inside in _reportable_slices(sample, field):
            part = sample.where(inside)
            segment = Segment(
                field=field,
                value=value,
                n=len(part),
                metrics={metric.name: metric.measure(part) for metric in metrics},
                p=_more_errors_test(sample, inside),
            )
            segments.append(segment)

    # Holm's correction, so that many segments raise no more false alarms than one.
    corrected = holm([segment.p for segment in segments])
    for segment, p in zip(segments, corrected, strict=True):
        segment.p = p
        segment.worse = p <= SIGNIFICANCE_LEVEL
    return segments
