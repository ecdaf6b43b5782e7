from pathlib import Path

import click

from judgecal.cli.console import say
from judgecal.cli.options import PATH


@click.command("history")
@click.argument("spec", type=PATH)
@click.option("--judge", metavar="NAME", help="Follow this judge. The default is the latest candidate.")
def command(spec: Path, judge: str | None) -> None:
    """Show agreement over time, and what changed."""
    from judgecal.jobs.history import trend

    say(trend(spec, judge))
