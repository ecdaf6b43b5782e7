"""What earlier calibrations found, and what has changed since: drift, edited answers, a worn holdout."""

from collections.abc import Iterator, Sequence
from functools import cache

import msgspec
import numpy as np
from msgspec import Struct

from judgecal.analysis.results import Drift, Moment, Result
from judgecal.analysis.sample import Sample
from judgecal.judging.grading import PLAIN, Grades
from judgecal.judging.prompts import Prompter
from judgecal.model import ColumnJudge, Criterion, Item, Judge, Spec, Verdict, vote, voters
from judgecal.stats.significance import strata_of, stratified_test
from judgecal.text import fingerprint, listing

ALARM = 0.05 / 12  # a 5% chance of a false alarm in twelve checks
WORN_OUT = 10  # looks at a holdout; by then a useless change has a 40% chance of having passed for a gain

_CAUSES = {
    "model": "the model or its settings",
    "answered_by": "the model that answered",
    "prompt": "the prompt",
    "items": "the items",
    "labels": "the labels",
    "settings": "the gate, trials or probes",
}


class Marks(Struct, frozen=True):
    """Fingerprints of what a result depends on, so that a change can be put down to its cause."""

    model: str
    answered_by: str
    prompt: str
    items: str
    labels: str
    settings: str
    replies: str

    @property
    def judge(self) -> tuple[str, str]:
        return self.model, self.prompt


class Record(Struct):
    """One judge on one criterion. `trials` gives, by item, what was shown and each trial's label."""

    summary: Moment
    marks: Marks
    round: int
    holdout: bool
    trials: msgspec.Raw


class Line(Struct):
    """One calibration. `items` gives, by id, fingerprints of the labels and of the text labelled."""

    format: int
    at: str
    candidate: str
    records: list[Record]
    items: msgspec.Raw


def _table(raw: msgspec.Raw) -> dict[str, str]:
    return msgspec.json.decode(raw, type=dict[str, str])


def _raw(table: dict[str, str]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(table))


def _trials(grades: Grades) -> dict[str, str]:
    index = {label: str(at) for at, label in enumerate(grades.criterion.scale.labels)}

    def labels(verdict: Verdict) -> str:
        return ",".join(index.get(rating.label or "", "-") for order in verdict.orders for rating in order)

    rows = zip(grades.items, grades.asked[PLAIN], grades.verdicts[PLAIN], strict=True)
    return {item.id: f"{asked} {labels(verdict)}" for item, asked, verdict in rows}


def _identity(spec: Spec, judge: Judge, criterion: Criterion) -> tuple[str, str]:
    models, prompts = [], [criterion.name, *criterion.scale.labels]
    for voter in voters(judge):
        if isinstance(voter, ColumnJudge):
            models.append(voter.made_by)
            prompts += [*voter.columns[criterion.name].verdicts, *voter.columns[criterion.name].swapped]
            continue
        model = voter.model
        models += map(str, (model.name, model.api, model.server, model.effort, model.max_tokens))
        prompts += Prompter(voter, criterion, spec.unsure).identity()
    return fingerprint(*models), fingerprint(*prompts)


class Snapshot:
    """A judge's present state, in the form that the history keeps."""

    def __init__(self, spec: Spec, grades: Grades, sample: Sample) -> None:
        self.grades, self.trials = grades, _trials(grades)
        labels = sample.human.tolist()
        model, prompt = _identity(spec, grades.judge, grades.criterion)
        bars = [
            f"{bar.metric} {bar.threshold} {bar.only} {bar.confirmed}"
            for bar in spec.gates[grades.criterion.name]
        ]
        self.marks = Marks(
            model,
            listing(sorted(grades.usage.models)),
            prompt,
            fingerprint(*sorted(f"{item.id} {item.fingerprint} {item.holdout}" for item in grades.items)),
            fingerprint(
                *sorted(f"{item.id} {label}" for item, label in zip(grades.items, labels, strict=True))
            ),
            fingerprint(*bars, *grades.verdicts, str(grades.usage.calls_per_verdict), str(spec.unsure)),
            fingerprint(
                str(grades.round), *sorted(f"{name} {trials}" for name, trials in self.trials.items())
            ),
        )

    def changes_since(self, record: Record) -> list[str]:
        changed = {name for name in _CAUSES if getattr(self.marks, name) != getattr(record.marks, name)}
        before = _table(record.trials)
        shared = [(before[name].split(), now.split()) for name, now in self.trials.items() if name in before]
        if before.keys() != self.trials.keys():  # labels came or went with their items
            changed.discard("labels")
        if "model" in changed:
            changed.discard("answered_by")
        elif "items" not in changed and any(old[0] != new[0] for old, new in shared):
            changed.add("prompt")  # a field that only the prompt shows, such as a case's notes
        causes = [cause for name, cause in _CAUSES.items() if name in changed]
        if "answered_by" in changed:
            causes[0] += f" ({record.marks.answered_by} to {self.marks.answered_by})"
        if self.grades.round > record.round:
            return [*causes, "fresh replies"]
        redone = not self.grades.usage.calls and any(
            old[0] == new[0] and old[1] != new[1] for old, new in shared
        )
        return [*causes, "the verdicts"] if redone else causes


class History:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = list(lines)

    def _records(self, criterion: str) -> Iterator[Record]:
        return (
            record for line in self.lines for record in line.records if record.summary.criterion == criterion
        )

    def _same_judge(self, now: Snapshot) -> list[Record]:
        return [
            record
            for record in self._records(now.grades.criterion.name)
            if record.marks.judge == now.marks.judge
        ]

    def recorded_at(self, now: Snapshot) -> str | None:
        """When this very result was first found."""
        return next(
            (record.summary.at for record in self._same_judge(now) if record.marks == now.marks), None
        )

    def drift(self, now: Snapshot, sample: Sample) -> Drift | None:
        """Test against the baseline: this judge's first calibration, or the last one accepted as such.

        Both sides are marked with today's labels, so that correcting a label is no drift.
        """
        baseline = next(
            (record for record in reversed(self._same_judge(now)) if record.summary.baseline), None
        )
        if baseline is None or baseline.marks.replies == now.marks.replies:
            return None
        before, scale = _table(baseline.trials), sample.criterion.scale

        @cache
        def score(trials: str, human: int) -> tuple[int, int, bool]:
            """Right trials, all trials, and whether their vote is right."""
            labels = [None if at == "-" else scale.labels[int(at)] for at in trials.split(",")]
            return labels.count(scale.labels[human]), len(labels), vote(labels, scale) == scale.labels[human]

        strata, errors = [], []
        flips: dict[Item, bool] = {}
        for row, human in zip(sample.rows.tolist(), sample.human.tolist(), strict=True):
            item = sample.source[row]
            (asked, trials), (asked_then, trials_then) = (
                now.trials[item.id].split(),
                before.get(item.id, "- -").split(),
            )
            new, old = score(trials, human), score(trials_then, human)
            errors.append((not old[2], False, human) if item.id in before else (not new[2], True, human))
            if asked == asked_then:
                strata.append((*old[:2], *new[:2]))
                flips |= {item: new[2]} if new[2] != old[2] else {}
        asked_again = now.grades.round != baseline.round or any(
            x1 * n2 != x2 * n1 for x1, n1, x2, n2 in strata
        )
        wrong, since, labels = np.array(errors, dtype=np.int64).reshape(-1, 3).T
        frozen_p = stratified_test(strata) if strata and asked_again else None
        new_p = (
            stratified_test(strata_of(wrong > 0, since > 0, labels))
            if since.any() and not since.all()
            else None
        )
        if frozen_p is None and new_p is None:
            return None
        return Drift(
            detected=any(p is not None and p <= ALARM for p in (frozen_p, new_p)),
            since=baseline.summary.at,
            changes=now.changes_since(baseline),
            frozen=len(strata),
            frozen_p=frozen_p,
            broke=list(flips.values()).count(False),
            mended=sum(flips.values()),
            flipped=[item.id for item in flips if not item.holdout],
            new=int(since.sum()),
            new_p=new_p,
            new_errors=int((wrong * since).sum()),
        )

    def holdout_looks(self, criterion: str) -> int:
        return len({record.marks.judge for record in self._records(criterion) if record.holdout})

    def _labelled_as(self, items: Sequence[Item]) -> dict[str, str]:
        """For each labelled item, its labels and the text that they were first seen on."""
        earlier = _table(self.lines[-1].items) if self.lines else {}
        table = {}
        for item in items:
            if any(item.labels.values()):
                labels = _labels_mark(
                    repr(
                        (
                            item.labels,
                            (item.reviews and [r.label for r in item.reviews.values() if r.label]) or None,
                        )
                    )
                )
                kept = earlier.get(item.id, "")
                table[item.id] = kept if kept.startswith(labels) else f"{labels} {item.fingerprint}"
        return table

    def edited(self, items: Sequence[Item]) -> list[Item]:
        """Items whose text has changed while their labels have not."""
        table = self._labelled_as(items) if self.lines else {}
        return [item for item in items if item.id in table and not table[item.id].endswith(item.fingerprint)]

    def line_for(
        self, spec: Spec, found: Sequence[tuple[Snapshot, Result]], at: str, accept: bool
    ) -> Line | None:
        """The line that these results add. A plain replay adds none. `accept` makes them the baseline."""
        if not accept and all(self.recorded_at(now) for now, _ in found):
            return None
        records = []
        for now, result in found:
            same_name = [
                record for record in self._records(result.criterion) if record.summary.judge == result.judge
            ]
            summary = Moment(
                at=at,
                judge=result.judge,
                criterion=result.criterion,
                ready=result.ready,
                n=result.n,
                agreement=result.metrics["agreement"],
                kappa=result.metrics.get("weighted_kappa", result.metrics["kappa"]),
                drift=result.drift.detected if result.drift else None,
                baseline=accept or not self._same_judge(now),
                changes=(
                    now.changes_since(same_name[-1])
                    if same_name
                    else ["a new judge" if self.lines else "the first calibration"]
                ),
            )
            records.append(Record(summary, now.marks, now.grades.round, spec.has_holdout, _raw(now.trials)))
        return Line(
            1,
            at,
            spec.candidate.name,
            records,
            _raw((History(()) if accept else self)._labelled_as(spec.items)),
        )

    def trend(self, judge: str) -> list[Moment]:
        """Each calibration of a judge; before it existed, of the candidate of the day."""
        moments: list[Moment] = []
        for line in self.lines:
            summaries = [record.summary for record in line.records]
            own = [summary for summary in summaries if summary.judge == judge]
            began = any(moment.judge == judge for moment in moments)
            chosen = own or [
                summary for summary in summaries if summary.judge == line.candidate and not began
            ]
            moments += [summary for summary in chosen if summary.changes or summary.baseline]
        return moments


@cache
def _labels_mark(labels: str) -> str:
    return fingerprint(labels, length=6)
