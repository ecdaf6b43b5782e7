"""Names the layouts of a sheet that cannot be read, before they are misread."""

from collections.abc import Sequence

from judgecal.core.errors import Mistake
from judgecal.files.rows import Table
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, words_of

_FEWEST_ROWS = 10  # to tell a heading from a rare label
_COLUMNS_PER_ROW = 3  # a sheet this much wider than long may lie on its side


def refuse_odd_layouts(table: Table, columns: Sequence[Column]) -> None:
    if _has_a_second_header(table, columns):
        raise Mistake.at(
            table.rows[0].place,
            "this looks like a second row of column names. Give the sheet one such row,"
            " with names like 'QA: Solved', or delete this row if it is no item.",
        )
    if _has_a_column_for_each_item(table, columns[0]):
        raise Mistake.at(
            table.place,
            "this sheet seems to have a column for each item. Copy it, and paste it"
            " with Transpose, so that it has a row for each.",
        )


def _has_a_second_header(table: Table, columns: Sequence[Column]) -> bool:
    """Whether the first row alone has a gap, and words of its own among the labels."""
    if len(table.rows) < _FEWEST_ROWS:
        return False
    has_a_gap = False
    own_words = 0
    for column in columns:
        cell = table.rows[0].cells.get(column.name, "").strip()
        if not cell and column.counts.total() == len(table.rows) - 1:
            has_a_gap = True
        is_a_word = any(map(str.isalpha, cell)) and column.counts[cell] == 1
        if is_a_word and column.could_be_labels:
            own_words += 1
    return has_a_gap and own_words > 1


def _has_a_column_for_each_item(table: Table, first: Column) -> bool:
    if len(table.columns) < _COLUMNS_PER_ROW * max(len(table.rows), 2):
        return False
    return any(words.HUMAN.intersection(words_of(cell)) for cell in first.counts)
