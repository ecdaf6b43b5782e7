"""Puts one criterion's results together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from judgecal.analysis import entries
from judgecal.analysis.compare import compare
from judgecal.analysis.gate import apply_gate, clears_metrics, overall, unmet_minimums
from judgecal.analysis.history import WORN_OUT, History, Snapshot
from judgecal.analysis.people import ceiling
from judgecal.analysis.probes import run_probes
from judgecal.analysis.results import About, Counts, Entry, Result, Segment, Tradeoff, Wording
from judgecal.analysis.sample import Sample, codes, rate
from judgecal.analysis.segments import by_segment
from judgecal.judging.grading import PLAIN, Grades
from judgecal.judging.prompts import Prompter
from judgecal.model import UNSURE, ColumnJudge, Criterion, Item, Jury, ModelJudge, Spec, Verdict, trials_of


class Calibrated(NamedTuple):
    result: Result
    snapshot: Snapshot
    measured: Sample  # every item that gives a fair figure
    deciding: Sample  # the holdout if there is one, else the same


def _tradeoff(sample: Sample, verdicts: Sequence[Verdict]) -> list[Tradeoff]:
    """Coverage against agreement, as the judge is asked for more agreeing votes before it may decide."""
    votes = [
        [rating.label for order in verdicts[row].orders for rating in order] for row in sample.rows.tolist()
    ]
    leaders = [
        Counter(label for label in labels if label not in (None, UNSURE)).most_common(2) for labels in votes
    ]
    clear = [top[0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else (None, 0) for top in leaders]
    right = codes([label for label, _ in clear], sample.criterion) == sample.human
    support, total = np.array([n for _, n in clear]), len(votes[0]) if votes else 0
    return [
        Tradeoff(
            needed,
            total,
            rate(support >= needed, sample.case),
            rate(right[support >= needed], sample.case[support >= needed]),
        )
        for needed in range(1, total + 1)
    ]


def _listed(
    spec: Spec, grades: Grades, sample: Sample, segments: Sequence[Segment], unanimous: set[Item]
) -> dict[str, list[Entry]]:
    """Every item outside the holdout, and those among them that are worth reading."""
    lists: dict[str, list[Entry]] = {
        name: [] for name in ("disagreements", "unstable", "no_verdict", "abstained", "ratings")
    }
    criterion, seen, worse = grades.criterion, entries.seen_by(grades), [s for s in segments if s.worse]
    for item, at, verdict in zip(grades.items, sample.human.tolist(), grades.verdicts[PLAIN], strict=True):
        human = criterion.scale.labels[at]
        if item.holdout:
            continue
        lists["ratings"].append(entries.entry(item, human, verdict))
        if verdict.label == human and not verdict.unstable:
            continue
        entry = entries.entry(item, human, verdict)
        entry.text = entries.text_of(item, seen, spec.layout.verdicts)
        if verdict.unstable:
            lists["unstable"].append(entry)
        if verdict.label is None:
            lists["abstained" if verdict.abstained else "no_verdict"].append(entry)
        elif verdict.label != human:
            lists["disagreements"].append(entry)
            if review := (item.reviews or {}).get(criterion.name):
                entry.bucket, entry.bucket_by, entry.note = review.bucket, "person", review.note or None
            else:
                labels = item.labels.get(criterion.name, {})
                entry.bucket, entry.bucket_by = (
                    entries.suggest_bucket(item, labels, verdict, item in unanimous, worse),
                    "data",
                )
    return lists


def _wording(spec: Spec, grades: Grades, wording: str | bool) -> Wording | None:
    if not isinstance(grades.judge, ModelJudge):
        return None
    return Wording(*Prompter(grades.judge, grades.criterion, spec.unsure, wording).outline()[:2])


def _calibrate(spec: Spec, grades: Grades, history: History, unanimous: set[Item]) -> Calibrated:
    judge, criterion, bars = grades.judge, grades.criterion, spec.gates[grades.criterion.name]
    sample = Sample.of(criterion, grades.items, grades.verdicts[PLAIN], spec.unsure)
    fair = np.array([not item.picked for item in grades.items], dtype=bool)
    held = np.array([item.holdout for item in grades.items], dtype=bool)
    decides = fair & held if spec.has_holdout else fair
    measured, deciding, snapshot = sample.where(fair), sample.where(decides), Snapshot(spec, grades, sample)
    probes = run_probes(
        grades.only(fair.tolist()),
        sample.compact(fair),
        lambda other: clears_metrics(other.where(decides[fair]), bars),
    )
    drift, unmet = history.drift(snapshot, measured), unmet_minimums(deciding)
    checks = apply_gate(deciding, bars, probes, drift, advise=judge is spec.candidate)
    ready, certainty = overall(checks, unmet)
    figures, segments = deciding.figures(), by_segment(measured, spec.segments)
    lists = _listed(spec, grades, sample, segments, unanimous)
    result = Result(
        judge=judge.name,
        criterion=criterion.name,
        kind="jury" if isinstance(judge, Jury) else "verdicts" if isinstance(judge, ColumnJudge) else "model",
        model=judge.model.name if isinstance(judge, ModelJudge) else None,
        trials=trials_of(judge, criterion, spec.trials),
        ready=ready,
        certainty=certainty,
        incomplete=not clears_metrics(deciding, bars)
        and clears_metrics(deciding.put_right(deciding.lost), bars),
        unmet=unmet,
        gate=checks,
        n=figures.n,
        confusion=figures.confusion,
        metrics=figures.metrics,
        answered_only=deciding.answered_figures(),
        dev=sample.where(fair & ~held).figures() if spec.has_holdout else None,
        counts=Counts(
            disagreements=int((sample.wrong & sample.answered).sum()),
            unstable=0 if sample.unstable is None else int(sample.unstable.sum()),
            no_verdict=int((sample.wrong & ~sample.answered).sum()),
            abstained=int(sample.abstained.sum()),
            examples=len(spec.labelled(criterion)) - len(sample),
            picked=int((~fair).sum()),
        ),
        buckets=dict(Counter(entry.bucket or "" for entry in lists["disagreements"]).most_common()),
        probes=probes,
        segments=segments,
        tradeoff=_tradeoff(deciding, grades.verdicts[PLAIN])
        if spec.unsure and not isinstance(judge, Jury)
        else [],
        drift=drift,
        ceiling=ceiling(measured),
        usage=grades.usage,
        prompt=_wording(spec, grades, False),
        reworded=_wording(spec, grades, spec.probes["rewording"] or True)
        if "rewording" in grades.verdicts
        else None,
        **lists,  # type: ignore[arg-type]
    )
    return Calibrated(result, snapshot, measured, deciding)


def calibrate(spec: Spec, everyone: Sequence[Grades], history: History) -> list[Calibrated]:
    """The results of every judge on one criterion, each compared with the judge before it."""
    unanimous = entries.outvoted(everyone)
    found = {grades.judge: _calibrate(spec, grades, history, unanimous) for grades in everyone}
    previous: Calibrated | None = None
    for judge, own in found.items():
        members = (
            [found[member] for member in judge.members if member in found] if isinstance(judge, Jury) else []
        )
        other = max(
            members, key=lambda m: m.result.metrics[m.deciding.main_kappa].value or -1, default=previous
        )
        if other:
            own.result.comparison = compare(
                other.result.judge, other.measured, own.measured, spec.has_holdout
            )
        previous = own
    return list(found.values())


def about(spec: Spec, criterion: Criterion, history: History) -> About:
    labelled = spec.labelled(criterion)
    touched = {*labelled, *(item for item in spec.items if item.labels.get(criterion.name))}
    reviews = [(item, review) for item in spec.items if (review := (item.reviews or {}).get(criterion.name))]
    looks = history.holdout_looks(criterion.name) if spec.has_holdout else None
    return About(
        name=criterion.name,
        description=criterion.description,
        scale=criterion.scale.kind,
        labels=list(criterion.scale.labels),
        passing=[label for label in criterion.scale.labels if label in criterion.passing],
        used=len(labelled),
        unlabelled=len(spec.items) - len(touched),
        tied=len(touched) - len(labelled),
        holdout=sum(item.holdout for item in labelled) if spec.has_holdout else None,
        holdout_looks=looks,
        holdout_worn=(looks or 0) >= WORN_OUT,
        corrected=sum(bool(review.label) for _, review in reviews),
        reviewed=dict(Counter(review.bucket for _, review in reviews).most_common()),
        notes={item.id: review.note for item, review in reviews if review.note and not item.holdout},
    )
