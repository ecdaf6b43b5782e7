"""YAML as its author typed it: every value stays text, and every key remembers its line."""

import re
from typing import Any

import yaml
from msgspec import Struct

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.text import excerpt
from judgecal.files.located import TOO_DEEP, Map, Seq, located

BACKSLASH = (
    "inside double quotes, YAML reads \\ as the start of a code. Use single quotes."
)
QUOTE = "Put the whole text in single quotes, or on the next line after a |."


class _Open(Struct):
    """A mapping or list still being read."""

    value: Any
    start: Any
    size_before: tuple[int, int]
    key: str | None = None
    key_line: int = 0
    merged: list[Map] = []


class Builder:
    """Turns parser events into values, noting what YAML would change or drop without a word."""

    def __init__(self, file: str, lines: list[str]) -> None:
        self.file, self.lines = file, lines
        self.slips: list[tuple[Place, str]] = []
        self.doubts: list[tuple[Place, str]] = []
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.unused: dict[str, Place] = {}
        self.values = self.characters = 0
        self.documents: list[Any] = []

    def build(self) -> Any:
        for event in yaml.parse("\n".join(self.lines), Loader=yaml.CBaseLoader):
            if isinstance(event, yaml.ScalarEvent):
                self._scalar(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._open(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._close(event)
            elif isinstance(event, yaml.AliasEvent):
                self._alias(event)
        for name, place in self.unused.items():
            self.slips.append(
                (place, f"YAML would drop '&{name}' from this text. {QUOTE}")
            )
        return next((document for document in self.documents if document), None)

    def _place(self, event: Any) -> Place:
        return Place(self.file, event.start_mark.line + 1)

    def _scalar(self, event: Any) -> None:
        self.values += 1
        self.characters += len(event.value)
        if event.anchor:
            self.anchors[event.anchor] = event.value, 1, len(event.value)
            self.unused[event.anchor] = self._place(event)
        if (
            not event.style
            and event.value.startswith("\xa0")
            and not event.start_mark.column
        ):
            raise yaml.MarkedYAMLError(
                problem="indented with no-break spaces", problem_mark=event.start_mark
            )
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            self.slips.append(
                (
                    self._place(event),
                    f"YAML would drop '{event.tag}' from this text. {QUOTE}",
                )
            )
        line = (
            self.lines[event.end_mark.line]
            if event.end_mark.line < len(self.lines)
            else ""
        )
        if not event.style and "#" in line:
            self._comment(event, line[event.end_mark.column :])
        elif event.style == '"' and re.search(
            r"\b[A-Za-z]:\\[abefrtv0N_LP]|\b[A-Z]:\\n[a-z]", line
        ):
            self.slips.append((self._place(event), BACKSLASH))
        self._add(event.value, event)

    def _comment(self, event: Any, rest: str) -> None:
        place, cut = Place(self.file, event.end_mark.line + 1), f"'{excerpt(rest, 30)}'"
        if re.match(r" #[^\s#]| +#\d", rest):
            self.slips.append(
                (place, f"YAML would cut this text at the #, dropping {cut}. {QUOTE}")
            )
        elif (
            rest.startswith(" #")
            and " " in event.value
            and not re.match(r"(?i)at (least|most) ", event.value)
        ):
            advice = (
                "If it is part of the text, put the text in quotes; if not, put two"
                " spaces before the #."
            )
            self.doubts.append((place, f"{cut} was read as a comment. {advice}"))

    def _open(self, event: Any) -> None:
        if (
            self.stack
            and isinstance(self.stack[-1].value, Map)
            and self.stack[-1].key is None
        ):
            raise yaml.MarkedYAMLError(
                problem="a key is not plain text", problem_mark=event.start_mark
            )
        if len(self.stack) >= limits.NESTING:
            raise Mistake(f"{self._place(event)}: {TOO_DEEP}")
        value = located(
            Map if isinstance(event, yaml.MappingStartEvent) else Seq,
            self._place(event),
        )
        self.stack.append(_Open(value, event, (self.values, self.characters)))
        self.values += 1

    def _close(self, event: Any) -> None:
        done = self.stack.pop()
        start, end = done.start.start_mark, event.end_mark
        if done.start.flow_style and start.line == end.line:
            done.value.typed = self.lines[start.line][start.column : end.column]
        for other in done.merged:
            for key in [key for key in other if key not in done.value]:
                done.value[key], done.value.lines[key] = other[key], other.lines[key]
        if done.start.anchor:
            values, characters = done.size_before
            self.anchors[done.start.anchor] = (
                done.value,
                self.values - values,
                self.characters - characters,
            )
        self._add(done.value, done.start)

    def _alias(self, event: Any) -> None:
        if event.anchor not in self.anchors:
            self.slips.append(
                (
                    self._place(event),
                    f"YAML reads '*{event.anchor}' as a link to nothing. {QUOTE}",
                )
            )
        value, values, characters = self.anchors.get(event.anchor, ("", 1, 0))
        self.unused.pop(event.anchor, None)
        self.values += values
        self.characters += characters
        if self.values > limits.YAML_VALUES or self.characters > limits.YAML_CHARACTERS:
            raise Mistake(
                f"{self._place(event)}: with its * aliases written out, this file is"
                f" past the limit of {limits.YAML_VALUES:,} values or"
                f" {limits.YAML_CHARACTERS:,} characters. Use fewer aliases."
            )
        self._add(value, event)

    def _add(self, value: Any, event: Any) -> None:
        line = event.start_mark.line + 1
        if not self.stack:
            if value and any(self.documents):
                self.slips.append(
                    (
                        self._place(event),
                        "a second document starts here. Remove the --- above it.",
                    )
                )
            if (
                isinstance(value, Map)
                and (first := next(filter(None, self.documents), None))
                and isinstance(first, Map)
            ):
                first.lines |= value.lines  # read on as if the --- were gone
                first |= value
            self.documents.append(value)
            return
        top = self.stack[-1]
        if isinstance(top.value, Seq):
            top.value.lines[len(top.value)] = line
            top.value.append(value)
        elif top.key is None:
            top.key, top.key_line = value if isinstance(value, str) else "*", line
        else:
            key, top.key = top.key, None
            if key == "<<" and isinstance(value, Map | Seq):
                top.merged += [
                    other
                    for other in (value if isinstance(value, Seq) else [value])
                    if isinstance(other, Map)
                ]
            elif key in top.value:
                problem = (
                    f"'{key}' is repeated; it is already on line"
                    f" {top.value.lines[key]}. Remove or rename one."
                )
                self.slips.append((Place(self.file, top.key_line), problem))
            else:
                top.value[key], top.value.lines[key] = value, top.key_line
