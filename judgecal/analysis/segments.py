"""Results for each value of a field, with a warning only where a slice is really worse."""

from collections.abc import Iterator, Sequence

import numpy as np

from judgecal.analysis.results import Segment
from judgecal.measures.metrics import METRICS
from judgecal.measures.overview import reported_metrics
from judgecal.measures.sample import Sample
from judgecal.stats.clusters import strata_by_case
from judgecal.stats.distributions import Bools
from judgecal.stats.significance import holm, stratified_test

BLANK = "(blank)"
_HELD = "(only in the holdout)"


def _spelling(sample: Sample, field: str) -> str:
    """How a field is written on items that share its value."""
    texts = {item.fields.get(field, "") for item in sample.items}
    return min(" ".join(text.split()) for text in texts)


def slices(sample: Sample, field: str) -> Iterator[tuple[str, Bools]]:
    """Each value of a field as it is written, and which items have it."""
    numbers, values = sample.values(field)
    for _, number in sorted(values.items()):
        if (inside := numbers == number).any():
            yield _spelling(sample.where(inside), field) or BLANK, inside


def _nameable(sample: Sample, field: str) -> list[tuple[str, Bools]]:
    """A value that no dev item has is the holdout's own text, so such values are pooled, unnamed."""
    named = [
        (value, inside)
        for value, inside in slices(sample, field)
        if (inside & ~sample.held).any()
    ]
    rest = np.ones(len(sample), dtype=bool)
    for _, inside in named:
        rest &= ~inside
    return [*named, (_HELD, rest)] if rest.any() else named


def _test(sample: Sample, inside: Bools) -> float:
    """Within each human label, so that a slice is not blamed for holding more of the harder label."""
    counted = ~sample.abstained
    for side in (inside, ~inside) if sample.answer is not None else ():
        counted[side] &= sample.where(side).firsts
    strata = strata_by_case(
        sample.wrong[counted],
        inside[counted],
        sample.human[counted],
        sample.case[counted],
    )
    return stratified_test(strata)


def by_segment(sample: Sample, fields: Sequence[str]) -> list[Segment]:
    segments = []
    names = [m.name for m in reported_metrics(sample) if m.in_segments]
    for field in fields:
        for value, inside in _nameable(sample, field):
            part = sample.where(inside)
            p = _test(sample, inside)
            segments.append(
                Segment(
                    field,
                    value,
                    len(part),
                    {name: METRICS[name].measure(part) for name in names},
                    p=p,
                )
            )
    for segment, p in zip(
        segments, holm([segment.p for segment in segments]), strict=True
    ):
        segment.p, segment.worse = p, p <= 0.05
    return segments
