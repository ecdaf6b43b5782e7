"""Works out on which columns several files are joined."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from judgecal.core.errors import Mistake
from judgecal.dataset.panels import RatedTable
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, called, columns_of, headings, without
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
        return (
            f"{' + '.join(headings(self.first))} = {' + '.join(headings(self.other))}"
        )


def guess_join(
    sheets: Sequence[RatedTable], names: Sequence[str], answers: Answers, ask: Ask
) -> list[dict[str, Any]]:
    """The options that each file needs. `names` tell their like columns apart."""
    files = [columns_of(sheet) for sheet in sheets]
    if answers.id:
        keys = [_given_key(columns, answers) for columns in files]
    else:
        keys = _keys_found(files, names, ask)

    shared = _shared_names(files, keys)
    options = []
    for sheet, columns, key, name in zip(sheets, files, keys, names, strict=True):
        own = [column for column in without(columns, key) if column.name in shared]
        options.append(_options(sheet, key=key, shared=own, name=name))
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
    sheet: RatedTable, *, key: _Key, shared: Sequence[Column], name: str
) -> dict[str, Any]:
    renames: dict[str, Any] = {}
    if len(key) > 1:
        renames["id"] = headings(key)
    elif key[0].name != "id":
        renames["id"] = key[0].heading
    # Each file has its own ratings and notes. Its texts have to be the same.
    for column in shared:
        if not column.mentions(_TEXT_WORDS | words.SEGMENT) and not column.metric:
            renames[f"{column.heading} {name}"] = column.heading

    options: dict[str, Any] = {"columns": renames}
    if _has_unclear_rows(sheet, key):
        options["repeated_ids"] = "leave out"
    return options


def _has_unclear_rows(sheet: RatedTable, key: _Key) -> bool:
    """Whether any row has no id, or shares one with a row that is rated otherwise."""
    parts = [part.name for part in key]
    ratings = [column.name for column in columns_of(sheet) if column.could_be_labels]
    ratings_by_id: dict[object, list[str | None]] = {}
    for _, cells in sheet.table.rows:
        row_id = tuple(map(cells.get, parts))
        rated = list(map(cells.get, ratings))
        if not any(row_id) or ratings_by_id.setdefault(row_id, rated) != rated:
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
        pair = pairs[0] if len(pairs) == 1 else pairs[insist(ask, question)[0]]
        keys[0] = pair.first
        keys.append(pair.other)
    return keys


def _likely_pairs(first: Sequence[Column], other: Sequence[Column]) -> list[_KeyPair]:
    """Ids that match, else all the texts that both files have, else any that match."""
    matching = []
    ids = []
    for one, two in product(
        filter(_is_mostly_unique, first), filter(_is_mostly_unique, other)
    ):
        if _overlap(one, two):
            matching.append(_KeyPair([one], [two]))
        if _are_ids(one, two) and (_overlap(one, two) or one.name == two.name):
            ids.append(_KeyPair([one], [two]))
    texts = [
        column for column in called(first, headings(other)) if column.could_be_text
    ]
    if not ids and len(texts) > 1:
        return [_KeyPair(texts, called(other, headings(texts)))]
    return ids or matching


def _is_mostly_unique(column: Column) -> bool:
    return len(column.counts) >= _LEAST_UNIQUE * column.rows


def _are_ids(*columns: Column) -> bool:
    return all(column.mentions(words.ID) and column.is_unique for column in columns)


def _overlap(one: Column, other: Column) -> bool:
    fewer = min(len(one.counts), len(other.counts))
    return len(one.counts.keys() & other.counts.keys()) >= _LEAST_OVERLAP * fewer
