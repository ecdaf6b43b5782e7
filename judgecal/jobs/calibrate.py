"""`judgecal run`."""

from judgecal.analysis.calibration import about
from judgecal.analysis.history import History
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Calls, Report
from judgecal.errors import Mistake, Unfinished
from judgecal.jobs.history import analyse, warnings_about
from judgecal.jobs.job import Job, asking, calls_of, open_calibration
from judgecal.judging.caller import Caller
from judgecal.judging.plan import Plan
from judgecal.model import Rows, Spec
from judgecal.report.files import write_report, write_unfinished
from judgecal.spec.load import load_spec
from judgecal.text import encodable


def _calibrate(
    job: Job, spec: Spec, caller: Caller, history: History, report: Report, new_baseline: bool
) -> None:
    project, plan = job.project, Plan(spec, spec.judges)
    report.warnings = warnings_about(project, spec)
    for warning in report.warnings:
        job.console.say(f"Note: {warning}")
    if caller.unfinished_round is not None and job.options.fresh:
        job.console.say("Finishing the --fresh run that was interrupted.")
    elif caller.unfinished_round is not None:
        job.console.say("A --fresh run was interrupted, and is not mixed in. Run with --fresh to finish it.")
    caller.before_asking = lambda: write_unfinished(project, report)  # in case the process is killed
    with asking(caller):
        results = [
            found.result for found in analyse(project, spec, plan.grade(caller), history, new_baseline)
        ]
    report.ready = all(result.ready for result in results if result.judge == spec.candidate.name)
    report.unfinished, report.purpose, report.rows, report.results = None, spec.purpose, spec.rows, results
    report.criteria = [about(spec, criterion, history) for criterion in spec.criteria]
    report.humans = [
        humans for c in spec.criteria if (humans := among_people(spec.items, c, spec.gates[c.name]))
    ]
    report.history, report.calls = history.trend(spec.candidate.name, spec.criteria), calls_of(caller)


def run(job: Job, new_baseline: bool = False) -> Report:
    """Calibrate and write the reports. A run that stops short replaces them too: no stale READY is left."""
    project = job.project
    report = Report(
        title=project.name, spec=project.typed, candidate="", ready=False, calls=Calls(), rows=Rows()
    )
    report.unfinished = "The run is under way, or was stopped before it ended."
    try:
        spec = load_spec(project, job.overrides._replace(keep_labels=new_baseline))
        report.title, report.candidate = spec.title, spec.candidate.name
        caller, history = open_calibration(project, job.options, job.console)
        _calibrate(job, spec, caller, history, report, new_baseline)
    except Unfinished as why:
        report.unfinished, report.calls = str(why), Calls(caller.live, 0, calls_of(caller).spent)
        write_unfinished(project, report)
        raise
    except Mistake as mistake:
        if project.spec.is_file() and project.report("json").is_file():
            report.unfinished = encodable(str(mistake))
            write_unfinished(project, report)
        raise
    write_report(project, report)
    return report
