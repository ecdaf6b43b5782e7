"""Rows as a file that a spreadsheet opens cleanly, with no cell that could run as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from judgecal.text import as_cell

LONGEST_EXCEL_CELL = 32_767


def as_csv(rows: Iterable[Sequence[str]], separator: str) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(as_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows: Iterable[Sequence[str]]) -> bytes:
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
