"""The Python functions, against the scripted stand-in."""

import asyncio
import copy
import csv
import gc
import json
import os
import pickle
import random
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import support
import yaml
from hypothesis import given
from hypothesis import strategies as st
from standin import as_told, error, message, verdict
from support import CASSETTE, COLUMN_JUDGE, SPEC, table, write_csv, write_spec

import judgecal

GOOD = table(15, 0, 0, 15)
POOR = table(8, 7, 7, 8)
PASS = {"answer": "New [say:pass]"}
FAIL = {"answer": "New [say:fail]"}


def files():
    return {str(path) for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def calibrated(api):
    write_spec(GOOD)
    assert judgecal.run(SPEC).ready
    api.requests.clear()
    return api


def test_importing_loads_nothing_heavy_and_every_name_is_there():
    code = "import sys, judgecal; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert all(callable(getattr(judgecal, name)) for name in judgecal.__all__)
    assert not hasattr(judgecal, "compare_everything")
    assert Path(judgecal.__file__).with_name("py.typed").exists()


def test_run_records_replies_but_prints_nothing_and_writes_no_report(api, capfd):
    write_spec(GOOD)
    report = judgecal.run(SPEC)
    assert (report.ready, report.calls.live) == (True, 90)
    assert report.summary.startswith("READY (provisional).")
    assert capfd.readouterr() == ("", "")
    assert CASSETTE.exists()
    assert not Path("reports").exists()
    assert judgecal.run(Path(SPEC), offline=True).calls.replayed == 90


def test_a_result_is_the_json_report(calibrated):
    assert support.run().code == 0
    assert judgecal.run(SPEC).to_dict() == support.report()
    judgecal.run(SPEC, out="elsewhere")
    assert json.loads(Path("elsewhere/demo.json").read_bytes()) == support.report()


def test_a_judge_that_is_not_ready_is_a_false_result(api):
    write_spec(POOR)
    report = judgecal.run(SPEC)
    assert not report
    assert "NOT READY" in report.summary
    assert "NOT READY" in repr(report)


def test_a_failed_call_leaves_the_reports_of_the_command_alone(calibrated):
    support.run()
    before = support.report()
    with pytest.raises(judgecal.Unfinished, match="lacks 30 replies"):
        judgecal.run(SPEC, offline=True, trials=4)
    assert support.report() == before


def test_a_dict_is_the_same_spec_as_its_file(calibrated):
    document = yaml.safe_load(Path(SPEC).read_bytes())
    report = judgecal.run(document, name="specs/demo", offline=True)
    assert report.to_dict() == judgecal.run(SPEC).to_dict()


def test_a_dict_may_hold_numbers_switches_and_paths():
    rows = [{"id": n, "human": 1 + n % 5, "judge": 1 + n % 5} for n in range(60)]
    spec = {
        "title": "Help desk: tone",
        "criteria": {"tone": {"scale": "1-5", "passing": (4, 5), "levels": {1: "Bad"}}},
        "judges": COLUMN_JUDGE,
        "gate": {"weighted_kappa": 0.8, "confirmed": True},
        "items": Path(write_csv("rows.csv", rows)),
    }
    (check,) = judgecal.run(spec).results[0].gate
    assert (check.threshold, check.must_confirm, check.met) == (0.8, True, True)
    assert Path("cassettes/python-help-desk-tone.history.jsonl").exists()


def test_items_replace_those_of_the_spec():
    write_spec("not-there.csv", COLUMN_JUDGE)
    assert judgecal.run(SPEC, items=GOOD).ready
    assert judgecal.run(SPEC, items=iter(POOR), keep_labels=True).results[0].n == 30


def test_a_mistake_holds_each_problem_with_its_place():
    write_spec("not-there.csv", COLUMN_JUDGE)
    items = [*GOOD, {"id": "x", "answer": "Text", "human": "pas", "judge": "pass"}]
    with pytest.raises(judgecal.Mistake) as caught:
        judgecal.run(SPEC, items=items)
    (problem,) = caught.value.problems
    assert str(problem.place) == "items, row 31"
    assert "Did you mean 'pass'?" in problem.text


def test_a_mistake_in_a_dict_is_placed_by_its_keys():
    spec = {"criteria": {"tone": {"scael": "1-5"}}, "judges": COLUMN_JUDGE}
    with pytest.raises(judgecal.Mistake) as caught:
        judgecal.run(spec, items=[{"human": 1, "judge": 1}])
    (problem,) = caught.value.problems
    assert str(problem.place) == "spec['criteria']['tone']"
    assert "Did you mean 'scale'?" in problem.text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"trials": 0}, "'trials' must be from 1 to 25"),
        ({"budget": float("nan")}, "'budget' must be a number from 0 up"),
        ({"concurrency": 0}, "'concurrency' must be a number from 1 up"),
        ({"offline": True, "fresh": True}, "Use one or the other"),
        ({"name": "other"}, "'name' is for a spec that is a dict"),
        ({"budget": None}, "'budget' cannot be None"),
        ({"trials": "3"}, "'trials' cannot be '3'"),
        ({"trials": 2.5}, "'trials' cannot be 2.5"),
        ({"send_outside_files": "no"}, "'send_outside_files' cannot be 'no'"),
        ({"items": []}, "this list is empty"),
        ({"items": "labels.csv"}, "a list with a dict for each item"),
        ({"items": ["text"]}, "items, row 1: 'text' is not a dict"),
    ],
)
def test_a_bad_argument_is_explained(options, words):
    write_spec(GOOD, COLUMN_JUDGE)
    with pytest.raises(judgecal.Mistake, match=words):
        judgecal.run(SPEC, **options)


@pytest.mark.parametrize("function", [judgecal.run, judgecal.grader])
def test_a_misspelt_keyword_stops_before_any_call(api, function):
    write_spec(GOOD)
    with pytest.raises(TypeError, match="Did you mean 'offline'"):
        function(SPEC, ofline=True)
    assert api.requests == []


def test_a_dict_that_holds_itself_is_refused():
    spec = {"criteria": {}}
    spec["criteria"]["again"] = spec
    with pytest.raises(judgecal.Mistake, match="nested past the limit"):
        judgecal.run(spec)


def test_no_setting_of_the_process_changes(api):
    def settings():
        return (
            csv.field_size_limit(),
            gc.get_threshold(),
            resource.getrlimit(resource.RLIMIT_NOFILE),
            random.getstate(),
            dict(os.environ),
            Path.cwd(),
        )

    failures = iter([error(529, "Overloaded")])
    api.script = lambda request: next(failures, None) or as_told(request)
    write_csv("specs/items.csv", GOOD)
    write_spec("items.csv")
    before = settings()
    judgecal.run(SPEC)
    judgecal.score(SPEC, [PASS])
    with judgecal.grader(SPEC) as grader:
        grader.grade(FAIL)
    assert settings() == before


def test_the_plain_functions_work_in_a_thread_and_in_a_running_loop(api):
    write_spec(GOOD)

    async def in_a_loop():
        return judgecal.run(SPEC, fresh=True), judgecal.grader(SPEC).grade(PASS)

    with ThreadPoolExecutor() as pool:
        assert pool.submit(judgecal.run, SPEC).result().calls.live == 90
    report, grade = asyncio.run(in_a_loop())
    assert (report.calls.live, grade.passed) == (90, True)


def test_the_async_twins(api):
    write_spec(GOOD)

    async def everything():
        report = await judgecal.run_async(SPEC)
        scores = await judgecal.score_async(SPEC, [PASS, FAIL])
        grader = await judgecal.grader_async(SPEC)
        grades = await asyncio.gather(*map(grader.grade_async, [PASS, FAIL]))
        return report.ready, scores.pass_rate.raw, [grade.passed for grade in grades]

    assert asyncio.run(everything()) == (True, 0.5, [True, False])


def test_score_gives_a_grade_for_each_answer_in_order(calibrated):
    answers = [PASS, {"answer": "New [say:who knows]"}, FAIL, PASS]
    scores = judgecal.score(SPEC, answers, min_pass_rate=0.9)
    assert [grade.passed for grade in scores.grades] == [True, None, False, True]
    assert (scores.ready, scores.passed, bool(scores)) == (True, False, False)
    assert "Pass rate:" in scores.summary
    assert not Path("reports").exists()


def test_a_score_result_is_the_json_summary(calibrated):
    write_csv("new.csv", [PASS, FAIL])
    judgecal.score(SPEC, "new.csv")
    support.judgecal("score", SPEC, "new.csv")
    written = json.loads(Path("reports/demo.scores.json").read_bytes())
    assert judgecal.score(SPEC, "new.csv").to_dict() == written


def test_results_can_be_copied_and_sent_to_another_process(calibrated):
    report = judgecal.run(SPEC)
    scores = judgecal.score(SPEC, [PASS, FAIL])
    for duplicate in (
        copy.copy,
        copy.deepcopy,
        lambda x: pickle.loads(pickle.dumps(x)),
    ):
        assert duplicate(report).summary == report.summary
        assert duplicate(scores).grades == scores.grades
        assert duplicate(scores).to_dict() == scores.to_dict()


def test_a_list_of_answers_can_be_written_out(calibrated):
    scores = judgecal.score(SPEC, [PASS, FAIL], write_reports=True)
    rows = scores.files[0].read_text(encoding="utf-8-sig").splitlines()
    assert [row["verdict"] for row in csv.DictReader(rows)] == ["pass", "fail"]


def test_score_grades_nothing_with_a_judge_that_is_not_ready(api):
    write_spec(POOR)
    judgecal.run(SPEC)
    scores = judgecal.score(SPEC, [PASS])
    assert (scores.passed, scores.grades, scores.calls.live) == (False, [], 0)
    assert "NOT READY" in scores.untrusted[0]


def test_a_grader_refuses_a_judge_that_is_not_calibrated_or_not_ready(api):
    write_spec(POOR)
    with pytest.raises(judgecal.NotReady, match="not calibrated"):
        judgecal.grader(SPEC)
    assert api.requests == []
    judgecal.run(SPEC)
    with pytest.raises(judgecal.NotReady, match="is NOT READY"):
        judgecal.grader(SPEC)


def test_a_grader_refuses_a_prompt_that_was_edited_since(calibrated):
    write_spec(GOOD, {"only": {"prompt": "Other words: {{ answer }}"}})
    with pytest.raises(judgecal.NotReady, match="prompt for item i001 changed"):
        judgecal.grader(SPEC)


def test_a_grader_refuses_an_expired_calibration(api, monkeypatch):
    write_spec(GOOD, recalibrate={"after": "30 days"})
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.core.clock.now", lambda: "2020-01-01T00:00:00Z")
        judgecal.run(SPEC)
    with pytest.raises(judgecal.NotReady, match="expires after 30"):
        judgecal.grader(SPEC)


def test_a_grader_stops_paying_when_another_model_answers(calibrated):
    grader = judgecal.grader(SPEC)
    calibrated.model = "successor"
    for item in (PASS, FAIL):
        with pytest.raises(judgecal.NotReady, match="graded by successor"):
            grader.grade(item)
    assert len(calibrated.requests) == 2


def test_a_grader_asks_again_what_another_model_once_answered(calibrated):
    ours = calibrated.model
    calibrated.model = "stand-by"
    for _ in range(2):
        with pytest.raises(judgecal.NotReady):
            judgecal.grader(SPEC).grade(PASS)
    with pytest.raises(judgecal.NotReady, match="without offline"):
        judgecal.grader(SPEC, offline=True).grade(PASS)
    calibrated.model = ours
    assert judgecal.grader(SPEC).grade(PASS).passed is True
    assert judgecal.grader(SPEC, offline=True).grade(PASS).passed is True
    assert len(calibrated.requests) == 6


def test_a_grader_asks_a_bare_majority_and_records_it_out_of_git(calibrated):
    before = CASSETTE.read_bytes()
    with judgecal.grader(SPEC) as grader:
        grade = grader.grade(FAIL)
        grader.grade(FAIL)
    assert (grade.passed, grade.label, grade.reason) == (False, "fail", "Scripted.")
    assert len(calibrated.requests) == 2
    assert CASSETTE.read_bytes() == before
    assert Path("cassettes/local/demo.grades.yaml").exists()
    assert judgecal.grader(SPEC, offline=True).grade(FAIL) == grade


def test_a_grader_asks_the_prompt_that_was_calibrated(calibrated):
    grader = judgecal.grader(SPEC, offline=True)
    assert grader.grade({"Answer": GOOD[0]["answer"], "human": "fail"}).passed is True


def test_a_cassette_of_ones_own_replays_with_no_key(calibrated, monkeypatch):
    judgecal.grader(SPEC, cassette="tests/replies.yaml").grade(PASS)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    grader = judgecal.grader(SPEC, cassette="tests/replies.yaml")
    assert grader.grade(PASS).passed is True
    assert {name for name in files() if name.startswith("tests")} == {
        "tests/replies.yaml"
    }
    with pytest.raises(judgecal.Unfinished, match="No API key"):
        grader.grade(FAIL)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (message("", stop_reason="refusal"), "refused"),
        (message("{", stop_reason="max_tokens"), "cut off"),
        ("Hard to say.", "no verdict could be read"),
    ],
)
def test_no_verdict_is_neither_a_pass_nor_a_fail(calibrated, reply, why):
    calibrated.script = lambda request: reply
    grade = judgecal.grader(SPEC).grade(PASS)
    assert (grade.passed, grade.label) == (None, None)
    assert why in grade.reason
    with pytest.raises(TypeError, match="Test its `passed`"):
        bool(grade)


def test_an_outage_is_an_error_and_the_grader_works_again_after_it(calibrated):
    grader = judgecal.grader(SPEC)
    calibrated.script = lambda request: error(500, "Down")
    with pytest.raises(judgecal.Unfinished):
        grader.grade(PASS)
    calibrated.script = as_told
    assert grader.grade(PASS).passed is True


def test_an_empty_answer_is_graded_and_a_missing_one_is_a_mistake(calibrated):
    calibrated.script = lambda request: verdict("fail")
    grader = judgecal.grader(SPEC)
    assert grader.grade({"answer": ""}).passed is False
    with pytest.raises(judgecal.Mistake, match="needs 'answer'"):
        grader.grade({"reply": "Text"})


def test_a_grader_keeps_to_its_budget(calibrated):
    grader = judgecal.grader(SPEC, budget=0.01)
    with pytest.raises(judgecal.Unfinished, match="budget"):
        for number in range(100):
            grader.grade({"answer": f"New {number} [say:pass]"})
    assert len(calibrated.requests) <= 14  # at $0.0008 each


def test_threads_share_a_grader_and_their_calls_overlap(calibrated):
    together = threading.Barrier(4, timeout=10)

    def script(request):
        together.wait()
        return as_told(request)

    calibrated.script = script
    items = [
        {"answer": f"New {n} [say:{said}]"} for n, said in enumerate(["pass", "fail"])
    ]
    with judgecal.grader(SPEC) as grader, ThreadPoolExecutor() as pool:
        assert [grade.passed for grade in pool.map(grader.grade, items)] == [
            True,
            False,
        ]


def test_a_grader_survives_a_change_of_directory_and_a_close(calibrated, monkeypatch):
    grader = judgecal.grader(SPEC)
    grader.grade(PASS)
    threads = threading.active_count()
    grader.close()
    assert threading.active_count() < threads
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert grader.grade(FAIL).passed is False
    assert files() == set()


def several_criteria():
    criteria = {"right": {}, "kind": {}, "depth": {"scale": "1-5"}}
    items = []
    for number in range(60):
        side = ["pass", "fail"][number % 2]
        labels = {"right": side, "kind": side, "depth": 1 + number % 5}
        items.append({"id": number, "human": labels, "judge": labels})
    return judgecal.grader({"criteria": criteria, "judges": COLUMN_JUDGE}, items=items)


def test_a_fail_decides_before_a_missing_verdict_and_that_before_a_pass():
    grader = several_criteria()
    sides = st.sampled_from(["pass", "fail", ""])

    @given(sides, sides, st.sampled_from(["1", "5", ""]))
    def check(right, kind, depth):
        said = {"right": right, "kind": kind, "depth": depth}
        grade = grader.grade({"judge": said})
        if "fail" in (right, kind):
            assert grade.passed is False
        elif "" in said.values():
            assert grade.passed is None
        else:
            assert grade.passed is True
        assert {name: g.label or "" for name, g in grade.criteria.items()} == said

    check()
