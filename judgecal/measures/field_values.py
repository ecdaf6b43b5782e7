"""The values of the items' fields as numbers, so that arrays can select by them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from judgecal.core.items import Item
from judgecal.core.labels import fold
from judgecal.stats.distributions import Ints


class Numbered(NamedTuple):
    """A list of texts, in which each different text has a number."""

    numbers: Ints  # one for each entry of the list
    by_text: dict[str, int]


def numbered(texts: Sequence[str]) -> Numbered:
    by_text: dict[str, int] = {}
    numbers = [by_text.setdefault(text, len(by_text)) for text in texts]
    return Numbered(np.array(numbers, dtype=np.int64), by_text)


class FieldValues:
    """The fields of some items. Each field is numbered once, when it is first used."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._numbered: dict[str, Numbered] = {}

    def __contains__(self, name: object) -> bool:
        """Whether any item has this field."""
        return any(name in item.fields for item in self._items)

    def __getitem__(self, name: str) -> Numbered:
        """A field's values. Those that differ only in spelling get one number."""
        if name not in self._numbered:
            written = numbered([item.fields.get(name, "") for item in self._items])
            folded = numbered([fold(text) for text in written.by_text])
            numbers = folded.numbers[written.numbers]
            self._numbered[name] = Numbered(numbers, folded.by_text)
        return self._numbered[name]
