"""Applies the spec's `columns` to answers that a program passes as dicts.

A file has one header, but each dict can use the items' own names or judgecal's.
"""

from collections.abc import Mapping

from judgecal.core.errors import Problems
from judgecal.core.text import listing
from judgecal.files.rows import Row, Table


def add_new_keys(
    table: Table, old_names: Mapping[str, str], problems: Problems
) -> None:
    """Give each value its new name too, unless that would hide another value."""
    # With `{answer: output, expected: answer}`, a dict's 'answer' is the expected one.
    taken = {old for new, old in old_names.items() if old != new}
    _add_columns(table, old_names, taken=taken)
    present = [new for new in old_names if new in table.columns]
    for row in table.rows:
        renamed = {}
        for new in present:
            under_old = row.cells.get(old_names[new], "")
            under_new = "" if new in taken else row.cells.get(new, "")
            if _conflict(under_old, under_new):
                _report_both(row, new=new, old_names=old_names, problems=problems)
            renamed[new] = under_old or under_new
        row.cells.update(renamed)


def _add_columns(table: Table, old_names: Mapping[str, str], taken: set[str]) -> None:
    given = set(table.columns)
    for new, old in old_names.items():
        if old in given:
            table.columns[new] = new
        elif new in taken:
            table.columns.pop(new, None)


def _conflict(text: str, other_text: str) -> bool:
    return bool(text and other_text) and text != other_text


def _report_both(
    row: Row, *, new: str, old_names: Mapping[str, str], problems: Problems
) -> None:
    old = old_names[new]
    own_names = listing(f"'{name}'" for name in dict.fromkeys(old_names.values()))
    problems.add(
        row.place,
        f"this has both '{new}' and '{old}', and the spec's 'columns' says that '{old}'"
        f" is the '{new}'. Leave '{new}' out, and use the items' own names:"
        f" {own_names}.",
        kind=f"both '{new}' and '{old}'",
    )
