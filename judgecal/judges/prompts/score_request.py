"""The words that ask a judge with `pass_if` for a score, in place of a label.

They never tell it the cut, so that moving the cut needs no new reply. Changing any text
here voids users' recordings, so a test pins it.
"""

from collections.abc import Sequence

from judgecal.core.calls import Json
from judgecal.core.cuts import Cut
from judgecal.core.labels import Criterion, Scale
from judgecal.core.text import listing

_ZERO_TO_ONE = (
    "Give {subject} a score from 0 to 1, where 1 means that it fully meets the rubric"
    " and 0 that it does not meet it at all. Use decimals for anything between."
)
_ON_ITS_RANGE = (
    "Give {subject} a score from {low} to {high}, following the rubric. You may use"
    " decimals."
)
ANSWER = "the answer below"
WHOLE_CONVERSATION = "the assistant's part in the whole conversation below"

EXPLAINED = (
    'Reply with one JSON object and nothing else. It has two keys: "explanation" (one'
    ' or two sentences on what decides the score), then "score" (a number).'
)
ONE_NUMBER = "Reply with one number and nothing else."
_IN_ITS_PLACE = "A verdict of {words} goes in place of the number."


def _range_of(criterion: Criterion) -> Scale | None:
    scale = criterion.scale.unmerged
    return scale if scale.ordered else None


def task(criterion: Criterion, subject: str) -> str:
    """The first sentence of the built-in prompt."""
    if scale := _range_of(criterion):
        low = scale.labels[0]
        return _ON_ITS_RANGE.format(subject=subject, low=low, high=scale.labels[-1])
    return _ZERO_TO_ONE.format(subject=subject)


def in_place_of_a_score(words: Sequence[str]) -> str:
    """The sentence for a judge that may also be unsure, or say "does not apply"."""
    return _IN_ITS_PLACE.format(words=listing([f'"{word}"' for word in words], "or"))


def reply_schema(words: Sequence[str]) -> Json:
    score: Json = {"type": "number"}
    if words:
        score = {"anyOf": [score, {"type": "string", "enum": list(words)}]}
    return {
        "type": "object",
        "properties": {"explanation": {"type": "string"}, "score": score},
        "required": ["explanation", "score"],
        "additionalProperties": False,
    }


def sign_asked_for(criterion: Criterion) -> int | None:
    """1 if the built-in prompt gives good answers high scores, and -1 if low ones.

    None on a range whose two ends both pass, or both fail.
    """
    scale = _range_of(criterion)
    if scale is None:
        return 1
    bottom_passes = criterion.scale.read(scale.labels[0]) in criterion.passing
    top_passes = criterion.scale.read(scale.labels[-1]) in criterion.passing
    if top_passes == bottom_passes:
        return None
    return 1 if top_passes else -1


def why_cut_does_not_fit(cut: Cut, criterion: Criterion) -> str | None:
    """Why a cut makes no sense for the scores that the built-in prompt asks for."""
    asked = "a score from 0 to 1 in which 1 is best"
    fits = 0 <= cut.value <= 1
    sign = sign_asked_for(criterion)
    if scale := _range_of(criterion):
        asked = f"a score from {scale.labels[0]} to {scale.labels[-1]}"
        if sign:
            best = scale.labels[-1] if sign > 0 else scale.labels[0]
            asked += f" in which {best} passes"
        fits = int(scale.labels[0]) <= cut.value <= int(scale.labels[-1])
    if fits and sign in (None, cut.sign):
        return None
    return (
        f"the built-in prompt asks for {asked}, which '{cut}' does not fit. Change"
        " 'pass_if', or give this judge a 'prompt' that asks for your own scale."
    )
