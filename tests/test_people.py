"""Labels from several people."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score
from support import COLUMN_JUDGE, report, result, run, write_spec

PEOPLE = ["rater_1", "rater_2", "rater_3"]


def calibrate(rows, scale="pass/fail", **keys):
    """Each row has a label from each person, then the judge's. A dash is a blank."""
    names = [*PEOPLE[: len(rows[0]) - 1], "judge"]
    items = [
        {"id": f"i{n}"}
        | {name: str(label).strip("-") for name, label in zip(names, row, strict=True)}
        for n, row in enumerate(rows)
    ]
    write_spec(items, COLUMN_JUDGE, scale, humans=names[:-1], **keys)
    outcome = run()
    assert outcome.code < 2, outcome.output
    return report()["humans"][0]


def consensus():
    return [entry["human"] for entry in result()["ratings"]]


def test_two_people_tied_on_pass_or_fail_make_a_fail_and_a_dispute():
    humans = calibrate(["yyy", "nnn", "yny", "y-y"])
    assert consensus() == ["pass", "fail", "fail", "pass"]
    labels = {"rater_1": "pass", "rater_2": "fail"}
    assert humans["disputed"] == [
        {"id": "i2", "labels": labels, "consensus": "fail", "tied": True}
    ]


def test_people_tied_on_categories_leave_the_item_out():
    humans = calibrate(["xxxx", "xyyy", "xyzz"], list("xyz"))
    assert consensus() == ["x", "y"]
    assert [(d["id"], d["consensus"], d["tied"]) for d in humans["disputed"]] == [
        ("i1", "y", False),
        ("i2", None, True),
    ]
    assert (report()["criteria"][0]["used"], report()["criteria"][0]["tied"]) == (2, 1)


def test_people_on_a_range_give_their_lower_median():
    calibrate(["1523", "25-3", "4444"], "1-5")
    assert consensus() == ["2", "2", "4"]


def test_agreement_among_people_and_the_judge_beside_it():
    rng = np.random.RandomState(1)
    rows = np.clip(
        rng.randint(1, 6, size=(60, 1)) + rng.choice([-1, 0, 0, 0, 1], size=(60, 4)),
        1,
        5,
    )
    humans, (*people, judge) = calibrate(rows.tolist(), "1-5"), rows.T

    def mean_kappa(pairs, weights="quadratic"):
        return approx(
            np.mean([cohen_kappa_score(*pair, weights=weights) for pair in pairs])
        )

    metrics = {name: metric["value"] for name, metric in humans["metrics"].items()}
    assert metrics["alpha"] == approx(
        krippendorff.alpha(np.array(people), level_of_measurement="ordinal")
    )
    assert metrics["kappa"] == mean_kappa(combinations(people, 2), None)
    assert [pair["people"] for pair in humans["pairs"]] == list(
        map(list, combinations(PEOPLE, 2))
    )
    ceiling = result()["ceiling"]
    assert (
        ceiling["people"]
        == metrics["weighted_kappa"]
        == mean_kappa(combinations(people, 2))
    )
    assert ceiling["judge"] == mean_kappa((person, judge) for person in people)


def test_people_are_held_to_the_judges_bar():
    rows = ["yyy", "nnn"] * 10 + ["ynn", "nyn"] * 2
    assert calibrate(rows)["too_low"]
    assert not calibrate(rows, gate={"kappa": 0.6})["too_low"]


def test_people_who_never_vary_have_no_figure():
    metrics = calibrate(["yyy"] * 5)["metrics"]
    assert all(metric["value"] is None and metric["why"] for metric in metrics.values())


def test_the_alternative_annotator_test_never_gates():
    calibrate(["yyyy"] * 94 + ["nnny"] * 6)
    assert (result()["ceiling"]["alt_test"]["passed"], result()["ready"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("scale", "passing"),
    [
        (["yes", "no"], "yes"),
        (["no", "yes"], "yes"),
        (["\u2713", "\u2717"], "\u2713"),
        ("0-1", "0"),
        ("0-1", "1"),
    ],
)
def test_a_tie_between_pass_and_fail_is_a_fail_whatever_they_are_called(scale, passing):
    failing = next(
        label
        for label in (scale.split("-") if "-" in scale else scale)
        if label != passing
    )
    criteria = {"correct": {"scale": scale, "passing": [passing]}}
    calibrate(
        [[passing, failing, passing], [failing, passing, passing], [passing] * 3],
        criteria=criteria,
    )
    assert consensus() == [failing, failing, passing]


def test_people_who_fail_an_item_in_different_words_have_failed_it():
    criteria = {"correct": {"scale": ["good", "weak", "harmful"], "passing": ["good"]}}
    rows = (
        [["good"] * 3] * 40
        + [["harmful"] * 3] * 40
        + [["weak", "harmful", "good"]] * 40
    )
    calibrate(rows, criteria=criteria)
    caught = result()["metrics"]["fails_caught"]
    assert (caught["hits"], caught["of"], result()["ready"]) == (40, 80, False)


@pytest.mark.parametrize("given", [("weak", "harmful"), ("harmful", "weak")])
def test_who_gave_which_label_does_not_settle_a_tie(given):
    criteria = {"correct": {"scale": ["good", "weak", "harmful"], "passing": ["good"]}}
    items = [{"id": "a", "judge": "weak", **dict(zip(PEOPLE, given, strict=False))}]
    write_spec(items, COLUMN_JUDGE, criteria=criteria, humans=PEOPLE[:2])
    assert run() and result()["ratings"][0]["human"] == "harmful"


def test_trials_that_fail_an_item_in_different_words_have_failed_it():
    criteria = {"correct": {"scale": ["good", "weak", "harmful"], "passing": ["good"]}}
    items = [{"id": "a", "human": "weak", "t1": "good", "t2": "weak", "t3": "harmful"}]
    write_spec(items, {"mine": {"verdicts": ["t1", "t2", "t3"]}}, criteria=criteria)
    run()
    assert result()["ratings"][0]["judge"] == "harmful"
