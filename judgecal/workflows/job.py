"""What the jobs that may ask a model have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from judgecal.analysis.history import History
from judgecal.analysis.results import Calls
from judgecal.core.console import Console
from judgecal.core.errors import Mistake, Unfinished
from judgecal.core.spec import Spec
from judgecal.core.text import count, encodable
from judgecal.llm.caller import Caller, Options
from judgecal.spec.load import Overrides
from judgecal.store.project import Project
from judgecal.workflows.analyse import read_history


class Job(NamedTuple):
    project: Project
    overrides: Overrides
    options: Options
    console: Console


def open_calibration(
    project: Project, options: Options, console: Console, spec: Spec | None = None
) -> tuple[Caller, History]:
    """The spec's own cassette, and the history that says which of its rounds gave results.

    The `spec` may be left out only offline.
    """
    caller = Caller(project, project.cassette, options, console, spec=spec)
    history = read_history(project)
    caller.finished_rounds = history.finished_rounds()
    return caller, history


def calls_of(caller: Caller) -> Calls:
    spent = None if caller.budget.unpriced else caller.budget.spent
    return Calls(caller.live, max(0, caller.used - caller.live), spent)


def calls_so_far(caller: Caller | None) -> Calls:
    """For an unfinished report, in which nothing was replayed."""
    return (
        Calls()
        if caller is None
        else Calls(live=caller.live, spent=calls_of(caller).spent)
    )


def why_stopped(error: BaseException) -> str:
    """For an unfinished report. A crash's own words are left out, since they could quote any item."""
    if isinstance(error, Mistake | Unfinished):
        return encodable(str(error))
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, OSError):
        return encodable(
            f"{error.filename or 'A file'} cannot be read or written"
            f" ({error.strerror})."
        )
    return "judgecal stopped unexpectedly. Run the same command again to see why."


@contextmanager
def asking(caller: Caller) -> Iterator[None]:
    """However the job stops short, say why, and that its replies are safe."""
    try:
        yield
    except Unfinished as why:
        reason = str(why)
    except KeyboardInterrupt:
        reason = "Interrupted."
    except OSError as why:
        reason = (
            f"{why.filename or 'A file'} cannot be written ({why.strerror}). Mend that"
            " first."
        )
    else:
        return caller.finish()
    finally:
        caller.cassette.close()
    safe = (
        f"\n{count(caller.live, 'new reply is', 'new replies are')} recorded; the same"
        " command carries on."
    )
    raise Unfinished(reason + (safe if caller.live else ""))
