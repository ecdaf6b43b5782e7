"""`judgecal history`: one judge over time."""

from judgecal.analysis.results import Moment
from judgecal.core.errors import Mistake
from judgecal.core.text import suggest
from judgecal.spec.load import load_criteria
from judgecal.store.project import Project
from judgecal.workflows.analyse import read_history


def trend(project: Project, judge: str | None) -> list[Moment]:
    """What `judgecal history` shows."""
    history = read_history(project)
    judges = dict.fromkeys(record.summary.judge for record in history.records)
    if not judges:
        return []
    if judge is not None and judge not in judges:
        raise Mistake(
            f"--judge: the history has no judge called '{judge}'."
            f" {suggest(judge, judges)}"
        )
    return history.trend(
        judge or history.calibrations[-1].candidate, load_criteria(project)
    )
