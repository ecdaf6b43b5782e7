"""Guesses which columns hold people's labels. In doubt, it asks."""

from collections.abc import Sequence

from judgecal.core.labels import fold
from judgecal.workflows.init import words
from judgecal.workflows.init.column import (
    Column,
    ColumnKind,
    ColumnRole,
    if_only_one,
    is_number_or_letter,
    likeliest_labels_first,
    mentioning,
    without,
)
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns

_MOST_SCORES = 11  # as on a scale from 0 to 10


def guess_people(columns: Sequence[Column], ask: Ask) -> list[Column] | OpenQuestion:
    """One column for each person who labelled. There are none if nobody has."""
    candidates = [column for column in columns if _may_hold_labels(column)]
    judges = [column for column in candidates if column.role is ColumnRole.JUDGE]
    humans = [column for column in candidates if _is_named_for_humans(column, judges)]
    if people := _clear_people(humans, judges):
        return people

    others = _other_likely_labels(candidates, claimed=humans + judges)
    if not humans:
        if people := _column_awaiting_labels(columns) or _column_called_label(others):
            return people
        if not others:
            return []
    return choose_columns(
        ask,
        "Which column holds people's labels?",
        [*humans, *likeliest_labels_first(others)],
        allows_several=True,
        none_means="nobody has labelled yet",
    )


def _may_hold_labels(column: Column) -> bool:
    if column.is_bookkeeping or column.mentions(words.REASON):
        return False
    return column.could_be_labels


def _is_named_for_humans(column: Column, judges: Sequence[Column]) -> bool:
    if column.role is not ColumnRole.HUMAN:
        return False
    return not _may_say_who_labelled(column, judges)


def _may_say_who_labelled(column: Column, judges: Sequence[Column]) -> bool:
    """Whether it may hold people's names or numbers, and not their labels.

    A column called just `reviewer` more often says who labelled than what they said.
    """
    if not words.JOB_TITLE.issuperset(column.words):
        return False
    if column.kind is ColumnKind.PASS_FAIL:
        return False
    if column.kind is ColumnKind.NUMBERS:
        return True
    return not column.shares_values_with(judges)


def _other_likely_labels(
    candidates: Sequence[Column], *, claimed: Sequence[Column]
) -> list[Column]:
    """The unclaimed columns that are named like labels, or filled like them."""
    likely = []
    for column in without(candidates, claimed):
        if column.is_named_like_labels or _has_values_like_labels(column, candidates):
            likely.append(column)
    return likely


def _has_values_like_labels(column: Column, candidates: Sequence[Column]) -> bool:
    """Whether its values alone, whatever its name, could be somebody's labels."""
    if column.kind is ColumnKind.CATEGORIES:
        return column.shares_values_with(candidates)
    return len(column.values) <= _MOST_SCORES and not column.is_unique


def _column_awaiting_labels(columns: Sequence[Column]) -> list[Column]:
    """The empty column that is named for people, if there is just one."""
    empty = []
    for column in columns:
        is_for_people = column.role is ColumnRole.HUMAN and not column.is_bookkeeping
        if is_for_people and column.is_empty:
            empty.append(column)
    return if_only_one(empty)


def _column_called_label(columns: Sequence[Column]) -> list[Column]:
    """The column called `label`, if no other anonymous column is named like labels."""
    anonymous = [column for column in columns if not column.names_a_rater]
    likely = [column for column in anonymous if column.is_named_like_labels]
    if len(likely) == 1 and likely[0].words == ["label"]:
        return likely
    return []


def _clear_people(humans: Sequence[Column], judges: Sequence[Column]) -> list[Column]:
    """The columns named for humans that are surely labels. Empty if it is unclear."""
    judged_subjects = {judge.subject for judge in judges if judge.subject}
    if len(humans) <= 1:
        return [column for column in humans if _is_by_people(column, judged_subjects)]

    has_several_criteria = any(column.subject in judged_subjects for column in humans)
    if has_several_criteria:
        overall_decisions = [column for column in humans if not column.subject]
        return if_only_one(overall_decisions)

    panel = _panel(humans)
    if len(panel) <= 1 or not _is_whole_panel(panel, humans):
        return []
    return panel


def _is_by_people(column: Column, judged_subjects: set[frozenset[str]]) -> bool:
    """Whether it is by people, and not about them as `human_handoff` is."""
    if not column.subject or column.subject in judged_subjects:
        return True
    return column.mentions(words.GRADING)


def _panel(humans: Sequence[Column]) -> list[Column]:
    """The columns that are each one person's, like `rater_1` or `rater_maria`."""
    numbered = [column for column in humans if _is_numbered(column)]
    if not numbered:
        return [column for column in mentioning(humans, words.PERSON) if column.subject]
    subjects = {column.subject for column in numbered}
    if len(subjects) > 1:
        return []
    return numbered


def _is_numbered(column: Column) -> bool:
    return any(map(is_number_or_letter, column.words))


def _is_whole_panel(panel: Sequence[Column], humans: Sequence[Column]) -> bool:
    """Whether the panel uses one set of labels, and the rest only repeat its vote."""
    if not all(person.shares_values_with(panel) for person in panel):
        return False
    rest = without(humans, panel)
    return all(_repeats_the_majority(column, panel) for column in rest)


def _repeats_the_majority(column: Column, panel: Sequence[Column]) -> bool:
    """Whether each filled cell has a label that at least half of the panel gave."""
    panel_cells = [person.cells for person in panel]
    for cell, *labels in zip(column.cells, *panel_cells, strict=True):
        if not cell:
            continue
        votes = [fold(label) for label in labels if label]
        if not votes or 2 * votes.count(fold(cell)) < len(votes):
            return False
    return True
