"""Mappings and lists that remember where each entry was written."""

from typing import Any

from judgecal.core import limits
from judgecal.core.errors import Place

TOO_DEEP = f"this is nested past the limit of {limits.NESTING} levels. Flatten it."


class Located:
    """A container that knows its own place, and the line of each entry."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.lines: dict[Any, int] = {}  # by key, or by index in a list
        self.source_text: str | None = None  # if it stood in brackets on one line

    def place_of(self, key: object) -> Place:
        """The place of an entry, or of the container if it has no such entry."""
        line = self.lines.get(key, self.place.line)
        return Place(self.place.file, line)


class Map(Located, dict[str, Any]):
    """A YAML mapping."""

    def was_rejected(self, *keys: str) -> bool:
        """Whether one of these keys was written, but taken out as a mistake.

        That mistake is already reported, so the key's absence needs no second message.
        """
        return any(key in self.lines and key not in self for key in keys)


class Seq(Located, list[Any]):
    """A YAML list."""
