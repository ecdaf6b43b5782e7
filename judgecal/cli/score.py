"""`judgecal score`."""

from pathlib import Path
from typing import Any

import click

import judgecal
from judgecal.cli import parameters
from judgecal.cli.command import ExitCode
from judgecal.cli.printing import Terminal, say, width
from judgecal.cli.reporting import ScoreCommand
from judgecal.core.paths import display_path
from judgecal.core.text import listing


def _share(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> float | None:
    from judgecal.core.shares import parse_share

    if text is None:
        return None
    share = parse_share(text)
    if share is None or not 0 <= share <= 1:
        raise click.BadParameter(f"'{text}' is not a share. Write it like 90% or 0.9")
    return share


@click.command("score", cls=ScoreCommand)
@click.argument("spec", type=parameters.SPEC)
@click.argument("file", type=parameters.PATH)
@parameters.SHEET
@click.option(
    "--min-pass-rate",
    metavar="SHARE",
    callback=_share,
    help="Exit 1 if the corrected pass rate is below this, such as 90%.",
)
@click.option(
    "--random-sample",
    is_flag=True,
    help="The labelled items were drawn at random from these same answers.",
)
@click.option(
    "--anyway",
    is_flag=True,
    help="Score even if the judge is not READY. Every output will say so.",
)
@click.option(
    "--format",
    type=click.Choice(["csv", "xlsx"]),
    help="How to write the rows. The default is xlsx for a workbook, else csv.",
)
@parameters.asking()
def command(spec: Path, file: Path, **given: Any) -> None:
    """Grade new answers with the calibrated judge.

    Gives their pass rate, corrected for the judge's known errors, and your rows with a
    verdict added.
    """
    from judgecal.report import provenance, score_summary

    scores = judgecal.score(spec, file, console=Terminal(), write_reports=True, **given)
    say(score_summary.for_terminal(scores, width()))
    say("")
    if calls := provenance.calls_made(scores.calls):
        say(calls)
    if scores.results:
        say(f"Wrote {listing(map(display_path, scores.files))}")
    else:
        say("To score them regardless, add --anyway.")
    if not scores.passed:
        raise click.exceptions.Exit(ExitCode.NOT_READY)
