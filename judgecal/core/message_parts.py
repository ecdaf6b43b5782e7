"""The parts of a chat message: texts, tool calls, their results and attachments."""

from collections.abc import Iterable, Mapping
from typing import Any

from judgecal.core.structure import as_json, structure_of
from judgecal.core.text import excerpt, fingerprint
from judgecal.core.turns import Role, ToolCall, Turn

Record = Mapping[str, Any]
Part = str | ToolCall | Turn  # the turn is a tool's result

REASONING = "[reasoning, not shown]"

_TEXT_TYPES = {"", "text", "input_text", "output_text", "refusal"}
_REASONING_TYPES = {"thinking", "redacted_thinking", "reasoning"}
# The endings of types such as function_call, web_search_call and server_tool_use.
_CALL_TYPES = ("_call", "tool_use", "tool-call")
_RESULT_TYPES = ("_call_output", "_call_response", "tool_result", "tool-result")
_ROLELESS_CALLS = {
    "function_call",
    "custom_tool_call",
    "mcp_call",
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "computer_call",
    "shell_call",
    "local_shell_call",
    "apply_patch_call",
}
_INNER_RESULT_KEYS = ("output", "outputs", "results")
_ATTACHMENTS = ("image", "audio", "video", "document", "file")
_ATTACHMENT_DATA = ("source", "data", "image", "image_url", "file_data", "file_id")
_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "id")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "action")
_RESULT_KEYS = ("content", "output", "response", "result")
_BOOKKEEPING = {"type", "status", "name", "index", *_ID_KEYS}
_MARK_LENGTH = 6  # hexadecimal digits
_LONGEST_TYPE = 30


def first_of(record: Record, keys: Iterable[str]) -> Any:
    """The value under the first of these keys that has one."""
    for key in keys:
        if record.get(key) is not None:
            return record[key]
    return None


def word_under(record: Record, *keys: str) -> str:
    """A name, a type or an id, on one line. It is empty if there is none."""
    value = first_of(record, keys)
    if isinstance(value, str | int):
        return " ".join(str(value).split())
    return ""


def is_roleless_item(record: Record) -> bool:
    """Whether this is a call, a result or reasoning that stands beside the messages."""
    kind = word_under(record, "type")
    return kind in _REASONING_TYPES or kind.removesuffix("_output") in _ROLELESS_CALLS


def read_roleless_item(item: Record) -> list[Part]:
    """Such an entry's parts. A tool that the provider runs has its result inside."""
    kind = word_under(item, "type")
    if kind == "image_generation_call":
        return [_not_shown({"type": "image", "data": item.get("result")})]
    parts = [_read_part(item)]
    outcome = first_of(item, _INNER_RESULT_KEYS)
    if kind in _ROLELESS_CALLS and (outcome or item.get("error")):
        parts.append(read_result({**item, "content": outcome}))
    return parts


def read_parts(content: Any) -> list[Part]:
    """The parts of a message's content, which may be a text, one part or a list."""
    if content is None:
        return []
    if isinstance(content, list):
        return [_read_part(part) for part in content]
    return [_read_part(content)]


def _read_part(part: Any) -> Part:
    if not isinstance(part, dict):
        return _as_text(part)
    kind = word_under(part, "type")
    if kind in _REASONING_TYPES:
        return REASONING
    if kind.endswith(_RESULT_TYPES):
        return read_result(part)
    if kind.endswith(_CALL_TYPES):
        return read_call(part)
    if _is_text(part):
        return _as_text(first_of(part, ("text", "content", "refusal")))
    if _is_attachment(part):
        return _not_shown(part)
    return as_json(part)


def _is_text(part: Record) -> bool:
    kind = word_under(part, "type")
    if not kind:
        return part.keys() == {"text"}
    text = first_of(part, ("text", "content", "refusal"))
    return kind in _TEXT_TYPES and isinstance(text, str)


def _is_attachment(part: Record) -> bool:
    kind = word_under(part, "type", "modality")
    if kind in ("blob", "uri") or "inline_data" in part or "inlineData" in part:
        return True
    return any(attachment in kind.split("_") for attachment in _ATTACHMENTS)


def _not_shown(part: Record) -> str:
    """A mark for an attachment, which tells it from others."""
    kind = word_under(part, "modality", "type") or "file"
    kind = kind.removeprefix("input_").removesuffix("_url")
    mark = fingerprint(as_json(part, sort_keys=True), length=_MARK_LENGTH)
    return f"[{excerpt(kind, _LONGEST_TYPE)} {mark}, not shown]"


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return as_json(value)


def read_call(call: Any) -> ToolCall:
    """A call in any shape. One that cannot be read is kept whole as its arguments."""
    if isinstance(call, str):
        call = structure_of(call)
    if not isinstance(call, dict):
        return ToolCall(name="", arguments=_as_text(call))

    details = call
    if isinstance(call.get("function"), dict):
        details = call["function"]
    name = word_under(details, "name", "function", "toolName", "type")
    arguments = first_of(details, _ARGUMENT_KEYS)
    if arguments is None:
        unread = (
            details.keys()
            - _BOOKKEEPING
            - {"function", *_ARGUMENT_KEYS, *_INNER_RESULT_KEYS}
        )
        arguments = {key: value for key, value in details.items() if key in unread}
    if isinstance(arguments, str):
        arguments = structure_of(arguments)
    return ToolCall(name, arguments=_as_text(arguments), id=word_under(call, *_ID_KEYS))


def read_result(result: Record) -> Turn:
    """A tool's result, from a message or from a part of one."""
    text = _result_text(first_of(result, (*_RESULT_KEYS, "value", "text", "parts")))
    error = result.get("error")
    if error:
        text = f"{text}\n{_as_text(error)}".strip()
    has_failed = result.get("is_error") is True or result.get("status") == "error"
    return Turn(
        Role.TOOL,
        text=text,
        name=word_under(result, "name", "function", "toolName"),
        is_error=has_failed or bool(error),
        call_id=word_under(result, *_ID_KEYS),
    )


def _result_text(content: Any) -> str:
    """A result is data, unless it is a list of texts and attachments."""
    if content is None:
        return ""
    if isinstance(content, list) and content and all(map(_is_content, content)):
        return "\n\n".join(map(str, read_parts(content)))
    return _as_text(content)


def _is_content(part: Any) -> bool:
    if not isinstance(part, dict):
        return False
    has_data = not part.keys().isdisjoint(_ATTACHMENT_DATA)
    return _is_text(part) or (has_data and _is_attachment(part))
