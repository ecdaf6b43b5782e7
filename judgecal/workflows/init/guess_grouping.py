"""Finds the columns by which several rows of a file are ratings of one item."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from judgecal.core.errors import Mistake
from judgecal.dataset.long_rows import CRITERION, RATER
from judgecal.dataset.repeated_items import are_rated_by_several
from judgecal.files.rows import Row
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnKind
from judgecal.workflows.init.column_lists import called, without
from judgecal.workflows.init.guess_fields import guess_texts
from judgecal.workflows.init.questions import (
    Answers,
    Ask,
    OpenQuestion,
    about_columns,
    insist,
)

_WHO_RATED = OpenQuestion(
    "The same items come in several rows. Which column says who gave each label?",
    option="--rater",
    none_means="each row is an item of its own",
)
_WHAT_ABOUT = OpenQuestion(
    "One rater has several rows for an item. Which column says what each is about?",
    option="--criterion",
    none_means="those rows are different items",
)
_FACTS = words.BOOKKEEPING - words.ID - {"name", "email"}
_NOT_A_RATER = _FACTS | words.SEGMENT | words.ANSWER
_MOST_TRIED = 6  # columns, for any one part
_ROWS_PER_NAME = 2  # on average, at least
_LONGEST_NAME = 80  # characters, on average

_Roles = dict[str, Column]  # the rater's column, the criterion's, or both


class Grouping(NamedTuple):
    """The columns that make an item, and those that tell its rows apart."""

    key: Sequence[Column]  # none where the text is the key
    by: _Roles


class GroupingFinder:
    """Tries the likely columns until they account for the rows that repeat."""

    def __init__(
        self, rows: Sequence[Row], columns: Sequence[Column], answers: Answers
    ) -> None:
        given = called(columns, filter(None, [answers.rater, answers.criterion]))
        self.texts = guess_texts(without(columns, given))
        question = self.texts.get("question")
        if question and question.kind is ColumnKind.CATEGORIES:
            del self.texts["question"]  # it may be the reviewer's, and so a criterion
        self._rows = rows
        self._columns = columns
        self._answers = answers
        self._answer = self.texts.get("answer") or self.texts.get("conversation")
        self._ids = list(filter(_names_items, columns))
        self._has_row_ids = any(column.is_unique for column in self._ids)
        self._given_key = called(columns, answers.id)
        self._raters = self._candidates(answers.rater, words.RATER)
        self._criteria = self._candidates(answers.criterion, words.CRITERION)
        plain = without(columns, [*self._raters, *self._criteria])
        self._key_parts = list(filter(_may_be_in_a_key, plain))
        self._key_parts.sort(key=_names_items, reverse=True)
        self._unnamed = list(filter(_may_be_a_rater_or_criterion, plain))[:_MOST_TRIED]

    def find(self, ask: Ask) -> Grouping | None:
        named = _ways(self._raters, self._criteria)
        grouping = (
            self._first_that_fits(named, key_size=1)
            or self._ask_for_criterion(ask)
            or self._first_that_fits(named, key_size=2)
        )
        if grouping:
            return grouping
        if None in self._raters and None in self._criteria:
            return self._ask_for_rater(ask)
        if not named:
            raise Mistake("--rater and --criterion name the same column. Name two.")
        return Grouping(self._fallback_key(), named[0])  # given, though few rows repeat

    def _candidates(
        self, given: str | None, usual_words: frozenset[str]
    ) -> Sequence[Column | None]:
        """The columns that may play a part. None stands for a file that has no such."""
        if given is not None:
            return called(self._columns, [given]) or [None]
        candidates: list[Column | None] = [None]
        for column in filter(_may_tell_rows_apart, self._columns):
            ends_like_a_label = not words.LABEL.isdisjoint(column.words[-1:])
            is_a_fact = ends_like_a_label or column.mentions(_FACTS)
            if column.mentions(usual_words) and not is_a_fact:
                candidates.append(column)
        return candidates

    def _fallback_key(self) -> list[Column]:
        if self._given_key or self._answer:
            return self._given_key
        return self._ids[:1]

    def _ask_for_rater(self, ask: Ask) -> Grouping | None:
        if self._answers.rater:
            return None
        ways = {column: _ways([column], self._criteria) for column in self._unnamed}
        return self._ask(_WHO_RATED, ways, ask)

    def _ask_for_criterion(self, ask: Ask) -> Grouping | None:
        if self._answers.criterion:
            return None
        raters = list(filter(None, self._raters))
        ways = {column: _ways(raters, [column]) for column in self._unnamed}
        return self._ask(_WHAT_ABOUT, ways, ask)

    def _ask(
        self, question: OpenQuestion, ways: dict[Column, list[_Roles]], ask: Ask
    ) -> Grouping | None:
        """Ask about the columns that could play a part, though not named for it."""
        groupings = {}
        for column, own_ways in ways.items():
            grouping = self._first_that_fits(own_ways, key_size=1)
            if grouping and (self._answer or self._is_the_id(grouping.key[0])):
                groupings[column] = grouping
        if not groupings:
            return None
        question = about_columns(question, list(groupings))
        if chosen := insist(ask, question, among=list(groupings.values())):
            return chosen[0]
        return None

    def _is_the_id(self, column: Column) -> bool:
        is_a_cases = column.mentions(words.CASE)
        return _names_items(column) and not is_a_cases and not self._has_row_ids

    def _first_that_fits(
        self, ways: Sequence[_Roles], *, key_size: int
    ) -> Grouping | None:
        for by in ways:
            for key in self._keys(by, size=key_size):
                if self._fits(key, by):
                    return Grouping(key, by)
        return None

    def _fits(self, key: Sequence[Column], by: _Roles) -> bool:
        columns = key or without(self.texts.values(), by.values())
        names = [column.name for column in columns]
        if key and self._has_several_texts(names):
            return False  # it names a question, not an item
        parts = [column.name for column in by.values()]
        return are_rated_by_several(self._rows, key=names, by=parts)

    def _keys(self, by: _Roles, *, size: int) -> Iterator[list[Column]]:
        """What may make an item: this many columns, or else its text."""
        if self._given_key:
            if size == 1:  # it is tried once, however many columns it has
                yield self._given_key
            return
        if size > 1 and self._has_row_ids:
            return
        parts = without(self._key_parts, by.values())[:_MOST_TRIED]
        yield from map(list, combinations(parts, size))
        if self._answer and size == 1:
            yield []

    def _has_several_texts(self, names: Sequence[str]) -> bool:
        if not self._answer:
            return False
        first_texts: dict[tuple[str | None, ...], str] = {}
        for _, cells in self._rows:
            text = cells.get(self._answer.name, "").strip()
            key = tuple(map(cells.get, names))
            if text and first_texts.setdefault(key, text) != text:
                return True
        return False


def _ways(
    raters: Sequence[Column | None], criteria: Sequence[Column | None]
) -> list[_Roles]:
    """Each way to give the two parts to these columns, the simplest first."""
    ways = []
    for rater, criterion in product(raters, criteria):
        by = {RATER: rater, CRITERION: criterion}
        if rater is not criterion:
            ways.append({part: column for part, column in by.items() if column})
    return sorted(ways, key=len)


def _may_be_a_rater_or_criterion(column: Column) -> bool:
    if not _may_tell_rows_apart(column) or column.kind is ColumnKind.NUMBERS:
        return False
    if column.is_named_like_labels or column.mentions(_NOT_A_RATER):
        return False
    return len(column.rows) >= _ROWS_PER_NAME * len(column.counts)


def _may_tell_rows_apart(column: Column) -> bool:
    if column.kind is ColumnKind.PASS_FAIL or column.mean_length > _LONGEST_NAME:
        return False
    return len(column.counts) > 1 and not column.is_unique


def _names_items(column: Column) -> bool:
    return column.mentions(words.ID) and not column.names_a_rater


def _may_be_in_a_key(column: Column) -> bool:
    if not _may_tell_rows_apart(column) or column.counts.total() < len(column.rows):
        return False
    is_about_a_rating = column.is_bookkeeping or column.is_named_like_labels
    is_text = column.mentions(words.ANSWER | words.QUESTION)
    return _names_items(column) or not (is_about_a_rating or is_text)
