"""Finding the keys of YAML items that were read as part of a text.

A text runs on over the lines below it if they are indented too far, or if its quote
closes there. That is valid YAML, but a label or a whole item is lost.
"""

import re
from collections.abc import Iterable, Mapping

from judgecal.core.text import field_name
from judgecal.files.cells import Profile

# A key, and the first word of its value.
_KEY_AND_VALUE = re.compile(r"(?<!\S)(?P<key>[\w.]++): +(?=(?P<value>\S{1,40}))")


class ItemKeys:
    """The keys that a list's items have, and the sort of values under each."""

    def __init__(
        self, columns: Mapping[str, str], sample: Iterable[Mapping[str, str]]
    ) -> None:
        self._keys = columns  # `field_name` -> the key as it was written
        values: dict[str, list[str]] = {}
        for cells in sample:
            for name, text in cells.items():
                values.setdefault(columns[name], []).append(text)
        self._profiles = {key: Profile(texts) for key, texts in values.items()}

    def swallowed_by(self, text: str, item: Mapping[str, str]) -> str | None:
        """A `key: value` in an item's text that belongs to that item or the next."""
        first_key = self._keys[next(iter(item))]
        holds_next_item = f"- {first_key}: " in text
        may_hold_own_key = "\n" in text and len(item) < len(self._profiles)
        if not holds_next_item and not may_hold_own_key:
            return None

        for pair in _KEY_AND_VALUE.finditer(text):
            key, value = pair.groups()
            if not self._is_usual(key, value):
                continue
            if holds_next_item and not text.endswith("- ", 0, pair.start()):
                return f"{key}: {value}"
            # A transcript may say "human: yes please", so the pair must fill its line.
            if field_name(key) not in item and _fills_its_line(pair, text):
                return f"{key}: {value}"
        return None

    def _is_usual(self, key: str, value: str) -> bool:
        return key in self._profiles and self._profiles[key].evidence(value) > 0


def _fills_its_line(pair: re.Match[str], text: str) -> bool:
    end = pair.end("value")
    starts_line = text.endswith("\n", 0, pair.start())
    ends_line = end == len(text) or text[end] == "\n"
    return starts_line and ends_line
