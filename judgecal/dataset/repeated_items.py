"""Notices a file with one row a rating, in which each row would count as an item."""

import re
from collections.abc import Collection, Iterable, Sequence

from judgecal.core.errors import Problems
from judgecal.core.labels import fold
from judgecal.core.layout import Layout
from judgecal.dataset.rater_words import names_who_rated
from judgecal.dataset.row_groups import rows_by
from judgecal.files.rows import Row, Table

_NAMES_AN_ITEM = re.compile(
    r"(?:\w+_)?(?:id|item|ticket|sample|task)(?:_(?:number|no))?"
)
_FEWEST_ITEMS = 3
_LEAST_SHARE = 0.2  # of the rows
_TOLD_APART_FOR_EACH_ALIKE = 4  # items, at least
_ROWS_LOOKED_AT = 200_000


def check_rows_are_items(table: Table, layout: Layout, problems: Problems) -> None:
    """Report a column of raters, if items come once for each of them."""
    has_a_use = {*layout.used, *layout.hidden, *layout.columns.values()}
    for name in filter(names_who_rated, table.columns):
        if name in has_a_use:
            continue
        for key in _possible_keys(table, layout):
            if are_rated_by_several(table.rows, key=key, by=[name]):
                problem = _rows_are_ratings(table, layout, key=key, raters=name)
                problems.add(table.place, problem)
                return


def _rows_are_ratings(
    table: Table, layout: Layout, *, key: tuple[str, ...], raters: str
) -> str:
    heading = table.columns[raters]
    to_add = f"rater: {heading}"
    if key != layout.texts:
        to_add = f"id: {table.columns[key[0]]}, {to_add}"
    return (
        f"the same items come once for each '{heading}', so these rows are ratings and"
        f" would count too often. Under 'columns', add: {{{to_add}}}. If each row"
        f" really is an item, write 'who: {heading}' there instead."
    )


def _possible_keys(table: Table, layout: Layout) -> Iterable[tuple[str, ...]]:
    """The sets of columns that may tell one item from another."""
    if layout.find_copies:
        return [layout.texts]
    names = filter(_NAMES_AN_ITEM.fullmatch, table.columns)
    return [(name, *layout.texts) for name in names if not names_who_rated(name)]


def are_rated_by_several(
    rows: Sequence[Row], *, key: Sequence[str], by: Collection[str]
) -> bool:
    """Whether many rows share their `key`, and the columns `by` tell those apart."""
    rows = rows[:_ROWS_LOOKED_AT]
    told_apart = []  # how many rows each such item has
    alike = 0
    for item, group in rows_by(rows, key).items():
        if len(group) == 1 or not any(item):
            continue
        if len(rows_by(group, by, clean=fold)) == len(group):
            told_apart.append(len(group))
        else:
            alike += 1
    is_common = sum(told_apart) >= _LEAST_SHARE * len(rows)
    fewest = max(_FEWEST_ITEMS, _TOLD_APART_FOR_EACH_ALIKE * alike)
    return is_common and len(told_apart) >= fewest
