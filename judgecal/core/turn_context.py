"""What was retrieved for one turn, which is shown as the result of a tool."""

from typing import Any

from judgecal.core.message_keys import Holds, holding
from judgecal.core.message_parts import Record, entries_in
from judgecal.core.structure import as_json
from judgecal.core.turns import Role, Turn

# What is shown of a document. Its other keys may hold a person's rating.
DOCUMENT_KEYS = (
    "title",
    "source",
    "url",
    "text",
    "content",
    "context",
    "page_content",
    "pageContent",
    "snippet",
)


def documents_in(message: Record) -> list[Any]:
    documents = []
    for listed in holding(Holds.CONTEXT, message):
        documents += entries_in(listed)
    return documents


def shown_of(document: Record) -> dict[str, str]:
    shown = {}
    for key in DOCUMENT_KEYS:
        if isinstance(document.get(key), str):
            shown[key] = document[key]
    return shown


def context_turns(message: Record) -> list[Turn]:
    """A turn for each document."""
    turns = []
    for document in documents_in(message):
        if isinstance(document, str):
            text = document.replace("\r\n", "\n")
        elif isinstance(document, dict) and (shown := shown_of(document)):
            text = as_json(shown)
        else:
            continue
        turns.append(Turn(Role.TOOL, text, name="retrieval"))
    return turns
