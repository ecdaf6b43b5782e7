"""Adds a judge to a spec file, leaving every other character as the author typed it."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.outputs import replace_file
from judgecal.files.yamlfile import parse_yaml, read_yaml

_NEVER_WRAP = 10**6  # a width, in characters


class _Dumper(yaml.SafeDumper):
    """Writes as a person would: several lines after a |, and a list on one line."""

    def represent_scalar(
        self, tag: str, value: Any, style: str | None = None
    ) -> yaml.ScalarNode:
        if "\n" in value:
            style = "|"
        return super().represent_scalar(tag, value, style)

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


class _JudgePosition(NamedTuple):
    """Where a judge is in a spec's text, and how the judges are laid out."""

    end: int  # the index just past its last value
    indent: int
    is_in_braces: bool


class _OpenMapping:
    """A mapping that the parser is inside, and the key that it has reached.

    Lists are tracked in the same way, but their `key` means nothing.
    """

    def __init__(self, start: Any) -> None:
        self.start = start  # the parser's event that opened it
        self.key: str | None = None
        self._is_key_next = True

    def advance(self, event: yaml.Event) -> None:
        """Take the event that starts its next key or value. These come by turns."""
        if self._is_key_next:
            self.key = event.value if isinstance(event, yaml.ScalarEvent) else None
        self._is_key_next = not self._is_key_next


def as_yaml(name: str, entry: dict[str, Any]) -> str:
    """A judge as it would be written under `judges`, without the indent."""
    return yaml.dump(
        {name: entry},
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=_NEVER_WRAP,
    )


def entry_of(path: Path, judge: str) -> dict[str, Any]:
    """A judge's keys and values as the spec writes them."""
    entry = read_yaml(path, Problems())["judges"][judge]
    if not isinstance(entry, dict):
        return {}
    return _as_plain_data(entry)


def add_judge(path: Path, after: str, name: str, entry: dict[str, Any]) -> bool:
    """Add a judge after the one it came from, so that it is compared with that one.

    Returns whether the new judge is now the candidate.
    """
    text = path.read_bytes().decode()
    expected = _parse(text, path)
    expected["judges"][name] = entry

    # The new text must mean just what the old one did, plus the new judge.
    try:
        amended = _insert_judge(text, after=after, name=name, entry=entry)
        is_intact = _parse(amended, path) == expected
    except (yaml.YAMLError, Mistake):
        is_intact = False
    if not is_intact:
        raise Mistake.at(
            Place(display_path(path)),
            "the judge cannot be added without disturbing this file's layout. Paste"
            f" this at the end of 'judges':\n{as_yaml(name, entry)}",
        )
    replace_file(path.resolve(), amended.encode())

    # Unless the spec names a candidate, it is the last judge.
    older_judges = [judge for judge in expected["judges"] if judge != name]
    return "candidate" not in expected and older_judges[-1] == after


def _parse(text: str, path: Path) -> dict[str, Any]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _as_plain_data(parse_yaml(text, display_path(path), Problems()))


def _as_plain_data(mapping: Any) -> dict[str, Any]:
    """A copy in Python's own types, without the places that the YAML reader adds."""
    plain: dict[str, Any] = json.loads(json.dumps(mapping))
    return plain


def _insert_judge(text: str, *, after: str, name: str, entry: dict[str, Any]) -> str:
    """The text with the new judge in it, or unchanged if there is no place for it."""
    position = _find_judge(text, judge=after)
    if position is None:
        return text
    if position.is_in_braces:
        in_braces = json.dumps({name: entry}, ensure_ascii=False)
        addition = ", " + in_braces.removeprefix("{").removesuffix("}")
        return text[: position.end] + addition + text[position.end :]

    # Insert below the judge's last line, so that a comment on that line stays there.
    end_of_value = len(text[: position.end].rstrip())
    rest_of_line, line_break, below = text[end_of_value:].partition("\n")
    above = text[:end_of_value] + rest_of_line + line_break

    newline = "\r\n" if "\r\n" in text else "\n"
    if not line_break:
        above += newline
    addition = _indented(as_yaml(name, entry), position.indent)
    return above + addition.replace("\n", newline) + below


def _indented(text: str, spaces: int) -> str:
    # `textwrap.indent` would also break at U+2028 and the like, inside a value.
    lines = []
    for line in text.split("\n"):
        if line:
            line = " " * spaces + line
        lines.append(line)
    return "\n".join(lines)


def _find_judge(text: str, *, judge: str) -> _JudgePosition | None:
    """Where a judge ends. None if it is not written out, as when `judges` is an alias.

    This follows the parser's events, since a parsed tree would place a value that is
    an alias where its anchor is.
    """
    position = None
    event: Any  # the stubs allow events without marks, which the parser never makes
    nesting: list[_OpenMapping] = []  # outermost first
    for event in yaml.parse(text, Loader=yaml.BaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            nesting.pop()
        elif nesting:
            nesting[-1].advance(event)

        keys = [mapping.key for mapping in nesting]
        is_in_the_judge = keys[:2] == ["judges", judge]
        # The end of an indented block has no text, and lies past any comments below.
        if is_in_the_judge and event.end_mark.index > event.start_mark.index:
            _, judges, *_ = nesting
            position = _JudgePosition(
                end=event.end_mark.index,
                indent=judges.start.start_mark.column,
                is_in_braces=judges.start.flow_style,
            )

        if isinstance(event, yaml.CollectionStartEvent):
            nesting.append(_OpenMapping(event))
    return position
