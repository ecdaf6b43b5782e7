"""Workbooks in the older Excel format and in LibreOffice's.

In workbooks/, one invented workbook is saved by LibreOffice 7.4 in both formats, and
another by xlwt, which cannot calculate.
"""

import io
import struct
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COLUMN_JUDGE, ROOT, run, write, write_spec

from judgecal.core.errors import Mistake, Problems
from judgecal.files.cells import NOT_CALCULATED
from judgecal.files.formats import read_table

SAVED = ROOT / "tests/workbooks"
XLS = (SAVED / "libreoffice.xls").read_bytes()
ODS = (SAVED / "libreoffice.ods").read_bytes()
XLWT = (SAVED / "xlwt.xls").read_bytes()
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "draw")
)


def read(name, content, sheet=None):
    problems = Problems()
    table = read_table(Path(write(name, content)), problems, sheet=sheet)
    problems.stop_if_any()
    return table


def column(table, name):
    return [row.cells[name] for row in table.rows]


def cell(text="", attributes='office:value-type="string"', times=1):
    content = f"<text:p>{text}</text:p>" if text else ""
    return (
        f'<table:table-cell {attributes} table:number-columns-repeated="{times}">'
        f"{content}</table:table-cell>"
    )


def row(*cells, times=1):
    opening = f'<table:table-row table:number-rows-repeated="{times}">'
    return f"{opening}{''.join(cells)}</table:table-row>"


def packed(xml):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", xml)
    return content.getvalue()


def ods(*rows, sheets=1, start=""):
    header = row(cell("id"), cell("human"))
    tables = "".join(
        f'<table:table table:name="S{number}">{header}{"".join(rows)}</table:table>'
        for number in range(sheets)
    )
    return packed(f"{start}<office:body {NAMESPACES}>{tables}</office:body>")


@pytest.mark.parametrize("name", ["libreoffice.xls", "libreoffice.ods"])
def test_a_saved_workbook_is_read_as_its_sheet_shows(name):
    content = (SAVED / name).read_bytes()
    table = read(name, content)
    assert (table.sheet, table.place.line) == ("Items", 3)
    assert [item.place.line for item in table.rows] == [4, 5, 6, 7, 8]
    assert column(table, "id") == ["1", "2", "3", "004", "5"]
    assert column(table, "question")[:3] == ["Where is Łódź?"] * 2 + ["Same?"]
    assert column(table, "answer")[0].startswith("In  Poland.\n\nReally")
    assert column(table, "answer")[1:4] == ["  In Peru.", "Same?", "link"]
    assert column(table, "human") == ["pass", "fail", "pass", "fail", "fail"]
    assert column(table, "day")[:3] == ["2026-03-01", "2026-03-02 09:30:00", "09:30:00"]
    assert column(table, "share")[:3] == ["0.75", "1", "0.333333333333333"]
    assert column(table, "extra")[:4] == ["#DIV/0!", "#N/A", "", "#NAME?"]
    assert column(table, "extra")[4] in ("#VALUE!", "#ERROR!")
    assert column(read(name, content, sheet="old"), "id") == ["9"]


def test_long_texts_are_read_whole_from_an_xls():
    answers = column(read("a.xls", XLWT), "answer")
    assert answers == ["a" * 9000, "é" * 5000 + "Ж" * 5000, "Short"]


def test_an_xls_formula_that_was_never_calculated_stops_the_run():
    write("specs/a.xls", XLWT)
    write_spec("a.xls", COLUMN_JUDGE)
    outcome = run()
    assert outcome.code == 2
    assert "row 3" in outcome.output
    assert "no saved result" in outcome.output


FORMULA = 'table:formula="of:=A1"'
ZERO = 'office:value-type="float" office:value="0"'
DRAWING = "<draw:frame><text:p>Look!</text:p></draw:frame>"


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (cell("#DIV/0!", f"{FORMULA} {ZERO}"), "#DIV/0!"),
        (cell("#WERT!", f"{FORMULA} {ZERO}"), "#ERROR!"),
        (cell("0.00", f"{FORMULA} {ZERO}"), "0"),
        (cell("", FORMULA), NOT_CALCULATED),
        (
            cell("WAHR", 'office:value-type="boolean" office:boolean-value="true"'),
            "true",
        ),
        (cell("no type", ""), "no type"),
        (cell("a<text:tab/>b<text:line-break/><text:span>c</text:span>"), "a\tb\nc"),
        (cell("\"&lt;&amp;amp;'"), "\"<&amp;'"),
        (cell("pass").replace("<text:p>", DRAWING + "<text:p>"), "pass"),
    ],
)
def test_an_ods_cell_gives_its_own_value(xml, text):
    assert column(read("a.ods", ods(row(cell("7"), xml))), "human") == [text]


def test_formatted_blanks_in_an_ods_count_for_nothing():
    blanks = cell(times=16_000) + cell(times=380)
    content = ods(
        row(blanks, times=3),
        row(cell("7"), cell("pass"), blanks, times=2),
        *[row(blanks)] * 5000,
        row(blanks, times=1_040_000),
    )
    assert [item.place.line for item in read("a.ods", content).rows] == [5, 6]


PAST_A_LIMIT = {
    "1,000,000 rows": ods(row(cell("1"), times=1_048_575)),
    "column XFD and row 2,001": ods(row(cell("1", times=16_384), times=2000)),
    "column B and row 900,000,002": ods(row(times=900_000_000), row(cell("1"))),
    "together": ods(row(times=999_999), row(cell(times=9), cell("1")), sheets=3),
    "500 MB": ods(row(cell("x" * 10_000), times=60_000)),
    "unpacked": ods(row(cell('<text:s text:c="9000000000"/>'))),
}


@pytest.mark.parametrize("phrase", PAST_A_LIMIT)
def test_a_small_ods_that_repeats_past_a_limit_is_refused(phrase):
    with pytest.raises(Mistake, match=phrase):
        read("a.ods", PAST_A_LIMIT[phrase])


@pytest.mark.parametrize(
    ("limit", "most", "phrase"),
    [("SHEET_CELLS", 63, "column H and row 8"), ("SHEET_CELLS", 70, "together")],
)
def test_an_xls_is_held_to_the_limit_on_cells(monkeypatch, limit, most, phrase):
    monkeypatch.setattr(f"judgecal.core.limits.{limit}", most)
    with pytest.raises(Mistake, match=phrase):
        read("a.xls", XLS)


def with_record(content, kind, length, start):
    """A workbook in which the first record of a type and length starts otherwise."""
    at = content.index(struct.pack("<HH", kind, length)) + 4
    return content[:at] + start + content[at + len(start) :]


def test_a_shared_text_counts_once_for_each_cell_that_shows_it(monkeypatch):
    monkeypatch.setattr("judgecal.core.limits.TABLE_BYTES", len(XLWT))
    read("a.xls", XLWT)
    cell_start = struct.pack("<HH", 0x00FD, 10)
    content = bytearray(XLWT)
    at = 0
    while (at := content.find(cell_start, at + 1)) > 0:
        content[at + 10 : at + 14] = struct.pack("<I", 4)  # the text of 9,000 letters
    with pytest.raises(Mistake, match="unpacked"):
        read("a.xls", bytes(content))


DAMAGED = {
    "cut.xls": XLWT[: len(XLWT) // 2],
    "huge-sheet.xls": with_record(XLWT, 0x0200, 14, struct.pack("<II", 0, 2**32 - 1)),
    "backward-sheet.xls": with_record(XLWT, 0x0200, 14, struct.pack("<II", 9, 2)),
    "far-cell.xls": with_record(XLWT, 0x00FD, 10, struct.pack("<HH", 200, 65_535)),
    "empty.xls": b"",
    "unclosed.ods": packed(f'<table:table {NAMESPACES} table:name="A">{row()}'),
    "entities.ods": ods(row(cell("&a;")), start='<!DOCTYPE x [<!ENTITY a "b">]>'),
    "nested.ods": ods(row(cell("1")), row(cell("<table:table/>"))),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_workbook_is_refused(name):
    with pytest.raises(Mistake, match="not a workbook that can be read"):
        read(name, DAMAGED[name])


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("\ufeff\n<html><table><tr><td>id", "ends in .xls. It is a web page"),
        ('<?xml version="1.0"?><Workbook>', "save it as .xlsx"),
        ("id,human\n1,pass\n", "Rename it to end in .csv"),
        ("\ufeffid\thuman\n".encode("utf-16-le"), "plain text"),
    ],
)
def test_text_that_is_named_like_a_workbook_is_called_what_it_is(content, phrase):
    with pytest.raises(Mistake, match=phrase):
        read("export.xls", content)


def test_a_workbook_with_the_ending_of_another_format_is_read():
    book = openpyxl.Workbook()
    book.active.append(["id", "human"])
    book.active.append([1, "pass"])
    book.save("new.xlsx")
    assert len(read("a.xls", Path("new.xlsx").read_bytes()).rows) == 1
    assert len(read("a.xlsx", XLS).rows) == len(read("a.xls", ODS).rows) == 5


@given(st.dictionaries(st.integers(8, len(XLS) - 1), st.integers(0, 255), max_size=8))
def test_an_xls_with_changed_bytes_is_read_or_refused(changes):
    content = bytearray(XLS)
    for position, byte in changes.items():
        content[position] = byte
    with suppress(Mistake):
        read("a.xls", bytes(content))
