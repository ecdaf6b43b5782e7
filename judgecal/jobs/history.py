"""The history file: reading it, adding results to it, and what it says about the spec."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from judgecal.analysis.calibration import Calibrated, calibrate
from judgecal.analysis.history import History, Line
from judgecal.analysis.results import Moment
from judgecal.errors import Mistake, Place
from judgecal.judging.cassette import now
from judgecal.judging.grading import Grades
from judgecal.model import Spec
from judgecal.project import Project, append_line, shown
from judgecal.text import count, listing, suggest


@contextmanager
def _reading(project: Project, line: int = 0) -> Iterator[None]:
    """The long tables in a line are decoded only when needed, so damage can show at any use."""
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if not line or "truncated" not in str(error):  # a line torn by a crash is simply written again
            advice = "Restore the file from git, or delete the damaged line."
            advice = "A later judgecal wrote it; install that one." if "$.format" in str(error) else advice
            raise Mistake(
                f"{Place(shown(project.history), line)}: this history cannot be read. {advice}"
            ) from None


def read_history(project: Project) -> History:
    history = History()
    for number, raw in enumerate(
        project.history.read_bytes().splitlines() if project.history.exists() else (), 1
    ):
        with _reading(project, number):
            if raw.strip():
                history.lines.append(msgspec.json.decode(raw.removeprefix(b"\xef\xbb\xbf"), type=Line))
    return history


def analyse(
    project: Project, spec: Spec, grades: Sequence[Grades], history: History, new_baseline: bool = False
) -> list[Calibrated]:
    """Every result, noted in the history if it is new."""
    found = []
    with _reading(project):
        for criterion in spec.criteria:
            own = [graded for graded in grades if graded.criterion is criterion]
            found += calibrate(spec, own, History() if new_baseline else history)
        line = history.line_for(spec, [(c.snapshot, c.result) for c in found], now(), new_baseline)
    if line:
        project.history.parent.mkdir(exist_ok=True)
        append_line(project.history, msgspec.json.encode(line))
        history.lines.append(line)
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


def warnings_about(project: Project, spec: Spec, history: History) -> list[str]:
    warnings = [*spec.warnings, *_left_behind(project)]
    with _reading(project):
        edited = history.edited(spec.items)
    if edited:
        named, held = [item.id for item in edited if not item.holdout], sum(item.holdout for item in edited)
        which = listing([*named, *([f"{held} in the holdout"] if held else [])], most=8)
        warnings.append(
            f"{count(len(edited), 'item was', 'items were')} edited after being labelled ({which}), so the"
            " label may no longer fit. Label again, or if the labels still hold, run once with"
            " --new-baseline."
        )
    return warnings


def trend(project: Project, judge: str | None) -> list[Moment]:
    """What `judgecal history` shows."""
    history = read_history(project)
    judges = dict.fromkeys(record.summary.judge for line in history.lines for record in line.records)
    if judges and judge is not None and judge not in judges:
        raise Mistake(f"--judge: the history has no judge called '{judge}'. {suggest(judge, judges)}")
    return history.trend(judge or history.lines[-1].candidate) if judges else []
