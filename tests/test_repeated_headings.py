"""Files in which several columns have one heading."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COLUMN_JUDGE, run, value, write, write_spec

from judgecal.core.errors import Mistake, Problems
from judgecal.files.formats import read_table

NOTES = "id,answer,human,judge,Notes,notes\n1,Yes,pass,pass,a,b\n2,No,fail,pass,,c\n"


def read(text):
    write("items.csv", text)
    problems = Problems()
    table = read_table(Path("items.csv"), problems)
    problems.stop_if_any()
    return table


def test_columns_that_differ_are_told_apart_by_number():
    table = read(NOTES)
    assert list(table.columns.values())[4:] == ["Notes (column 5)", "notes (column 6)"]
    assert table.repeated == {"notes"}
    assert list(table.rows[0].cells.values())[4:] == ["a", "b"]


def test_a_spec_can_name_a_numbered_column():
    write(
        "specs/items.csv", "id,answer,judge,ok,ok\n1,A,pass,no,yes\n2,B,fail,yes,no\n"
    )
    write_spec("items.csv", COLUMN_JUDGE, columns={"human": "ok (column 5)"})
    run()
    assert value("kappa") == 1


@pytest.mark.parametrize("name", ["notes", "answer", "human"])
def test_columns_with_the_same_cells_are_one(name):
    table = read(
        f"{name},id,{name.upper()},judge\npass,1,pass ,fail\nfail,2,fail,fail\n"
    )
    assert list(table.columns.items()) == [(name, name), ("id", "id"), ("judge",) * 2]
    assert table.rows[1].cells == {name: "fail", "id": "2", "judge": "fail"}
    assert not table.repeated


@pytest.mark.parametrize("name", ["human", "context", "split", "conversation"])
def test_a_heading_that_is_needed_may_not_stand_over_different_cells(name):
    with pytest.raises(Mistake, match=rf"called '{name}' \(columns 2 and 4\)"):
        read(f"id,{name},judge,{name}\n1,a,pass,a\n2,b,fail,\n")


def test_a_stray_quote_is_still_found_beside_merged_columns():
    rows = [f"{n},{n},Text {n},pass,fail" for n in range(8)]
    rows[3] = '3,3,"Text,pass,fail'
    rows[5] = '5,5,Text",pass,fail'
    with pytest.raises(Mistake, match="look like rows of their own"):
        read("\n".join(["ref,ref,answer,human,judge", *rows]))


@given(
    st.lists(st.sampled_from(["x", "X", "", "column 6", "x (column 7)"]), max_size=5)
)
def test_no_cell_is_lost_whatever_the_headings(headings):
    cells = [f"cell {n}" for n in range(len(headings) + 5)]
    table = read(
        ",".join(["id", "case", "answer", "judge", *headings, "human"])
        + "\n"
        + ",".join(cells)
    )
    assert list(table.rows[0].cells.values()) == cells
    assert list(table.rows[0].cells) == list(table.columns)
    assert table.repeated.isdisjoint(table.columns)
