"""Works out how the user's files are to be read, so that each item gets one row."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Place, Problems
from judgecal.core.layout import FileShape
from judgecal.core.paths import display_path
from judgecal.core.text import count, listing
from judgecal.dataset.derived_columns import add_paths, has_structure
from judgecal.dataset.exported import import_files, importer_for
from judgecal.dataset.file_entries import ReadFile
from judgecal.dataset.panels import RatedTable, spread_lists
from judgecal.dataset.sources import combine
from judgecal.files.formats import check_has_rows, read_table
from judgecal.files.json_layouts import UnclearRows
from judgecal.files.located import Map
from judgecal.files.python_values import as_document
from judgecal.workflows.init.column import Column, ColumnRole
from judgecal.workflows.init.column_lists import (
    called,
    columns_of,
    headings,
    possible_labels,
    with_role,
)
from judgecal.workflows.init.guess_join import guess_join
from judgecal.workflows.init.guess_long import LongFile, guess_long
from judgecal.workflows.init.inner_paths import inner_paths
from judgecal.workflows.init.odd_layouts import refuse_odd_layouts
from judgecal.workflows.init.questions import Answers, Ask, OpenQuestion, insist

Options = dict[str, Any]  # of one file, as they stand under `items`


class Files(NamedTuple):
    """How a spec reads the files, and what they then hold."""

    options: dict[Path, Options]
    columns: Sequence[Column]
    long_files: Sequence[LongFile]
    is_export: bool
    summary: Sequence[str]  # what was read, for the user

    @property
    def is_plain(self) -> bool:
        """Whether it is one file whose columns are read as they stand."""
        return len(self.options) == 1 and not self.is_export and not self.long_files


class _Input(NamedTuple):
    """A file, or the files of one export."""

    paths: list[Path]
    rated: RatedTable
    columns: list[Column]  # made once, since each counts its cells
    options: Options
    summary: str

    @property
    def is_export(self) -> bool:
        return "format" in self.options


def guess_files(paths: Sequence[Path], answers: Answers, ask: Ask) -> Files:
    inputs = _read_all(paths, answers, ask)
    summary = [source.summary for source in inputs]
    long_files = []
    for index, source in enumerate(inputs):
        if source.is_export:
            continue
        if long_file := guess_long(source.rated, source.columns, answers, ask):
            source.options["columns"] = long_file.columns
            rated = _combined([source.rated], [source.options], long_file.shape)
            inputs[index] = source._replace(rated=rated, columns=columns_of(rated))
            long_files.append(long_file)
            summary.append(long_file.describe(items=len(rated.table.rows)))

    columns = _all_columns(inputs, answers, ask)
    options = {}
    for source in inputs:
        options.update(dict.fromkeys(source.paths, source.options))
    return Files(
        options=options,
        columns=columns,
        long_files=long_files,
        is_export=any(source.is_export for source in inputs),
        summary=summary,
    )


def _all_columns(inputs: Sequence[_Input], answers: Answers, ask: Ask) -> list[Column]:
    """The columns once the files are joined, and lists of labels are made panels."""
    rated = inputs[0].rated
    columns = inputs[0].columns
    if len(inputs) > 1:
        rated = _joined(inputs, answers, ask)
        columns = columns_of(rated)
    for_people = with_role(columns, ColumnRole.HUMAN) + called(columns, answers.human)
    names = [column.name for column in for_people]
    if not any(has_structure(name, rated.table) for name in names):
        return columns
    spread_lists(rated, names)
    return columns_of(rated)


def _read_all(paths: Sequence[Path], answers: Answers, ask: Ask) -> list[_Input]:
    importers = {path: importer_for(path) for path in paths}
    inputs = []
    for path, importer in importers.items():
        same = [other for other in paths if importers[other] is importer]
        if importer is None:
            inputs.append(_read_plain(path, answers, ask))
        elif path == same[0]:
            rated = import_files(importer.name, dict.fromkeys(same), Problems()).rated
            summary = (
                f"Read {count(len(rated.table.rows), 'answer')} from"
                f" {listing(map(display_path, same))}, an export of {importer.title}."
            )
            options = {"format": importer.name}
            inputs.append(_Input(same, rated, columns_of(rated), options, summary))
    return inputs


def _read_plain(path: Path, answers: Answers, ask: Ask) -> _Input:
    problems = Problems()
    rows = answers.rows
    try:
        table = read_table(path, problems, sheet=answers.sheet, rows=rows)
    except UnclearRows as unclear:
        rows = _ask_for_rows(path, unclear.paths, ask)
        table = read_table(path, problems, rows=rows)
    problems.stop_if_any()
    check_has_rows(table, problems)
    add_paths(table, inner_paths(table))

    options = {}
    file = display_path(path)
    if table.sheet:
        options["sheet"] = table.sheet
        file = f"the sheet {table.sheet} of {file}"
    if rows:
        options["rows"] = rows
    summary = f"Read {count(len(table.rows), 'row')} from {file}."
    rated = RatedTable(table, panels={})
    columns = columns_of(rated)
    refuse_odd_layouts(table, columns)
    return _Input([path], rated, columns, options, summary)


def _ask_for_rows(path: Path, choices: Sequence[str], ask: Ask) -> str:
    if len(choices) == 1:
        return choices[0]
    text = f"Where in {display_path(path)} are the items?"
    return insist(ask, OpenQuestion(text, choices, option="--rows"), among=choices)[0]


def _joined(inputs: Sequence[_Input], answers: Answers, ask: Ask) -> RatedTable:
    """Join the files, and add to each one's options what that takes."""
    tables = [source.rated for source in inputs]
    files = [source.columns for source in inputs]
    names = [source.paths[0].stem for source in inputs]
    for_joining = guess_join(files, names, answers, ask)
    for source, options in zip(inputs, for_joining, strict=True):
        columns = source.options.get("columns", {}) | options["columns"]
        source.options.update(options, columns=columns)
    # It is not yet known which columns hold ratings, so any of them may.
    ratings = []
    for source in inputs:
        ratings += headings(possible_labels(source.columns))
    return _combined(tables, for_joining, FileShape(verdicts=tuple(ratings)))


def _combined(
    tables: Sequence[RatedTable], options: Sequence[Options], shape: FileShape
) -> RatedTable:
    """Apply each table's options and join them, just as a run will."""
    place = Place("the draft")
    files = []
    keys = []
    for rated, own in zip(tables, options, strict=True):
        files.append(ReadFile(as_document(own, place), rated))
        key = own["columns"].get("id", ())
        if len(key) > 1:
            keys.append(tuple(key))
    problems = Problems()
    combined = combine(files, Map(place), replace(shape, keys=tuple(keys)), problems)
    problems.stop_if_any()
    return combined.rated
