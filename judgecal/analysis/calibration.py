"""Puts together the results of the judges on one criterion."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET, UnsetType

from judgecal.analysis import entries
from judgecal.analysis.applicability import Marked, applicability, marked_items
from judgecal.analysis.bias import run_probes
from judgecal.analysis.compare import compare
from judgecal.analysis.cut_trade import cut_in_use
from judgecal.analysis.decision import Decider, Decision
from judgecal.analysis.drift import at_both_cuts, drift_since
from judgecal.analysis.gate import clears_metrics
from judgecal.analysis.history import History
from judgecal.analysis.minimums import unguarded_agreement
from judgecal.analysis.people import ceiling
from judgecal.analysis.results import Counts, CutInUse, Drift, Result, Tradeoff
from judgecal.analysis.sameness import same_as_labels
from judgecal.analysis.segments import by_segment
from judgecal.analysis.snapshots import Record, Snapshot
from judgecal.analysis.tradeoff import tradeoff
from judgecal.core.grades import PLAIN, Grades, JudgeKind
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE
from judgecal.core.spec import Spec
from judgecal.measures.metrics import main_kappa
from judgecal.measures.overview import answered_figures_of, figures_of
from judgecal.measures.probes.definition import Finding
from judgecal.measures.sample import Sample, flags
from judgecal.measures.values import Figures
from judgecal.stats.distributions import Bools


class Calibrated(NamedTuple):
    """A judge's result on one criterion, and what it was worked out from."""

    result: Result
    snapshot: Snapshot
    measured: Sample  # every item that gives a fair figure
    deciding: Sample  # the holdout if there is one, else the same
    marked: Marked  # the items that people marked N/A


def _count_outdated(spec: Spec, grades: Grades) -> int:
    """How many labelled items have only an earlier judge's saved verdicts."""
    columns = grades.judge.verdict_columns
    outdated = 0
    for item in spec.items:
        if item.repeat or item.outdated.isdisjoint(columns):
            continue
        if item.human(grades.criterion) not in (None, NOT_APPLICABLE):
            outdated += 1
    return outdated


class _Calibrator:
    """Works out the result of one judge on one criterion."""

    def __init__(self, spec: Spec, grades: Grades, history: History) -> None:
        self._marked = marked_items(spec, grades)
        grades = grades.applicable()
        self._spec = spec
        self._grades = grades
        self._history = history
        self._bars = spec.gates[grades.criterion.name]
        self._outdated = _count_outdated(spec, grades)
        self._sample = Sample.of_grades(grades, unsure=spec.unsure)
        self._snapshot = Snapshot(spec, grades, self._sample)

        # Items that were labelled for being hard would skew the figures.
        self._is_fair = flags([not item.picked for item in grades.items])
        self._decides = self._is_fair
        if spec.has_holdout:
            self._decides = self._is_fair & self._sample.in_holdout
        self._measured = self._sample.where(self._is_fair)
        self._deciding = self._sample.where(self._decides)

    def calibrate(self, unanimous: set[Item], *, new_baseline: bool) -> Calibrated:
        """`unanimous` are the items on which all the spec's judges give one label."""
        findings = self._findings()
        baseline = None if new_baseline else self._history.baseline(self._snapshot)
        drift = self._drift(baseline)
        decider = Decider(
            self._spec,
            self._snapshot,
            self._history,
            findings=findings,
            drift=drift,
            drift_is_hidden=bool(baseline and self._outdated and drift is None),
        )
        decision = decider.decide(self._sample, self._decides)
        return Calibrated(
            result=self._result(decision, findings, drift, unanimous=unanimous),
            snapshot=self._snapshot,
            measured=self._measured,
            deciding=self._deciding,
            marked=self._marked,
        )

    def _findings(self) -> dict[str, Finding]:
        """What the probes find.

        They are weak on few items, so they use them all. But a probe that has a bar is
        for the holdout to decide.
        """
        findings = self._probe(self._is_fair)
        gated = {bar.metric for bar in self._bars if bar.metric in findings}
        if not self._spec.has_holdout or not gated:
            return findings
        for name in gated:
            del findings[name]
        for name, finding in self._probe(self._decides).items():
            if name in gated:
                findings[name] = finding
        return findings

    def _probe(self, among: Bools) -> dict[str, Finding]:
        """Run the probes on some of the items, with each answer counted once."""
        probed = among.copy()
        probed[among] = self._sample.where(among).firsts
        decides = self._decides[probed]

        def is_ready(what_if: Sample) -> bool:
            deciding = what_if.where(decides)
            if unguarded_agreement(deciding, self._bars):
                return False
            return clears_metrics(deciding, self._bars)

        return run_probes(
            grades=self._grades.only(probed.tolist()),
            sample=self._sample.compact(probed),
            bars=self._bars,
            is_ready=is_ready,
        )

    def _drift(self, baseline: Record | None) -> Drift | None:
        """A cut that has moved is no drift: the judge must be worse at both cuts."""
        if baseline is None:
            return None
        drift = self._drift_of(self._snapshot, baseline)
        cuts = self._grades.cuts
        if baseline.cuts == cuts or len(baseline.cuts) != len(cuts):
            return drift
        unmoved = self._snapshot.at(baseline.cuts)
        return at_both_cuts(drift, self._drift_of(unmoved, baseline))

    def _drift_of(self, now: Snapshot, baseline: Record) -> Drift | None:
        return drift_since(
            baseline,
            now=now,
            sample=self._measured.once,
            first_detected=self._history.drifting_since(self._snapshot),
        )

    def _result(
        self,
        decision: Decision,
        findings: dict[str, Finding],
        drift: Drift | None,
        *,
        unanimous: set[Item],
    ) -> Result:
        grades = self._grades
        judge = grades.judge
        figures = figures_of(self._deciding)
        segments = by_segment(self._measured, self._spec.segments)
        lister = entries.Lister(
            self._spec, grades, segments=segments, unanimous=unanimous
        )
        lists = lister.lists(self._sample)
        buckets = Counter(entry.bucket or "" for entry in lists.disagreements)
        return Result(
            judge=judge.name,
            criterion=grades.criterion.name,
            kind=judge.kind,
            model=judge.models[0].name if judge.kind is JudgeKind.MODEL else None,
            trials=judge.trials,
            ready=decision.ready,
            certainty=decision.certainty,
            incomplete=decision.incomplete,
            unmet=[minimum.text for minimum in decision.unmet],
            needs=[minimum.need for minimum in decision.unmet],
            doubts=decision.doubts,
            gate=decision.checks,
            n=figures.n,
            confusion=figures.confusion,
            metrics=figures.metrics,
            answered_only=answered_figures_of(self._deciding),
            dev=self._dev_figures(),
            counts=self._counts(),
            disagreements=lists.disagreements,
            unstable=lists.unstable,
            no_verdict=lists.no_verdict,
            abstained=lists.abstained,
            buckets=dict(buckets.most_common()),
            probes={name: finding.probe for name, finding in findings.items()},
            segments=segments,
            tradeoff=self._tradeoff(),
            drift=drift,
            ceiling=ceiling(self._measured),
            usage=grades.usage,
            prompt=grades.prompt,
            reworded=grades.reworded,
            ratings=lists.ratings,
            applicability=applicability(self._sample, self._marked),
            cut=self._cut(),
            same_as_labels=same_as_labels(judge, self._sample) or UNSET,
        )

    def _cut(self) -> CutInUse | UnsetType:
        if self._grades.cut is None:
            return UNSET
        dev = self._measured.where(~self._measured.in_holdout)
        return cut_in_use(self._grades.cut, dev, found=self._grades.is_cross_fitted)

    def _dev_figures(self) -> Figures | None:
        if not self._spec.has_holdout:
            return None
        return figures_of(self._sample.where(self._is_fair & ~self._sample.in_holdout))

    def _counts(self) -> Counts:
        sample = self._sample
        labelled = len(self._spec.labelled(sample.criterion))
        return Counts(
            disagreements=int((sample.wrong & sample.has_verdict).sum()),
            unstable=0 if sample.unstable is None else int(sample.unstable.sum()),
            no_verdict=int((sample.wrong & ~sample.has_verdict).sum()),
            abstained=int(sample.abstained.sum()),
            examples=labelled - len(sample) - self._outdated,
            picked=int((~self._is_fair).sum()),
            outdated=self._outdated,
        )

    def _tradeoff(self) -> list[Tradeoff]:
        if not self._spec.unsure or self._grades.judge.members:
            return []
        return tradeoff(self._deciding, self._grades.verdicts[PLAIN])


def _kappa_of(calibrated: Calibrated) -> float:
    """The main kappa, for ranking judges. An undefined one ranks last."""
    kappa = main_kappa(calibrated.deciding.criterion.scale)
    value = calibrated.result.metrics[kappa.name].value
    if value is None:
        return -math.inf
    return value


def calibrate_criterion(
    spec: Spec,
    everyone: Sequence[Grades],
    history: History,
    *,
    new_baseline: bool = False,
) -> list[Calibrated]:
    """The results of every judge on one criterion.

    Each is compared with the judge before it, and a jury with its best member.
    """
    unanimous = entries.unanimous_items(everyone)
    by_judge = {}
    for grades in everyone:
        calibrator = _Calibrator(spec, grades, history)
        calibrated = calibrator.calibrate(unanimous, new_baseline=new_baseline)
        by_judge[grades.judge.name] = calibrated

    previous: Calibrated | None = None
    for calibrated in by_judge.values():
        judge = calibrated.snapshot.grades.judge
        members = [by_judge[name] for name in judge.members if name in by_judge]
        if rival := max(members, key=_kappa_of, default=previous):
            calibrated.result.comparison = compare(
                old=rival.measured,
                new=calibrated.measured,
                against=rival.result.judge,
                has_holdout=spec.has_holdout,
            )
        previous = calibrated
    return list(by_judge.values())
