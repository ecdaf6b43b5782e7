"""The history, and drift against the baseline, with scripted verdicts."""

import random
from pathlib import Path

import pytest
from standin import as_told, verdict
from support import (
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    report,
    result,
    run,
    table,
    write_csv,
    write_spec,
)

from judgecal.analysis.drift import ALARM
from judgecal.stats.significance import stratified_test

ITEMS = table(20, 0, 0, 20)
HISTORY = Path("cassettes/demo.history.jsonl")


def lines():
    return len(HISTORY.read_bytes().splitlines())


def changes():
    return report()["history"][-1]["changes"]


def breaking(*numbers):
    return lambda r: (
        verdict("fail")
        if any(f"Answer {n:03}" in r.prompt for n in numbers)
        else as_told(r)
    )


@pytest.fixture
def baseline(api):
    write_spec(ITEMS, purpose="regression signal")
    assert (run().code, result()["drift"]) == (0, None)


def test_a_plain_replay_adds_no_line(baseline):
    run()
    run("--judge", "only", "--offline")
    assert (lines(), result()["drift"]) == (1, None)


def test_fresh_replies_that_agree_are_no_drift(baseline):
    assert (run("--fresh").code, result()["drift"]["detected"], lines()) == (
        0,
        False,
        2,
    )
    assert changes() == ["the replies (asked afresh)"]


def test_one_broken_item_is_within_luck_and_two_are_an_alarm(api, baseline):
    api.script = breaking(1)
    assert (run("--fresh").code, result()["drift"]["frozen_p"]) == (
        0,
        pytest.approx(0.025),
    )
    api.script, api.model = breaking(1, 2), "repointed"
    outcome, drift = run("--fresh"), result()["drift"]
    assert (outcome.code, drift["frozen_p"], drift["flipped"]) == (
        1,
        pytest.approx(0.00125),
        ["i001", "i002"],
    )
    assert (
        "What changed: the model that answered (scripted to repointed) and the replies"
        in outcome.text
    )
    assert "DRIFT" in judgecal("history", SPEC).text


def test_drift_stays_until_it_is_accepted(api, baseline):
    api.script = breaking(1, 2)
    run("--fresh")
    assert run("--offline").code == 1
    assert run("--new-baseline").code == 0
    assert (run().code, result()["drift"]) == (0, None)
    assert (run("--fresh").code, result()["drift"]["detected"]) == (0, False)


def test_a_release_gate_reports_drift_but_fails_on_it_only_when_told(api):
    write_spec(ITEMS)
    run()
    api.script = breaking(1, 2)
    assert (run("--fresh").code, result()["drift"]["detected"]) == (0, True)
    write_spec(ITEMS, gate={"drift": "not detected"})
    assert run().code == 1


def test_correcting_labels_is_no_drift(baseline):
    write_spec(
        [item | {"human": "fail"} if n < 4 else item for n, item in enumerate(ITEMS)],
        purpose="regression signal",
    )
    run()
    assert (result()["drift"], changes()) == (None, ["the labels"])
    run("--fresh")
    assert result()["drift"]["detected"] is False


def test_items_labelled_since_the_baseline_are_tested_against_it(baseline):
    pairs = [(item["human"], item["judge"]) for item in ITEMS] + [
        ("fail", "pass"),
        ("fail", "fail"),
    ] * 7
    write_spec(items_for(*pairs), purpose="regression signal")
    drift = run() and result()["drift"]
    assert (drift["detected"], drift["new"], drift["new_errors"], changes()) == (
        True,
        14,
        7,
        ["the items"],
    )


def test_items_that_only_read_differently_are_not_called_newly_labelled(baseline):
    write_spec([item | {"answer": f"{item['answer']} Bye."} for item in ITEMS])
    said = f"Of {len(ITEMS)} items new or shown differently since then, it got"
    assert said in run("--keep-labels").text


def test_verdicts_made_elsewhere_can_drift_too():
    write_spec(ITEMS, COLUMN_JUDGE)
    run()
    write_spec(
        [item | {"judge": "fail"} if n < 10 else item for n, item in enumerate(ITEMS)],
        COLUMN_JUDGE,
    )
    run()
    assert (result()["drift"]["detected"], changes()) == (True, ["the verdicts"])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"judges": {"only": {"prompt": "Other words. {{ answer }}"}}}, "the prompt"),
        ({"model": "claude-sonnet-5-5"}, "the model or its settings"),
        ({"purpose": "release gate"}, "the gate, trials or probes"),
    ],
)
def test_each_change_is_put_down_to_its_cause(baseline, keys, cause):
    write_spec(ITEMS, **{"purpose": "regression signal"} | keys)
    run()
    assert (changes(), result()["drift"]) == ([cause], None)


def test_an_answer_edited_after_it_was_labelled_is_pointed_out_until_accepted(baseline):
    write_spec([ITEMS[0] | {"answer": "Shortened [say:pass]"}, *ITEMS[1:]])
    for outcome in (judgecal("check", SPEC), run(), run()):
        assert "1 item was edited after being labelled (i001)" in outcome.text
    run("--new-baseline")
    assert "edited" not in run().text


def test_a_steady_but_noisy_judge_rarely_raises_an_alarm_in_twelve_checks():
    stream = random.Random(0)

    def trials(chances):
        return [sum(stream.random() < chance for _ in range(3)) for chance in chances]

    alarms = 0
    for _ in range(200):
        chances = [stream.choice([1, 1, 1, 0.9, 0.6, 0]) for _ in range(50)]
        first = trials(chances)
        tests = (
            stratified_test(
                (x, 3, y, 3) for x, y in zip(first, trials(chances), strict=True)
            )
            for _ in range(12)
        )
        alarms += any(p <= ALARM for p in tests)
    assert alarms <= 0.05 * 200


def test_a_torn_history_line_is_written_again_and_a_damaged_one_is_named(baseline):
    whole = HISTORY.read_bytes()
    HISTORY.write_bytes(whole[:-50])
    assert (run().code, len(report()["history"])) == (0, 1)
    HISTORY.write_bytes(b"Mine\n" + whole)
    outcome = run()
    assert (outcome.code, "demo.history.jsonl:1" in outcome.text) == (2, True)


def test_history_before_any_run_says_how_to_start():
    write_spec(ITEMS)
    assert "judgecal run specs/demo.yaml" in judgecal("history", SPEC).text


def test_copies_of_one_answer_share_a_reply_and_count_once(api):
    write_spec([*ITEMS, *(ITEMS[0] | {"id": f"copy {n}"} for n in range(12))])
    run()
    api.script = breaking(1)
    run("--fresh")
    assert (result()["drift"]["frozen_p"], result()["drift"]["detected"]) == (
        pytest.approx(0.025),
        False,
    )


def test_one_bad_new_case_is_no_alarm():
    items = [
        item | {"case": f"c{n // 6}"} for n, item in enumerate(table(60, 0, 0, 60))
    ]
    write_spec(items, COLUMN_JUDGE)
    run()
    new = [
        {
            "id": f"n{n}",
            "case": "new",
            "answer": f"New {n}",
            "human": "fail",
            "judge": "pass",
        }
        for n in range(6)
    ]
    write_spec(
        [*items, *new[:4], *(item | {"judge": "fail"} for item in new[4:])],
        COLUMN_JUDGE,
    )
    run()
    assert (result()["drift"]["new_errors"], result()["drift"]["detected"]) == (
        4,
        False,
    )


def test_renumbering_the_ids_hides_no_drift():
    write_spec(ITEMS, COLUMN_JUDGE)
    run()
    new = [
        {"answer": f"New {n}", "human": "fail", "judge": ["pass", "fail"][n % 2]}
        for n in range(20)
    ]
    write_spec(
        [item | {"id": f"i{n:03}"} for n, item in enumerate([*new, *ITEMS], 1)],
        COLUMN_JUDGE,
    )
    run()
    assert [
        result()["drift"][key] for key in ("detected", "new", "new_errors", "broke")
    ] == [True, 20, 10, 0]


def test_on_a_range_missing_further_is_drift_too():
    write_spec(items_for(*[("1", "2"), ("5", "4")] * 15), COLUMN_JUDGE, "1-5")
    run()
    items = items_for(*[("1", "2"), ("5", "4")] * 15)
    write_spec([item | {"judge": "3"} for item in items], COLUMN_JUDGE, "1-5")
    run()
    assert result()["drift"]["detected"] is True


def test_the_history_ends_on_the_present_after_going_back(baseline):
    run("--model", "claude-sonnet-5-5")
    run()
    assert (lines(), changes()) == (3, ["the model or its settings"])


@pytest.mark.parametrize(
    "judges", [COLUMN_JUDGE, {"mine": {"prompt": "Right? {{ reply }}"}}]
)
def test_adding_a_column_changes_no_item_even_without_an_answer_column(api, judges):
    items = [
        {"reply": item["answer"], "human": item["human"], "judge": item["judge"]}
        for item in ITEMS
    ]
    write_spec(items, judges, holdout="50%")
    run()
    before = result()["ratings"]
    write_spec([item | {"topic": "refunds"} for item in items], judges, holdout="50%")
    assert "edited" not in run().text
    assert result()["ratings"] == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"format":2', b'"format":3'),
        (b'"0,0,0"', b'"x"'),
        (b'"items":{', b'"items":{"a":1,'),
    ],
)
def test_damage_inside_a_history_line_is_a_message(baseline, old, new):
    HISTORY.write_bytes(HISTORY.read_bytes().replace(old, new))
    outcome = run("--fresh")
    assert (outcome.code, "this history cannot be read" in outcome.text) == (2, True)


def test_drift_found_with_fewer_trials_does_not_vanish_on_the_next_run(api, baseline):
    api.script = lambda request: verdict("pass")
    run("--fresh", "--trials", "1")
    assert (run().code, result()["drift"]["detected"], report()["calls"]["live"]) == (
        1,
        True,
        80,
    )


@pytest.mark.parametrize(
    "judges", [COLUMN_JUDGE, {"mine": {"prompt": "{{ ticket }} {{ answer }}"}}]
)
def test_items_that_share_a_short_answer_are_still_told_apart(api, judges):
    def items(wrong):
        said = [
            ("fail" if n < wrong else item["human"]) for n, item in enumerate(ITEMS)
        ]
        return [
            {
                "ticket": i["answer"],
                "answer": "Approved",
                "human": i["human"],
                "judge": j,
            }
            for i, j in zip(ITEMS, said, strict=True)
        ]

    write_spec(items(0), judges)
    run()
    write_spec(items(10)[::-1], judges)
    api.script = breaking(*range(1, 11))
    run("--fresh")
    assert [result()["drift"][key] for key in ("detected", "broke", "new")] == [
        True,
        10,
        0,
    ]


def test_rows_known_only_by_position_can_drift_when_one_is_added():
    rows = [{"human": item["human"], "judge": item["judge"]} for item in ITEMS]
    write_spec(write_csv("specs/rows.csv", rows).removeprefix("specs/"), COLUMN_JUDGE)
    run()
    write_csv("specs/rows.csv", [*(row | {"judge": "fail"} for row in rows), rows[0]])
    assert run() and result()["drift"]["detected"]
    write_csv("specs/rows.csv", rows[::-1])
    assert run() and not result()["drift"]["detected"]
