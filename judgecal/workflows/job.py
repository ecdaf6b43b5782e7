"""What the jobs that may ask a model have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from judgecal.analysis.history import History
from judgecal.analysis.results import Calls
from judgecal.core.console import Console
from judgecal.core.errors import Interrupted, Unfinished
from judgecal.core.grades import Grades
from judgecal.core.spec import Spec
from judgecal.core.text import count
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller
from judgecal.llm.exposure import outside_files
from judgecal.llm.options import Options
from judgecal.spec.load import Overrides
from judgecal.store.project import Project


class Job(NamedTuple):
    """A spec, and how the user wants it run."""

    project: Project
    overrides: Overrides
    options: Options
    console: Console
    write_reports: bool = True

    def calibration_caller(self, spec: Spec, history: History) -> Caller:
        """A caller that records in the spec's own cassette."""
        rounds = history.finished_rounds()
        return self._caller(spec, self.project.cassette, finished_rounds=rounds)

    def scores_caller(self, spec: Spec, answers: Path | None) -> Caller:
        """A caller that records in the cassette of new answers."""
        return self._caller(spec, self.project.scores_cassette, answers=answers)

    def _caller(
        self,
        spec: Spec,
        cassette: Path,
        *,
        answers: Path | None = None,
        finished_rounds: Mapping[str, int] | None = None,
    ) -> Caller:
        return Caller(
            self.project,
            cassette,
            options=self.options,
            console=self.console,
            items=spec.items,
            outside_files=outside_files(self.project, spec.files, answers),
            finished_rounds=finished_rounds,
        )


def grade_every_trial(plan: Plan, caller: Caller, trials: int) -> list[Grades]:
    caller.fetch(plan.calls(caller.replay, trials))
    return plan.grades(caller.replay)


def grade_until_settled(plan: Plan, caller: Caller) -> list[Grades]:
    for calls in plan.waves(caller.replay):
        caller.fetch(calls)
    return plan.grades(caller.replay)


def calls_of(caller: Caller) -> Calls:
    spent = None if caller.budget.unpriced else caller.budget.spent
    replayed = max(0, caller.used - caller.live)
    return Calls(live=caller.live, replayed=replayed, spent=spent)


def _with_what_is_safe(reason: str, caller: Caller) -> str:
    if not caller.live:
        return reason
    replies = count(caller.live, "new reply is", "new replies are")
    return f"{reason}\n{replies} recorded; the same command carries on."


@contextmanager
def asking(caller: Caller) -> Iterator[None]:
    """However the job stops short, say why, and that its replies are safe."""
    try:
        yield
    except Unfinished as error:
        raise Unfinished(_with_what_is_safe(str(error), caller)) from None
    except KeyboardInterrupt:
        raise Interrupted(_with_what_is_safe("Interrupted.", caller)) from None
    except OSError as error:
        file = error.filename or "A file"
        reason = f"{file} cannot be written ({error.strerror}). Mend that first."
        raise Unfinished(_with_what_is_safe(reason, caller)) from None
    else:
        caller.finish()
    finally:
        caller.replay.close()
