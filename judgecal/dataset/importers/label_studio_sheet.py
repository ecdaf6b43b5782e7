"""Reads Label Studio's CSV and JSON-MIN, which have one row for each annotation."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.dataset.importers.export import ExportedItem, ExportedRating, RaterKind
from judgecal.dataset.importers.export_checks import UsedIds
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import (
    decoded,
    rating_value,
    read_time,
)
from judgecal.dataset.importers.free_text import notes_as_reasons
from judgecal.dataset.importers.label_studio_columns import (
    SheetColumn,
    SheetRow,
    sort_columns,
)
from judgecal.dataset.importers.label_studio_controls import control_value, typed_text
from judgecal.dataset.importers.skip_reasons import NO_SINGLE_VALUE

_MARKS = frozenset(("id", "annotation_id", "annotator", "lead_time"))
_OWN_COLUMNS = _MARKS | {"created_at", "updated_at", "agreement", "history", ""}

_UNKNOWN_COLUMN = (
    "This form of Label Studio's export does not show whether they are people's or"
    " part of the task. Export the project as JSON instead."
)


class LabelStudioRow(Struct):
    id: int | str
    annotation_id: int | str | None = None
    annotator: int | str | None = None
    created_at: str | float | None = None
    updated_at: str | float | None = None


def is_sheet(first_record: Record) -> bool:
    return first_record.keys() >= _MARKS


def read_sheet(file: ExportFile, draft: ExportDraft, ids: UsedIds) -> None:
    entries = file.entries()
    rows = [_row(entry, is_table=file.is_table) for entry in entries]
    columns = sort_columns(rows, _keys_before_id(file), file.place)
    notes = {name for name in columns if columns[name] is SheetColumn.NOTE}
    for entry, row in zip(entries, rows, strict=True):
        fields = {}
        for name, cell in row.cells.items():
            if columns[name] is SheetColumn.TASK:
                fields[name] = cell
        item = ExportedItem(id=row.task, place=entry.place, fields=fields)
        ids.check(item)
        draft.add_item(item)
        ratings = _ratings(entry, row, columns, draft)
        for label in notes_as_reasons(ratings, notes):
            draft.add_rating(label)


def _row(entry: ExportEntry, *, is_table: bool) -> SheetRow:
    own = entry.read_as(LabelStudioRow)
    cells = {}
    for name, cell in entry.read_as(Record).items():
        if name in _OWN_COLUMNS or cell in (None, ""):
            continue
        cells[name] = cell
        if is_table:
            cells[name] = _structure(cell, entry.place)
    is_annotated = own.annotation_id not in (None, "")
    return SheetRow(task=str(own.id), is_annotated=is_annotated, cells=cells)


def _structure(cell: str, place: Place) -> Any:
    if cell.startswith(("[", "{")):  # a text in quotes keeps them
        return decoded(cell, place)
    return cell


def _keys_before_id(file: ExportFile) -> list[str]:
    """JSON-MIN writes the task's data, its id, and then the annotation."""
    first = file.first_record()
    keys = list(first)
    # An id that is no number came with the data, and stands anywhere among it.
    if not isinstance(first["id"], int) or keys.index("annotator") < keys.index("id"):
        return []
    return keys[: keys.index("id")]


def _ratings(
    entry: ExportEntry,
    row: SheetRow,
    columns: Mapping[str, SheetColumn],
    draft: ExportDraft,
) -> list[ExportedRating]:
    own = entry.read_as(LabelStudioRow)
    blank = ExportedRating(
        item=row.task,
        metric="",
        kind=RaterKind.PERSON,
        value=None,
        place=entry.place,
        rater=str(own.annotator or ""),
        at=read_time(own.updated_at or own.created_at, entry.place),
    )
    ratings = []
    for name, cell in row.cells.items():
        if columns[name] is SheetColumn.TASK:
            continue
        value = _value(cell)
        if columns[name] is SheetColumn.UNKNOWN:
            draft.skip_rating(name, _UNKNOWN_COLUMN)
        elif value is None:
            draft.skip_rating(name, NO_SINGLE_VALUE)
        else:
            ratings.append(blank._replace(metric=name, value=value))
    return ratings


def _value(cell: Any) -> str | float | bool | None:
    """One choice or text stands bare. The rest is like [{"rating": 4}]."""
    if isinstance(cell, str | int | float):
        return rating_value(cell)
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    return typed_text(cell) or control_value(cell)
