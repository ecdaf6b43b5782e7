"""What drafting a spec asks when a file does not settle something."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar

from judgecal.core.errors import Mistake
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.column_lists import called, headings

NONE = "none"  # as an option's value: there is no such column

MOST_CHOICES_SHOWN = 20

_Choice = TypeVar("_Choice")


class Each(StrEnum):
    """What each of several columns of people's labels is."""

    PERSON = "person"
    CRITERION = "criterion"


class Answers(NamedTuple):
    """What the user has answered beforehand, as options."""

    human: Sequence[str] = ()
    judge: Sequence[str] = ()
    agrees: Sequence[str] = ()
    disagrees: Sequence[str] = ()
    id: Sequence[str] = ()
    passing: Sequence[str] = ()
    rater: str | None = None
    criterion: str | None = None
    each: Each | None = None
    pass_if: str | None = None
    sheet: str | None = None
    rows: str | None = None


class OpenQuestion(NamedTuple):
    """A question for the user. Unanswered, it becomes a line to fill in."""

    text: str
    choices: Sequence[str] = ()
    samples: Sequence[str] = ()  # for each choice, some of its values
    option: str = ""  # that answers it beforehand
    allows_several: bool = False
    none_means: str = ""  # empty if something has to be chosen
    none_option: str = ""  # how to say that, if not with the option and `NONE`

    def described_choices(self) -> list[str]:
        described = [excerpt(choice) for choice in self.choices]
        for index, samples in enumerate(self.samples):
            described[index] += f"  ({samples})"
        return described

    def lines(self) -> list[str]:
        """The question as it is put to someone who cannot answer at a terminal."""
        choices = self.described_choices()[:MOST_CHOICES_SHOWN]
        choices = choices or ["No column looks like it."]
        lines = [self.text, *(f"  {choice}" for choice in choices)]
        lines.append(f"Answer with {self.option}.")
        if self.none_means:
            none_option = self.none_option or f"{self.option} {NONE}"
            lines[-1] += f" If {self.none_means}, write {none_option}."
        return lines


# Gives the indexes of the choices made, or None when there is nobody to ask.
Ask = Callable[[OpenQuestion], list[int] | None]


def insist(ask: Ask, question: OpenQuestion, among: Sequence[_Choice]) -> list[_Choice]:
    """The answer to a question without which nothing can be drafted.

    `among` has what each of the question's choices stands for.
    """
    if not among or (chosen := ask(question)) is None:
        raise Mistake(*question.lines())
    return [among[index] for index in chosen]


def about_columns(question: OpenQuestion, columns: Sequence[Column]) -> OpenQuestion:
    samples = [column.samples for column in columns]
    return question._replace(choices=headings(columns), samples=samples)


def choose_columns(
    ask: Ask, question: OpenQuestion, columns: Sequence[Column]
) -> list[Column] | OpenQuestion:
    """The columns that the user chose, or the question if it stays open."""
    question = about_columns(question, columns)
    if not columns or (chosen := ask(question)) is None:
        return question
    return [columns[index] for index in chosen]


def settled(columns: Sequence[Column] | OpenQuestion) -> Sequence[Column]:
    """The columns, or none while the question is open."""
    if isinstance(columns, OpenQuestion):
        return ()
    return columns


def named_by(
    option: str, names: Sequence[str], columns: Sequence[Column]
) -> list[Column]:
    """The columns that an option names. Either part of `judge.tone` will do."""
    chosen = []
    for name in names:
        field = field_name(name)
        matches = called(columns, [name])
        if not matches:
            matches = [column for column in columns if field in _parts(column)]
        if not matches and field != NONE:
            hint = suggest(name, headings(columns))
            problem = f"there is no column called '{excerpt(name)}'."
            raise Mistake(f"{option}: {problem} {hint}")
        chosen += matches
    return list(dict.fromkeys(chosen))


def _parts(column: Column) -> list[str]:
    if not column.metric or column.mentions(words.REASON):
        return []
    stem = column.heading.removesuffix(f".{column.metric}")
    return [field_name(stem), field_name(column.metric)]
