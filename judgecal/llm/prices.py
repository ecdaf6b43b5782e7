"""What calls cost.

Prices are Anthropic's list prices of January 2027. A spec's own `price` comes first.
"""

import re
from typing import NamedTuple

from judgecal.core.calls import Asker, Reply
from judgecal.core.models import Model, Price, is_loopback
from judgecal.llm.providers import PROVIDERS

# Above every listed price. It guards the budget, and is never reported as a cost.
ASSUMED = Price(input=15, output=75)
ASSUMED_IN_WORDS = (
    f"an assumed ${ASSUMED.input:g} per million tokens in and ${ASSUMED.output:g} out"
)

_TOKENS_PER_PRICE = 1e6
_BATCH_FACTOR = 0.5
_CACHE_WRITE_FACTOR = 1.25

_DEARER_WHEN_LONG = "claude-haiku-5-5"
_LONG_PROMPT_TOKENS = 100_000
_LONG_PROMPT_FACTOR = 5

_USUAL_SMALLEST_CACHED = 1024
_BYTES_PER_TOKEN = 3.5

# Guesses at the tokens in a reply.
_ONE_WORD_TOKENS = 5
_EXPLAINED_TOKENS = 100
_THINKING_BY_EFFORT = {"none": 0, "minimal": 20, "low": 50, None: 150, "medium": 150}
_THINKING_AT_HIGH_EFFORT = 800


class ListPrice(NamedTuple):
    """What the provider publishes about a model."""

    price: Price
    smallest_cached: int = _USUAL_SMALLEST_CACHED  # tokens; less is not cached


_LIST_PRICES = {
    "claude-opus-5-6": ListPrice(Price(4, 20)),
    "claude-opus-5-5": ListPrice(Price(4, 20, cache_read=0.2), smallest_cached=512),
    "claude-opus-5": ListPrice(Price(5, 25, cache_read=0.5), smallest_cached=512),
    "claude-sonnet-5-6": ListPrice(Price(2, 10)),
    "claude-sonnet-5-5": ListPrice(Price(2, 10, cache_read=0.2), smallest_cached=512),
    "claude-sonnet-5": ListPrice(Price(2, 10, cache_read=0.2)),
    "claude-haiku-5-5": ListPrice(
        Price(0.1, 0.5, cache_read=0.01), smallest_cached=512
    ),
    "claude-haiku-4-5": ListPrice(Price(1, 5, cache_read=0.1), smallest_cached=4096),
    "claude-fable-5-2": ListPrice(Price(8, 40)),
    "claude-fable-5-1": ListPrice(Price(10, 50, cache_read=0.25), smallest_cached=512),
}
_DATE_SUFFIX = re.compile(r"-\d{8}$")


def _list_price(model: Model) -> ListPrice | None:
    if model.name in _LIST_PRICES:
        return _LIST_PRICES[model.name]
    return _LIST_PRICES.get(_DATE_SUFFIX.sub("", model.name))


def smallest_cached(model: Model) -> int | None:
    """The fewest tokens worth marking for the cache, or None if marks do nothing."""
    provider = PROVIDERS[model.api]
    is_providers_own = model.name.startswith(provider.MODEL_PREFIX)
    if not (provider.TAKES_CACHE_MARKS and is_providers_own):
        return None
    if listed := _list_price(model):
        return listed.smallest_cached
    return _USUAL_SMALLEST_CACHED


def known_price(model: Model) -> Price | None:
    if model.price:
        return model.price
    if listed := _list_price(model):
        return listed.price
    return None


def is_assumed(model: Model) -> bool:
    """Whether the budget counts this model at the assumed price.

    A model on this computer sends no bill.
    """
    return known_price(model) is None and not is_loopback(model.server)


def cost(model: Model, reply: Reply) -> float | None:
    """Dollars for one reply.

    None means that the price or the usage is unknown, which is never the same as free.
    """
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
    cache_read_price = price.cache_read
    if cache_read_price is None:
        cache_read_price = price.input

    total = (reply.input_tokens + reply.cache_write * _CACHE_WRITE_FACTOR) * price.input
    total += reply.cache_read * cache_read_price + reply.output_tokens * price.output

    is_long = reply.prompt_tokens > _LONG_PROMPT_TOKENS
    if is_long and not model.price and model.name.startswith(_DEARER_WHEN_LONG):
        total *= _LONG_PROMPT_FACTOR
    if reply.batch:
        total *= _BATCH_FACTOR
    return total / _TOKENS_PER_PRICE


def tokens_in(text: str) -> int:
    """A guess at a text's tokens. Counting bytes suits scripts other than Latin too."""
    return int(len(text.encode()) / _BYTES_PER_TOKEN) + 1


def typical_reply(asker: Asker) -> int:
    """Output tokens to expect of a judge that has no recorded replies."""
    model = asker.model
    thinking = _THINKING_BY_EFFORT.get(model.effort, _THINKING_AT_HIGH_EFFORT)
    answer = _ONE_WORD_TOKENS if asker.one_word else _EXPLAINED_TOKENS
    return min(model.max_tokens, thinking + answer)
