from pathlib import Path
from typing import Any

import click

from judgecal.cli.options import SPEC, asking, job
from judgecal.cli.printing import say
from judgecal.core.errors import Mistake, Problem


@click.command("check")
@click.argument("specs", metavar="SPEC...", type=SPEC, nargs=-1, required=True)
@click.option("--show", metavar="ID", help="Print the exact prompts for this item.")
@asking("offline", "max_calls", "concurrency", "send_outside_files", "out")
def command(specs: tuple[Path, ...], show: str | None, **options: Any) -> None:
    """List a spec's mistakes, and what a run would cost.

    Makes no call and changes no file.
    """
    from judgecal.workflows.check import check

    mistakes: list[Problem] = []
    for spec in specs:
        try:
            say("\n".join(check(job(spec, **options), show)))
        except Mistake as mistake:
            mistakes += mistake.problems
    if mistakes:
        raise Mistake(*mistakes)
