"""The parts of a chat message: texts, tool calls, their results and attachments."""

from collections.abc import Iterable, Mapping
from typing import Any

from judgecal.core.message_keys import Holds, held_under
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
_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
_NAME_KEYS = ("name", "function", "toolName", "tool_name")
_ARGUMENT_KEYS = (
    "arguments",
    "args",
    "input",
    "parameters",
    "action",
    "input_parameters",
    "inputParameters",
)
_RESULT_KEYS = ("content", "output", "response", "result")
_OUTCOME_KEYS = ("output", "result", "response", "error", "errorText")  # in a call
_BOOKKEEPING = {"type", "status", "state", "index", *_NAME_KEYS, *_ID_KEYS}
# Gemini and Bedrock give a part no type, but put it under a key that says what it is.
_TYPES_BY_KEY = {
    "functionCall": "tool_use",
    "function_call": "tool_use",
    "toolUse": "tool_use",
    "functionResponse": "tool_result",
    "function_response": "tool_result",
    "toolResult": "tool_result",
    "reasoningContent": "reasoning",
    "cachePoint": "step-start",
}
_BESIDE_A_TEXT = {"thought", "thoughtSignature", "thought_signature", "id"}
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
    if not isinstance(content, list):
        return _read_entry(content)
    parts = []
    for part in content:
        if isinstance(part, dict) and "text" in part:
            part = _substance_of(part)
        parts += _read_entry(part)
    return parts


def entries_in(listed: Any) -> list[Any]:
    """One entry or a list of them, either of which may be JSON text."""
    if isinstance(listed, str):
        listed = structure_of(listed)
    if isinstance(listed, list):
        return listed
    if listed:
        return [listed]
    return []


def _with_type(part: dict[str, Any]) -> dict[str, Any]:
    """A part of Gemini's or Bedrock's as other APIs have it."""
    if "type" in part:
        return part
    given = {key: value for key, value in part.items() if value is not None}
    for key, kind in _TYPES_BY_KEY.items():
        if isinstance(given.get(key), dict):
            return {**given[key], "type": kind}
    if given.keys() - _BESIDE_A_TEXT == {"text"}:
        kind = "reasoning" if given.get("thought") is True else "text"
        return {"type": kind, "text": given["text"]}
    match given:
        case {"image": {"source": _}}:
            return {"type": "image", "data": given}
        case {"document": {"source": _}} | {"video": {"source": _}} | {"fileData": _}:
            return {"type": "file", "data": given}
    return part


def _read_entry(part: Any) -> list[Part]:
    """One part. In Vercel's AI SDK, one may be both a call and its result."""
    if not isinstance(part, dict):
        return [_as_text(part)]
    part = _with_type(part)
    kind = word_under(part, "type")
    if kind == "step-start":
        return []
    if kind.startswith("data-") and held_under(kind) is Holds.RATING_OR_METADATA:
        return []
    if kind == "tool-invocation":
        return read_use(part.get("toolInvocation", part))
    if kind.startswith(("tool-", "dynamic-tool")) and "state" in part:
        return read_use({"toolName": kind.removeprefix("tool-"), **part})
    return [_read_part(part)]


def _read_part(part: Record) -> Part:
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
    return as_json(dict(part))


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


def read_attachments(listed: Any) -> list[Part]:
    """A mark for each file that is listed beside a message's content."""
    marks: list[Part] = []
    for file in entries_in(listed):
        if isinstance(file, dict):
            file = _substance_of(file)
        marks.append(_not_shown({"type": "file", "data": file}))
    return marks


def _substance_of(record: Record) -> dict[str, Any]:
    kept = {}
    for key, value in record.items():
        if held_under(key) is not Holds.RATING_OR_METADATA:
            kept[key] = value
    return kept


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
    name = word_under(details, *_NAME_KEYS, "type")
    arguments = first_of(details, _ARGUMENT_KEYS)
    if arguments is None:
        unread = (
            details.keys()
            - _BOOKKEEPING
            - {*_ARGUMENT_KEYS, *_INNER_RESULT_KEYS, *_OUTCOME_KEYS}
        )
        arguments = {key: value for key, value in details.items() if key in unread}
        arguments = _substance_of(arguments)
    if isinstance(arguments, str):
        arguments = structure_of(arguments)
    return ToolCall(name, arguments=_as_text(arguments), id=word_under(call, *_ID_KEYS))


def read_use(call: Any) -> list[Part]:
    """A call, and its result if that is inside it."""
    read = read_call(call)
    if not isinstance(call, dict) or first_of(call, _OUTCOME_KEYS) is None:
        return [read]
    outcome = {
        "name": read.name,
        "id": read.id,
        "content": first_of(call, ("output", "result", "response")),
        "error": first_of(call, ("error", "errorText")),
    }
    return [read, read_result(outcome)]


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
        name=word_under(result, *_NAME_KEYS),
        is_error=has_failed or bool(error),
        call_id=word_under(result, *_ID_KEYS),
    )


def _result_text(content: Any) -> str:
    """A result is data, unless it is a list of texts and attachments."""
    if content is None:
        return ""
    match content:
        case [{"json": data} as block] if len(block) == 1:  # Bedrock
            return _as_text(data)
    if isinstance(content, list) and content and all(map(_is_content, content)):
        return "\n\n".join(map(str, read_parts(content)))
    return _as_text(content)


def _is_content(part: Any) -> bool:
    if not isinstance(part, dict):
        return False
    part = _with_type(part)
    has_data = not part.keys().isdisjoint(_ATTACHMENT_DATA)
    return _is_text(part) or (has_data and _is_attachment(part))
