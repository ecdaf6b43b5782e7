"""Tells people's labels from their yes or no to the judge. In doubt, it asks."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.dataset.long_rows import AGREES, DISAGREES
from judgecal.spec.agreement import read_agreement
from judgecal.workflows.init import words
from judgecal.workflows.init.column import HALF, Column, ColumnRole
from judgecal.workflows.init.column_lists import called, without
from judgecal.workflows.init.questions import Answers, Ask, OpenQuestion, insist

_ABOUT_THE_JUDGE = words.AGREES | {"disagree", "confirm", "confirms"}
_FILLERS = words.GENERIC | {"i", "do", "you", "with", "the", "s"}
_OWN_WORDS = ("agree", "disagree", "agreed", "disagreed")
_PLAIN_LABELS = ("pass", "fail", "passed", "failed")


class Agreement(NamedTuple):
    """A column that says whether people agreed with the judge."""

    column: Column
    key: str  # `AGREES`, or `DISAGREES` if a yes means that the judge was wrong


def _is_surely_agreement(column: Column) -> bool:
    if _says_agree_or_disagree(column):
        return True
    only_says_so = set(column.words) <= words.AGREES | _FILLERS
    return only_says_so and column.mentions(words.AGREES) and may_be_agreement(column)


def may_be_agreement(column: Column) -> bool:
    """Whether it holds yes and no, under a name that may be about the judge."""
    if column.metric or not column.mostly(_is_yes_or_no):
        return False
    if _says_agree_or_disagree(column) or column.mentions(_ABOUT_THE_JUDGE):
        return True
    if column.role is not ColumnRole.JUDGE or not column.subject:
        return False
    return not column.mostly(lambda text: text in _PLAIN_LABELS)


def _is_yes_or_no(text: str) -> bool:
    return read_agreement(text) is not None


def _says_agree_or_disagree(column: Column) -> bool:
    return column.mostly(lambda text: text in _OWN_WORDS)


def given_agreement(columns: Sequence[Column], answers: Answers) -> Agreement | None:
    """The one of these columns that --agrees or --disagrees names, if any."""
    disagreeing = called(columns, answers.disagrees)
    if agreeing := without(called(columns, answers.agrees), disagreeing):
        return Agreement(agreeing[0], AGREES)
    if disagreeing:
        return Agreement(disagreeing[0], DISAGREES)
    return None


def guess_agreement(
    people: Sequence[Column], others: Sequence[Column], answers: Answers, ask: Ask
) -> Agreement | None:
    """People's only column if it is such, or one that fills the gaps in theirs."""
    if given := given_agreement(people, answers):
        return given
    if answers.agrees or len(people) != 1:
        return None
    (column,) = people
    if _is_surely_agreement(column):
        return Agreement(column, AGREES)
    if may_be_agreement(column):
        return _ask(column, ask)
    # People may write a label only where they disagree.
    for other in filter(_is_surely_agreement, others):
        has_agreed = other.share(read_agreement) * other.counts.total()
        if column.counts.total() <= other.counts.total() - HALF * has_agreed:
            return Agreement(other, AGREES)
    return None


def _ask(column: Column, ask: Ask) -> Agreement | None:
    question = OpenQuestion(
        f"What does a yes under '{column.heading}' say?",
        choices=["That the judge was right", "That the judge was wrong"],
        option="--agrees COLUMN or --disagrees COLUMN",
        none_means="it is about the answer",
        none_option="--agrees none",
    )
    if keys := insist(ask, question, among=[AGREES, DISAGREES]):
        return Agreement(column, keys[0])
    return None
