"""The history file: reading it, adding results to it, and what it says about the spec."""

from collections.abc import Iterator, Sequence

from judgecal.analysis.calibration import Calibrated, calibrate
from judgecal.analysis.history import Calibration, History
from judgecal.analysis.results import Moment
from judgecal.errors import Mistake
from judgecal.judging.grading import Grades
from judgecal.model import Spec
from judgecal.paths import shown
from judgecal.project import Project
from judgecal.spec.load import load_criteria
from judgecal.store.history import add_line, read_lines, reading
from judgecal.text import listing, suggest


def read_history(project: Project) -> History:
    with reading(project):
        return History(read_lines(project))


def analyse(
    project: Project, spec: Spec, grades: Sequence[Grades], history: History, new_baseline: bool = False
) -> list[Calibrated]:
    """Every result, noted in the history if it is new."""
    found = []
    with reading(project):
        for criterion in spec.criteria:
            own = [graded for graded in grades if graded.criterion is criterion]
            found += calibrate(spec, own, history, new_baseline=new_baseline)
        results = [(calibrated.snapshot, calibrated.result) for calibrated in found]
        records = history.records_for(results, holdout=spec.has_holdout, accept=new_baseline)
    candidate = spec.candidate.name
    if records or spec.memory_is_new or history.calibrations[-1].candidate != candidate:
        add_line(project, spec.memory, candidate, records)
        history.calibrations.append(Calibration(candidate, records))
    return found


def _left_behind(project: Project) -> Iterator[str]:
    """A spec's files are found by its name, so renaming it would strand its labels and its replies."""
    if project.history.exists() or project.cassette.exists():
        return
    specs = {
        path.stem
        for folder in {project.spec.parent, project.folder, project.folder / "specs"}
        for path in folder.glob("*.y*ml")
    }
    stored = [
        *project.spec.parent.glob("*.review.csv"),
        *project.cassette.parent.glob("*.yaml"),
        *project.cassette.parent.glob("*.history.jsonl"),
    ]
    if strays := [
        shown(path) for path in stored if not any(path.name.startswith(f"{name}.") for name in specs)
    ]:
        yield (
            f"{listing(sorted(strays))} belong{'s' * (len(strays) == 1)} to no spec. If you renamed this"
            f" spec, rename those to start with '{project.name}' too, or their labels and replies will not be"
            " used."
        )


def warnings_about(project: Project, spec: Spec) -> list[str]:
    return [*spec.warnings, *_left_behind(project)]


def trend(project: Project, judge: str | None) -> list[Moment]:
    """What `judgecal history` shows."""
    history = read_history(project)
    judges = dict.fromkeys(record.summary.judge for record in history.records)
    if not judges:
        return []
    if judge is not None and judge not in judges:
        raise Mistake(f"--judge: the history has no judge called '{judge}'. {suggest(judge, judges)}")
    return history.trend(judge or history.calibrations[-1].candidate, load_criteria(project))
