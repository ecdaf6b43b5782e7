"""Finds the rows that are about the same item."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable
from typing import NamedTuple

from judgecal.core.errors import Mistake, Problems
from judgecal.core.fields import CONVERSATION, GRADED_FIELDS
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.dataset.texts import tidy
from judgecal.files.rows import Row, Table

TEXTS = (*GRADED_FIELDS, CONVERSATION)


class ItemRows(NamedTuple):
    """The rows of each item, in a table with one row a rating."""

    groups: Collection[list[Row]]
    share_an_id: bool  # if not, they share their text


def rows_by(
    rows: Iterable[Row],
    columns: Collection[str],
    *,
    clean: Callable[[str], str] = str.strip,
) -> dict[tuple[str, ...], list[Row]]:
    """The rows, by what they have in these columns."""
    groups = defaultdict(list)
    for row in rows:
        key = tuple([clean(row.cells.get(name, "")) for name in columns])
        groups[key].append(row)
    return groups


def rows_by_item(
    table: Table, *, fields: Container[str], by: Collection[str], problems: Problems
) -> ItemRows:
    """The rows with each id, or where ids only number the rows, with each text.

    `fields` describe an item, and the columns `by` tell its rows apart.
    """
    has_ids = "id" in table.columns
    has_texts = not table.columns.keys().isdisjoint((*ANSWER_FIELDS, CONVERSATION))
    if has_ids:
        by_id = _rows_with_each_id(table, problems)
        if not has_texts or any(len(rows) > 1 for rows in by_id):
            return ItemRows(by_id, share_an_id=True)
    elif not has_texts:
        raise Mistake.at(
            table.place,
            "this file has one row a rating, but nothing says which rows are about one"
            " item. Under 'columns', name its 'id' or its 'answer'.",
        )
    texts = [name for name in (*TEXTS, "expected", "case") if name in fields]
    by_text = rows_by(table.rows, texts, clean=tidy).values()
    if has_ids and not _are_mostly_told_apart(by_text, by):
        return ItemRows(by_id, share_an_id=True)
    return ItemRows(by_text, share_an_id=False)


def _rows_with_each_id(table: Table, problems: Problems) -> Collection[list[Row]]:
    by_id = rows_by(table.rows, ["id"], clean=tidy)
    for row in by_id.pop(("",), []):
        problem = "this row has no id, so its item is not known. Give it one."
        problems.add(row.place, problem, kind="no id")
    return by_id.values()


def _are_mostly_told_apart(groups: Iterable[list[Row]], by: Collection[str]) -> bool:
    """Whether in most groups of several rows, no two are alike in the columns `by`."""
    told_apart = 0
    alike = 0
    for rows in groups:
        if len(rows) == 1:
            continue
        if len(rows_by(rows, by, clean=tidy)) == len(rows):
            told_apart += 1
        else:
            alike += 1
    return told_apart > alike
