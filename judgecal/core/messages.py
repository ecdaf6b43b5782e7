"""Reads one chat message, in the shape of any of the usual APIs."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from judgecal.core.message_keys import Holds, held_under, holding
from judgecal.core.message_parts import (
    REASONING,
    Part,
    Record,
    entries_in,
    first_of,
    is_roleless_item,
    read_attachments,
    read_call,
    read_parts,
    read_result,
    read_roleless_item,
    read_use,
    word_under,
)
from judgecal.core.transcripts import read_line
from judgecal.core.turn_context import context_turns, documents_in, shown_of
from judgecal.core.turns import Role, ToolCall, Turn, turn_of

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender", "type")
_CONTENT_KEYS = ("content", "parts", "value", "text", "message")
_SAYING_KEYS = (*_CONTENT_KEYS, "refusal", "tool_calls", "function_call")
_READ_KEYS = {*_SPEAKER_KEYS, *_SAYING_KEYS, "name", "audio"}
_READ_KEYS_OF_A_RESULT = {
    "output",
    "response",
    "result",
    "error",
    "is_error",
    "function",
    "toolName",
    "tool_name",
}
_PLAINEST_KEYS = {"role", "content"}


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
        calls = map(read_call, entries_in(message.get("value")))
        return [Turn(Role.ASSISTANT, calls=tuple(calls))]
    speaker = _speaker_of(message)
    if speaker is None or not _says_something(message):
        return None
    return _read_spoken(message, speaker)


def _says_something(message: Record) -> bool:
    if not message.keys().isdisjoint(_SAYING_KEYS) or message.keys() == {"role"}:
        return True
    return bool(holding(Holds.CALLS, message))


def unknown_keys(message: dict[str, Any]) -> list[str] | None:
    """The keys with a value that is not shown, ratings and bookkeeping aside.

    None if this is no message.
    """
    message = _unwrapped(message)
    speaker = _speaker_of(message)
    if speaker is None or not _says_something(message):
        return None
    unread = message.keys() - _READ_KEYS
    if speaker.role is Role.TOOL:
        unread -= _READ_KEYS_OF_A_RESULT
    entries = [(key, message[key]) for key in unread]
    for document in documents_in(message):
        if isinstance(document, dict):
            shown = shown_of(document)
            entries += [entry for entry in document.items() if entry[0] not in shown]
    return [key for key, value in entries if value and held_under(key) is Holds.UNKNOWN]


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
    parts = _content_of(message)
    if speaker.role is Role.TOOL and not any(isinstance(part, Turn) for part in parts):
        return [read_result(message)]
    if message.keys() == _PLAINEST_KEYS:
        return _turns_from(speaker, parts)

    parts += read_parts(message.get("refusal"))
    if message.get("audio"):
        parts += read_parts({"type": "audio", "data": message["audio"]})
    for files in holding(Holds.ATTACHMENTS, message):
        parts += read_attachments(files)
    return context_turns(message) + _turns_from(speaker, _with_uses(parts, message))


def _with_uses(parts: list[Part], message: Record) -> list[Part]:
    # LangChain and Vercel's AI SDK repeat a call that is also among the parts.
    known_ids = set(map(_call_id, parts)) - {""}
    uses = [part for part in _uses_in(message) if _call_id(part) not in known_ids]
    if any(isinstance(part, Turn) for part in uses):
        return uses + [part for part in parts if part]  # a reply follows its results
    return parts + uses


def _content_of(message: Record) -> list[Part]:
    """The content. Vercel's AI SDK gives it both as one text and as `parts`."""
    content = first_of(message, _CONTENT_KEYS)
    if not isinstance(content, str) or not isinstance(message.get("parts"), list):
        return read_parts(content)
    parts = read_parts(message["parts"])
    texts = [part for part in parts if isinstance(part, str) and part != REASONING]
    if not content or any(text and text in content for text in texts):
        return parts
    return parts + read_parts(content)


def _call_id(part: Part) -> str:
    if isinstance(part, ToolCall):
        return part.id
    if isinstance(part, Turn):
        return part.call_id
    return ""


def _uses_in(message: Record) -> list[Part]:
    """The calls and results that are listed beside the content."""
    uses: list[Part] = []
    for calls in holding(Holds.CALLS, message):
        for call in entries_in(calls):
            uses += read_use(call)
    for results in holding(Holds.RESULTS, message):
        for result in entries_in(results):
            if not isinstance(result, dict):
                result = {"content": result}
            uses.append(read_result(result))
    extras = message.get("additional_kwargs")
    if not uses and isinstance(extras, dict):
        return _uses_in(extras)
    return uses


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
