"""`judgecal history`."""

from pathlib import Path

import click

from judgecal.cli.command import Command
from judgecal.cli.parameters import SPEC
from judgecal.cli.printing import say, width
from judgecal.store.project import Project


@click.command("history", cls=Command)
@click.argument("spec", type=SPEC)
@click.option(
    "--judge",
    metavar="NAME",
    help="Follow this judge. The default is the latest candidate.",
)
def command(spec: Path, judge: str | None) -> None:
    """Show agreement over time, and what changed."""
    from judgecal.report import terminal
    from judgecal.workflows.trend import trend

    project = Project(spec)
    if moments := trend(project, judge):
        say(terminal.history(moments, width()))
    else:
        say(f"There is no history yet. It starts with: judgecal run {project.typed}")
