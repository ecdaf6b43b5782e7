"""What calls cost. Prices are Anthropic's list prices of January 2027; a spec's own `price` comes first."""

import re
from typing import NamedTuple

from judgecal.judging.calls import Reply
from judgecal.model import Model, ModelJudge, Price

BATCH_SHARE = 0.5
_CACHE_WRITE = 1.25
_LONG_PROMPT = 100_000  # tokens above which Haiku 5.5 costs five times as much


class Listed(NamedTuple):
    price: Price
    smallest_cached: int = 1024  # tokens; a shorter start is not cached


_LISTED = {
    "claude-opus-5-6": Listed(Price(4, 20)),
    "claude-opus-5-5": Listed(Price(4, 20, 0.2), 512),
    "claude-opus-5": Listed(Price(5, 25, 0.5), 512),
    "claude-sonnet-5-6": Listed(Price(2, 10)),
    "claude-sonnet-5-5": Listed(Price(2, 10, 0.2), 512),
    "claude-sonnet-5": Listed(Price(2, 10, 0.2)),
    "claude-haiku-5-5": Listed(Price(0.1, 0.5, 0.01), 512),
    "claude-haiku-4-5": Listed(Price(1, 5, 0.1), 4096),
    "claude-fable-5-2": Listed(Price(8, 40)),
    "claude-fable-5-1": Listed(Price(10, 50, 0.25), 512),
}
_DATE = re.compile(r"-\d{8}$")


def _listed(model: Model) -> Listed | None:
    return _LISTED.get(model.name) or _LISTED.get(_DATE.sub("", model.name))


def smallest_cached(model: Model) -> int | None:
    """The shortest shared start worth marking for the cache; None where marking does nothing."""
    if model.api != "anthropic" or not model.name.startswith("claude-"):
        return None
    return listed.smallest_cached if (listed := _listed(model)) else 1024


def cost(model: Model, reply: Reply) -> float | None:
    """Dollars for one reply; None when the price or the usage is unknown, which is never the same as free."""
    listed = _listed(model)
    price = model.price or (listed.price if listed else None)
    if price is None or not (
        reply.input_tokens or reply.cache_write or reply.cache_read or reply.output_tokens
    ):
        return None
    cache_read = price.input if price.cache_read is None else price.cache_read
    total = (reply.input_tokens + reply.cache_write * _CACHE_WRITE) * price.input
    total += reply.cache_read * cache_read + reply.output_tokens * price.output
    long = reply.input_tokens + reply.cache_write + reply.cache_read > _LONG_PROMPT
    factor = 5 if long and not model.price and model.name.startswith("claude-haiku-5-5") else 1
    return total * factor * (BATCH_SHARE if reply.batch else 1) / 1e6


def tokens_in(text: str) -> int:
    """A guess. Counting bytes keeps it near for scripts other than Latin."""
    return len(text.encode()) * 2 // 7 + 1


def typical_reply(judge: ModelJudge) -> int:
    """Output tokens to expect of a judge that has no recorded replies."""
    thinking = {"none": 0, "minimal": 20, "low": 50, None: 150, "medium": 150}.get(judge.model.effort, 800)
    return min(judge.model.max_tokens, (5 if judge.one_word else 100) + thinking)
