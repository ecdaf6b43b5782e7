"""What calls cost. Prices are Anthropic's list prices of January 2027; a spec's own `price` comes first."""

import re
from typing import NamedTuple

from judgecal.core.calls import Asker, Reply
from judgecal.core.models import Model, Price, is_loopback

BATCH_SHARE = 0.5
ASSUMED = Price(
    15, 75
)  # above every listed price; it guards the budget and is never reported as a cost
ASSUMED_IN_WORDS = (
    f"an assumed ${ASSUMED.input:g} per million tokens in and ${ASSUMED.output:g} out"
)
_CACHE_WRITE = 1.25
_LONG_PROMPT = 100_000  # tokens above which Haiku 5.5 costs five times as much


class ListPrice(NamedTuple):
    price: Price
    smallest_cached: int = 1024  # tokens; a shorter start is not cached


_LISTED = {
    "claude-opus-5-6": ListPrice(Price(4, 20)),
    "claude-opus-5-5": ListPrice(Price(4, 20, 0.2), 512),
    "claude-opus-5": ListPrice(Price(5, 25, 0.5), 512),
    "claude-sonnet-5-6": ListPrice(Price(2, 10)),
    "claude-sonnet-5-5": ListPrice(Price(2, 10, 0.2), 512),
    "claude-sonnet-5": ListPrice(Price(2, 10, 0.2)),
    "claude-haiku-5-5": ListPrice(Price(0.1, 0.5, 0.01), 512),
    "claude-haiku-4-5": ListPrice(Price(1, 5, 0.1), 4096),
    "claude-fable-5-2": ListPrice(Price(8, 40)),
    "claude-fable-5-1": ListPrice(Price(10, 50, 0.25), 512),
}
_DATE = re.compile(r"-\d{8}$")


def _listed(model: Model) -> ListPrice | None:
    return _LISTED.get(model.name) or _LISTED.get(_DATE.sub("", model.name))


def smallest_cached(model: Model) -> int | None:
    """The shortest shared start worth marking for the cache; None where marking does nothing."""
    if model.api != "anthropic" or not model.name.startswith("claude-"):
        return None
    return listed.smallest_cached if (listed := _listed(model)) else 1024


def known_price(model: Model) -> Price | None:
    if model.price:
        return model.price
    return listed.price if (listed := _listed(model)) else None


def is_assumed(model: Model) -> bool:
    """Whether the budget counts this model at the assumed price. One on this computer sends no bill."""
    return known_price(model) is None and not is_loopback(model.server)


def cost(model: Model, reply: Reply) -> float | None:
    """Dollars for one reply; None when the price or the usage is unknown, which is never the same as free."""
    price = known_price(model)
    if price is None or not (reply.prompt_tokens or reply.output_tokens):
        return None
    return _at_price(price, model, reply)


def charge(model: Model, reply: Reply) -> float:
    """Dollars that one reply counts for against the budget."""
    if is_assumed(model):
        return _at_price(ASSUMED, model, reply)
    return cost(model, reply) or 0.0


def _at_price(price: Price, model: Model, reply: Reply) -> float:
    cache_read = price.input if price.cache_read is None else price.cache_read
    total = (reply.input_tokens + reply.cache_write * _CACHE_WRITE) * price.input
    total += reply.cache_read * cache_read + reply.output_tokens * price.output
    long = reply.prompt_tokens > _LONG_PROMPT
    factor = (
        5
        if long and not model.price and model.name.startswith("claude-haiku-5-5")
        else 1
    )
    return total * factor * (BATCH_SHARE if reply.batch else 1) / 1e6


def tokens_in(text: str) -> int:
    """A guess. Counting bytes keeps it near for scripts other than Latin."""
    return len(text.encode()) * 2 // 7 + 1


def typical_reply(asker: Asker) -> int:
    """Output tokens to expect of a judge that has no recorded replies."""
    thinking = {"none": 0, "minimal": 20, "low": 50, None: 150, "medium": 150}.get(
        asker.model.effort, 800
    )
    return min(asker.model.max_tokens, (5 if asker.one_word else 100) + thinking)
