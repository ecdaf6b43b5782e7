"""`judgecal history`."""

from pathlib import Path

from judgecal import limits
from judgecal.errors import Mistake
from judgecal.jobs.calibrate import read_history
from judgecal.project import Project
from judgecal.report import sentences, tables, terminal
from judgecal.spec.files import check_file
from judgecal.text import suggest


def trend(spec: Path, judge: str | None) -> str:
    check_file(spec, limits.YAML_BYTES)
    history = read_history(Project(spec))
    if not history.lines:
        return f"There is no history yet. It starts with: judgecal run {Project(spec).typed}"
    judges = dict.fromkeys(record.summary.judge for line in history.lines for record in line.records)
    if judge is not None and judge not in judges:
        raise Mistake(f"--judge: the history has no judge called '{judge}'. {suggest(judge, judges)}")
    moments = history.trend(judge or history.lines[-1].candidate)
    parts = [
        f"{criterion}\n"
        + terminal.table(tables.history([m for m in moments if m.criterion == criterion]), last_column=32)
        for criterion in dict.fromkeys(moment.criterion for moment in moments)
    ]
    return "\n\n".join([*parts, sentences.RANGES])
