"""Why a result may not be called confirmed, although its intervals clear the bars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from judgecal.analysis.gate import FEWEST_ITEMS, confirms
from judgecal.analysis.history import History
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Doubt, Drift
from judgecal.analysis.snapshots import Snapshot
from judgecal.core.bars import Bar
from judgecal.core.spec import Spec
from judgecal.measures.sample import NONE, Sample, codes


def _as_first_labelled(sample: Sample) -> Sample | None:
    """None if no label was changed after seeing the judge's verdict."""
    items = sample.items
    if not any(item.reviews for item in items):
        return None
    blind = codes([item.blind(sample.criterion) for item in items], sample.criterion)
    if (blind == sample.human).all():
        return None
    return replace(sample, human=blind).where(blind != NONE)


def _without(sample: Sample, texts: set[str]) -> Sample | None:
    """None if it has none of these texts."""
    if not texts:
        return None
    seen = {
        item.original
        for item in sample.items
        if not texts.isdisjoint(item.fingerprints)
    }
    if not seen:
        return None
    return sample.where(
        np.array([item.original not in seen for item in sample.items], dtype=bool)
    )


def _fairer_samples(
    spec: Spec, sample: Sample, history: History, now: Snapshot
) -> Iterator[tuple[Doubt, Sample | None]]:
    yield Doubt.CORRECTED, _as_first_labelled(sample)
    if now.grades.judge.models:
        yield Doubt.TUNED, _without(sample, history.shown_before(now))
    if spec.has_holdout:
        yield Doubt.WORN, _without(sample, history.worn_out(now))


def flattered_by(
    spec: Spec, sample: Sample, bars: Sequence[Bar], history: History, now: Snapshot
) -> list[Doubt]:
    """What flatters the judge so much that these bars are not confirmed without it."""
    fairer = _fairer_samples(spec, sample, history, now)
    return [
        doubt for doubt, fair in fairer if fair is not None and not confirms(fair, bars)
    ]


def doubts(
    spec: Spec, sample: Sample, history: History, now: Snapshot, drift: Drift | None
) -> list[Doubt]:
    bars = spec.gates[sample.criterion.name]
    found = flattered_by(spec, sample, bars, history, now)
    people = among_people(
        [item for item in spec.items if not item.copy_of], sample.criterion, bars
    )
    if people and people.too_low and people.n >= FEWEST_ITEMS:
        found.append(Doubt.PEOPLE)
    if (
        drift and drift.detected and drift.new and drift.frozen
    ):  # the figures mix older items with worse ones
        found.append(Doubt.DRIFT)
    return found
