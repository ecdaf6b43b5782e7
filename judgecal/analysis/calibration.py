"""Puts one criterion's results together."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from judgecal.analysis import entries
from judgecal.analysis.bias import run_probes
from judgecal.analysis.compare import compare
from judgecal.analysis.doubts import doubts, flattered_by
from judgecal.analysis.drift import drift_since
from judgecal.analysis.gate import (
    Minimum,
    apply_gate,
    clears_metrics,
    clears_without_losses,
    confirms,
    overall,
    unguarded_agreement,
    unmet_minimums,
)
from judgecal.analysis.history import WORN_OUT, History
from judgecal.analysis.people import ceiling
from judgecal.analysis.results import About, Counts, Need, Result
from judgecal.analysis.segments import by_segment
from judgecal.analysis.snapshots import Snapshot
from judgecal.analysis.tradeoff import tradeoff
from judgecal.core import verdicts
from judgecal.core.bars import Certainty
from judgecal.core.grades import PLAIN, Grades, JudgeKind
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.core.text import listing
from judgecal.measures.metrics import main_kappa
from judgecal.measures.overview import answered_figures_of, figures_of
from judgecal.measures.probes.definition import Finding
from judgecal.measures.sample import Sample
from judgecal.stats.distributions import Bools


class Calibrated(NamedTuple):
    result: Result
    snapshot: Snapshot
    measured: Sample  # every item that gives a fair figure
    deciding: Sample  # the holdout if there is one, else the same


def _mended(spec: Spec, grades: Grades, sample: Sample) -> Sample:
    """The sample if each lost trial had given the people's label."""
    scale = grades.criterion.scale
    return sample.judged(
        [
            verdicts.with_lost_trials_as(
                scale.labels[human], verdict, grades.criterion, unsure=spec.unsure
            )
            if verdict.lost
            else verdict
            for verdict, human in zip(
                grades.verdicts[PLAIN], sample.human.tolist(), strict=True
            )
        ]
    )


def _left_out(
    spec: Spec, criterion: Criterion, *, hides_drift: bool
) -> Iterator[Minimum]:
    """What stays when labels are left out must still be able to speak for the judge."""
    stale = spec.stale_labels.get(criterion.name, 0)
    if stale and stale > len(spec.labelled(criterion)):
        yield Minimum(
            Need.LABELS,
            f"new labels for the {stale:,} edited items, which outnumber the rest",
        )
    if hides_drift and any(bar.metric == "drift" for bar in spec.gates[criterion.name]):
        yield Minimum(
            Need.LABELS,
            "today's verdicts for the labels that are left out, to test drift on",
        )


def _unmet(
    spec: Spec, deciding: Sample, history: History, now: Snapshot
) -> list[Minimum]:
    unmet = unmet_minimums(deciding)
    if not any(minimum.need is Need.AGREEMENT for minimum in unmet):
        unmet += unguarded_agreement(deciding, spec.gates[deciding.criterion.name])
    asked = {model.name for model in now.grades.judge.models}
    answered = now.grades.usage.models
    if spec.same_model and len(answered) > len(asked):
        unmet.append(
            Minimum(
                Need.ONE_MODEL,
                f"replies from one model (they are from {listing(answered)})",
            )
        )
    strict = [bar for bar in spec.gates[deciding.criterion.name] if bar.confirmed]
    if (
        strict
        and confirms(deciding, strict)
        and flattered_by(spec, deciding, strict, history, now)
    ):
        unmet.append(Minimum(Need.FAIR_TEST, "a fair test for its 'confirmed' bars"))
    return unmet


def _outdated(spec: Spec, grades: Grades) -> int:
    columns = grades.judge.verdict_columns
    outdated = (item for item in spec.items if not item.outdated.isdisjoint(columns))
    return sum(
        bool(item.human(grades.criterion)) and not item.repeat for item in outdated
    )


def _calibrate(
    spec: Spec,
    grades: Grades,
    history: History,
    unanimous: set[Item],
    *,
    new_baseline: bool,
) -> Calibrated:
    judge, criterion, bars = (
        grades.judge,
        grades.criterion,
        spec.gates[grades.criterion.name],
    )
    sample = Sample.of(criterion, grades.items, grades.verdicts[PLAIN], spec.unsure)
    fair = np.array([not item.picked for item in grades.items], dtype=bool)
    decides = fair & sample.held if spec.has_holdout else fair
    measured, deciding, snapshot = (
        sample.where(fair),
        sample.where(decides),
        Snapshot(spec, grades, sample),
    )

    def probe(among: Bools) -> dict[str, Finding]:
        these = among.copy()
        these[among] = sample.where(among).firsts
        return run_probes(
            grades.only(these.tolist()),
            sample.compact(these),
            bars,
            lambda s: clears_metrics(s.where(decides[these]), bars),
        )

    # Probes are weak on few items, so they use them all. One with a bar is the holdout's to decide.
    findings = probe(fair)
    if spec.has_holdout and (gated := {bar.metric for bar in bars} & findings.keys()):
        findings = {name: f for name, f in findings.items() if name not in gated} | {
            name: f for name, f in probe(decides).items() if name in gated
        }
    unmet = _unmet(spec, deciding, history, snapshot)
    baseline = None if new_baseline else history.baseline(snapshot)
    drift = None
    if baseline:
        drift = drift_since(
            baseline, snapshot, measured.once, history.drifting_since(snapshot)
        )
    outdated = _outdated(spec, grades)
    unmet += _left_out(
        spec, criterion, hides_drift=bool(baseline and outdated and drift is None)
    )
    checks = apply_gate(
        deciding, bars, findings, drift, advise=judge.name == spec.candidate.name
    )
    ready, certainty = overall(checks, unmet)
    needs = [minimum.need for minimum in unmet]
    doubted = []
    if certainty == Certainty.CONFIRMED or Need.FAIR_TEST in needs:
        doubted = doubts(spec, deciding, history, snapshot, drift)
    if doubted and ready:
        certainty = Certainty.PROVISIONAL
    losses = bool(sample.lost.any()) or any(
        finding.probe.lost for finding in findings.values()
    )
    incomplete = (
        losses
        and not ready
        and not {Need.ONE_MODEL, Need.FAIR_TEST}.intersection(needs)
        and clears_without_losses(
            _mended(spec, grades, sample).where(decides), bars, findings, drift
        )
    )
    figures, segments = figures_of(deciding), by_segment(measured, spec.segments)
    lists = entries.listed(spec, grades, sample, segments, unanimous)
    may_abstain = spec.unsure and not judge.members
    result = Result(
        judge=judge.name,
        criterion=criterion.name,
        kind=judge.kind,
        model=judge.models[0].name if judge.kind is JudgeKind.MODEL else None,
        trials=judge.trials,
        ready=ready,
        certainty=certainty,
        incomplete=incomplete,
        unmet=[minimum.text for minimum in unmet],
        needs=needs,
        doubts=doubted,
        gate=checks,
        n=figures.n,
        confusion=figures.confusion,
        metrics=figures.metrics,
        answered_only=answered_figures_of(deciding),
        dev=figures_of(sample.where(fair & ~sample.held)) if spec.has_holdout else None,
        counts=Counts(
            disagreements=int((sample.wrong & sample.answered).sum()),
            unstable=0 if sample.unstable is None else int(sample.unstable.sum()),
            no_verdict=int((sample.wrong & ~sample.answered).sum()),
            abstained=int(sample.abstained.sum()),
            examples=len(spec.labelled(criterion)) - len(sample) - outdated,
            outdated=outdated,
            picked=int((~fair).sum()),
        ),
        buckets=dict(
            Counter(entry.bucket or "" for entry in lists.disagreements).most_common()
        ),
        probes={name: finding.probe for name, finding in findings.items()},
        segments=segments,
        tradeoff=tradeoff(deciding, grades.verdicts[PLAIN]) if may_abstain else [],
        drift=drift,
        ceiling=ceiling(measured),
        usage=grades.usage,
        prompt=grades.prompt,
        reworded=grades.reworded,
        **lists._asdict(),
    )
    return Calibrated(result, snapshot, measured, deciding)


def _strength(calibrated: Calibrated) -> float:
    value = calibrated.result.metrics[
        main_kappa(calibrated.deciding.criterion.scale).statistic
    ].value
    return -math.inf if value is None else value


def calibrate(
    spec: Spec,
    everyone: Sequence[Grades],
    history: History,
    *,
    new_baseline: bool = False,
) -> list[Calibrated]:
    """The results of every judge on one criterion, each compared with the judge before it."""
    unanimous = entries.outvoted(everyone)
    found = {
        grades.judge.name: _calibrate(
            spec, grades, history, unanimous, new_baseline=new_baseline
        )
        for grades in everyone
    }
    previous: Calibrated | None = None
    for own in found.values():
        members = [found[m] for m in own.snapshot.grades.judge.members if m in found]
        if other := max(members, key=_strength, default=previous):
            own.result.comparison = compare(
                other.result.judge, other.measured, own.measured, spec.has_holdout
            )
        previous = own
    return list(found.values())


def about(
    spec: Spec, criterion: Criterion, history: History, *, copies_differ_in: str | None
) -> About:
    labelled = spec.labelled(criterion)
    touched = {
        *labelled,
        *(item for item in spec.items if item.labels.get(criterion.name)),
    }
    repeats = sum(item.repeat for item in touched)
    stale = spec.stale_labels.get(criterion.name, 0)
    reviews = [
        (item, review)
        for item in spec.items
        if (review := (item.reviews or {}).get(criterion.name))
    ]
    looks = history.holdout_looks(criterion) if spec.has_holdout else None
    return About(
        name=criterion.name,
        description=criterion.description,
        scale=criterion.scale.kind,
        labels=list(criterion.scale.labels),
        passing=[
            label for label in criterion.scale.labels if label in criterion.passing
        ],
        used=len(labelled),
        unlabelled=len(spec.items) - len(touched) - stale,
        tied=len(touched) - len(labelled) - repeats,
        holdout=sum(item.holdout for item in labelled) if spec.has_holdout else None,
        holdout_looks=looks,
        holdout_seen=spec.has_holdout and history.had_no_holdout(criterion),
        holdout_worn=(looks or 0) >= WORN_OUT,
        corrected=sum(bool(review.label) for _, review in reviews),
        reviewed=dict(Counter(review.bucket for _, review in reviews).most_common()),
        notes={
            item.id: review.note
            for item, review in reviews
            if review.note and not item.holdout
        },
        repeats=repeats,
        copies=len(labelled) - len({item.original for item in labelled}),
        copies_differ_in=copies_differ_in,
        stale=stale,
    )
