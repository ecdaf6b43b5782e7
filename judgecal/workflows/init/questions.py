"""What drafting a spec asks when a file does not settle something."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from judgecal.workflows.init.column import Column, headings


class OpenQuestion(NamedTuple):
    """A question for the user. Unanswered, it becomes a line to fill in."""

    text: str
    choices: Sequence[str]
    allows_several: bool = False
    none_means: str = ""  # empty if something has to be chosen


# Gives the indexes of the choices made, or None when there is nobody to ask.
Ask = Callable[[OpenQuestion], list[int] | None]


def choose_columns(
    ask: Ask,
    text: str,
    columns: Sequence[Column],
    *,
    allows_several: bool = False,
    none_means: str = "",
) -> list[Column] | OpenQuestion:
    """The columns that the user chose, or the question if it stays open."""
    question = OpenQuestion(
        text=text,
        choices=headings(columns),
        allows_several=allows_several,
        none_means=none_means,
    )
    if not columns:
        return question
    chosen = ask(question)
    if chosen is None:
        return question
    return [columns[index] for index in chosen]


def settled(columns: Sequence[Column] | OpenQuestion) -> Sequence[Column]:
    """The columns, or none while the question is open."""
    if isinstance(columns, OpenQuestion):
        return ()
    return columns
