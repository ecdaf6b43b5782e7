"""Notices a file with one row a rating, in which each row would count as an item."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from judgecal.core.errors import Problems
from judgecal.core.labels import fold
from judgecal.core.layout import Layout
from judgecal.files.rows import Row, Table

_NAMES_WHO_RATED = re.compile(
    r"(?:human_|qa_)?(?:rater|reviewer|annotator|labell?er|coder|assessor|worker)"
    r"(?:_?(?:id|name|email))?|(?:rated|reviewed|labell?ed|annotated|graded)_by"
    r"|email_address|your_name"
)
_NAMES_AN_ITEM = re.compile(
    r"(?:\w+_)?(?:id|item|ticket|sample|task)(?:_(?:number|no))?"
)
_FEWEST_ITEMS = 3
_LEAST_SHARE = 0.2  # of the rows
_ROWS_LOOKED_AT = 200_000


def names_who_rated(name: str) -> bool:
    return bool(_NAMES_WHO_RATED.fullmatch(name))


def check_rows_are_items(table: Table, layout: Layout, problems: Problems) -> None:
    """Report a column of raters, if items come once for each of them."""
    has_a_use = {*layout.used, *layout.hidden, *layout.columns.values()}
    for name in filter(names_who_rated, table.columns):
        if name in has_a_use:
            continue
        for key in _possible_keys(table, layout):
            if are_rated_by_several(table.rows, key=key, by=[name]):
                heading = table.columns[name]
                item = "" if key == layout.texts else f"id: {table.columns[key[0]]}, "
                problems.add(
                    table.place,
                    f"the same items come once for each '{heading}', so these rows are"
                    " ratings and would count too often. Under 'columns', add:"
                    f" {{{item}rater: {heading}}}. If each row really is an item, write"
                    f" 'who: {heading}' there instead.",
                )
                return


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
    raters_by_item = defaultdict(list)
    for _, cells in rows:
        item = tuple([cells.get(name, "").strip() for name in key])
        raters_by_item[item].append([cells.get(name, "") for name in by])

    told_apart = []
    alike = 0
    for item, raters in raters_by_item.items():
        if len(raters) == 1 or not any(item):
            continue
        if len({tuple(map(fold, rater)) for rater in raters}) == len(raters):
            told_apart.append(len(raters))
        else:
            alike += 1
    is_common = sum(told_apart) >= _LEAST_SHARE * len(rows)
    return is_common and len(told_apart) >= max(_FEWEST_ITEMS, 4 * alike)
