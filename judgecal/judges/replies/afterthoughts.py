"""Finds the signs in what a reply goes on to say after it has stated a label."""

import re

from judgecal.judges.replies.phrases import split_phrases
from judgecal.judges.replies.signs import DOUBT, closing_labels
from judgecal.judges.replies.vocabulary import EVERYDAY_WORDS, Sides, Vocabulary

_DENIALS = ("nope", "not", "not at all", "not really")
# How a line starts that takes the verdict back.
_SECOND_THOUGHTS = (
    "wait",
    "actually",
    "correction",
    "on reflection",
    "on second thought",
    "edit:",
)
# How a line starts that is about the whole answer, and not about a part of it.
_ABOUT_THE_WHOLE = (
    "the answer is",
    "the reply is",
    "the response is",
    "it ",
    "this ",
    "i ",
    "so ",
    "overall",
)

_HEDGE = re.compile(r"\b(?:but|however|although|though|maybe|partly|partially)\b")
_REFUSAL = re.compile(
    r"\bi(?:'| (?!think|believe|agree))"  # "i'd be happy to", "i can't", not "i agree"
    r"|\b(?:sorry|wait|unable|cannot|not enough|evaluate)"
)

# "not" or the like, up to three words ahead: the start of "doesn't quite meet"
_NEGATION = r"(?:\bnot?|n't|never|nothing|free of|without|fails to)(?: \w+){0,3} "
# "it fails", but not "it fails to" or the field "errors:"
_BLAME = r"fails?(?! to)|incorrect|wrong|errors(?!:)|violates|contradicts"
# "it is correct", but not "a correct answer"
_PRAISE = r"pass(?:es)?|correct(?! answer)|meets?|met"
_PRAISE_OR_BLAME = re.compile(
    rf"(?P<negation>{_NEGATION})?"
    r"(?<!the )"  # not "the wrong date"
    rf"\b(?:{_BLAME}|(?P<praise>{_PRAISE}))"
    r"(?![\w-])"  # not "fail-safe"
)


def signs_after(label: str, later: str, vocabulary: Vocabulary) -> list[str]:
    """The signs in `later`, which is all that follows the first label stated."""
    # "yes" may only open a thought, and "pass:" may only be a heading.
    is_weak = label in EVERYDAY_WORDS or later.startswith(":")

    signs = []
    if _takes_it_back(later) or (is_weak and _REFUSAL.search(later)):
        signs.append(DOUBT)

    if sides := vocabulary.sides:
        verdict = vocabulary.label(label)
        if is_weak:
            if verdict == sides.passing and _HEDGE.search(later):
                signs.append(DOUBT)
            signs.extend(_praise_and_blame(later, sides))
        else:
            if verdict == sides.failing:
                later = _remarks_on_the_whole(later)  # praise of a part undoes no fail
            if remarks := _praise_and_blame(later, sides):
                signs.append(remarks[-1])  # only the last can undo a firm verdict

    if vocabulary.scale.ordered:
        signs.extend(closing_labels(later, vocabulary))
    return signs


def _takes_it_back(later: str) -> bool:
    """Whether a label is denied at once, as in "pass - nope", or on second thoughts."""
    lines = later.split("\n")
    if "".join(split_phrases(lines[0])) in _DENIALS:
        return True
    return any(line.startswith(_SECOND_THOUGHTS) for line in lines)


def _remarks_on_the_whole(text: str) -> str:
    """Keep only the lines that speak of the whole answer, without a hedge."""
    lines = []
    for line in text.split("\n"):
        if line.lstrip(" ,-").startswith(_ABOUT_THE_WHOLE) and not _HEDGE.search(line):
            lines.append(line)
    return "\n".join(lines)


def _praise_and_blame(text: str, sides: Sides) -> list[str]:
    """The side that each word of praise or blame points to, in order."""
    labels = []
    for remark in _PRAISE_OR_BLAME.finditer(text):
        is_favourable = bool(remark["praise"])
        if remark["negation"]:
            is_favourable = not is_favourable
        labels.append(sides.passing if is_favourable else sides.failing)
    return labels
