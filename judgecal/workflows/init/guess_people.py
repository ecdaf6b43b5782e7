"""Guesses which columns hold people's labels. In doubt, it asks."""

from collections.abc import Sequence

from judgecal.workflows.init import words
from judgecal.workflows.init.column import (
    Column,
    ColumnKind,
    ColumnRole,
    is_number_or_letter,
)
from judgecal.workflows.init.column_lists import mentioning, with_role, without
from judgecal.workflows.init.guess_agreement import may_be_agreement
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns

_WHICH_PEOPLE = OpenQuestion(
    "Which columns hold people's labels?",
    option="--human",
    allows_several=True,
    none_means="nobody has labelled yet",
)
_MOST_SCORES = 11  # as on a scale from 0 to 10


def guess_people(columns: Sequence[Column], ask: Ask) -> list[Column] | OpenQuestion:
    """Every column of people's labels. There are none if nobody has labelled."""
    candidates = list(filter(_may_hold_labels, columns))
    judges = with_role(candidates, ColumnRole.JUDGE)
    humans = [column for column in candidates if _is_named_for_humans(column, judges)]
    others = _like_labels(without(candidates, humans + judges), candidates)
    in_order = sorted(humans + others, key=candidates.index)
    if people := _scorecard(in_order, judges) or _clear_people(humans):
        return people

    others += _doubtful(without(columns, humans + others), judges)
    if not humans and (people := _only_likely_column(columns, others)):
        return people
    if not humans and not others:
        return []
    return choose_columns(ask, _WHICH_PEOPLE, humans + others)


def _doubtful(columns: Sequence[Column], judges: Sequence[Column]) -> list[Column]:
    """Columns that may hold labels despite their names, or a yes to the judge."""
    doubtful = []
    for column in columns:
        is_named_so = column.role is ColumnRole.HUMAN
        is_theirs = is_named_so and column.kind is ColumnKind.PASS_FAIL
        if is_theirs or (without(judges, [column]) and may_be_agreement(column)):
            doubtful.append(column)
    return doubtful


def _may_hold_labels(column: Column) -> bool:
    if column.is_bookkeeping or column.mentions(words.REASON):
        return False
    return column.could_be_labels


def _is_named_for_humans(column: Column, judges: Sequence[Column]) -> bool:
    if column.role is not ColumnRole.HUMAN:
        return False
    if not words.PERSON.issuperset(column.words) or column.kind is ColumnKind.PASS_FAIL:
        return True
    # A column called just `reviewer` more often says who labelled than what they said.
    return column.kind is not ColumnKind.NUMBERS and column.shares_values_with(judges)


def _like_labels(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    """The columns that are named like labels, and then those filled like them."""
    named = [column for column in columns if column.is_named_like_labels]
    filled_alike = []
    for column in without(columns, named):
        if column.kind is ColumnKind.CATEGORIES:
            is_alike = column.shares_values_with(others)
        else:
            is_alike = len(column.values) <= _MOST_SCORES and not column.is_unique
        if is_alike:
            filled_alike.append(column)
    return named + filled_alike


def judged_subject(column: Column, judges: Sequence[Column]) -> frozenset[str]:
    """The longest of the judges' subjects that a column's name has in it."""
    named = set(column.words)
    subjects = [judge.subject for judge in judges if judge.subject <= named]
    return max(subjects, key=len, default=frozenset())


def _scorecard(columns: Sequence[Column], judges: Sequence[Column]) -> list[Column]:
    """The columns on subjects that a judge has columns on too, and any overall one."""
    matched = [column for column in columns if judged_subject(column, judges)]
    overall = with_role(_without_a_subject(columns), ColumnRole.HUMAN)
    if not matched or len(overall) != 1 or not _without_a_subject(judges):
        return matched
    # Beside an overall decision, other categories describe an item, such as its type.
    for column in matched:
        has_categories = column.kind is ColumnKind.CATEGORIES
        if not has_categories or column.shares_values_with(overall):
            overall.append(column)
    return overall


def _without_a_subject(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not column.subject]


def _clear_people(humans: list[Column]) -> list[Column]:
    """The columns named for humans that are surely labels. Empty if it is unclear."""
    if len(humans) == 1:
        # One such as `human_handoff` is about people, not by them.
        if humans[0].subject and not humans[0].mentions(words.GRADING):
            return []
        return humans
    for column in humans:
        is_numbered = any(map(is_number_or_letter, column.words))
        if not is_numbered or not column.shares_values_with(humans):
            return []
    return humans


def _only_likely_column(
    columns: Sequence[Column], others: list[Column]
) -> list[Column]:
    """The one column that awaits labels, has people's yes, or is called `label`."""
    theirs = mentioning(with_role(others, ColumnRole.HUMAN), words.AGREES)
    for column in with_role(columns, ColumnRole.HUMAN):
        if column.is_empty and not column.is_bookkeeping:
            theirs.append(column)
    if len(theirs) == 1:
        return theirs
    anonymous = mentioning(with_role(others, ColumnRole.UNKNOWN), words.GRADING)
    if len(anonymous) == 1 and anonymous[0].words == ["label"]:
        return anonymous
    return []
