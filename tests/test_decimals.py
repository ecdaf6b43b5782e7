"""Decimals on a range: rounded for tables of counts, and exact for the rest."""

import json
import random
from statistics import fmean

import pytest
from pytest import approx
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score
from support import COLUMN_JUDGE, items_for, result, run, value, write_csv, write_spec
from test_replies import read


def half_up(numbers):
    return [int(number + 100.5) - 100 for number in numbers]


@pytest.mark.parametrize(
    ("text", "label", "exact"),
    [
        ("3.67", "4", 3.67),
        ("3,5", "4", 3.5),
        ("2.49", "2", 2.49),
        ("4.5/5", "5", 4.5),
        ("It is fluent.\nScore: 2.5", "3", 2.5),
        ('{"explanation": "Fine.", "verdict": 4.25}', "4", 4.25),
        ("Score: 4. It mentions version 2.5", "4", None),
        ("5.2", None, None),
        ("0.6", None, None),
        ("4.5/10", None, None),
        ("350%", None, None),
        ("Score: 3.6 or 3.9", None, None),
        ("Score: 3.5\nScore: 2", None, None),
    ],
)
def test_a_decimal_in_a_reply(text, label, exact):
    rating = read(text, "1-5")
    assert (rating.label, rating.exact) == (label, exact)


@pytest.mark.parametrize("seed", range(4))
def test_figures_against_scipy_and_scikit_learn(seed):
    stream = random.Random(seed)
    low = stream.choice([1, -2])
    people = [low + stream.randint(0, 24) / 6 for _ in range(40)]
    judge = [min(low + 4, score + stream.randint(0, 6) / 4) for score in people]
    cells = [
        (f"{a:.2f}", str(b).replace(".", ","))
        for a, b in zip(people, judge, strict=True)
    ]
    people = [round(score, 2) for score in people]
    write_spec(items_for(*cells), COLUMN_JUDGE, f"{low} to {low + 4}")
    run()
    assert value("spearman") == approx(spearmanr(people, judge)[0])
    assert value("offset") == approx(fmean(judge) - fmean(people))
    assert value("kappa") == approx(cohen_kappa_score(half_up(people), half_up(judge)))


def test_scores_that_all_round_alike_still_have_an_order():
    write_spec(
        items_for(("3.6", "3.7"), ("3.9", "4"), ("4.2", "4.4")), COLUMN_JUDGE, "1-5"
    )
    run()
    assert (value("spearman"), value("kappa")) == (1, None)


def test_people_trials_and_jurors_merge_by_the_lower_median_of_their_decimals():
    item = {"ann": "2.2", "bob": "4", "cy": "3.25", "dee": "N/A"}
    item |= {"id": "1", "t1": "4.75", "t2": "1", "t3": "3.6", "other": "3.9"}
    judges = {
        "trials": {"verdicts": ["t1", "t2", "t3"]},
        "other": {"verdicts": "other"},
        "both": {"jury": ["trials", "other"]},
    }
    write_spec([item], judges, "1-5", humans=["ann", "bob", "cy", "dee"])
    run()
    offsets = [value("offset", result(name)) for name in judges]
    assert offsets == approx([0.35, 0.65, 0.35])


def test_a_missing_score_lowers_spearman():
    pairs = [(str(1 + n / 5), str(1 + n / 6)) for n in range(20)]
    write_spec(items_for(*pairs, ("4.9", "")), COLUMN_JUDGE, "1-5")
    run()
    assert value("spearman") < 0.8
    assert value("spearman", result()["answered_only"]) == 1


def test_a_bar_on_spearman_says_how_many_labels_it_needs():
    pairs = [(str(1 + n / 5), str(1 + n / 6)) for n in range(20)]
    write_spec(
        items_for(*pairs), COLUMN_JUDGE, "1-5", gate={"spearman": "at least 0.9"}
    )
    assert "To confirm it, label at least" in run().text


@pytest.mark.parametrize("scale", ["0-1", "pass/fail"])
def test_peoples_scores_from_0_to_1_are_not_rounded(scale):
    passing = [1] if scale == "0-1" else None
    write_spec(
        items_for(("0.67", "1"), ("1", "1")), COLUMN_JUDGE, scale, passing=passing
    )
    outcome = run()
    assert (outcome.code, "write 'scale: 0-100'" in outcome.text) == (2, True)


@pytest.mark.parametrize(
    ("scale", "words"), [("1-3", "not a score from 1 to 3"), ("pass/fail", "a range")]
)
def test_a_decimal_off_the_scale_points_to_the_scale(scale, words):
    write_spec(items_for(("3.67", "1"), ("1", "1")), COLUMN_JUDGE, scale)
    outcome = run()
    assert (outcome.code, words in outcome.text) == (2, True)


def test_averaged_scores_of_a_real_shape(data):
    items = str(data / "shapes" / "averaged-scores.csv")
    judges = {"mean": {"verdicts": "judge_mean"}}
    write_spec(items, judges, "1-5", columns={"human": "expert_mean"})
    run()
    assert (result()["n"], value("kappa")) == (36, approx(0.369, abs=5e-4))


@pytest.mark.parametrize("name", ["nat_score_only", "eng_score_only"])
def test_topical_chat_as_it_stands_and_by_the_mean_of_its_trials(data, name):
    folder = data / "sets" / "topicalchat-trials"
    expected = json.loads((folder / "expected.json").read_bytes())["recomputed"][name]
    human = "human_mean_" + ("naturalness" if name[0] == "n" else "engagingness")
    trials = [f"judge_{name}_t{n:02}" for n in range(1, 21)]
    judges = {"trials": {"verdicts": trials}}
    write_spec(str(folder / "items.jsonl"), judges, "1-3", columns={"human": human})
    assert run().code == 1
    assert (result()["n"], result()["answered_only"]["n"]) == (360, expected["n"])

    rows = map(json.loads, (folder / "items.jsonl").read_bytes().splitlines())
    means = [
        {"id": row["id"], "human": row[human], "judge": fmean(map(row.get, trials))}
        for row in rows
        if row[trials[0]] is not None
    ]
    write_csv("means.csv", means)
    write_spec("../means.csv", COLUMN_JUDGE, "1-3")
    run("--new-baseline")
    assert value("spearman") == approx(expected["spearman_of_trial_mean"], abs=1e-9)
