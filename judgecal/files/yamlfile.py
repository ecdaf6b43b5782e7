"""Reading a YAML file past its slips, so that all of them are explained at once."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import shown
from judgecal.core.text import excerpt
from judgecal.files.located import TOO_DEEP
from judgecal.files.opening import check_file, read_text
from judgecal.files.yamltree import BACKSLASH, QUOTE, Builder

_MOST_SLIPS = 20
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_KEY_AND_VALUE = re.compile(r"(\s*(?:- +)*(?:[\w .\-]+: +)?)(\S.*)")
_KEY_ONLY = re.compile(r"[\s\-]*[\w .\-]+:\s*")


def _stands_alone(value: str) -> bool:
    try:
        Builder("", [f"key: {value}"]).build()
    except (yaml.YAMLError, Mistake):
        return False
    return True


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))


def _without_tabs(lines: list[str], number: int) -> str:
    """The line, indented as the lines around it suggest."""
    text = lines[number].strip()
    above = next((line for line in reversed(lines[:number]) if line.strip()), "")
    below = next((line for line in lines[number + 1 :] if line.strip()), "")
    if above.rstrip().endswith((":", "|", ">")):
        depth = _depth(above) + 2
    elif text.endswith(":") and below.startswith(" "):
        depth = _depth(below) - 2
    else:
        depth = _depth(above) - 2 * text.startswith("- ")
    return " " * depth + text


def _mend(lines: list[str], number: int) -> str | None:
    """If a line holds a familiar slip, mend it so that reading can go on, and explain the slip."""
    line = lines[number]
    if "\t" in line[: len(line) - len(line.lstrip())]:
        if sum(other.startswith("\t") for other in lines) > 2:
            lines[:] = [
                re.sub(r"^\t+", lambda tabs: tabs[0].expandtabs(2), other)
                for other in lines
            ]
            lines[number] = line.expandtabs(2)
            return (
                "this line and others are indented with tabs, which YAML does not"
                " allow. Use spaces."
            )
        lines[number] = _without_tabs(lines, number)
        return (
            "this line is indented with a tab, which YAML does not allow. Use spaces."
        )
    if re.match(r"[ \-]*(\w+:)?\xa0", line):
        lines[:] = [other.replace("\xa0", " ") for other in lines]
        return (
            "this line has a no-break space, as text copied from a web page may. Type"
            " an ordinary space."
        )
    if line.startswith("```"):
        lines[:] = ["" if other.startswith("```") else other for other in lines]
        return (
            "``` marks code in a chat and is not YAML. Delete this line, and any other"
            " like it."
        )
    if re.fullmatch(r" *\w+", line) and _depth(
        "".join(lines[number + 1 : number + 2])
    ) > _depth(line):
        lines[number] += ":"
        return f"a colon is missing. Write '{excerpt(lines[number])}'."
    if glued := re.fullmatch(r"([\s\-]*\w+:)((?!//)\S.*)", line):
        lines[number] = f"{glued[1]} {glued[2]}"
        return f"a space is missing after the colon. Write '{excerpt(lines[number])}'."
    parts = _KEY_AND_VALUE.fullmatch(line)
    if not parts or _KEY_ONLY.fullmatch(line) or _stands_alone(parts[2]):
        return None
    value = parts[2]
    if re.fullmatch(r"\[[^\]]*|\{[^{%][^}]*", value):
        return None  # a list may go on over several lines
    lines[number] = parts[1] + json.dumps(value, ensure_ascii=False)
    if re.match(r"[<>]=? *[\d.]", value):
        lines[number] = parts[1] + value.lstrip("<>= ")
        return (
            f"YAML cannot read '{excerpt(value)}'. Write 'at least' or 'at most' in"
            " place of the sign."
        )
    if value[0] == '"' and "\\" in value:
        return BACKSLASH
    if value[0] in "\"'":
        return (
            "the quotes in this text do not pair up. Put the text on the next line,"
            " after a |."
        )
    if value[0].isalnum():
        return f"YAML reads the colon in this text as the start of another key. {QUOTE}"
    return (
        f"YAML gives a meaning to the {'{{' if value.startswith('{{') else value[0]}"
        f" that starts this text. {QUOTE}"
    )


def parse_yaml(text: str, file: str, problems: Problems) -> Any:
    """Read YAML, adding every slip to `problems`. Raises only when reading cannot go on."""
    lines = _LINE_BREAK.split(text)
    for _ in range(_MOST_SLIPS):
        builder = Builder(file, lines)
        try:
            document = builder.build()
        except yaml.MarkedYAMLError as error:
            marks = [
                mark.line for mark in (error.problem_mark, error.context_mark) if mark
            ]
            if "nesting" in (
                error.problem or ""
            ):  # the parser looks ahead, and meets its own limit first
                problems.add(Place(file, marks[0] + 1), TOO_DEEP)
                break
            suspects = [
                min(line, len(lines) - 1) for line in (*marks, max(0, marks[0] - 1))
            ]
            slip = next(
                ((line, slip) for line in suspects if (slip := _mend(lines, line))),
                None,
            )
            unclosed = re.search("flow|quoted", error.context or "")
            advice = (
                "Close each bracket and quote."
                if unclosed
                else "Line it up with the lines around it."
            )
            line, problem = slip or (
                suspects[1 if unclosed else 0],
                f"YAML cannot read this line. {advice}",
            )
            problems.add(Place(file, line + 1), problem)
            if slip:
                continue
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n")
            problems.add(
                Place(file, line + 1),
                "this line holds an invisible control character. Retype it.",
            )
        else:
            for place, problem in builder.slips:
                problems.add(place, problem)
            for place, doubt in builder.doubts:
                problems.warn(place, doubt)
            return document
        break
    raise problems.as_mistake()


def read_yaml(path: Path, problems: Problems) -> Any:
    check_file(path, limits.YAML_BYTES)
    return parse_yaml(read_text(path), shown(path), problems)
