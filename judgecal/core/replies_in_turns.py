"""The assistant's own words in a conversation, which stand in for an answer."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judgecal.core.conversation import as_messages, read_turns
from judgecal.core.readable import cell_as_read, structured_turns
from judgecal.core.structure import as_json
from judgecal.core.transcripts import locate_turns
from judgecal.core.turns import Role, Turn

_REPLY_HEADING = re.compile(r"^\[assistant(?: \(.*\))?\]\n", re.MULTILINE)


def length_of_replies(conversation: str) -> int:
    """The characters that the assistant said, or all if the speakers are unknown."""
    turns = read_turns(conversation)
    if turns is None:
        return len(conversation)
    return sum(len(turn.text) for turn in turns if turn.role is Role.ASSISTANT)


def _last_reply(turns: Sequence[Turn]) -> int | None:
    """The index of the last turn in which the assistant says something."""
    for index in reversed(range(len(turns))):
        if turns[index].role is Role.ASSISTANT and turns[index].text:
            return index
    return None


def ends_with_reply(conversation: str, reply: str) -> bool:
    """Whether the last turn is the assistant's, and says just this."""
    turns = read_turns(conversation)
    if not turns or not reply.strip():
        return False
    return turns[-1].role is Role.ASSISTANT and turns[-1].text.strip() == reply.strip()


def from_last_reply(as_read: str) -> str:
    """The end of a conversation as people read it, from the assistant's last reply."""
    if headings := list(_REPLY_HEADING.finditer(as_read)):
        return as_read[headings[-1].end() :]
    located = locate_turns(as_read) or []
    index = _last_reply([each.turn for each in located])
    if index is None:
        return as_read
    return as_read[located[index].start :]


def with_last_reply_edited(conversation: str, edit: Callable[[str], str]) -> str:
    """The conversation with other words in the assistant's last reply.

    If it never replies, a reply is added. If the speakers are unknown, the whole text
    is edited.
    """
    if turns := structured_turns(conversation):
        index = _last_reply(turns)
        if index is None:
            turns.append(Turn(Role.ASSISTANT, edit("")))
        else:
            turns[index] = replace(turns[index], text=edit(turns[index].text))
        return as_json(as_messages(turns))

    text = cell_as_read(conversation)
    located = locate_turns(text) or []
    index = _last_reply([each.turn for each in located])
    if index is None:
        return edit(text)
    reply = located[index]
    return text[: reply.start] + edit(reply.turn.text) + text[reply.end :]
