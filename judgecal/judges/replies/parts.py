"""Splits a reply into its prose and the fields of its JSON object."""

import json
import re
from functools import lru_cache

from msgspec import Struct

from judgecal.judges.replies.cleaning import normalise

NULL = "null"  # the value of a field that holds nothing

_LONGEST_PATH = 80  # or a long key would be copied for every value below it

_OBJECT_START = re.compile(
    r"(?:^|:|```(?:json)?)"  # the start of a line, a colon or a code fence
    r"[ \t]{0,40}(?=\{)",  # and then a brace
    re.MULTILINE | re.IGNORECASE,
)
_WORD_BREAK = re.compile(
    r"_"  # is_correct
    r"|(?<=[a-z])(?=[A-Z][a-z])"  # isCorrect
)

# Numbers stay as they were written. An object is decoded as a tuple of pairs, which
# keeps repeated keys.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=str, parse_int=str, object_pairs_hook=tuple
)


class JsonField(Struct, gc=False):
    """A value in a JSON object, at any depth."""

    path: str  # the keys that lead to it, in words: "result: is correct"
    value: str


class ReplyParts(Struct, gc=False):
    """A reply, and what it is made of."""

    text: str  # as it was written
    prose: str  # all that lies outside the JSON object, normalised
    fields: list[JsonField]


def split_reply(text: str) -> ReplyParts:
    """Take out the first JSON object, unless it is only quoted within a sentence."""
    opening = _OBJECT_START.search(text)
    if not opening:
        return _all_prose(text)

    start = opening.end()
    try:
        decoded, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return _all_prose(text)

    before = text[: opening.start()]
    after = text[end:]
    if start > 0 and _continues_the_line(after):
        return _all_prose(text)
    prose = normalise(f"{before}\n{after}")
    return ReplyParts(text, prose, _flatten(decoded))


def _all_prose(text: str) -> ReplyParts:
    return ReplyParts(text, prose=normalise(text), fields=[])


def _continues_the_line(text: str) -> bool:
    rest_of_line, _, _ = text.partition("\n")
    return bool(rest_of_line.strip(" \t\r`."))


def _flatten(decoded: object) -> list[JsonField]:
    """Every value at any depth, in the order written."""
    fields = []
    stack = [("", decoded)]
    while stack:
        path, value = stack.pop()
        if isinstance(value, tuple):
            for key, member in reversed(value):
                member_path = f"{path[:_LONGEST_PATH]}: {key}"
                stack.append((member_path.removeprefix(": "), member))
        elif isinstance(value, list):
            for entry in reversed(value):
                stack.append((path[:_LONGEST_PATH], entry))
        elif value is None:
            fields.append(JsonField(_in_words(path), NULL))
        else:
            fields.append(JsonField(_in_words(path), str(value)))
    return fields


@lru_cache
def _in_words(path: str) -> str:
    """Spell keys as words: `is_correct` and `isCorrect` are both "is correct"."""
    return _WORD_BREAK.sub(" ", path).casefold()
