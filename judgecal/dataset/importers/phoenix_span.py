"""Reads the item in one Phoenix span, whose attributes follow OpenInference."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.data_frames import printed_structure
from judgecal.dataset.importers.export import ExportedItem
from judgecal.dataset.importers.export_file import Record
from judgecal.dataset.importers.export_values import decoded, read_as
from judgecal.dataset.importers.traced_call import read_call

_COLUMN_PREFIX = "attributes."
_METADATA_PREFIX = "metadata."
_LISTS = ("llm.input_messages", "llm.output_messages", "retrieval.documents")
_PRINTED = (*_LISTS, "metadata", "gen_ai")  # a table holds them as Python prints them
_KEPT_WHOLE = (".value", ".content", ".arguments")
_NUMBERED = re.compile(r"(\d{1,9})\.(.+)", re.DOTALL)


class PhoenixContext(Struct):
    span_id: str | int | None = None
    trace_id: str | int | None = None


class PhoenixSpanRecord(Struct):
    """A span as the API gives it, or as a row of a table."""

    context: PhoenixContext | None = None
    span_id: str | int | None = field(name="context.span_id", default=None)
    trace_id: str | int | None = field(name="context.trace_id", default=None)
    parent_id: str | int | None = None
    attributes: Record = {}


class PhoenixSpan(Struct):
    id: str
    trace: str
    parent: str  # empty for a trace's root
    attributes: Record  # by their full names, as in llm.input_messages.0.message.role
    place: Place


def read_span(record: Record, place: Place) -> PhoenixSpan:
    span = read_as(record, PhoenixSpanRecord, place)
    context = span.context or PhoenixContext(span.span_id, span.trace_id)
    id = context.span_id or record.get("span_id")
    if not id:
        raise Mistake.at(
            place,
            "this span has no id. Export the spans with their `context.span_id`: call"
            " `reset_index()` before `to_json()`.",
        )
    given = dict(span.attributes)
    for column, cell in record.items():
        if column.startswith(_COLUMN_PREFIX):
            name = column.removeprefix(_COLUMN_PREFIX)
            given[name] = cell
            if name in _PRINTED:
                given[name] = printed_structure(cell, place)
    attributes: Record = {}
    for name, value in given.items():
        _flatten(name, value, attributes)
    return PhoenixSpan(
        id=str(id),
        trace=str(context.trace_id or id),
        parent=str(span.parent_id or ""),
        attributes=attributes,
        place=place,
    )


def _flatten(name: str, value: Any, attributes: Record) -> None:
    if isinstance(value, dict) and not name.endswith(_KEPT_WHOLE):
        for key, inner in value.items():
            _flatten(f"{name}.{key}", inner, attributes)
    elif isinstance(value, list) and name.startswith(_LISTS):
        for number, inner in enumerate(value):
            _flatten(f"{name}.{number}", inner, attributes)
    elif value is not None:
        attributes[name] = value


def _list_under(attributes: Record, name: str) -> list[Record]:
    """The entries NAME.0, NAME.1 and so on, each with the rest of its keys."""
    prefix = f"{name}."
    entries: defaultdict[int, Record] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(prefix) and (match := _NUMBERED.fullmatch(key, len(prefix))):
            entries[int(match[1])][match[2]] = value
    return [entries[number] for number in sorted(entries)]


def span_item(span: PhoenixSpan, chunks: Sequence[Any]) -> ExportedItem:
    """The item, with the chunks that were retrieved for it."""
    texts = read_call(_side(span, "input"), _side(span, "output"))
    fields = {
        "case": span.attributes.get("session.id") or span.trace,
        "context": texts.context or list(chunks),
    }
    for name, value in span.attributes.items():
        if name.startswith(_METADATA_PREFIX):
            fields.setdefault(name.removeprefix(_METADATA_PREFIX), value)
    return ExportedItem(
        id=span.id,
        place=span.place,
        input=texts.input,
        output=texts.output,
        fields=fields,
    )


def retrieved_chunks(span: PhoenixSpan) -> list[Any]:
    documents = _list_under(span.attributes, "retrieval.documents")
    return [one["document.content"] for one in documents if "document.content" in one]


def _side(span: PhoenixSpan, side: str) -> Any:
    """The input or the output. Messages are in one form, whatever the library was."""
    attributes = span.attributes
    if messages := _list_under(attributes, f"llm.{side}_messages"):
        if side == "output":
            messages = messages[:1]  # any more are other choices
        return [_message(message) for message in messages]
    value = attributes.get(f"gen_ai.{side}.messages") or attributes.get(f"{side}.value")
    if attributes.get(f"{side}.mime_type") == "text/plain":
        return value
    return decoded(value, span.place)


def _message(attributes: Record) -> Record:
    """A message as OpenAI's chat has it."""
    message = {
        "role": attributes.get("message.role", "assistant"),
        "content": attributes.get("message.content") or _parts(attributes),
    }
    for key in ("name", "tool_call_id"):
        if f"message.{key}" in attributes:
            message[key] = attributes[f"message.{key}"]
    for call in _list_under(attributes, "message.tool_calls"):
        function = {
            "name": call.get("tool_call.function.name", ""),
            "arguments": call.get("tool_call.function.arguments", ""),
        }
        calls = message.setdefault("tool_calls", [])
        calls.append({"id": call.get("tool_call.id"), "function": function})
    return message


def _parts(attributes: Record) -> list[Record] | None:
    parts = []
    for part in _list_under(attributes, "message.contents"):
        kind = part.get("message_content.type", "text")
        parts.append({"type": kind, "text": part.get("message_content.text", "")})
    return parts or None
