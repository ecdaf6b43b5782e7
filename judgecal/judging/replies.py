"""Reads the verdict in a reply or a cell: the one label that it states, or none.

A wrong verdict is far worse than none, so any sign of a second label means that there is no verdict.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from judgecal.judging.prose import CROSSES, NOUNS, TICKS, Prose, plain
from judgecal.model import UNSURE, Criterion, Rating, fold
from judgecal.text import encodable, excerpt

_REASON_KEYS = ("explanation", "reason", "reasoning", "rationale")
_APPROVAL = ("pass", "yes", "true", "passed", "passes", "correct", "right", "meet", "meets", *TICKS)
_DISAPPROVAL = ("fail", "no", "false", "failed", "fails", "incorrect", "wrong", "errors", *CROSSES)

_THINKING_STARTS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(r"(?:^|:|```(?:json)?)[ \t]{0,40}(?=\{)", re.MULTILINE | re.IGNORECASE)
# An object is decoded as a tuple of pairs, which keeps repeated keys.
_JSON = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, object_pairs_hook=tuple)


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


def _fields(value: object) -> Iterator[tuple[str, str]]:
    """Every value at any depth, named by the keys that lead to it."""
    pending = [("", value)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, tuple):
            pending += [(f"{name[:80]}: {key}".removeprefix(": "), inner) for key, inner in reversed(value)]
        elif isinstance(value, list):
            pending += [(name[:80], inner) for inner in reversed(value)]
        else:
            yield re.sub(r"_|(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold(), str(value)


def _split(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The prose, and the fields of the first JSON object, if it stands by itself."""
    if start := _OBJECT_STARTS.search(text):
        with suppress(ValueError, RecursionError):
            value, end = _JSON.raw_decode(text, start.end())
            if not start.end() or not text[end:].partition("\n")[0].strip(" \t\r`."):
                return plain(f"{text[: start.start()]}\n{text[end:]}"), list(_fields(value))
    return plain(text), []


def _as_line(name: str, value: str) -> str:
    """A field as an item of a list, in which no value can start a sentence of its own."""
    if name.rpartition(" ")[2] in _REASON_KEYS:
        return "..."
    return re.sub(r"[.!?,] |[\n。\[<]", "; ", plain(f"- {name}: {fold(value) or None}"))


class Reader:
    def __init__(self, criterion: Criterion, unsure: bool = False) -> None:
        self._scale = criterion.scale
        self._spellings = dict(self._scale.spellings)
        self._sides: dict[str, str] = {}  # what a word of approval or disapproval is a sign of
        if unsure:
            self._spellings[UNSURE] = UNSURE
        passing = {"pass"} if self._scale.kind == "pass/fail" else criterion.passing
        if len(self._scale.labels) == 2 and passing:
            for label in self._scale.labels:  # people's Good and Bad, a judge's Pass and Fail
                words = _APPROVAL if label in passing else _DISAPPROVAL
                self._spellings.setdefault(words[0], label)
                self._sides |= dict.fromkeys(words, label)
        for spelling, label in list(self._spellings.items()):
            self._spellings.setdefault(plain(spelling) or spelling, label)
        self._prose = Prose(criterion, self._spellings, judging=self._sides)

    def _label(self, text: str) -> str | None:
        """The label that all of `text` spells."""
        if label := self._spellings.get(fold(text)):
            return label
        text = plain(text)
        if self._scale.ordered:
            text = re.sub(rf" ?\(?(?:/|out of) ?{self._scale.labels[-1]}$", "", text)
        elif self._scale.kind == "pairwise":
            text = re.sub(rf"^(?:{NOUNS})[ _]?\(?(\w)\)?$|^(a)>>?b$|^(b)>>?a$", r"\1\2\3", text)
            text = text.replace("a=b", "tie")
        return self._spellings.get(fold(text))

    def read(self, text: str) -> Rating:
        if label := self._spellings.get(text):
            return Rating(label)
        if len(text) < 200 and (label := self._label(text)):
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
        if not prose and [name for name, _ in others] == ["verdict"]:  # the reply that judgecal asks for
            return self._decide([others[0][1]], [], text, reasons)
        if prose.startswith("{"):  # in broken JSON there is no telling an explanation from a verdict
            return self._decide([], [], text, reasons)
        lines = [_as_line(name, value) for name, value in fields]
        stated, signs = self._prose.claims("\n".join([*lines, prose]))
        return self._decide(stated, signs, text, reasons)

    def _decide(
        self, stated: list[str], signs: list[tuple[str, bool]], text: str, reasons: list[str]
    ) -> Rating:
        if not text:
            return Rating(None, "the reply is empty")
        if not stated:
            return Rating(None, f'no verdict could be read in "{excerpt(encodable(text))}"')
        labels = {self._label(claim) for claim in set(stated)}
        if labels == {None}:
            ends = f"{self._scale.labels[0]} to {self._scale.labels[-1]}"
            scale = ends if self._scale.ordered else self._scale.choices
            return Rating(None, f'"{excerpt(encodable(stated[0]))}" is not on the scale ({scale})')
        affirmed = {self._label(word) or self._sides.get(word) for word, holds in set(signs) if holds}
        denied = {self._label(word) or self._sides.get(word) for word, holds in set(signs) if not holds}
        if len(labels | affirmed) > 1 or labels & denied:
            return Rating(None, f'"{excerpt(encodable(text))}" could mean more than one label')
        return Rating(labels.pop(), encodable("".join(reasons[:1])).strip())
