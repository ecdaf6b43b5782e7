"""Repairing the familiar slips in YAML, so that reading can go on past them.

Each repair takes a file's lines and the index of a suspect one. If that line has its
slip, it changes the lines in place and returns the message. If not, it returns None.
"""

import json
import re
from collections.abc import Iterable

import yaml

from judgecal.core.errors import Mistake
from judgecal.core.text import excerpt
from judgecal.files.yamltree import (
    BACKSLASH_PROBLEM,
    NO_BREAK_SPACE,
    QUOTING_FIX,
    TreeBuilder,
)

_INDENT = 2
_MOST_STRAY_TABS = 2  # with more lines than this, tabs are how the file is indented
_CODE_FENCE = "```"

_TAB_IN_INDENT = re.compile(r"\s*\t")
_LEADING_TABS = re.compile(r"^\t+")
_NO_BREAK_SPACE_IN_LAYOUT = re.compile(r"[ \-]*(\w+:)?\xa0")
_LONE_WORD = re.compile(r" *\w+")
_KEY_WITHOUT_SPACE = re.compile(r"(?P<key>[\s\-]*\w+:)(?P<value>(?!//)\S.*)")
_KEY_WITHOUT_VALUE = re.compile(r"[\s\-]*[\w .\-]+:\s*")
# Any indent, dashes and key, and then the value.
_LINE_WITH_VALUE = re.compile(r"(?P<start>\s*(?:- +)*(?:[\w .\-]+: +)?)(?P<value>\S.*)")
_OPEN_BRACKET = re.compile(r"\[[^\]]*|\{[^{%][^}]*")
_COMPARISON = re.compile(r"[<>]=? *[\d.]")


def repair_line(lines: list[str], index: int) -> str | None:
    """Repair the first familiar slip that a line has, and return its message."""
    for repair in (
        _repair_tabs,
        _repair_no_break_spaces,
        _repair_code_fence,
        _repair_missing_colon,
        _repair_missing_space,
        _repair_value,
    ):
        if problem := repair(lines, index):
            return problem
    return None


def _repair_tabs(lines: list[str], index: int) -> str | None:
    line = lines[index]
    if not _TAB_IN_INDENT.match(line):
        return None

    tabbed_lines = sum(other.startswith("\t") for other in lines)
    if tabbed_lines > _MOST_STRAY_TABS:
        lines[:] = map(_expand_leading_tabs, lines)
        lines[index] = line.expandtabs(_INDENT)
        return (
            "this line and others are indented with tabs, which YAML does not allow."
            " Use spaces."
        )
    lines[index] = " " * _likely_depth(lines, index) + line.strip()
    return "this line is indented with a tab, which YAML does not allow. Use spaces."


def _expand_leading_tabs(line: str) -> str:
    return _LEADING_TABS.sub(lambda tabs: tabs.group().expandtabs(_INDENT), line)


def _likely_depth(lines: list[str], index: int) -> int:
    """How far to indent a line, going by the lines around it."""
    text = lines[index].strip()
    above = _first_filled(reversed(lines[:index]))
    below = _first_filled(lines[index + 1 :])
    if above.rstrip().endswith((":", "|", ">")):
        return _depth(above) + _INDENT
    if text.endswith(":") and below.startswith(" "):
        return _depth(below) - _INDENT
    if text.startswith("- "):
        return _depth(above) - _INDENT
    return _depth(above)


def _first_filled(lines: Iterable[str]) -> str:
    return next(filter(str.strip, lines), "")


def _depth(line: str) -> int:
    """The column at which a line's text starts, past any dashes."""
    return len(line) - len(line.lstrip(" -"))


def _repair_no_break_spaces(lines: list[str], index: int) -> str | None:
    if not _NO_BREAK_SPACE_IN_LAYOUT.match(lines[index]):
        return None
    lines[:] = [line.replace(NO_BREAK_SPACE, " ") for line in lines]
    return (
        "this line has a no-break space, as text copied from a web page may. Type an"
        " ordinary space."
    )


def _repair_code_fence(lines: list[str], index: int) -> str | None:
    if not lines[index].startswith(_CODE_FENCE):
        return None
    for other_index, line in enumerate(lines):
        if line.startswith(_CODE_FENCE):
            lines[other_index] = ""
    return (
        "``` marks code in a chat and is not YAML. Delete this line, and any other"
        " like it."
    )


def _repair_missing_colon(lines: list[str], index: int) -> str | None:
    """Repair a lone word that has a block indented below it."""
    line = lines[index]
    if not _LONE_WORD.fullmatch(line) or index == len(lines) - 1:
        return None
    if _depth(lines[index + 1]) <= _depth(line):
        return None
    lines[index] = f"{line}:"
    return f"a colon is missing. Write '{excerpt(lines[index])}'."


def _repair_missing_space(lines: list[str], index: int) -> str | None:
    parts = _KEY_WITHOUT_SPACE.fullmatch(lines[index])
    if not parts:
        return None
    lines[index] = parts["key"] + " " + parts["value"]
    return f"a space is missing after the colon. Write '{excerpt(lines[index])}'."


def _repair_value(lines: list[str], index: int) -> str | None:
    """Repair a value that YAML cannot read as it stands."""
    parts = _LINE_WITH_VALUE.fullmatch(lines[index])
    if not parts or _KEY_WITHOUT_VALUE.fullmatch(lines[index]):
        return None
    value = parts["value"]
    if _is_readable(value):
        return None
    if _OPEN_BRACKET.fullmatch(value):
        return None  # a list may go on over several lines

    lines[index] = parts["start"] + json.dumps(value, ensure_ascii=False)
    if _COMPARISON.match(value):
        return (
            f"YAML cannot read '{excerpt(value)}'. Write 'at least' or 'at most' in"
            " place of the sign."
        )
    return _why_quotes_are_needed(value)


def _is_readable(value: str) -> bool:
    try:
        TreeBuilder(file="", lines=[f"key: {value}"]).build()
    except (yaml.YAMLError, Mistake):
        return False
    return True


def _why_quotes_are_needed(value: str) -> str:
    if value.startswith('"') and "\\" in value:
        return BACKSLASH_PROBLEM
    if value.startswith(('"', "'")):
        return (
            "the quotes in this text do not pair up. Put the text on the next line,"
            " after a |."
        )
    if value[0].isalnum():
        return (
            "YAML reads the colon in this text as the start of another key."
            f" {QUOTING_FIX}"
        )
    symbol = "{{" if value.startswith("{{") else value[0]
    return f"YAML gives a meaning to the {symbol} that starts this text. {QUOTING_FIX}"
