"""`judgecal run`: find out whether the judges agree with people."""

from functools import partial

from judgecal.analysis.history import History
from judgecal.analysis.people import among_people
from judgecal.analysis.results import Humans, Report, Result
from judgecal.core.spec import Spec
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller
from judgecal.report import publishing
from judgecal.spec.load import load_spec
from judgecal.workflows.analyse import analyse, describe, read_history
from judgecal.workflows.job import Job, asking, calls_of, grade_every_trial
from judgecal.workflows.stopping import calls_so_far, reports_replaced_on_failure
from judgecal.workflows.strays import warnings_about

_UNDER_WAY = "The run is under way, or was stopped before it ended."


def _humans(spec: Spec) -> list[Humans]:
    """How well people agree, on each criterion where several labelled one item."""
    by_criterion = []
    for criterion in spec.criteria:
        if humans := among_people(spec.items, criterion, spec.gates[criterion.name]):
            by_criterion.append(humans)
    return by_criterion


class _Run:
    """One run. It keeps what is known so far, for the notice if it stops short."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._spec: Spec | None = None
        self._caller: Caller | None = None
        self._warnings: list[str] = []

    def notice(self, why: str) -> Report:
        report = publishing.unfinished_report(self._job.project, why)
        if self._spec:
            report.title = self._spec.title
            report.candidate = self._spec.candidate.name
        report.warnings = self._warnings
        report.calls = calls_so_far(self._caller)
        return report

    def calibrate(self, *, new_baseline: bool, keep_labels: bool) -> Report:
        job = self._job
        overrides = job.overrides._replace(keep_labels=keep_labels or new_baseline)
        spec = self._spec = load_spec(job.project, overrides)
        if job.write_reports:
            publishing.check_report_files(job.project)
        history = read_history(job.project)
        caller = self._caller = job.calibration_caller(spec, history)
        plan = Plan(spec, spec.judges)
        self._warnings = warnings_about(job.project, spec)
        self._say_notes(caller)
        if job.write_reports:  # in case the process is killed
            notice = self.notice(_UNDER_WAY)
            caller.before_asking = partial(publishing.write_report, job.project, notice)

        with asking(caller):
            grades = grade_every_trial(plan, caller, spec.trials)
            calibrated = analyse(
                job.project, spec, grades, history, new_baseline=new_baseline
            )
        results = [entry.result for entry in calibrated]
        return self._report(spec, results, history, caller)

    def _say_notes(self, caller: Caller) -> None:
        console = self._job.console
        for warning in self._warnings:
            console.say(f"Note: {warning}")
        if caller.unfinished_round is None:
            return
        if self._job.options.fresh:
            console.say("Finishing the --fresh run that was interrupted.")
        else:
            console.say(
                "A --fresh run was interrupted, and is not mixed in. Run with --fresh"
                " to finish it."
            )

    def _report(
        self, spec: Spec, results: list[Result], history: History, caller: Caller
    ) -> Report:
        candidate = spec.candidate.name
        return Report(
            title=spec.title,
            spec=self._job.project.typed,
            candidate=candidate,
            ready=all(result.ready for result in results if result.judge == candidate),
            purpose=spec.purpose,
            calls=calls_of(caller),
            rows=spec.rows,
            warnings=self._warnings,
            criteria=[describe(spec, each, history) for each in spec.criteria],
            humans=_humans(spec),
            history=history.trend(candidate, spec.criteria),
            results=results,
        )


def calibrate(
    job: Job, *, new_baseline: bool = False, keep_labels: bool = False
) -> Report:
    """Grade the labelled items, apply the gate, and write the reports if asked to."""
    run = _Run(job)
    with reports_replaced_on_failure(
        job,
        make_notice=run.notice,
        withdraw=publishing.withdraw_report,
        write=publishing.write_report,
    ):
        report = run.calibrate(new_baseline=new_baseline, keep_labels=keep_labels)
        if job.write_reports:
            publishing.write_report(job.project, report)
    return report
