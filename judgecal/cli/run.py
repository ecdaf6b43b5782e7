"""`judgecal run`."""

from pathlib import Path
from typing import Any

import click

import judgecal
from judgecal.cli import parameters
from judgecal.cli.command import ExitCode
from judgecal.cli.printing import Terminal, say, width
from judgecal.cli.reporting import RunCommand
from judgecal.core.paths import display_path
from judgecal.store.project import Project


@click.command("run", cls=RunCommand)
@click.argument("spec", type=parameters.SPEC)
@parameters.asking()
@click.option(
    "--new-baseline",
    is_flag=True,
    help="Accept this result as the one that drift is measured from.",
)
@click.option(
    "--keep-labels",
    is_flag=True,
    help="You have checked that your file's labels hold for its edited answers.",
)
def command(spec: Path, **given: Any) -> None:
    """Find out whether the judge agrees with people.

    Replays the replies that are recorded and asks for the rest.
    """
    from judgecal.report import provenance, terminal

    report = judgecal.run(spec, console=Terminal(), write_reports=True, **given)
    say(terminal.render(report, width()))
    say("")
    if calls := provenance.calls(report):
        say(terminal.paragraph(calls, width()))
    page = Project(spec, given["out"]).report("html")
    say(f"Full report: {display_path(page)} (also .md and .json)")
    if not report.ready:
        raise click.exceptions.Exit(ExitCode.NOT_READY)
