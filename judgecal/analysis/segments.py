"""Results for each value of a field, with a warning only where a slice is really worse."""

from collections.abc import Iterator, Sequence

import numpy as np

from judgecal.analysis.results import Segment
from judgecal.measures.sample import Sample
from judgecal.stats.clusters import strata_by_case
from judgecal.stats.distributions import Bools
from judgecal.stats.significance import holm, stratified_test

BLANK = "(blank)"
_HELD = "(only in the holdout)"
_SHOWN = (
    "agreement",
    "fails_caught",
    "passes_kept",
    "within_one",
    "order_flips",
    "coverage",
)


def slices(sample: Sample, field: str) -> Iterator[tuple[str, Bools]]:
    """Each value of a field as it is written, and which items have it."""
    numbers, values = sample.values(field)
    for _, number in sorted(values.items()):
        if (inside := numbers == number).any():
            yield sample.where(inside).spelling(field) or BLANK, inside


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
    names = [
        name
        for name in sample.metric_names
        if name in (*_SHOWN, "kappa", sample.main_kappa)
    ]
    for field in fields:
        for value, inside in _nameable(sample, field):
            part = sample.where(inside)
            p = _test(sample, inside)
            segments.append(
                Segment(
                    field,
                    value,
                    len(part),
                    {name: part.metric(name) for name in names},
                    p=p,
                )
            )
    for segment, p in zip(
        segments, holm([segment.p for segment in segments]), strict=True
    ):
        segment.p, segment.worse = p, p <= 0.05
    return segments
