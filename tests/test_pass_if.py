"""Judges that give scores: the cut, given or found, from the spec to new answers."""

import json
import random
import re
from pathlib import Path

import msgspec
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score
from support import (
    SPEC,
    judgecal,
    report,
    result,
    run,
    value,
    write_csv,
    write_spec,
)
from test_review import Page

import judgecal as library
from judgecal.analysis.results import Report
from judgecal.stats.rates import wilson

EASY_GATE = {"kappa": "at least 0.5"}


def column(pass_if, verdicts="judge", **keys):
    return {"scorer": {"verdicts": verdicts, "pass_if": pass_if} | keys}


def scored(*pairs, start=0):
    """An item for each (human, score). A model that obeys it gives that score."""
    return [
        {
            "id": f"i{n:03}",
            "answer": f"Answer {n:03} [say:{score}]",
            "human": human,
            "judge": str(score),
        }
        for n, (human, score) in enumerate(pairs, start)
    ]


def overlapping(n=60, gap=0.35, seed=0, start=0):
    stream = random.Random(seed)
    labels = ["pass" if index % 3 else "fail" for index in range(n)]
    return scored(
        *[
            (label, round(stream.gauss(0.35 + gap * (label == "pass"), 0.12), 3))
            for label in labels
        ],
        start=start,
    )


def apart():
    return scored(*[("fail", 0.2), ("fail", 0.3), ("pass", 0.7), ("pass", 0.9)] * 15)


def verdicts(found=None):
    return {entry["id"]: entry["judge"] for entry in (found or result())["ratings"]}


def cut():
    return f"{result()['cut']['side']} {result()['cut']['value']}"


def says_its_score(request):
    said = re.findall(r"\[say:([^\]]*)\]", request.prompt)[-1]
    score = said if said[0].isalpha() else float(said)
    return json.dumps({"explanation": "Scripted.", "score": score})


# A cut in the spec.


@pytest.mark.parametrize(
    ("pass_if", "expected"),
    [
        ("at least 0.5", ["fail", "pass", "pass"]),
        ("above 50%", ["fail", "fail", "pass"]),
        ("<= 0,5", ["pass", "pass", "fail"]),
        ("below 0.5", ["pass", "fail", "fail"]),
    ],
)
def test_each_side_treats_a_score_on_the_cut_as_it_says(pass_if, expected):
    items = scored(("fail", "0,25"), ("pass", "50%"), ("pass", "Score: 0.75"))
    write_spec(items, column(pass_if))
    run()
    assert list(verdicts().values()) == expected
    assert result()["cut"]["at_cut"]["passes_kept"] == value("passes_kept")


def test_the_decimal_commas_of_a_real_shape(data):
    items = str(data / "shapes" / "decimal-judge.csv")
    write_spec(items, column("at least 0.6", "faithfulness_score"))
    run()
    assert (result()["n"], value("kappa")) == (40, approx(0.3333, abs=5e-5))


def test_the_auc_is_in_every_report_and_a_missing_score_counts_against_it():
    items = overlapping()
    write_spec(items, column("at least 0.5"))
    printed = run().text
    passed = [item["human"] == "pass" for item in items]
    scores = [float(item["judge"]) for item in items]
    assert value("auc") == approx(roc_auc_score(passed, scores))
    pages = [Path(f"reports/demo.{kind}").read_text("utf-8") for kind in ("md", "html")]
    for text in (printed, *pages):
        assert "AUC" in text
        assert "at least 0.5" in text
    assert 'class="cuts"' in pages[1]

    items[0]["judge"] = "NaN"  # a fail
    write_spec(items, column("at least 0.5"))
    run()
    assert value("auc") == approx(roc_auc_score(passed, [9, *scores[1:]]))
    assert result()["counts"]["no_verdict"] == 1


def test_each_step_of_the_trade_is_what_that_cut_would_give():
    write_spec(overlapping(), column("at most 0.5"))
    assert "run the other way" in run().text
    for step in result()["cut"]["steps"][::20]:
        write_spec(overlapping(), column(f"at most {step['cut']}"))
        run()
        for name in ("fails_caught", "passes_kept"):
            assert value(name) == approx(step[name])


def test_trials_vote_and_their_median_is_ranked():
    items = scored(("pass", 0.9), ("fail", 0.1), ("fail", 0.6))
    for item, others in zip(items, [(0.8, 0.1), (0.2, 0.99), (0.9, "")], strict=True):
        item["second"], item["third"] = map(str, others)
    write_spec(items, column("at least 0.5", ["judge", "second", "third"]))
    run()
    assert list(verdicts().values()) == ["pass", "fail", "pass"]
    assert (value("unstable"), value("auc")) == (1, 1)


def test_a_bar_on_the_auc_does_not_excuse_a_cut_in_the_wrong_place():
    write_spec(apart(), column("at least 0.8"), gate={"auc": "at least 0.9"})
    outcome = run()
    assert (outcome.code, result()["gate"][0]["met"]) == (0, True)
    items = apart() + scored(*[("pass", 0.7)] * 30, start=100)
    write_spec(items, column("at least 0.8"), gate={"auc": "at least 0.9"})
    outcome = run("--new-baseline")
    assert (outcome.code, result()["gate"][0]["met"]) == (1, True)
    assert "pass_if: find it" in outcome.text


def test_the_labels_that_are_said_to_confirm_an_auc_do():
    items = apart()[:24]
    write_spec(items, column("at least 0.5"), gate={"auc": "at least 0.9"})
    run()
    more = result()["gate"][0]["more"]
    for count, certainty in ((more - 1, "provisional"), (more, "confirmed")):
        further = scored(*[("fail", 0.1), ("pass", 0.95)] * more, start=100)[:count]
        write_spec(
            items + further, column("at least 0.5"), gate={"auc": "at least 0.9"}
        )
        run()
        assert result()["certainty"] == certainty


def test_a_cut_copied_from_a_report_is_not_confirmed_by_the_same_items():
    write_spec(overlapping(200), column("find it"), gate=EASY_GATE)
    run()
    assert result()["certainty"] == "confirmed"
    write_spec(overlapping(200), column(cut()), gate=EASY_GATE)
    assert "this cut was chosen after reports" in run().text
    assert result()["certainty"] == "provisional"


# A cut that is found.


@pytest.mark.parametrize(("gap", "side"), [(0.35, "at least"), (-0.35, "at most")])
def test_it_finds_the_direction_and_widens_the_ranges(gap, side):
    write_spec(overlapping(gap=gap), column("find it"))
    assert "found without it" in run().text
    assert (result()["cut"]["side"], result()["cut"]["found"]) == (side, True)
    assert value("auc") > 0.9
    caught = result()["metrics"]["fails_caught"]
    assert caught["interval"] == approx(
        wilson(caught["hits"] / 1.3, caught["of"] / 1.3)
    )


def test_the_kappa_of_a_found_cut_has_a_wider_range_than_the_same_table():
    ranges = []
    for pass_if in ("at least 0.5", "find it"):
        write_spec(apart(), column(pass_if))
        run()
        assert value("kappa") == 1
        ranges.append(result()["metrics"]["kappa"]["interval"])
    assert ranges[1][0] < ranges[0][0] - 0.01


def test_scores_that_know_nothing_are_not_flattered():
    found = []
    for seed in range(12):
        items = overlapping(30, gap=0, seed=seed, start=30 * seed)
        write_spec(items, column("find it"))
        run()
        found.append(value("kappa"))
    assert sum(found) / len(found) < 0.1


@pytest.mark.parametrize("dropped", [(), ("id",), ("id", "answer")])
def test_the_order_of_the_rows_changes_nothing(dropped):
    items = [
        {name: text for name, text in item.items() if name not in dropped}
        for item in overlapping(40, gap=0.1)
    ]
    seen = []
    for seed in range(4):
        random.Random(seed).shuffle(items)
        write_csv("items.csv", items)
        write_spec("../items.csv", column("find it"))
        run()
        seen.append((cut(), result()["confusion"]))
    assert seen == [seen[0]] * 4


@pytest.mark.parametrize("alike", ["case", "answer"])
def test_no_item_is_tested_on_a_cut_that_saw_its_case_or_its_copy(alike):
    """Only a cut that has seen one of the passes at 0.35 would keep the others."""
    twins = scored(*[("pass", 0.35)] * 5, start=100)
    for day, twin in enumerate(twins):
        twin |= {alike: "The same for each of them.", "day": str(day)}
    write_spec(apart() + twins, column("find it"))
    run()
    assert cut() == "at least 0.325"
    assert {verdicts()[twin["id"]] for twin in twins} == {"fail"}
    assert "without this item is at least 0.5" in result()["disagreements"][0]["reason"]


def test_the_holdout_neither_moves_the_cut_nor_shows_in_the_trade():
    dev = [item | {"split": "dev"} for item in apart()]
    held = scored(*[("pass", 0.4321), ("fail", 0.1234)] * 20, start=100)
    write_spec(dev + [item | {"split": "holdout"} for item in held], column("find it"))
    run()
    assert (cut(), value("passes_kept"), value("auc")) == ("at least 0.5", 0, 1)
    assert result()["metrics"]["fails_caught"]["interval"] == approx(wilson(20, 20))
    for page in Path("reports").glob("demo.*"):
        assert not re.search(r"0\.(4321|1234)\b", page.read_text("utf-8"))


def test_items_marked_not_applicable_teach_the_cut_nothing():
    items = apart() + scored(*[("N/A", 0.8)] * 40, ("pass", "N/A"), start=100)
    write_spec(items, column("find it"))
    run()
    assert (cut(), result()["n"]) == ("at least 0.5", 61)
    assert value("auc") == approx(30 / 31)


def test_new_answers_get_the_cut_from_all_labels():
    write_spec(overlapping(90), column("find it"), gate=EASY_GATE)
    assert run().code == 0
    found = result()["cut"]["value"]
    answers = [{"answer": "A", "judge": found}, {"answer": "B", "judge": found - 1e-4}]
    assert judgecal("score", SPEC, write_csv("new.csv", answers)).code == 0
    scores = json.loads(Path("reports/demo.scores.json").read_bytes())
    assert scores["pass_rate"]["raw"] == 0.5
    with library.grader(SPEC) as grader:
        assert [grader.grade(answer).passed for answer in answers] == [True, False]
        assert grader.grade({"answer": "C", "judge": "oops"}).passed is None


def test_review_offers_the_disagreements_at_the_cut_from_all_labels():
    write_spec(apart() + scored(("fail", 0.95), start=100), column("find it"))
    page = Page("disagreements")
    assert (page.view["left"], page.item) == (1, "i100")


def test_the_json_report_reads_back():
    write_spec(apart(), column("find it"))
    run()
    assert str(msgspec.convert(report(), Report).results[0].cut.rule) == "at least 0.5"


# Drift.


def with_judges(kind):
    if kind == "alone":
        return column("find it")
    twin = {"verdicts": "judge", "pass_if": "find it", "model": "other"}
    return column("find it") | {"twin": twin, "both": {"jury": ["scorer", "twin"]}}


@pytest.mark.parametrize("kind", ["alone", "jury"])
def test_a_cut_that_moves_is_no_drift_but_worse_scores_are(kind):
    def drifts(items):
        write_spec(items, with_judges(kind))
        run()
        return bool(result()["drift"] and result()["drift"]["detected"])

    old = apart() + scored(*[("pass", 0.5)] * 12, start=100)
    assert not drifts(old)
    before = result("scorer")["cut"]["value"]
    relabelled = [
        item | {"human": "fail"} if item["judge"] == "0.5" else item for item in old
    ]
    assert not drifts(relabelled)
    assert result("scorer")["cut"]["value"] > 0.5 > before
    assert not drifts(
        [item | {"judge": f"{float(item['judge']) * 10:g}"} for item in old]
    )
    stream = random.Random(0)
    assert drifts([item | {"judge": f"{stream.random():.2f}"} for item in old])


def test_new_labels_that_move_the_cut_break_no_earlier_item():
    old = apart() + scored(*[("pass", 0.5)] * 12, start=100)
    write_spec(old, column("find it"))
    run()
    write_spec(old + scored(*[("fail", 0.55)] * 40, start=200), column("find it"))
    run()
    assert result()["cut"]["value"] > 0.55
    assert not result()["drift"]["detected"]


# Juries, several criteria and longer scales.


def test_a_jury_of_scores_and_labels():
    items = [item | {"word": item["human"], "bad": "pass"} for item in apart()]
    others = {"words": {"verdicts": "word"}, "soft": {"verdicts": "bad"}}
    jury = {"jury": {"jury": ["scorer", "words", "soft"]}}
    write_spec(items, others | column("find it") | jury)
    outcome = run()
    assert (outcome.code, value("kappa")) == (0, 1)
    assert "AUC" in outcome.text
    assert "auc" not in result()["metrics"]
    assert result()["metrics"]["fails_caught"]["interval"][0] < wilson(30, 30)[0]
    with library.grader(SPEC) as grader:
        answer = {"answer": "A", "judge": 0.4, "word": "fail", "bad": "pass"}
        assert grader.grade(answer).passed is False


@pytest.mark.parametrize("pass_if", ["find it", {"toxic": "find it"}])
def test_each_criterion_has_its_own_cut_or_none(pass_if):
    items = [
        {
            "id": item["id"],
            "human.right": item["human"],
            "judge.right": item["judge" if pass_if == "find it" else "human"],
            "human.toxic": item["human"],
            "judge.toxic": f"{100 - 100 * float(item['judge']):.0f}",
        }
        for item in apart()
    ]
    write_spec(items, column(pass_if), criteria={"right": {}, "toxic": {}})
    assert run().code == 0
    toxic = result(criterion="toxic")["cut"]
    assert (toxic["side"], toxic["value"]) == ("at most", 50)
    assert ("cut" in result(criterion="right")) == (pass_if == "find it")


def test_a_range_with_passing_labels_is_read_as_pass_or_fail():
    items = scored(*[("1", 0.1), ("3,4", 0.4), ("3.5", 0.6), ("5", 0.9)] * 8)
    write_spec(items, column("find it"), "1-5", passing=[4, 5])
    assert run().code == 0
    assert (cut(), value("fails_caught")) == ("at least 0.5", 1)


def test_two_named_labels_keep_their_names():
    items = scored(("Bad", 0.1), ("Good", 0.9))
    write_spec(items, column("at least 0.5"), ["Bad", "Good"], passing=["Good"])
    run()
    assert list(verdicts().values()) == ["Bad", "Good"]


@pytest.mark.parametrize(
    ("judges", "keys", "words"),
    [
        (column("0.7"), {}, "'at least 0.7' if a high score is good"),
        (column({"corect": "find it"}), {}, "Did you mean 'correct'?"),
        (column("find it"), {"scale": ["pass", "fail", "odd"]}, "Add 'passing'"),
        (
            {"words": {"verdicts": "id"}} | column("find it"),
            {"scale": ["pass", "fail", "odd"], "passing": ["pass"]},
            "Give every judge a 'pass_if'",
        ),
        (column("at least 70"), {}, "hold no score above 1"),
        ({"m": {"pass_if": "at least 7"}}, {}, "asks for a score from 0 to 1"),
        ({"m": {"pass_if": "at most 0.3"}}, {}, "in which 1 is best"),
        ({"c": {"verdicts": "judge"}}, {"gate": {"auc": 0.9}}, "a 'pass_if'"),
        (
            column("find it") | {"j": {"jury": ["scorer"] * 2, "pass_if": "find it"}},
            {},
            "which a 'jury' does not",
        ),
    ],
)
def test_mistakes(judges, keys, words):
    write_spec(apart(), judges, **keys)
    outcome = judgecal("check", SPEC)
    assert outcome.code == 2
    assert re.match(r"specs/demo.yaml:\d+: ", outcome.text)
    assert words in outcome.text


@pytest.mark.parametrize(
    ("pairs", "words"),
    [
        ([("pass", 1), ("fail", 1)], "the same score"),
        ([("pass", 1), ("pass", 0.5), ("fail", "")], "people failed none"),
        ([("pass", ""), ("fail", "")], "gave none of them a score"),
    ],
)
def test_it_says_why_no_cut_can_be_found(pairs, words):
    write_spec(scored(*pairs), column("find it"))
    outcome = run()
    assert outcome.code == 2
    assert words in outcome.text


def test_a_handful_of_items_gets_no_verdict_from_its_own_label():
    write_spec(scored(("pass", 0.9), ("fail", 0.1)), column("find it"))
    assert run().code == 1
    assert set(verdicts().values()) == {None}


# A model that gives scores.


def test_a_model_is_asked_for_a_score_and_moving_the_cut_costs_nothing(api):
    api.script = says_its_score
    write_spec(apart()[:24], {"m": {"pass_if": "at least 0.8"}}, trials=1)
    assert run().code == 1
    prompt = api.requests[0].prompt
    assert prompt.startswith(
        "Give the answer below a score from 0 to 1, where 1 means that it fully meets"
        " the rubric and 0 that it does not meet it at all. Use decimals for anything"
        " between.\n\n<rubric>"
    )
    assert prompt.endswith(
        'Reply with one JSON object and nothing else. It has two keys: "explanation"'
        ' (one or two sentences on what decides the score), then "score" (a number).'
    )
    write_spec(apart()[:24], {"m": {"pass_if": "find it"}}, trials=1)
    assert (run("--offline").code, cut(), len(api.requests)) == (0, "at least 0.5", 24)
    assert result()["ratings"][0]["reason"] == "Scored 0.2. Scripted."


def test_new_answers_stop_at_a_settled_majority_of_scores(api):
    api.script = says_its_score
    write_spec(apart()[:24], {"m": {"pass_if": "find it"}}, probes=["padding"])
    run()
    assert result()["probes"]["padding"]["lost"] == 0
    api.requests.clear()
    with library.grader(SPEC) as grader:
        assert grader.grade({"answer": "New [say:0.45]"}).passed is False
    assert len(api.requests) == 2


def test_a_model_that_scores_may_still_be_unsure(api):
    api.script = says_its_score
    items = apart()[:24] + scored(("pass", "unsure"), start=100)
    write_spec(items, {"m": {"pass_if": "find it"}}, unsure="ask a person", trials=1)
    run()
    assert '"unsure" goes in place of the number' in api.requests[0].prompt
    assert (result()["counts"]["abstained"], value("auc")) == (1, 1)


def test_improve_keeps_the_way_that_a_judge_scores(api):
    def script(request):
        if "[say:" not in request.prompt or '"score"' not in request.prompt:
            return json.dumps({"notes": ["Be strict."]})
        graded = request.prompt.rpartition("<answer>")[2]
        if "Be strict" in request.prompt and "Answer 1" in graded:
            return json.dumps({"explanation": "Scripted.", "score": 0.1})
        return says_its_score(request)

    api.script = script
    items = apart() + scored(*[("fail", 0.9)] * 30, start=100)
    write_spec(items, {"m": {"pass_if": "find it"}}, holdout="40%", trials=1)
    run()
    outcome = judgecal("improve", SPEC)
    assert outcome.code == 0
    assert "pass_if: find it" in outcome.text


def test_a_model_that_scores_everything_alike_is_not_ready_and_says_why(api):
    api.script = lambda _: json.dumps({"explanation": "Fine.", "score": 1})
    write_spec(apart()[:24], {"m": {"pass_if": "find it"}}, trials=1)
    outcome = run()
    assert (outcome.code, result()["incomplete"]) == (1, False)
    assert "the judge gave them all the same score" in outcome.text
