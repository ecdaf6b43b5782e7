"""`judgecal run`."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from judgecal.analysis.calibration import Calibrated, about, calibrate
from judgecal.analysis.history import History, Line
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Calls, Report
from judgecal.errors import Mistake, Place, Unfinished
from judgecal.judging.caller import Caller, Options
from judgecal.judging.calls import Console
from judgecal.judging.cassette import now
from judgecal.judging.grading import Grades
from judgecal.judging.plan import Plan
from judgecal.model import Rows, Spec
from judgecal.project import Project, append_line, shown
from judgecal.report.files import write_report
from judgecal.spec.load import Overrides, load_spec
from judgecal.text import count, encodable, listing


class Job(NamedTuple):
    """What every command that may ask a model is given."""

    project: Project
    overrides: Overrides
    options: Options
    console: Console


def read_history(project: Project) -> History:
    lines = []
    raws = project.history.read_bytes().splitlines() if project.history.exists() else []
    for number, raw in enumerate(raws, 1):
        try:
            lines += (
                [msgspec.json.decode(raw.removeprefix(b"\xef\xbb\xbf"), type=Line)] if raw.strip() else []
            )
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            if "truncated" not in str(error):  # a line torn by a crash is simply written again
                place = Place(shown(project.history), number)
                raise Mistake(
                    f"{place}: this line of the history is damaged. Restore the file from git, or delete the"
                    " line."
                ) from None
    return History(lines)


def warnings_about(spec: Spec, history: History) -> list[str]:
    edited = history.edited(spec.items)
    if not edited:
        return list(spec.warnings)
    named, held = [item.id for item in edited if not item.holdout], sum(item.holdout for item in edited)
    which = listing([*named, *([f"{held} in the holdout"] if held else [])], most=8)
    return [
        *spec.warnings,
        (
            f"{count(len(edited), 'item was', 'items were')} edited after being labelled ({which}), so the"
            " label may no longer fit. Label again, or if the labels still hold, run once with"
            " --new-baseline."
        ),
    ]


def analyse(
    project: Project, spec: Spec, grades: Sequence[Grades], history: History, new_baseline: bool = False
) -> list[Calibrated]:
    """Every result, noted in the history if it is new."""
    found = [
        calibrated
        for criterion in spec.criteria
        for calibrated in calibrate(
            spec, [g for g in grades if g.criterion is criterion], History(()) if new_baseline else history
        )
    ]
    if line := history.line_for(spec, [(c.snapshot, c.result) for c in found], now(), new_baseline):
        project.history.parent.mkdir(exist_ok=True)
        append_line(project.history, msgspec.json.encode(line))
        history.lines.append(line)
    return found


def calls_of(caller: Caller) -> Calls:
    return Calls(
        caller.live,
        max(0, len(caller.used) - caller.live),
        None if caller.budget.unpriced else caller.budget.spent,
    )


def kept(caller: Caller, why: BaseException) -> Unfinished:
    """Why a job stopped, and that its replies are safe."""
    if isinstance(why, OSError):
        reason = f"{why.filename or 'A file'} cannot be written ({why.strerror}). Mend that first."
    else:
        reason = "Interrupted." if isinstance(why, KeyboardInterrupt) else str(why)
    safe = (
        f"\n{count(caller.live, 'new reply is', 'new replies are')} recorded; the same command carries on"
        " from there."
    )
    return Unfinished(reason + (safe if caller.live else ""))


def _finished(job: Job, spec: Spec, caller: Caller, new_baseline: bool) -> Report:
    history = read_history(job.project)
    plan = Plan(spec, spec.judges)
    if caller.unfinished_round is not None:
        job.console.say(
            "Finishing the --fresh run that was interrupted."
            if job.options.fresh
            else (
                "A --fresh run was interrupted, so the earlier replies are used. Run with --fresh to"
                " finish it."
            )
        )
    grades = plan.grade(caller)
    results = [calibrated.result for calibrated in analyse(job.project, spec, grades, history, new_baseline)]
    caller.finish()
    return Report(
        title=spec.title,
        spec=job.project.typed,
        candidate=spec.candidate.name,
        ready=all(result.ready for result in results if result.judge == spec.candidate.name),
        purpose=spec.purpose,
        calls=calls_of(caller),
        rows=spec.rows,
        warnings=warnings_about(spec, history),
        criteria=[about(spec, criterion, history) for criterion in spec.criteria],
        humans=[humans for c in spec.criteria if (humans := among_people(spec.items, c, spec.gates[c.name]))],
        history=history.trend(spec.candidate.name),
        results=results,
    )


def run(job: Job, new_baseline: bool = False) -> Report:
    """Calibrate and write the reports. A run that stops short replaces them too: no stale READY is left."""
    project = job.project
    unfinished = Report(
        title=project.name, spec=project.typed, candidate="", ready=False, calls=Calls(), rows=Rows()
    )
    try:
        spec = load_spec(project, job.overrides)
        for warning in spec.warnings:
            job.console.say(f"Note: {warning}")
        caller = Caller(project, project.cassette, job.options, job.console)
        try:
            report = _finished(job, spec, caller, new_baseline)
        except (Unfinished, KeyboardInterrupt, OSError) as why:
            stop = kept(caller, why)
            unfinished.title, unfinished.candidate, unfinished.unfinished = (
                spec.title,
                spec.candidate.name,
                str(stop),
            )
            unfinished.calls = Calls(caller.live, 0, calls_of(caller).spent)
            try:
                write_report(project, unfinished)
            except OSError:
                for ending in ("json", "md", "html"):
                    project.report(ending).unlink(missing_ok=True)
            raise stop from None
    except Mistake as mistake:
        if project.spec.is_file() and project.report("json").is_file():
            unfinished.unfinished = encodable(str(mistake))
            write_report(project, unfinished)
        raise
    for warning in report.warnings[len(spec.warnings) :]:
        job.console.say(f"Note: {warning}")
    write_report(project, report)
    return report
