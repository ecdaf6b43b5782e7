"""The decision, how sure it is, and what would settle it."""

from pathlib import Path

import pytest
from invented import CRITERIA, calibrated, grades_of, item
from msgspec.structs import replace
from pytest import approx
from standin import as_told, message
from support import (
    COLUMN_JUDGE,
    items_for,
    report,
    result,
    run,
    table,
    value,
    write_spec,
)
from test_review import Page
from test_stale import OWN, TRUTH, catching_half, export, label_truly, reworded

from judgecal.core.bars import Bar
from judgecal.core.items import Review
from judgecal.core.ratings import Rating
from judgecal.core.verdicts import of_trials

TRIALS = {"existing": {"verdicts": ["t1", "t2", "t3"]}}
CELLS = {"p": "pass", "f": "fail", "u": "unsure", "-": ""}


def decide(items, judges=COLUMN_JUDGE, **keys):
    write_spec(items, judges, **keys)
    outcome = run()
    assert outcome.code == (not report()["ready"]), outcome.output
    return result()


def checks(found):
    return {check["metric"]: check for check in found["gate"]}


def with_trials(*groups):
    """From (count, human, trials), where `pf-` is a pass, a fail and a lost trial."""
    rows = [(human, trials) for n, human, trials in groups for _ in range(n)]
    return [
        {"id": f"i{n}", "human": human}
        | {f"t{at}": CELLS[cell] for at, cell in enumerate(trials, 1)}
        for n, (human, trials) in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("counts", "ready", "certainty"),
    [
        ((40, 0, 0, 40), True, "confirmed"),
        ((10, 0, 0, 14), True, "provisional"),
        ((10, 2, 0, 12), False, "uncertain"),
        ((10, 7, 0, 7), False, "clearly"),
    ],
)
def test_the_four_levels_of_certainty(counts, ready, certainty):
    found = decide(table(*counts))
    assert (found["ready"], found["certainty"]) == (ready, certainty)


@pytest.mark.parametrize(
    ("counts", "kappa"), [((24, 5, 2, 9), 0.595), ((1, 1, 5, 3), -0.071)]
)
def test_kappa_of_known_tables(counts, kappa):
    assert round(value("kappa", decide(table(*counts))), 3) == kappa


@pytest.mark.parametrize(
    ("counts", "metric", "met", "missed"),
    [
        ((10, 1, 2, 20), "kappa", "0.80", "0.8000001"),
        ((10, 43, 0, 57), "fails_caught", "57%", "57.0001%"),
    ],
)
def test_thresholds_compare_exactly(counts, metric, met, missed):
    assert decide(table(*counts), gate={metric: met})["ready"]
    assert not decide(table(*counts), gate={metric: missed})["ready"]


def test_the_labels_that_it_asks_for_do_confirm_it():
    found = checks(decide(table(10, 0, 0, 14)))
    assert (
        found["fails_caught"]["more"],
        found["fails_caught"]["more_at_this_rate"],
    ) == (21, 21)
    assert found["kappa"]["more"] == 23
    assert decide(table(12, 0, 0, 35))["certainty"] == "confirmed"
    assert (
        decide(table(12, 0, 0, 34))["certainty"]
        == decide(table(11, 0, 0, 35))["certainty"]
        == "provisional"
    )


def test_a_judge_below_the_bar_is_never_confirmed_at_its_present_rate():
    check = checks(decide(table(10, 2, 0, 12)))["fails_caught"]
    assert (check["more"], check["more_at_this_rate"]) == (55, None)


def test_items_in_cases_count_for_less():
    rows = [row | {"case": n % 8} for n, row in enumerate(table(10, 2, 0, 12))]
    assert decide(rows)["metrics"]["kappa"]["interval"] == approx(
        [0.42, 0.97], abs=0.01
    )


@pytest.mark.parametrize(
    ("counts", "unmet"),
    [
        ((5, 0, 0, 15), []),
        ((9, 0, 0, 10), ["20 labelled items (there are 19)"]),
        ((4, 0, 0, 20), ["5 passing items (there are 4)"]),
        ((20, 0, 0, 1), ["5 failing items (there is 1)"]),
        ((18, 6, 0, 0), ["a kappa above 0"]),
    ],
)
def test_minimums_hold_whatever_the_gate_says(counts, unmet):
    found = decide(table(*counts), gate={"agreement": "50%"})
    assert (found["unmet"], found["ready"]) == (unmet, not unmet)


@pytest.mark.parametrize(
    ("counts", "rate", "advice"),
    [
        ((24, 0, 0, 0), "fails_caught", "add failing"),
        ((0, 0, 0, 24), "passes_kept", "add passing"),
    ],
)
def test_an_undefined_metric_is_null_says_why_and_fails_its_bar(counts, rate, advice):
    found = decide(table(*counts), gate={"kappa": 0, rate: 0})
    for check in found["gate"]:
        assert (check["measured"]["value"], check["met"]) == (None, False)
        assert advice in check["measured"]["why"]


def test_a_gate_with_nothing_to_check_yet_confirms_nothing():
    found = decide(table(14, 3, 3, 14), gate={"drift": "not detected"})
    assert (
        checks(found)["drift"]["sets_baseline"],
        found["ready"],
        found["certainty"],
    ) == (
        True,
        True,
        "provisional",
    )


@pytest.mark.parametrize(
    "gate", [{"drift": "not detected"}, {"leniency": "not detected"}]
)
def test_a_gate_without_a_bar_on_agreement_lets_no_poor_judge_through(gate):
    found = decide(table(35, 15, 15, 35), gate=gate)
    assert found["unmet"] == [
        "a kappa of at least 0.50, since the gate has no bar on agreement"
    ]


def test_no_verdicts_at_all_is_not_ready():
    found = decide(items_for(*[("fail", "")] * 14, *[("pass", "")] * 10))
    assert (found["ready"], value("agreement"), found["answered_only"]["n"]) == (
        False,
        0,
        0,
    )


def test_a_confirmed_bar_needs_the_whole_interval():
    gate = {"fails_caught": "90%", "confirmed": True}
    assert [
        decide(table(10, 0, 0, fails), gate=gate)["ready"] for fails in (34, 35)
    ] == [False, True]


def test_a_lost_verdict_cannot_confirm_a_bar_by_spreading_the_errors_over_cases():
    rows = [row | {"case": n // 10} for n, row in enumerate(table(0, 5, 0, 95))]
    rows += [row | {"id": f"p{n}"} for n, row in enumerate(table(20, 0, 0, 0))]
    gate = {"fails_caught": "73%", "confirmed": True}
    assert not decide(rows, gate=gate)["ready"]
    rows[50]["judge"] = ""
    found = decide(rows, gate=gate)
    assert found["metrics"]["fails_caught"]["interval"][0] > 0.73
    assert not found["ready"]


def test_a_scoped_bar_counts_only_its_slice():
    rows = [
        row | {"topic": "Refunds " if 18 <= n < 26 else "other"}
        for n, row in enumerate(table(20, 2, 0, 30))
    ]
    gate = [
        {"fails_caught": "90%"},
        {"only": {"topic": "refunds"}, "fails_caught": "90%"},
    ]
    found = [
        (c["only"], c["measured"]["hits"], c["measured"]["of"], c["met"])
        for c in decide(rows, gate=gate)["gate"]
    ]
    assert found == [({}, 30, 32, True), ({"topic": "refunds"}, 4, 6, False)]


@pytest.mark.parametrize(
    ("purpose", "bars", "ready"),
    [
        ("release gate", {"kappa": 0.8, "fails_caught": 0.9}, False),
        ("regression signal", {"kappa": 0.6, "drift": None}, False),
        ("triage filter", {"fails_caught": 0.95, "passes_kept": 0.5}, True),
    ],
)
def test_a_purpose_supplies_the_gate(purpose, bars, ready):
    found = decide(table(11, 0, 9, 20), purpose=purpose)
    assert (
        {name: check["threshold"] for name, check in checks(found).items()},
        found["ready"],
    ) == (
        bars,
        ready,
    )


def test_each_criterion_is_gated_on_its_own():
    rows = [
        {
            "human.right": r["human"],
            "judge.right": r["judge"],
            "human.tone": 1 + n % 3,
            "judge.tone": 1 + n % 2,
        }
        for n, r in enumerate(table(12, 0, 0, 12))
    ]
    criteria = {
        "right": {"description": "Right.", "scale": "pass/fail"},
        "tone": {"description": "Kind.", "scale": "1-3"},
    }
    decide(rows, criteria=criteria)
    assert [(r["criterion"], r["ready"]) for r in report()["results"]] == [
        ("right", True),
        ("tone", False),
    ]
    assert not report()["ready"]


def test_a_refusal_counts_as_wrong_and_leaves_the_result_incomplete(api):
    def refuses_two(request):
        refused = "Answer 023" in request.prompt or "Answer 024" in request.prompt
        return message("", stop_reason="refusal") if refused else as_told(request)

    api.script = refuses_two
    write_spec(table(10, 0, 0, 14))
    assert (run().code, result()["incomplete"]) == (1, True)
    assert (value("kappa"), value("fails_caught"), value("unstable")) == (
        5 / 6,
        12 / 14,
        2 / 24,
    )
    assert [entry["id"] for entry in result()["no_verdict"]] == ["i023", "i024"]
    assert (
        result()["answered_only"]["n"],
        value("kappa", result()["answered_only"]),
    ) == (22, 1)


def test_trials_vote_and_a_lost_or_split_one_is_unstable():
    rows = with_trials(
        (10, "pass", "ppp"),
        (11, "fail", "fff"),
        (1, "fail", "ffp"),
        (1, "fail", "ff-"),
        (1, "fail", "fp-"),
    )
    found = decide(rows, TRIALS)
    assert (value("fails_caught"), value("unstable")) == (13 / 14, 3 / 24)
    assert [name for name, check in checks(found).items() if not check["met"]] == [
        "unstable"
    ]


@pytest.mark.parametrize(("trials", "incomplete"), [("fp-", True), ("pp-", False)])
def test_it_is_incomplete_only_if_the_lost_trials_could_have_made_it_ready(
    trials, incomplete
):
    found = decide(
        with_trials((10, "pass", "ppp"), (12, "fail", "fff"), (2, "fail", trials)),
        TRIALS,
    )
    assert (found["ready"], found["incomplete"]) == (False, incomplete)


def test_it_is_not_incomplete_while_a_probe_fails_the_gate_anyway():
    rows = table(20, 9, 0, 21)
    rows[-1]["judge"] = ""
    assert decide(rows, gate={"fails_caught": "70%"})["incomplete"]
    assert not decide(rows, gate={"fails_caught": "70%", "leniency": "not detected"})[
        "incomplete"
    ]


def without_last_verdict(rows):
    return [*rows[:-1], rows[-1] | {"judge": ""}]


@pytest.mark.parametrize(
    ("counts", "incomplete"), [((35, 15, 15, 35), False), ((38, 13, 12, 37), True)]
)
def test_it_is_incomplete_only_if_the_lost_verdict_would_reach_the_least_kappa(
    counts, incomplete
):
    """With that verdict right, kappa is 0.40 in one case and 0.50 in the other."""
    rows = without_last_verdict(table(*counts))
    found = decide(rows, gate={"drift": "not detected"})
    assert (found["needs"], found["incomplete"]) == (["agreement"], incomplete)
    assert ("the judge would be ready" in run().text) == incomplete


def test_it_is_not_incomplete_while_stale_labels_outnumber_the_rest():
    assert decide(TRUTH)["ready"]
    unedited = without_last_verdict(TRUTH[25:55])
    found = decide(reworded(TRUTH[:25]) + unedited + reworded(TRUTH[55:]))
    assert "outnumber the rest" in found["unmet"][0]
    assert (found["counts"]["no_verdict"], found["incomplete"]) == (1, False)


def test_it_is_not_incomplete_while_drift_cannot_be_tested():
    gate = {"agreement": "at least 50%", "drift": "not detected"}
    write_spec(without_last_verdict(OWN), COLUMN_JUDGE, gate=gate)
    label_truly(Page(file=export(TRUTH)))
    run()
    export(catching_half(TRUTH))
    run()
    Path("new.csv").unlink()
    run()
    assert "to test drift on" in result()["unmet"][0]
    assert (result()["counts"]["no_verdict"], result()["incomplete"]) == (1, False)


@pytest.mark.parametrize(("fails", "incomplete"), [(34, False), (35, True)])
def test_it_is_not_incomplete_if_only_a_corrected_label_would_confirm_it(
    fails, incomplete
):
    """The bar takes 35 fails to confirm. One more was first labelled a pass."""
    criterion = CRITERIA["pass/fail"]
    labels = ["pass"] * 10 + ["fail"] * fails
    items = [item(number, label) for number, label in enumerate(labels)]
    correction = {"correct": Review("label was wrong", label="fail")}
    items.append(replace(item(99, "pass"), reviews=correction))
    said = [*labels[:-1], None, "fail"]
    verdicts = [of_trials([[Rating(label)]], criterion, unsure=False) for label in said]

    bar = Bar("fails_caught", 0.9, must_confirm=True)
    found = calibrated(grades_of(criterion, items, verdicts), [bar])
    assert (found.ready, found.incomplete) == (False, incomplete)


def test_abstentions_leave_the_metrics_and_coverage_is_gated_for_each_label():
    rows = with_trials(
        (30, "pass", "ppp"),
        (7, "fail", "fff"),
        (1, "fail", "uuu"),
        (1, "fail", "ffp"),
        (1, "fail", "fpp"),
    )
    found = decide(rows, TRIALS, unsure="ask a person")
    assert (found["n"], value("kappa"), value("coverage"), len(found["abstained"])) == (
        37,
        1,
        37 / 40,
        3,
    )
    missed = [
        (c["metric"], c["only"], c["measured"]["value"])
        for c in found["gate"]
        if not c["met"]
    ]
    assert missed == [("coverage", {"human": "fail"}, 0.7)]
    trade = [
        (t["votes"], t["coverage"]["hits"], t["agreement"]["hits"])
        for t in found["tradeoff"]
    ]
    assert trade == [(1, 39, 38), (2, 39, 38), (3, 37, 37)]


def test_a_judge_that_abstains_on_every_fail_is_not_blamed_on_the_labels():
    found = decide(
        with_trials((15, "pass", "ppp"), (9, "fail", "uuu")),
        TRIALS,
        unsure="ask a person",
    )
    assert not found["ready"]
    assert all(
        "the judge decided" in found["metrics"][name]["why"]
        for name in ("kappa", "fails_caught")
    )


def test_a_bias_that_costs_the_least_kappa_changes_the_decision():
    write_spec(table(30, 18, 0, 12), COLUMN_JUDGE, gate={"drift": "not detected"})
    assert run().code == 1
    leniency = result()["probes"]["leniency"]
    assert (leniency["detected"], leniency["changes_decision"]) == (True, True)
