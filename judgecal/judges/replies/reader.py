"""Reads the verdict in a reply or a cell: the one label that it states, or none.

A wrong verdict is far worse than none, so any sign of a second label means that there
is no verdict.
"""

from judgecal.core.decimals import read_decimal, rounded
from judgecal.core.labels import NOT_APPLICABLE, Criterion, Scale, fold
from judgecal.core.ratings import Rating
from judgecal.core.text import encodable, excerpt
from judgecal.judges.replies.cleaning import (
    after_thinking,
    normalise,
    without_quotations,
)
from judgecal.judges.replies.parts import NULL, JsonField, ReplyParts, split_reply
from judgecal.judges.replies.prose import Claims, read_prose
from judgecal.judges.replies.signs import SEVERAL_WORDS
from judgecal.judges.replies.vocabulary import Vocabulary

REASON_KEYS = ("explanation", "reason", "reasoning", "rationale")
_FEWEST_WORDS_IN_A_REASON = 3
_LOOKUP_ERROR = "#N/A"  # a spreadsheet's, which would pass for a Markdown heading


class Reader:
    """Turns a judge's replies about one criterion into ratings."""

    def __init__(self, criterion: Criterion, unsure: bool = False) -> None:
        self._expects_na = criterion.may_not_apply
        self._labels_only = _VocabularyReader(
            Vocabulary(criterion, allow_unsure=unsure)
        )
        self._with_na = _VocabularyReader(
            Vocabulary(criterion, allow_unsure=unsure, allow_not_applicable=True)
        )
        self._scale = criterion.scale
        self._with_decimals = _VocabularyReader(
            Vocabulary(
                criterion,
                allow_unsure=unsure,
                allow_not_applicable=self._expects_na,
                allow_decimals=True,
            )
        )

    def read(self, text: str) -> Rating:
        """The label or N/A and the judge's reason, or else no label and the cause.

        On a range, a decimal is rounded to a label. One in passing ("version 2.5")
        takes nothing away from the whole number that a reply states.
        """
        if not self._scale.ordered:
            return self._read_outcome(text)
        number = read_decimal(text, self._scale)
        if number is not None and not number.is_integer():  # a cell with a mean
            return Rating(rounded(number), exact=number)
        rating = self._read_outcome(text)
        if rating.label:
            return rating
        decimal = self._with_decimals.read(text)
        number = read_decimal(decimal.label or "", self._scale)
        if number is None:
            return rating
        return Rating(rounded(number), decimal.reason, exact=number)

    def _read_outcome(self, text: str) -> Rating:
        """Read a label as the scale spells it, or N/A.

        Unless the spec offers N/A as a verdict, one in passing ("Sources: N/A") takes
        nothing away from the label that a reply states.
        """
        if text.lstrip().upper().startswith(_LOOKUP_ERROR):
            return self._labels_only.read(text)
        if self._expects_na:
            return self._with_na.read(text)
        rating = self._labels_only.read(text)
        if rating.label:
            return rating
        with_na = self._with_na.read(text)
        if with_na.label == NOT_APPLICABLE:
            return with_na
        return rating


class _VocabularyReader:
    """Reads replies for the words of one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._spellings = vocabulary.spellings

    def read(self, text: str) -> Rating:
        # Most cells are a bare label, and a table can have a million of them.
        label = self._spellings.get(text)
        if not label and not text.startswith("{"):
            label = self._vocabulary.label(text)
        if label:
            return Rating(label)

        reply = split_reply(text.strip().lstrip("\ufeff"))
        if reply.prose:
            conclusion = after_thinking(reply.text)
            if conclusion is None:
                return Rating(None, "it never got past its thinking")
            if conclusion != reply.text:
                reply = split_reply(conclusion)
        if not reply.text:
            return Rating(None, "the reply is empty")
        return self._decide(self._claims(reply), reply)

    def _claims(self, reply: ReplyParts) -> Claims:
        if not reply.prose:
            others = [field for field in reply.fields if field.path not in REASON_KEYS]
            if len(others) == 1 and others[0].path == "verdict":
                # This is the reply that judgecal asks for.
                return Claims(stated=[others[0].value], signs=[])
        elif reply.prose.startswith("{"):
            # In broken JSON there is no telling an explanation from a verdict.
            return Claims(stated=[], signs=[])

        lines = [self._as_prose(field) for field in reply.fields]
        lines.append(without_quotations(reply.prose))
        return read_prose("\n".join(lines).strip(), self._vocabulary)

    def _as_prose(self, field: JsonField) -> str:
        """Write a JSON field as the line "name: value".

        A value that is no label is cut to one word, so that nothing in it can pass for
        a field.
        """
        _, _, key = field.path.rpartition(": ")
        name = normalise(key)
        _, _, last_word = name.rpartition(" ")
        if last_word in REASON_KEYS:
            return "a reason"

        value = normalise(fold(field.value))
        if not value:
            value = NULL
        elif (" " in value or ":" in value) and not self._vocabulary.label(value):
            value = SEVERAL_WORDS
        return f"{name}: {value}"

    def _decide(self, claims: Claims, reply: ReplyParts) -> Rating:
        """Give the stated label, if it is on the scale and every claim agrees."""
        if not claims.stated:
            return Rating(None, f"no verdict could be read in {_quote(reply.text)}")

        labels = set(map(self._vocabulary.label, set(claims.stated)))
        if labels == {None}:
            stated = _quote(claims.stated[0])
            scale = _describe(self._vocabulary.scale)
            return Rating(None, f"{stated} is not on the scale ({scale})")

        labels.update(map(self._vocabulary.label, set(claims.signs)))
        if len(labels) > 1:
            return Rating(None, f"{_quote(reply.text)} could mean more than one label")
        return Rating(labels.pop(), encodable(reason_in(reply)).strip())


def reason_in(reply: ReplyParts) -> str:
    """The judge's reason: the field for it, or all of a reply that has no JSON."""
    for field in reply.fields:
        if field.path in REASON_KEYS:
            return field.value
    if not reply.fields and len(reply.text.split()) >= _FEWEST_WORDS_IN_A_REASON:
        return reply.text
    return ""


def _quote(text: str) -> str:
    return f'"{excerpt(encodable(text))}"'


def _describe(scale: Scale) -> str:
    if scale.ordered:
        return f"{scale.labels[0]} to {scale.labels[-1]}"
    return scale.choices
