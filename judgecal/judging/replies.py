"""Reads the verdict in a reply or a cell: JSON first, then a whole label in plain text.

A wrong verdict is far worse than none, so a reply that could mean two labels has none.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from judgecal.model import UNSURE, Criterion, Rating, fold
from judgecal.text import encodable, excerpt

# Keys that may hold the verdict. The first group that has one of its keys in the reply decides.
_VERDICT_KEYS = (
    ("verdict", "pass", "passed", "label", "grade", "winner", "decision", "judgment", "judgement"),
    ("score", "rating"),
    ("answer", "result"),
)
_REASON_KEYS = ("explanation", "reason", "reasoning", "rationale")
_MARKERS = "verdict|grade|rating|score|label|decision|winner|judge?ment|result|evaluation|final answer"
_NOUNS = "output|assistant|response|answer|option|reply|model"
_MOST_OBJECTS = 50

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINKING_STARTS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(r"(?:^|:|```(?:json)?)[ \t]{0,40}(?=\{)", re.MULTILINE | re.IGNORECASE)
_QUOTATION = re.compile(
    r'"[^"\n]{0,300}"|\u201c[^\u201d\n]{0,300}\u201d|(?<!\w)\'[^\'\n]{0,300}\'(?!\w)|`[^`\n]{1,300}`|^>.*',
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|^#+", re.MULTILINE)
_SENTENCE_ENDS = re.compile(r"(?<=[.!?\u3002]) |\n")
_LEAD_IN = r"(?:[-\u2022] )?(?:(?:so|therefore|thus|hence|overall|in conclusion|my|the|final|is) ?,? ?){0,5}"
_POLARITY = re.compile(
    r"(?<![\w-])(not |n't |never )?(?:be |an? |the |fully |entirely"
    r" )?(?:(correct(?! answer)|pass(?:es|ed)?)|incorrect|wrong|fail(?:s|ed)?)(?![\w-])"
)
_HEDGE = re.compile(r"\b(?:but|however|although|though|partial(?:ly)?|partly|actually|wait)\b")


class _Object(dict[str, Any]):
    """A JSON object that keeps repeated keys."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        self.pairs = [(key.casefold(), value) for key, value in pairs]
        super().__init__(self.pairs)


_JSON = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, object_pairs_hook=_Object)


def _objects(text: str) -> Iterator[tuple[_Object, int, int]]:
    """JSON objects that stand by themselves: starting a line or following a colon, and ending their line."""
    at = 0
    for _ in range(_MOST_OBJECTS):
        if not (start := _OBJECT_STARTS.search(text, at)):
            return
        try:
            found, at = _JSON.raw_decode(text, start.end())
        except (ValueError, RecursionError):
            at = start.end() + 1
            continue
        if not start.end() or not text[at:].partition("\n")[0].strip(" \t\r`."):
            yield found, start.end(), at


class Reader:
    def __init__(self, criterion: Criterion, unsure: bool = False) -> None:
        self._scale, self._name = criterion.scale, fold(criterion.name)
        self._spellings = dict(criterion.scale.spellings) | ({UNSURE: UNSURE} if unsure else {})
        pairwise, ordered = self._scale.kind == "pairwise", self._scale.ordered
        words = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        # On a range any number is a claim, so that one off the scale is seen and not passed over.
        words = rf"[-+]?\d{{1,9}}(?:[.,]\d+)?(?: ?(?:/|out of) ?\d+)?|{UNSURE}" if ordered else words
        named = rf"(?:(?:{_NOUNS})[ _]?)?" if pairwise else ""
        label = rf"""[\[("'` ]{{0,4}}{named}\(?(?P<label>{words})[\])"'`]{{0,4}}"""
        ends = r"(?= ?$|[.,](?!\d)|[;:!]| ?\(| [-\u2013\u2014] (?!\d)|[\u2013\u2014](?!\d)| because| since)"
        # A criterion's name marks a score, but "Toxic: yes" does not say whether that is a pass.
        markers = _MARKERS + (f"|{re.escape(self._name)}" if ordered else "")
        marked = rf"(?:{markers})(?: is)? ?(?:[:=\uff1a]| is| of) ?{label}{ends}"
        self._alone = re.compile(rf"(?:answer ?: ?)?{label}[.!]?")
        self._leading = re.compile(rf"(?:answer ?: ?)?{label}{ends}")
        self._stated = re.compile(_LEAD_IN + marked)
        self._mentioned = re.compile(rf"(?<![\w-]){marked}")
        self._bracketed = re.compile(
            r"\[\[ ?([^\[\]]{1,40}?) ?\]\]|<(?:verdict|score|rating)> ?([^<>]{1,40}?) ?</"
        )
        self._better = re.compile(
            rf"{_LEAD_IN}(?:{_NOUNS})[ _]?\(?(?P<label>[ab12])\)? is (?:\w+ly |the )?better[.!]?"
        )
        self._alternative = re.compile(
            rf"[ ,(]{{0,3}}(?:(?:or|and|to|/|vs\.?) ?)?{label}(?= ?$|[.,;)/]| or )"
        )

    def _label(self, text: str) -> str | None:
        text = fold(text)
        if self._scale.ordered:
            text = fold(re.sub(rf" ?(/|out of) ?{self._scale.labels[-1]}$", "", text))
        elif self._scale.kind == "pairwise":
            text = re.sub(
                rf"^(?:{_NOUNS})[ _]?\(?(\w)\)?$|^(a)>>?b$|^(b)>>?a$", lambda m: m[m.lastindex or 0], text
            )
            text = "tie" if text == "a=b" else text
        return self._spellings.get(text)

    def read(self, text: str) -> Rating:
        if label := self._spellings.get(text):
            return Rating(label)
        text = _INVISIBLE.sub("", text).strip()
        if label := self._label(text) if len(text) < 200 else None:
            return Rating(label)
        objects = list(_objects(text))
        if not objects or objects[0][1:] != (0, len(text)):
            text = _THINKING_ENDS.split(text)[-1].strip()
            if _THINKING_STARTS.match(text):
                return Rating(None, "it never got past its thinking")
            objects = list(_objects(text))
        claims, reason, prose, at = [], "", "", 0
        for found, start, end in objects:
            claims += self._claims_in_json(found)
            reason = reason or next(
                (found[key] for key in _REASON_KEYS if isinstance(found.get(key), str)), ""
            )
            prose, at = prose + text[at:start] + "\n", end
        stated, mentioned = self._claims_in_prose(prose + text[at:])
        claims += stated
        labels = {self._label(claim) for claim in (*claims, *mentioned)}
        if not claims:
            return Rating(
                None, f'no verdict could be read in "{excerpt(text)}"' if text else "the reply is empty"
            )
        if labels == {None}:
            scale = (
                f"{self._scale.labels[0]} to {self._scale.labels[-1]}"
                if self._scale.ordered
                else self._scale.choices
            )
            return Rating(None, f'"{excerpt(encodable(claims[0]))}" is not on the scale ({scale})')
        if len(labels) > 1:
            return Rating(None, f'"{excerpt(text)}" could mean more than one label')
        return Rating(
            labels.pop(), encodable(reason).strip() or (text if len(text.split()) > 2 and not objects else "")
        )

    def _claims_in_json(self, found: _Object) -> list[str]:
        for keys in (*_VERDICT_KEYS, (self._name,) if self._scale.ordered else ()):
            usable = [key for key in keys if self._scale.kind == "pass/fail" or not key.startswith("pass")]
            if values := [value for key, value in found.pairs if key in usable]:
                return [str(value) if isinstance(value, str | bool) else "?" for value in values]
        return []

    def _claims_in_prose(self, text: str) -> tuple[list[str], list[str]]:
        """Labels given as the verdict, and labels that are merely in a position to contradict it."""
        # A quotation that could hold a verdict is the graded text speaking, not the judge.
        text = _QUOTATION.sub(
            lambda m: '"..."' if re.search(r"[:=>]|\[\[|\w \w+ \w", m[0]) else m[0], text.casefold()
        )
        lines = [
            line
            for raw in _EMPHASIS.sub("", text).replace("```", "").split("\n")
            if (line := " ".join(raw.split()))
        ]
        text = re.sub(rf"\b({_MARKERS}):?\n", r"\1: ", "\n".join(lines))
        stated, mentioned = (
            [first or second for first, second in self._bracketed.findall(text.replace("\n", " "))],
            [],
        )
        for number, sentence in enumerate(_SENTENCE_ENDS.split(text)):
            opening = (
                self._leading.match(sentence) if not number and not re.match(r"\d+[.)] \S", text) else None
            )
            if found := self._stated.match(sentence) or opening or self._better.fullmatch(sentence):
                stated.append(found["label"])
                mentioned += self._second_thoughts(
                    sentence[found.end() :], found["label"], opening is not None
                )
            mentioned += [found["label"] for found in self._mentioned.finditer(sentence)]
        for number, line in enumerate(lines):
            if found := self._alone.fullmatch(line):
                (stated if number == len(lines) - 1 else mentioned).append(found["label"])
            elif (found := self._leading.match(line)) and line[found.end() :].startswith((":", " - ")):
                mentioned.append(found["label"])  # a list that goes through the labels
        return stated, mentioned

    def _second_thoughts(self, rest: str, claim: str, opening: bool) -> list[str]:
        """What the rest of its sentence says against a verdict: "pass, or fail", "Yes, it is wrong"."""
        others = [found["label"]] if (found := self._alternative.match(rest)) else []
        if self._scale.kind == "pass/fail":
            others += [
                "pass" if bool(good) != bool(negated) else "fail"
                for negated, good in _POLARITY.findall(rest)[:1]
            ]
            if opening and self._label(claim) == "pass" and re.match(r",? ?(but|and no|and yes)\b", rest):
                others.append("fail")
        elif _HEDGE.search(rest) and self._scale.kind == "categories":
            others += [
                label for label in self._spellings if re.search(rf"(?<!\w){re.escape(label)}(?!\w)", rest)
            ]
        return others
