"""Conversations written as text: "Customer: ... Agent: ..."."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.turns import SPEAKER_WORDS, Role, Turn, turn_of

_WORDS = ("system", "user", "human", "assistant", "tool", *SPEAKER_WORDS)
_CAPITALISED = "|".join(["AI", *map(str.title, _WORDS), *map(str.upper, _WORDS)])
_TIME = r"(?:[\[(]?[0-9][0-9:./ T-]{3,24}(?:[AP]M)?[\])]?[ -]{0,3})?"  # [10:02]
_ASIDE = r"(?: ?\([^()\n]{1,40}\))?"  # as in "Agent (Sam):"
_AT_LINE_START = re.compile(
    rf"^[ \t]{{0,8}}{_TIME}(?P<bold>\*\*)?(?P<speaker>{_CAPITALISED}){_ASIDE}"
    r"(?(bold)(?:\*\*:|:\*\*)| ?:)",
    re.IGNORECASE | re.MULTILINE,
)
_WITHIN_A_LINE = re.compile(rf"(?<!\S)(?P<speaker>{_CAPITALISED}){_ASIDE}:")


class LocatedTurn(NamedTuple):
    """A turn, and where its words stand in the transcript."""

    turn: Turn
    start: int
    end: int


def locate_turns(text: str) -> list[LocatedTurn] | None:
    """The turns of a text in which both sides speak. What precedes them is SYSTEM's."""
    located = _split(text, _AT_LINE_START)
    if not _has_both_sides(located) and _WITHIN_A_LINE.match(text.lstrip()):
        located = _split(text, _WITHIN_A_LINE)
    if _has_both_sides(located):
        return located
    return None


def read_line(text: str) -> Turn | None:
    """The one turn in a text that starts with its speaker."""
    label = _AT_LINE_START.match(text)
    if label is None or (turn := turn_of(label["speaker"])) is None:
        return None
    return replace(turn, text=text[label.end() :].strip())


def _has_both_sides(located: list[LocatedTurn]) -> bool:
    roles = {each.turn.role for each in located}
    return Role.USER in roles and Role.ASSISTANT in roles


def _split(text: str, labels: re.Pattern[str]) -> list[LocatedTurn]:
    located = []
    speaker = Turn(Role.SYSTEM)
    start = 0
    for label in labels.finditer(text):
        if next_speaker := turn_of(label["speaker"]):
            located.append(_located(speaker, text, start=start, end=label.start()))
            speaker = next_speaker
            start = label.end()
    located.append(_located(speaker, text, start=start, end=len(text)))
    if not located[0].turn.text:
        del located[0]
    return located


def _located(speaker: Turn, text: str, *, start: int, end: int) -> LocatedTurn:
    words = text[start:end].strip()
    start = text.index(words, start)
    return LocatedTurn(
        replace(speaker, text=words), start=start, end=start + len(words)
    )
