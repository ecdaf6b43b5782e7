"""Why a result may not be called confirmed, although its intervals clear the bars."""

from collections.abc import Sequence
from dataclasses import replace

from judgecal.analysis.applicability import with_items_corrected_away
from judgecal.analysis.gate import confirms
from judgecal.analysis.history import History
from judgecal.analysis.minimums import FEWEST_ITEMS
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Doubt, Drift
from judgecal.analysis.snapshots import Snapshot
from judgecal.core.bars import Bar
from judgecal.core.spec import Spec
from judgecal.measures.sample import NONE, Sample, codes, flags


def _as_first_labelled(sample: Sample) -> Sample | None:
    """The sample with the labels that people gave before they saw the verdicts.

    None if those are the labels that it has.
    """
    items = sample.items
    if not any(item.reviews for item in items):
        return None
    blind = codes([item.blind(sample.criterion) for item in items], sample.criterion)
    if (blind == sample.human).all():
        return None
    return replace(sample, human=blind).where(blind != NONE)


def _without(sample: Sample, fingerprints: set[str]) -> Sample | None:
    """The sample without these answers and their copies. None if it has none."""
    if not fingerprints:
        return None
    items = sample.items
    excluded = set()
    for item in items:
        if not fingerprints.isdisjoint(item.fingerprints):
            excluded.add(item.original)
    if not excluded:
        return None
    return sample.where(flags([item.original not in excluded for item in items]))


class DoubtFinder:
    """Looks for reasons to distrust the figures of one judge on one criterion."""

    def __init__(self, spec: Spec, snapshot: Snapshot, history: History) -> None:
        self._spec = spec
        self._snapshot = snapshot
        self._history = history
        self._criterion = snapshot.grades.criterion
        self._bars = spec.gates[self._criterion.name]

    def doubts(self, sample: Sample, drift: Drift | None) -> list[Doubt]:
        doubts = self.flattered_by(sample, self._bars)
        if self._people_differ():
            doubts.append(Doubt.PEOPLE)
        if drift and drift.detected and drift.new and drift.frozen:
            # The figures mix older items with newer ones, on which the judge is worse.
            doubts.append(Doubt.DRIFT)
        return doubts

    def flattered_by(self, sample: Sample, bars: Sequence[Bar]) -> list[Doubt]:
        """The unfair advantages without which these bars would not be confirmed.

        They are corrected labels, items that the prompt or the cut was tuned on, a
        holdout that too many judges were tested on, and labels given beside a verdict.
        """
        whole = with_items_corrected_away(sample, self._spec, self._snapshot.grades)
        fairer_samples = {Doubt.CORRECTED: _as_first_labelled(whole)}
        if self._snapshot.asks_a_model:
            tuned_on = self._history.shown_before(self._snapshot)
            fairer_samples[Doubt.TUNED] = _without(sample, tuned_on)
        if self._has_a_given_cut():
            chosen_on = self._history.cut_on_before(self._snapshot)
            fairer_samples[Doubt.CUT] = _without(sample, chosen_on)
        if self._spec.has_holdout:
            worn_out = self._history.worn_out(self._snapshot)
            fairer_samples[Doubt.WORN] = _without(sample, worn_out)

        doubts = []
        for doubt, fairer in fairer_samples.items():
            if fairer is not None and not confirms(fairer, bars):
                doubts.append(doubt)
        if self._spec.layout.labels_saw_verdicts:
            doubts.append(Doubt.SAW_VERDICTS)
        return doubts

    def _has_a_given_cut(self) -> bool:
        voters = self._snapshot.grades.voters
        return any(voter.cut and not voter.is_cross_fitted for voter in voters)

    def _people_differ(self) -> bool:
        originals = [item for item in self._spec.items if not item.copy_of]
        people = among_people(originals, self._criterion, self._bars)
        return people is not None and people.too_low and people.n >= FEWEST_ITEMS
