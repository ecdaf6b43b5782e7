"""No bar vanishes, and nothing is called surer or better than the evidence allows.

Verdicts are scripted.
"""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from invented import CRITERIA, calibrated, grades_of, item
from sklearn.metrics import cohen_kappa_score
from standin import as_told
from support import (
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    report,
    result,
    run,
    table,
    write_spec,
)
from test_review import Page

from judgecal.analysis.drift import ALARM
from judgecal.analysis.segments import by_segment
from judgecal.core.ratings import Rating
from judgecal.core.verdicts import of_trials
from judgecal.measures.sample import Sample, codes
from judgecal.stats.clusters import strata_by_case
from judgecal.stats.significance import stratified_test

TWO = {"facts": {}, "tone": {"scale": "1-5"}}


def bars(criterion=None):
    return [
        (check["metric"], check["only"], check["met"])
        for check in result(criterion=criterion)["gate"]
    ]


def two_criteria(facts):
    return [
        {"id": row["id"], "human.facts": row["human"], "judge.facts": row["judge"]}
        | {"human.tone": 1 + n % 5, "judge.tone": 1 + n % 5}
        for n, row in enumerate(facts)
    ]


@pytest.mark.parametrize("purpose", [None, "release gate"])
def test_a_bar_on_one_segment_adds_to_the_purposes(purpose):
    rows = [
        row | {"topic": "easy" if row["human"] == row["judge"] else "hard"}
        for row in table(35, 15, 15, 35)
    ]
    write_spec(
        rows,
        COLUMN_JUDGE,
        purpose=purpose,
        gate={"only": {"topic": "easy"}, "agreement": "90%"},
    )
    assert run().code == 1
    assert bars() == [
        ("kappa", {}, False),
        ("fails_caught", {}, False),
        ("agreement", {"topic": "easy"}, True),
    ]


@pytest.mark.parametrize(
    "gate", [{"drift": "not detected"}, {"leniency": "not detected"}]
)
def test_a_written_purpose_is_kept_beside_bars_that_do_not_measure_agreement(gate):
    write_spec(table(35, 15, 15, 35), COLUMN_JUDGE, purpose="release gate", gate=gate)
    assert (run().code, ("kappa", {}, False) in bars()) == (1, True)


def test_a_bar_that_one_criterion_could_have_but_cannot_measure_stops_the_run():
    write_spec(
        two_criteria(table(20, 0, 0, 20)),
        COLUMN_JUDGE,
        criteria=TWO,
        gate={"fails_caught": "90%"},
    )
    outcome = run()
    assert (
        outcome.code,
        "for 'tone', 'fails_caught' needs to know" in outcome.text,
    ) == (2, True)


def test_a_bar_for_another_kind_of_scale_is_said_to_be_left_off():
    write_spec(
        two_criteria(table(20, 0, 0, 20)),
        COLUMN_JUDGE,
        criteria=TWO,
        gate={"weighted_kappa": "0.8"},
    )
    assert "has no meaning on the scale of 'facts'" in run().text
    assert [metric for metric, _, _ in bars("facts")] == ["kappa", "fails_caught"]


@pytest.mark.parametrize("scale", [["ja", "nein"], "0-1"])
def test_a_scale_of_two_labels_must_say_which_passes(api, scale):
    write_spec(
        items_for(
            *[(label, label) for label in (scale if "-" not in scale else "01")] * 12
        ),
        scale=scale,
    )
    outcome = run()
    assert (outcome.code, "marks a good answer" in outcome.text, api.requests) == (
        2,
        True,
        [],
    )


def week(number, wrong, ids=True):
    pairs = [("pass", "pass"), ("fail", "fail")] * ((300 - wrong) // 2) + [
        ("fail", "pass"),
        ("pass", "fail"),
    ] * (wrong // 2)
    rows = [
        row
        | {"id": f"w{number}{row['id']}", "answer": f"Week {number} {row['answer']}"}
        for row in items_for(*pairs)
    ]
    return (
        rows
        if ids
        else [{"human": row["human"], "judge": row["judge"]} for row in rows[number:]]
    )


@pytest.mark.parametrize("ids", [True, False])
def test_drift_is_tested_on_exports_of_new_rows_and_says_when_it_began(
    monkeypatch, ids
):
    last_lines = []
    for number, wrong in enumerate([4, 6, 36, 56], 1):
        monkeypatch.setattr(
            "judgecal.core.clock.now", lambda day=number: f"2027-03-0{day}T00:00:00Z"
        )
        write_spec(
            week(number, wrong, ids),
            COLUMN_JUDGE,
            gate={"kappa": 0.5, "drift": "not detected"},
        )
        last_lines.append(run().text.rpartition("READY (")[2])
        assert ("drift", {}, number < 3) in bars()
    assert "sets the baseline" in last_lines[0]
    assert "baseline" not in last_lines[1]
    assert all("Drift detected since 2027-03-03" in line for line in last_lines[2:])


def test_drift_stands_in_the_verdict_even_without_a_bar_on_it():
    write_spec(week(1, 4), COLUMN_JUDGE, gate={"kappa": 0.5})
    run()
    write_spec(week(1, 4) + week(2, 56), COLUMN_JUDGE, gate={"kappa": 0.5})
    verdict = run().text.rpartition("READY (")[2]
    assert verdict.startswith("provisional)")
    assert ("Drift detected" in verdict, "Put it to work" in verdict) == (True, False)


def test_steady_exports_of_new_rows_in_cases_rarely_raise_the_alarm():
    rng, cases, labels = (
        np.random.RandomState(0),
        np.repeat(np.arange(60), 8),
        np.arange(480) % 2,
    )
    errors = (np.repeat(rng.rand(60) < 0.15, 8) for _ in range(1200))
    alarms = sum(
        stratified_test(strata_by_case(wrong, cases >= 30, labels, cases)) <= ALARM
        for wrong in errors
    )
    assert alarms <= 1200 * ALARM * 1.5


def test_respelling_the_labels_does_not_clear_drift():
    write_spec(week(1, 4), COLUMN_JUDGE, purpose="regression signal")
    run()
    rows = [
        row
        | {
            name: {"pass": "ja", "fail": "nein"}[row[name]]
            for name in ("human", "judge")
        }
        for row in week(2, 40)
    ]
    write_spec(
        rows, COLUMN_JUDGE, ["nein", "ja"], passing="ja", purpose="regression signal"
    )
    assert (run().code, result()["drift"]["detected"]) == (1, True)


def test_the_history_ends_on_todays_verdict_whatever_changed():
    rows = items_for(*[(n, n) for n in "12345" * 10], *[("3", "4")] * 8)
    judges = {"other": {"verdicts": "bad"}, **COLUMN_JUDGE}
    rows = [row | {"bad": "1"} for row in rows]
    for keys, code in (
        ({"passing": [3, 4, 5]}, 0),
        ({"passing": [4, 5]}, 1),
        ({"passing": [3, 4, 5]}, 0),
        ({"passing": [3, 4, 5], "candidate": "other"}, 1),
    ):
        write_spec(rows, judges, "1-5", **keys)
        assert run().code == code
        shown = judgecal("history", SPEC).text
        assert shown.rpartition("READY")[0].endswith("NOT ") == bool(code)
    assert "Weighted kappa" in shown
    assert "which labels pass" in judgecal("history", SPEC, "--judge", "existing").text


def whole_cases_go_wrong(rng, criterion, size):
    items, verdicts = [], []
    for case in range(240 // size):
        lean = rng.choice(["pass", "fail"]) if rng.random() < 0.3 else None
        fields = {"topic": str(case % 4), "author": rng.choice(["claude", "gpt"])}
        length = rng.randint(1, 200)
        for at in range(size):
            human = ("pass", "fail")[at % 2]
            items.append(
                item(len(items), human, case, answer="x" * (length + at), **fields)
            )
            verdicts.append(of_trials([[Rating(lean or human)]], criterion, False))
    return items, verdicts


@pytest.mark.parametrize("size", [6, 12])
def test_whole_cases_going_wrong_at_random_seldom_blame_a_segment_or_a_bias(
    monkeypatch, size
):
    rng, criterion = random.Random(size), CRITERIA["pass/fail"]
    blamed = detected = 0
    for _ in range(100):
        items, verdicts = whole_cases_go_wrong(rng, criterion, size)
        detected += any(
            p.detected
            for p in calibrated(
                grades_of(criterion, items, verdicts), []
            ).probes.values()
        )
        with monkeypatch.context() as patch:
            patch.setattr(
                "judgecal.analysis.segments.reported_metrics", lambda sample: []
            )
            blamed += any(
                s.worse
                for s in by_segment(
                    Sample.of(criterion, items, verdicts, False), ["topic"]
                )
            )
    print(
        f"cases of {size}: a segment was blamed in {blamed} of 100, and a bias detected"
        f" in {detected}"
    )
    assert blamed <= 8
    assert detected <= 8


@pytest.mark.parametrize("topic", [lambda n: n // 6 % 4, lambda n: n % 6 // 2])
def test_a_segment_that_is_really_worse_is_still_found_among_cases(monkeypatch, topic):
    monkeypatch.setattr(
        "judgecal.analysis.segments.reported_metrics", lambda sample: []
    )
    rng, criterion = random.Random(2), CRITERIA["pass/fail"]
    items = [
        item(n, ("pass", "fail")[n % 2], n // 6, topic=str(topic(n)))
        for n in range(480)
    ]
    human = codes([i.human(criterion) for i in items], criterion)
    wrong = [rng.random() < (0.4 if topic(n) == 0 else 0.05) for n in range(480)]
    found = by_segment(
        Sample.of_labels(criterion, items, human, human ^ wrong), ["topic"]
    )
    assert [segment.value for segment in found if segment.worse] == ["0"]


@pytest.mark.parametrize(
    ("in_turns", "spot_checks"), [(False, 0), (True, 0), (False, 30)]
)
def test_a_third_label_given_to_break_ties_does_not_spoil_peoples_kappa(
    in_turns, spot_checks
):
    rng = np.random.RandomState(0)
    truth = rng.randint(2, size=300)
    first, second, third = (truth ^ (rng.rand(300) < 0.07) for _ in range(3))
    rows = []
    for n in range(300):
        people = np.roll(["p", "q", "r"], n % 3 if in_turns else 0).tolist()
        given = [
            first[n],
            second[n],
            third[n] if first[n] != second[n] or n < spot_checks else "",
        ]
        rows.append(
            {"id": n, "judge": int(truth[n])}
            | dict(zip(people, map(str, given), strict=True))
        )
    write_spec(rows, COLUMN_JUDGE, humans=["p", "q", "r"])
    run()
    expected = pytest.approx(
        cohen_kappa_score(first, second), abs=0.02 if in_turns else 1e-9
    )
    assert report()["humans"][0]["metrics"]["kappa"]["value"] == expected
    assert result()["ceiling"]["people"] == expected


def test_nq301s_people_agree_as_the_two_who_labelled_everything_do(data):
    people = ["human_1", "human_2", "human_3"]
    write_spec(
        str(data / "sets/nq301/items.jsonl"),
        {"gpt4": {"verdicts": "judge_gpt4"}},
        humans=people,
    )
    run()
    known = json.loads((data / "sets/nq301/expected.json").read_bytes())["recomputed"][
        "human_1_vs_human_2"
    ]
    assert report()["humans"][0]["metrics"]["kappa"]["value"] == pytest.approx(
        known["cohen_kappa"]
    )
    assert result()["ceiling"]["people"] > result()["ceiling"]["judge"]


def test_labels_corrected_to_match_the_judge_confirm_nothing():
    write_spec(table(50, 12, 0, 50), COLUMN_JUDGE)
    Page("disagreements").save_all("pass", bucket="label was wrong")
    assert "READY (provisional). The figures clear every bar, but" in run().text
    assert result()["doubts"] == ["corrected labels"]


def test_items_that_a_prompt_was_tuned_on_cannot_confirm_it(api):
    rows = table(50, 0, 0, 50)
    api.script = lambda request: as_told(request).replace(
        "fail", "pass" if "Vague" in request.prompt else "fail"
    )
    write_spec(rows, {"mine": {"prompt": "Vague {{ answer }}"}}, trials=1)
    run()
    tuned = {"mine": {"prompt": "Exact {{ answer }}"}}
    for keys in ({}, {"holdout": "90%"}):
        write_spec(rows, tuned, trials=1, **keys)
        assert (run().code, result()["certainty"], result()["doubts"]) == (
            0,
            "provisional",
            ["tuned on these items"],
        )
    write_spec(rows, tuned, trials=1, gate={"fails_caught": "90%", "confirmed": True})
    assert "NOT READY (uncertain). The figures clear every bar, but" in run().text
    fresh = [
        row | {"id": f"n{row['id']}", "answer": f"New {row['answer']}"} for row in rows
    ]
    write_spec(rows + fresh, tuned, trials=1)
    assert "READY (confirmed)" in run().text


def test_a_worn_out_holdout_confirms_nothing():
    rows = [
        row | {f"j{n}": row["judge"] for n in range(10)}
        for row in table(100, 0, 0, 100)
    ]
    for judges, certainty in (
        (9, "confirmed"),
        (10, "provisional"),
        (10, "provisional"),
    ):
        write_spec(
            rows, {f"j{n}": {"verdicts": f"j{n}"} for n in range(judges)}, holdout="50%"
        )
        assert (run().code, result()["certainty"]) == (0, certainty)


def test_people_who_disagree_confirm_nothing():
    rows = [
        row | {"second": "fail" if n % 4 == 0 else row["human"]}
        for n, row in enumerate(table(100, 0, 0, 100))
    ]
    write_spec(
        [row | {"judge": row["second"]} for row in rows],
        COLUMN_JUDGE,
        humans=["human", "second"],
    )
    assert "Settle the 25 items" in run().text
    assert (result()["certainty"], result()["doubts"]) == (
        "provisional",
        ["people differ"],
    )


def test_replies_from_two_models_make_no_judge_ready(api):
    rows = table(20, 0, 0, 20)
    write_spec(rows[1:], trials=1)
    run()
    api.model = "another"
    write_spec(rows, trials=1)
    outcome = run()
    assert (outcome.code, "replies from one model" in outcome.text) == (1, True)
    assert run("--fresh").code == 0


def test_a_judge_that_breaks_the_holdout_is_worse():
    rows = [row | {"old": row["human"]} for row in table(20, 80, 80, 20)]
    write_spec(rows, {"old": {"verdicts": "old"}, **COLUMN_JUDGE}, holdout="50%")
    assert "Worse: that is more than luck." in run().text


def test_the_minimum_on_a_range_is_weighted_kappa():
    write_spec(
        items_for(*[(str(n), str(n + 1)) for n in range(0, 100, 2)]),
        COLUMN_JUDGE,
        "0-100",
    )
    assert (run().code, result()["unmet"]) == (0, [])


def test_each_criterion_says_whose_bars_it_has_and_none_is_put_to_work_alone():
    gate = {"only": {"criterion": "facts"}, "kappa": "0.5"}
    rows = [
        row | {"judge.tone": 3 - n % 2}
        for n, row in enumerate(two_criteria(table(50, 0, 0, 50)))
    ]
    write_spec(rows, COLUMN_JUDGE, criteria=TWO, gate=gate)
    printed = run().text
    assert printed.count("the default for a release gate") == 1
    assert printed.index("the default for a release gate") > printed.index("on facts.")
    pages = [
        Path(f"reports/demo.{ending}").read_text(encoding="utf-8")
        for ending in ("md", "html")
    ]
    assert [page.count("the default for a release gate") for page in pages] == [1, 1]
    assert not any("Put it to work" in text for text in (printed, *pages))


def test_a_judge_that_is_not_ready_is_not_said_to_replace_a_person():
    rows = [
        row | {"second": row["human"], "third": row["human"]}
        for row in table(94, 6, 0, 0)
    ]
    write_spec(rows, COLUMN_JUDGE, humans=["human", "second", "third"])
    assert "passes the test" not in run().text
    assert result()["ceiling"]["alt_test"]["passed"]
