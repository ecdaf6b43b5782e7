"""One column, or one option, is not taken for another."""

import pytest
import shapes
from shapes import draft, long_rows
from support import run, write_csv, write_spec

ITEMS = shapes.ratings()


@pytest.mark.parametrize("verdicts", ["judge.verdict", "judge"])
def test_two_verdicts_on_an_item_are_not_taken_for_two_reasons(verdicts):
    rows = long_rows(ITEMS, judge=verdicts)
    for number, row in enumerate(rows):
        row["judge.reason"] = f"reason {number}"
    judges = {"current": {"verdicts": verdicts, "reasons": "judge.reason"}}
    write_spec("a.csv", judges, columns={"rater": "annotator", "human": "label"})
    write_csv("specs/a.csv", rows)
    assert run().code in (0, 1)

    other = {"pass": "fail", "fail": "pass"}[rows[0][verdicts]]
    write_csv("specs/a.csv", [*rows, rows[0] | {verdicts: other}])
    outcome = run()
    assert outcome.code == 2
    assert f"another rating under '{verdicts}'" in outcome.text


def test_a_mistyped_column_is_reported_under_its_own_option():
    outcome = draft(shapes.a_file_for_each_week(ITEMS)[:1], "--disagrees", "wrnog")
    assert "--disagrees: there is no column called 'wrnog'" in outcome.text


def test_the_parts_of_an_id_are_not_listed_as_unused():
    rows = []
    for number, item in enumerate(ITEMS):
        suite, task = divmod(number, 6)
        label = item["labels"]["rater_1"]
        rows.append({"suite": suite, "task": task, "human": label, "judge": label})
    outcome = draft([write_csv("a.csv", rows)], "--id", "suite", "--id", "task")
    assert "Id: 'suite' and 'task'" in outcome.text
    assert "Not used" not in outcome.text
