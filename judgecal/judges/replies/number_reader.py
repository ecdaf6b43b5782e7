"""Reads the score in a reply or a cell, for a judge that has `pass_if`.

Any number may be a score, so only one that is named or placed as the score counts. If
two such numbers differ, there is none.
"""

import re
from typing import NamedTuple

from judgecal.core.cuts import Cut, PassIf
from judgecal.core.judge import Assignment
from judgecal.core.labels import NOT_APPLICABLE, UNSURE, Criterion
from judgecal.core.numbers import plain_number, read_number
from judgecal.core.ratings import Rating
from judgecal.core.score_ranges import ScoreRange
from judgecal.core.text import encodable, excerpt
from judgecal.judges.replies.cleaning import (
    after_thinking,
    normalise,
    without_quotations,
)
from judgecal.judges.replies.parts import ReplyParts, split_reply
from judgecal.judges.replies.phrases import split_sentences
from judgecal.judges.replies.reader import REASON_KEYS, Reader, reason_in
from judgecal.judges.replies.statements import HEADINGS, announcements_as_fields

_DIGITS = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?(?: ?%)?"
# A number and its top, if it names one. Only a remark may follow: "0.8 (mostly right)".
_SCORE = re.compile(
    rf"[\"'`\[(]{{0,2}}(?P<number>{_DIGITS})[\"'`\])]{{0,2}}"
    rf"(?: ?\(?(?:/|out of|of) ?(?P<top>{_DIGITS})\)?)?(?: points?)?"
    r"(?:[.!\"]?$| ?</|[,;:] (?!\d)| [-–—] (?![\d.])| \((?!or )| because | since )"
)
_LONGEST_SCORE = 80  # characters, with its top
# A number not named as a score may be "429 - too many requests" or "timeout: 30".
_HIGHEST_BY_PLACE = 100
_HIGHEST_UNDER_ANY_NAME = 10
_GIVES = re.compile(
    r"\bi(?:'d| would)? (?:give|rate|score) (?:th(?:is|e) [a-z]+|this|it)"
    r"(?: an?)?(?: (?:score|rating) of)? "
)
_SCORE_IS = re.compile(r"\b(score|rating) (?:is|=) (?=[-.\d])")
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|on reflection|on second thought|make (?:that|it))\b"
    r"[^\n\d]{0,60}\d"
)
# Words in the name of a number that is not the judge's score.
_NOT_THE_SCORE = frozenset(
    {"confidence", "certainty", "threshold", "max", "maximum", "min", "minimum"}
    | {"expected", "previous", "human", "passing", "id", "tokens", "retries", "code"}
    | {"error", "errors", "status", "step"}
)
_FILLERS = frozenset({"my", "the", "final", "overall", "total", "here", "is"})
_SCORE_WORDS = frozenset({*HEADINGS.split("|"), "judgment", "judgement", "value"})


class StatedScore(NamedTuple):
    """A score as a reply states it: `7/10` is 7, with a top of 10."""

    score: float
    top: float | None = None


class _Named(NamedTuple):
    """A "name: value" in a reply."""

    words: frozenset[str]  # of the name
    value: str


def _score_opening(text: str) -> StatedScore | None:
    """The score that a normalised text opens with, if only a remark follows."""
    match = _SCORE.match(text.strip()[:_LONGEST_SCORE])
    if not match:
        return None
    score = read_number(match["number"])
    if score is None:
        return None
    return StatedScore(score, top=read_number(match["top"] or ""))


def _named(name: str, value: str) -> _Named:
    return _Named(frozenset(re.findall(r"[^\W\d_]+", name)) - _FILLERS, value)


def _all_named(reply: ReplyParts, sentences: list[str]) -> list[_Named]:
    """Each "name: value" but the reason."""
    named = [_named(field.path, normalise(field.value)) for field in reply.fields]
    for sentence in sentences:
        name, colon, value = sentence.partition(":")
        if colon:
            named.append(_named(name, value))
    return [entry for entry in named if entry.words.isdisjoint(REASON_KEYS)]


class ScoreFinder:
    """Finds the score in a text about one criterion."""

    def __init__(self, criterion: Criterion) -> None:
        self._criterion_words = _named(criterion.name.casefold(), "").words

    def find(self, text: str) -> StatedScore | None:
        score = read_number(text)
        if score is not None:
            return StatedScore(score)
        conclusion = after_thinking(text.strip().lstrip("\ufeff"))
        if not conclusion:
            return None
        stated = self._stated(split_reply(conclusion))
        if not stated or None in stated:
            return None
        if len({scored.score for scored in stated if scored}) > 1:
            return None
        return stated[0]

    def _stated(self, reply: ReplyParts) -> list[StatedScore | None]:
        """Each statement of the score. None stands for one that is no clear number."""
        if reply.prose.startswith("{"):
            return []  # in broken JSON there is no telling a score from its reason
        prose = without_quotations(reply.prose)
        if _SECOND_THOUGHT.search(prose):
            return []
        prose = announcements_as_fields(_GIVES.sub(".\nscore: ", prose))
        prose = _SCORE_IS.sub(r"\1: ", prose)
        sentences = [text for text in split_sentences(prose) if text.strip(". ")]

        named = _all_named(reply, sentences)
        numbered = list(filter(self._may_be_the_score, named))
        stated = [_score_opening(entry.value) for entry in self._plainest(numbered)]
        stated += _stated_by_place(sentences, prose)
        if not stated and len(named) == 1:
            return _under_any_name(numbered)
        return stated

    def _may_be_the_score(self, entry: _Named) -> bool:
        if not _NOT_THE_SCORE.isdisjoint(entry.words - self._criterion_words):
            return False
        return bool(re.match(r"[ \"'`\[(+.-]{0,4}\d", entry.value))

    def _plainest(self, numbered: list[_Named]) -> list[_Named]:
        """The entries named for the criterion, or else "score", or else "... score"."""
        for_the_criterion = []
        plain = []
        qualified = []
        for entry in numbered:
            qualifiers = entry.words - _SCORE_WORDS
            if qualifiers and qualifiers == self._criterion_words - _SCORE_WORDS:
                for_the_criterion.append(entry)
            elif not qualifiers:
                plain.append(entry)
            elif qualifiers != entry.words and len(qualifiers) <= 2:
                qualified.append(entry)
        return for_the_criterion or plain or qualified


def _stated_by_place(sentences: list[str], prose: str) -> list[StatedScore]:
    """A score that opens the reply, and one that has its last line to itself."""
    if not sentences:
        return []
    places = [sentences[0]]
    if f"\n{sentences[-1]}" in prose:
        places.append(sentences[-1])
    stated = filter(None, map(_score_opening, places))
    return [scored for scored in stated if scored.score <= _HIGHEST_BY_PLACE]


def _under_any_name(numbered: list[_Named]) -> list[StatedScore | None]:
    """A score whose name is one unknown word, as in "bewertung: 0,8"."""
    for entry in numbered:
        scored = _score_opening(entry.value)
        if scored and len(entry.words) == 1 and scored.score <= _HIGHEST_UNDER_ANY_NAME:
            return [scored]
    return []


def score_reason(score: float, reason: str) -> str:
    """A rating's reason, which starts with the score so that every list shows it."""
    return f"Scored {plain_number(score)}. {reason}".rstrip()


class ScoreReader:
    """Turns a judge's replies into ratings. Without a cut, they get no label yet."""

    def __init__(
        self,
        criterion: Criterion,
        cut: Cut | None,
        *,
        unsure: bool,
        score_range: ScoreRange | None = None,
    ) -> None:
        self._score_range = score_range
        self._criterion = criterion
        self._cut = cut
        self._finder = ScoreFinder(criterion)
        self._label_reader = Reader(criterion, unsure)

    def rating(self, score: float, reason: str = "") -> Rating:
        """The rating of a score that is already a number."""
        if self._score_range and not self._score_range.admits(score):
            return Rating(
                None,
                f"the score {plain_number(score)} is not on the scale that the judge"
                f" was calibrated on ({self._score_range})",
            )
        label = None
        if self._cut:
            label = self._cut.label(score, self._criterion)
        return Rating(label, score_reason(score, reason), score=score)

    def read(self, text: str) -> Rating:
        if scored := self._finder.find(text):
            return self.rating(scored.score, _reason_beside_score(text))
        rating = self._label_reader.read(text)
        if rating.label in (UNSURE, NOT_APPLICABLE):
            return rating
        quoted = excerpt(encodable(text))
        return Rating(None, f'no single score could be read in "{quoted}"')


def _reason_beside_score(text: str) -> str:
    if read_number(text) is not None:
        return ""
    reply = split_reply(after_thinking(text.strip()) or "")
    return encodable(reason_in(reply)).strip()


def reader_for(assignment: Assignment, pass_if: PassIf | None) -> Reader | ScoreReader:
    """What reads the replies of a judge with this `pass_if`, or with none."""
    if pass_if is None:
        return Reader(assignment.criterion, assignment.unsure)
    cut = pass_if.given or assignment.found_cut
    return ScoreReader(
        assignment.criterion,
        cut,
        unsure=assignment.unsure,
        score_range=assignment.score_range,
    )
