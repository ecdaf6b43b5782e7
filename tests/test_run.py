"""`judgecal run` from end to end, with scripted verdicts."""

import pytest
from support import (
    COLUMN_JUDGE,
    report,
    result,
    run,
    table,
    value,
    write_csv,
    write_spec,
)


@pytest.mark.parametrize(
    ("counts", "kappa", "caught", "code", "headline"),
    [
        ((3, 9, 7, 5), -0.33, 5 / 14, 1, "NOT READY (clearly)"),
        ((10, 2, 0, 12), 0.83, 12 / 14, 1, "NOT READY (uncertain)"),
        ((10, 0, 0, 14), 1.0, 1.0, 0, "READY (provisional)"),
    ],
)
def test_terminal_json_and_exit_code_agree(api, counts, kappa, caught, code, headline):
    write_spec(table(*counts))
    outcome = run()
    assert (outcome.code, report()["ready"], result()["ready"]) == (
        code,
        not code,
        not code,
    )
    assert f"\n{headline}." in outcome.output
    assert (round(value("kappa"), 2), value("fails_caught")) == (kappa, caught)
    cells = {
        (cell["human"], cell["judge"]): cell["count"] for cell in result()["confusion"]
    }
    assert (
        tuple(
            cells[human, judge]
            for judge in ("pass", "fail")
            for human in ("pass", "fail")
        )
        == counts
    )
    assert report()["calls"]["live"] == len(api.requests) == 72


def test_the_holdout_decides_a_bar_on_a_probe():
    held = [item | {"split": "holdout"} for item in table(20, 8, 0, 12)]
    dev = [
        item | {"id": f"d{n}", "answer": f"Dev {n}", "split": "dev"}
        for n, item in enumerate(table(60, 0, 0, 60))
    ]
    write_spec(held + dev, COLUMN_JUDGE, gate={"leniency": "at most 10%"})
    assert (run().code, result()["probes"]["leniency"]["effect"]) == (1, 0.2)


def test_a_bar_on_a_probe_that_cannot_run_is_a_mistake(api):
    judges = {
        "mine": {},
        "two": {"max_tokens": 99},
        **COLUMN_JUDGE,
        "panel": {"jury": ["mine", "two", "existing"]},
    }
    write_spec(
        table(10, 0, 0, 14),
        judges,
        probes=["padding"],
        gate={"padding": "not detected"},
    )
    assert (run().code, api.requests) == (2, [])


def test_a_gain_that_comes_from_missing_verdicts_says_so():
    items = [
        item | {"old": "" if n < 8 else item["judge"]}
        for n, item in enumerate(table(10, 0, 0, 14))
    ]
    write_spec(items, {"old": {"verdicts": "old"}, **COLUMN_JUDGE})
    assert "On 8 of those fixed, 'old' had no verdict" in run().text


def test_a_judge_that_says_the_opposite_is_pointed_out():
    write_spec(table(1, 19, 19, 1), COLUMN_JUDGE)
    assert "mostly says the opposite" in run().text


def test_a_holdout_added_after_its_items_were_shown_is_pointed_out():
    write_spec(table(20, 2, 2, 20), COLUMN_JUDGE)
    run()
    write_spec(table(20, 2, 2, 20), COLUMN_JUDGE, holdout="50%")
    run()
    assert report()["criteria"][0]["holdout_seen"] is True


def test_an_item_without_an_id_is_shown_by_its_row():
    write_csv(
        "specs/items.csv",
        [{k: v for k, v in item.items() if k != "id"} for item in table(10, 1, 0, 13)],
    )
    write_spec("items.csv", COLUMN_JUDGE)
    assert "items.csv, row 12: people fail, judge pass" in run().text
