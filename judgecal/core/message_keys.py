"""What each key of a chat message holds, however an API spells it.

Only keys that are known here are shown. Any other may hold a person's rating.
"""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any

_KEYS_REMEMBERED = 1024
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Holds(Enum):
    """What is under a key that stands beside a message's speaker and content."""

    CALLS = auto()
    RESULTS = auto()
    CONTEXT = auto()
    ATTACHMENTS = auto()
    RATING_OR_METADATA = auto()
    BOOKKEEPING = auto()  # unless it is an argument of a call, as `order_id` may be
    UNKNOWN = auto()


_KNOWN = {
    "tool calls": Holds.CALLS,
    "tool call": Holds.CALLS,
    "invalid tool calls": Holds.CALLS,
    "function call": Holds.CALLS,
    "function calls": Holds.CALLS,
    "tools called": Holds.CALLS,
    "mcp tools called": Holds.CALLS,
    "tool invocations": Holds.CALLS,
    "tool results": Holds.RESULTS,
    "context": Holds.CONTEXT,
    "contexts": Holds.CONTEXT,
    "retrieval context": Holds.CONTEXT,
    "retrieved contexts": Holds.CONTEXT,
    "documents": Holds.CONTEXT,
    "sources": Holds.CONTEXT,
    "attachments": Holds.ATTACHMENTS,
    "experimental attachments": Holds.ATTACHMENTS,
    "images": Holds.ATTACHMENTS,
    "files": Holds.ATTACHMENTS,
}
_RATING_WORDS = re.compile(
    r"\b(?:feedback|label|rating|score|annotation|grade|verdict|review|vote|thumb)s?\b"
)
_METADATA_WORDS = re.compile(r"\b(?:meta|metadata|timestamp|created|tokens|usage)\b")
_BOOKKEEPING_WORDS = re.compile(
    r"\b(?:id|uuid|at|time|date|token|cost|latency|duration|model|index|status|kwarg"
    r"|provider|cache|example|weight|logprob|signature|finish|stop)s?\b"
)


def _in_words(key: str) -> str:
    """`toolCalls`, `tool_calls` and `Tool calls` are all "tool calls"."""
    return " ".join(_WORD.findall(key)).lower()


@lru_cache(_KEYS_REMEMBERED)
def held_under(key: str) -> Holds:
    words = _in_words(key)
    if words in _KNOWN:
        return _KNOWN[words]
    if _RATING_WORDS.search(words) or _METADATA_WORDS.search(words):
        return Holds.RATING_OR_METADATA
    if _BOOKKEEPING_WORDS.search(words):
        return Holds.BOOKKEEPING
    return Holds.UNKNOWN


def holding(kind: Holds, record: Mapping[str, Any]) -> list[Any]:
    """The values of this kind that are not empty."""
    return [value for key, value in record.items() if held_under(key) is kind and value]
