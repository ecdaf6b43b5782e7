"""Guesses which columns hold a judge's verdicts and its reasons. In doubt, it asks."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.core.labels import PASS_FAIL, Criterion, Scale, fold
from judgecal.judges.replies.reader import Reader
from judgecal.workflows.init import words
from judgecal.workflows.init.column import (
    HALF,
    Column,
    ColumnKind,
    ColumnRole,
    filled,
    likeliest_labels_first,
    without,
)
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns, settled

_TOO_MANY_TO_COMPARE = 20  # columns, since each pair is compared row by row


class JudgeColumns(NamedTuple):
    """One judge's columns: its verdicts in each trial, and any reasons for them."""

    trials: Sequence[Column]
    reasons: Sequence[Column]


def guess_verdicts(
    columns: Sequence[Column],
    *,
    people: Sequence[Column] | OpenQuestion,
    scale: Scale | None,
    ask: Ask,
) -> list[Column] | OpenQuestion:
    """The columns of verdicts, if there are any. `scale` is that of people's labels."""
    unclaimed = without(columns, settled(people))
    candidates = [column for column in unclaimed if _may_hold_verdicts(column)]
    labellers = filled(settled(people))

    likely = _likely_verdicts(candidates, labellers, scale)
    if verdicts := _clear_verdicts(likely, people=labellers, columns=columns):
        return verdicts

    choices = likely + _doubtful_verdicts(candidates, people=people, columns=columns)
    if not choices:
        return []
    return choose_columns(
        ask,
        "Which column holds the judge's verdicts?",
        likeliest_labels_first(dict.fromkeys(choices)),
        allows_several=True,
        none_means="there are none; ask Claude",
    )


def _may_hold_verdicts(column: Column) -> bool:
    if column.is_empty or column.is_bookkeeping or column.role is ColumnRole.HUMAN:
        return False
    if column.mentions(words.SWAPPED):
        return False
    # Prose under `model_output` is what was graded. Under `judge_output` it is a reply.
    if column.mentions(words.ANSWER) and "judge" not in column.words:
        return column.could_be_labels
    return True


def _doubtful_verdicts(
    candidates: Sequence[Column],
    *,
    people: Sequence[Column] | OpenQuestion,
    columns: Sequence[Column],
) -> list[Column]:
    """Columns that are worth asking about, though they may not fit people's scale."""
    # Verdicts in other words than people's labels are still verdicts, and no reason
    # to pay for new ones.
    doubtful = [column for column in candidates if _is_judges_labels(column)]
    if isinstance(people, OpenQuestion):
        # Of two columns that could be people's labels, one may be the judge's.
        for column in candidates:
            if column.heading in people.choices and column.shares_values_with(columns):
                doubtful.append(column)
    return doubtful


def _is_judges_labels(column: Column) -> bool:
    """Whether it is named for a judge and holds labels, on whatever scale."""
    if not column.mentions(words.JUDGE) or column.mentions(words.ANSWER):
        return False
    return column.could_be_labels


def _likely_verdicts(
    candidates: Sequence[Column], people: Sequence[Column], scale: Scale | None
) -> list[Column]:
    """The columns that fit the scale, and are named or filled like labels."""
    likely = []
    for column in candidates:
        if not _fits_scale(column, scale):
            continue
        if column.is_named_like_labels or column.shares_values_with(people):
            likely.append(column)

    # A judge's whole replies are used only where there is no column of bare labels.
    if bare := [column for column in likely if _has_bare_labels(column)]:
        likely = bare
    if len(people) == 1 and len(likely) < _TOO_MANY_TO_COMPARE:
        return _without_agreement_marks(likely, people[0])
    return likely


def _fits_scale(column: Column, scale: Scale | None) -> bool:
    if scale is None:
        if column.kind is ColumnKind.CATEGORIES:
            return column.mentions(words.JUDGE | words.LABEL)
        return column.could_be_labels
    if column.role is ColumnRole.JUDGE:
        # A judge's cell can be a whole reply, with the verdict somewhere inside.
        reader = Reader(Criterion(name="quality", description="", scale=scale))
        return column.share(lambda reply: reader.read(reply).label) >= HALF
    return column.share(scale.read) >= HALF


def _has_bare_labels(column: Column) -> bool:
    return column.could_be_labels and not column.mentions(words.REASON)


def _without_agreement_marks(columns: Sequence[Column], person: Column) -> list[Column]:
    """Leave out each column that only says whether another agrees with the person.

    Such a column is in other words than the labels: TRUE and FALSE beside pass and
    fail.
    """
    judges = [column for column in columns if column.shares_values_with([person])]
    kept = []
    for column in columns:
        if column in judges or not _marks_agreement(column, judges, person):
            kept.append(column)
    return kept


def _marks_agreement(column: Column, judges: Sequence[Column], person: Column) -> bool:
    """Whether a column says, row by row, if one of the judges agrees with a person."""
    yes_when_agreed = {("pass", True), ("fail", False)}
    yes_when_disagreed = {("pass", False), ("fail", True)}
    for judge in judges:
        rows = set(zip(column.cells, judge.cells, person.cells, strict=True))
        outcomes = set()
        for mark, verdict, label in rows:
            if mark and verdict and label:
                agreed = _as_label(verdict) == _as_label(label)
                outcomes.add((_as_label(mark), agreed))
        if outcomes in (yes_when_agreed, yes_when_disagreed):
            return True
    return False


def _as_label(text: str) -> str:
    return PASS_FAIL.read(text) or fold(text)


def _clear_verdicts(
    likely: list[Column], *, people: Sequence[Column], columns: Sequence[Column]
) -> list[Column]:
    """The likely columns that can be taken without asking. Empty if it is unclear."""
    if people and len(likely) == 1 and likely[0].words == ["verdict"]:
        return likely

    other_criteria = _other_criteria(columns, people=people)
    verdicts = []
    for column in likely:
        if _is_surely_a_judge(column, people) and column.subject not in other_criteria:
            verdicts.append(column)

    # Beside a column such as `score`, only the word "judge" settles it.
    has_rival = any(map(_is_anonymous_label, likely))
    if has_rival and not any("judge" in column.words for column in verdicts):
        return []
    return verdicts


def _other_criteria(
    columns: Sequence[Column], *, people: Sequence[Column]
) -> set[frozenset[str]]:
    """The subjects of the columns that are named for humans but were not chosen."""
    subjects = set()
    for column in columns:
        if column.role is ColumnRole.HUMAN and column.subject and column not in people:
            subjects.add(column.subject)
    return subjects


def _is_anonymous_label(column: Column) -> bool:
    if column.names_a_rater or column.mentions(words.OVERALL):
        return False
    return column.mentions(words.LABEL)


def _is_surely_a_judge(column: Column, people: Sequence[Column]) -> bool:
    if column.role is not ColumnRole.JUDGE:
        return False
    if column.subject:
        return _subject_suits_a_judge(column, people)
    if column.mentions(words.JUDGE | words.AUTOMATIC):
        return True
    # An `agent_rating` may be a support agent's, and a `model_score` a confidence.
    # They count only beside a `human_rating` or a `human_score`.
    label_words = words.LABEL.intersection(column.words)
    return any(person.mentions(label_words) for person in people)


def _subject_suits_a_judge(column: Column, people: Sequence[Column]) -> bool:
    """Whether its subject is the people's criterion, or else the name of a judge."""
    peoples_subject: set[str] = set()
    for person in people:
        peoples_subject |= person.subject
    if column.subject <= peoples_subject:
        return True
    if column.subject & (words.MERIT | words.FAULT):
        return False  # `judge_correct` may say that the judge was right
    if "judge" in column.words:
        if len(people) == 1 and peoples_subject:
            return False  # `judge_facts` beside `human_tone` is another criterion
        if not column.could_be_labels:
            return True  # whole replies have no values to compare
    if not column.mentions(words.CLEARLY_JUDGE):
        return False
    return not people or column.shares_values_with(people)


def group_into_judges(
    verdicts: Sequence[Column], *, columns: Sequence[Column]
) -> list[JudgeColumns]:
    """Put together the verdicts whose names differ only in a trial's number.

    Each judge gets its reasons from among `columns`. The candidate is last.
    """
    trials_by_judge: dict[tuple[str, ...], list[Column]] = {}
    for column in verdicts:
        trials_by_judge.setdefault(_without_trial_number(column), []).append(column)

    reasons = [column for column in columns if _may_hold_reasons(column)]
    judges = []
    for trials in sorted(trials_by_judge.values(), key=_claim_to_be_candidate):
        available = without(reasons, trials)
        matched = _reason_for_each_trial(trials, reasons=available)
        if not matched and len(trials_by_judge) == 1:
            matched = _general_reason(available)
        judges.append(JudgeColumns(trials=trials, reasons=matched))
    return judges


def _without_trial_number(column: Column) -> tuple[str, ...]:
    """The words of its name, less the 2 of `judge_run_2`."""
    kept = []
    previous = ""
    for word in column.words:
        if not (word.isdigit() and previous in words.TRIAL):
            kept.append(word)
        previous = word
    return tuple(kept)


def _claim_to_be_candidate(trials: Sequence[Column]) -> tuple[bool, bool]:
    """A sort key. The word "judge" counts most, and then a name with no subject."""
    first = trials[0]
    return "judge" in first.words, not first.subject


def _may_hold_reasons(column: Column) -> bool:
    if not column.mentions(words.REASON) or column.role is ColumnRole.HUMAN:
        return False
    return column.could_be_text


def _reason_for_each_trial(
    trials: Sequence[Column], *, reasons: Sequence[Column]
) -> list[Column]:
    """Pair `gpt_verdict_1` with `gpt_reason_1`. Empty unless all have a pair."""
    reason_by_stem: dict[frozenset[str], Column] = {}
    for column in reasons:
        reason_by_stem.setdefault(_stem(column), column)
    paired = []
    for trial in trials:
        reason = reason_by_stem.get(_stem(trial))
        if reason is None:
            return []
        paired.append(reason)
    return paired


def _stem(column: Column) -> frozenset[str]:
    """The words that a column of verdicts has in common with its reasons."""
    return frozenset(column.words) - words.REASON - words.LABEL - {"judge"}


def _general_reason(reasons: Sequence[Column]) -> list[Column]:
    """The first column with a general name, such as `explanation`, if there is one."""
    for column in reasons:
        # A bare `reason` may be the customer's.
        is_bare_reason = "reason" in column.words and not column.names_a_rater
        if not column.subject and not is_bare_reason:
            return [column]
    return []
