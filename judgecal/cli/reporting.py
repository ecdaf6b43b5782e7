"""Commands whose reports must agree with their exit code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from judgecal.cli.command import Command
from judgecal.store.project import Project


def _out_named_in(words: Sequence[str]) -> Path | None:
    out = None
    for word, following in pairwise([*words, ""]):
        if word == "--out" and following:
            out = Path(following)
        elif word.startswith("--out="):
            out = Path(word.removeprefix("--out="))
    return out


def _project_named_in(words: Sequence[str]) -> Project | None:
    """The spec and --out on a command line that may not parse."""
    for word in words:
        if word.casefold().endswith((".yaml", ".yml")):
            return Project(Path(word), _out_named_in(words))
    return None


class ReportingCommand(Command):
    """A command that leaves no earlier success standing if it stops short.

    That holds for every cause, from a mistyped option to a crash.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with self._withdrawing(_project_named_in(args)):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with self._withdrawing(Project(ctx.params["spec"], ctx.params["out"])):
            return super().invoke(ctx)

    @contextmanager
    def _withdrawing(self, project: Project | None) -> Iterator[None]:
        try:
            yield
        except (click.exceptions.Exit, BrokenPipeError):  # the job was done
            raise
        except BaseException:
            if project is not None:
                self._withdraw_if_a_spec(project)
            raise

    def _withdraw_if_a_spec(self, project: Project) -> None:
        from judgecal.report import publishing

        try:
            is_a_spec = project.spec.is_file() or publishing.has_report_of(project)
        except OSError:
            return
        if is_a_spec:
            self.withdraw(
                project,
                f"A later 'judgecal {self.name}' of this spec stopped short, so this"
                " result was withdrawn. Mend what stopped it, then run this again.",
            )

    def withdraw(self, project: Project, why: str) -> None:
        raise NotImplementedError


class RunCommand(ReportingCommand):
    """Withdraws a report that says READY."""

    def withdraw(self, project: Project, why: str) -> None:
        from judgecal.report import publishing

        publishing.withdraw_ready_report(project, why)


class ScoreCommand(ReportingCommand):
    """Withdraws a summary that says the answers passed."""

    def withdraw(self, project: Project, why: str) -> None:
        from judgecal.report import publishing

        publishing.withdraw_passing_scores(project, why)
