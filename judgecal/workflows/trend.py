"""`judgecal history`: one judge over time."""

from judgecal.analysis.results import Moment
from judgecal.core.errors import Mistake
from judgecal.core.text import suggest
from judgecal.spec.load import load_criteria
from judgecal.store.project import Project
from judgecal.workflows.analyse import read_history


def trend(project: Project, judge: str | None) -> list[Moment]:
    """Each calibration of a judge, by default of the latest candidate."""
    history = read_history(project)
    judges = dict.fromkeys(record.summary.judge for record in history.records)
    if not judges:
        return []
    if judge is None:
        judge = history.calibrations[-1].candidate
    elif judge not in judges:
        hint = suggest(judge, judges)
        raise Mistake(f"--judge: the history has no judge called '{judge}'. {hint}")
    return history.trend(judge, load_criteria(project))
