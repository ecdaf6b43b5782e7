"""A cut keeps its meaning: its direction, its scale, its baseline, people's labels."""

import csv
import json
import random
from pathlib import Path

import pytest
from support import SPEC, judgecal, result, run, value, write_csv, write_spec
from test_pass_if import apart, column, cut, says_its_score, scored
from test_review import TOKEN, Page

import judgecal as library
from judgecal.core.score_ranges import range_of
from judgecal.core.text import fingerprint
from judgecal.store.project import Project

FINDER = {"m": {"pass_if": "find it"}}


# The direction.


def reversed_labels():
    return scored(*[("pass", 0.05), ("fail", 0.95)] * 30)


def test_the_built_in_prompt_is_never_turned_round(api):
    api.script = says_its_score
    write_spec(reversed_labels(), FINDER, trials=1)
    outcome = run()
    assert (outcome.code, "cut" in result()) == (1, False)
    assert "labels may be the wrong way round" in outcome.text
    with pytest.raises(library.NotReady):
        library.grader(SPEC)


def test_scores_that_are_barely_the_wrong_way_do_not_blame_the_labels(api):
    api.script = says_its_score
    pairs = [("pass", 0.2), ("pass", 0.8), ("fail", 0.2), ("fail", 0.8)] * 8
    write_spec(scored(*pairs, ("fail", 0.8)), FINDER, trials=1)
    text = run().text
    assert "no better than fails" in text
    assert "wrong way round" not in text


def test_a_prompt_of_ones_own_may_run_either_way(api):
    api.script = says_its_score
    judge = {"pass_if": "find it", "prompt": "How rude is {{ answer }}?"}
    write_spec(reversed_labels(), {"m": judge}, trials=1)
    assert (run().code, cut()) == (0, "at most 0.5")


@pytest.mark.parametrize(
    ("passing", "side"), [([4, 5], "at least"), ([1, 2], "at most")]
)
def test_on_a_range_the_passing_labels_give_the_direction(api, passing, side):
    api.script = says_its_score
    keys = {"passing": passing, "trials": 1}
    write_spec(scored(*[("1", 1), ("5", 5)] * 30), FINDER, "1-5", **keys)
    assert (run().code, cut()) == (0, f"{side} 3.0")
    items = scored(*[("1", 5), ("5", 1)] * 30, start=100)
    write_spec(items, FINDER, "1-5", **keys)
    assert "wrong way round" in run().text
    other = {"at least": "at most 3", "at most": "at least 3"}[side]
    write_spec(items, {"m": {"pass_if": other}}, "1-5", **keys)
    assert "does not fit" in run().text


# The scale.


@pytest.mark.parametrize(
    ("seen", "admitted", "refused"),
    [
        ([0.1, 0.9], [0, 1, 1.01, -0.05], [-1, 2, 5, 85]),
        ([0, 0.2], [0.99], [-1, 3]),
        ([3, 9], [0, 0.5, 1, 10], [-1, 70]),
        ([1, 3], [5], [-1, 10]),
        ([60, 95], [0, 1, 100], [-1, 0.85, 999]),
        ([2.5, 80], [0.85], [-1]),
        ([-0.4, 0.9], [-1, 1], [-99]),
    ],
)
def test_which_new_scores_are_on_the_scale(seen, admitted, refused):
    assert list(filter(range_of(seen).admits, admitted + refused)) == admitted


def test_every_score_between_those_seen_is_on_the_scale():
    stream = random.Random(0)
    for _ in range(500):
        seen = [stream.uniform(-1, 2) * 10 ** stream.randint(-3, 6) for _ in range(3)]
        between = stream.uniform(min(seen), max(seen))
        assert all(map(range_of(seen).admits, [*seen, between]))


def score(*scores):
    rows = [{"answer": f"New {n}", "judge": given} for n, given in enumerate(scores)]
    return judgecal("score", SPEC, write_csv("new.csv", rows), "--min-pass-rate", "50%")


@pytest.mark.parametrize("pass_if", ["find it", "at least 0.5", "at least 0.55"])
@pytest.mark.parametrize("stray", [12, -1])
def test_a_score_on_another_scale_is_no_verdict(pass_if, stray):
    write_spec(apart(), column(pass_if))
    assert run().code == 0
    with library.grader(SPEC) as grader:
        grade = grader.grade({"answer": "A", "judge": stray})
        assert grader.grade({"answer": "A", "judge": 1}).passed is True
    assert grade.passed is None
    assert f"the score {stray} is not on the scale" in grade.reason

    outcome = score(*[stray] * 30, *[1] * 29)
    assert outcome.code == 2
    assert "calibrated on (numbers within 0 to 1)" in outcome.text
    score(*[stray] * 3, *[1] * 30)
    scores = json.loads(Path("reports/demo.scores.json").read_bytes())
    assert scores["results"][0]["no_verdict"] == 3


def test_shares_are_not_graded_by_a_cut_that_was_found_out_of_ten():
    write_spec(scored(*[("pass", 1.5), ("fail", 8)] * 30), column("find it"))
    assert run().code == 0
    outcome = score(*[0.9, 0.8] * 30)
    assert outcome.code == 2
    assert "from 0.8 to 0.9" in outcome.text


def test_a_models_new_scores_are_checked_too(api):
    api.script = says_its_score
    write_spec(apart(), FINDER, trials=1)
    run()
    rows = [{"answer": f"New {n} [say:85]"} for n in range(5)]
    outcome = judgecal("score", SPEC, write_csv("new.csv", rows))
    assert outcome.code == 2
    assert "mostly not on the scale" in outcome.text


# Labels from review.


def on_a_range(items, judge, scale="1-5", passing=(4, 5)):
    write_spec(items, judge, scale, passing=list(passing))


def saved_labels():
    with Path("specs/demo.review.csv").open(encoding="utf-8-sig") as file:
        return [row["label"] for row in csv.DictReader(file)]


def test_review_offers_and_saves_the_criterions_own_labels():
    items = scored(*[("1", 1), ("5", 5)] * 10, ("", 4))
    on_a_range(items, column("at least 4"))
    page = Page()
    (rubric,) = page.client.get(f"/{TOKEN}/about").json["rubrics"]
    offered = {choice["key"]: choice["counts_as"] for choice in rubric["choices"]}
    assert offered == {"1": "fail", "2": "fail", "3": "fail", "4": "pass", "5": "pass"}
    assert "from 1 to 5" in page.refused(label="pass")
    page.save("4")
    assert saved_labels() == ["4"]
    for judge in (column("at least 4"), {"plain": {"verdicts": "judge"}}):
        on_a_range(items, judge)
        run()
        assert (result()["n"], value("agreement")) == (21, 1)


def test_a_correction_outlives_the_cut_but_not_the_label_that_it_corrected():
    scale = {"scale": ["pass", "nearly", "fail"], "passing": ["pass", "nearly"]}
    items = scored(*[("fail", 0.1), ("pass", 0.9)] * 10, ("nearly", 0.1))
    for item in items:
        item["word"] = "pass" if item["judge"] == "0.9" else "fail"
    on_a_range(items, column("at least 0.5"), **scale)
    page = Page("disagreements")
    assert "already" in page.refused(bucket="label was wrong", label="nearly")
    page.save("fail", bucket="label was wrong")
    words = {"plain": {"verdicts": "word"}}
    for judge in (column("at least 0.5"), words):
        on_a_range(items, judge, **scale)
        run()
        assert (result()["n"], value("agreement")) == (21, 1)
    items[-1]["human"] = "N/A"
    on_a_range(items, words, **scale)
    run()
    assert result()["n"] == 20


# Drift.


def drifts(items, pass_if, *options):
    gate = {"kappa": "at least 0.5", "drift": "not detected"}
    write_spec(items, column(pass_if), gate=gate)
    code = run(*options).code
    detected = bool(result()["drift"] and result()["drift"]["detected"])
    assert code == 1 or not detected
    return detected


def test_copying_the_found_cut_keeps_the_drift():
    worse = [item | {"judge": "0.1"} for item in apart()[:24]] + apart()[24:]
    assert not drifts(apart(), "find it")
    assert drifts(worse, "find it")
    assert drifts(worse, cut())
    assert not drifts(apart(), cut())


def test_a_cut_that_makes_up_for_drift_needs_a_new_baseline():
    lower = [item | {"judge": str(float(item["judge"]) / 2)} for item in apart()]
    assert not drifts(apart(), "at least 0.5")
    assert drifts(lower, "at least 0.5")
    for pass_if in ("at least 0.25", "at least 0.25", "find it"):
        assert drifts(lower, pass_if)
        assert value("kappa") == 1
    assert not drifts(lower, "find it", "--new-baseline")
    assert not drifts(lower, "at least 0.25")


def test_another_cut_on_the_same_scores_is_no_drift():
    for pass_if in ("at least 0.5", "at least 0.8", "at most 0.5", "find it"):
        assert not drifts(apart(), pass_if)
    text = judgecal("history", SPEC).text
    assert "the cut" in text
    assert "new baseline" not in text
    assert "the model" not in text


def test_each_cut_is_another_look_at_the_holdout():
    for pass_if in ("at least 0.5", "at least 0.6", "at least 0.5"):
        write_spec(apart(), column(pass_if), holdout="40%")
        run()
    report = json.loads(Path("reports/demo.json").read_bytes())
    assert '"holdout_looks": 2' in json.dumps(report)


def test_the_history_does_not_blame_the_prompt_of_a_column():
    items = scored(*[("pass", "pass"), ("fail", "fail")] * 10)
    scale = ["pass", "fail", "N/A"]
    write_spec(items, {"j": {"verdicts": "judge"}}, scale)
    run()
    history = Project(Path(SPEC)).history
    mark = fingerprint("correct", "pass", "fail", "judge")
    with_na_as_a_label = fingerprint("correct", *scale, "judge")
    history.write_text(
        history.read_text("utf-8").replace(mark, with_na_as_a_label), "utf-8"
    )
    run()
    assert "how N/A counts" in judgecal("history", SPEC).text

    items = [item | {"other": item["judge"]} for item in items]
    write_spec(items, {"j": {"verdicts": "other"}}, scale)
    run()
    text = judgecal("history", SPEC).text
    assert "verdict columns" in text
    assert "prompt" not in text


# Improve.


def test_improve_speaks_of_scores_and_counts_what_its_kappa_does(api):
    requests = []

    def script(request):
        if "disagreed with people" not in request.prompt:
            return says_its_score(request)
        requests.append(request.prompt)
        return "Be strict."

    api.script = script
    dev = apart()[:20] + scored(("fail", 0.9), *[("N/A", "N/A")] * 7, start=100)
    items = [item | {"split": "dev"} for item in dev]
    items += [item | {"split": "holdout"} for item in apart()[20:]]
    criteria = {"correct": {"description": "It is right.", "applies": "It is a sum."}}
    judges = {"m": {"pass_if": "at least 0.5"}}
    write_spec(items, judges, criteria=criteria, trials=1)
    assert "on 21 dev items" in judgecal("improve", SPEC).text
    assert requests[0].startswith("A grader gives each item a score, following this")
    assert 'a score of at least 0.5 counts as "pass"' in requests[0]
