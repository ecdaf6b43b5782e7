"""Finds the label that a sentence states as the verdict.

A label is stated by a field, which is any "name: value" such as "verdict: pass", or
else by its place at the start or the end of the reply.
"""

import re

from judgecal.core.labels import NOT_APPLICABLE
from judgecal.judges.replies.phrases import first_phrase, split_phrases
from judgecal.judges.replies.vocabulary import ANSWER_NOUN, Vocabulary

# Words that announce a verdict even within a sentence: "so the grade is pass".
_VERDICT_WORDS = "verdict|decision|judge?ment|winner|grade|rating|score"
# Words that announce one as a heading, a tag or the name of a field.
HEADINGS = (
    f"{_VERDICT_WORDS}|result|label|category|classification"
    "|evaluation|assessment|conclusion|overall"
)

_CLAUSE_START = r"(?:^|(?<=[.,] ))"
# "<verdict>" or "[result]"
_TAG = rf"[<\[](?:{HEADINGS})[>\]]:?\s*"
# "final verdict", on a line of its own
_HEADING_LINE = rf"^(?:my |final ){{0,2}}(?:{HEADINGS})\n"
# "so my verdict is" or "score ="
_VERDICT_IS = (
    rf"{_CLAUSE_START}(?:so |my |the |final ){{0,3}}"
    rf"(?:{_VERDICT_WORDS}) (?:is|[-=—]):?\s+"
)
# "[[5]]", at the end of a sentence
_IN_BRACKETS = r'"?\[\[(?P<bracketed>[^\[\]\n]{1,40})\]\]"?(?=[."]{0,2}$|\. )'
# "answer a is slightly better", followed by a stop or by "because"
_IS_BETTER = (
    rf"{_CLAUSE_START}(?P<better>(?:{ANSWER_NOUN} )?\(?[ab12]\)?)"
    r" is (?:\w+ly )?better(?=[.!]|$|,? because)"
)
_ANNOUNCEMENT = re.compile(
    f"{_TAG}|{_HEADING_LINE}|{_VERDICT_IS}|{_IN_BRACKETS}|{_IS_BETTER}", re.MULTILINE
)

# "verdict", "here is my final answer" or "helpfulness score"
_VERDICT_NAME = re.compile(
    r"(?:here is |my |final |\w+ (?=score|rating)){0,3}"
    rf"(?:{HEADINGS}|answer)"
)
# How the name starts of a verdict that is not the judge's: "expected label".
_NOT_THE_JUDGES = ("expected", "previous", "human", "should", "not", "error")
_MOST_WORDS_IN_A_NAME = 2


def announcements_as_fields(text: str) -> str:
    """Rewrite every other way to announce a verdict as "verdict: ..."."""
    text = _ANNOUNCEMENT.sub(_as_field, text)
    return text.replace(":\n", ": ")


def _as_field(announcement: re.Match[str]) -> str:
    label = announcement["bracketed"] or announcement["better"] or ""
    return f".\nverdict: {label}"


def stated_label(
    sentence: str, vocabulary: Vocabulary, *, opens: bool, closes: bool
) -> str | None:
    """The label that a sentence states, as it is spelt there.

    `opens` and `closes` say whether the sentence opens or closes the reply.
    """
    parts = sentence.removeprefix("- ").split(":")
    *names, value = [part.strip() for part in parts]
    if not names or not vocabulary.looks_like_label(first_phrase(value)):
        return _label_stated_by_place(sentence, vocabulary, opens=opens, closes=closes)

    *outer_names, name = names
    if not all(map(_VERDICT_NAME.fullmatch, outer_names)):
        return None  # only quoted, as in "it ends with this: verdict: pass"
    if name.startswith(_NOT_THE_JUDGES) and name != vocabulary.criterion_name:
        return None

    label, *remarks = split_phrases(value)
    is_whole_reply = opens and closes and not remarks
    if _is_verdict_field(name, label, vocabulary, is_whole_reply=is_whole_reply):
        return label
    return None


def _is_verdict_field(
    name: str, label: str, vocabulary: Vocabulary, *, is_whole_reply: bool
) -> bool:
    """Whether "name: label" gives the judge's verdict."""
    if vocabulary.pass_fields and label == "1":
        # If the reply says more, the 1 may be a low score on another scale.
        return is_whole_reply and name in ("score", *vocabulary.pass_fields)
    if _VERDICT_NAME.fullmatch(name) or name in vocabulary.pass_fields:
        return True
    if vocabulary.label(label) == NOT_APPLICABLE:
        return name == vocabulary.criterion_name  # "notes: n/a" is a field left empty

    # Any other name may be in another language.
    words = name.split()
    if vocabulary.is_clear_label(label) and len(words) <= _MOST_WORDS_IN_A_NAME:
        return True  # "urteil: fail"
    if vocabulary.sides:
        return False  # "toxic: yes" does not say which side is meant
    if name == vocabulary.criterion_name:
        return True
    return is_whole_reply and " " not in name  # "bewertung: 4"


def _label_stated_by_place(
    sentence: str, vocabulary: Vocabulary, *, opens: bool, closes: bool
) -> str | None:
    """A label that opens the reply, or that closes it and has nothing beside it."""
    if not opens and not closes:
        return None
    phrases = split_phrases(sentence)
    if not phrases or not vocabulary.looks_like_label(phrases[0]):
        return None

    label, *remarks = phrases
    if not remarks:
        return label
    if opens and not _is_only_the_subject(label, sentence, vocabulary):
        return label
    return None


def _is_only_the_subject(label: str, sentence: str, vocabulary: Vocabulary) -> bool:
    """Whether the label that starts a sentence only says what it is about."""
    if vocabulary.scale.pairwise and " because " not in sentence:
        return True  # "answer a, while polite, is wrong"

    _, colon, value = sentence.rpartition(":")
    if not colon:
        return False
    # "pass: nein" is a question and its answer, unlike "fail: no source is given".
    return len(value.split()) == 1 or not vocabulary.is_clear_label(label)
