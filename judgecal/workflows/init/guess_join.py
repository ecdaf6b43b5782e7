"""Works out on which columns several files are joined."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from judgecal.core.errors import Mistake
from judgecal.dataset.derived_columns import key_name
from judgecal.dataset.row_groups import rows_by
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.column_lists import (
    called,
    headings,
    possible_labels,
    without,
)
from judgecal.workflows.init.questions import Answers, Ask, OpenQuestion, insist

_LEAST_OVERLAP = 0.5  # of the values in the column that has fewer
_LEAST_UNIQUE = 0.7  # of a column's cells
_TEXT_WORDS = words.QUESTION | words.ANSWER | words.CONTEXT

_Key = list[Column]


class _KeyPair(NamedTuple):
    """Columns that may name the same items, in the first file and in another."""

    first: _Key
    other: _Key

    def __str__(self) -> str:
        return f"{key_name(headings(self.first))} = {key_name(headings(self.other))}"


def guess_join(
    files: Sequence[list[Column]], names: Sequence[str], answers: Answers, ask: Ask
) -> list[dict[str, Any]]:
    """The options that each file needs. `names` tell their like columns apart."""
    if answers.id:
        keys = [_given_key(columns, answers) for columns in files]
    else:
        keys = _keys_found(files, names, ask)

    shared = _shared_names(files, keys)
    options = []
    for columns, key, name in zip(files, keys, names, strict=True):
        options.append(_options(columns, key=key, shared=shared, name=name))
    return options


def _shared_names(files: Sequence[list[Column]], keys: Sequence[_Key]) -> set[str]:
    """The names that several files have, and may mean different things by."""
    are_alike = len({frozenset(headings(columns)) for columns in files}) == 1
    if are_alike and not _overlap(keys[0][0], keys[1][0]):
        return set()  # they are parts of one table, like a file for each week
    uses: Counter[str] = Counter()
    for columns in files:
        uses.update(column.name for column in columns)
    return {name for name in uses if uses[name] > 1 and name != "id"}


def _options(
    columns: Sequence[Column], *, key: _Key, shared: set[str], name: str
) -> dict[str, Any]:
    renames = {}
    if len(key) > 1 or key[0].name != "id":
        renames["id"] = headings(key)
    # Each file has its own ratings and notes. Its texts have to be the same.
    for column in without(columns, key):
        has_to_match = column.mentions(_TEXT_WORDS | words.SEGMENT) or column.metric
        if column.name in shared and not has_to_match:
            renames[f"{column.heading} {name}"] = [column.heading]

    options: dict[str, Any] = {"columns": renames}
    if _has_unclear_rows(columns, key):
        options["repeated_ids"] = "leave out"
    return options


def _has_unclear_rows(columns: Sequence[Column], key: _Key) -> bool:
    """Whether any row has no id, or shares one with a row that is rated otherwise."""
    ratings = [column.name for column in possible_labels(columns)]
    by_id = rows_by(key[0].rows, [part.name for part in key])
    for row_id, rows in by_id.items():
        if not any(row_id) or (len(rows) > 1 and len(rows_by(rows, ratings)) > 1):
            return True
    return False


def _given_key(columns: Sequence[Column], answers: Answers) -> _Key:
    """Those of the columns given with --id that this file has."""
    if key := called(columns, answers.id) or called(columns, ["id"]):
        return key
    raise Mistake("--id: name each file's column, as in: --id ticket --id sample_id")


def _keys_found(
    files: Sequence[list[Column]], names: Sequence[str], ask: Ask
) -> list[_Key]:
    keys = [files[0]]  # until the first file's key is chosen, any column may be it
    for columns, name in zip(files[1:], names[1:], strict=True):
        pairs = _likely_pairs(keys[0], columns)
        question = OpenQuestion(
            f"Which columns name the same items in {names[0]} and {name}?",
            choices=list(map(str, pairs)),
            samples=[pair.first[0].samples for pair in pairs],
            option="--id",
        )
        if len(pairs) != 1:
            pairs = insist(ask, question, among=pairs)
        keys[0] = pairs[0].first
        keys.append(pairs[0].other)
    return keys


def _likely_pairs(first: Sequence[Column], other: Sequence[Column]) -> list[_KeyPair]:
    """Ids that match, else all the texts that both files have, else any that match."""
    matching = []
    ids = []
    for left in filter(_is_mostly_unique, first):
        for right in filter(_is_mostly_unique, other):
            pair = _KeyPair([left], [right])
            overlaps = _overlap(left, right)
            if overlaps:
                matching.append(pair)
            if _are_ids(left, right) and (overlaps or left.name == right.name):
                ids.append(pair)
    in_both = called(first, headings(other))
    texts = [column for column in in_both if column.could_be_text]
    if not ids and len(texts) > 1:
        return [_KeyPair(texts, called(other, headings(texts)))]
    return ids or matching


def _is_mostly_unique(column: Column) -> bool:
    return len(column.counts) >= _LEAST_UNIQUE * len(column.rows)


def _are_ids(*columns: Column) -> bool:
    return all(column.mentions(words.ID) and column.is_unique for column in columns)


def _overlap(first: Column, other: Column) -> bool:
    fewer = min(len(first.counts), len(other.counts))
    return len(first.counts.keys() & other.counts.keys()) >= _LEAST_OVERLAP * fewer
