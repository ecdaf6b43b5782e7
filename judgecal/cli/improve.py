"""`judgecal improve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from judgecal.cli import parameters
from judgecal.cli.command import Command
from judgecal.cli.printing import say, width

if TYPE_CHECKING:
    from judgecal.analysis.improvement import Improvement
    from judgecal.workflows.job import Job


def _add_to_spec(job: "Job", improvement: "Improvement") -> None:
    from judgecal.workflows.improve.amend import add_judge

    name = improvement.name
    is_candidate = add_judge(
        job.project.spec, after=improvement.judge, name=name, entry=improvement.entry
    )
    sentences = [f"Added '{name}' to the spec."]
    if not is_candidate:
        sentences.append(f"To let it decide the gate, write 'candidate: {name}'.")
    sentences.append(f"Next: judgecal run {job.project.typed}")
    say(" ".join(sentences))


def _offer(job: "Job", improvement: "Improvement", *, apply: bool) -> None:
    """Add the new judge to the spec if it is worth it, and the user agrees."""
    if not improvement.worth_adding:
        say("The spec is unchanged.")
    elif model := job.overrides.model:
        say(
            f"The spec is unchanged. To use this judge, first make {model} the model in"
            " the spec."
        )
    elif apply or job.console.confirm(f"Add it to the spec as '{improvement.name}'?"):
        _add_to_spec(job, improvement)
    else:
        option = "--apply in place of --fresh" if job.options.fresh else "--apply"
        say(
            "The spec is unchanged. To add this judge, run the same command with"
            f" {option}; it makes no new call."
        )


@click.command("improve", cls=Command)
@click.argument("spec", type=parameters.SPEC)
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
@parameters.asking(without=["out"])
def command(spec: Path, apply: bool, criterion: str | None, **given: Any) -> None:
    """Propose a better judge and test it on the holdout.

    Drafts notes and examples from the dev disagreements, and tests only the best draft
    on the holdout.
    """
    from judgecal.report import improve_summary, provenance
    from judgecal.workflows.improve.search import improve

    job = parameters.job_for(spec, given)
    improvement = improve(job, criterion)
    say(improve_summary.render(improvement, width()))
    say("")
    say(provenance.calls_made(improvement.calls) or "")
    _offer(job, improvement, apply=apply)
