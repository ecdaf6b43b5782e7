"""What earlier calibrations found: the baseline, the trend, and the items seen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judgecal.analysis.results import Moment, Result
from judgecal.analysis.snapshots import Record, Snapshot
from judgecal.core.cuts import Cut
from judgecal.core.labels import Criterion
from judgecal.measures.metrics import AGREEMENT, WEIGHTED_KAPPA, main_kappa

# Looks at a holdout. By then a useless change has a 40% chance of having passed for a
# gain.
WORN_OUT = 10


class PastRun(NamedTuple):
    """One line of the history."""

    candidate: str
    records: Sequence[Record]


class Onset(NamedTuple):
    """When drift was first detected."""

    at: str
    former_cuts: Sequence[Cut] = ()  # that it showed at, if `pass_if` has changed since


def _records_on(criterion: Criterion, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record.summary.criterion in criterion.names]


def _fingerprints(records: Iterable[Record], *, holdout: bool) -> set[str]:
    """The fingerprints of these records' items in the holdout, or of those outside."""
    one_for_each_dataset = {record.marks.items: record for record in records}
    fingerprints = set()
    for record in one_for_each_dataset.values():
        for trials in record.read_trials().values():
            held = trials.held
            if held is None:  # format 1 did not say which side an item was on
                held = record.holdout
            if held == holdout:
                fingerprints.add(trials.text)
    return fingerprints


def _have_same_figures(one: Moment, other: Moment) -> bool:
    return (
        one.ready == other.ready
        and one.n == other.n
        and one.agreement.value == other.agreement.value
        and one.kappa.value == other.kappa.value
        and bool(one.drift) == bool(other.drift)
    )


def _update_criteria(moments: Iterable[Moment], criteria: Sequence[Criterion]) -> None:
    """Give each moment its criterion's present name, and `weighted` if it lacks it."""
    by_name = {}
    for criterion in criteria:
        by_name.update(dict.fromkeys(criterion.names, criterion))
    for moment in moments:
        if moment.criterion not in by_name:
            continue
        criterion = by_name[moment.criterion]
        moment.criterion = criterion.name
        if moment.weighted is None:
            moment.weighted = main_kappa(criterion.scale) is WEIGHTED_KAPPA


class History:
    """A spec's earlier calibrations, oldest first."""

    def __init__(self, calibrations: Sequence[PastRun] = (), *, at: str = "") -> None:
        self.calibrations = list(calibrations)
        self.at = at  # the time of this run

    @property
    def records(self) -> list[Record]:
        records: list[Record] = []
        for run in self.calibrations:
            records += run.records
        return records

    # One judge's past.

    def _of_same_judge(self, now: Snapshot) -> list[Record]:
        """The records of this very judge, whatever it was called."""
        records = _records_on(now.grades.criterion, self.records)
        return [record for record in records if record.marks.is_same_judge(now.marks)]

    def _latest_of_same_name(self, now: Snapshot) -> Record | None:
        for record in reversed(_records_on(now.grades.criterion, self.records)):
            if record.summary.judge == now.grades.judge.name:
                return record
        return None

    def baseline(self, now: Snapshot) -> Record | None:
        """This judge's first calibration, or the last one accepted in its place."""
        for record in reversed(self._of_same_judge(now)):
            if record.summary.baseline:
                return record
        return None

    def drifting_since(self, now: Snapshot) -> Onset:
        """When the drift that is there now was first detected."""
        onset = Onset(self.at)
        for record in reversed(self._of_same_judge(now)):
            if not record.summary.drift:
                break
            onset = Onset(record.summary.at)
            if record.marks.pass_if != now.marks.pass_if:
                onset = Onset(record.summary.at, former_cuts=record.cuts)
        return onset

    def first_seen(self, now: Snapshot) -> str | None:
        """When these very verdicts were first calibrated.

        Changing a bar or a label does not renew them.
        """
        for record in self._of_same_judge(now):
            if record.marks.replies == now.marks.replies:
                return record.summary.at
        return None

    def finished_rounds(self) -> dict[str, int]:
        """The last round of replies that was calibrated, by the judge's name."""
        rounds: dict[str, int] = {}
        for record in self.records:
            judge = record.summary.judge
            rounds[judge] = max(record.round, rounds.get(judge, 0))
        return rounds

    def trend(self, judge: str, criteria: Sequence[Criterion]) -> list[Moment]:
        """Each calibration of a judge; before it existed, of the day's candidate."""
        moments = []
        judge_exists = False
        for run in self.calibrations:
            summaries = [record.summary for record in run.records]
            if any(summary.judge == judge for summary in summaries):
                judge_exists = True
            followed = judge if judge_exists else run.candidate
            for summary in summaries:
                if summary.judge == followed and (summary.changes or summary.baseline):
                    moments.append(summary)
        _update_criteria(moments, criteria)
        return moments

    # The items that have been looked at.

    def _looks(self, criterion: Criterion) -> dict[tuple[str, ...], Record]:
        """The first record of each judge that was tested on a holdout."""
        looks: dict[tuple[str, ...], Record] = {}
        for record in _records_on(criterion, self.records):
            if record.holdout:
                looks.setdefault(record.marks.look, record)
        return looks

    def holdout_looks(self, criterion: Criterion) -> int:
        """How many different judges have been tested on a holdout."""
        return len(self._looks(criterion))

    def had_no_holdout(self, criterion: Criterion) -> bool:
        """Whether any earlier report was made without a holdout."""
        records = _records_on(criterion, self.records)
        return any(not record.holdout for record in records)

    def worn_out(self, now: Snapshot) -> set[str]:
        """The fingerprints of the items that too many judges have been tested on."""
        looks = self._looks(now.grades.criterion)
        looks.pop(now.marks.look, None)
        earlier_looks = list(looks.values())
        # Today's look is one more, so an item that was in the holdout this many looks
        # ago is worn out.
        looks_ago = WORN_OUT - 1
        if len(earlier_looks) < looks_ago:
            return set()
        return _fingerprints([earlier_looks[-looks_ago]], holdout=True)

    def shown_before(self, now: Snapshot) -> set[str]:
        """The fingerprints of the items that this prompt may have been tuned on.

        They were in reports that showed mistakes before the prompt was written.
        """
        revealing = []
        for run in self.calibrations:
            records = _records_on(now.grades.criterion, run.records)
            if any(record.marks.prompt == now.marks.prompt for record in records):
                break
            for record in records:
                # With a holdout, the summary does not say how the other items went.
                if record.holdout or record.summary.agreement.value != 1:
                    revealing.append(record)
        return _fingerprints(revealing, holdout=False)

    def cut_on_before(self, now: Snapshot) -> set[str]:
        """The fingerprints of the items that a cut in the spec may have been chosen on.

        Earlier reports showed what each cut would do on them.
        """
        revealing = []
        for run in self.calibrations:
            records = _records_on(now.grades.criterion, run.records)
            rules = {(record.marks.model, record.marks.pass_if) for record in records}
            if (now.marks.model, now.marks.pass_if) in rules:
                break
            revealing += [record for record in records if record.cuts]
        return _fingerprints(revealing, holdout=False)

    # What this run adds.

    def records_for(
        self, found: Sequence[tuple[Snapshot, Result]], *, holdout: bool, accept: bool
    ) -> list[Record]:
        """The records that these results add. A plain replay adds none.

        `accept` makes them the baseline.
        """
        if not accept and not any(self._is_new(now, result) for now, result in found):
            return []
        records = []
        for now, result in found:
            summary = self._summary(now, result)
            summary.changes = self._changes(now, summary)
            if accept:
                summary.baseline = True
            records.append(now.as_record(summary, holdout=holdout))
        return records

    def _is_new(self, now: Snapshot, result: Result) -> bool:
        latest = self._latest_of_same_name(now)
        if latest is None or latest.marks.changed(now.marks):
            return True
        return not _have_same_figures(latest.summary, self._summary(now, result))

    def _summary(self, now: Snapshot, result: Result) -> Moment:
        """A result in brief, as yet without its changes."""
        scale = now.grades.criterion.scale
        return Moment(
            at=self.at,
            judge=result.judge,
            criterion=result.criterion,
            ready=result.ready,
            n=result.n,
            agreement=result.metrics[AGREEMENT.name],
            kappa=result.metrics[main_kappa(scale).name],
            drift=result.drift.detected if result.drift else None,
            baseline=not self._of_same_judge(now),
            changes=[],
            weighted=main_kappa(scale) is WEIGHTED_KAPPA,
        )

    def _changes(self, now: Snapshot, summary: Moment) -> list[str]:
        """What has changed since a judge of this name was last calibrated."""
        if not self.records:
            return ["the first calibration"]
        latest = self._latest_of_same_name(now)
        if latest is None:
            return ["a new judge"]
        changes = now.changes_since(latest)
        if not changes and not _have_same_figures(summary, latest.summary):
            return ["how the items count"]
        return changes
