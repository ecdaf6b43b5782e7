"""No figures from verdicts that are mostly unread, and cautions on too good a match."""

import json
import re
from pathlib import Path

import pytest
from standin import error
from support import (
    CASSETTE,
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    result,
    run,
    table,
    value,
    write_csv,
    write_spec,
)


def with_cells(cells, labels=("pass", "fail")):
    return items_for(*[(labels[n % 2], cell) for n, cell in enumerate(cells * 4)])


@pytest.mark.parametrize(
    ("cells", "scale", "words"),
    [
        (["0,85", "0.2", "1"], "pass/fail", "numbers from 0.2 to 0.85, such as '0,85'"),
        (["Score: 8", "Score: 3"], "pass/fail", "'pass_if: at least 6'"),
        (["1", "0", "1", "1.0", "0.5"], "pass/fail", "their 0s and 1s are not labels"),
        (["1", "1", "1", "2", "3"], "pass/fail", "their 0s and 1s are not labels"),
        (["1", "0", "1", "0.5"], "0-1", "'pass_if: at least 0.7'"),
        (["1", "1", "0.5"], "1-5", "'pass_if: at least 0.7'"),
        (["0.1", "0.9"], "0-10", "'pass_if: at least 0.7'"),
        (["7", "9.5", "4"], "1-5", "write 'scale: 1-10'"),
        (["Great", "Poor", "pass"], "pass/fail", "such as 'Great' and 'Poor'"),
        (["It is kind and to the point."], "pass/fail", "under 'reasons'"),
        (["", "", "", "ERROR", "ERROR", "pass"], "pass/fail", "8 of 12 cells"),
    ],
)
def test_the_mistake_says_what_a_column_holds_and_what_would_read_it(
    cells, scale, words
):
    labels = ("pass", "fail") if scale == "pass/fail" else re.findall(r"\d+", scale)
    write_spec(
        with_cells(cells, labels),
        COLUMN_JUDGE,
        scale,
        passing=[labels[-1]] if scale != "pass/fail" else None,
    )
    for outcome in (judgecal("check", SPEC), run()):
        assert outcome.code == 2
        assert "under 'judge'" in outcome.text
        assert words in outcome.text
        assert "kappa" not in outcome.text


@pytest.mark.parametrize(
    "cells",
    [
        ["", "", " ", "null", "NaN", "pass"],
        ["ERROR", "pass"],
        ["1", "0", "-1"],
        ["pass", "fail", "0.5"],
        ["N/A", "N/A", "pass"],
    ],
)
def test_blanks_and_a_minority_of_slips_still_get_figures(cells):
    write_spec(with_cells(cells), COLUMN_JUDGE)
    assert run().code == 1


@pytest.mark.parametrize(
    ("cells", "pass_if", "words"),
    [
        (["pass", "fail"], "find it", "remove 'pass_if'"),
        (["3/4", "5/7"], "find it", "out of different totals"),
        (["987", "1,250"], "find it", "thousands or decimals"),
        (["85%", "20%"], "at least 70", "'pass_if: at least 70%'"),
        (["85", "20"], "at least 70%", "without a percent sign"),
    ],
)
def test_scores_in_another_unit_are_refused(cells, pass_if, words):
    write_spec(with_cells(cells), {"c": {"verdicts": "judge", "pass_if": pass_if}})
    outcome = run()
    assert outcome.code == 2
    assert words in outcome.text


@pytest.mark.parametrize("held", ["0.4321", "secret4321"])
def test_no_sample_comes_from_the_holdout(held):
    items = [item | {"split": "holdout"} for item in with_cells([held] * 3)]
    items += [
        item | {"id": item["id"] + "d", "answer": item["id"], "split": "dev"}
        for item in with_cells(["pass"])
    ]
    write_spec(items, COLUMN_JUDGE)
    outcome = run()
    assert (outcome.code, "4321" in outcome.text) == (2, False)
    assert "12 of 16 cells" in outcome.text


def test_new_answers_whose_column_is_on_another_scale_are_not_scored():
    write_spec(table(15, 0, 1, 15), COLUMN_JUDGE)
    run()
    rows = [{"answer": f"New {n}", "judge": cell} for n, cell in enumerate([1, 1, 0.4])]
    outcome = judgecal("score", SPEC, write_csv("new.csv", rows))
    assert (outcome.code, "'0.4'" in outcome.text) == (2, True)


def test_a_models_unread_numbers_stay_recorded_until_pass_if_reads_them(api):
    api.script = lambda request: re.findall(r"\[say:([^\]]*)\]", request.prompt)[-1]
    judge = {"prompt": "From 0 to 1: {{ answer }}", "reply": "one word"}
    items = with_cells(["0.9", "0.2"] * 3)
    write_spec(items, {"m": judge}, trials=1)
    outcome = run()
    assert (outcome.code, CASSETTE.exists()) == (2, True)
    assert "24 of 24 replies by 'm'" in outcome.text
    assert "with no new call" in outcome.text
    write_spec(items, {"m": judge | {"pass_if": "find it"}}, trials=1)
    assert (run("--offline").code, value("kappa"), len(api.requests)) == (0, 1, 24)


@pytest.mark.parametrize(
    ("items", "warned"),
    [
        (table(20, 0, 0, 20), True),
        (table(20, 1, 0, 20), False),
        (table(6, 0, 0, 6), False),
    ],
)
def test_perfect_agreement_on_many_items_draws_a_warning(items, warned):
    write_spec(items, COLUMN_JUDGE)
    printed = run().text
    pages = [Path(f"reports/demo.{kind}").read_text("utf-8") for kind in ("md", "html")]
    for text in (printed, *pages):
        assert ("may be the same thing" in text) == warned
    assert ("same_as_labels" in result()) == warned


def test_a_model_that_is_always_right_draws_none(api):
    write_spec(table(12, 0, 0, 12), trials=1)
    assert "same thing" not in run().text


@pytest.mark.parametrize(
    ("size", "confirmed", "code"), [(100, "no", 0), (15, "no", 0), (100, "yes", 1)]
)
def test_labels_given_beside_the_verdict_confirm_nothing(size, confirmed, code):
    items = table(size, 0, 1, size)
    for item in items:
        item["ok"] = "yes" if item.pop("human") == item["judge"] else "no"
    gate = {"kappa": "at least 0.8", "confirmed": confirmed}
    write_spec(items, COLUMN_JUDGE, gate=gate, columns={"agrees": "ok"})
    outcome = run()
    assert (outcome.code, result()["doubts"]) == (code, ["people saw the verdicts"])
    assert result()["certainty"] != "confirmed"
    assert "only said whether they agree" in outcome.text
    assert "without seeing the judge's verdict" in outcome.text


def test_scores_under_way_or_stopped_say_that_the_judge_is_not_ready(api):
    write_spec(table(10, 4, 0, 10), trials=1)
    run()
    summaries = []

    def look_and_refuse(_):
        summaries.append(Path("reports/demo.scores.json").read_bytes())
        return error(401, "No.", "authentication_error")

    api.script = look_and_refuse
    answers = write_csv("new.csv", [{"answer": "New"}])
    assert judgecal("score", SPEC, answers, "--anyway").code == 3
    summaries.append(Path("reports/demo.scores.json").read_bytes())
    for scores in map(json.loads, (summaries[0], summaries[-1])):
        assert scores["unfinished"]
        assert scores["calibration"]["ready"] is False
        assert "NOT READY" in scores["untrusted"][0]
