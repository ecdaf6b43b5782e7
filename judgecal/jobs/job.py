"""What the jobs that may ask a model have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from judgecal.analysis.history import History
from judgecal.analysis.results import Calls
from judgecal.errors import Unfinished
from judgecal.jobs.history import read_history
from judgecal.judging.caller import Caller, Options
from judgecal.judging.calls import Console
from judgecal.project import Project
from judgecal.spec.load import Overrides
from judgecal.text import count


class Job(NamedTuple):
    project: Project
    overrides: Overrides
    options: Options
    console: Console


def open_calibration(project: Project, options: Options, console: Console) -> tuple[Caller, History]:
    """The spec's own cassette, and the history that says which of its rounds gave results."""
    caller, history = Caller(project, project.cassette, options, console), read_history(project)
    caller.finished_rounds = history.finished_rounds()
    return caller, history


def calls_of(caller: Caller) -> Calls:
    spent = None if caller.budget.unpriced else caller.budget.spent
    return Calls(caller.live, max(0, caller.used - caller.live), spent)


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
        reason = f"{why.filename or 'A file'} cannot be written ({why.strerror}). Mend that first."
    else:
        return caller.finish()
    finally:
        caller.cassette.close()
    safe = f"\n{count(caller.live, 'new reply is', 'new replies are')} recorded; the same command carries on."
    raise Unfinished(reason + (safe if caller.live else ""))
