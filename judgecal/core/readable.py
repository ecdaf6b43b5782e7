"""A field as a judge or a person reads it.

Changing any text here voids users' recordings, so a test pins it.
"""

import re
from collections.abc import Sequence
from typing import Any

from judgecal.core.conversation import turns_in_structure
from judgecal.core.structure import (
    StructuredCell,
    as_json,
    may_have_structure,
    structure_of,
)
from judgecal.core.turns import Role, Turn

_MOST_WORDS_IN_A_TAG = 2
_LONGEST_TAG = 30

_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_BLANK = r"[ \t\xa0\u1680\u2000-\u200f\u202f\u205f-\u2064\u3000\ufeff]"
_ROLES = "|".join(Role)


def _heading_pattern(heading: str) -> re.Pattern[str]:
    """Matches up to the bracket of a line that could pass for such a heading."""
    return re.compile(
        rf"(?<![^{_BREAKS}])({_BLANK}*+)\[(?={_BLANK}*+{heading})", re.IGNORECASE
    )


_TURN_HEADING = _heading_pattern(
    rf"(?:{_ROLES}){_BLANK}*+(?:[\](:]|calls|result|error)"
)
_CHUNK_HEADING = _heading_pattern(rf"\d++{_BLANK}++of{_BLANK}++\d++{_BLANK}*+\]")
_BRACKETS_AS_PARENTHESES = str.maketrans("[]", "()")


def _section(heading: str, text: str, forgery: re.Pattern[str]) -> str:
    """A text under its heading. No line of the text can pass for another heading."""
    heading = heading.translate(_BRACKETS_AS_PARENTHESES)
    if "[" in text:
        text = forgery.sub(r"\1&#91;", text)
    return f"[{heading}]\n{text}".rstrip()


def turn_text(turn: Turn) -> str:
    """What was said under its speaker, then each call with its arguments."""
    if turn.role is Role.TOOL:
        heading = "tool error" if turn.is_error else "tool result"
        if turn.name:
            heading += f" from {turn.name}"
        return _section(heading, turn.text, _TURN_HEADING)

    speaker = turn.role.value
    if turn.name:
        speaker += f" ({turn.name})"
    sections = []
    if turn.text or not turn.calls:
        sections.append(_section(speaker, turn.text, _TURN_HEADING))
    for call in turn.calls:
        heading = f"{speaker} calls {call.name or 'a tool'}"
        sections.append(_section(heading, call.arguments, _TURN_HEADING))
    return "\n\n".join(sections)


def turns_text(turns: Sequence[Turn]) -> str:
    return "\n\n".join(map(turn_text, turns))


def _is_tag(text: str) -> bool:
    """Whether an entry is so short that a line of its own sets it apart."""
    if len(text) > _LONGEST_TAG or "\n" in text:
        return False
    return len(text.split()) <= _MOST_WORDS_IN_A_TAG


def chunks_text(chunks: Sequence[str]) -> str:
    """A list of texts, in which it is clear where each one ends."""
    if len(chunks) == 1 or all(map(_is_tag, chunks)):
        return "\n".join(chunks)
    sections = []
    for number, chunk in enumerate(chunks, 1):
        sections.append(_section(f"{number} of {len(chunks)}", chunk, _CHUNK_HEADING))
    return "\n\n".join(sections)


def structure_text(structure: Any) -> str:
    """A list of texts and numbers entry by entry, and any other structure as JSON."""
    if not isinstance(structure, list):
        return as_json(structure)
    chunks = []
    for entry in structure:
        if isinstance(entry, str):
            chunks.append(entry.replace("\r\n", "\n"))
        elif isinstance(entry, list | dict | bool | None):
            return as_json(structure)
        else:
            chunks.append(as_json(entry))
    return chunks_text(chunks)


def cell_as_read(cell: str) -> str:
    """A cell with its numbers and the bounds of its entries. A text stays as it is."""
    if isinstance(cell, StructuredCell) and not cell.is_as_typed:
        return structure_text(structure_of(cell))
    return str(cell)


def structured_turns(cell: str) -> list[Turn] | None:
    """The turns in a list, a mapping or JSON. A transcript is readable as it stands."""
    if may_have_structure(cell):
        structure = structure_of(cell)
        if not isinstance(structure, str):
            return turns_in_structure(structure)
    return None


def conversation_as_read(cell: str) -> str:
    """A cell as turns, if it holds messages."""
    if turns := structured_turns(cell):
        return turns_text(turns)
    return cell_as_read(cell)
