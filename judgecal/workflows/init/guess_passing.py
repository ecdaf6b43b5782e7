"""Guesses which label is the pass.

A wrong guess would move the bar on fails to the passes, so in doubt it asks.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from judgecal.core.errors import Mistake
from judgecal.core.labels import PASS_FAIL, Scale, ScaleKind, fold
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.spec.criteria import NEITHER
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.column_lists import quoted
from judgecal.workflows.init.guess_scale import scale_from, values_in
from judgecal.workflows.init.questions import Ask, OpenQuestion


class Grading(NamedTuple):
    """A scale, and the labels that count as a pass where the scale does not say."""

    scale: Scale
    passing: Sequence[str] | OpenQuestion = ()


class ToGrade(NamedTuple):
    """A criterion whose passes are to be found."""

    name: str
    scale: Scale
    raters: Sequence[Column]  # people's columns, or the judges' if there are none
    subject: frozenset[str]
    needs_passes: bool  # a judge gives it scores from another range
    is_exported: bool  # its ratings come from another tool


# Unlike "pass" and "fail", these do not say which is good.
_YES_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("1", "0"))
_TWO_WAYS = 2  # labels
_RARE = 0.2  # as a share of the second commonest label
_DIFFERS = "it differs between them"


def guess_gradings(
    criteria: Sequence[ToGrade], given: Sequence[str], ask: Ask
) -> dict[str, Grading]:
    """Each criterion's grading. Those with the same labels share one question."""
    gradings = _given_gradings(criteria, given)
    in_doubt: dict[tuple[str, ...], list[ToGrade]] = {}
    for criterion in criteria:
        if criterion.name in gradings:
            continue
        if grading := _implied_grading(criterion):
            gradings[criterion.name] = grading
        else:
            in_doubt.setdefault(_choices(criterion), []).append(criterion)
    for alike in in_doubt.values():
        gradings.update(_ask(alike, ask))
    return gradings


def _yes_and_no(criterion: ToGrade) -> tuple[str, str] | None:
    """The raters' words for yes and no. None if they use words such as "pass"."""
    values = {value for value in values_in(criterion.raters) if PASS_FAIL.read(value)}
    if criterion.scale is not PASS_FAIL or not values or values.difference(*_YES_NO):
        return None
    return max(_YES_NO, key=lambda pair: len(values.intersection(pair)))


def _with_passes(criterion: ToGrade, labels: Sequence[str]) -> Grading:
    """The grading in which these labels, or the word neither, are the passes."""
    if criterion.scale is not PASS_FAIL:
        return Grading(criterion.scale, labels)
    if list(map(PASS_FAIL.read, labels)) == ["pass"]:
        return Grading(PASS_FAIL)
    pair = _yes_and_no(criterion)
    if pair is None or len(labels) > 1:
        raise Mistake(
            "--pass: these labels already say which is the pass. Leave out --pass."
        )
    if labels[0] == NEITHER:
        return Grading(scale_from(pair), [NEITHER])
    _, no = pair
    return Grading(scale_from(pair), [no])


def _given_gradings(
    criteria: Sequence[ToGrade], given: Sequence[str]
) -> dict[str, Grading]:
    """The gradings that --pass settles, given as LABEL or as CRITERION=LABEL."""
    by_name = {field_name(criterion.name): criterion for criterion in criteria}
    own: dict[str, list[str]] = {}
    general: dict[str, list[str]] = {}
    for text in given:
        name, _, label = text.rpartition("=")
        if criterion := by_name.get(field_name(name)):
            _add_pass(own, label, [criterion])
        elif criteria:
            _add_pass(general, text, criteria)
    gradings = {}
    for name, labels in (general | own).items():
        gradings[name] = _with_passes(by_name[field_name(name)], labels)
    return gradings


def _add_pass(
    passes: dict[str, list[str]], text: str, criteria: Sequence[ToGrade]
) -> None:
    """Add a label for the criteria that have it, and of those, the ones in doubt."""
    fitting = criteria
    if fold(text) != NEITHER:
        fitting = [criterion for criterion in criteria if criterion.scale.read(text)]
    if not fitting:
        hint = suggest(text, criteria[0].scale.labels)
        raise Mistake(f"--pass: '{excerpt(text)}' is not a label here. {hint}")
    in_doubt = [criterion for criterion in fitting if not _implied_grading(criterion)]
    for criterion in in_doubt or fitting:
        label = criterion.scale.read(text) or NEITHER
        passes.setdefault(criterion.name, []).append(label)


def _implied_grading(criterion: ToGrade) -> Grading | None:
    """The grading that the labels or the columns' names leave no doubt about."""
    scale = criterion.scale
    if scale is PASS_FAIL:
        return _implied_yes_or_no(criterion)
    good = [label for label in scale.labels if fold(label) in words.GOOD_LABEL]
    is_two_way = _is_two_way(criterion)
    if len(good) == 1 and (is_two_way or scale.read("pass")):
        return Grading(scale, passing=good)
    if scale.pairwise or not (is_two_way or criterion.needs_passes):
        return Grading(scale)
    return None


def _implied_yes_or_no(criterion: ToGrade) -> Grading | None:
    pair = _yes_and_no(criterion)
    subject = criterion.subject
    if pair is None:
        return Grading(PASS_FAIL)
    if subject & words.MERIT and not subject & (words.TROUBLE | words.NEGATION):
        return Grading(PASS_FAIL)
    # In many tools a score of 1 is good, even on a metric called toxicity.
    if len(subject) == 1 and subject & words.FAULT and not criterion.is_exported:
        _, no = pair
        return _with_passes(criterion, [no])
    return None


def _label_counts(criterion: ToGrade) -> Counter[str]:
    counts: Counter[str] = Counter()
    for rater in criterion.raters:
        for text, times in rater.counts.items():
            if label := criterion.scale.read(text):
                counts[label] += times
    return counts


def _is_two_way(criterion: ToGrade) -> bool:
    """Whether any third label is rare, such as "unclear" among ticks and crosses."""
    if any(rater.has_decimals for rater in criterion.raters):
        return False
    counts = sorted(_label_counts(criterion).values(), reverse=True)
    rarer = sum(counts[_TWO_WAYS:])
    if not rarer:
        return True
    return criterion.scale.kind is ScaleKind.CATEGORIES and rarer <= _RARE * counts[1]


def _choices(criterion: ToGrade) -> tuple[str, ...]:
    counts = _label_counts(criterion)
    used = tuple(label for label in criterion.scale.labels if label in counts)
    if len(used) != _TWO_WAYS:
        used = criterion.scale.labels
    return _yes_and_no(criterion) or used


def _ask(criteria: Sequence[ToGrade], ask: Ask) -> dict[str, Grading]:
    labels = _choices(criteria[0])
    columns = quoted(criterion.raters[0] for criterion in criteria)
    question = OpenQuestion(
        f"Under {columns}, which marks a good answer?",
        choices=labels,
        option="--pass",
        allows_several=len(labels) > _TWO_WAYS,
        none_means="neither is better than the other",
        none_option=f"--pass {NEITHER}",
    )
    choices = list(labels)
    if len(criteria) > 1:
        choices.append(_DIFFERS)
    chosen = ask(question._replace(choices=choices))
    gradings = {}
    for criterion in criteria:
        if chosen is None:
            gradings[criterion.name] = _unanswered(criterion, question)
        elif len(labels) in chosen:  # the choice after the labels
            gradings.update(_ask([criterion], ask))
        else:
            passes = [labels[index] for index in chosen]
            gradings[criterion.name] = _with_passes(criterion, passes or [NEITHER])
    return gradings


def _unanswered(criterion: ToGrade, question: OpenQuestion) -> Grading:
    pair = _yes_and_no(criterion)
    if pair is None:
        return Grading(criterion.scale, passing=question)
    if _is_yes_surely_good(criterion):
        return Grading(PASS_FAIL)
    return Grading(scale_from(pair), passing=question)


def _is_yes_surely_good(criterion: ToGrade) -> bool:
    counts = _label_counts(criterion)
    is_usual = counts["pass"] >= counts["fail"]  # a rare yes is more likely a flag
    if criterion.subject:
        is_harmless = criterion.subject.isdisjoint(words.TROUBLE | words.NEGATION)
        return criterion.is_exported and is_harmless and is_usual
    for column in criterion.raters:
        if "fail" in column.words and "pass" not in column.words:
            return False
    return criterion.is_exported or is_usual


def spellings_of_yes(raters: Sequence[Column]) -> list[str]:
    values = values_in(raters)
    return [values[yes] for yes, _ in _YES_NO if yes in values]
