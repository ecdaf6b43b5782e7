"""Reads the verdict in a reply or a cell: the one label that it states, or none.

A wrong verdict is far worse than none, so any sign of a second label means that there is no verdict.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from judgecal.core.labels import UNSURE, Criterion, ScaleKind, fold
from judgecal.core.ratings import Rating
from judgecal.core.text import encodable, excerpt
from judgecal.judges.replies.prose import NOUNS, WORDY, Claims, Prose

_REASON_KEYS = ("explanation", "reason", "reasoning", "rationale")
_LONGEST_LABEL = 200

_NOISE = re.compile(
    r"[\u200b-\u200f\u2060\ufeff\u00ad\ufe0f*]|^#+|```\w*|\b_+|(?<!_)_+\b", re.MULTILINE
)
_QUOTATION = re.compile(
    r"""["“][^"“”\n]{0,300}["”]|(?<!\w)['`][^'`\n]{0,300}['`](?!\w)|^>.*""",
    re.MULTILINE,
)
_THINKING_STARTS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(
    r"(?:^|:|```(?:json)?)[ \t]{0,40}(?=\{)", re.MULTILINE | re.IGNORECASE
)
# An object is decoded as a tuple of pairs, which keeps repeated keys.
_JSON = json.JSONDecoder(
    strict=False, parse_float=str, parse_int=str, object_pairs_hook=tuple
)


def after_thinking(text: str) -> str | None:
    """The reply proper, from a model that thinks aloud first; None if it never stopped.

    Some servers leave out the opening tag. A closing tag that is only being quoted ends nothing.
    """
    opened, end = _THINKING_STARTS.match(text), _THINKING_ENDS.search(text)
    if not end:
        return None if opened else text
    before = text[: end.start()].rstrip()
    quoted = not opened and (before.endswith((":", "`", "'")) or before.count('"') % 2)
    return text if quoted else text[end.end() :].strip()


def _plain(text: str) -> str:
    """Lower case and of usual width, without emphasis or blank lines."""
    if text.isspace():
        return ""
    # In pieces, because normalising takes quadratic time on a long run of accents.
    pieces = [
        unicodedata.normalize("NFKC", text[at : at + 500])
        for at in range(0, len(text), 500)
    ]
    text = "".join(pieces).casefold().replace("’", "'").replace("−", "-")
    lines = [" ".join(line.split()) for line in _NOISE.sub("", text).splitlines()]
    return "\n".join(filter(None, lines))


def _unquoted(quote: re.Match[str]) -> str:
    """A quotation could hold the graded text's own verdict."""
    return '"..."' if ":" in quote[0] or quote[0].count(" ") > 1 else quote[0]


@lru_cache
def _in_words(key: str) -> str:
    """`is_correct` and `isCorrect` are both "is correct"."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", key).casefold()


def _fields(value: object) -> Iterator[tuple[str, str]]:
    """Every value at any depth, named by the keys that lead to it."""
    pending = [("", value)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, tuple):
            pending += [
                (f"{name[:80]}: {key}".removeprefix(": "), inner)
                for key, inner in reversed(value)
            ]
        elif isinstance(value, list):
            pending += [(name[:80], inner) for inner in reversed(value)]
        else:
            yield _in_words(name), str(value)


def _split(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The prose, and the fields of the first JSON object, if it stands by itself."""
    if start := _OBJECT_STARTS.search(text):
        with suppress(ValueError, RecursionError):
            value, end = _JSON.raw_decode(text, start.end())
            if not start.end() or not text[end:].partition("\n")[0].strip(" \t\r`."):
                return _plain(f"{text[: start.start()]}\n{text[end:]}"), list(
                    _fields(value)
                )
    return _plain(text), []


class Reader:
    def __init__(self, criterion: Criterion, unsure: bool = False) -> None:
        self._scale = criterion.scale
        self._spellings = dict(self._scale.spellings)
        if unsure:
            self._spellings[UNSURE] = UNSURE
        sides = {}
        passing = (
            {"pass"} if self._scale.kind is ScaleKind.PASS_FAIL else criterion.passing
        )
        if (
            len(self._scale.labels) == 2 and passing
        ):  # people's Good and Bad, a judge's Pass and Fail
            sides = {label in passing: label for label in self._scale.labels}
            self._spellings = {
                "pass": sides[True],
                "fail": sides[False],
            } | self._spellings
        for spelling, label in list(self._spellings.items()):
            self._spellings.setdefault(_plain(spelling) or spelling, label)
        self._prose = Prose(criterion, self._label, sides)

    def _label(self, text: str) -> str | None:
        """The label that all of `text` spells."""
        if len(text) > _LONGEST_LABEL:
            return None
        if label := self._spellings.get(text) or self._spellings.get(fold(text)):
            return label
        text = _plain(text)
        if self._scale.ordered:
            text = re.sub(rf" ?\(?(?:/|out of) ?{self._scale.labels[-1]}$", "", text)
        elif self._scale.pairwise:
            text = re.sub(
                rf"^(?:{NOUNS})[ _]?\(?(\w)\)?$|^(a)>>?b$|^(b)>>?a$", r"\1\2\3", text
            )
            text = text.replace("a=b", "tie")
        return self._spellings.get(fold(text))

    def _as_line(self, name: str, value: str) -> str:
        """A field as "name: value". Other text is cut to a word, so that nothing in it passes for a field."""
        name = _plain(name.rpartition(": ")[2])
        if name.rpartition(" ")[2] in _REASON_KEYS:
            return "a reason"
        value = _plain(fold(value))
        if not self._label(value):
            value = WORDY if " " in value or ":" in value else value or "none"
        return f"{name}: {value}"

    def read(self, text: str) -> Rating:
        if label := self._spellings.get(text):
            return Rating(label)
        if not text.startswith("{") and (label := self._label(text)):
            return Rating(label)
        text = text.strip().lstrip("\ufeff")
        prose, fields = _split(text)
        if prose:
            if (said := after_thinking(text)) is None:
                return Rating(None, "it never got past its thinking")
            text = said
            prose, fields = _split(text)
        reasons = [value for name, value in fields if name in _REASON_KEYS]
        if not fields and len(text.split()) > 2:
            reasons = [text]
        others = [(name, value) for name, value in fields if name not in _REASON_KEYS]
        if not prose and [name for name, _ in others] == [
            "verdict"
        ]:  # the reply that judgecal asks for
            return self._decide(Claims([others[0][1]], []), text, reasons)
        if prose.startswith(
            "{"
        ):  # in broken JSON there is no telling an explanation from a verdict
            return self._decide(Claims([], []), text, reasons)
        lines = [self._as_line(name, value) for name, value in fields]
        claims = self._prose.claims(
            "\n".join([*lines, _QUOTATION.sub(_unquoted, prose)]).strip()
        )
        return self._decide(claims, text, reasons)

    def _decide(self, claims: Claims, text: str, reasons: list[str]) -> Rating:
        stated, signs = claims
        if not text:
            return Rating(None, "the reply is empty")
        if not stated:
            return Rating(
                None, f'no verdict could be read in "{excerpt(encodable(text))}"'
            )
        labels = {self._label(claim) for claim in set(stated)}
        if labels == {None}:
            ends = f"{self._scale.labels[0]} to {self._scale.labels[-1]}"
            scale = ends if self._scale.ordered else self._scale.choices
            return Rating(
                None, f'"{excerpt(encodable(stated[0]))}" is not on the scale ({scale})'
            )
        if len(labels.union(map(self._label, set(signs)))) > 1:
            return Rating(
                None, f'"{excerpt(encodable(text))}" could mean more than one label'
            )
        return Rating(labels.pop(), encodable("".join(reasons[:1])).strip())
