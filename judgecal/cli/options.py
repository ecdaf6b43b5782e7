"""The argument and options that commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from judgecal import limits
from judgecal.cli.console import Terminal

if TYPE_CHECKING:
    from judgecal.jobs.calibrate import Job

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)


def _dollars(_: click.Context, __: click.Parameter, text: str) -> float:
    try:
        if 0 <= (amount := float(text.strip("$ "))) < math.inf:
            return amount
    except ValueError:
        pass
    raise click.BadParameter(f"'{text}' is not an amount of dollars. Write it like 20 or 2.50")


_OPTIONS = {
    "offline": click.option("--offline", is_flag=True, help="Never call a model; use only recorded replies."),
    "fresh": click.option("--fresh", is_flag=True, help="Ask again, keeping the earlier replies."),
    "judge": click.option("--judge", metavar="NAME", help="Use only this judge, as the candidate."),
    "model": click.option("--model", metavar="ID", help="Use this model for every judge."),
    "trials": click.option(
        "--trials",
        metavar="N",
        type=click.IntRange(1, limits.TRIALS),
        help="Ask about each item this many times.",
    ),
    "budget": click.option(
        "--budget",
        metavar="DOLLARS",
        default="5",
        callback=_dollars,
        help="Spend at most this much. The default is 5.",
    ),
    "max_calls": click.option(
        "--max-calls",
        metavar="N",
        type=click.IntRange(0),
        default=1000,
        help="Make at most this many calls at an unknown price. The default is 1000.",
    ),
    "concurrency": click.option(
        "--concurrency",
        metavar="N",
        type=click.IntRange(1),
        help="Make at most this many calls at once. Rarely needed.",
    ),
    "batch": click.option(
        "--batch", is_flag=True, help="Use Anthropic's batches: half the price, up to a day's wait."
    ),
    "out": click.option(
        "--out",
        metavar="DIR",
        type=click.Path(path_type=Path, file_okay=False),
        help="Write the reports to this folder.",
    ),
}


def asking(*without: str) -> Callable[[F], F]:
    """The options of a command that may ask a model."""

    def decorate(command: F) -> F:
        for name in reversed(_OPTIONS):
            command = command if name in without else _OPTIONS[name](command)
        return command

    return decorate


def job(
    spec: Path,
    out: Path | None = None,
    judge: str | None = None,
    model: str | None = None,
    trials: int | None = None,
    **options: Any,
) -> "Job":
    from judgecal.jobs.calibrate import Job
    from judgecal.judging.caller import Options
    from judgecal.project import Project
    from judgecal.spec.load import Overrides

    if options.get("offline") and options.get("fresh"):
        raise click.UsageError("--fresh asks again and --offline never asks. Use one or the other.")
    return Job(Project(spec, out), Overrides(judge, model, trials), Options(**options), Terminal())
