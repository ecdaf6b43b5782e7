"""Marking an item "does not apply" in `judgecal review`."""

import json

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


def test_a_label_can_be_corrected_to_it_and_marked_items_are_no_disagreements():
    extra = items_for(*[("pass", "pass")] * 20, ("N/A", "fail"), ("pass", "N/A"))[20:]
    write_spec(table(10, 0, 0, 10) + extra, COLUMN_JUDGE)
    page = Page("disagreements")
    assert page.view["left"] == 1
    assert page.view["dispute"]["judge"] == NOT_APPLICABLE
    page.save(NOT_APPLICABLE, bucket=WRONG_LABEL)
    run()
    about = report()["criteria"][0]
    assert (about["used"], about["not_applicable"], about["corrected"]) == (20, 2, 1)
    assert result()["disagreements"] == []
    page.undo()
    assert page.view["dispute"]["human"] == "pass"


def test_ignored_words_are_no_labels_and_their_rows_are_counted():
    items = table(10, 0, 0, 10) + items_for(*[(" Unsure", "pass")] * 23)[20:]
    for item in items:
        item["ann"] = item["bob"] = item.pop("human")
    items[-1]["bob"] = "fail"
    write_spec(items, COLUMN_JUDGE, humans=["ann", "bob"], ignore=["unsure"])
    assert "23 rows read: 21 used, 2 ignored." in run().text
    assert result()["metrics"]["fails_caught"]["of"] == 11
    assert Page().view["left"] == 2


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
