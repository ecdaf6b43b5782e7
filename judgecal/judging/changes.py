"""Says why a call has no recording."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from judgecal.judging.calls import Call
from judgecal.judging.cassette import Cassette
from judgecal.judging.providers import PROVIDERS, address
from judgecal.text import count, excerpt, listing


def _text(part: Any) -> str:
    """The words of a system prompt or of messages, whether or not they were split for caching."""
    if isinstance(part, list):
        return "".join(map(_text, part))
    return _text(part.get("content", part.get("text"))) if isinstance(part, dict) else str(part or "")


def _what_changed(call: Call, cassette: Cassette) -> str:
    model = call.question.judge.model
    new = {"server": address(model), **PROVIDERS[model.api].request(model, call.question.prompt())}
    if cassette.rounds(call.question.digest):
        return f"trial {call.trial} of item {call.question.item} was not recorded with the others"
    old = next(reversed(list(cassette.earlier_requests(call))), None)
    if old is None:
        return f"item {call.question.item} ({call.question.topic}) was never asked of it"
    for name in ("model", "server", "max_tokens", "max_completion_tokens"):
        if old.get(name) != new.get(name):
            return f"its {name} changed from {old.get(name)} to {new.get(name)}"
    for name, words in (("system", "system prompt"), ("messages", "prompt")):
        before, after = _text(old.get(name)), _text(new.get(name))
        if before != after:
            at = next(
                (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b),
                min(len(before), len(after)),
            )
            start = (
                before.rfind(" ", 0, max(0, at - 15)) + 1
                if at < 200 or " " in before[at - 60 : at - 15]
                else at
            )
            return (
                f"its {words} for item {call.question.item} changed from "
                f'"{excerpt(before[start:])}" to "{excerpt(after[start:])}"'
            )
    return "its effort or its scale changed"


def why_missing(calls: Sequence[Call], cassette: Cassette) -> list[str]:
    """A sentence for each judge."""
    firsts = {call.question.judge.name: call for call in reversed(calls)}
    sentences = []
    for name, n in Counter(call.question.judge.name for call in calls).items():
        items = dict.fromkeys(call.question.item for call in calls if call.question.judge.name == name)
        sentences.append(
            f"Judge '{name}' lacks {count(n, 'reply', 'replies')} (for {listing(items, most=4)}): "
            f"{_what_changed(firsts[name], cassette)}."
        )
    return sentences
