"""Reads each file that the spec lists under `items`."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake, Problems
from judgecal.dataset.exported import import_files, importer_for
from judgecal.dataset.panels import HUMAN, RatedTable
from judgecal.dataset.renaming import columns_named_in
from judgecal.files.formats import check_has_rows, read_table
from judgecal.files.located import Map, Seq

FILE_OPTIONS = {"file", "sheet", "rows", "format", "columns", "only", "repeated_ids"}


class ReadFile(NamedTuple):
    """A file, or the files of one export, before any of its options is applied."""

    entry: Map  # its options
    rated: RatedTable
    paths: Sequence[Path] = ()
    left_out: int = 0
    labels_saw_verdicts: bool = False


def entries_in(document: Map) -> list[Map]:
    """The files under `items`, each in the long form: `{file: NAME, ...}`."""
    items = document["items"]
    if not isinstance(items, Seq):
        items = [items]
    entries = []
    for entry in items:
        if isinstance(entry, Map):
            entries.append(entry)
        else:
            long_form = Map(document.place_of("items"))
            long_form["file"] = entry
            entries.append(long_form)
    return entries


def read_entries(
    document: Map, *, folder: Path, wanted: Collection[str], problems: Problems
) -> list[ReadFile]:
    """Read each file. Those with the same `format` are one export, read together."""
    entries = entries_in(document)
    says_what_to_read = "columns" in document or "humans" in document
    files = []
    formats = set()
    for entry in entries:
        if "format" not in entry:
            file = _read_plain(entry, folder=folder, wanted=wanted, problems=problems)
            if not says_what_to_read and len(entries) == 1:
                _refuse_unread_export(file)
            files.append(file)
        elif entry["format"] not in formats:
            tool = entry["format"]
            formats.add(tool)
            same = [other for other in entries if other.get("format") == tool]
            files.append(_read_export(same, folder=folder, problems=problems))
    return files


def _path_of(entry: Map, folder: Path) -> Path:
    name: str = entry.get("file", "")
    return folder / name.strip().replace("\\", "/")


def _read_plain(
    entry: Map, *, folder: Path, wanted: Collection[str], problems: Problems
) -> ReadFile:
    path = _path_of(entry, folder)
    wanted = {*wanted, *columns_named_in(entry)}
    try:
        table = read_table(
            path,
            problems,
            wanted=wanted,
            sheet=entry.get("sheet"),
            rows=entry.get("rows"),
            named_at=entry.place_of("file"),
        )
    except Mistake:
        _refuse_export(path, entry)
        raise
    check_has_rows(table, problems)
    return ReadFile(entry, RatedTable(table, panels={}), paths=[path])


def _refuse_unread_export(file: ReadFile) -> None:
    """Say that a file is an export, rather than that it has no labels."""
    has_labels = any(name.startswith(HUMAN) for name in file.rated.table.columns)
    if not has_labels and "columns" not in file.entry:
        _refuse_export(file.paths[0], file.entry)


def _refuse_export(path: Path, entry: Map) -> None:
    if importer := importer_for(path):
        raise Mistake.at(
            entry.place_of("file"),
            f"{path.name} is an export of {importer.title}. To read it, write: items:"
            f" {{file: {entry['file']}, format: {importer.name}}}",
        )


def _read_export(
    entries: Sequence[Map], *, folder: Path, problems: Problems
) -> ReadFile:
    options = Map(entries[0].place)
    for entry in entries:
        options.update(entry)
        options.lines.update(entry.lines)
    for key in options.keys() & {"sheet", "rows"}:
        problems.add(
            options.place_of(key),
            f"'{key}' does not go with 'format', which finds the items. Remove it.",
        )

    places = {_path_of(entry, folder): entry.place_of("file") for entry in entries}
    imported = import_files(options["format"], places, problems)
    return ReadFile(
        options,
        imported.rated,
        paths=list(places),
        labels_saw_verdicts=imported.labels_saw_verdicts,
    )
