from pathlib import Path
from typing import Any

import click

from judgecal.cli.options import PATH, SHEET, SPEC, asking, job
from judgecal.cli.printing import say, width
from judgecal.cli.reporting import ScoreCommand


def _share(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    from judgecal.core.shares import parse_share

    share = None if text is None else parse_share(text)
    if text is not None and (share is None or not 0 <= share <= 1):
        raise click.BadParameter(f"'{text}' is not a share. Write it like 90% or 0.9")
    return share


@click.command("score", cls=ScoreCommand)
@click.argument("spec", type=SPEC)
@click.argument("file", type=PATH)
@SHEET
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
@asking()
def command(spec: Path, **options: Any) -> None:
    """Grade new answers with the calibrated judge.

    Gives their pass rate, corrected for the judge's known errors, and your rows with a verdict added.
    """
    from judgecal.core.paths import shown
    from judgecal.core.text import listing
    from judgecal.report import score_summary as wording
    from judgecal.report import sentences
    from judgecal.workflows.score import ScoreRequest, score_answers

    request = ScoreRequest(**{name: options.pop(name) for name in ScoreRequest._fields})
    scores, _, files = score_answers(job(spec, **options), request)
    say(wording.for_terminal(scores, width()) + "\n")
    if calls := sentences.calls_made(scores.calls):
        say(calls)
    say(
        f"Wrote {listing(map(shown, files))}"
        if scores.results
        else "To score them regardless, add --anyway."
    )
    raise click.exceptions.Exit(0 if scores.passed else 1)
