"""Decides whether a judge is READY, from its gate, the minimums and any doubts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.analysis import gate
from judgecal.analysis.doubts import DoubtFinder
from judgecal.analysis.history import History
from judgecal.analysis.minimums import Minimum, unguarded_agreement, unmet_basics
from judgecal.analysis.results import Check, Doubt, Drift, Need
from judgecal.analysis.snapshots import Snapshot
from judgecal.core.bars import DRIFT, Certainty
from judgecal.core.grades import PLAIN
from judgecal.core.models import are_mixed
from judgecal.core.spec import Spec
from judgecal.core.text import listing
from judgecal.core.verdicts import with_lost_trials_as
from judgecal.measures.probes.definition import Finding
from judgecal.measures.sample import Sample
from judgecal.stats.distributions import Bools


class Decision(NamedTuple):
    """Whether a judge is ready, how sure that is, and why."""

    ready: bool
    certainty: Certainty
    incomplete: bool  # it would be ready if its lost trials had been right
    checks: list[Check]
    unmet: list[Minimum]
    doubts: list[Doubt]


def _overall_certainty(checks: Sequence[Check], *, ready: bool) -> Certainty:
    """The certainty of the worst check. One that only sets a baseline says nothing."""
    certainties = {check.certainty for check in checks if not check.sets_baseline}
    if ready and certainties == {Certainty.CONFIRMED}:
        return Certainty.CONFIRMED
    if ready:
        return Certainty.PROVISIONAL
    if Certainty.CLEARLY in certainties:
        return Certainty.CLEARLY
    return Certainty.UNCERTAIN


def _has_need(unmet: Sequence[Minimum], need: Need) -> bool:
    return any(minimum.need is need for minimum in unmet)


class Decider:
    """Decides on one judge and criterion, once its probes and drift are known.

    `drift_is_hidden` means that the verdicts needed to test drift were left out, as
    they are outdated.
    """

    def __init__(
        self,
        spec: Spec,
        snapshot: Snapshot,
        history: History,
        *,
        findings: Mapping[str, Finding],
        drift: Drift | None,
        drift_is_hidden: bool,
    ) -> None:
        self._spec = spec
        self._grades = snapshot.grades
        self._criterion = snapshot.grades.criterion
        self._bars = spec.gates[self._criterion.name]
        self._doubt_finder = DoubtFinder(spec, snapshot, history)
        self._findings = findings
        self._drift = drift
        self._drift_is_hidden = drift_is_hidden

    def decide(self, sample: Sample, decides: Bools) -> Decision:
        """`sample` has every graded item, and `decides` marks those that count."""
        deciding = sample.where(decides)
        unmet = self._unmet_minimums(deciding)
        is_candidate = self._grades.judge.name == self._spec.candidate.name
        checks = gate.check_metrics(deciding, self._bars, advise=is_candidate)
        checks += gate.check_probes_and_drift(self._bars, self._findings, self._drift)
        ready = not unmet and all(check.met for check in checks)
        certainty = _overall_certainty(checks, ready=ready)

        doubts = []
        if certainty is Certainty.CONFIRMED or _has_need(unmet, Need.FAIR_TEST):
            doubts = self._doubt_finder.doubts(deciding, self._drift)
        elif ready and self._spec.layout.labels_saw_verdicts:
            doubts = [Doubt.SAW_VERDICTS]  # more labels of this kind would not help
        if ready and doubts:
            certainty = Certainty.PROVISIONAL

        incomplete = False
        if not ready and self._has_lost_trials(sample):
            put_right = self._with_lost_trials_right(sample).where(decides)
            incomplete = self._is_ready_without_losses(put_right)
        return Decision(
            ready=ready,
            certainty=certainty,
            incomplete=incomplete,
            checks=checks,
            unmet=unmet,
            doubts=doubts,
        )

    # The minimums.

    def _unmet_minimums(self, sample: Sample) -> list[Minimum]:
        """All that READY needs whatever the gate says, and that this sample lacks."""
        unmet = unmet_basics(sample)
        if not _has_need(unmet, Need.AGREEMENT):
            unmet += unguarded_agreement(sample, self._bars)
        unmet += self._mixed_models()
        unmet += self._unfair_test(sample)
        unmet += self._labels_left_out()
        return unmet

    def _mixed_models(self) -> list[Minimum]:
        answered = self._grades.usage.models
        is_mixed = are_mixed(asked=self._grades.judge.models, answered=answered)
        if not is_mixed or not self._spec.same_model:
            return []
        text = f"replies from one model (they are from {listing(answered)})"
        return [Minimum(Need.ONE_MODEL, text)]

    def _unfair_test(self, sample: Sample) -> list[Minimum]:
        """A 'confirmed' bar must hold without what flatters the judge.

        That is corrected labels, items that it was tuned on, or a worn-out holdout.
        """
        strict_bars = [bar for bar in self._bars if bar.must_confirm]
        if not strict_bars or not gate.confirms(sample, strict_bars):
            return []
        if not self._doubt_finder.flattered_by(sample, strict_bars):
            return []
        return [Minimum(Need.FAIR_TEST, "a fair test for its 'confirmed' bars")]

    def _labels_left_out(self) -> list[Minimum]:
        """The minimums that are unmet if the labels left cannot speak for the judge."""
        unmet = []
        stale = self._spec.stale_labels.get(self._criterion.name, 0)
        if stale and stale > len(self._spec.labelled(self._criterion)):
            text = (
                f"new labels for the {stale:,} edited items, which outnumber the rest"
            )
            unmet.append(Minimum(Need.LABELS, text))
        if self._drift_is_hidden and any(bar.metric == DRIFT for bar in self._bars):
            text = "today's verdicts for the labels that are left out, to test drift on"
            unmet.append(Minimum(Need.LABELS, text))
        return unmet

    # What the decision would have been, had no trial been lost.

    def _has_lost_trials(self, sample: Sample) -> bool:
        if sample.lost.any():
            return True
        return any(finding.probe.lost for finding in self._findings.values())

    def _with_lost_trials_right(self, sample: Sample) -> Sample:
        """The sample if each lost trial had given the people's label."""
        criterion = self._criterion
        humans = sample.human.tolist()
        verdicts = []
        for verdict, human in zip(self._grades.verdicts[PLAIN], humans, strict=True):
            if verdict.lost:
                label = criterion.scale.labels[human]
                verdict = with_lost_trials_as(
                    label, verdict, criterion, unsure=self._spec.unsure
                )
            verdicts.append(verdict)
        return sample.judged(verdicts)

    def _is_ready_without_losses(self, put_right: Sample) -> bool:
        """The decision on a sample whose lost trials are put right."""
        if not gate.clears_metrics(put_right, self._bars):
            return False
        if self._unmet_minimums(put_right):
            return False
        findings = {}
        for name, (probe, _) in self._findings.items():
            findings[name] = Finding(replace(probe, lost=0), p_at_worst=probe.p)
        checks = gate.check_probes_and_drift(self._bars, findings, self._drift)
        return all(check.met for check in checks)
