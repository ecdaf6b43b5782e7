"""One judge against another, juries, and the holdout."""

import re
from pathlib import Path

import pytest
from pytest import approx
from standin import verdict
from support import result, run, value, write_spec

OLD_AND_NEW = {"old": {"verdicts": "old"}, "new": {"verdicts": "new"}}
OTHER = {"pass": "fail", "fail": "pass"}


def rows_with(n, prefix="i", fields=None, **wrong):
    """Half pass. Each judge is wrong on the rows whose numbers it is given."""
    return [
        {"id": f"{prefix}{at}", "human": human, **(fields or {})}
        | {
            judge: OTHER[human] if at in errors else human
            for judge, errors in wrong.items()
        }
        for at, human in enumerate(["pass", "fail"] * (n // 2))
    ]


def compared(rows, judges=OLD_AND_NEW, scale="pass/fail"):
    write_spec(rows, judges, scale)
    outcome = run()
    assert outcome.code < 2, outcome.output
    return result()["comparison"]


def test_fixing_two_items_of_24_is_not_proof():
    rows = [
        row | {"human": "fail", "old": "fail", "new": "fail"} if n in (0, 2) else row
        for n, row in enumerate(rows_with(24, old={1, 3}, new=()))
    ]
    found = compared(rows)
    assert (found["outcome"], found["fixed"], found["broke"], found["change"]["p"]) == (
        "cannot tell",
        ["i1", "i3"],
        [],
        0.25,
    )
    change = found["change"]["kappa_change"]
    assert (change["value"], change["interval"]) == (
        approx(1 / 6),
        approx([-0.07, 0.43], abs=0.01),
    )


@pytest.mark.parametrize(
    ("old", "new", "outcome"), [(range(5), (), "better"), ((), range(5), "worse")]
)
def test_five_changes_one_way_are_more_than_luck(old, new, outcome):
    assert compared(rows_with(24, old=old, new=new))["outcome"] == outcome


def test_changes_within_one_case_count_once():
    found = compared(
        [
            row | {"case": n // 6}
            for n, row in enumerate(rows_with(24, old=range(6), new=()))
        ]
    )
    assert (found["outcome"], found["change"]["fixed"], found["change"]["p"]) == (
        "cannot tell",
        6,
        0.5,
    )


def test_on_a_range_coming_nearer_is_a_gain():
    rows = [
        {"id": n, "human": 1 + n % 3, "old": 3 + n % 3, "new": 2 + n % 3}
        for n in range(24)
    ]
    found = compared(rows, scale="1-5")
    assert (found["outcome"], found["change"]["fixed"]) == ("better", 24)


def split_rows(dev, holdout):
    """Each side gives how many of its 30 items the old and the new judge get wrong."""
    sides = {"dev": dev, "holdout": holdout}
    return [
        row
        for side, (old, new) in sides.items()
        for row in rows_with(30, side, {"split": side}, old=range(old), new=range(new))
    ]


@pytest.mark.parametrize(
    ("dev", "holdout", "outcome"),
    [
        ((8, 1), (8, 1), "real gain"),
        ((8, 0), (8, 8), "overfit"),
        ((8, 8), (8, 9), "neither improved"),
        ((4, 2), (4, 3), "cannot tell"),
        ((4, 4), (4, 3), "cannot tell"),
    ],
)
def test_a_holdout_tells_a_real_gain_from_overfitting(dev, holdout, outcome):
    found = compared(split_rows(dev, holdout))
    assert found["outcome"] == outcome
    assert [
        side["fixed"] - side["broke"] for side in (found["dev"], found["change"])
    ] == [old - new for old, new in (dev, holdout)]


@pytest.mark.parametrize(("dev", "holdout", "ready"), [(0, 8, False), (8, 0, True)])
def test_the_holdout_decides(dev, holdout, ready):
    compared(split_rows((0, dev), (0, holdout)))
    assert (result()["ready"], result()["n"]) == (ready, 30)
    assert (value("agreement"), value("agreement", result()["dev"])) == (
        (30 - holdout) / 30,
        (30 - dev) / 30,
    )


def test_no_report_names_or_quotes_an_item_of_the_holdout(api):
    def erratic(request):
        name, number = (
            re.search(r"(open|secret)(\d+)", request.prompt).groups()
            if "text" in request.prompt
            else ("", "0")
        )
        kind = (int(number) + ("Strictly" in request.prompt)) % 5
        said = [
            "pass",
            "fail",
            "unsure",
            "nonsense",
            ("pass", "fail")[request.trial % 2],
        ][kind]
        return verdict(said, f"About {name}{number}.")

    api.script = erratic
    rows = [
        row
        | {
            "answer": f"text {row['id']}",
            "case": f"case {row['id']}",
            "topic": f"topic {name}",
        }
        for name, side in (("open", "dev"), ("secret", "holdout"))
        for row in rows_with(10, name, {"split": side}, rater_2={2, 5})
    ]
    judges = {
        "old": {"prompt": "{{ answer }}"},
        "new": {"prompt": "Strictly: {{ answer }}"},
    }
    keys = {
        "humans": ["human", "rater_2"],
        "segments": ["topic", "case"],
        "probes": ["padding"],
        "trials": 2,
    }
    write_spec(rows, judges, unsure="ask a person", **keys)
    shown = run().output
    assert all(result()[name] for name in ("disagreements", "no_verdict", "abstained"))
    reports = [
        Path(f"reports/demo.{ending}").read_text(encoding="utf-8")
        for ending in ("md", "html", "json")
    ]
    assert all("text open" in text for text in reports)
    assert not any("secret" in text for text in (shown, *reports))
    assert [
        s["n"] for s in result()["segments"] if s["value"] == "(only in the holdout)"
    ] == [10, 10]


def jury_of(*names):
    return {name: {"verdicts": name} for name in names} | {
        "panel": {"jury": list(names)}
    }


def test_a_jury_outvotes_its_members_and_stands_beside_the_best():
    found = compared(
        rows_with(30, one=range(6), two=range(6, 11), three=range(11, 18)),
        jury_of("one", "two", "three"),
    )
    assert (result()["kind"], value("kappa"), found["against"], found["outcome"]) == (
        "jury",
        1,
        "two",
        "better",
    )


def test_a_member_at_chance_is_better_than_one_below_it():
    assert (
        compared(rows_with(24, one=range(18), two=range(12)), jury_of("one", "two"))[
            "against"
        ]
        == "two"
    )


def test_a_tied_jury_has_no_verdict_but_lost_nothing():
    compared(rows_with(24, one=range(4), two=()), jury_of("one", "two"))
    assert [entry["reason"] for entry in result()["no_verdict"]] == [
        "the jury was tied"
    ] * 4
    assert (value("agreement"), result()["ready"], result()["incomplete"]) == (
        20 / 24,
        False,
        False,
    )
