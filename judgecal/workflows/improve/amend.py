"""Adds a judge to a spec file, leaving every other character as the author typed it."""

import json
from pathlib import Path
from typing import Any

import yaml

from judgecal.core.errors import Mistake, Problems
from judgecal.core.paths import shown
from judgecal.files.outputs import replace_file
from judgecal.files.yamlfile import parse_yaml, read_yaml


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines after a |, and lists on one line, as a person would."""

    def represent_scalar(
        self, tag: str, value: Any, style: str | None = None
    ) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value))


def as_yaml(name: str, entry: dict[str, Any]) -> str:
    return yaml.dump(
        {name: entry}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6
    )


def entry_of(path: Path, judge: str) -> dict[str, Any]:
    """A judge's keys as they are written."""
    entry = read_yaml(path, Problems())["judges"][judge]
    return dict(_plain(entry)) if isinstance(entry, dict) else {}


def _end_of(text: str, judge: str) -> tuple[Any, Any]:
    """The event that opens the `judges` block, and the mark at which one judge's last value ends."""
    stack: list[
        tuple[Any, list[str | None]]
    ] = []  # each open block, with its keys and values by turns
    opening = end = None
    for event in yaml.parse(text, Loader=yaml.BaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        elif stack:
            stack[-1][1].append(getattr(event, "value", None))
        path = [seen[(len(seen) - 1) // 2 * 2] for _, seen in stack[:2] if seen]
        if path == ["judges", judge] and event.start_mark and event.end_mark:
            opening = stack[1][0]
            end = (
                event.end_mark if event.end_mark.index > event.start_mark.index else end
            )
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event, []))
    return opening, end


def _inserted(text: str, after: str, name: str, entry: dict[str, Any]) -> str:
    opening, end = _end_of(text, after)
    if opening.flow_style:
        added = json.dumps({name: entry}, ensure_ascii=False)[1:-1]
        return f"{text[: end.index]}, {added}{text[end.index :]}"
    last = len(text[: end.index].rstrip())
    at = text.find("\n", last) + 1 or len(text)
    lines = [
        " " * opening.start_mark.column + line if line else ""
        for line in as_yaml(name, entry).split("\n")
    ]
    start = [] if text[:at].endswith("\n") else [""]
    return (
        text[:at] + ("\r\n" if "\r\n" in text else "\n").join(start + lines) + text[at:]
    )


def add_judge(path: Path, after: str, name: str, entry: dict[str, Any]) -> bool:
    """Add it after the judge it came from, to be compared with that. True if it is now the candidate."""

    def meaning(text: str) -> Any:
        return _plain(
            parse_yaml(
                text.removeprefix("\ufeff").replace("\r\n", "\n"),
                shown(path),
                Problems(),
            )
        )

    text = path.read_bytes().decode()
    expected = meaning(text)
    expected["judges"][name] = entry
    try:
        amended = _inserted(text, after, name, entry)
        intact = meaning(amended) == expected
    except (
        yaml.YAMLError,
        Mistake,
        AttributeError,
    ):  # the last: `judges` is itself an alias
        intact = False
    if not intact:
        raise Mistake(
            f"{shown(path)}: the judge cannot be added without disturbing this file's"
            f" layout. Paste this at the end of 'judges':\n{as_yaml(name, entry)}"
        )
    replace_file(path.resolve(), amended.encode())
    return "candidate" not in expected and list(expected["judges"])[-2] == after
