"""The argument and options that commands share."""

import math
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from judgecal.cli.printing import Terminal
from judgecal.core import limits
from judgecal.core.errors import Mistake
from judgecal.core.paths import display_path
from judgecal.core.text import closest, listing
from judgecal.llm.options import DEFAULT_BUDGET, DEFAULT_MAX_CALLS
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.workflows.job import Job

F = TypeVar("F", bound=Callable[..., Any])
_SPECS_NAMED = 5

PATH = click.Path(path_type=Path, readable=False)


SHEET = click.option(
    "--sheet",
    metavar="NAME",
    help="The sheet of FILE, if it is a workbook with several.",
)


def _specs_here() -> list[str]:
    """The specs in and below the working directory, as they would be typed."""
    paths = [*sorted(Path("specs").glob("*.yaml")), *sorted(Path().glob("*.yaml"))]
    return [Project(path).typed for path in paths]


def _which_spec(typed: str = "") -> str:
    """Points to a spec that the user may have meant."""
    specs = _specs_here()
    if meant := closest(typed, specs):
        return f"Did you mean {meant}?"
    if specs:
        examples = listing(specs[:_SPECS_NAMED], "or")
        return f"Name a spec, such as {examples}"
    return "To make a spec, run: judgecal init"


class _SpecPath(click.ParamType):  # type: ignore[type-arg]
    """The path of a spec that exists."""

    name = "spec"

    def get_missing_message(
        self, param: click.Parameter, ctx: click.Context | None
    ) -> str:
        return _which_spec()

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Path:
        path = Path(value)
        if path.suffix.casefold() in (
            ".csv",
            ".tsv",
            ".xlsx",
            ".xls",
            ".ods",
            ".jsonl",
        ):
            raise Mistake(
                f"{display_path(path)} is a sheet of items, not a spec."
                f" {_which_spec()}\nTo draft a spec from it: judgecal init --from"
                f" {Project(path).typed}"
            )
        # Path's own tests raise on a name that is too long.
        if os.path.isdir(path):  # noqa: PTH112
            raise Mistake(f"{display_path(path)} is a folder. {_which_spec(value)}")
        if not os.path.isfile(path):  # noqa: PTH113
            raise Mistake(f"{display_path(path)} is not there. {_which_spec(value)}")
        return path


SPEC = _SpecPath()


def _dollars(context: click.Context, parameter: click.Parameter, text: str) -> float:
    with suppress(ValueError):
        amount = float(text.strip("$ "))
        if 0 <= amount < math.inf:
            return amount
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
        default=str(DEFAULT_BUDGET),
        callback=_dollars,
        help=f"Stop at this much spent. The default is {DEFAULT_BUDGET:g}.",
    ),
    "max_calls": click.option(
        "--max-calls",
        metavar="N",
        type=click.IntRange(0),
        default=DEFAULT_MAX_CALLS,
        help=(
            "Make at most this many calls at an unknown price. The default is"
            f" {DEFAULT_MAX_CALLS}."
        ),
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


def asking(*, without: Collection[str] = ()) -> Callable[[F], F]:
    """Give a command the options for asking a model."""

    def decorate(command: F) -> F:
        for name, add_option in reversed(_OPTIONS.items()):
            if name not in without:
                command = add_option(command)
        return command

    return decorate


def job_for(spec: Path, given: Any) -> "Job":
    """The job of a command that has no Python function, from its parsed options."""
    from judgecal.api.arguments import make_job

    return make_job(spec, given)._replace(console=Terminal())
