"""Says why a call has no recording."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from judgecal.core.calls import Call
from judgecal.core.items import Item
from judgecal.core.text import count, excerpt
from judgecal.llm import holdout
from judgecal.llm.providers import PROVIDERS, address
from judgecal.store.cassette import Cassette


def _text(part: Any) -> str:
    """The words of a system prompt or of messages, whether or not they were split for caching."""
    if isinstance(part, list):
        return "".join(map(_text, part))
    return (
        _text(part.get("content", part.get("text")))
        if isinstance(part, dict)
        else str(part or "")
    )


def _where_they_part(before: str, after: str) -> int:
    """The start of a word a little ahead of the first difference."""
    at = len(commonprefix([before, after]))  # noqa: RUF071
    if at < 200 or " " in before[at - 60 : at - 15]:
        return before.rfind(" ", 0, max(0, at - 15)) + 1
    return at


def _how_changed(before: str, after: str, items: Sequence[Item]) -> str:
    """The earlier text is left out if it may be a holdout item's, as after ids have been given out anew."""
    start = _where_they_part(before, after)
    old = excerpt(before[start:])
    new = excerpt(after[start:])
    if holdout.may_quote_holdout(old, known=after, items=items):
        return f'changed to "{new}"'
    return f'changed from "{old}" to "{new}"'


def _what_changed(call: Call, cassette: Cassette, items: Sequence[Item]) -> str:
    question = call.question
    model = question.asker.model
    item = "an item in the holdout" if question.holdout else f"item {question.item}"
    new = {
        "server": address(model),
        **PROVIDERS[model.api].request(model, question.prompt()),
    }
    if cassette.rounds(question.digest):
        return f"trial {call.trial} of {item} was not recorded with the others"
    old = next(reversed(list(cassette.earlier_requests(call))), None)
    if old is None:
        return f"{item} ({question.topic}) was never asked of it"
    for name in ("model", "server", "max_tokens", "max_completion_tokens"):
        if old.get(name) != new.get(name):
            return f"its {name} changed from {old.get(name)} to {new.get(name)}"
    for name, words in (("system", "system prompt"), ("messages", "prompt")):
        before = _text(old.get(name))
        after = _text(new.get(name))
        if before == after:
            continue
        if question.holdout:
            return f"its {words} for {item} changed"
        return f"its {words} for {item} {_how_changed(before, after, items)}"
    return "its effort or its scale changed"


def why_missing(
    calls: Sequence[Call], cassette: Cassette, items: Sequence[Item]
) -> list[str]:
    """A sentence for each judge. `items` are all of the spec's."""
    by_judge = defaultdict(list)
    for call in calls:
        by_judge[call.question.asker.name].append(call)
    sentences = []
    for name, own in by_judge.items():
        lacks = (
            f"{count(len(own), 'reply', 'replies')} (for"
            f" {holdout.items_of(own, most=4)})"
        )
        change = _what_changed(holdout.example_among(own), cassette, items)
        sentences.append(f"Judge '{name}' lacks {lacks}: {change}.")
    return sentences
