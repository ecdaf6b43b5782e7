"""Lists what was chosen for a drafted spec, for the user to check."""

from collections.abc import Iterator

from judgecal.core.labels import ScaleKind
from judgecal.core.models import SUGGESTED_MODEL
from judgecal.core.text import excerpt, listing
from judgecal.workflows.init.column_lists import filled, quoted
from judgecal.workflows.init.guess import Guess
from judgecal.workflows.init.guess_criteria import CriterionGuess
from judgecal.workflows.init.guess_fields import FILE_ID, FILE_SPLIT
from judgecal.workflows.init.guess_passing import spellings_of_yes
from judgecal.workflows.init.guess_scale import scale_name
from judgecal.workflows.init.questions import OpenQuestion

_UNCLEAR = "not clear"
_TITLE_WIDTH = 17


def summarise_guess(guess: Guess) -> Iterator[str]:
    """One line for each choice."""
    for criterion in guess.criteria:
        if len(guess.criteria) > 1:
            yield f"On {excerpt(criterion.name)}:"
        yield _line("People's labels", _describe_people(criterion))
        yield _line("Judge", _describe_verdicts(criterion, guess))
        yield _line("Scale", _describe_scale(criterion, guess))
    if len(guess.criteria) > 1:
        yield "For all of them:"
    if guess.ignore:
        yield _line("No label", listing(guess.ignore))
    yield from _field_lines(guess)
    if guess.segments:
        yield _line("Segments", quoted(guess.segments))
    if guess.unused:
        yield _line("Not used", quoted(guess.unused))


def _line(title: str, choice: str) -> str:
    padded_title = f"{title}:".ljust(_TITLE_WIDTH)
    return f"  {padded_title}{choice}"


def _describe_people(criterion: CriterionGuess) -> str:
    people = criterion.people
    if isinstance(people, OpenQuestion):
        return _UNCLEAR
    if criterion.agreement:
        column, key = criterion.agreement
        description = f"{quoted([column])}, where yes {key} with the judge"
        if people:
            description += f", or else {quoted(people)}"
        return description
    if not filled(people):
        return "none found"
    if len(people[0].people) > 1:
        return f"{quoted(people)}, by {listing(map(excerpt, people[0].people))}"
    if len(people) > 1:
        return f"{quoted(people)}, one for each person"
    return quoted(people)


def _describe_verdicts(criterion: CriterionGuess, guess: Guess) -> str:
    verdicts = criterion.verdicts
    if isinstance(verdicts, OpenQuestion):
        return _UNCLEAR
    if not verdicts:
        return f"no verdicts found, so {SUGGESTED_MODEL} will be asked"
    description = quoted(verdicts)
    if criterion.reasons:
        description += f", with reasons in {quoted(criterion.reasons.values())}"
    if guess.is_scored(criterion.name, verdicts[-1]):
        description += "; 'pass_if' says which of its scores are a pass"
    return description


def _describe_scale(criterion: CriterionGuess, guess: Guess) -> str:
    if criterion.name not in guess.gradings:
        return _UNCLEAR
    scale, passing = guess.gradings[criterion.name]
    if scale.kind is ScaleKind.CATEGORIES:
        description = listing(scale.labels, "or")
    else:
        description = scale_name(scale)

    if scale.kind is ScaleKind.PASS_FAIL:
        # Under a name such as "Escalate?", yes could mean either.
        passing = spellings_of_yes(criterion.labels)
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
        elif isinstance(column, list):
            yield _line(title, quoted(column))
        else:
            yield _line(title, quoted([column]))
