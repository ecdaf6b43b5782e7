from pathlib import Path
from typing import Any

import click

from judgecal.cli.console import say
from judgecal.cli.options import SPEC, asking, job
from judgecal.errors import Mistake


@click.command("check")
@click.argument("specs", metavar="SPEC...", type=SPEC, nargs=-1, required=True)
@click.option("--show", metavar="ID", help="Print the exact prompts for this item.")
@asking("offline", "max_calls", "concurrency", "send_outside_files", "out")
def command(specs: tuple[Path, ...], show: str | None, **options: Any) -> None:
    """List a spec's mistakes, and what a run would cost.

    Makes no call and changes no file.
    """
    from judgecal.jobs.check import check

    mistakes: list[str] = []
    for spec in specs:
        try:
            say("\n".join(check(job(spec, **options), show)))
        except Mistake as mistake:
            mistakes += mistake.messages
    if mistakes:
        raise Mistake(*mistakes)
