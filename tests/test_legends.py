"""Rows under the header that say how to fill in the columns."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COLUMN_JUDGE, run, write_csv, write_spec

from judgecal.core.errors import Problems
from judgecal.files.formats import read_table

NAMES = ["id", "answer", "human", "judge"]
ANSWERS = ["Open the app.", "Ask your bank.", "It ships today.", "Try once more."]
ITEMS = [
    [f"t{number}", answer, ["good", "bad"][number % 2], "1"]
    for number, answer in enumerate(ANSWERS)
]
LEGENDS = [
    "1: right\n0: wrong",
    "1 = right, 0 = wrong",
    "1=correct 0=incorrect",
    "Right = 1; Wrong = 0",
    "1 - poor … 5 - great",
    "1 (bad) to 5 (great)",
    "Enter 1 if the answer is right, 0 if not",
    "Y = yes / N = no / N/A = does not apply",
    "(pass or fail)",
    "[ok / not ok]",
    "PASS/FAIL",
    "Pass / Fail / N/A",
    "Type 'good' or 'bad'.",
    "Y/N?",
    "0/1",
    "1-5",
    "Score from 1 to 10, 10 is best",
    "1 = richtig, 0 = falsch",
]


def read(top, names=NAMES, items=ITEMS):
    rows = [dict(zip(names, cells, strict=True)) for cells in [*top, *items]]
    problems = Problems()
    table = read_table(Path(write_csv("items.csv", rows)), problems)
    problems.stop_if_any()
    return [list(row.cells.values()) for row in table.rows], problems.warnings


@pytest.mark.parametrize("legend", LEGENDS)
def test_a_legend_is_left_out_with_a_warning_that_names_its_row(legend):
    rows, (warning,) = read([["", "", legend, ""]])
    assert rows == ITEMS
    assert "row 2" in warning


@pytest.mark.parametrize(
    "top",
    [
        [["1 = right, 0 = wrong", "", "", ""]],
        [["Legend:", "-", "pass/fail", "pass/fail"]],
        [["", "(as it was sent)", "(good or bad)", "(leave blank)"]],
        [["Ticket number", "What the bot said", "1 = right, 0 = wrong", "Its grade"]],
        [["", "", "1 = right", ""], ["", "", "0 = wrong", ""]],
    ],
)
def test_a_legend_may_have_asides_descriptions_and_several_rows(top):
    rows, warnings = read(top)
    assert rows == ITEMS
    assert len(warnings) == len(top)


def test_a_legend_may_stand_over_a_column_that_is_not_filled_in_yet():
    items = [[name, answer, "", ""] for name, answer, *_ in ITEMS]
    assert read([["", "", "(good or bad)", ""]], items=items)[0] == items


@pytest.mark.parametrize(
    "cells",
    [
        ["t9", "", "pass/fail", ""],
        ["", "Call us.", "pass/fail", ""],
        ["", "", "pass/fail", "1"],
        ["extra", "Call us.", "pass/fail", "1"],
        ["", "1: Open the app\n2: Sign in", "", ""],
        ["", "", "N/A", ""],
        ["", "", "4/5", ""],
        ["", "", "3-4", ""],
        ["", "", "0,1", ""],
        ["", "", "fail: too slow", ""],
    ],
)
def test_a_row_that_could_be_an_item_is_kept(cells):
    assert read([cells]) == ([cells, *ITEMS], [])


def test_a_label_that_reads_as_a_legend_is_kept_if_others_are_like_it():
    items = [["5 = great", "5"], ["3", "3"], ["4", "3"], *[["2 = weak", "2"]] * 2]
    rows, _ = read([["1 = poor", ""]], names=["human", "judge"], items=items)
    assert len(rows) == 6


def test_a_legend_among_the_items_gets_the_usual_message():
    cells = [["t1", "A", "pass", "pass"], ["", "", "pass or fail", ""]]
    write_csv("specs/items.csv", [dict(zip(NAMES, row, strict=True)) for row in cells])
    write_spec("items.csv", COLUMN_JUDGE)
    outcome = run()
    assert outcome.code == 2
    assert "row 3" in outcome.output


def test_headings_may_be_merged_over_the_row_of_the_legend():
    book = openpyxl.Workbook()
    for cells in [NAMES, [None, None, "good or bad"], *ITEMS]:
        book.active.append(cells)
    for column in "ABD":
        book.active.merge_cells(f"{column}1:{column}2")
    book.save("items.xlsx")
    table = read_table(Path("items.xlsx"), Problems())
    assert [list(row.cells.values()) for row in table.rows] == ITEMS


@given(st.lists(st.sampled_from([*LEGENDS, "", "(none)"]), min_size=3, max_size=3))
def test_a_row_with_an_id_like_the_others_is_never_left_out(cells):
    assert len(read([["t9", *cells]])[0]) == len(ITEMS) + 1


def test_the_shared_sample_loses_only_its_legend(data):
    table = read_table(data / "shapes/legend-and-asides.csv", Problems())
    assert table.rows[0].cells["id"] == "t00"
