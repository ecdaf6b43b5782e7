"""Ranges, categories and pairs, from a model and from columns."""

import pytest
from pytest import approx
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score
from standin import verdict
from support import COLUMN_JUDGE, MODEL_JUDGE, items_for, result, run, value, write_spec

PAIR_JUDGE = {"only": {"prompt": "{{ answer_a }}|{{ answer_b }}"}}


@pytest.fixture(params=["live", "recorded"])
def judges(request):
    if request.param == "recorded":
        return COLUMN_JUDGE
    request.getfixturevalue("api")
    return MODEL_JUDGE


def items_in(labels, counts):
    cells = [
        (h, j, n)
        for h, row in zip(labels, counts, strict=True)
        for j, n in zip(labels, row, strict=True)
    ]
    return items_for(*((human, judge) for human, judge, n in cells for _ in range(n)))


def criteria(scale, **more):
    return {"correct": {"description": "How good it is.", "scale": scale, **more}}


def test_a_range(judges):
    rows = items_in("0123", [[5, 1, 0, 0], [0, 4, 1, 1], [0, 1, 5, 1], [0, 0, 0, 6]])
    write_spec(rows, judges, criteria=criteria("0-3", passing=[2, 3]), trials=1)
    assert run().code == 1
    human, judge = ([int(row[name]) for row in rows] for name in ("human", "judge"))
    assert value("kappa") == approx(cohen_kappa_score(human, judge))
    assert value("weighted_kappa") == approx(
        cohen_kappa_score(human, judge, weights="quadratic")
    )
    assert value("spearman") == approx(spearmanr(human, judge).statistic)
    names = ("agreement", "within_one", "offset", "fails_caught", "passes_kept")
    assert [value(name) for name in names] == [
        20 / 25,
        24 / 25,
        4 / 25,
        10 / 12,
        12 / 13,
    ]
    met = {check["metric"]: check["met"] for check in result()["gate"]}
    assert met == {"weighted_kappa": True, "within_one": True, "fails_caught": False}


def test_categories(judges):
    labels = ["billing", "shipping", "other"]
    write_spec(
        items_in(labels, [[13, 1, 0], [1, 11, 1], [0, 1, 4]]), judges, labels, trials=1
    )
    assert (run().code, value("kappa")) == (1, approx(0.798, abs=5e-4))
    assert set(result()["metrics"]) == {"agreement", "kappa", "unstable"}


@pytest.mark.parametrize("lost", [13, 14, 26, 27])
def test_losing_a_wrong_category_does_not_lift_kappa_over_the_bar(lost):
    rows = items_in("xyz", [[13, 1, 0], [1, 11, 1], [0, 1, 4]])
    assert rows[lost]["judge"] != rows[lost]["human"]
    rows[lost]["judge"] = ""
    write_spec(rows, COLUMN_JUDGE, list("xyz"))
    assert run().code == 1
    assert value("kappa") < 0.7985


def test_a_score_that_nobody_gave_keeps_its_place_on_the_range():
    rows = items_in("125", [[6, 2, 0], [0, 6, 2], [0, 1, 7]])
    write_spec(rows, COLUMN_JUDGE, "1-5")
    run()
    human, judge = ([int(row[name]) for row in rows] for name in ("human", "judge"))
    assert value("weighted_kappa") == approx(
        cohen_kappa_score(human, judge, labels=range(1, 6), weights="quadratic")
    )


def test_a_missing_score_counts_as_the_far_end_of_the_range():
    found = []
    for said in ("", "1"):
        *right, last = items_for(*[(n, n) for n in "12345" * 4], ("5", "5"))
        write_spec([*right, last | {"judge": said}], COLUMN_JUDGE, "1-5")
        run()
        found.append(
            [value(name) for name in ("weighted_kappa", "spearman", "within_one")]
        )
    assert found[0] == found[1]


def test_trials_on_a_range_take_the_lower_median():
    scores = [(2, 5, 3, 4), (5, 5, 1, 1), (4, 4, 4, ""), (3, 3, 4, "")]
    rows = [
        dict(zip(("t1", "t2", "t3", "t4"), trials, strict=True), human=3)
        for trials in scores
    ]
    write_spec(rows, {"existing": {"verdicts": ["t1", "t2", "t3", "t4"]}}, "1-5")
    run()
    assert [entry["judge"] for entry in result()["ratings"]] == ["3", "1", "4", "3"]


def pairs(n):
    return [
        {
            "id": f"p{at}",
            f"answer_{won}": f"good {at}",
            f"answer_{lost}": f"poor {at}",
            "human": won,
        }
        for at, (won, lost) in enumerate(["ab", "ba"] * (n // 2))
    ]


def test_a_pair_is_asked_in_both_orders_and_mapped_back(api):
    api.script = lambda request: verdict(
        "a" if request.prompt.index("good ") < request.prompt.index("poor ") else "b"
    )
    write_spec(pairs(20), PAIR_JUDGE, "pairwise", trials=1)
    assert (run().code, len(api.requests), value("kappa"), value("order_flips")) == (
        0,
        40,
        1,
        0,
    )


def test_a_model_that_always_picks_the_first_has_no_verdicts(api):
    api.script = lambda _: verdict("a")
    write_spec(pairs(20), PAIR_JUDGE, "pairwise", trials=1)
    assert (
        run().code,
        value("agreement"),
        value("order_flips"),
        result()["incomplete"],
    ) == (1, 0, 1, False)
    position = result()["probes"]["position"]
    assert (position["up"], position["down"], position["detected"]) == (20, 0, True)


def test_recorded_pairs_tell_a_flip_from_a_lost_verdict():
    cells = [
        *["aaa", "bbb"] * 9,
        "aab",
        "aab",
        "bba",
        ("a", "a", "tie"),
        ("b", "b", ""),
        ("tie",) * 3,
    ]
    rows = [dict(zip(("human", "one", "two"), cell, strict=True)) for cell in cells]
    write_spec(rows, {"existing": {"verdicts": "one", "swapped": "two"}}, "pairwise")
    assert (run().code, value("agreement"), value("order_flips")) == (
        1,
        19 / 24,
        5 / 24,
    )
    assert value("order_flips", result()["answered_only"]) == 4 / 23
    assert [
        result()["probes"]["position"][key] for key in ("up", "down", "n", "lost")
    ] == [2, 1, 23, 1]


def test_pairs_in_one_order_are_not_gated_on_flips():
    write_spec(items_for(*[("1", "1"), ("2", "2")] * 10), COLUMN_JUDGE, "pairwise")
    assert (run().code, value("order_flips")) == (0, None)
    assert [check["metric"] for check in result()["gate"]] == ["kappa"]
