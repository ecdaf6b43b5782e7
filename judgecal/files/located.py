"""Mappings and lists that remember where each entry was written."""

from typing import Any

from judgecal.core import limits
from judgecal.core.errors import Place

TOO_DEEP = f"this is nested past the limit of {limits.NESTING} levels. Flatten it."


class Located:
    place: Place
    lines: dict[Any, int]
    typed: str | None = None  # the source text, if it stood in brackets on one line

    def at(self, key: object) -> Place:
        return Place(self.place.file, self.lines.get(key, self.place.line))


class Map(dict[str, Any], Located):
    def lost(self, *keys: str) -> bool:
        """Whether one of these keys was written, but taken out as a mistake that is already reported."""
        return any(key in self.lines and key not in self for key in keys)


class Seq(list[Any], Located):
    pass


def located(kind: type[Map] | type[Seq], place: Place) -> Any:
    container = kind()
    container.place, container.lines = place, {}
    return container
