"""Reads one chat message, in the shape of any of the usual APIs."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from judgecal.core.message_parts import (
    Part,
    Record,
    first_of,
    is_roleless_item,
    read_call,
    read_parts,
    read_result,
    read_roleless_item,
    word_under,
)
from judgecal.core.structure import structure_of
from judgecal.core.transcripts import read_line
from judgecal.core.turns import Role, ToolCall, Turn, turn_of

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender", "type")
_CONTENT_KEYS = ("content", "parts", "value", "text", "message")
_CALL_LISTS = ("tool_calls", "invalid_tool_calls")
_SAYING_KEYS = (*_CONTENT_KEYS, "refusal", "tool_calls", "function_call")


def read_message(message: Any) -> list[Turn] | None:
    """The turns in one message, or None if it is no message."""
    if isinstance(message, str):
        turn = read_line(message)
        return [turn] if turn else None
    if isinstance(message, list):
        return _read_pair(message)
    if not isinstance(message, dict):
        return None

    message = _unwrapped(message)
    if "role" not in message and is_roleless_item(message):
        return _turns_from(Turn(Role.ASSISTANT), read_roleless_item(message))
    if message.get("from") == "function_call":  # ShareGPT
        return [Turn(Role.ASSISTANT, calls=tuple(_read_calls(message.get("value"))))]
    speaker = _speaker_of(message)
    says_nothing = message.keys().isdisjoint(_SAYING_KEYS)
    if speaker is None or (says_nothing and message.keys() != {"role"}):
        return None
    return _read_spoken(message, speaker)


def _read_pair(pair: Sequence[Any]) -> list[Turn] | None:
    """LangChain's short form, ["human", "Hello"]."""
    match pair:
        case [str(role), str(content)]:
            return read_message({"role": role, "content": content})
    return None


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """A message without the wrapping that LangChain stores it in."""
    match message:
        case {"lc": _, "id": [*_, str(class_name)], "kwargs": dict(inner)}:
            role = class_name.removesuffix("Chunk").removesuffix("Message")
            return {"role": role, **inner}
        case {"type": str(kind), "data": dict(inner)} if "content" in inner:
            return {**inner, "type": kind}
    return message


def _speaker_of(message: Record) -> Turn | None:
    """An empty turn of the message's speaker."""
    for key in _SPEAKER_KEYS:
        word = word_under(message, key).removesuffix("MessageChunk")
        if speaker := turn_of(word):
            return replace(speaker, name=word_under(message, "name") or speaker.name)
    return None


def _read_spoken(message: Record, speaker: Turn) -> list[Turn]:
    parts = read_parts(first_of(message, _CONTENT_KEYS))
    if speaker.role is Role.TOOL and not any(isinstance(part, Turn) for part in parts):
        return [read_result(message)]
    parts += read_parts(message.get("refusal"))
    if message.get("audio"):
        parts += read_parts({"type": "audio", "data": message["audio"]})
    # LangChain repeats a call that is also among the parts.
    known_ids = {part.id for part in parts if isinstance(part, ToolCall) and part.id}
    parts += [call for call in _calls_in(message) if call.id not in known_ids]
    return _turns_from(speaker, parts)


def _read_calls(listed: Any) -> list[ToolCall]:
    """One call or a list of them, either of which may be JSON text."""
    if isinstance(listed, str):
        listed = structure_of(listed)
    if isinstance(listed, list):
        return [read_call(call) for call in listed]
    if listed:
        return [read_call(listed)]
    return []


def _calls_in(message: Record) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for key in (*_CALL_LISTS, "function_call"):
        calls += _read_calls(message.get(key))
    extras = message.get("additional_kwargs")
    if not calls and isinstance(extras, dict):
        return _calls_in(extras)
    return calls


def _turns_from(speaker: Turn, parts: Sequence[Part]) -> list[Turn]:
    """A turn for each tool result, and one for each run of other parts."""
    turns = []
    run: list[Part] = []
    for part in parts:
        if not isinstance(part, Turn):
            run.append(part)
            continue
        if run:
            turns.append(_spoken_turn(speaker, run))
        turns.append(part)
        run = []
    if run or not turns:
        turns.append(_spoken_turn(speaker, run))
    return turns


def _spoken_turn(speaker: Turn, parts: Sequence[Part]) -> Turn:
    texts = [part for part in parts if isinstance(part, str) and part]
    calls = [part for part in parts if isinstance(part, ToolCall)]
    return replace(speaker, text="\n\n".join(texts), calls=tuple(calls))
