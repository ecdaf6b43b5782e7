"""Lists what was chosen for a drafted spec, for the user to check."""

from collections.abc import Iterator

from judgecal.core.labels import ScaleKind
from judgecal.core.models import SUGGESTED_MODEL
from judgecal.core.text import listing
from judgecal.workflows.init.column import quoted
from judgecal.workflows.init.guess import Guess
from judgecal.workflows.init.guess_fields import FILE_ID, FILE_SPLIT
from judgecal.workflows.init.guess_judges import JudgeColumns
from judgecal.workflows.init.guess_passing import spellings_of_yes
from judgecal.workflows.init.questions import OpenQuestion, settled
from judgecal.workflows.init.spec_text import scale_name

_UNCLEAR = "not clear"
_TITLE_WIDTH = 17


def summarise_guess(guess: Guess) -> Iterator[str]:
    """One line for each choice."""
    yield _line("People's labels", _describe_people(guess))
    for description in _describe_judges(guess):
        yield _line("Judge", description)
    yield _line("Scale", _describe_scale(guess))
    yield from _field_lines(guess)
    if guess.segments:
        yield _line("Segments", quoted(guess.segments))
    if guess.unused:
        yield _line("Not used", quoted(guess.unused))


def _line(title: str, choice: str) -> str:
    padded_title = f"{title}:".ljust(_TITLE_WIDTH)
    return f"  {padded_title}{choice}"


def _describe_people(guess: Guess) -> str:
    if isinstance(guess.people, OpenQuestion):
        return _UNCLEAR
    if not guess.is_labelled:
        return "none found"
    return quoted(guess.people)


def _describe_judges(guess: Guess) -> list[str]:
    if guess.needs_a_model:
        return [f"no verdicts found, so {SUGGESTED_MODEL} will be asked"]
    if isinstance(guess.judges, OpenQuestion):
        return [_UNCLEAR]
    descriptions = [_describe_judge(judge) for judge in guess.judges]
    if len(descriptions) > 1:
        descriptions[-1] += " (the candidate)"
    return descriptions


def _describe_judge(judge: JudgeColumns) -> str:
    description = quoted(judge.trials)
    if len(judge.trials) > 1:
        description += " as trials"
    if judge.reasons:
        description += f", with reasons in {quoted(judge.reasons)}"
    return description


def _describe_scale(guess: Guess) -> str:
    if isinstance(guess.grading, OpenQuestion):
        return _UNCLEAR
    scale, passing = guess.grading
    if scale.kind is ScaleKind.CATEGORIES:
        description = listing(scale.labels, "or")
    else:
        description = scale_name(scale)

    if scale.kind is ScaleKind.PASS_FAIL:
        # Under a name such as "Escalate?", yes could mean either.
        passing = spellings_of_yes(settled(guess.people))
    if isinstance(passing, OpenQuestion):
        description += "; it is not clear which is the pass"
    elif passing:
        description += f"; {listing(passing)} counts as a pass"

    if scale.ordered:
        description += " (widen it if other scores were allowed)"
    return description


def _field_lines(guess: Guess) -> Iterator[str]:
    if "id" not in guess.fields:
        choice = "no column has one for each row, so rows are known by their text"
        yield _line("Id", choice)
    for field, column in guess.fields.items():
        if field in (FILE_ID, FILE_SPLIT):
            continue  # these are only renamed, to keep them out of the way
        title = field.replace("_", " ").capitalize()
        if isinstance(column, OpenQuestion):
            yield _line(title, _UNCLEAR)
        else:
            yield _line(title, quoted([column]))
