"""Which entries of YAML or of a Python value were numbers, true, false or null.

Each entry is read as plain text, so that a spec's values stay as they were typed. Only
when it becomes part of a cell does it matter that 25 stood without quotes.
"""

from typing import Any

from judgecal.core.errors import Place
from judgecal.core.structure import NUMBER, Numeral, StructuredCell
from judgecal.files.located import Located, Map, Seq

_CONSTANTS = {
    "true": True,
    "True": True,
    "false": False,
    "False": False,
    "null": None,
    "~": None,
    "": None,
}


class WithLiterals(Located):
    """A container that knows which of its entries were no text."""

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.literals: dict[Any, str] = {}  # their cells, by key or by index

    def mark(self, key: object, text: str) -> None:
        """Note that an entry stood without quotes, if that made it more than text."""
        if text in _CONSTANTS:
            self.literals[key] = StructuredCell.of(_CONSTANTS[text], text=text)
        elif NUMBER.fullmatch(text):
            self.literals[key] = Numeral(text)


class MapWithLiterals(WithLiterals, Map):
    """A mapping whose numbers are marked."""


class SeqWithLiterals(WithLiterals, Seq):
    """A list whose numbers are marked."""


def literals_in(container: object) -> dict[Any, str]:
    if isinstance(container, WithLiterals):
        return container.literals
    return {}
