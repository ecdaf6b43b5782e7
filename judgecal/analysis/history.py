"""What earlier calibrations found: the baseline, the trend, edited answers and looks at the holdout."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from judgecal.analysis.results import Moment, Result
from judgecal.analysis.snapshots import Record, Snapshot
from judgecal.model import Item, Spec
from judgecal.text import fingerprint

WORN_OUT = 10  # looks at a holdout; by then a useless change has a 40% chance of having passed for a gain


class Line(Struct):
    """One calibration."""

    format: Literal[1]
    at: str
    candidate: str
    records: list[Record]
    items: msgspec.Raw  # by id: fingerprints of its labels, and of the text that they were given to


@cache
def _short(text: str) -> str:
    return fingerprint(text, length=6)


def _labelled_as(items: Sequence[Item], last: Line | None) -> dict[str, str]:
    earlier = msgspec.json.decode(last.items, type=dict[str, str]) if last else {}
    table = {}
    for item in items:
        if any(item.labels.values()):
            corrections = [review.label for review in (item.reviews or {}).values() if review.label]
            labels, kept = _short(repr((item.labels, corrections))), earlier.get(item.id, "")
            table[item.id] = kept if kept.startswith(labels) else f"{labels} {item.fingerprint}"
    return table


class History:
    def __init__(self, lines: Sequence[Line] = ()) -> None:
        self.lines = list(lines)

    def _records(self, criterion: str) -> list[Record]:
        return [
            record for line in self.lines for record in line.records if record.summary.criterion == criterion
        ]

    def _same_judge(self, now: Snapshot) -> list[Record]:
        return [
            record
            for record in self._records(now.grades.criterion.name)
            if record.marks.judge == now.marks.judge
        ]

    def _latest(self, result: Result) -> Record | None:
        return next(
            (r for r in reversed(self._records(result.criterion)) if r.summary.judge == result.judge), None
        )

    def baseline(self, now: Snapshot) -> Record | None:
        """This judge's first calibration, or the last one accepted in its place."""
        return next((record for record in reversed(self._same_judge(now)) if record.summary.baseline), None)

    def first_seen(self, now: Snapshot) -> str | None:
        """When these very verdicts were first calibrated. Changing a bar or a label does not renew them."""
        same = (record for record in self._same_judge(now) if record.marks.replies == now.marks.replies)
        return next((record.summary.at for record in same), None)

    def finished_rounds(self) -> dict[str, int]:
        rounds: dict[str, int] = {}
        for record in (record for line in self.lines for record in line.records):
            rounds[record.summary.judge] = max(record.round, rounds.get(record.summary.judge, 0))
        return rounds

    def holdout_looks(self, criterion: str) -> int:
        return len({record.marks.judge for record in self._records(criterion) if record.holdout})

    def had_no_holdout(self, criterion: str) -> bool:
        return not all(record.holdout for record in self._records(criterion))

    def edited(self, items: Sequence[Item]) -> list[Item]:
        """Items whose text has changed while their labels have not."""
        table = _labelled_as(items, self.lines[-1]) if self.lines else {}
        return [item for item in items if item.id in table and not table[item.id].endswith(item.fingerprint)]

    def _record(self, now: Snapshot, result: Result, at: str, holdout: bool) -> Record:
        latest, first = self._latest(result), "a new judge" if self.lines else "the first calibration"
        summary = Moment(
            at=at,
            judge=result.judge,
            criterion=result.criterion,
            ready=result.ready,
            n=result.n,
            agreement=result.metrics["agreement"],
            kappa=result.metrics[result.main_kappa],
            drift=result.drift.detected if result.drift else None,
            baseline=not self._same_judge(now),
            changes=now.changes_since(latest) if latest else [first],
        )
        return Record(
            summary, now.marks, now.grades.round, holdout, msgspec.Raw(msgspec.json.encode(now.trials))
        )

    def line_for(
        self, spec: Spec, found: Sequence[tuple[Snapshot, Result]], at: str, accept: bool
    ) -> Line | None:
        """The line that these results add. A plain replay adds none. `accept` makes them the baseline."""
        if not accept and all(
            (last := self._latest(result)) and last.marks == now.marks for now, result in found
        ):
            return None
        records = [self._record(now, result, at, spec.has_holdout) for now, result in found]
        for record in records if accept else ():
            record.summary.baseline = True
        items = _labelled_as(spec.items, self.lines[-1] if self.lines and not accept else None)
        return Line(1, at, spec.candidate.name, records, msgspec.Raw(msgspec.json.encode(items)))

    def trend(self, judge: str) -> list[Moment]:
        """Each calibration of a judge; before it existed, of the candidate of the day."""
        moments: list[Moment] = []
        began = False
        for line in self.lines:
            summaries = [record.summary for record in line.records]
            began = began or any(summary.judge == judge for summary in summaries)
            followed = judge if began else line.candidate
            moments += [s for s in summaries if s.judge == followed and (s.changes or s.baseline)]
        return moments
