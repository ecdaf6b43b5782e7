"""Finds signs: whatever in a reply points to a label without stating it.

A sign is never the verdict, but the verdict must agree with every sign. Each is given
as the spelling of a label, or as `DOUBT`.
"""

import re

from judgecal.judges.replies.parts import NULL
from judgecal.judges.replies.phrases import (
    first_phrase,
    last_phrase,
    split_phrases,
    split_sentences,
)
from judgecal.judges.replies.statements import HEADINGS
from judgecal.judges.replies.vocabulary import Vocabulary

# These start with a character that no label has, so that none is taken for one.
DOUBT = "\0doubt"  # the sign that agrees with no label
SEVERAL_WORDS = "\0text"  # stands for the value of a JSON field that holds a sentence

# How the name ends of a field that may hold the verdict. The less plainly a reply
# gives its verdict, the longer the list that applies.
_VERDICT_ENDINGS = ("verdict", "winner")
_OUTCOME_ENDINGS = (" overall", " result", " grade", " decision", " status", " error")
_ANY_ENDING = ("",)

_MOST_WORDS_IN_A_VERDICT = 2
_CROSSES = frozenset("❌✗✘✖✕❎👎🚫⛔")
_PREFERENCE = re.compile(
    r"(?:prefer|choose|should be) (?:\w+ )?\(?([ab])\b"  # "i prefer answer b"
    r"|\b([ab12])\)? (?:wins|is (?:\w+ )?better)"  # "a wins", "(b) is far better"
)


def signs_in_text(text: str, vocabulary: Vocabulary) -> list[str]:
    """The signs that count wherever they stand: last words, preferences and crosses."""
    signs = list(filter(vocabulary.is_clear_label, closing_labels(text, vocabulary)))

    if vocabulary.scale.pairwise:
        for preferred, winner in _PREFERENCE.findall(text):
            signs.append(preferred or winner)

    if not _CROSSES.isdisjoint(text):
        if vocabulary.sides:
            signs.append(vocabulary.sides.failing)
        else:
            signs.append(DOUBT)
    return signs


def closing_labels(text: str, vocabulary: Vocabulary) -> list[str]:
    """The labels that sentences end in, as "it should be fail" and "make that 2" do."""
    labels = []
    for sentence in split_sentences(text):
        words = sentence.split()
        if words and "not" not in words and vocabulary.label(words[-1]):
            labels.append(words[-1])
    return labels


def signs_in_sentences(
    sentences: list[str], text: str, vocabulary: Vocabulary
) -> list[str]:
    """Each phrase that is a label, and each field that speaks against one."""
    endings = _verdict_name_endings(sentences, text, vocabulary)
    signs = []
    for sentence in sentences:
        before_colon, _, value = sentence.rpartition(":")
        name = last_phrase(before_colon)
        labels = list(filter(vocabulary.looks_like_label, split_phrases(value)))
        signs.extend(labels)

        if not name:
            continue
        if _is_named_for_a_label(name, vocabulary):
            is_denied = first_phrase(value) in ("no", "false")  # "billing: no"
            signs.append(DOUBT if is_denied else name)
        elif not labels and _is_verdict_off_the_scale(name, value, endings):
            signs.append(DOUBT)
    return signs


def _verdict_name_endings(
    sentences: list[str], text: str, vocabulary: Vocabulary
) -> tuple[str, ...]:
    """The endings of the names of the fields that may hold this reply's verdict."""
    if "verdict:" in text:
        return _VERDICT_ENDINGS
    if not vocabulary.sides or _has_usual_statement(sentences, text, vocabulary):
        return _VERDICT_ENDINGS + _OUTCOME_ENDINGS
    return _ANY_ENDING  # in "format: pass" beside "facts: poor", neither is the verdict


def _has_usual_statement(
    sentences: list[str], text: str, vocabulary: Vocabulary
) -> bool:
    """Whether a sentence starts with a label, or a field has a verdict's name."""
    for sentence in sentences:
        if vocabulary.looks_like_label(first_phrase(sentence)):
            return True
    names = [*HEADINGS.split("|"), "answer", vocabulary.criterion_name]
    names.extend(vocabulary.pass_fields)
    return any(f"{name}:" in text for name in names)


def _is_named_for_a_label(name: str, vocabulary: Vocabulary) -> bool:
    """Whether a field is like "fail: the facts" or "failed: true"."""
    if name in vocabulary.pass_fields:
        return False
    return name == "failed" or vocabulary.is_clear_label(name)


def _is_verdict_off_the_scale(name: str, value: str, endings: tuple[str, ...]) -> bool:
    """Whether a field that holds no label is a verdict, like "overall: needs work"."""
    if not f" {name}".endswith(endings):
        return False
    if name == "error" and value.strip() in ("none", NULL):
        return False
    phrases = split_phrases(value)
    if endings == _ANY_ENDING and phrases == [SEVERAL_WORDS]:
        return False  # an explanation, under a name in another language
    return bool(phrases) and len(value.split()) <= _MOST_WORDS_IN_A_VERDICT
