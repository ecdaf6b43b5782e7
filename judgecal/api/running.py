"""`judgecal.run`: find out whether a judge agrees with people."""

from functools import partial
from typing import Any, Unpack

import msgspec

from judgecal.analysis.results import Report
from judgecal.api.arguments import JobOptions, SpecSource, check_keywords, make_job
from judgecal.core.errors import file_errors_explained
from judgecal.core.text import printable
from judgecal.report.readiness import overall
from judgecal.report.terminal import verdict_summary
from judgecal.workflows.calibrate import calibrate
from judgecal.workflows.job import Job


class RunOptions(JobOptions, total=False):
    """The keywords of `run`. They match the options of `judgecal run`."""

    new_baseline: bool
    keep_labels: bool


class RunResult(Report, kw_only=True):
    """A calibration. Its attributes are the keys of the JSON report."""

    @property
    def summary(self) -> str:
        """The verdict, how sure it is and what to do next, then any warnings."""
        notes = [printable(f"Note: {warning}") for warning in self.warnings]
        return "\n\n".join([verdict_summary(self), *notes])

    def to_dict(self) -> dict[str, Any]:
        """What the JSON report holds."""
        values: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return values

    def __bool__(self) -> bool:
        """So that `assert judgecal.run(...)` fails where the command does."""
        return self.ready

    def __repr__(self) -> str:
        return f"<RunResult of '{self.candidate}': {overall(self)}>"


@file_errors_explained()
def _calibrate(job: Job, options: RunOptions) -> RunResult:
    report = calibrate(
        job,
        new_baseline=options.get("new_baseline", False),
        keep_labels=options.get("keep_labels", False),
    )
    return RunResult(**msgspec.structs.asdict(report))


def run(spec: SpecSource, **options: Unpack[RunOptions]) -> RunResult:
    """Calibrate the judges of a spec, which is a path or a dict.

    Recorded replies are replayed, and the rest are asked for and recorded. A judge that
    is not ready is a result, not an error: see `.ready` and `.summary`.

    Raises `Mistake` for a problem in the spec or its data, and `Unfinished` for an
    outage, a missing key or recording, or the budget.
    """
    check_keywords(options, RunOptions.__annotations__)
    return _calibrate(make_job(spec, options), options)


async def run_async(spec: SpecSource, **options: Unpack[RunOptions]) -> RunResult:
    """`run`, without holding up the event loop."""
    from judgecal.api.threads import in_a_thread

    check_keywords(options, RunOptions.__annotations__)
    job = make_job(spec, options)
    return await in_a_thread(partial(_calibrate, options=options), job)
