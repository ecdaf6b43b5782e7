"""`judgecal check`."""

from pathlib import Path
from typing import Any

import click

from judgecal.cli import parameters
from judgecal.cli.command import Command
from judgecal.cli.printing import say
from judgecal.core.errors import Mistake, Problem


@click.command("check", cls=Command)
@click.argument(
    "specs", metavar="SPEC...", type=parameters.SPEC, nargs=-1, required=True
)
@click.option(
    "--show",
    metavar="ID",
    help="Print the exact prompts for this item. If items have no ids, 1 is the first.",
)
@parameters.asking(
    without=["offline", "max_calls", "concurrency", "send_outside_files", "out"]
)
def command(specs: tuple[Path, ...], show: str | None, **given: Any) -> None:
    """List a spec's mistakes, and what a run would cost.

    Makes no call and changes no file.
    """
    from judgecal.workflows.check import check

    problems: list[Problem] = []
    for spec in specs:
        try:
            lines = check(parameters.job_for(spec, given), show)
        except Mistake as mistake:
            problems += mistake.problems
        else:
            say("\n".join(lines))
    if problems:
        raise Mistake(*problems)
