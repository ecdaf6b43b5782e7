"""The argument and options that commands share."""

import math
import os
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from judgecal.cli.printing import Terminal
from judgecal.core import limits
from judgecal.core.errors import Mistake
from judgecal.core.paths import shown
from judgecal.core.text import listing
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.workflows.job import Job

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)


SHEET = click.option(
    "--sheet",
    metavar="NAME",
    help="The sheet of FILE, if it is a workbook with several.",
)


def _specs_here(typed: str = "") -> str:
    near = [
        Project(path).typed
        for folder in ("specs", ".")
        for path in sorted(Path(folder).glob("*.yaml"))
    ]
    if close := get_close_matches(typed[:200], near, n=1, cutoff=0.7):
        return f"Did you mean {close[0]}?"
    return (
        f"Name a spec, such as {listing(near[:5], 'or')}"
        if near
        else "To make a spec, run: judgecal init"
    )


class _SpecPath(click.ParamType):  # type: ignore[type-arg]
    """Points to the specs that are there when the one named is not one of them."""

    name = "spec"

    def get_missing_message(
        self, param: click.Parameter, ctx: click.Context | None
    ) -> str:
        return _specs_here()

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Path:
        path = Path(value)
        if path.suffix.casefold() in (".csv", ".tsv", ".xlsx", ".jsonl"):
            draft = (
                f"To draft a spec from it: judgecal init --from {Project(path).typed}"
            )
            raise Mistake(
                f"{shown(path)} is a sheet of items, not a spec. {_specs_here()}\n"
                f"{draft}"
            )
        if not os.path.isfile(path):  # noqa: PTH113 (Path's own tests raise on a name that is too long)
            what = "a folder" if os.path.isdir(path) else "not there"  # noqa: PTH112
            raise Mistake(f"{shown(path)} is {what}. {_specs_here(value)}")
        return path


SPEC = _SpecPath()


def _dollars(_: click.Context, __: click.Parameter, text: str) -> float:
    try:
        if 0 <= (amount := float(text.strip("$ "))) < math.inf:
            return amount
    except ValueError:
        pass
    raise click.BadParameter(
        f"'{text}' is not an amount of dollars. Write it like 20 or 2.50"
    )


_OPTIONS = {
    "offline": click.option(
        "--offline", is_flag=True, help="Never call a model; use only recorded replies."
    ),
    "fresh": click.option(
        "--fresh", is_flag=True, help="Ask again, keeping the earlier replies."
    ),
    "judge": click.option(
        "--judge", metavar="NAME", help="Use only this judge, as the candidate."
    ),
    "model": click.option(
        "--model", metavar="ID", help="Use this model for every judge."
    ),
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
        help="Stop at this much spent. The default is 5.",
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
        "--batch",
        is_flag=True,
        help="Use Anthropic's batches: half the price, up to a day's wait.",
    ),
    "send_outside_files": click.option(
        "--send-outside-files",
        is_flag=True,
        help="Let a server that the spec names be sent files from outside its project.",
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
    from judgecal.llm.options import Options
    from judgecal.spec.load import Overrides
    from judgecal.workflows.job import Job

    if options.get("offline") and options.get("fresh"):
        raise click.UsageError(
            "--fresh asks again and --offline never asks. Use one or the other."
        )
    return Job(
        Project(spec, out),
        Overrides(judge, model, trials),
        Options(**options),
        Terminal(),
    )
