"""Results for each value of a field, with a warning only where a slice is really worse."""

from collections.abc import Sequence

import numpy as np

from judgecal.analysis.results import Segment
from judgecal.analysis.sample import Sample
from judgecal.stats.significance import holm, strata_of, stratified_test

BLANK = "(blank)"
_SHOWN = ("agreement", "fails_caught", "passes_kept", "within_one", "order_flips", "coverage")


def by_segment(sample: Sample, fields: Sequence[str]) -> list[Segment]:
    segments, decided = [], sample.decided
    names = [name for name in sample.metric_names if name in (*_SHOWN, "kappa", sample.main_kappa)]
    for field in fields:
        numbers, values = sample.values(field)
        for _, number in sorted(values.items()):
            if not len(inside := np.flatnonzero(numbers == number)):
                continue
            part = sample.where(inside)
            # Within each human label, so that a slice is not blamed for holding more of the harder label.
            p = stratified_test(strata_of(decided.wrong, decided.values(field)[0] == number, decided.human))
            written = min(
                " ".join(part.source[row].fields.get(field, "").split()) for row in part.rows.tolist()
            )
            segments.append(
                Segment(field, written or BLANK, len(part), {name: part.metric(name) for name in names}, p=p)
            )
    for segment, p in zip(segments, holm([segment.p for segment in segments]), strict=True):
        segment.p, segment.worse = p, p <= 0.05
    return segments
