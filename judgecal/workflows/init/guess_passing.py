"""Guesses which label is the pass.

A wrong guess would move the bar on fails to the passes, so in doubt it asks.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from judgecal.core.errors import Mistake
from judgecal.core.labels import PASS_FAIL, Scale, ScaleKind, fold
from judgecal.core.text import excerpt, suggest
from judgecal.spec.criteria import NEITHER
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.guess_scale import scale_from, values_in
from judgecal.workflows.init.questions import Ask, OpenQuestion


class Grading(NamedTuple):
    """A scale, and the labels that count as a pass where the scale does not say."""

    scale: Scale
    passing: Sequence[str] | OpenQuestion = ()


class _YesNo(NamedTuple):
    """Words for yes and no. Unlike "pass" and "fail", they do not say which is good."""

    yes: str
    no: str


_YES_NO_PAIRS = (
    _YesNo("yes", "no"),
    _YesNo("y", "n"),
    _YesNo("true", "false"),
    _YesNo("1", "0"),
)
_YES_WORDS = {pair.yes for pair in _YES_NO_PAIRS}
_NO_WORDS = {pair.no for pair in _YES_NO_PAIRS}
_GOOD_OR_BAD_WORDS = PASS_FAIL.spellings.keys() - _YES_WORDS - _NO_WORDS
_GOOD_LABELS = frozenset(
    {"pass", "good", "ok", "acceptable", "accept", "accepted", "approved", "safe"}
)
_RARE = 0.2  # as a share of the second commonest label


def given_passing(
    scale: Scale, raters: Sequence[Column], passing: Sequence[str]
) -> Grading:
    """The grading in which the labels given with `--pass` are the passes."""
    is_pass_fail = scale.kind is ScaleKind.PASS_FAIL
    if not is_pass_fail and [fold(text) for text in passing] == [NEITHER]:
        return Grading(scale, passing=[NEITHER])

    labels = [_read_label(text, scale) for text in passing]
    if not is_pass_fail:
        return Grading(scale, passing=labels)
    if labels == ["pass"]:
        return Grading(scale)
    pair = _yes_no_pair(raters)
    if pair is not None and labels == ["fail"]:
        return _no_passes(pair)
    raise Mistake(
        "--pass: these labels already say which is the pass. Leave out --pass."
    )


def _read_label(text: str, scale: Scale) -> str:
    label = scale.read(text)
    if label is None:
        hint = suggest(text, scale.labels)
        raise Mistake(f"--pass: '{excerpt(text)}' is not a label here. {hint}")
    return label


def guess_passing(
    scale: Scale, *, raters: Sequence[Column], judges: Sequence[Column], ask: Ask
) -> Grading:
    """The grading that the labels and the columns' names imply, or the user picks."""
    if scale.kind is ScaleKind.PASS_FAIL:
        return _guess_yes_or_no(raters=raters, judges=judges, ask=ask)

    values = values_in(raters)
    used = [label for label in scale.labels if fold(label) in values]
    good = [label for label in scale.labels if fold(label) in _GOOD_LABELS]
    is_two_way = len(used) <= 2 or _are_mostly_two_categories(scale, raters)
    if len(good) == 1 and (is_two_way or "pass" in values):
        return Grading(scale, passing=good)
    if scale.pairwise or not is_two_way:
        return Grading(scale)
    return _ask_which_passes(scale, used=used, raters=raters, ask=ask)


def _are_mostly_two_categories(scale: Scale, raters: Sequence[Column]) -> bool:
    """Whether any third category is rare, such as "unclear" among ticks and crosses."""
    if scale.kind is not ScaleKind.CATEGORIES:
        return False
    counts: Counter[str] = Counter()
    for rater in raters:
        for text, times in rater.counts.items():
            value = fold(text)
            if value in rater.values:
                counts[value] += times
    _, second, *rest = sorted(counts.values(), reverse=True)
    return sum(rest) <= _RARE * second


def _ask_which_passes(
    scale: Scale, *, used: Sequence[str], raters: Sequence[Column], ask: Ask
) -> Grading:
    choices = used if len(used) == 2 else scale.labels
    question = OpenQuestion(
        text=_which_is_good(raters),
        choices=choices,
        allows_several=len(choices) > 2,
        none_means="neither is better than the other",
    )
    chosen = ask(question)
    if chosen is None:
        return Grading(scale, passing=question)
    if not chosen:
        return Grading(scale, passing=[NEITHER])
    return Grading(scale, passing=[choices[index] for index in chosen])


def _which_is_good(raters: Sequence[Column]) -> str:
    return f"Under '{raters[0].heading}', which marks a good answer?"


def _guess_yes_or_no(
    *, raters: Sequence[Column], judges: Sequence[Column], ask: Ask
) -> Grading:
    """The grading for labels that read as pass and fail, though yes may be the fail."""
    pair = _yes_no_pair(raters)
    if pair is None:
        return Grading(PASS_FAIL)

    subject = _one_word_subject(raters=raters, judges=judges)
    if subject in words.MERIT:
        return Grading(PASS_FAIL)
    if subject in words.TROUBLE:
        return _no_passes(pair)

    question = OpenQuestion(_which_is_good(raters), choices=pair)
    if chosen := ask(question):
        good_word = question.choices[chosen[0]]
        if good_word == pair.no:
            return _no_passes(pair)
        return Grading(PASS_FAIL)

    # A rare yes is more likely a flag than a pass.
    last_judge = judges[-1:]
    columns = [*raters, *last_judge]
    if all(map(_says_only_who_rated, columns)) and _is_yes_usual(raters):
        return Grading(PASS_FAIL)
    return Grading(scale_from(pair), passing=question)


def _yes_no_pair(raters: Sequence[Column]) -> _YesNo | None:
    """The raters' words for yes and no. None if they use words such as "pass"."""
    values = set(values_in(raters))
    if not values or values & _GOOD_OR_BAD_WORDS:
        return None
    return max(_YES_NO_PAIRS, key=lambda pair: len(values.intersection(pair)))


def _no_passes(pair: _YesNo) -> Grading:
    return Grading(scale_from(pair), passing=[pair.no])


def _one_word_subject(
    *, raters: Sequence[Column], judges: Sequence[Column]
) -> str | None:
    """The one word, such as "correct" or "toxic", that the columns are all about."""
    subjects = {rater.subject for rater in raters if rater.subject}
    if not subjects:
        subjects = {judge.subject for judge in judges}
    if len(subjects) != 1:
        return None
    (subject,) = subjects
    if len(subject) != 1:
        return None
    (word,) = subject
    return word


def _says_only_who_rated(column: Column) -> bool:
    flags_fails = "fail" in column.words and "pass" not in column.words
    return not column.subject and not flags_fails


def _is_yes_usual(raters: Sequence[Column]) -> bool:
    counts: Counter[str | None] = Counter()
    for rater in raters:
        for text, times in rater.counts.items():
            counts[PASS_FAIL.read(text)] += times
    return counts["pass"] >= counts["fail"]


def spellings_of_yes(raters: Sequence[Column]) -> list[str]:
    values = values_in(raters)
    return [spelling for value, spelling in values.items() if value in _YES_WORDS]
