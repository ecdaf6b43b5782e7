"""Building values from YAML as its author typed it.

Every scalar stays text, and every key remembers its line. Whatever YAML would change
or drop without a word is noted: as a slip, which stops the job, or as a doubt, which
is a warning.
"""

import re
from typing import Any, NamedTuple

import yaml
from msgspec import Struct

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.text import excerpt
from judgecal.files.literals import MapWithLiterals, SeqWithLiterals
from judgecal.files.located import TOO_DEEP, Map, Seq

NO_BREAK_SPACE = "\xa0"
BACKSLASH_PROBLEM = (
    "inside double quotes, YAML reads \\ as the start of a code. Use single quotes."
)
QUOTING_FIX = "Put the whole text in single quotes, or on the next line after a |."

_MERGE_KEY = "<<"
_STANDARD_TAG = "tag:yaml.org"
# A Windows path whose backslash starts a valid escape, as in C:\temp.
_ESCAPE_IN_A_PATH = re.compile(r"\b[A-Za-z]:\\[abefrtv0N_LP]|\b[A-Z]:\\n[a-z]")
# A # that was hardly meant to start a comment, as in "issue #42".
_HASH_IN_TEXT = re.compile(r" #[^\s#]| +#\d")
_THRESHOLD = re.compile(r"at (least|most) ", re.IGNORECASE)
_EXCERPT_LENGTH = 30


class _Anchored(NamedTuple):
    """A value that has an `&anchor`, and the size that each `*alias` of it adds."""

    value: Any
    values: int
    characters: int


_NO_ANCHOR = _Anchored(value="", values=1, characters=0)


class _OpenContainer(Struct):
    """A mapping or list that is still being read."""

    value: Any
    start_event: Any
    values_before: int
    characters_before: int
    key: str | None = None  # in a mapping, the key that waits for its value
    key_line: int = 0
    merged: list[MapWithLiterals] = []  # the mappings that `<<` brings in


class TreeBuilder:
    """Turns the parser's events into text, `Map`s and `Seq`s."""

    def __init__(self, file: str, lines: list[str]) -> None:
        self.slips: list[tuple[Place, str]] = []
        self.doubts: list[tuple[Place, str]] = []
        self._file = file
        self._lines = lines
        self._document: Any = None
        self._stack: list[_OpenContainer] = []
        self._anchors: dict[str, _Anchored] = {}
        self._unused_anchors: dict[str, Place] = {}
        # The size so far, with aliases written out.
        self._values = 0
        self._characters = 0

    @property
    def is_inside_brackets(self) -> bool:
        """Whether a [ or a { is open at the point that reading has reached."""
        return any(container.start_event.flow_style for container in self._stack)

    def build(self) -> Any:
        """Read the lines. The result is None if they hold nothing."""
        for event in yaml.parse("\n".join(self._lines), Loader=yaml.CBaseLoader):
            if isinstance(event, yaml.ScalarEvent):
                self._read_scalar(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._open_container(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._close_container(event)
            elif isinstance(event, yaml.AliasEvent):
                self._read_alias(event)

        # With no alias, "&co Ltd" was meant as text.
        for anchor, place in self._unused_anchors.items():
            problem = f"YAML would drop '&{anchor}' from this text. {QUOTING_FIX}"
            self.slips.append((place, problem))
        return self._document

    def _place(self, event: Any) -> Place:
        return Place(self._file, event.start_mark.line + 1)

    def _add_slip(self, event: Any, problem: str) -> None:
        self.slips.append((self._place(event), problem))

    def _read_scalar(self, event: Any) -> None:
        text = event.value
        self._values += 1
        self._characters += len(text)
        if event.anchor:
            anchored = _Anchored(text, values=1, characters=len(text))
            self._anchors[event.anchor] = anchored
            self._unused_anchors[event.anchor] = self._place(event)
        if event.tag and not event.tag.startswith(_STANDARD_TAG):
            self._add_slip(
                event, f"YAML would drop '{event.tag}' from this text. {QUOTING_FIX}"
            )

        last_line = ""
        if event.end_mark.line < len(self._lines):
            last_line = self._lines[event.end_mark.line]
        if not event.style:  # text without quotes
            if text.startswith(NO_BREAK_SPACE) and event.start_mark.column == 0:
                raise _unreadable(event, "indented with no-break spaces")
            if "#" in last_line:
                self._check_comment(event, last_line)
        elif event.style == '"' and _ESCAPE_IN_A_PATH.search(last_line):
            self._add_slip(event, BACKSLASH_PROBLEM)
        self._mark_if_unquoted(event)
        self._add(text, event)

    def _mark_if_unquoted(self, event: Any) -> None:
        """Tell the open container if its next value stands without quotes."""
        if event.style or event.tag or not self._stack:
            return
        parent = self._stack[-1]
        if parent.key is not None:
            parent.value.mark(parent.key, event.value)
        elif isinstance(parent.value, SeqWithLiterals):
            parent.value.mark(len(parent.value), event.value)

    def _check_comment(self, event: Any, line: str) -> None:
        """Note a comment after unquoted text, if it may have been part of the text."""
        place = Place(self._file, event.end_mark.line + 1)
        rest = line[event.end_mark.column :]
        comment = excerpt(rest, _EXCERPT_LENGTH)
        is_prose = " " in event.value and not _THRESHOLD.match(event.value)
        if _HASH_IN_TEXT.match(rest):
            problem = (
                f"YAML would cut this text at the #, dropping '{comment}'."
                f" {QUOTING_FIX}"
            )
            self.slips.append((place, problem))
        elif rest.startswith(" #") and is_prose:
            doubt = (
                f"'{comment}' was read as a comment. If it is part of the text, put"
                " the text in quotes; if not, put two spaces before the #."
            )
            self.doubts.append((place, doubt))

    def _open_container(self, event: Any) -> None:
        if self._stack:
            parent = self._stack[-1]
            if isinstance(parent.value, Map) and parent.key is None:
                raise _unreadable(event, "a key is not plain text")
        if len(self._stack) >= limits.NESTING:
            raise Mistake.at(self._place(event), TOO_DEEP)

        is_mapping = isinstance(event, yaml.MappingStartEvent)
        kind = MapWithLiterals if is_mapping else SeqWithLiterals
        container = _OpenContainer(
            value=kind(self._place(event)),
            start_event=event,
            values_before=self._values,
            characters_before=self._characters,
        )
        self._stack.append(container)
        self._values += 1

    def _close_container(self, end_event: Any) -> None:
        container = self._stack.pop()
        value = container.value
        start_event = container.start_event

        start = start_event.start_mark
        end = end_event.end_mark
        if start_event.flow_style and start.line == end.line:
            value.source_text = self._lines[start.line][start.column : end.column]
        for defaults in container.merged:
            _add_missing_keys(value, defaults=defaults)
        if start_event.anchor:
            self._anchors[start_event.anchor] = _Anchored(
                value,
                values=self._values - container.values_before,
                characters=self._characters - container.characters_before,
            )
        self._add(value, start_event)

    def _read_alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            self._add_slip(
                event,
                f"YAML reads '*{event.anchor}' as a link to nothing. {QUOTING_FIX}",
            )
        anchored = self._anchors.get(event.anchor, _NO_ANCHOR)
        self._unused_anchors.pop(event.anchor, None)

        self._values += anchored.values
        self._characters += anchored.characters
        if (
            self._values > limits.YAML_VALUES
            or self._characters > limits.YAML_CHARACTERS
        ):
            raise Mistake.at(
                self._place(event),
                "with its * aliases written out, this file is past the limit of"
                f" {limits.YAML_VALUES:,} values or {limits.YAML_CHARACTERS:,}"
                " characters. Use fewer aliases.",
            )
        self._add(anchored.value, event)

    def _add(self, value: Any, event: Any) -> None:
        """Put a finished value into the container that is open."""
        if not self._stack:
            self._add_document(value, event)
            return
        parent = self._stack[-1]
        if parent.key is not None:
            self._add_under_key(parent, parent.key, value)
            parent.key = None
        elif isinstance(parent.value, Seq):
            parent.value.lines[len(parent.value)] = event.start_mark.line + 1
            parent.value.append(value)
        else:
            # A key that is not text can only be the *alias of a container.
            parent.key = value if isinstance(value, str) else "*"
            parent.key_line = event.start_mark.line + 1

    def _add_under_key(self, parent: _OpenContainer, key: str, value: Any) -> None:
        mapping = parent.value
        if key == _MERGE_KEY and isinstance(value, MapWithLiterals):
            parent.merged.append(value)
        elif key == _MERGE_KEY and isinstance(value, Seq):
            parent.merged.extend(
                entry for entry in value if isinstance(entry, MapWithLiterals)
            )
        elif key in mapping:
            problem = (
                f"'{key}' is repeated; it is already on line {mapping.lines[key]}."
                " Remove or rename one."
            )
            self.slips.append((Place(self._file, parent.key_line), problem))
        else:
            mapping[key] = value
            mapping.lines[key] = parent.key_line

    def _add_document(self, value: Any, event: Any) -> None:
        if not value:
            return
        if self._document is None:
            self._document = value
            return
        self._add_slip(event, "a second document starts here. Remove the --- above it.")
        if isinstance(self._document, Map) and isinstance(value, Map):
            # Read on as if the --- were gone.
            self._document.update(value)
            self._document.lines.update(value.lines)


def _add_missing_keys(mapping: MapWithLiterals, *, defaults: MapWithLiterals) -> None:
    for key, value in defaults.items():
        if key not in mapping:
            mapping[key] = value
            mapping.lines[key] = defaults.lines[key]
            if key in defaults.literals:
                mapping.literals[key] = defaults.literals[key]


def _unreadable(event: Any, reason: str) -> yaml.MarkedYAMLError:
    """An error like the parser's own, so that the line is repaired in the same way."""
    return yaml.MarkedYAMLError(problem=reason, problem_mark=event.start_mark)
