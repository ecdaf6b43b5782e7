"""Telling text that says how to fill in a column, such as "1 = right, 0 = wrong"."""

import re
from collections.abc import Set

from judgecal.core.labels import PAIRWISE, PASS_FAIL

_LONGEST_LEGEND = 1000
_NOT_APPLICABLE = "na"  # stands for "n/a", whose slash would part it in two
_LABELS = frozenset({*PASS_FAIL.spellings, *PAIRWISE.spellings, _NOT_APPLICABLE})

_TITLE = r"(legend|key|scale|codes?|instructions?)\b"
_LEAD_IN = re.compile(
    rf"((please|enter|type|write|put|use|choose|mark|rate|score|from|either)\b[ :]*"
    rf"|{_TITLE}[ :]*)*"
)
_FILLER = re.compile(rf"{_TITLE}:?|[-–—]+")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>")
_QUOTES = re.compile("[\"'“”‘’]")

_MEANING = re.compile(r"(\w+) ?(?:[=:→]|->|[-–—] | (?:if|for|means|is) |\() ?[^\W\d]")
_LABEL_AFTER_MEANING = re.compile(r"[^\W\d] ?[=(] ?(\d)\b")
_ONE_MEANING = re.compile(r"\w+ ?= ?[^\W\d]")
_RANGE = re.compile(
    r"(0 ?(-|–|to|\.\.+) ?1|[01] ?(-|–|to|\.\.+) ?([3-9]|10|100))(?![\w/-])"
)
_BETWEEN_CHOICES = re.compile(r",? or | ?[/|;] ?|, ")
_MOST_WORDS_IN_A_CHOICE = 3


def is_remark(text: str) -> bool:
    """Whether folded text is an aside such as "(optional)", a title or a dash."""
    return bool(_BRACKETED.fullmatch(text) or _FILLER.fullmatch(text))


def is_legend(text: str, values: Set[str]) -> bool:
    """Whether folded text lists labels. `values` are those that its column holds."""
    if len(text) > _LONGEST_LEGEND:
        return False
    is_bracketed = _BRACKETED.fullmatch(text) is not None
    if is_bracketed:
        text = text[1:-1].strip()
    text = _QUOTES.sub("", text).replace("n/a", _NOT_APPLICABLE).rstrip(".?")
    text = _LEAD_IN.sub("", text, count=1)

    if _RANGE.match(text) or _gives_meanings(text, values):
        return True
    choices = set(_BETWEEN_CHOICES.split(text))
    if len(choices) < 2 or not all(map(_is_short, choices)):
        return False
    if is_bracketed:
        return True
    if len(choices) == 2 and all(map(str.isdigit, choices)):
        return choices == {"0", "1"}  # 4/5 is a score
    return _count_labels(choices, values) >= 2


def _gives_meanings(text: str, values: Set[str]) -> bool:
    explained = {*_MEANING.findall(text), *_LABEL_AFTER_MEANING.findall(text)}
    labels = _count_labels(explained, values)
    # "fail: too slow" is a label with a note, but "0 = wrong" is a line of a legend.
    return labels >= 2 or (labels == 1 and _ONE_MEANING.match(text) is not None)


def _count_labels(words: Set[str], values: Set[str]) -> int:
    return sum(word.isdigit() or word in _LABELS or word in values for word in words)


def _is_short(choice: str) -> bool:
    return 0 < len(choice.split()) <= _MOST_WORDS_IN_A_CHOICE
