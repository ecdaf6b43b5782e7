"""The turns of a conversation, whatever shape it was written in."""

from enum import StrEnum

from msgspec import Struct


class Role(StrEnum):
    """Who takes a turn."""

    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class ToolCall(Struct, frozen=True, gc=False):
    """The assistant's use of a tool."""

    name: str
    arguments: str  # as a rule, JSON
    id: str = ""  # only until its result has been found


class Turn(Struct, frozen=True, gc=False):
    """One message. Each result of a tool is a turn of its own, with the role TOOL."""

    role: Role
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    name: str = ""  # of the tool, or of a speaker who has one
    is_error: bool = False  # the tool failed
    call_id: str = ""  # only until its call has been found


# What the APIs call each role.
ROLE_WORDS = {
    "system": Role.SYSTEM,
    "developer": Role.SYSTEM,
    "user": Role.USER,
    "human": Role.USER,
    "assistant": Role.ASSISTANT,
    "ai": Role.ASSISTANT,
    "gpt": Role.ASSISTANT,
    "model": Role.ASSISTANT,
    "tool": Role.TOOL,
    "function": Role.TOOL,
    "function_response": Role.TOOL,
    "observation": Role.TOOL,
}
# What help desks call them. These are kept as the speaker's name, since one
# conversation can have both a bot and an agent.
SPEAKER_WORDS = {
    "customer": Role.USER,
    "client": Role.USER,
    "caller": Role.USER,
    "visitor": Role.USER,
    "guest": Role.USER,
    "agent": Role.ASSISTANT,
    "bot": Role.ASSISTANT,
    "chatbot": Role.ASSISTANT,
    "support": Role.ASSISTANT,
    "operator": Role.ASSISTANT,
    "advisor": Role.ASSISTANT,
}


def turn_of(speaker: str) -> Turn | None:
    """An empty turn of this speaker, if it is clear which role that is."""
    word = speaker.strip().casefold()
    if word in ROLE_WORDS:
        return Turn(ROLE_WORDS[word])
    if word in SPEAKER_WORDS:
        return Turn(SPEAKER_WORDS[word], name=speaker.strip())
    return None
