"""Text that knows where its verdict words are, so that a terminal can colour them.

The places are kept beside the text, not in it. So the text itself is plain, and
nothing that a user writes can pass for a verdict.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self


class Tone(StrEnum):
    """Whether an outcome is good news. The values are class names in the HTML."""

    GOOD = "good"
    WARN = "warn"
    BAD = "bad"


class Highlight(NamedTuple):
    """The slice of a text that holds a verdict word."""

    start: int
    end: int
    tone: Tone


class Highlighted(str):
    """A string with highlights.

    They survive `+`, `joined` and `respaced`. Anything else, an f-string included,
    gives an ordinary string with the same words.
    """

    highlights: Sequence[Highlight]

    def __new__(cls, text: str, highlights: Sequence[Highlight] = ()) -> Self:
        highlighted = super().__new__(cls, text)
        highlighted.highlights = highlights
        return highlighted

    def __add__(self, other: str) -> str:
        return joined([self, other])

    def __radd__(self, other: str) -> str:
        return joined([other, self])


def highlight(words: str, tone: Tone) -> str:
    return Highlighted(words, [Highlight(0, len(words), tone)])


def highlights_in(text: str) -> Sequence[Highlight]:
    if isinstance(text, Highlighted):
        return text.highlights
    return ()


def joined(parts: Iterable[str], separator: str = "") -> str:
    """Like `separator.join(parts)`, but it keeps their highlights."""
    texts = list(parts)
    highlights = []
    offset = 0
    for text in texts:
        for start, end, tone in highlights_in(text):
            highlights.append(Highlight(offset + start, offset + end, tone))
        offset += len(text) + len(separator)
    return Highlighted(separator.join(texts), highlights)


def respaced(text: str, *, like: str) -> str:
    """Carry the highlights of `text` over to `like`, which differs only in spacing.

    Wrapping, indenting and padding change nothing else.
    """
    if not highlights_in(text):
        return like
    visible = [index for index, letter in enumerate(like) if not letter.isspace()]
    highlights = []
    for start, end, tone in highlights_in(text):
        first = visible[_visible_length(text[:start])]
        last = visible[_visible_length(text[:end]) - 1]
        highlights.append(Highlight(first, last + 1, tone))
    return Highlighted(like, highlights)


def _visible_length(text: str) -> int:
    return len("".join(text.split()))
