"""The user's rows with verdicts added, in a file that a spreadsheet can safely open.

No cell of it is taken for a formula.
"""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.grades import PLAIN, Grades
from judgecal.core.text import as_cell, field_name
from judgecal.dataset.answers import WrittenTable
from judgecal.files.outputs import head

KINDS = ("csv", "xlsx")

_VERDICT_COLUMNS = ("verdict", "reason")
_NEEDS_A_PERSON = "needs a person"
_WARNING = "NOT READY: do not rely on this judge"

_LONGEST_EXCEL_CELL = 32_767
_COLUMN_WIDTH = 24
_WORKBOOK_HEAD_BYTES = 1_000_000
# Where a workbook holds its text: as judgecal writes it, and once it is saved again.
_WORKBOOK_TEXTS = {"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"}


class Sheet(NamedTuple):
    """A file of scored rows."""

    kind: str  # one of KINDS
    content: bytes


class _ScoredRows:
    """The header and each row, made anew on every pass so that none is kept."""

    def __init__(
        self, table: WrittenTable, grades: Sequence[Grades], *, ready: bool
    ) -> None:
        self._table = table
        self._grades = grades
        self._ready = ready

    def __iter__(self) -> Iterator[list[str]]:
        yield [*self._table.columns, *self._added_columns()]
        by_criterion = [graded.verdicts[PLAIN] for graded in self._grades]
        for index, cells in enumerate(self._table.rows):
            row = list(cells)
            needs_a_person = "no"
            for verdicts in by_criterion:
                verdict = verdicts[index]
                row += [verdict.label or "", verdict.reason]
                if not verdict.label:
                    needs_a_person = "yes"
            row.append(needs_a_person)
            if not self._ready:
                row.append(_WARNING)
            yield row

    def _added_columns(self) -> list[str]:
        """Names for the new columns, none of which the table already has."""
        added: list[str] = []
        if len(self._grades) > 1:
            for graded in self._grades:
                criterion = graded.criterion.name
                added += [f"{name}.{criterion}" for name in _VERDICT_COLUMNS]
        else:
            added += _VERDICT_COLUMNS
        added.append(_NEEDS_A_PERSON)
        if not self._ready:
            added.append("warning")

        taken = set(map(field_name, self._table.columns))
        while any(field_name(name) in taken for name in added):
            added = [f"judge {name}" for name in added]
        return added


def with_verdicts(
    table: WrittenTable, grades: Sequence[Grades], ready: bool, kind: str | None
) -> Sheet:
    """The scored rows, in a file of this kind, or by default of the table's own.

    They go into CSV regardless if a cell is too long for a workbook.
    """
    rows = _ScoredRows(table, grades, ready=ready)
    wants_workbook = kind == "xlsx" or (kind is None and table.is_workbook)
    if wants_workbook and _fits_a_workbook(rows):
        return Sheet("xlsx", _as_xlsx(rows))
    separator = ";" if table.separator == ";" else ","
    return Sheet("csv", _as_csv(rows, separator))


def _fits_a_workbook(rows: Iterable[Sequence[str]]) -> bool:
    return all(max(map(len, row)) <= _LONGEST_EXCEL_CELL for row in rows)


def _as_csv(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    """CSV, with the byte-order mark by which Excel knows UTF-8."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, "utf-8-sig", newline="", write_through=True) as text:
        writer = csv.writer(text, delimiter=separator)
        writer.writerows(map(as_cell, row) for row in rows)
        return content.getvalue()


def _as_xlsx(rows: Iterable[Sequence[str]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Scores")
        as_text = book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for row_number, row in enumerate(rows):
            if row_number == 0:
                sheet.set_column(0, len(row) - 1, _COLUMN_WIDTH, as_text)
            for column, cell in enumerate(row):
                sheet.write_string(row_number, column, cell)
    return content.getvalue()


def has_verdicts(path: Path) -> bool:
    """Whether this file has the columns that `with_verdicts` adds."""
    start = _start_of_workbook(path) if path.suffix == ".xlsx" else head(path)
    names = [*_VERDICT_COLUMNS, _NEEDS_A_PERSON]
    return all(name.encode() in start for name in names)


def _start_of_workbook(path: Path) -> bytes:
    """The first of a workbook's texts. Empty if the file is not a workbook."""
    start = b""
    try:
        with zipfile.ZipFile(path) as book:
            for name in _WORKBOOK_TEXTS.intersection(book.namelist()):
                with book.open(name) as part:
                    start += part.read(_WORKBOOK_HEAD_BYTES)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return b""
    return start
