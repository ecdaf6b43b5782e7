"""N/A as an outcome: in files, in verdicts, in the figures and in `score`."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score
from support import (
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    report,
    result,
    run,
    value,
    write_csv,
    write_spec,
)

import judgecal as library
from judgecal.core.errors import Place
from judgecal.core.labels import NOT_APPLICABLE, PASS_FAIL, Criterion
from judgecal.core.vote import consensus, vote
from judgecal.judges.replies.reader import Reader
from judgecal.spec.criteria import parse_scale
from judgecal.stats.three_outcomes import Outcomes, VerdictTable, by_verdict, unmixed

NA = NOT_APPLICABLE
PASSES = Criterion("correct", "", PASS_FAIL, passing=frozenset({"pass"}))
STARS = Criterion(
    "stars", "", parse_scale("1-5", Place("spec", 1)), passing=frozenset("45")
)
APPLIES = {"correct": {"description": "It is right.", "applies": "There is a claim."}}
GOOD = {("pass", "pass"): 40, ("fail", "fail"): 40}
TRAP = {("pass", "pass"): 30, ("fail", "fail"): 4, ("fail", "pass"): 4}


def items(counts):
    return items_for(*(pair for pair, n in counts.items() for _ in range(n)))


def calibrate(counts, **keys):
    write_spec(items(counts), judges=COLUMN_JUDGE, **keys)
    return run()


def hits(metric):
    measured = result()["metrics"][metric]
    return measured["hits"], measured["of"]


def score(verdicts, *options):
    rows = items({("", said): n for said, n in verdicts.items()})
    write_csv("new.csv", [row | {"answer": f"New {row['answer']}"} for row in rows])
    outcome = judgecal("score", SPEC, "new.csv", *options)
    return outcome, json.loads(Path("reports/demo.scores.json").read_bytes())


# People's N/A.


def test_every_spelling_leaves_the_figures_and_is_counted():
    words = ["N/A", "n/a", "NA", "n.a.", "Not applicable", "Doesn’t apply ", NA]
    outcome = calibrate(TRAP | {(word, "pass"): 1 for word in words})
    assert hits("agreement") == (34, 38)
    assert "38 used, 7 left out because people marked them N/A." in outcome.text
    assert "recognised 0 of 7 items" in outcome.text
    assert len(result()["applicability"]["missed"]) == 7


def test_a_spreadsheet_error_is_no_outcome():
    outcome = calibrate(TRAP | {("#N/A", "pass"): 1})
    assert outcome.code == 2
    assert "shows the error #N/A" in outcome.text


@pytest.mark.parametrize(
    ("scale", "passing"),
    [
        (["pass", "fail", "N/A"], ["pass"]),
        (["pass", "fail", "N/A"], ["pass", "N/A"]),
        (["NA", "Pass", "Fail"], None),
        (["pass", "fail", "awful", "NA"], ["pass"]),
    ],
)
def test_listing_it_on_the_scale_does_not_pad_fails_caught(scale, passing):
    calibrate(TRAP | {("N/A", "N/A"): 60}, scale=scale, passing=passing)
    assert hits("fails_caught") == (4, 8)
    assert hits("passes_kept") == (30, 30)
    assert result()["applicability"]["recognised"]["hits"] == 60


def test_north_america_stays_a_category():
    counts = {("NA", "NA"): 10, ("EU", "EU"): 10, ("APAC", "na"): 2, ("N/A", "EU"): 3}
    calibrate(counts, scale=["NA", "EU", "APAC"])
    assert hits("agreement") == (20, 22)
    assert report()["criteria"][0]["not_applicable"] == 3


def test_whether_it_applies_can_be_the_question_itself():
    counts = {("applies", "applies"): 15, (NA, NA): 10, (NA, "applies"): 5}
    calibrate(counts, scale=["applies", NA], passing=["applies"])
    assert hits("fails_caught") == (10, 15)


def test_a_criterion_that_never_applies_is_named():
    outcome = calibrate({("N/A", "pass"): 30})
    assert outcome.code == 2
    assert "every label for 'correct' is N/A" in outcome.text


def test_reports_without_it_have_none_of_its_keys():
    calibrate(GOOD)
    score({"pass": 20, "fail": 5})
    for path in Path("reports").glob("*.json"):
        assert "applicab" not in path.read_text()
        assert "ignored" not in path.read_text()


@pytest.mark.parametrize(
    ("votes", "agreed"),
    [
        (["fail", NA, NA], "fail"),
        (["pass", NA, NA], NA),
        (["pass", NA], "pass"),
        (["pass", "fail", NA, NA, NA], "fail"),
        (["pass", "pass", "fail", NA], "pass"),
    ],
)
def test_a_split_among_people(votes, agreed):
    assert consensus(dict(zip("abcde", votes, strict=False)), PASSES) == agreed


@given(st.lists(st.sampled_from("12345"), min_size=1, max_size=5), st.integers(1, 6))
def test_marking_it_never_hides_a_fail(labels, marks):
    before = consensus(dict(enumerate(labels)), STARS)
    after = consensus(dict(enumerate(labels + [NA] * marks)), STARS)
    assert after == before or (after == NA and before in STARS.passing)


def test_people_who_split_are_listed_and_those_who_all_mark_it_are_not():
    rows = items(GOOD)
    for row in rows:
        row["ann"] = row["bob"] = row.pop("human")
    rows[0] |= {"ann": "N/A", "bob": "N/A"}
    rows[-1] |= {"ann": "N/A"}
    write_spec(rows, judges=COLUMN_JUDGE, humans=["ann", "bob"])
    run()
    (humans,) = report()["humans"]
    assert humans["metrics"]["kappa"]["value"] == 1
    assert [(d["id"], d["consensus"]) for d in humans["disputed"]] == [("i080", "fail")]


def test_an_unknown_label_points_to_both_ways_out():
    text = calibrate(TRAP | {("skip", "pass"): 1}).text
    assert "write N/A" in text
    assert "under 'ignore'" in text


def test_the_scorecard_gives_its_figures(data):
    name = "refund policy followed"
    write_spec(
        str(data / "shapes" / "scorecard.xlsx"),
        judges={"ai": {"verdicts": f"AI: {name}"}},
        columns={"id": "Ticket", "answer": "Transcript", "human": f"QA: {name}"},
    )
    run()
    assert (result()["n"], round(value("kappa"), 4)) == (30, 0.6591)


# The judge's N/A.


def test_a_wrong_one_is_a_disagreement_in_a_category_of_its_own():
    counts = GOOD | {("fail", "N/A"): 6, ("pass", "n/a"): 3, ("pass", "fail"): 2}
    outcome = calibrate(counts)
    rows = items(counts)
    expected = cohen_kappa_score(
        [row["human"] for row in rows], [row["judge"].lower() for row in rows]
    )
    assert value("kappa") == pytest.approx(expected)
    assert hits("fails_caught") == (40, 46)
    assert hits("passes_kept") == (40, 45)
    assert result()["counts"]["no_verdict"] == 0
    assert len(result()["disagreements"]) == result()["counts"]["disagreements"] == 11
    assert {"human": "fail", "judge": NA, "count": 6} in result()["confusion"]
    assert "fail, judged N/A 6" in outcome.text


def test_saying_it_in_place_of_a_wrong_label_cannot_clear_a_bar_on_kappa():
    gate = {"kappa": "at least 0.81"}
    outcome = calibrate(GOOD | {("fail", "N/A"): 9}, gate=gate)
    assert value("kappa") > 0.81
    assert outcome.code == 1
    assert "each wrong N/A counted as a wrong label" in outcome.text


def test_on_a_range_it_is_as_bad_as_any_score():
    pairs = [(str(n), str(n)) for n in range(1, 6)] * 6 + [("2", "3"), ("4", "5")]
    write_spec(items_for(*pairs, ("2", "N/A")), judges=COLUMN_JUDGE, scale="1-5")
    run()
    human = [int(label) for label, _ in pairs] + [2]
    ways = [[int(said) for _, said in pairs] + [last] for last in range(1, 6)]
    kappas = [cohen_kappa_score(human, way, weights="quadratic") for way in ways]
    assert value("weighted_kappa") == pytest.approx(min(kappas))
    assert value("spearman") == pytest.approx(min(spearmanr(human, w)[0] for w in ways))
    assert value("offset") == pytest.approx(5 / 33)
    assert hits("within_one") == (32, 33)


@given(st.lists(st.sampled_from([*"12345", NA]), min_size=2, max_size=6), st.data())
def test_losing_a_vote_never_changes_the_verdict(votes, data):
    lost = list(votes)
    lost[data.draw(st.integers(0, len(votes) - 1))] = None
    assert vote(lost, STARS) in (None, vote(votes, STARS))
    assert (vote(votes, STARS) == NA) == (2 * votes.count(NA) > len(votes))


def test_juries_and_comparisons_count_it_as_wrong():
    rows = items(GOOD)
    for row in rows:
        row["b"] = row["c"] = row["judge"]
    for row in rows[-12:]:
        row["b"] = row["c"] = "N/A"
    judges = {name: {"verdicts": name} for name in ("judge", "b", "c")}
    write_spec(rows, judges=judges | {"all": {"jury": list(judges)}}, candidate="all")
    run()
    assert hits("fails_caught") == (28, 40)
    comparison = result("b")["comparison"]
    assert (comparison["outcome"], comparison["change"]["broke"]) == ("worse", 12)


def test_taking_to_it_is_drift():
    calibrate(GOOD)
    rows = items(GOOD)
    for row in rows[-25:]:
        row["judge"] = "N/A"
    write_spec(rows, judges=COLUMN_JUDGE)
    run()
    assert result()["drift"]["detected"]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ('{"explanation": "No refund is asked for.", "verdict": "does not apply"}', NA),
        ("**N/A**", NA),
        ("Verdict: not applicable", NA),
        ("Verdict: N.A.", NA),
        ("N/A - the customer never asks for a refund.", NA),
        ("Does not apply. Nobody asks for a refund.", NA),
        ("The exception does not apply here.\nVerdict: fail", "fail"),
        ("Notes: N/A", None),
        ("#N/A", None),
        ("Verdict: N/A or fail", None),
    ],
)
@pytest.mark.parametrize("applies", ["", "A refund is asked for."])
def test_replies(reply, label, applies):
    criterion = Criterion("ok", "", PASS_FAIL, passing=PASSES.passing, applies=applies)
    assert Reader(criterion).read(reply).label == label


def test_an_empty_field_takes_no_verdict_away_unless_the_judge_may_say_it():
    assert Reader(PASSES).read("Sources: N/A\nVerdict: pass").label == "pass"


def test_a_model_is_offered_a_listed_one_as_the_spec_spells_it(api):
    rows = items({("pass", "pass"): 12, ("fail", "fail"): 12, ("n/a", "N/A"): 6})
    write_spec(rows, {"built in": {}}, scale=["pass", "fail", "N/A"], trials=1)
    run()
    assert 'one of "pass", "fail", "N/A"' in result()["prompt"]["user"]
    assert result()["applicability"]["recognised"]["hits"] == 6


def test_a_model_is_asked_about_marked_items_only_if_it_may_say_so(api):
    rows = items({("pass", "pass"): 12, ("fail", "fail"): 12, ("N/A", NA): 6})
    write_spec(rows, trials=1)
    outcome = run()
    assert report()["calls"]["live"] == 24
    assert "Add 'applies' to the criterion" in outcome.text
    write_spec(rows, trials=1, criteria=APPLIES)
    run()
    assert result()["n"] == 24
    assert result()["applicability"]["recognised"]["hits"] == 6


def test_improve_copes_with_marked_items(api):
    counts = {("pass", "pass"): 20, ("fail", "fail"): 20, ("fail", NA): 8}
    rows = items(counts | {("N/A", NA): 10, ("N/A", "pass"): 6})
    write_spec(rows, trials=1, criteria=APPLIES, holdout="40%")
    run()
    assert judgecal("improve", SPEC).code < 2


# New answers.


def test_score_leaves_it_out_of_the_rate():
    calibrate(GOOD | {("N/A", "N/A"): 40})
    outcome, scores = score({"pass": 30, "fail": 10, "N/A": 60})
    (found,) = scores["results"]
    assert outcome.code == 0
    assert found["pass_rate"]["raw"] == 0.75
    assert found["pass_rate"]["value"] == pytest.approx(0.75)
    assert (found["not_applicable"], found["need_a_person"]) == (60, 0)
    assert "passed 75% of 40 answers" in outcome.text
    with Path("reports/demo.scores.csv").open(encoding="utf-8-sig") as file:
        *_, last = csv.DictReader(file)
    assert (last["verdict"], last["needs a person"]) == (NA, "no")


def test_score_takes_out_the_passes_that_are_really_not_applicable():
    calibrate(GOOD | {("N/A", "N/A"): 30, ("N/A", "pass"): 10})
    _, scores = score({"pass": 20 + 20, "fail": 20, "N/A": 60})
    assert scores["pass_rate"]["value"] == pytest.approx(0.5)


def test_score_puts_back_the_fails_that_the_judge_calls_not_applicable():
    calibrate(GOOD | {("fail", "N/A"): 10, ("N/A", "N/A"): 30})
    _, scores = score({"pass": 50, "fail": 40, "N/A": 10}, "--anyway")
    assert scores["pass_rate"]["value"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("others", "why"),
    [
        ({}, "not tested on any item that people marked N/A"),
        ({("fail", "N/A"): 2}, "not tested on any item that people marked N/A"),
        ({("N/A", "fail"): 3}, "recognised 0 of 3 items"),
    ],
)
def test_without_support_it_is_scored_just_as_no_verdict(others, why):
    calibrate(GOOD | others)
    _, blank = score({"pass": 60, "": 40}, "--min-pass-rate", "80%")
    outcome, scores = score({"pass": 60, "N/A": 40}, "--min-pass-rate", "80%")
    (found,) = scores["results"]
    assert outcome.code == 1
    assert found.pop("unsupported_not_applicable") == found["no_verdict"] == 40
    assert found == blank["results"][0]
    assert found["pass_rate"]["at_worst"] == pytest.approx(0.6, abs=0.03)
    assert "said N/A of 40 answers, which counts as no verdict" in outcome.text
    assert why in outcome.text
    with Path("reports/demo.scores.csv").open(encoding="utf-8-sig") as file:
        *_, last = csv.DictReader(file)
    assert (last["verdict"], last["needs a person"]) == ("", "yes")


def test_a_least_pass_rate_is_not_met_by_answers_that_are_all_left_out():
    calibrate(GOOD | {("N/A", "N/A"): 10})
    outcome, _ = score({"N/A": 10}, "--min-pass-rate", "80%")
    assert outcome.code == 1
    assert "applies to no answer" in outcome.text


def calibrate_two_criteria(counts):
    rows = []
    for row in items(counts):
        cells = [f"{who}.{name}" for who in ("human", "judge") for name in "ab"]
        rows.append({"answer": row["answer"]} | dict.fromkeys(cells, row["human"]))
    criteria = {name: {"description": name} for name in "ab"}
    write_spec(rows, judges=COLUMN_JUDGE, criteria=criteria)
    run()


@pytest.mark.parametrize(("marked", "passed"), [(0, None), (10, True)])
def test_a_criterion_is_passed_over_only_with_support(marked, passed):
    calibrate_two_criteria(GOOD | {("N/A", "N/A"): marked})
    rows = [{"answer": f"{n}", "judge.a": "NA", "judge.b": "pass"} for n in range(60)]
    scored = library.score(SPEC, rows, min_pass_rate=0.9)
    assert scored.passed is bool(passed)
    assert scored.grades[0].passed is passed
    assert library.grader(SPEC).grade(rows[0]).passed is passed


def test_an_answer_passes_on_the_criteria_that_apply():
    calibrate_two_criteria(GOOD | {("N/A", "N/A"): 10})
    grader = library.grader(SPEC)
    grade = grader.grade({"answer": "x", "judge.a": "N/A", "judge.b": "pass"})
    assert grade.passed is True
    assert grade.criteria["a"].not_applicable
    assert grade.criteria["a"].passed is None
    grade = grader.grade({"answer": "x", "judge.a": "N/A", "judge.b": "N/A"})
    assert (grade.passed, grade.not_applicable) == (None, True)


@pytest.mark.parametrize("recognised", [0.95, 0.75, 0.1])
def test_the_range_covers_the_true_rate(recognised):
    stream = np.random.default_rng(1)
    missed = 1 - recognised
    errors = np.array(
        [
            [0.9, 0.07, 0.03],
            [0.08, 0.85, 0.07],
            [0.8 * missed, 0.2 * missed, recognised],
        ]
    )
    truth = np.array([0.42, 0.18, 0.4])
    covered = {"any": 0, "random": 0}
    widths = []
    for _ in range(60):
        people = stream.multinomial(150, truth)
        rows = [Outcomes(*row) for row in stream.multinomial(people, errors)]
        verdicts = Outcomes(*stream.multinomial(400, truth @ errors))
        low, high = unmixed(VerdictTable(*rows), verdicts, people[2] / 150).interval
        covered["any"] += low <= 0.7 <= high
        widths.append(high - low)
        low, high = by_verdict(VerdictTable(*rows), verdicts).interval
        covered["random"] += low <= 0.7 <= high and high - low < 0.3
    assert min(covered.values()) >= 53
    assert np.median(widths) < 0.5
