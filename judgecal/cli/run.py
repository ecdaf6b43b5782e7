from pathlib import Path
from typing import Any

import click

from judgecal.cli.options import SPEC, asking, job
from judgecal.cli.printing import say, width
from judgecal.cli.reporting import RunCommand


@click.command("run", cls=RunCommand)
@click.argument("spec", type=SPEC)
@asking()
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
def command(spec: Path, new_baseline: bool, keep_labels: bool, **options: Any) -> None:
    """Find out whether the judge agrees with people.

    Replays the replies that are recorded and asks for the rest.
    """
    from judgecal.core.paths import shown
    from judgecal.report import sentences, terminal
    from judgecal.workflows.calibrate import calibrate

    given = job(spec, **options)
    report = calibrate(given, new_baseline=new_baseline, keep_labels=keep_labels)
    say(terminal.render(report, width()) + "\n")
    if calls := sentences.calls(report):
        say(terminal.paragraph(calls, width()))
    say(f"Full report: {shown(given.project.report('html'))} (also .md and .json)")
    raise click.exceptions.Exit(0 if report.ready else 1)
