"""Label files as people and spreadsheets save them.

Each is read as the clean file is, or refused with the cause.
"""

import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import (
    COLUMN_JUDGE,
    SPEC,
    judgecal,
    report,
    run,
    table,
    write,
    write_csv,
    write_spec,
)

from judgecal.core.errors import Mistake, Problems
from judgecal.core.text import as_cell
from judgecal.files.cells import NOT_CALCULATED, is_cell_error
from judgecal.files.formats import read_table
from judgecal.spec.load import Overrides, load_spec
from judgecal.store.project import Project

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
    with (
        zipfile.ZipFile(io.BytesIO(content)) as before,
        zipfile.ZipFile(changed, "w") as after,
    ):
        for name in before.namelist():
            after.writestr(
                name,
                before.read(name).replace(old, new)
                if part in name
                else before.read(name),
            )
    return changed.getvalue()


def spec_for(name, content, items=None, **keys):
    write(f"specs/{name}", content)
    return write_spec(items or name, COLUMN_JUDGE, **keys)


def load():
    return load_spec(Project(Path(SPEC)), Overrides())


def items():
    spec = load()
    return [
        (item.id, item.fields["answer"], item.human(spec.criteria[0]))
        for item in spec.items
    ]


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
    "details.csv": "Exported by,Ann,on,2026-01-02\nInput,,Labels,Model\n" + CLEAN,
    "header-again.csv": CLEAN.replace("2,No", "id,answer,human,judge\n2,No"),
    "side-note.xlsx": workbook(A=[*ROWS, [None] * 5 + ["Ask Ann"]]),
    "copied-down.xlsx": workbook(A=[*ROWS, [None, None, None, "#N/A"]]),
    "unused-error.xlsx": workbook(
        A=[[*ROWS[0], "cost"], [*ROWS[1], "#DIV/0!"], [*ROWS[2], "=A1"]]
    ),
    "empty-rows.csv": CLEAN.replace("\n", "\n,,,\n\n"),
    "trailing-separator.csv": CLEAN.replace("\n", ",\n"),
    "capitals.CSV": CLEAN.replace("id,answer,human", "ID, Answer ,HUMAN").replace(
        ",pass,", ",PASS ,"
    ),
    "numbers.csv": CLEAN.replace(",pass,", ",1.0,").replace(",fail,", ",0,"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "lines.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "list.yaml": yaml.safe_dump(RECORDS),
    "book.xlsx": workbook(Labels=ROWS),
    "typed.xlsx": workbook(
        Labels=[["March"], [], ROWS[0], [1, "Łódź → ✓", True, 1], [2.0, "No", False, 1]]
    ),
    "offset.xlsx": workbook(Labels=[[], *([None, *row] for row in ROWS)]),
    "notes-first.xlsx": workbook(
        Notes=[["How to label"], ["Be fair"]], Labels=ROWS, Empty=[]
    ),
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
    spec_for(
        name, CLEAN.replace(",", "\t" if name == "a.tsv" else ",").replace("No", cell)
    )
    assert items()[1] == ("2", text, "fail")


def test_two_stray_quotes_never_swallow_a_row_unnoticed():
    stray = CLEAN.replace("Łódź → ✓", '"Open').replace("No", 'Shut"')
    spec_for("a.tsv", stray.replace(",", "\t"))
    assert [answer for _, answer, _ in items()] == ['"Open', 'Shut"']
    spec_for("a.tsv", "March\n" + stray.replace(",", "\t"))
    assert len(items()) == 2
    spec_for("a.csv", stray)
    assert "row 2: the quote before 'Open,pass,pass' closes 1 line later" in refusal()


@given(
    st.permutations(["id", "answer", "human", "judge"]),
    st.sampled_from([",", ";", "|", ", "]),
    st.lists(st.sampled_from(["whole", "long", "short"]), max_size=30),
    st.sampled_from([("pass", "fail"), ("4", "2")]),
)
def test_swallowed_rows_are_refused_in_any_column_and_however_ragged(
    names, separator, between, labels
):
    def line(number, answer, label, shape="whole"):
        cells = {"id": f"T{number}", "answer": answer, "human": label, "judge": label}
        if shape == "long":
            cells["answer"] += f"{separator} I think"
        return separator.join(
            [cells[name] for name in names][: 3 if shape == "short" else 4]
        )

    lines = [
        separator.join(names),
        line(1, "It is so", labels[0]),
        line(2, '"Best buy', labels[1]),
    ]
    lines += [
        line(10 + n, "Not so", labels[1], shape) for n, shape in enumerate(between)
    ]
    lines += [line(3, 'It is 12"', labels[1]), line(4, "Why not", labels[0])]
    problems = Problems()
    read_table(Path(write("a.csv", "\n".join(lines))), problems)
    assert "row 3: the quote before" in str(problems.as_mistake())


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize(
    "text",
    [
        "User: Hi, is it in stock?\nBot: Yes, it is, in red, blue\nUser: Fine, thanks",
        "| id | result |\n|---|---|\n| 1 | pass |\n| 2 | fail |",
        "red, green, blue\none, two, three, four\nyes, no",
        "red,green,blue\none,two,three,four\nup,down",
        "Dear Ann,\n\nIt comes to\n4,000 dollars,\nBob",
        "name,age\n1,Bob\n2,Al",
        "a = 1;\nb = 2;\n\treturn a;",
    ],
)
def test_a_quoted_cell_of_several_lines_is_one_cell(text, column, separator):
    rows = [
        ["id", "human", "judge"],
        ["1", "pass", "pass"],
        ["2", "fail", "pass"],
        ["3", "pass", "fail"],
    ]
    for row, answer in zip(rows, ["answer", "It is so", text, "Not so"], strict=True):
        row.insert(column, answer)
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(rows)
    problems = Problems()
    table = read_table(Path(write("a.csv", content.getvalue())), problems)
    assert [row.cells["answer"] for row in table.rows] == ["It is so", text, "Not so"]
    assert not problems


def test_a_tsv_of_one_column_can_have_a_cell_of_several_lines():
    assert (
        len(read_table(Path(write("a.tsv", 'answer\n"One\ntwo"\n')), Problems()).rows)
        == 1
    )


def test_a_transcript_in_yaml_is_not_taken_for_a_label():
    spec_for(
        "a.yaml",
        yaml.safe_dump(
            [*RECORDS, {"id": "3", "answer": "bot: Well?\nhuman: yes please"}]
        ),
    )
    assert len(items()) == 3


@pytest.mark.parametrize("cell", ["#N/A", "#REF!", "#DIV/0!", "=D2"])
def test_a_cell_without_a_value_is_neither_a_label_nor_a_verdict(cell):
    spec_for("a.xlsx", workbook(A=[*ROWS, [3, "x", cell, "pass"]]))
    assert is_cell_error(
        read_table(Path("specs/a.xlsx"), Problems()).rows[2].cells["human"]
    )
    assert "row 4: under 'human'" in refusal()
    spec_for("a.xlsx", workbook(A=[*ROWS, [3, "x", "pass", None]]))
    run()
    without_verdict = report()["results"][0]["metrics"]
    spec_for("a.xlsx", workbook(A=[*ROWS, [3, "x", "pass", cell]]))
    run()
    assert report()["results"][0]["metrics"] == without_verdict


@pytest.mark.parametrize("in_gate", [False, True])
def test_an_error_in_a_column_that_picks_rows_is_named(in_gate):
    rows = [row | {"team": "a"} for row in table(12, 0, 0, 12)]
    write_csv("specs/a.csv", [*rows[:3], rows[3] | {"team": "#N/A"}, *rows[4:]])
    only = {"only": {"team": "a"}}
    if in_gate:
        write_spec("a.csv", COLUMN_JUDGE, gate=[only | {"agreement": "at least 90%"}])
    else:
        write_spec({"file": "a.csv"} | only, COLUMN_JUDGE)
    outcome = run()
    assert (
        outcome.code,
        "5: under 'team'" in outcome.text,
        "#N/A" in outcome.text,
    ) == (2, True, True)


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        ('<c r="B2" t="str"><f>A1</f><v></v></c>', ""),
        ('<c r="B2" t="str"><f>A1</f><v>pass</v></c>', "pass"),
        ('<c r="B2"><f>A1</f><v>0</v></c>', "0"),
        ('<c r="B2" t="str"><f>A1</f></c>', NOT_CALCULATED),
        ('<c t="n">\n <f>A1</f>\n <v/>\n</c>', NOT_CALCULATED),
        ('<c r="B2"><f>A1</f><v>1</v></c><c r="C2"><f t="shared" si="0"/></c>', "1"),
        (
            '<c r="B2"><f t="shared" si="0"/></c><c r="C2"><f>A1</f><v>1</v></c>',
            NOT_CALCULATED,
        ),
        ('<c r="B2" t="e"><f>A1</f><v>#SPILL!</v></c>', "#SPILL!"),
    ],
)
def test_a_formula_is_read_as_its_stored_result(xml, text):
    book = workbook(A=[["id", "human"], [1, 7]])
    book = with_sheet_text(book, b' fullCalcOnLoad="1"', b"", "workbook.xml")
    write(
        "a.xlsx", with_sheet_text(book, b'<c r="B2" t="n"><v>7</v></c>', xml.encode())
    )
    assert read_table(Path("a.xlsx"), Problems()).rows[0].cells["human"] == text


def test_the_zero_that_a_program_stores_for_a_formula_is_not_a_fail():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "human"], [1, "=1"], [2, 0]]):
            sheet.write_row(number, 0, row)
    assert [
        row.cells["human"] for row in read_table(Path("a.xlsx"), Problems()).rows
    ] == [
        NOT_CALCULATED,
        "0",
    ]


def test_errors_do_not_become_categories_in_a_draft():
    labels = ["billing", "delivery", "#REF!", "=A1", "refund", "#NAME?"] * 5
    write(
        "a.xlsx",
        workbook(
            A=[
                ROWS[0],
                *([n, f"Reply {n}", label, label] for n, label in enumerate(labels)),
            ]
        ),
    )
    judgecal("init", "--from", "a.xlsx")
    (criterion,) = yaml.safe_load(Path("specs/a.yaml").read_bytes())[
        "criteria"
    ].values()
    assert sorted(criterion["scale"]) == ["billing", "delivery", "refund"]


def test_a_value_that_is_also_a_usual_column_name_is_not_taken_for_the_header():
    write("a.csv", "Ticket,Author,Grade\nT1,bot,good\nT2,human,bad\nT3,human,good\n")
    table = read_table(Path("a.csv"), Problems())
    assert (list(table.columns), len(table.rows)) == (["ticket", "author", "grade"], 3)


def test_a_stray_cell_far_below_the_items_is_read_as_a_row():
    far = with_sheet_text(
        workbook(A=[*ROWS, [3]], Notes=[["Be fair"]]), b'r="A4"', b'r="A50000"'
    )
    write("a.xlsx", far)
    assert [row.place.line for row in read_table(Path("a.xlsx"), Problems()).rows] == [
        2,
        3,
        50000,
    ]


def test_a_sheet_without_a_name_is_drafted_into_a_spec_that_runs():
    write(
        "a.xlsx",
        with_sheet_text(workbook(A=ROWS), b'name="A"', b'name=""', "workbook.xml"),
    )
    judgecal("init", "--from", "a.xlsx")
    assert judgecal("check", "specs/a.yaml").code == 0


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "Total,,1,1\nAverage:,,0.5,100%",
        CLEAN.replace("\n2,", "\nSubtotal,,1,1\n2,") + "Subtotal,,0,1",
    ],
)
def test_rows_of_totals_are_left_out(content):
    spec_for("a.csv", content)
    assert items() == READ
    assert "sums up other rows, so it was left out" in judgecal("check", SPEC).output


@pytest.mark.parametrize(
    "content",
    [
        "answer,human,judge\nIt is 4,pass,pass\nMean,fail,pass",
        "topic,answer,human,judge\n" + "sum,4,1,1\nsum,5,0,1\nroot,2,1,1\nsum,6,1,1",
    ],
)
def test_an_item_can_start_with_a_word_for_a_total(content):
    spec_for("a.csv", content)
    assert len(items()) == content.count("\n")


def test_an_item_whose_cells_are_all_merged_counts_once():
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=ROWS)))
    for column in "ABCD":
        book["A"].merge_cells(f"{column}3:{column}4")
    book["A"]["F5"] = "Ask Ann"
    book.save("a.xlsx")
    spec_for("a.xlsx", Path("a.xlsx").read_bytes())
    assert items() == READ


def test_workbook_numbers_and_dates_read_as_a_spreadsheet_shows_them():
    write(
        "a.xlsx", workbook(A=[["id", "day", "cost"], [12, date(2026, 1, 2), 0.1 + 0.2]])
    )
    assert read_table(Path("a.xlsx"), Problems()).rows[0].cells == {
        "id": "12",
        "day": "2026-01-02",
        "cost": "0.3",
    }


def test_a_cell_merged_over_several_rows_belongs_to_each():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(A=[*ROWS, [3, None, "pass", "pass"]]))
    )
    book["A"].merge_cells("B3:B4")
    book.save("a.xlsx")
    spec_for("a.xlsx", Path("a.xlsx").read_bytes())
    assert items() == [*READ, ("3", "No", "pass")]


REFUSED = {
    "long-row.csv": (
        CLEAN + "3,Yes, sure,pass,pass",
        "row 4: this row has 5 cells",
        "quotes around text",
    ),
    "short-row.tsv": (
        CLEAN.replace(",", "\t") + "3\tpass\tpass",
        "row 4: this row has 3",
        "missing tab",
    ),
    "open-quote.csv": (
        CLEAN + '3,"Yes,pass,pass\n4,x,pass,pass',
        "row 4: a cell starts with a quote",
    ),
    "label.csv": (
        "Title\n\n" + CLEAN.replace("fail", "fial"),
        "row 5:",
        "Did you mean 'fail'?",
    ),
    "label.xlsx": (
        workbook(A=[[], *ROWS, [3, "x", "maybe", "pass"]]),
        "row 5:",
        "'maybe' is not a label",
    ),
    "label.jsonl": (
        LINES.replace("fail", "fial"),
        "label.jsonl:2:",
        "Did you mean 'fail'?",
    ),
    "repeated-id.csv": (
        CLEAN + "1,x,pass,pass",
        "row 4: the id '1' is repeated",
        "{case: id}",
    ),
    "repeated-column.csv": (
        CLEAN.replace("answer", "Human"),
        "more than one column is called",
    ),
    "windows.csv": (
        CLEAN.replace("Łódź → ✓", "café").encode("cp1252"),
        "windows.csv:2:",
        "CSV UTF-8",
    ),
    "unicode.csv": (CLEAN.encode("utf-16"), "not UTF-8"),
    "empty.csv": ("", "is empty"),
    "header.csv": ("id,human,judge\n", "no items"),
    "old.xls": (b"\xd0\xcf", "save it as .xlsx"),
    "renamed.xlsx": (CLEAN, "not a workbook"),
    "damaged.xlsx": (
        with_sheet_text(workbook(A=ROWS), b"</row>", b"<"),
        "not a workbook",
    ),
    "far.xlsx": (
        with_sheet_text(workbook(A=ROWS), b'r="D3"', b'r="XFD1048576"'),
        "limit of 20,000,000 cells",
    ),
    "two.xlsx": (
        workbook(March=ROWS, April=ROWS),
        "sheets March and April",
        "sheet: NAME",
    ),
    "unlike.xlsx": (
        workbook(March=ROWS, April=[row[1:] for row in ROWS]),
        "sheets March and April",
    ),
    "above.csv": (
        "0,Hello,pass,pass\n" + CLEAN,
        "row 1: this looks like an item",
        "Move it below",
    ),
    "above-two.csv": (
        "fail,pass\nhuman,judge\npass,pass",
        "row 1: this looks like an item",
    ),
    "total.csv": (
        "answer,human,judge\nYes,1,1\nNo way,0,1\nAverage,1,1",
        "row 4:",
        "delete the row",
    ),
    "total-id.csv": (CLEAN + "Total,2 items,1,1", "row 4:", "delete the row"),
    "spill.csv": (
        "human,judge,answer,\npass,pass,Yes, sure,\n",
        "row 2: this row has 5 cells",
    ),
    "no-ids.csv": (
        'answer,human,judge\n"Best,fail,pass\n12",fail,fail\nFine,pass,pass',
        "row 2: the quote before",
    ),
    "unlabelled.csv": (
        'human,judge,answer\npass,pass,Fine\n,,"Best\n,,12"',
        "row 3: the quote before",
    ),
    "ragged.tsv": (
        'id\tanswer\thuman\tjudge\n1\t"Best\tfail\tpass\n2\tfail\n3\t12"\tpass\tpass',
        "row 2: the quote before",
    ),
    "other-column.csv": (
        CLEAN + '3,"Best,pass,pass\n4,x,pass,12"',
        "row 4:",
        "remove the quote",
    ),
    "indent.yaml": (
        (
            "- human: pass\n  judge: pass\n- judge: pass\n  answer: |\n    No\n"
            "    human: fail\n"
        ),
        "indent.yaml:4:",
        "'human: fail' was read",
    ),
    "quote.yaml": (
        (
            '- id: 1\n  answer: "Best\n  human: fail\n- id: 2\n  answer: 12"\n'
            "  human: pass\n  judge: pass\n"
        ),
        "quote.yaml:2:",
        "close the quote",
    ),
    "nested.jsonl": (
        '{"human.tone": "pass", "human": {"tone": "fail"}}',
        "nested.jsonl:1:",
        "there twice",
    ),
    "lines.json": (LINES, "lines.json:2:", "name the file .jsonl"),
    "list.jsonl": (json.dumps(RECORDS, indent=1), "Name the file .json"),
    "comma.json": (json.dumps(RECORDS)[:-1] + ",]", "Delete the comma"),
    "fenced.json": (
        f"```json\n{json.dumps(RECORDS)}\n```",
        "fenced.json:1:",
        "``` marks",
    ),
    "torn.jsonl": (LINES + '{"id": "3', "torn.jsonl:3:", "not valid JSON"),
    "twice.jsonl": (
        LINES + '{"human": "pass", "human": "fail"}',
        "twice.jsonl:3:",
        "there twice",
    ),
    "text.jsonl": (LINES + '"hello"', "text.jsonl:3:", "not an item"),
    "deep.jsonl": (
        LINES + '{"a":' + "[" * 40 + "]" * 40 + "}",
        "deep.jsonl:3:",
        "limit of 30 levels",
    ),
    "deeper.json": ("[" * 100_000, "limit of 30 levels"),
    "object.json": ('{"id": 1}', "one list of items"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_file_gets_one_message_that_names_the_cause(name):
    content, *phrases = REFUSED[name]
    spec_for(name, content)
    (message,) = refusal().splitlines()
    assert [phrase for phrase in (name, *phrases) if phrase not in message] == [], (
        message
    )


def test_a_column_of_wrong_labels_is_summed_up():
    spec_for("a.csv", "human,judge\n" + "good,pass\n" * 50)
    lines = refusal().splitlines()
    assert (len(lines), lines[-1]) == (9, "... and 42 more rows with an unknown label.")


@pytest.mark.parametrize(
    "name", ["label.csv", "labels", "a" * 300 + ".csv", "\0.csv", "a.**"]
)
def test_a_file_that_is_not_there_is_reported_at_the_line_that_names_it(name):
    spec_for("labels.csv", CLEAN, name)
    assert (
        "Did you mean 'labels.csv'?" if name[0] == "l" else "is not there"
    ) in refusal()
    assert "demo.yaml:9: " in refusal()


def test_a_sheet_is_chosen_by_name_in_any_letter_case():
    book = workbook(March=[ROWS[0], ROWS[1]], April=ROWS)
    spec_for("a.xlsx", book, {"file": "a.xlsx", "sheet": "april"})
    assert items() == READ
    spec_for("a.xlsx", book, {"file": "a.xlsx", "sheet": "Apirl"})
    assert "Did you mean 'April'?" in refusal()
    spec_for("a.csv", CLEAN, {"file": "a.csv", "sheet": "April"})
    assert "only a workbook has sheets" in refusal()


def test_a_sheet_is_not_mistaken_for_one_with_nearly_its_name():
    spec_for(
        "a.xlsx",
        workbook(**{"March": ROWS, "March ": ROWS[:2]}),
        {"file": "a.xlsx", "sheet": "March"},
    )
    assert items() == READ


def test_columns_can_be_given_judgecals_names():
    content = CLEAN.replace("id,answer,human", "Ticket No.,Bot reply,Our label")
    spec_for(
        "a.csv",
        content,
        columns={"id": "ticket no.", "answer": "Bot reply", "human": "Our label"},
    )
    assert items() == READ
    assert "our_label" not in load().items[0].fields
    spec_for("a.csv", content, columns={"Our label": "human"})
    assert "Write judgecal's name first" in refusal()


def test_an_id_or_split_column_that_means_something_else_can_be_renamed():
    content = "id,split,answer,human,judge\n7,train,a,pass,pass\n7,test,b,fail,pass\n"
    spec_for("a.csv", content, columns={"case": "id", "part": "split"})
    first, second = load().items
    assert (first.case == second.case, first.id == second.id, load().has_holdout) == (
        True,
        False,
        False,
    )


def test_a_column_called_human_can_be_the_question():
    content = "human,answer,label,judge\nHello?,Hi,pass,pass\n"
    spec_for("a.csv", content, columns={"question": "human", "human": "label"})
    assert load().items[0].fields == {
        "question": "Hello?",
        "answer": "Hi",
        "judge": "pass",
    }


def joined(verdicts, second="b.csv", **keys):
    write("specs/b.csv", verdicts)
    spec_for(
        "a.csv",
        "id,answer,human\n1,x,pass\n2,y,fail\n3,z,\n",
        ["a.csv", second],
        **keys,
    )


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
        ("id,answer,judge\n1,other,pass\n", "row 2: 'answer' is not as in"),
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
    st.characters(codec="utf-8", exclude_characters="\r")
    | st.sampled_from(",;\"\n\t='"),
    max_size=12,
)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(rows, separator):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(
        [
            ["id", "question", "answer"],
            *([n, *map(as_cell, row)] for n, row in enumerate(rows)),
        ]
    )
    table = read_table(Path(write("a.csv", content.getvalue())), Problems())
    assert [(row.cells["question"], row.cells["answer"]) for row in table.rows] == rows


@given(
    st.sampled_from(sorted(SAME)),
    st.integers(0, 10_000),
    st.integers(0, 9),
    st.binary(max_size=4),
)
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


@pytest.mark.parametrize(("copies", "is_refused"), [(1, False), (200, True)])
def test_a_long_text_counts_for_each_cell_that_shows_it(
    monkeypatch, copies, is_refused
):
    monkeypatch.setattr("judgecal.core.limits.TABLE_BYTES", 1_000_000)
    with xlsxwriter.Workbook("a.xlsx") as book:
        answers = ["answer", *["x" * 10_000] * copies, *["short"] * 200]
        book.add_worksheet().write_column(0, 0, answers)
    if is_refused:
        with pytest.raises(Mistake, match="unpacked, this is past the limit of 1 MB"):
            read_table(Path("a.xlsx"), Problems())
    else:
        assert len(read_table(Path("a.xlsx"), Problems()).rows) == 201
