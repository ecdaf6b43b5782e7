"""`judgecal run`."""

from contextlib import suppress

from judgecal.analysis.calibration import about
from judgecal.analysis.history import History
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Report
from judgecal.core.errors import Mistake, Unfinished
from judgecal.core.spec import Spec
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller
from judgecal.report import publishing
from judgecal.spec.load import load_spec
from judgecal.workflows.analyse import analyse
from judgecal.workflows.job import (
    Job,
    asking,
    calls_of,
    calls_so_far,
    open_calibration,
    why_stopped,
)
from judgecal.workflows.strays import warnings_about


def _calibrate(
    job: Job,
    spec: Spec,
    caller: Caller,
    history: History,
    report: Report,
    new_baseline: bool,
) -> None:
    project, plan = job.project, Plan(spec, spec.judges)
    report.warnings = warnings_about(project, spec)
    for warning in report.warnings:
        job.console.say(f"Note: {warning}")
    if caller.unfinished_round is not None and job.options.fresh:
        job.console.say("Finishing the --fresh run that was interrupted.")
    elif caller.unfinished_round is not None:
        job.console.say(
            "A --fresh run was interrupted, and is not mixed in. Run with --fresh to"
            " finish it."
        )
    caller.before_asking = lambda: publishing.write_report(
        project, report
    )  # in case the process is killed
    with asking(caller):
        results = [
            found.result
            for found in analyse(
                project, spec, plan.grade(caller), history, new_baseline
            )
        ]
    report.ready = all(
        result.ready for result in results if result.judge == spec.candidate.name
    )
    report.unfinished, report.purpose, report.rows, report.results = (
        None,
        spec.purpose,
        spec.rows,
        results,
    )
    report.criteria = [about(spec, criterion, history) for criterion in spec.criteria]
    report.humans = [
        humans
        for c in spec.criteria
        if (humans := among_people(spec.items, c, spec.gates[c.name]))
    ]
    report.history, report.calls = (
        history.trend(spec.candidate.name, spec.criteria),
        calls_of(caller),
    )


def run(job: Job, *, new_baseline: bool = False, keep_labels: bool = False) -> Report:
    """Calibrate and write the reports. A run that stops short replaces them too: no stale READY is left."""
    project = job.project
    report = publishing.unfinished_report(
        project, "The run is under way, or was stopped before it ended."
    )
    caller = None
    try:
        spec = load_spec(
            project, job.overrides._replace(keep_labels=keep_labels or new_baseline)
        )
        report.title = spec.title
        report.candidate = spec.candidate.name
        publishing.check_report_files(project)
        caller, history = open_calibration(project, job.options, job.console, spec)
        _calibrate(job, spec, caller, history, report, new_baseline)
        publishing.write_report(project, report)
    except BaseException as error:
        notice = publishing.unfinished_report(project, why_stopped(error))
        notice.title = report.title
        notice.candidate = report.candidate
        notice.warnings = report.warnings
        notice.calls = calls_so_far(caller)
        publishing.withdraw_report(project, notice)
        if isinstance(error, Unfinished):
            with suppress(OSError, Mistake):
                publishing.write_report(project, notice)
        raise
    return report
