"""What earlier calibrations found: the baseline, the trend, and which items have been looked at."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judgecal.analysis.results import Moment, Result
from judgecal.analysis.snapshots import Record, Snapshot
from judgecal.core.labels import Criterion

WORN_OUT = 10  # looks at a holdout; by then a useless change has a 40% chance of having passed for a gain


class PastRun(NamedTuple):
    candidate: str
    records: Sequence[Record]


def _texts(records: Iterable[Record], *, holdout: bool) -> set[str]:
    """The fingerprints of the items on one side. Format 1 did not say which side that was."""
    texts = set()
    for record in {record.marks.items: record for record in records}.values():
        for trials in record.read_trials().values():
            if (record.holdout if trials.held is None else trials.held) == holdout:
                texts.add(trials.text)
    return texts


def _findings(moment: Moment) -> tuple[object, ...]:
    return (
        moment.ready,
        moment.n,
        moment.agreement.value,
        moment.kappa.value,
        bool(moment.drift),
    )


class History:
    def __init__(self, calibrations: Sequence[PastRun] = (), *, at: str = "") -> None:
        self.calibrations = list(calibrations)
        self.at = at  # the time of this run

    @property
    def records(self) -> list[Record]:
        return [
            record
            for calibration in self.calibrations
            for record in calibration.records
        ]

    def _on(self, criterion: Criterion) -> list[Record]:
        return [
            record
            for record in self.records
            if record.summary.criterion in criterion.names
        ]

    def _same_judge(self, now: Snapshot) -> list[Record]:
        return [
            record
            for record in self._on(now.grades.criterion)
            if record.marks.is_same_judge(now.marks)
        ]

    def _latest(self, now: Snapshot) -> Record | None:
        records = reversed(self._on(now.grades.criterion))
        return next(
            (
                record
                for record in records
                if record.summary.judge == now.grades.judge.name
            ),
            None,
        )

    def baseline(self, now: Snapshot) -> Record | None:
        """This judge's first calibration, or the last one accepted in its place."""
        return next(
            (
                record
                for record in reversed(self._same_judge(now))
                if record.summary.baseline
            ),
            None,
        )

    def drifting_since(self, now: Snapshot) -> str:
        """When the drift that is there now was first detected."""
        since = self.at
        for record in reversed(self._same_judge(now)):
            if not record.summary.drift:
                break
            since = record.summary.at
        return since

    def first_seen(self, now: Snapshot) -> str | None:
        """When these very verdicts were first calibrated. Changing a bar or a label does not renew them."""
        same = (
            record
            for record in self._same_judge(now)
            if record.marks.replies == now.marks.replies
        )
        return next((record.summary.at for record in same), None)

    def finished_rounds(self) -> dict[str, int]:
        rounds: dict[str, int] = {}
        for record in self.records:
            rounds[record.summary.judge] = max(
                record.round, rounds.get(record.summary.judge, 0)
            )
        return rounds

    def _looks(self, criterion: Criterion) -> dict[tuple[str, str], Record]:
        """The first record of each judge that was tested on a holdout."""
        looks: dict[tuple[str, str], Record] = {}
        for record in self._on(criterion):
            if record.holdout:
                looks.setdefault(record.marks.judge, record)
        return looks

    def holdout_looks(self, criterion: Criterion) -> int:
        return len(self._looks(criterion))

    def worn_out(self, now: Snapshot) -> set[str]:
        """The fingerprints of the items that too many judges have been tested on, counting today's."""
        looks = self._looks(now.grades.criterion)
        looks.pop(now.marks.judge, None)
        return _texts(
            list(looks.values())[: max(0, len(looks) + 2 - WORN_OUT)][-1:], holdout=True
        )

    def had_no_holdout(self, criterion: Criterion) -> bool:
        return not all(record.holdout for record in self._on(criterion))

    def shown_before(self, now: Snapshot) -> set[str]:
        """The fingerprints of the items in reports that showed mistakes before this prompt was written."""
        earlier: list[Record] = []
        for calibration in self.calibrations:
            records = [
                r
                for r in calibration.records
                if r.summary.criterion in now.grades.criterion.names
            ]
            if any(record.marks.prompt == now.marks.prompt for record in records):
                break
            earlier += (
                record
                for record in records
                if record.holdout or record.summary.agreement.value != 1
            )
        return _texts(earlier, holdout=False)

    def _summary(self, now: Snapshot, result: Result) -> Moment:
        return Moment(
            at=self.at,
            judge=result.judge,
            criterion=result.criterion,
            ready=result.ready,
            n=result.n,
            agreement=result.metrics["agreement"],
            kappa=result.metrics[result.main_kappa],
            drift=result.drift.detected if result.drift else None,
            baseline=not self._same_judge(now),
            changes=["a new judge" if self.records else "the first calibration"],
            weighted=now.grades.criterion.scale.ordered,
        )

    def _record(self, now: Snapshot, result: Result, *, holdout: bool) -> Record:
        summary = self._summary(now, result)
        if latest := self._latest(now):
            summary.changes = now.changes_since(latest)
            if not summary.changes and _findings(summary) != _findings(latest.summary):
                summary.changes = ["how the items count"]
        return now.as_record(summary, holdout=holdout)

    def _is_new(self, now: Snapshot, result: Result) -> bool:
        latest = self._latest(now)
        if latest is None or latest.marks.changed(now.marks):
            return True
        return _findings(latest.summary) != _findings(self._summary(now, result))

    def records_for(
        self, found: Sequence[tuple[Snapshot, Result]], *, holdout: bool, accept: bool
    ) -> list[Record]:
        """The records that these results add. A plain replay adds none. `accept` makes them the baseline."""
        if not accept and not any(self._is_new(now, result) for now, result in found):
            return []
        records = [self._record(now, result, holdout=holdout) for now, result in found]
        for record in records if accept else ():
            record.summary.baseline = True
        return records

    def trend(self, judge: str, criteria: Sequence[Criterion]) -> list[Moment]:
        """Each calibration of a judge; before it existed, of the candidate of the day."""
        moments: list[Moment] = []
        began = False
        for candidate, records in self.calibrations:
            summaries = [record.summary for record in records]
            began = began or any(summary.judge == judge for summary in summaries)
            followed = judge if began else candidate
            moments += [
                s
                for s in summaries
                if s.judge == followed and (s.changes or s.baseline)
            ]
        by_name = {
            name: criterion for criterion in criteria for name in criterion.names
        }
        for moment in moments:
            if criterion := by_name.get(moment.criterion):
                moment.criterion = criterion.name
                moment.weighted = (
                    criterion.scale.ordered
                    if moment.weighted is None
                    else moment.weighted
                )
        return moments
