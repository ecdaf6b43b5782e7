"""A job that stops short replaces its earlier reports, so no stale success is left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from msgspec.structs import replace

from judgecal.analysis.results import Calls
from judgecal.core.errors import Interrupted, Mistake, Unfinished
from judgecal.core.text import encodable
from judgecal.llm.caller import Caller
from judgecal.store.project import Project
from judgecal.workflows.job import Job, calls_of

Notice = TypeVar("Notice")


def why_stopped(error: BaseException) -> str:
    """The reason to give in a report. A crash's own words could quote any item."""
    if isinstance(error, Mistake | Unfinished | Interrupted):
        return encodable(str(error))
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, OSError):
        file = error.filename or "A file"
        return encodable(f"{file} cannot be read or written ({error.strerror}).")
    return "judgecal stopped unexpectedly. Run the same command again to see why."


def calls_so_far(caller: Caller | None) -> Calls:
    """The calls of an unfinished job, in which nothing counts as replayed."""
    if caller is None:
        return Calls()
    return replace(calls_of(caller), replayed=0)


@contextmanager
def reports_replaced_on_failure(
    job: Job,
    *,
    make_notice: Callable[[str], Notice],
    withdraw: Callable[[Project, Notice], object],
    write: Callable[[Project, Notice], object],
) -> Iterator[None]:
    """Put a notice with the reason in place of the earlier reports.

    Only unfinished work also makes new files for it. A mistake leaves none.
    """
    try:
        yield
    except BaseException as error:
        if not job.write_reports:
            raise
        notice = make_notice(why_stopped(error))
        withdraw(job.project, notice)
        if isinstance(error, Unfinished | Interrupted):
            with suppress(OSError, Mistake):
                write(job.project, notice)
        raise
