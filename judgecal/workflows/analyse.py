"""Grades to results, measured against the history and noted in it."""

from collections.abc import Sequence

from judgecal.analysis.calibration import Calibrated, calibrate
from judgecal.analysis.history import History, PastRun
from judgecal.core.grades import Grades
from judgecal.core.spec import Spec
from judgecal.store.history_log import add_line, read_lines, reading
from judgecal.store.project import Project


def read_history(project: Project) -> History:
    with reading(project):
        return History(read_lines(project))


def analyse(
    project: Project,
    spec: Spec,
    grades: Sequence[Grades],
    history: History,
    new_baseline: bool = False,
) -> list[Calibrated]:
    """Every result, noted in the history if it is new."""
    found = []
    with reading(project):
        for criterion in spec.criteria:
            own = [graded for graded in grades if graded.criterion is criterion]
            found += calibrate(spec, own, history, new_baseline=new_baseline)
        results = [(calibrated.snapshot, calibrated.result) for calibrated in found]
        records = history.records_for(
            results, holdout=spec.has_holdout, accept=new_baseline
        )
    candidate = spec.candidate.name
    if records or spec.memory_is_new or history.calibrations[-1].candidate != candidate:
        add_line(project, spec.memory, candidate, records)
        history.calibrations.append(PastRun(candidate, records))
    return found
