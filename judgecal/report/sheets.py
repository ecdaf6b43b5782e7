"""The user's rows with verdicts added, as a file in which a spreadsheet finds no formula."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.grades import PLAIN, Grades
from judgecal.core.text import as_cell, field_name
from judgecal.dataset.answers import Written
from judgecal.files.outputs import head

KINDS = ("csv", "xlsx")
_LONGEST_EXCEL_CELL = 32_767
_NEEDS_A_PERSON = "needs a person"
_WORKBOOK_TEXTS = (
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
)  # as written, and once saved again
_WORKBOOK_HEAD = 1_000_000  # bytes


class Sheet(NamedTuple):
    kind: str
    content: bytes


def _rows(table: Written, grades: Sequence[Grades], ready: bool) -> Iterator[list[str]]:
    ends = [f".{found.criterion.name}" for found in grades] if len(grades) > 1 else [""]
    added = [
        *(name + end for end in ends for name in ("verdict", "reason")),
        _NEEDS_A_PERSON,
    ]
    added += [] if ready else ["warning"]
    while any(field_name(name) in map(field_name, table.columns) for name in added):
        added = [f"judge {name}" for name in added]
    yield [*table.columns, *added]
    for at, cells in enumerate(table.rows):
        verdicts = [found.verdicts[PLAIN][at] for found in grades]
        yield [
            *cells,
            *(
                text
                for verdict in verdicts
                for text in (verdict.label or "", verdict.reason)
            ),
            "no" if all(verdict.label for verdict in verdicts) else "yes",
            *([] if ready else ["NOT READY: do not rely on this judge"]),
        ]


def _as_csv(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, "utf-8-sig", newline="", write_through=True) as text:
        csv.writer(text, delimiter=separator).writerows(
            map(as_cell, row) for row in rows
        )
        return content.getvalue()


def _as_xlsx(rows: Iterable[Sequence[str]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet, text = book.add_worksheet("Scores"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if not number:
                sheet.set_column(0, len(row) - 1, 24, text)
            for column, cell in enumerate(row):
                sheet.write_string(number, column, cell)
    return content.getvalue()


def _start_of_workbook(path: Path) -> bytes:
    start = b""
    try:
        with zipfile.ZipFile(path) as book:
            for name in set(_WORKBOOK_TEXTS).intersection(book.namelist()):
                with book.open(name) as part:
                    start += part.read(_WORKBOOK_HEAD)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return b""
    return start


def has_verdicts(path: Path) -> bool:
    """Whether this file has the columns that `with_verdicts` adds."""
    start = _start_of_workbook(path) if path.suffix == ".xlsx" else head(path)
    return all(
        name.encode() in start for name in ("verdict", "reason", _NEEDS_A_PERSON)
    )


def with_verdicts(
    table: Written, grades: Sequence[Grades], ready: bool, kind: str | None
) -> Sheet:
    """A workbook for a workbook, unless a cell is too long for one; else CSV."""
    wants_workbook = kind == "xlsx" or (kind is None and table.is_workbook)
    if wants_workbook and all(
        max(map(len, row)) <= _LONGEST_EXCEL_CELL for row in _rows(table, grades, ready)
    ):
        return Sheet("xlsx", _as_xlsx(_rows(table, grades, ready)))
    return Sheet(
        "csv",
        _as_csv(_rows(table, grades, ready), ";" if table.separator == ";" else ","),
    )
