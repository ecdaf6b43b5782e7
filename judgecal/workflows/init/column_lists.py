"""Lists a table's columns, and picks some of them."""

from collections.abc import Container, Iterable, Set

from judgecal.core.text import excerpt, field_name, listing
from judgecal.dataset.derived_columns import has_structure, nested_fields
from judgecal.dataset.panels import RatedTable
from judgecal.workflows.init.column import Column, ColumnRole


def columns_of(rated: RatedTable) -> list[Column]:
    """Its columns, but for each person's in a panel, and those that hold others."""
    left_out = rated.peoples_columns
    wholes = {field.whole for field in nested_fields(rated.table)}
    columns = []
    for name in rated.table.columns:
        if name in left_out:
            continue
        column = Column(name, rated)
        holds_others = name in wholes and has_structure(name, rated.table)
        if not holds_others or column.holds_conversations:
            columns.append(column)
    return columns


def without(columns: Iterable[Column], claimed: Container[object]) -> list[Column]:
    return [column for column in columns if column not in claimed]


def mentioning(columns: Iterable[Column], any_of: Set[str]) -> list[Column]:
    """The columns whose names have one of these words."""
    return [column for column in columns if column.mentions(any_of)]


def filled(columns: Iterable[Column]) -> list[Column]:
    """The columns that are not empty."""
    return [column for column in columns if not column.is_empty]


def possible_labels(columns: Iterable[Column]) -> list[Column]:
    """The columns whose values could be labels."""
    return [column for column in columns if column.could_be_labels]


def with_role(columns: Iterable[Column], role: ColumnRole) -> list[Column]:
    return [column for column in columns if column.role is role]


def called(columns: Iterable[Column], names: Iterable[str]) -> list[Column]:
    """The columns with these names, in the order of the names."""
    by_name = {column.name: column for column in columns}
    fields = dict.fromkeys(map(field_name, names))
    return [by_name[name] for name in fields if name in by_name]


def headings(columns: Iterable[Column]) -> list[str]:
    return [column.heading for column in columns]


def quoted(columns: Iterable[Column]) -> str:
    """The columns' headings for a sentence: `'a', 'b' and 'c'`."""
    return listing(f"'{excerpt(column.heading)}'" for column in columns)
