"""How messages speak of items in the holdout, which stays a fair test only while nobody reads it."""

import re
from collections.abc import Iterable, Sequence

from judgecal.core.calls import Call
from judgecal.core.items import Item
from judgecal.core.text import listing

WITHHELD = "Its own words are not shown, since they could quote the holdout."
_MOST_PLACES = 3


def example_among(calls: Sequence[Call]) -> Call:
    """The call to tell about: the first that may be quoted, if any may."""
    return next((call for call in calls if not call.question.holdout), calls[0])


def items_of(calls: Iterable[Call], *, most: int, with_places: bool = False) -> str:
    """Items by id. Those in the holdout are counted, with their rows if the user may have to edit them."""
    named: dict[str, None] = {}
    held: dict[str, str] = {}
    for call in calls:
        question = call.question
        if question.holdout:
            held[question.item] = str(question.place)
        else:
            named[question.item] = None
    if not held:
        return listing(named, most=most)
    in_holdout = f"{len(held):,} in the holdout"
    if with_places:
        in_holdout += f", at {listing(held.values(), most=_MOST_PLACES)}"
    if not named:
        return in_holdout
    return f"{listing(named, most=most)}, and {in_holdout}"


def may_quote_holdout(text: str, *, known: str, items: Iterable[Item]) -> bool:
    """Whether `text` has a word that a holdout item has, and that is not `known` from elsewhere."""
    words = [word for word in re.findall(r"\w+", text) if word not in known]
    fields = (field for item in items if item.holdout for field in item.fields.values())
    return any(word in field for field in fields for word in words)
