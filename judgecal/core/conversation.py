"""Reads a conversation in any of the usual shapes, and writes it in one."""

from collections.abc import Sequence
from typing import Any

from judgecal.core.message_parts import Record, first_of
from judgecal.core.messages import read_message, unknown_keys
from judgecal.core.structure import plain_structure, structure_of
from judgecal.core.transcripts import locate_turns
from judgecal.core.turn_order import in_one_form
from judgecal.core.turns import Role, Turn

__all__ = [
    "TURN_KEYS",
    "Role",
    "Turn",
    "as_messages",
    "read_turns",
    "turns_in_structure",
    "unknown_keys_in",
]

# The keys under which a request, a response or a trace holds each part.
_SYSTEM_KEYS = ("system", "instructions", "gen_ai.system_instructions")
_INPUT_KEYS = (
    "messages",
    "conversations",
    "conversation",
    "gen_ai.input.messages",
    "input",
    "inputs",
)
_OUTPUT_KEYS = (
    "choices",
    "gen_ai.output.messages",
    "output",
    "outputs",
    "response",
    "completion",
    "message",
)
TURN_KEYS = (*_SYSTEM_KEYS, *_INPUT_KEYS, *_OUTPUT_KEYS)


def read_turns(value: Any) -> list[Turn] | None:
    """The turns in a cell or in decoded JSON, or None if it is no conversation."""
    try:
        return turns_in_structure(plain_structure(value))
    except RecursionError:
        return None


def turns_in_structure(structure: Any) -> list[Turn] | None:
    """The same for a result of `structure_of`, which needs no further copy."""
    turns = _read(structure)
    if not turns:
        return None
    return in_one_form(turns)


def _read(value: Any) -> list[Turn] | None:
    if isinstance(value, str):
        value = structure_of(value)
    if isinstance(value, str):
        return [each.turn for each in locate_turns(value) or ()]
    if isinstance(value, list):
        return _read_list(value)
    if isinstance(value, dict):
        return read_message(value) or _read_wrapped(value)
    return None


def _read_list(messages: Sequence[Any]) -> list[Turn] | None:
    turns = []
    for message in messages:
        read = read_message(message)
        if read is None and len(messages) == 1:
            return _read(message)  # a batch of one, or the only choice
        if read is None:
            return None
        turns += read
    return turns


def _read_wrapped(record: Record) -> list[Turn] | None:
    """The turns of a request, of its response, or of both."""
    given = first_of(record, _INPUT_KEYS)
    replied = first_of(record, _OUTPUT_KEYS)
    if isinstance(record.get("choices"), list):
        replied = record["choices"][:1]
    inputs = _read(given)
    outputs = _read(replied)
    if not inputs and not outputs:
        return None

    inputs = inputs or _said_by(Role.USER, given)
    outputs = outputs or _said_by(Role.ASSISTANT, replied)
    if outputs[: len(inputs)] == inputs:  # a graph's state repeats its input
        inputs = []
    system = _said_by(Role.SYSTEM, first_of(record, _SYSTEM_KEYS))
    return [*system, *inputs, *outputs]


def _said_by(role: Role, content: Any) -> list[Turn]:
    if not content:
        return []
    return read_message({"role": role.value, "content": content}) or []


def unknown_keys_in(value: Any) -> set[str]:
    """The keys of a conversation's messages that may matter, but are not shown."""
    if isinstance(value, str):
        value = structure_of(value)
    inner = []
    if isinstance(value, list):
        inner = value
    elif isinstance(value, dict):
        if (keys := unknown_keys(value)) is not None:
            return set(keys)
        inner = [value[key] for key in TURN_KEYS if key in value]
    return set().union(*map(unknown_keys_in, inner))


def as_messages(turns: Sequence[Turn]) -> list[dict[str, Any]]:
    """Turns as plain JSON in the style of OpenAI's chat, which `read_turns` reads."""
    return [_as_message(turn) for turn in turns]


def _as_message(turn: Turn) -> dict[str, Any]:
    message: dict[str, Any] = {"role": turn.role.value, "content": turn.text}
    if turn.name:
        message["name"] = turn.name
    if turn.is_error:
        message["is_error"] = True
    for call in turn.calls:
        function = {"name": call.name, "arguments": call.arguments}
        calls = message.setdefault("tool_calls", [])
        calls.append({"type": "function", "function": function})
    return message
