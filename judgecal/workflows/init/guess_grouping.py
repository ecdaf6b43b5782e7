"""Finds the columns by which several rows of a file are ratings of one item."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from judgecal.dataset.long_rows import CRITERION, RATER
from judgecal.dataset.repeated_items import are_rated_by_several
from judgecal.files.rows import Row
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnKind, called, without
from judgecal.workflows.init.guess_fields import guess_texts
from judgecal.workflows.init.questions import (
    Answers,
    Ask,
    OpenQuestion,
    about_columns,
    insist,
)

_WHO_RATED = OpenQuestion(
    "The same answers come in several rows. Which column says who gave each label?",
    option="--rater",
    none_means="each row is an item of its own",
)
_FACTS = words.BOOKKEEPING - words.ID - {"name", "email"}
_MOST_KEY_PARTS = 6  # columns that are tried in pairs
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
        self.texts = guess_texts(columns)
        self._rows = rows
        self._columns = columns
        self._answers = answers
        self._answer = self.texts.get("answer") or self.texts.get("conversation")

    def find(self, ask: Ask) -> Grouping | None:
        raters = self._candidates(self._answers.rater, words.RATER)
        criteria = self._candidates(self._answers.criterion, words.CRITERION)
        ways = []
        for rater, criterion in product(raters, criteria):
            by = {RATER: rater, CRITERION: criterion}
            if rater is not criterion:
                ways.append({role: column for role, column in by.items() if column})
        for way in sorted(ways, key=len):
            if grouping := self._grouping(way):
                return grouping
        if None not in raters or None not in criteria:  # given, though few rows repeat
            return Grouping(self._fallback_key(), ways[0])
        return self._by_asking(ask)

    def _candidates(
        self, given: str | None, usual_words: frozenset[str]
    ) -> Sequence[Column | None]:
        """The columns that may play a part. None stands for a file that has no such."""
        if given is not None:
            return called(self._columns, [given]) or [None]
        candidates: list[Column | None] = [None]
        for column in filter(_may_tell_rows_apart, self._columns):
            is_a_fact = column.mentions(_FACTS) or bool(
                words.LABEL.intersection(column.words[-1:])
            )
            if column.mentions(usual_words) and not is_a_fact:
                candidates.append(column)
        return candidates

    def _fallback_key(self) -> list[Column]:
        if given := called(self._columns, self._answers.id):
            return given
        if self._answer:
            return []
        return [column for column in self._columns if _names_items(column)][:1]

    def _by_asking(self, ask: Ask) -> Grouping | None:
        """Ask, if most answers repeat and some column could say who rated each."""
        if self._answers.rater or not self._answer:
            return None
        if 2 * len(self._answer.counts) > self._answer.counts.total():
            return None
        groupings = {}
        for column in filter(_may_tell_rows_apart, self._columns):
            if grouping := self._grouping({RATER: column}):
                groupings[column] = grouping
        if not groupings:
            return None
        for index in insist(ask, about_columns(_WHO_RATED, list(groupings))):
            return list(groupings.values())[index]
        return None

    def _grouping(self, by: _Roles) -> Grouping | None:
        texts = [column.name for column in self.texts.values()]
        parts = [column.name for column in by.values()]
        for key in self._keys(by):
            names = [column.name for column in key]
            # An id with several texts names a question, not an item.
            is_an_id = not key or not self._has_several_texts(names)
            if is_an_id and are_rated_by_several(
                self._rows, key=names or texts, by=parts
            ):
                return Grouping(key, by)
        return None

    def _keys(self, by: _Roles) -> Iterator[list[Column]]:
        """What may make an item: an id, a pair of columns, or last of all its text."""
        if given := called(self._columns, self._answers.id):
            yield given
            return
        parts = list(filter(_may_be_in_a_key, without(self._columns, by.values())))
        parts.sort(key=_names_items, reverse=True)
        has_row_ids = any(one.is_unique for one in filter(_names_items, self._columns))
        for size in [1] if has_row_ids else [1, 2]:
            yield from map(list, combinations(parts[:_MOST_KEY_PARTS], size))
        if self._answer:
            yield []

    def _has_several_texts(self, names: Sequence[str]) -> bool:
        if not self._answer:
            return False
        first_texts: dict[tuple[str | None, ...], str] = {}
        for _, cells in self._rows:
            text = cells.get(self._answer.name, "").strip()
            if (
                text
                and first_texts.setdefault(tuple(map(cells.get, names)), text) != text
            ):
                return True
        return False


def _may_tell_rows_apart(column: Column) -> bool:
    if column.kind is ColumnKind.PASS_FAIL or column.mean_length > _LONGEST_NAME:
        return False
    return len(column.counts) > 1 and not column.is_unique


def _names_items(column: Column) -> bool:
    return column.mentions(words.ID) and not column.names_a_rater


def _may_be_in_a_key(column: Column) -> bool:
    if not _may_tell_rows_apart(column) or column.counts.total() < column.rows:
        return False
    is_about_a_rating = column.is_bookkeeping or column.is_named_like_labels
    is_text = column.mentions(words.ANSWER | words.QUESTION)
    return _names_items(column) or not (is_about_a_rating or is_text)
