"""The words in which a judge may give the labels of one criterion."""

import re

from msgspec import Struct

from judgecal.core.decimals import read_decimal
from judgecal.core.labels import NOT_APPLICABLE, UNSURE, Criterion, ScaleKind, fold
from judgecal.core.numbers import plain_number
from judgecal.judges.replies.cleaning import normalise

# Labels that are also everyday words, and so can open any thought.
EVERYDAY_WORDS = frozenset(
    {"yes", "y", "true", "correct", "passed", "good"}
    | {"no", "n", "false", "incorrect", "failed"}
)

# What a judge calls the two answers of a pair, as a part of a regular expression.
ANSWER_NOUN = "(?:output|assistant|response|answer|option|reply|model)"

_WINNER = re.compile(
    rf"^{ANSWER_NOUN}[ _]?\(?(\w)\)?$"  # output (a), response_b
    r"|^(a)>>?b$"  # a>b, a>>b
    r"|^(b)>>?a$"  # b>a, b>>a
)
_LONGEST_LABEL = 200


class Sides(Struct, frozen=True):
    """The labels of a scale that has just two, of which one passes."""

    passing: str
    failing: str


class Vocabulary:
    """Recognises the labels of one criterion, however a judge spells them."""

    def __init__(
        self,
        criterion: Criterion,
        *,
        allow_unsure: bool,
        allow_not_applicable: bool = False,
        allow_decimals: bool = False,
    ) -> None:
        self._allow_decimals = allow_decimals
        self.scale = criterion.scale
        self.criterion_name = criterion.name.casefold().replace("_", " ")
        self.sides = _sides_of(criterion)

        # The names of fields whose yes or no is the verdict, as in "Correct: no".
        self.pass_fields: tuple[str, ...] = ()
        if self.scale.kind is ScaleKind.PASS_FAIL:
            self.pass_fields = ("pass", "passed", "correct", "is correct")

        self.spellings = dict(self.scale.spellings)
        if allow_unsure:
            self.spellings[UNSURE] = UNSURE
        if allow_not_applicable:
            self.spellings |= dict.fromkeys(self.scale.na_spellings, NOT_APPLICABLE)
        if self.sides:
            # People may say Good and Bad where the judge says Pass and Fail.
            self.spellings.setdefault("pass", self.sides.passing)
            self.spellings.setdefault("fail", self.sides.failing)
        for spelling, label in list(self.spellings.items()):
            self.spellings.setdefault(normalise(spelling) or spelling, label)

    def label(self, text: str) -> str | None:
        """The label that all of `text` spells, if there is one.

        Where decimals are allowed, each stands for itself, so 3.6 and 3.9 differ.
        """
        if len(text) > _LONGEST_LABEL:
            return None
        if label := self.spellings.get(text) or self.spellings.get(fold(text)):
            return label

        text = normalise(text)
        if self.scale.ordered:
            top = self.scale.labels[-1]
            text = re.sub(rf" ?\(?(?:/|out of) ?{top}$", "", text)  # 4/5, 4 out of 5
        elif self.scale.pairwise:
            text = _WINNER.sub(r"\1\2\3", text)
            text = text.replace("a=b", "tie")
        return self.spellings.get(fold(text)) or self._decimal(text)

    def _decimal(self, text: str) -> str | None:
        if not self._allow_decimals:
            return None
        number = read_decimal(text, self.scale)
        if number is None:
            return None
        return plain_number(number)

    def looks_like_label(self, phrase: str) -> bool:
        """Whether a phrase in lower case is meant as a label.

        On a range any number counts, so that one off the scale is not passed over.
        """
        if self.scale.ordered and _is_numeric(phrase):
            return True
        return phrase == UNSURE or bool(self.label(phrase))

    def is_clear_label(self, phrase: str) -> bool:
        """Whether a phrase is a label wherever it stands, unlike "yes", "4" or "b"."""
        if phrase == UNSURE:
            return True
        if self.scale.ordered or self.scale.pairwise:
            return False
        if phrase.isdigit() or phrase in EVERYDAY_WORDS:
            return False
        return bool(self.label(phrase))


def _sides_of(criterion: Criterion) -> Sides | None:
    if criterion.scale.kind is ScaleKind.PASS_FAIL:
        return Sides(passing="pass", failing="fail")
    if len(criterion.scale.labels) != 2 or not criterion.passing:
        return None
    first, second = criterion.scale.labels
    if first in criterion.passing:
        return Sides(passing=first, failing=second)
    return Sides(passing=second, failing=first)


def _is_numeric(phrase: str) -> bool:
    """Whether a phrase in lower case is like "-1", "2.5" or "3-4", with no letters."""
    starts_with_digit = phrase.lstrip("-")[:1].isdigit()
    return starts_with_digit and phrase == phrase.upper()
