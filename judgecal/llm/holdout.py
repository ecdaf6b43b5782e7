"""How messages speak of the holdout, which is a fair test only while it is unread."""

import re
from collections.abc import Iterable, Sequence

from judgecal.core.calls import Call
from judgecal.core.items import Item
from judgecal.core.text import listing

WITHHELD = "Its own words are not shown, since they could quote the holdout."
_MOST_PLACES = 3


def example_among(calls: Sequence[Call]) -> Call:
    """The call to tell about: the first that may be quoted, if any may."""
    for call in calls:
        if not call.question.holdout:
            return call
    return calls[0]


def items_of(calls: Iterable[Call], *, most: int, with_places: bool = False) -> str:
    """A list of the calls' items by id, in which those in the holdout are only counted.

    `with_places` adds their rows, for when the user may have to edit them.
    """
    ids: dict[str, None] = {}  # in order, each once
    holdout_places: dict[str, str] = {}
    for call in calls:
        question = call.question
        if question.holdout:
            holdout_places[question.item] = str(question.place)
        else:
            ids[question.item] = None
    if not holdout_places:
        return listing(ids, most=most)

    in_holdout = f"{len(holdout_places):,} in the holdout"
    if with_places:
        places = listing(holdout_places.values(), most=_MOST_PLACES)
        in_holdout += f", at {places}"
    if not ids:
        return in_holdout
    return f"{listing(ids, most=most)}, and {in_holdout}"


def may_quote_holdout(text: str, *, known: str, items: Iterable[Item]) -> bool:
    """Whether `text` shares a word with a holdout item, other than those in `known`."""
    new_words = [word for word in re.findall(r"\w+", text) if word not in known]
    for item in items:
        if not item.holdout:
            continue
        for field in item.fields.values():
            if any(word in field for word in new_words):
                return True
    return False
