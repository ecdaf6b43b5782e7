"""What drafting a spec asks when a file does not settle something."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from judgecal.workflows.init.column import Column, names


class OpenQuestion(NamedTuple):
    text: str
    choices: Sequence[str]
    several: bool = False
    none: str = ""  # what choosing nothing means, where that is allowed


Ask = Callable[
    [OpenQuestion], list[int] | None
]  # the choices made, or None when there is nobody to ask


def settled(found: Sequence[Column] | OpenQuestion) -> Sequence[Column]:
    return () if isinstance(found, OpenQuestion) else found


def choose(
    ask: Ask,
    text: str,
    columns: Sequence[Column],
    several: bool = False,
    none: str = "",
) -> list[Column] | OpenQuestion:
    """The columns that the user chose, or the question if it stays open."""
    question = OpenQuestion(text, names(columns), several, none)
    chosen = ask(question) if columns else None
    return question if chosen is None else [columns[index] for index in chosen]
