"""One file of an export, read only as far as it is needed, and only once."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.dataset.importers.export_values import (
    EXPORT_AGAIN,
    Shape,
    decoded,
    read_as,
)
from judgecal.files.csvfile import csv_header, read_csv
from judgecal.files.located import TOO_DEEP
from judgecal.files.opening import check_file, read_text

Record = dict[str, Any]

_LINE_ENDINGS = (".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")


class ExportEntry(NamedTuple):
    """One record of a file, and where it stands."""

    record: Any
    place: Place

    def read_as(self, shape: type[Shape]) -> Shape:
        return read_as(self.record, shape, self.place)


class ExportFile:
    """A file that another tool wrote. Its numbers are read as numbers."""

    def __init__(self, path: Path, named_at: Place | None = None) -> None:
        check_file(path, limits.TABLE_BYTES, named_at)
        self.path = path
        self.place = Place(display_path(path))
        self.ending = path.suffix.casefold()
        self.is_table = self.ending in _TABLE_ENDINGS

    @cached_property
    def document(self) -> Any:
        """The value in a .json file, the lines of a .jsonl file, or a table's rows.

        A row has no key for an empty cell.
        """
        if self.ending == ".json":
            return decode_json(read_text(self.path), self.place)
        return [entry.record for entry in self._lines_or_rows]

    def entries(
        self, *envelopes: str, json_columns: Collection[str] = ()
    ) -> list[ExportEntry]:
        """The file's records, each with its line, its row or its number in the list.

        An API wraps each page of records: {"data": [...]}. `envelopes` are the keys
        under which to look for one. The file may hold one page or several.
        A table's `json_columns` are decoded.
        """
        if self.is_table:
            return [_with_decoded(row, json_columns) for row in self._lines_or_rows]
        if self.ending != ".json":
            return _within_limit(self._unwrapped_lines(envelopes))
        records = []
        for value in _as_list(self.document):
            records.extend(_unwrapped(value, envelopes))
        return self.numbered(records)

    def numbered(self, records: list[Any]) -> list[ExportEntry]:
        """The entries of a list that lies anywhere in a .json file."""
        entries = []
        for number, record in enumerate(records[: limits.ROWS + 1], start=1):
            place = Place(self.place.file, number, is_row=True)
            entries.append(ExportEntry(record, place))
        return _within_limit(entries)

    def first_record(self, *envelopes: str) -> Record:
        """Enough to recognise the file by, or {} if it is broken. It never raises.

        Only the start is read of a .jsonl file or a table, whose cells are left empty.
        """
        for record in _unwrapped(self._first_value, envelopes)[:1]:
            if isinstance(record, dict):
                return record
        return {}

    @cached_property
    def _first_value(self) -> Any:
        try:
            if self.ending == ".json":
                return next(iter(_as_list(self.document)), None)
            if self.ending in _LINE_ENDINGS:
                return decode_json(self.first_line, self.place)
            if self.is_table:
                return dict.fromkeys(csv_header(self.path), "")
        except (Mistake, OSError):
            return None
        return None

    @cached_property
    def first_line(self) -> str:
        with self.path.open(encoding="utf-8-sig", errors="replace") as lines:
            return next(filter(str.strip, lines), "")

    def _unwrapped_lines(self, envelopes: tuple[str, ...]) -> list[ExportEntry]:
        entries = []
        for line in self._lines_or_rows:
            for record in _unwrapped(line.record, envelopes):
                entries.append(ExportEntry(record, line.place))
        return entries

    @cached_property
    def _lines_or_rows(self) -> list[ExportEntry]:
        if self.ending in _LINE_ENDINGS:
            return _within_limit(self._lines())
        if self.is_table:
            return list(self._rows())
        raise Mistake.at(
            self.place,
            "an export's name ends in .json, .jsonl or .csv. Use the file as the tool"
            " wrote it.",
        )

    def _lines(self) -> Iterator[ExportEntry]:
        for number, line in enumerate(read_text(self.path).split("\n"), start=1):
            if line.strip():
                place = Place(self.place.file, number)
                yield ExportEntry(decode_json(line, place), place)

    def _rows(self) -> Iterator[ExportEntry]:
        problems = Problems()
        table = read_csv(self.path, wanted=(), problems=problems)
        problems.stop_if_any()
        for place, cells in table.rows:
            record = {table.columns[name]: text for name, text in cells.items() if text}
            yield ExportEntry(record, place)


def decode_json(text: str | bytes, place: Place) -> Any:
    """The value in a whole file, or in a single line if `place` names one."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Mistake.at(
            Place(place.file, place.line or error.lineno),
            f"this is not valid JSON at character {error.colno}. It may have been cut"
            f" short. {EXPORT_AGAIN} With one record a line, its name ends in .jsonl.",
        ) from None
    except ValueError:  # bytes that are no text, or a number of thousands of digits
        raise Mistake.at(place, f"this is not valid JSON. {EXPORT_AGAIN}") from None
    except RecursionError:
        raise Mistake.at(place, TOO_DEEP) from None


def _as_list(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    return [document]


def _unwrapped(value: Any, envelopes: tuple[str, ...]) -> list[Any]:
    """The records on a page, or else the value, which an id shows to be a record."""
    if isinstance(value, dict) and "id" not in value:
        for key in envelopes:
            if isinstance(value.get(key), list):
                return list(value[key])
    return [value]


def _with_decoded(row: ExportEntry, columns: Collection[str]) -> ExportEntry:
    record = dict(row.record)
    for name in record.keys() & columns:
        record[name] = decoded(record[name], row.place)
        if record[name] == "null":
            record[name] = None
    return ExportEntry(record, row.place)


def _within_limit(entries: Iterable[ExportEntry]) -> list[ExportEntry]:
    kept: list[ExportEntry] = []
    for entry in entries:
        if len(kept) == limits.ROWS:
            raise Mistake.at(
                entry.place,
                f"this is past the limit of {limits.ROWS:,} rows. Export fewer.",
            )
        kept.append(entry)
    return kept
