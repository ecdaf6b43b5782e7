"""Adds a judge to a spec file, leaving every other character as the author typed it."""

import json
from pathlib import Path
from typing import Any

import yaml

from judgecal.errors import Mistake, Problems
from judgecal.project import replace_file, shown
from judgecal.spec.yamlfile import parse_yaml, read_yaml


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines after a |, and lists on one line, as a person would."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value))


def as_yaml(name: str, entry: dict[str, Any]) -> str:
    return yaml.dump({name: entry}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)


def entry_of(path: Path, judge: str) -> dict[str, Any]:
    """A judge's keys as they are written."""
    entry = read_yaml(path, Problems())["judges"][judge]
    return dict(_plain(entry)) if isinstance(entry, dict) else {}


def _end_of_judges(text: str) -> tuple[Any, Any]:
    """The event that opens the `judges` block, and the mark at which its last value ends."""
    depth, opening, end = 0, None, None
    keys: list[str | None] = []  # and their values, by turns
    for event in yaml.parse(text, Loader=yaml.BaseLoader):
        closes = isinstance(event, yaml.CollectionEndEvent)
        if depth == 1 and not closes:
            if len(keys) % 2 and keys[-1] == "judges":
                opening = event
            keys.append(getattr(event, "value", None))
        depth += isinstance(event, yaml.CollectionStartEvent) - closes
        if opening and depth == 1:
            break
        if opening and event.start_mark and event.end_mark and event.end_mark.index > event.start_mark.index:
            end = event.end_mark
    return opening, end


def _inserted(text: str, name: str, entry: dict[str, Any]) -> str:
    opening, end = _end_of_judges(text)
    if opening.flow_style:
        return (
            f"{text[: end.index]}, {json.dumps({name: entry}, ensure_ascii=False)[1:-1]}{text[end.index :]}"
        )
    last = len(text[: end.index].rstrip())
    at = text.find("\n", last) + 1 or len(text)
    lines = [
        " " * opening.start_mark.column + line if line else "" for line in as_yaml(name, entry).split("\n")
    ]
    start = [] if text[:at].endswith("\n") else [""]
    return text[:at] + ("\r\n" if "\r\n" in text else "\n").join(start + lines) + text[at:]


def add_judge(path: Path, name: str, entry: dict[str, Any]) -> bool:
    """Returns whether the new judge, being the last, is now the candidate."""

    def meaning(text: str) -> Any:
        return _plain(parse_yaml(text.removeprefix("\ufeff").replace("\r\n", "\n"), shown(path), Problems()))

    text = path.read_bytes().decode()
    expected = meaning(text)
    expected["judges"][name] = entry
    try:
        amended = _inserted(text, name, entry)
        intact = meaning(amended) == expected
    except (yaml.YAMLError, Mistake):
        intact = False
    if not intact:
        raise Mistake(
            f"{shown(path)}: the judge cannot be added without disturbing this file's layout. "
            f"Paste this at the end of 'judges':\n{as_yaml(name, entry)}"
        )
    replace_file(path.resolve(), amended.encode())
    return "candidate" not in expected
