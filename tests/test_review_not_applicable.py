"""Marking an item "does not apply" in `judgecal review`."""

import json

import pytest
from support import COLUMN_JUDGE, items_for, report, result, run, table, write_spec
from test_review import Page, labels, rows, unlabelled

from judgecal.core.labels import NOT_APPLICABLE
from judgecal.core.structure import Numeral, StructuredCell, structure_of
from judgecal.store.review_actions import Details

WRONG_LABEL = "label was wrong"


def test_a_marked_item_is_saved_counted_and_not_offered_again():
    write_spec(table(10, 0, 0, 10) + unlabelled(2), COLUMN_JUDGE)
    page = Page()
    marked = page.save("N/A")
    assert rows()[-1]["label"] == NOT_APPLICABLE
    reopened = Page()
    assert (reopened.view["left"], reopened.item != marked) == (1, True)
    run()
    about = report()["criteria"][0]
    assert (about["used"], about["not_applicable"], about["unlabelled"]) == (20, 1, 1)

    page.undo()
    assert page.item == marked
    assert marked not in labels()


def test_a_second_opinion_can_fail_a_marked_item():
    write_spec(items_for(("N/A", "pass")), COLUMN_JUDGE)
    Page("second opinion").save("fail")
    run()
    assert result()["metrics"]["fails_caught"]["of"] == 1


def test_disagreements_about_it_go_both_ways_and_can_be_corrected():
    extra = items_for(*[("pass", "pass")] * 20, ("N/A", "fail"), ("pass", "N/A"))[20:]
    write_spec(table(10, 0, 0, 10) + extra, COLUMN_JUDGE)
    page = Page("disagreements")
    assert page.view["dispute"]["human"] == NOT_APPLICABLE
    page.save("fail", bucket=WRONG_LABEL)
    assert page.view["dispute"]["judge"] == NOT_APPLICABLE
    page.save(NOT_APPLICABLE, bucket=WRONG_LABEL)
    run()
    about = report()["criteria"][0]
    assert (about["used"], about["not_applicable"], about["corrected"]) == (21, 1, 2)
    assert result()["disagreements"] == []


@pytest.mark.xfail(reason="the doubt about corrected labels does not see these yet")
def test_marking_the_judges_mistakes_afterwards_confirms_nothing():
    write_spec(table(60, 15, 0, 60), COLUMN_JUDGE)
    Page("disagreements").save_all(NOT_APPLICABLE, bucket=WRONG_LABEL)
    run()
    assert (result()["ready"], result()["certainty"]) == (True, "provisional")
    assert result()["doubts"] == ["corrected labels"]


def test_a_new_label_for_an_edited_item_that_was_marked_counts():
    items = table(10, 0, 0, 10)
    items[0]["human"] = "N/A"
    write_spec(items, COLUMN_JUDGE)
    run()
    items[0] |= {"answer": "Now it mentions a refund.", "human": "pass"}
    write_spec(items, COLUMN_JUDGE)
    run()
    assert result()["n"] == 20


def test_saved_rows_keep_their_numbers_and_lists():
    chunks = StructuredCell.of(["a", "b"], text="a\nb")
    cell = Details({"total": Numeral("25"), "context": chunks, "id": "7"}).as_cell()
    fields = Details.parse(cell).fields
    assert [structure_of(text) for text in fields.values()] == [25, ["a", "b"], "7"]
    assert json.loads(Details({"id": "7"}).as_cell()) == {"id": "7"}
