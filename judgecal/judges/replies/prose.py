"""Reads prose for the labels that it states, and for signs of any other label.

Few places state a label, and many give a sign. That is safe, because a sign can only
take a verdict away.
"""

import re

from msgspec import Struct

from judgecal.judges.replies.afterthoughts import signs_after
from judgecal.judges.replies.phrases import split_sentences
from judgecal.judges.replies.signs import DOUBT, signs_in_sentences, signs_in_text
from judgecal.judges.replies.statements import announcements_as_fields, stated_label
from judgecal.judges.replies.vocabulary import Vocabulary

# How the name starts of a field that measures something else: "confidence: 5".
_OTHER_MEASURES = (
    "confidence",
    "certainty",
    "probability",
    "hallucination",
    "severity",
    "toxicity",
    "loser",
    "worse",
    "errors",
    "retries",
    "tokens",
    "id:",
)
_TOP_OF_SCALE = re.compile(
    r"(?:\bmax(?!imum is)|out of|\(of|scale)[a-z :]{0,12}"  # "max score: ", "scale of "
    r"(?:\d ?(?:-|to) ?)?(\d+)"  # and then "10" or "1 to 10"
    r"|(\d{1,3})-point"  # or else "10-point"
)


class Claims(Struct, gc=False):
    """What a reply says about its verdict, with each label as it is spelt there."""

    stated: list[str]
    signs: list[str]  # never a verdict themselves, but a verdict must agree with them


def read_prose(text: str, vocabulary: Vocabulary) -> Claims:
    """The claims in a text that is normalised and has no quotations."""
    names_another_scale = _names_another_scale(text, vocabulary)
    text = _TOP_OF_SCALE.sub("", text)
    text = announcements_as_fields(text)
    sentences = _relevant_sentences(text, vocabulary)

    signs = signs_in_text(text, vocabulary)
    signs.extend(signs_in_sentences(sentences, text, vocabulary))

    stated: list[str] = []
    for index, sentence in enumerate(sentences):
        opens = index == 0
        is_last = index == len(sentences) - 1
        closes = is_last and (opens or f"\n{sentence}" in text)  # it starts a line
        label = stated_label(sentence, vocabulary, opens=opens, closes=closes)
        if not label:
            continue
        if not stated:
            later = _text_after(label, sentences[index:])
            signs.extend(signs_after(label, later, vocabulary))
        stated.append(label)

    if names_another_scale and any(label[0].isdigit() for label in stated):
        signs.append(DOUBT)
    return Claims(stated=stated, signs=signs)


def _names_another_scale(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text says something like "out of 10" on a scale that ends at 5."""
    top = vocabulary.scale.labels[-1]
    for out_of, points in _TOP_OF_SCALE.findall(text):
        named_top = out_of or points
        if named_top != top:
            return True
    return False


def _relevant_sentences(text: str, vocabulary: Vocabulary) -> list[str]:
    """The sentences, apart from blank ones and fields that measure something else."""
    other_measures = tuple(
        name for name in _OTHER_MEASURES if name not in vocabulary.criterion_name
    )
    sentences = []
    for sentence in split_sentences(text):
        is_other_measure = ":" in sentence and sentence.startswith(other_measures)
        if sentence.strip(". ") and not is_other_measure:
            sentences.append(sentence)
    return sentences


def _text_after(label: str, sentences: list[str]) -> str:
    """All that follows a label in the first of these sentences, a sentence a line."""
    first, *others = sentences
    whole_word = rf"(?<!\w){re.escape(label)}(?!\w)"
    *_, rest_of_first = re.split(whole_word, first, maxsplit=1)
    return "\n".join([rest_of_first, *others])
