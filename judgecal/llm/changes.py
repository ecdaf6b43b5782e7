"""Says why calls have no recording: what has changed since the cassette was made."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from judgecal.core.calls import Call
from judgecal.core.errors import Unfinished
from judgecal.core.items import Item
from judgecal.core.text import count, excerpt
from judgecal.llm import holdout
from judgecal.llm.providers import PROVIDERS, address
from judgecal.llm.recordings import subject_of
from judgecal.store.cassette import Cassette

# The fields of a request that hold text, and what messages call them.
_TEXTS = {"system": "system prompt", "messages": "prompt"}

# In characters. A quote starts at a word, a little ahead of the first difference.
_SHORTEST_LEAD = 15
_LONGEST_LEAD = 60
_NEAR_THE_START = 200


class NotRecorded(Unfinished):
    """Replies are missing, and --offline forbids asking for them."""

    def __init__(self, reasons: list[str]) -> None:
        advice = "Run it without --offline to ask for them."
        super().__init__("\n".join([*reasons, advice]))


def why_missing(
    calls: Sequence[Call], cassette: Cassette, items: Sequence[Item]
) -> list[str]:
    """A sentence for each judge that lacks replies. `items` are all of the spec's."""
    calls_by_judge = defaultdict(list)
    for call in calls:
        calls_by_judge[call.question.asker.name].append(call)

    sentences = []
    for judge, missing in calls_by_judge.items():
        replies = count(len(missing), "reply", "replies")
        item_ids = holdout.items_of(missing, most=4)
        change = _what_changed(holdout.example_among(missing), cassette, items)
        sentences.append(f"Judge '{judge}' lacks {replies} (for {item_ids}): {change}.")
    return sentences


def _what_changed(call: Call, cassette: Cassette, items: Sequence[Item]) -> str:
    """How a call differs from the last that its judge made about the same item."""
    question = call.question
    item = "an item in the holdout" if question.holdout else f"item {question.item}"
    if cassette.rounds(question.digest):
        return f"trial {call.trial} of {item} was not recorded with the others"

    earlier_requests = list(cassette.requests_about(subject_of(question)))
    if not earlier_requests:
        return f"{item} ({question.topic}) was never asked of it"
    old = earlier_requests[-1]
    model = question.asker.model
    provider = PROVIDERS[model.api]
    new = provider.request(model, question.prompt())
    new["server"] = address(model)

    for field in ("model", "server", *provider.MAX_TOKENS_FIELDS):
        if old.get(field) != new.get(field):
            return f"its {field} changed from {old.get(field)} to {new.get(field)}"
    for field, name in _TEXTS.items():
        before = _text_of(old.get(field))
        after = _text_of(new.get(field))
        if before == after:
            continue
        if question.holdout:
            return f"its {name} for {item} changed"
        change = _how_text_changed(before=before, after=after, items=items)
        return f"its {name} for {item} {change}"
    return "its effort or its scale changed"


def _text_of(part: Any) -> str:
    """The words of a system prompt or of messages, even if split for caching."""
    if isinstance(part, list):
        return "".join(map(_text_of, part))
    if isinstance(part, dict):
        return _text_of(part.get("content", part.get("text")))
    return str(part or "")


def _how_text_changed(*, before: str, after: str, items: Sequence[Item]) -> str:
    """Quote both texts from where they part.

    The earlier is left out if it may be a holdout item's, as after ids have been given
    out anew.
    """
    start = _start_of_quote(commonprefix([before, after]))  # noqa: RUF071
    old = excerpt(before[start:])
    new = excerpt(after[start:])
    if holdout.may_quote_holdout(old, known=after, items=items):
        return f'changed to "{new}"'
    return f'changed from "{old}" to "{new}"'


def _start_of_quote(unchanged: str) -> int:
    """Where to start quoting two texts that part after this common start."""
    has_word_nearby = " " in unchanged[-_LONGEST_LEAD:-_SHORTEST_LEAD]
    if has_word_nearby or len(unchanged) < _NEAR_THE_START:
        return unchanged[:-_SHORTEST_LEAD].rfind(" ") + 1
    return len(unchanged)
