"""`judgecal score`, with scripted verdicts."""

import csv
import json
import subprocess
from pathlib import Path

import openpyxl
import pytest
from standin import as_told, error, verdict
from support import (
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    report,
    run,
    table,
    write_csv,
    write_spec,
)

from judgecal.core.errors import Problems
from judgecal.files.formats import read_table

GOOD = table(72, 4, 3, 21)
LOOSE = {"kappa": "0.7"}


def answers(*labels, **fields):
    rows = [
        {"id": f"n{n}", "answer": f"New {n} [say:{label}]", "judge": label, **fields}
        for n, label in enumerate(labels)
    ]
    return write_csv("new.csv", rows)


def score(*options, file="new.csv"):
    return judgecal("score", SPEC, file, *options)


def scores():
    return report("demo.scores")


def rows():
    with Path("reports/demo.scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def calibrated(api):
    write_spec(table(10, 0, 0, 14))
    assert run().code == 0
    api.requests.clear()
    answers(*["pass"] * 30, *["fail"] * 10)


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], [0.8, 0.734, 0.868]), (["--random-sample"], [0.7829, 0.726, 0.828])],
)
def test_the_pass_rate_is_corrected_and_never_shown_without_its_calibration(
    options, expected
):
    write_spec(GOOD, COLUMN_JUDGE, gate=LOOSE)
    answers(*["pass"] * 2400, *["fail"] * 600)
    outcome, found = score(*options), scores()["pass_rate"]
    assert (outcome.code, found["raw"]) == (0, 0.8)
    assert [found["value"], *found["interval"]] == pytest.approx(expected, abs=0.003)
    for text in (
        outcome.text,
        Path("reports/demo.scores.md").read_text(encoding="utf-8"),
    ):
        assert "Calibration of 'existing' on 100 labelled items" in text
    assert scores()["calibration"]["metrics"]["fails_caught"]["value"] == 0.84


@pytest.mark.parametrize(
    ("bar", "code", "said"),
    [
        ("70%", 0, "MET (confirmed)"),
        ("0.8", 0, "MET (provisional)"),
        ("85%", 1, "MISSED (uncertain)"),
    ],
)
def test_a_minimum_pass_rate_gates_the_answers(bar, code, said):
    write_spec(GOOD, COLUMN_JUDGE, gate=LOOSE)
    answers(*["pass"] * 2400, *["fail"] * 600)
    outcome = score("--min-pass-rate", bar)
    assert (outcome.code, scores()["passed"], said in outcome.text) == (
        code,
        not code,
        True,
    )


def test_answers_without_a_verdict_widen_the_interval_and_cannot_clear_the_bar():
    write_spec(GOOD, COLUMN_JUDGE, gate=LOOSE)
    answers(*["pass"] * 700, *["ERROR"] * 300)
    assert score("--min-pass-rate", "90%").code == 1
    assert scores()["pass_rate"]["interval"][0] < 0.7
    assert (rows()[-1]["verdict"], rows()[-1]["needs a person"]) == ("", "yes")


def test_a_judge_that_is_not_ready_spends_nothing_unless_told_and_then_every_output_says_so(  # noqa: E501
    api,
):
    write_spec(table(10, 4, 0, 10))
    run()
    answers("pass", "fail")
    refused = score()
    assert (refused.code, len(api.requests), scores()["pass_rate"]) == (1, 72, None)
    assert "--anyway" in refused.text
    forced = score("--anyway")
    assert (forced.code, scores()["ready"]) == (0, False)
    for text in (
        forced.text,
        Path("reports/demo.scores.md").read_text(encoding="utf-8"),
        rows()[0]["warning"],
    ):
        assert "NOT READY" in text


def test_a_judge_changed_since_its_calibration_is_not_used(api, calibrated):
    write_spec(table(10, 0, 0, 14), {"only": {"prompt": "Changed. {{ answer }}"}})
    outcome = score("--anyway")
    assert (outcome.code, api.requests) == (3, [])
    assert "not calibrated as it now stands" in outcome.text


def test_it_stops_asking_at_a_settled_majority(api, calibrated):
    api.script = lambda r: (
        verdict("fail") if "New 7 " in r.prompt and r.trial == 1 else as_told(r)
    )
    assert score().code == 0
    assert (len(api.requests), scores()["pass_rate"]["raw"]) == (2 * 40 + 1, 0.75)
    assert (score("--offline").code, scores()["calls"]["live"]) == (0, 0)


def test_production_answers_stay_out_of_git(calibrated):
    score()
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.run(
        ["git", "ls-files", "-o", "--exclude-standard"], capture_output=True, text=True
    ).stdout
    assert sorted(listed.split()) == [
        "cassettes/demo.history.jsonl",
        "cassettes/demo.yaml",
        "new.csv",
        SPEC,
    ]
    assert b"New 1" not in Path("cassettes/demo.yaml").read_bytes()


def test_budget_resume_and_batch_work_as_in_run(api, calibrated):
    assert (score("--budget", "0.01").code, api.requests) == (3, [])
    api.script = lambda request: (
        as_told(request) if len(api.requests) <= 30 else error(401, "Expired")
    )
    assert (score("--concurrency", "1").code, scores()["passed"]) == (3, False)
    api.script = as_told
    assert (score("--batch").code, scores()["calls"]["live"], len(api.batches)) == (
        0,
        50,
        1,
    )


def test_another_model_behind_the_name_is_caught_after_one_answer(api, calibrated):
    api.model = "repointed"
    outcome = score()
    assert (outcome.code, len(api.requests)) == (1, 2)
    assert "graded by repointed, but the calibration was of scripted" in outcome.text
    write_spec(table(10, 0, 0, 14), recalibrate={"model_changes": "no"})
    assert score().code == 0


def test_a_calibration_expires_when_the_author_says(api, monkeypatch):
    write_spec(table(10, 0, 0, 14), recalibrate={"after": "2 weeks"})
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.core.clock.now", lambda: "2020-01-01T00:00:00Z")
        run()
    answers("pass")
    outcome = score()
    assert (outcome.code, len(api.requests), "expires after 14" in outcome.text) == (
        1,
        72,
        True,
    )
    run("--fresh")
    assert score().code == 0


def test_unsure_and_split_answers_are_marked_for_a_person(api):
    write_spec(table(10, 0, 0, 14), unsure="ask a person")
    run()
    answers("pass", "unsure", "fail")
    api.script = lambda r: (
        verdict("pass") if "New 2" in r.prompt and r.trial == 3 else as_told(r)
    )
    assert "2 answers need a person" in score().text
    assert [(row["verdict"], row["needs a person"]) for row in rows()] == [
        ("pass", "no"),
        ("", "yes"),
        ("", "yes"),
    ]


def test_each_segment_has_its_own_corrected_rate():
    write_spec(
        [item | {"topic": "a"} for item in GOOD],
        COLUMN_JUDGE,
        gate=LOOSE,
        segments=["topic"],
    )
    write_csv(
        "new.csv",
        [
            {"topic": t, "judge": j}
            for t, j in [("A", "pass")] * 80
            + [("a ", "fail")] * 20
            + [("b", "pass"), ("b", "fail")] * 28
        ],
    )
    score()
    found = {
        s["value"]: (s["n"], s["pass_rate"]["value"])
        for s in scores()["results"][0]["segments"]
    }
    assert found == {"A": (100, pytest.approx(0.8)), "b": (56, pytest.approx(0.425))}


def test_a_range_gets_its_distribution():
    write_spec(items_for(*[(n, n) for n in "12345"] * 5), COLUMN_JUDGE, "1-5")
    answers("5", "5", "4", "1")
    assert score().code == 0
    assert [
        share["value"] for share in scores()["results"][0]["distribution"].values()
    ] == [
        0.25,
        0,
        0,
        0.25,
        0.5,
    ]
    assert "needs to know which labels pass" in score("--min-pass-rate", "50%").text


def test_pairs_get_a_win_rate_from_both_orders(api):
    def pair(n, winner):
        return {
            "id": f"p{n}",
            "answer_a": f"{n} {'good' * (winner == 'a')}",
            "answer_b": f"{n} {'good' * (winner == 'b')}.",
        }

    write_spec(
        [pair(n, "ab"[n % 2]) | {"human": "ab"[n % 2]} for n in range(24)],
        {"mine": {}},
        "pairwise",
    )
    api.script = lambda request: verdict(
        "b" if "good" in request.prompt.partition("<answer_b>")[2] else "a"
    )
    run()
    write_csv("new.csv", [pair(100 + n, winner) for n, winner in enumerate("aaab-")])
    assert score().code == 0
    assert scores()["results"][0]["win_rate"]["value"] == pytest.approx(3.5 / 5)


CELLS = ["=2+3", "+1 more", "@all", "-x", "-1", "007", "'=quoted", "Łódź → ✓\nline two"]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_users_rows_come_back_as_text_and_reimport_unchanged(kind):
    write_spec(GOOD, COLUMN_JUDGE, gate=LOOSE)
    Path("new.json").write_text(
        json.dumps(
            [{"My Text": cell, "verdict": "mine", "judge": "pass"} for cell in CELLS]
        ),
        encoding="utf-8",
    )
    score("--format", kind, file="new.json")
    path = Path(f"reports/demo.scores.{kind}")
    back = read_table(path, Problems())
    assert list(back.columns.values()) == [
        "My Text",
        "verdict",
        "judge",
        "judge verdict",
        "judge reason",
        "judge needs a person",
    ]
    assert [row.cells["my_text"] for row in back.rows] == CELLS
    if kind == "xlsx":
        assert {
            cell.data_type
            for row in openpyxl.load_workbook(path).active
            for cell in row
        } <= {
            "s",
            "inlineStr",
        }
    else:
        assert [row["My Text"] for row in rows()][:5] == [
            "'=2+3",
            "'+1 more",
            "'@all",
            "'-x",
            "-1",
        ]
    assert "written over this very file" in score(file=path).text


def test_rows_that_a_person_has_written_in_are_never_overwritten(calibrated):
    score()
    score("--format", "xlsx")
    assert not list(Path("reports").glob("*.csv"))
    score()
    edited = Path("reports/demo.scores.csv").read_bytes() + b"my own label"
    Path("reports/demo.scores.csv").write_bytes(edited)
    assert "demo.scores-1.csv" in score().text
    assert Path("reports/earlier/demo.scores-1.csv").read_bytes() == edited


def test_a_column_that_the_spec_renames_over_comes_back_as_it_was():
    write_spec(
        [item | {"ticket": item["id"]} for item in GOOD],
        COLUMN_JUDGE,
        gate=LOOSE,
        columns={"id": "ticket"},
    )
    answers("pass", ticket="t1")
    score()
    assert (rows()[0]["id"], rows()[0]["ticket"]) == ("n0", "t1")


def test_new_answers_take_their_fields_from_the_specs_cases(api):
    items = [item | {"case": "refund"} for item in table(10, 0, 0, 14)]
    write_spec(items, {"mine": {}}, cases={"refund": {"expected": "A date."}})
    run()
    answers("pass")
    assert "Add a 'case' column" in score().text
    answers("pass", case="Refund")
    assert (score().code, "A date." in api.requests[-1].prompt) == (0, True)


def test_a_file_that_lacks_what_the_judge_needs_is_a_mistake(api, calibrated):
    write_csv("new.csv", [{"id": "1", "text": "Hello"}])
    outcome = score()
    assert (outcome.code, api.requests) == (2, [])
    assert "new.csv, row 1: the judge needs 'answer'" in outcome.text


def test_another_files_rows_are_kept(calibrated):
    score()
    Path("new.csv").rename("more.csv")
    score(file="more.csv")
    assert [path.name for path in Path("reports/earlier").glob("*.csv")] == [
        "demo.scores-1.csv"
    ]


def test_a_mistake_replaces_an_earlier_pass(calibrated):
    score()
    write_csv("new.csv", [{"id": "1", "text": "Hello"}])
    assert (score().code, scores()["passed"]) == (2, False)


def test_a_judge_that_grades_nothing_is_no_success(api, calibrated):
    api.script = lambda request: "Sorry."
    outcome = score()
    assert (outcome.code, "Nothing was graded" in outcome.text) == (1, True)


def test_a_calibration_that_mixes_models_is_not_relied_on(api, calibrated):
    api.model = "repointed"
    write_spec(table(10, 0, 0, 15))
    run()
    outcome = score()
    assert (
        outcome.code,
        "mixes replies by repointed and scripted" in outcome.text,
    ) == (1, True)


def test_changing_a_bar_does_not_renew_a_calibration(monkeypatch):
    write_spec(GOOD, COLUMN_JUDGE, gate=LOOSE)
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.core.clock.now", lambda: "2020-01-01T00:00:00Z")
        run()
    write_spec(
        GOOD, COLUMN_JUDGE, gate={"kappa": "0.69"}, recalibrate={"after": "30 days"}
    )
    answers("pass")
    assert score().code == 1


def test_scoring_one_answer_afresh_does_not_void_the_rest(calibrated):
    score()
    write_csv("one.csv", [{"answer": "New 0 [say:pass]"}])
    score("--fresh", file="one.csv")
    assert score("--offline").code == 0


def test_pairs_left_to_people_are_not_ties():
    write_spec(
        items_for(*[("a", "a"), ("b", "b")] * 12),
        COLUMN_JUDGE,
        "pairwise",
        unsure="ask a person",
    )
    answers(*["a"] * 20, *["unsure"] * 80)
    score()
    found = scores()["results"][0]["win_rate"]
    assert (found["value"], found["interval"][0] < 0.2) == (1, True)
