from pathlib import Path
from typing import Any

import click

from judgecal.cli.options import SPEC, asking, job
from judgecal.cli.printing import say, width


@click.command("improve")
@click.argument("spec", type=SPEC)
@click.option(
    "--apply",
    is_flag=True,
    help="Add the new judge to the spec, if it did better on the holdout.",
)
@click.option(
    "--criterion",
    metavar="NAME",
    help="Work on this criterion. The default is the weakest.",
)
@asking("out")
def command(spec: Path, apply: bool, criterion: str | None, **options: Any) -> None:
    """Propose a better judge and test it on the holdout.

    Drafts notes and examples from the dev disagreements, and tests only the best draft on the holdout.
    """
    from judgecal.report import improve_summary, sentences
    from judgecal.workflows.improve.amend import add_judge
    from judgecal.workflows.improve.search import improve

    given = job(spec, **options)
    found = improve(given, criterion)
    say(
        f"{improve_summary.render(found, width())}\n\n"
        f"{sentences.calls_made(found.calls) or ''}"
    )
    if not found.worth_adding:
        say("The spec is unchanged.")
    elif options["model"]:
        say(
            f"The spec is unchanged. To use this judge, first make {options['model']}"
            " the model in the spec."
        )
    elif apply or given.console.confirm(f"Add it to the spec as '{found.name}'?"):
        becomes_candidate = add_judge(spec, found.judge, found.name, found.entry)
        advice = (
            ""
            if becomes_candidate
            else f" To let it decide the gate, write 'candidate: {found.name}'."
        )
        say(
            f"Added '{found.name}' to the spec.{advice} Next: judgecal run"
            f" {given.project.typed}"
        )
    else:
        again = (
            "with --apply in place of --fresh" if options["fresh"] else "with --apply"
        )
        say(
            f"The spec is unchanged. To add this judge, run the same command {again};"
            " it makes no new call."
        )
