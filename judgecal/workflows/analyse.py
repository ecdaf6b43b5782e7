"""Grades to results, measured against the history and noted in it."""

from collections.abc import Sequence

from judgecal.analysis.calibration import Calibrated, calibrate_criterion
from judgecal.analysis.history import History, PastRun
from judgecal.analysis.results import About
from judgecal.analysis.row_counts import about
from judgecal.analysis.snapshots import Record
from judgecal.core import clock
from judgecal.core.grades import Grades
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.dataset.copies import column_between_copies
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.history_log import add_line, decoded, read_lines, reading
from judgecal.store.project import Project


def read_history(project: Project) -> History:
    runs = []
    with reading(project):
        for line in read_lines(project):
            runs.append(PastRun(line.candidate, decoded(line.records, list[Record])))
    return History(runs, at=clock.now())


def calibration_replay(project: Project, history: History) -> Replay:
    """The spec's own cassette, for a job that asks nothing."""
    rounds = history.finished_rounds()
    return Replay(Cassette(project.cassette), finished_rounds=rounds)


def analyse(
    project: Project,
    spec: Spec,
    grades: Sequence[Grades],
    history: History,
    *,
    new_baseline: bool = False,
) -> list[Calibrated]:
    """The result of each of the grades. The history gets a line if anything is new."""
    calibrated = []
    with reading(project):
        for criterion in spec.criteria:
            judges = [graded for graded in grades if graded.criterion is criterion]
            calibrated += calibrate_criterion(
                spec, judges, history, new_baseline=new_baseline
            )
        results = [(entry.snapshot, entry.result) for entry in calibrated]
        records = history.records_for(
            results, holdout=spec.has_holdout, accept=new_baseline
        )
    candidate = spec.candidate.name
    if records or spec.memory_is_new or history.calibrations[-1].candidate != candidate:
        add_line(project, spec.memory, candidate, records)
        history.calibrations.append(PastRun(candidate, records))
    return calibrated


def describe(spec: Spec, criterion: Criterion, history: History) -> About:
    """A criterion, and what became of the rows."""
    column = column_between_copies(spec.labelled(criterion), spec.layout)
    if column:
        column = spec.layout.written.get(column, column)
    return about(spec, criterion, history, copies_differ_in=column)
