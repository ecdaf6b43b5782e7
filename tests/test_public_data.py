"""Published label sets, against figures from their papers and from other libraries.

The files are read as they stand.
"""

import json
from itertools import permutations

import numpy as np
import pytest
from pytest import approx
from support import report, result, run, value, write_spec

from judgecal.stats.raters import alt_test

NAMES = {
    "agreement": "agreement",
    "cohen_kappa": "kappa",
    "tpr": "passes_kept",
    "tnr": "fails_caught",
}
NAMES |= {"kappa_quadratic": "weighted_kappa", "spearman": "spearman"}


@pytest.fixture
def expected(data):
    return lambda name: json.loads(
        (data / "sets" / name / "expected.json").read_bytes()
    )["recomputed"]


@pytest.fixture
def calibrate(data):
    def calibrate(name, judges, scale, only=None, **keys):
        items = {"file": str(data / "sets" / name / "items.jsonl")} | (
            {"only": only} if only else {}
        )
        write_spec(
            items,
            judges
            if isinstance(judges, dict)
            else {j: {"verdicts": j} for j in judges},
            scale,
            **keys,
        )
        outcome = run()
        assert outcome.code < 2, outcome.output
        return {found["judge"]: found for found in report()["results"]}

    return calibrate


def assert_same(found, expected):
    assert found["n"] == expected["n"]
    wanted = {
        ours: expected[theirs] for theirs, ours in NAMES.items() if theirs in expected
    }
    assert {name: value(name, found) for name in wanted} == approx(wanted, abs=1e-9)
    if "confusion" in found:
        counts = [
            count for row in expected["confusion_rows_human"] for count in row if count
        ]
        assert sorted(
            cell["count"] for cell in found["confusion"] if cell["count"]
        ) == sorted(counts)


def assert_people(expected, level="nominal"):
    humans = report()["humans"][0]
    assert value("alpha", humans) == approx(expected[f"alpha_{level}"], abs=1e-9)
    assert value("fleiss_kappa", humans) == approx(
        expected.get("fleiss_kappa"), abs=1e-9
    )


@pytest.mark.parametrize(
    ("part", "only"),
    [
        ("judge_vs_human", None),
        ("instructgpt_zeroshot_subset", {"is_instructgpt_zeroshot_answer": True}),
    ],
)
def test_nq301_judges(calibrate, expected, part, only):
    wanted = expected("nq301")[part]
    for judge, found in calibrate("nq301", list(wanted), "pass/fail", only).items():
        assert_same(found["answered_only"], wanted[judge])
        assert found["counts"]["no_verdict"] == wanted[judge]["n_dropped"]


def test_nq301_people(calibrate, expected):
    wanted = expected("nq301")
    calibrate(
        "nq301", ["judge_gpt4"], "pass/fail", humans=wanted["humans_1_2_3"]["raters"]
    )
    assert_people(wanted["humans_1_2_3"])
    assert_same(report()["humans"][0]["pairs"][0], wanted["human_1_vs_human_2"])


def test_pandalm(calibrate, expected):
    wanted = expected("pandalm")
    judges = wanted["judge_vs_majority"]
    for judge, found in calibrate(
        "pandalm", list(judges), "pairwise", humans=wanted["humans"]["raters"]
    ).items():
        assert_same(found["answered_only"], judges[judge])
    assert_people(wanted["humans"])
    for pair, figures in zip(
        report()["humans"][0]["pairs"], wanted["human_pairs"].values(), strict=True
    ):
        assert_same(pair, figures)


@pytest.mark.parametrize(
    "subset", ["all", "Natural", "Neighbor", "GPTInst", "GPTOut", "Manual"]
)
def test_llmbar(calibrate, expected, subset):
    wanted, judges = (
        {name: parts[subset] for name, parts in expected("llmbar")["by_judge"].items()},
        {},
    )
    for name in wanted:
        one, two = f"judge_{name}_order12", f"judge_{name}_order21"
        judges |= {
            name: {"verdicts": one, "swapped": two},
            one: {"verdicts": one},
            two: {"verdicts": two},
        }
    found = calibrate(
        "llmbar", judges, "pairwise", None if subset == "all" else {"subset": subset}
    )
    for name, figures in wanted.items():
        for order in ("order12", "order21"):
            assert_same(found[f"judge_{name}_{order}"]["answered_only"], figures[order])
        flips, position = (
            found[name]["answered_only"]["metrics"]["order_flips"],
            found[name]["probes"]["position"],
        )
        assert (flips["of"], flips["of"] - flips["hits"]) == (
            figures["n_both_parsed"],
            figures["consistent"],
        )
        assert (position["up"], position["down"]) == (
            figures["always_first_shown"],
            figures["always_second_shown"],
        )


@pytest.mark.parametrize(
    ("name", "first", "second", "detected"),
    [("chatgpt", 133, 10, True), ("gpt4", 20, 10, False)],
)
def test_llmbar_position_bias(calibrate, name, first, second, detected):
    judge = {
        "verdicts": f"judge_{name}_vanilla_order12",
        "swapped": f"judge_{name}_vanilla_order21",
    }
    calibrate(
        "llmbar",
        {name: judge},
        "pairwise",
        columns={"answer_a": "output_1", "answer_b": "output_2"},
    )
    position = result()["probes"]["position"]
    assert (position["up"], position["down"], position["detected"]) == (
        first,
        second,
        detected,
    )
    assert value("order_flips") == (first + second) / 419


@pytest.mark.parametrize(
    "aspect", ["all", "coherence", "consistency", "fluency", "relevance"]
)
def test_summeval(calibrate, expected, aspect):
    wanted = expected("summeval")["by_aspect"][aspect]
    judges, only = (
        wanted["judge_vs_human_median"],
        None if aspect == "all" else {"aspect": aspect},
    )
    for judge, found in calibrate(
        "summeval", list(judges), "1-5", only, humans=wanted["humans"]["raters"]
    ).items():
        assert_same(found["answered_only"], judges[judge])
        if aspect == "all":
            test, published = (
                found["ceiling"]["alt_test"],
                expected("summeval")["alt_test"][judge],
            )
            for name in ("epsilon", "winning_rate", "advantage_probability"):
                assert test[name] == approx(published[name], abs=1e-9)
    assert_people(wanted["humans"], "ordinal")


def test_cebab_people(calibrate, expected):
    wanted = expected("cebab-aspects")
    calibrate(
        "cebab-aspects",
        ["judge_gpt-4o"],
        ["Positive", "Negative", "unknown"],
        humans=wanted["humans"]["raters"],
    )
    assert_people(wanted["humans"])


def test_cebab_alternative_annotator_test_at_the_papers_allowance(data, expected):
    """The product's allowance is 0.2, so this goes to the arithmetic itself."""
    wanted, codes = (
        expected("cebab-aspects"),
        {"Positive": 0, "Negative": 1, "unknown": 2, None: -1},
    )
    rows = [
        json.loads(line)
        for line in (data / "sets/cebab-aspects/items.jsonl").read_bytes().splitlines()
    ]
    people = np.array(
        [[codes[row[name]] for name in wanted["humans"]["raters"]] for row in rows]
    )
    for judge, published in wanted["alt_test"].items():
        test = alt_test(
            people,
            np.array([codes[row[judge]] for row in rows]),
            ordinal=False,
            epsilon=0.1,
        )
        assert test[:2] == approx(
            (published["winning_rate"], published["advantage_probability"])
        )
        assert test.p_values == approx(
            [float(p) for p in published["p_values"].values()], abs=1e-6
        )


@pytest.mark.parametrize(
    ("one", "other"), list(permutations(["nat_score_only", "eng_score_only"]))
)
def test_topical_chat_trials(calibrate, expected, one, other):
    """One judge's trials stand in for people.

    The set's human labels are means, which no scale holds.
    """
    wanted = expected("topicalchat-trials")
    people, trials = (
        [f"judge_{name}_t{n:02}" for n in range(1, 21)] for name in (one, other)
    )
    calibrate(
        "topicalchat-trials", {"judge": {"verdicts": trials}}, "1-3", humans=people
    )
    humans, unstable = report()["humans"][0], result()["metrics"]["unstable"]
    assert value("alpha", humans) == approx(
        wanted[one]["across_trials_values_1_2_3_only"]["alpha_ordinal"]
    )
    assert (
        unstable["of"] - unstable["hits"]
        == wanted[other]["items_with_all_20_trials_equal"]
    )
