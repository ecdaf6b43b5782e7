"""Turns another tool's export into a table with one row an item.

People's labels on a metric stand under `human.METRIC`, and the judge's verdicts and
reasons under `judge.METRIC` and `judge_reason.METRIC`.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.text import count, field_name
from judgecal.dataset.exchanges import texts_of
from judgecal.dataset.importers import importers
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_file import ExportFile
from judgecal.dataset.panels import (
    HUMAN,
    NOBODY_NAMED,
    GatheredCells,
    RatedTable,
    RatedTableBuilder,
    for_criterion,
)
from judgecal.dataset.spellings import usual_spellings
from judgecal.files.located import TOO_DEEP
from judgecal.files.records import flatten, is_too_deep
from judgecal.files.rows import cell_text

VERDICTS = "judge"
REASONS = "judge_reason"


class Imported(NamedTuple):
    """An export as a table."""

    rated: RatedTable
    labels_saw_verdicts: bool


def importer_for(path: Path) -> Importer | None:
    """The importer of the tool that wrote this file, if one did."""
    try:
        file = ExportFile(path)
    except Mistake:
        return None
    for importer in importers().values():
        if importer.recognises(file):
            return importer
    return None


def import_files(
    tool: str, files: Mapping[Path, Place | None], problems: Problems
) -> Imported:
    """Read one export. Each file comes with the place in the spec that names it."""
    importer = importers()[tool]
    export_files = [ExportFile(path, named_at) for path, named_at in files.items()]
    place = export_files[0].place
    export = importer.read(export_files)
    if not export.items:
        raise Mistake.at(place, f"this export of {importer.title} holds no answers.")
    for warning in export.warnings:
        problems.warn(place, warning)
    if export.left_out:
        entries = count(export.left_out, "entry has", "entries have")
        problems.warn(
            place, f"{entries} no answer to grade, such as a run that failed."
        )
    return Imported(_as_table(export, place, problems), export.labels_saw_verdicts)


def _as_table(export: Export, place: Place, problems: Problems) -> RatedTable:
    builder = RatedTableBuilder(place)
    ratings = _in_usual_spellings(export.ratings)
    # A user's own field, such as `judge_tone`, must not pass for a rating.
    taken: set[str] = set()
    for kind, metric in {(rating.kind, rating.metric) for rating in ratings}:
        stems = [VERDICTS, REASONS]
        if kind is RaterKind.PERSON:
            stems = [HUMAN]
        taken.update(field_name(for_criterion(stem, metric)) for stem in stems)
    cells_by_id = {}
    for item in export.items:
        cells = builder.add_row(item.place)
        cells_by_id[item.id] = cells
        cells.update(_cells_of(item, builder.rated.table.columns, taken=taken))

    strays = set()
    for rating in _oldest_first(ratings):
        if rating.item in cells_by_id:
            _put(rating, cells_by_id[rating.item], builder)
        elif rating.kind is RaterKind.PERSON:
            strays.add(rating.item)
    if strays:
        answers = count(len(strays), "labelled answer is", "labelled answers are")
        problems.warn(place, f"{answers} not in the export, and so left out.")
    return builder.rated


def _in_usual_spellings(ratings: Sequence[ExportedRating]) -> list[ExportedRating]:
    metrics = usual_spellings(rating.metric for rating in ratings)
    raters = usual_spellings(rating.rater for rating in ratings)
    return [
        rating._replace(metric=metrics[rating.metric], rater=raters[rating.rater])
        for rating in ratings
    ]


def _cells_of(
    item: ExportedItem, columns: dict[str, str], *, taken: set[str]
) -> dict[str, str]:
    if any(map(is_too_deep, (item.input, item.output, dict(item.fields)))):
        raise Mistake.at(item.place, TOO_DEEP)
    record = {"id": item.id, **texts_of(item.input, item.output)}
    taken = {*taken, *map(field_name, record)}
    for name, value in item.fields.items():
        # The tool's id and texts come first, and the user's own stay beside them.
        if field_name(name) in taken:
            name = f"own {name}"
        taken.add(field_name(name))
        record[name] = value
    return flatten(record, item.place, columns)


def _oldest_first(ratings: Iterable[ExportedRating]) -> list[ExportedRating]:
    def time_of(rating: ExportedRating) -> float:
        return rating.at.timestamp() if rating.at else 0.0

    return sorted(ratings, key=time_of)


def _put(
    rating: ExportedRating, cells: GatheredCells, builder: RatedTableBuilder
) -> None:
    """Put a rating in its cell, in place of any earlier one."""
    text = cell_text(rating.value)
    if rating.kind is RaterKind.PERSON:
        column = builder.persons_column(rating.rater or NOBODY_NAMED, rating.metric)
        cells.put(column, text, rating.place)
        return
    cells.put(builder.column(VERDICTS, rating.metric), text, rating.place)
    cells[builder.column(REASONS, rating.metric)] = cell_text(rating.reason)
