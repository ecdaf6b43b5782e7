"""Finds the columns that have a label inside, because two paths meet in one place.

`messages[1]` and `messages[-1].feedback` do not look alike, so the values have to tell.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import Any

from judgecal.core.structure import may_have_structure, structure_of
from judgecal.core.text import field_name
from judgecal.dataset.sources import Source
from judgecal.files.json_paths import JsonPath

_FILTER = re.compile(r"\[\?[^\]]*\]")  # the keys in one only choose an entry


def with_labels_inside(
    source: Source, paths: Sequence[str], *, hidden: Set[str]
) -> frozenset[str]:
    """The columns that start where the path to a label does, and hold its last key."""
    keys_by_name = {}
    for path in paths:
        if keys := JsonPath(_FILTER.sub("[]", path)).names():
            keys_by_name[field_name(path)] = keys
    wholes = {field.whole for field in source.nested}
    label_keys = defaultdict(set)  # by the column that they lie in
    for name in (keys_by_name.keys() & hidden) - wholes:
        keys = keys_by_name[name]
        label_keys[field_name(keys[0])].add(keys[-1])

    leaking = []
    for name in keys_by_name.keys() - hidden:
        unwanted = label_keys[field_name(keys_by_name[name][0])]
        for column in source.with_other_names([name]):
            if unwanted and _column_holds(source, column, unwanted):
                leaking.append(name)
    return source.with_other_names(leaking)


def _column_holds(source: Source, column: str, keys: Set[str]) -> bool:
    for row in source.table.rows:
        cell = row.cells.get(column, "")
        if may_have_structure(cell) and _holds(structure_of(cell), keys):
            return True
    return False


def _holds(value: Any, keys: Set[str]) -> bool:
    if isinstance(value, dict):
        return not keys.isdisjoint(value) or _holds(list(value.values()), keys)
    return isinstance(value, list) and any(_holds(entry, keys) for entry in value)
