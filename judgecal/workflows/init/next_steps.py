"""Tells the user what is left to do once a spec is drafted."""

from collections.abc import Iterator

from judgecal.core.errors import Mistake
from judgecal.spec.load import Overrides, load_spec
from judgecal.spec.schema import FILL_IN
from judgecal.store.project import Project
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnRole
from judgecal.workflows.init.column_lists import quoted
from judgecal.workflows.init.guess import Guess
from judgecal.workflows.init.spec_text import usual_description
from judgecal.workflows.init.spec_writer import SpecWriter


def next_steps(guess: Guess, project: Project, draft: SpecWriter) -> Iterator[str]:
    """What to look at or fix in the spec, and then the commands to run."""
    if swapped := next(filter(_may_hold_swapped_verdicts, guess.unused), None):
        yield (
            f"Note: if {quoted([swapped])} has verdicts from the other order, add it"
            " to its judge as 'swapped'."
        )

    if draft.open_lines:
        yield f"Open it and replace each {FILL_IN}, as the comment above it explains:"
        for line in draft.open_lines:
            yield f"  line {line.number}: {line.key}: {FILL_IN}"
        if draft.open_questions:
            yield "\nOr delete it, and run init again with your answers."
        for question in draft.open_questions:
            yield from question.lines()
    else:
        yield from _problems_on_loading(guess, project)

    if guess.needs_a_model:
        yield (
            "The description tells the judge what to look for. Make it say what your"
            " people look for."
        )
        if description := usual_description(guess):
            yield f'For now it is: "{description}"'

    yield from _commands_to_run(guess, project)


def _may_hold_swapped_verdicts(column: Column) -> bool:
    return column.role is ColumnRole.JUDGE and column.mentions(words.SWAPPED)


def _problems_on_loading(guess: Guess, project: Project) -> Iterator[str]:
    """Load the drafted spec, and pass on its mistakes or its warnings."""
    try:
        spec = load_spec(project, Overrides(labelling=not guess.is_labelled))
    except Mistake as mistake:
        yield "Before it can run, mend this:"
        for problem in mistake.problems:
            yield f"  {problem}"
    else:
        for warning in spec.warnings:
            yield f"Note: {warning}"


def _commands_to_run(guess: Guess, project: Project) -> Iterator[str]:
    if not guess.is_labelled:
        yield ""
        yield "A judge is checked against people's labels. To add some:"
        yield f"  judgecal review {project.typed}"
    if guess.needs_a_model:
        yield ""
        yield "To see what a run will cost (it needs ANTHROPIC_API_KEY):"
        yield f"  judgecal check {project.typed}"
    yield ""
    yield "To get the verdict:"
    yield f"  judgecal run {project.typed}"
