"""Label files as people and spreadsheets save them: read as the clean file is, or refused with the cause."""

import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import COLUMN_JUDGE, SPEC, judgecal, report, run, write, write_spec

from judgecal.errors import Mistake, Problems
from judgecal.project import Project
from judgecal.spec.load import Overrides, load_spec
from judgecal.spec.tables import read_table
from judgecal.text import as_cell

CLEAN = "id,answer,human,judge\n1,Łódź → ✓,pass,pass\n2,No,fail,pass\n"
ROWS = list(csv.reader(io.StringIO(CLEAN)))
RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
READ = [("1", "Łódź → ✓", "pass"), ("2", "No", "fail")]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def with_sheet_text(content, old, new, part="sheet1"):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(changed, "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new) if part in name else before.read(name))
    return changed.getvalue()


def spec_for(name, content, items=None, **keys):
    write(f"specs/{name}", content)
    return write_spec(items or name, COLUMN_JUDGE, **keys)


def load():
    return load_spec(Project(Path(SPEC)), Overrides())


def items():
    spec = load()
    return [(item.id, item.fields["answer"], item.human(spec.criteria[0])) for item in spec.items]


def refusal():
    outcome = judgecal("check", SPEC)
    assert outcome.code == 2, outcome.output
    return outcome.output


SAME = {
    "clean.csv": CLEAN,
    "byte-order-mark.csv": "\ufeff" + CLEAN,
    "semicolons-crlf.csv": CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "separator-line.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "title.csv": "Review of March,,,\n\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("\n", "\n,,,\n\n"),
    "trailing-separator.csv": CLEAN.replace("\n", ",\n"),
    "capitals.CSV": CLEAN.replace("id,answer,human", "ID, Answer ,HUMAN").replace(",pass,", ",PASS ,"),
    "numbers.csv": CLEAN.replace(",pass,", ",1.0,").replace(",fail,", ",0,"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lines.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "list.yaml": yaml.safe_dump(RECORDS),
    "book.xlsx": workbook(Labels=ROWS),
    "typed.xlsx": workbook(Labels=[["March"], [], ROWS[0], [1, "Łódź → ✓", True, 1], [2.0, "No", False, 1]]),
    "offset.xlsx": workbook(Labels=[[], *([None, *row] for row in ROWS)]),
    "notes-first.xlsx": workbook(Notes=[["How to label"], ["Be fair"]], Labels=ROWS, Empty=[]),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_reads_the_same_however_it_was_saved(name):
    spec_for(name, SAME[name])
    assert (items(), load().warnings) == (READ, ())


@pytest.mark.parametrize(
    ("name", "cell", "text"),
    [
        ("a.csv", '{"ok":true}', '{"ok":true}'),
        ("a.csv", '"\nStep one\nStep two"', "\nStep one\nStep two"),
        ("a.csv", "'=2+3", "=2+3"),
        ("a.tsv", '"Help" was sung in 1965', '"Help" was sung in 1965'),
        ("a.tsv", '"One\ntwo"', "One\ntwo"),
    ],
)
def test_a_cell_keeps_its_text(name, cell, text):
    spec_for(name, CLEAN.replace(",", "\t" if name == "a.tsv" else ",").replace("No", cell))
    assert items()[1] == ("2", text, "fail")


def test_two_stray_quotes_never_swallow_a_row_unnoticed():
    stray = CLEAN.replace("Łódź → ✓", '"Open').replace("No", 'Shut"')
    spec_for("a.tsv", stray.replace(",", "\t"))
    assert [answer for _, answer, _ in items()] == ['"Open', 'Shut"']
    spec_for("a.csv", stray)
    assert "row 2: a quote in this row closes on a later line" in judgecal("check", SPEC).output


def test_a_value_that_is_also_a_usual_column_name_is_not_taken_for_the_header():
    write("a.csv", "Ticket,Author,Grade\nT1,bot,good\nT2,human,bad\nT3,human,good\n")
    table = read_table(Path("a.csv"), Problems())
    assert (list(table.columns), len(table.rows)) == (["ticket", "author", "grade"], 3)


def test_items_above_the_header_are_pointed_out():
    spec_for("a.csv", "0,Hello,pass,pass\n" + CLEAN)
    assert "what stands above it (row 1)" in judgecal("check", SPEC).output


def test_a_stray_cell_far_below_the_items_is_read_as_a_row():
    far = with_sheet_text(workbook(A=[*ROWS, [3]], Notes=[["Be fair"]]), b'r="A4"', b'r="A50000"')
    write("a.xlsx", far)
    assert [row.place.line for row in read_table(Path("a.xlsx"), Problems()).rows] == [2, 3, 50000]


def test_a_sheet_without_a_name_is_drafted_into_a_spec_that_runs():
    write("a.xlsx", with_sheet_text(workbook(A=ROWS), b'name="A"', b'name=""', "workbook.xml"))
    judgecal("init", "--from", "a.xlsx")
    assert judgecal("check", "specs/a.yaml").code == 0


def test_a_row_of_totals_is_pointed_out():
    spec_for("a.csv", CLEAN + "Total,,1,1\n")
    assert "row 4: 'Total' was read as an item" in judgecal("check", SPEC).output


def test_workbook_numbers_and_dates_read_as_a_spreadsheet_shows_them():
    write("a.xlsx", workbook(A=[["id", "day", "cost"], [12, date(2026, 1, 2), 0.1 + 0.2]]))
    assert read_table(Path("a.xlsx"), Problems()).rows[0].cells == {
        "id": "12",
        "day": "2026-01-02",
        "cost": "0.3",
    }


def test_a_cell_merged_over_several_rows_belongs_to_each():
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=[*ROWS, [3, None, "pass", "pass"]])))
    book["A"].merge_cells("B3:B4")
    book.save("a.xlsx")
    spec_for("a.xlsx", Path("a.xlsx").read_bytes())
    assert items() == [*READ, ("3", "No", "pass")]


REFUSED = {
    "long-row.csv": (CLEAN + "3,Yes, sure,pass,pass", "row 4: this row has 5 cells", "quotes around text"),
    "short-row.tsv": (CLEAN.replace(",", "\t") + "3\tpass\tpass", "row 4: this row has 3", "missing tab"),
    "open-quote.csv": (CLEAN + '3,"Yes,pass,pass\n4,x,pass,pass', "row 4: a cell starts with a quote"),
    "label.csv": ("Title\n\n" + CLEAN.replace("fail", "fial"), "row 5:", "Did you mean 'fail'?"),
    "label.xlsx": (workbook(A=[[], *ROWS, [3, "x", "maybe", "pass"]]), "row 5:", "'maybe' is not a label"),
    "label.jsonl": (LINES.replace("fail", "fial"), "label.jsonl:2:", "Did you mean 'fail'?"),
    "repeated-id.csv": (CLEAN + "1,x,pass,pass", "row 4: the id '1' is repeated", "{case: id}"),
    "repeated-column.csv": (CLEAN.replace("answer", "Human"), "more than one column is called"),
    "windows.csv": (CLEAN.replace("Łódź → ✓", "café").encode("cp1252"), "windows.csv:2:", "CSV UTF-8"),
    "unicode.csv": (CLEAN.encode("utf-16"), "not UTF-8"),
    "empty.csv": ("", "is empty"),
    "header.csv": ("id,human,judge\n", "no items"),
    "old.xls": (b"\xd0\xcf", "Save this as"),
    "renamed.xlsx": (CLEAN, "not a workbook"),
    "damaged.xlsx": (with_sheet_text(workbook(A=ROWS), b"</row>", b"<"), "not a workbook"),
    "far.xlsx": (
        with_sheet_text(workbook(A=ROWS), b'r="D3"', b'r="XFD1048576"'),
        "limit of 20,000,000 cells",
    ),
    "two.xlsx": (workbook(March=ROWS, April=ROWS), "sheets March and April", "sheet: NAME"),
    "lines.json": (LINES, "lines.json:2:", "name the file .jsonl"),
    "list.jsonl": (json.dumps(RECORDS, indent=1), "Name the file .json"),
    "comma.json": (json.dumps(RECORDS)[:-1] + ",]", "Delete the comma"),
    "fenced.json": (f"```json\n{json.dumps(RECORDS)}\n```", "fenced.json:1:", "``` marks"),
    "torn.jsonl": (LINES + '{"id": "3', "torn.jsonl:3:", "not valid JSON"),
    "twice.jsonl": (LINES + '{"human": "pass", "human": "fail"}', "twice.jsonl:3:", "there twice"),
    "text.jsonl": (LINES + '"hello"', "text.jsonl:3:", "not an item"),
    "deep.jsonl": (LINES + '{"a":' + "[" * 40 + "]" * 40 + "}", "deep.jsonl:3:", "limit of 30 levels"),
    "deeper.json": ("[" * 100_000, "limit of 30 levels"),
    "object.json": ('{"id": 1}', "one list of items"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_file_gets_one_message_that_names_the_cause(name):
    content, *phrases = REFUSED[name]
    spec_for(name, content)
    (message,) = refusal().splitlines()
    assert [phrase for phrase in (name, *phrases) if phrase not in message] == [], message


def test_a_column_of_wrong_labels_is_summed_up():
    spec_for("a.csv", "human,judge\n" + "good,pass\n" * 50)
    lines = refusal().splitlines()
    assert (len(lines), lines[-1]) == (9, "... and 42 more rows with an unknown label.")


@pytest.mark.parametrize("name", ["label.csv", "labels", "a" * 300 + ".csv", "\0.csv", "a.**"])
def test_a_file_that_is_not_there_is_reported_at_the_line_that_names_it(name):
    spec_for("labels.csv", CLEAN, name)
    assert ("Did you mean 'labels.csv'?" if name[0] == "l" else "is not there") in refusal()
    assert "demo.yaml:9: " in refusal()


def test_a_sheet_is_chosen_by_name_in_any_letter_case():
    book = workbook(March=[ROWS[0], ROWS[1]], April=ROWS)
    spec_for("a.xlsx", book, {"file": "a.xlsx", "sheet": "april"})
    assert items() == READ
    spec_for("a.xlsx", book, {"file": "a.xlsx", "sheet": "Apirl"})
    assert "Did you mean 'April'?" in refusal()
    spec_for("a.csv", CLEAN, {"file": "a.csv", "sheet": "April"})
    assert "only an Excel workbook has sheets" in refusal()


def test_a_sheet_of_labels_that_was_passed_over_is_named():
    spec_for("a.xlsx", workbook(March=ROWS, April=[row[1:] for row in ROWS]))
    assert "the sheet March was read, and not April" in judgecal("check", SPEC).output


def test_columns_can_be_given_judgecals_names():
    content = CLEAN.replace("id,answer,human", "Ticket No.,Bot reply,Our label")
    spec_for("a.csv", content, columns={"id": "ticket no.", "answer": "Bot reply", "human": "Our label"})
    assert items() == READ
    assert "our_label" not in load().items[0].fields
    spec_for("a.csv", content, columns={"Our label": "human"})
    assert "Write judgecal's name first" in refusal()


def test_an_id_or_split_column_that_means_something_else_can_be_renamed():
    content = "id,split,answer,human,judge\n7,train,a,pass,pass\n7,test,b,fail,pass\n"
    spec_for("a.csv", content, columns={"case": "id", "part": "split"})
    first, second = load().items
    assert (first.case == second.case, first.id == second.id, load().has_holdout) == (True, False, False)


def test_a_column_called_human_can_be_the_question():
    content = "human,answer,label,judge\nHello?,Hi,pass,pass\n"
    spec_for("a.csv", content, columns={"question": "human", "human": "label"})
    assert load().items[0].fields == {"question": "Hello?", "answer": "Hi", "judge": "pass"}


def joined(verdicts, second="b.csv", **keys):
    write("specs/b.csv", verdicts)
    spec_for("a.csv", "id,answer,human\n1,x,pass\n2,y,fail\n3,z,\n", ["a.csv", second], **keys)


def test_files_are_joined_on_id_and_every_row_is_counted():
    joined(
        "ticket,judge,run\n2,fail,new\n1,pass,new\n1,fail,old\n9,pass,new\n",
        {"file": "b.csv", "columns": {"id": "ticket"}, "only": {"run": "new"}},
    )
    run()
    assert [(item.id, item.fields.get("judge")) for item in load().items] == [
        ("1", "pass"),
        ("2", "fail"),
        ("3", None),
        ("9", "pass"),
    ]
    assert report()["results"][0]["n"] == 2
    assert (load().rows.read, load().rows.left_out, load().rows.unmatched) == (5, 1, 2)


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        ("id,judge\nA,pass\n", "so nothing can be joined"),
        ("id,judge\n1,pass\n1,fail\n", "row 3: the id '1' is repeated"),
        ("id,judge\n1,pass\n,fail\n", "row 3: this row has no id"),
        ("ticket,judge\n1,pass\n", "files are joined on id"),
        ("id,answer,judge\n1,other,pass\n", "'answer' is 'other' here but 'x'"),
    ],
)
def test_a_join_that_cannot_be_trusted_is_refused(verdicts, words):
    joined(verdicts)
    (message,) = refusal().splitlines()
    assert words in message


def test_without_ids_sorting_the_sheet_or_changing_a_label_keeps_each_items_name():
    spec_for("a.csv", "answer,human,judge\nx,pass,pass\ny,fail,pass\ny,fail,fail\n")
    before = {name: answer for name, answer, _ in items()}
    spec_for("a.csv", "answer,human,judge\ny,fail,fail\nx,fail,fail\ny,fail,pass\n")
    assert {name: answer for name, answer, _ in items()} == before
    assert len(before) == 3


def test_rows_with_no_text_are_known_by_their_number():
    spec_for("a.csv", "human,judge\npass,pass\n\nfail,pass\n")
    assert [item.id for item in load().items] == ["row-2", "row-4"]


TEXT = st.text(
    st.characters(codec="utf-8", exclude_characters="\r") | st.sampled_from(",;\"\n\t='"), max_size=12
)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(rows, separator):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([["id", "question", "answer"], *([n, *map(as_cell, row)] for n, row in enumerate(rows))])
    table = read_table(Path(write("a.csv", content.getvalue())), Problems())
    assert [(row.cells["question"], row.cells["answer"]) for row in table.rows] == rows


@given(st.sampled_from(sorted(SAME)), st.integers(0, 10_000), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_gives_items_or_a_message_that_names_it(name, at, cut, junk):
    content = SAME[name].encode() if isinstance(SAME[name], str) else SAME[name]
    at %= len(content)
    write(name, content[:at] + junk + content[at + cut :])
    try:
        table = read_table(Path(name), Problems())
    except Mistake as mistake:
        assert name in str(mistake)
    else:
        assert all(row.cells.keys() <= table.columns.keys() for row in table.rows)
