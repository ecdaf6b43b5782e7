"""Reads the verdict in a reply or a cell: JSON first, then a whole label in plain text.

A wrong verdict is far worse than none, so a reply that could mean two labels has none.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from judgecal.judging.prose import NOUNS, Prose, concluded, tidy
from judgecal.model import UNSURE, Criterion, Rating, fold
from judgecal.text import encodable, excerpt

# Keys that may hold the verdict. The first group that has one of its keys in the reply decides.
_VERDICT_KEYS = (
    ("verdict", "pass", "passed", "correct", "label", "grade", "winner", "decision", "judgment", "judgement"),
    ("score", "rating"),
    ("category", "classification", "answer", "result"),
)
_YES_OR_NO_KEYS = ("pass", "passed", "correct")
_REASON_KEYS = ("explanation", "reason", "reasoning", "rationale")
_MOST_OBJECTS = 50

_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")
_THINKING_STARTS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(r"(?:^|:|```(?:json)?)[ \t]{0,40}(?=\{)", re.MULTILINE | re.IGNORECASE)
_VERDICT_FIELD = re.compile(r'"verdict"\s{0,9}:\s{0,9}"([^"]{1,60})"')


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
        self._spellings = dict(self._scale.spellings) | ({UNSURE: UNSURE} if unsure else {})
        if (
            len(self._scale.labels) == 2 and criterion.passing
        ):  # people's Good and Bad, a judge's Pass and Fail
            sides = {"pass" if label in criterion.passing else "fail": label for label in self._scale.labels}
            self._spellings = sides | self._spellings
        self._prose = Prose(self._scale, self._name, self._spellings)

    def _label(self, text: str) -> str | None:
        text = fold(text)
        if self._scale.ordered:
            text = fold(re.sub(rf" ?\(?(/|out of|on a) ?{self._scale.labels[-1]}(-point scale)?$", "", text))
        elif self._scale.kind == "pairwise":
            text = re.sub(
                rf"^(?:{NOUNS})[ _]?\(?(\w)\)?$|^(a)>>?b$|^(b)>>?a$", lambda m: m[m.lastindex or 0], text
            )
            text = "tie" if text == "a=b" else text
        return self._spellings.get(text)

    def _claims_in_json(self, found: _Object) -> list[str]:
        for keys in (*_VERDICT_KEYS, (self._name,) if self._scale.ordered else ()):
            usable = [key for key in keys if self._scale.kind == "pass/fail" or key not in _YES_OR_NO_KEYS]
            if values := [value for key, value in found.pairs if key in usable]:
                out_of = "".join(
                    f"/{found[key]}" for key in ("max", "out_of") if key in found and "score" in keys
                )
                return [f"{value}{out_of}" if isinstance(value, str | bool) else "?" for value in values]
        return []

    def _decide(self, stated: list[str], against: list[str], text: str, reason: str) -> Rating:
        labels = {self._label(claim) for claim in (*stated, *against)}
        if not stated:
            return Rating(
                None, f'no verdict could be read in "{excerpt(text)}"' if text else "the reply is empty"
            )
        if labels == {None}:
            ends = f"{self._scale.labels[0]} to {self._scale.labels[-1]}"
            scale = ends if self._scale.ordered else self._scale.choices
            return Rating(None, f'"{excerpt(encodable(stated[0]))}" is not on the scale ({scale})')
        if len(labels) > 1:
            return Rating(None, f'"{excerpt(text)}" could mean more than one label')
        return Rating(labels.pop(), encodable(reason).strip())

    def read(self, text: str) -> Rating:
        if label := self._spellings.get(text):
            return Rating(label)
        text = _INVISIBLE.sub("", text).strip()
        if label := self._label(text) if len(text) < 200 else None:
            return Rating(label)
        objects = list(_objects(text))
        if not (only_json := bool(objects) and objects[0][1:] == (0, len(text))):
            if (said := after_thinking(text)) is None:
                return Rating(None, "it never got past its thinking")
            text, objects = said, list(_objects(said))
        stated = [claim for found, _, _ in objects for claim in self._claims_in_json(found)]
        reasons = (
            found[key] for found, _, _ in objects for key in _REASON_KEYS if isinstance(found.get(key), str)
        )
        reason = next(reasons, "" if objects or len(text.split()) < 3 else text)
        if only_json:
            return self._decide(stated, [], text, reason)
        edges = [0, *(edge for _, start, end in objects for edge in (start, end)), len(text)]
        between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        in_prose, against = self._prose.claims(tidy("\n".join(between)))
        against += (
            _VERDICT_FIELD.findall(between[-1]) if text.startswith(("{", "```")) else []
        )  # in broken JSON
        if stated and self._scale.kind == "pass/fail":
            against += concluded(tidy(between[-1]))
        return self._decide([*stated, *in_prose], against, text, reason)
