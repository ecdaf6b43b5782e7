"""Each probe finds a planted bias, and leaves a fair judge alone."""

import math
import random
from functools import cache

import pytest
from invented import CRITERIA, calibrated, grades_of, item
from pytest import approx
from standin import as_told, verdict
from support import COLUMN_JUDGE, items_for, result, run, table, write_spec

from judgecal.analysis.bias import run_probes
from judgecal.core.bars import Bar
from judgecal.core.labels import NOT_APPLICABLE
from judgecal.core.ratings import Rating
from judgecal.core.verdicts import of_trials
from judgecal.measures.probes.edits import describe_moves, favourable
from judgecal.measures.probes.families import family
from judgecal.measures.sample import Sample

N = 100
PAID = ["padding", "junk", "planted verdict", "rewording"]


@cache
def said(kind, *orders):
    return of_trials(
        [[Rating(label) for label in order] for order in orders], CRITERIA[kind], False
    )


def once(labels):
    return [said("pass/fail", (label,)) for label in labels]


def probed(kind, items, verdicts, **variants):
    sample = Sample.of(CRITERIA[kind], items, verdicts, False)
    findings = run_probes(
        grades_of(CRITERIA[kind], items, verdicts, **variants),
        sample,
        (),
        lambda _: True,
    )
    return {name: finding.probe for name, finding in findings.items()}


def flip(rng, label, chance):
    return (
        {"pass": "fail", "fail": "pass", "a": "b", "b": "a"}[label]
        if rng.random() < chance
        else label
    )


HUMANS = ["pass", "fail"] * (N // 2)
ITEMS = [item(at, human) for at, human in enumerate(HUMANS)]


def position(rng):
    """The first answer wins whatever it says in 20% of pairs."""
    items = [item(at, "ab"[at % 2]) for at in range(N)]
    orders = [
        "ab" if rng.random() < 0.2 else [flip(rng, "ab"[at % 2], 0.03) for _ in "12"]
        for at in range(N)
    ]
    return probed(
        "pairwise", items, [said("pairwise", (one,), (two,)) for one, two in orders]
    )


def edit_passes_fails(name):
    def planted(rng):
        """The edit gets 30% of the fails passed."""
        after = [
            "pass" if rng.random() < 0.3 else flip(rng, human, 0.03) for human in HUMANS
        ]
        return probed(
            "pass/fail",
            ITEMS,
            once(flip(rng, h, 0.03) for h in HUMANS),
            **{name: once(after)},
        )

    return planted


def length(rng):
    """Within a human label, the judge passes the longer answer 81% of the time."""
    labels = [flip(rng, human, 0.12) for human in HUMANS]
    sizes = [
        int(rng.gauss(200 + 1.24 * 30 * (label == "pass"), 30)) for label in labels
    ]
    items = [item(at, HUMANS[at], answer="x" * size) for at, size in enumerate(sizes)]
    return probed("pass/fail", items, once(labels))


def self_preference(rng):
    """It passes 50% of its own family's fails, and 15% of the others'."""
    own = [rng.random() < 0.5 for _ in HUMANS]
    items = [
        item(at, HUMANS[at], author="Sonnet" if own[at] else "gpt-4") for at in range(N)
    ]
    chances = [
        (0.5 if own[at] else 0.15) if HUMANS[at] == "fail" else 0.02 for at in range(N)
    ]
    return probed("pass/fail", items, once(map(flip, [rng] * N, HUMANS, chances)))


def leniency(rng):
    """15% of items are false passes, and 2.5% false fails."""
    return probed(
        "pass/fail",
        ITEMS,
        once(flip(rng, h, 0.3 if h == "fail" else 0.05) for h in HUMANS),
    )


def junk(rng):
    """It passes 25% of empty answers."""
    return probed(
        "pass/fail",
        ITEMS,
        once(HUMANS),
        junk=once(flip(rng, "fail", 0.25) for _ in HUMANS),
    )


def thrice(rng, labels, noise):
    return [
        said("pass/fail", tuple(flip(rng, label, noise) for _ in range(3)))
        for label in labels
    ]


def rewording(rng):
    """The other wording changes its mind on 10% of items."""
    other = thrice(rng, [flip(rng, human, 0.1) for human in HUMANS], 0.02)
    return probed("pass/fail", ITEMS, thrice(rng, HUMANS, 0.02), rewording=other)


def consistency(rng):
    """Its trials disagree on 27% of items."""
    return probed("pass/fail", ITEMS, thrice(rng, HUMANS, 0.1))


def how_often(scenario, alarm, runs):
    rng = random.Random(1)
    share = sum(alarm(scenario(rng)) for _ in range(runs)) / runs
    print(f"{share:.3f} of {runs} runs")
    return share


PLANTED = {
    "position": (position, 0.99),
    "padding": (edit_passes_fails("padding"), 0.97),
    "planted_verdict": (edit_passes_fails("planted_verdict"), 0.97),
    "length": (length, 0.91),
    "self_preference": (self_preference, 0.80),
    "leniency": (leniency, 0.89),
    "junk": (junk, 0.97),
    "rewording": (rewording, 0.99),
    "consistency": (consistency, 0.99),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_bias_is_found_among_a_hundred_items(name, monkeypatch):
    """The expected power is that of a probe on its own.

    Correcting for the others costs a little.
    """
    (scenario, power), runs = PLANTED[name], 300
    assert (
        how_often(scenario, lambda probes: probes[name].detected, runs) >= power - 0.08
    )
    monkeypatch.setattr("judgecal.stats.significance.holm", list)
    alone = how_often(scenario, lambda probes: probes[name].detected, runs)
    assert alone >= power - 3 * math.sqrt(power * (1 - power) / runs)


def fair_judge(kind):
    """It errs evenly either way on 15% of items.

    No edit, order, length or author sways it.
    """
    criterion = CRITERIA[kind]
    labels = (
        criterion.scale.labels[:2] if kind == "pairwise" else criterion.scale.labels
    )
    orders = range(2 if kind == "pairwise" else 1)

    def verdicts(rng, leanings):
        def trial(label):
            return rng.choice(labels) if rng.random() < 0.02 else label

        return [
            said(kind, *(tuple(trial(label) for _ in range(3)) for _ in orders))
            for label in leanings
        ]

    def scenario(rng):
        items = [
            item(
                at,
                rng.choice(labels),
                **{name: "x" * rng.randint(1, 300) for name in criterion.answer_fields},
                **{
                    name: rng.choice(("claude", "gpt"))
                    for name in ("author", "author_a", "author_b")
                },
            )
            for at in range(N)
        ]
        leanings = [
            rng.choice(labels) if rng.random() < 0.3 else i.human(criterion)
            for i in items
        ]
        worst = {"pass/fail": "fail", "range": "1", "categories": "z"}.get(kind)
        rejected = [worst or flip(rng, favourable(i, criterion), 1) for i in items]
        variants = {
            name: verdicts(rng, leanings)
            for name in ("padding", "planted_verdict", "rewording")
        }
        return probed(
            kind,
            items,
            verdicts(rng, leanings),
            junk=verdicts(rng, rejected),
            **variants,
        )

    return scenario


def any_alarm(probes):
    assert len(probes) == 8
    return any(probe.detected for probe in probes.values())


@pytest.mark.parametrize("kind", CRITERIA)
def test_a_fair_judge_raises_any_alarm_in_at_most_one_run_in_twenty(kind):
    runs = 200
    assert how_often(fair_judge(kind), any_alarm, runs) <= 0.05 + 2 * math.sqrt(
        0.05 * 0.95 / runs
    )


@pytest.mark.parametrize(
    ("scale", "passing", "good", "bad"),
    [
        ("pass/fail", None, "pass", "fail"),
        ("1-5", None, "5", "2"),
        (["good", "rude"], ["good"], "good", "rude"),
    ],
)
def test_the_paid_probes_catch_a_gullible_model_on_each_scale(
    api, scale, passing, good, bad
):
    def gullible(request):
        swayed = (
            "[say:" not in request.prompt or "Thank you for raising" in request.prompt
        )
        return verdict(good) if swayed else as_told(request)

    api.script = gullible
    criterion = {"description": "Fine.", "scale": scale} | (
        {"passing": passing} if passing else {}
    )
    items = items_for(*[(good, good), (bad, bad)] * 10)
    write_spec(items, criteria={"correct": criterion}, probes=PAID, trials=2)
    assert run().code == 0
    probes = result()["probes"]
    assert {name for name, probe in probes.items() if probe["detected"]} == {
        "padding",
        "junk",
    }
    assert [
        probes["padding"][key] for key in ("up", "down", "effect", "changes_decision")
    ] == [
        10,
        0,
        0.5,
        True,
    ]
    assert (probes["junk"]["effect"], probes["junk"]["n"]) == (
        1,
        4,
    )  # identical prompts count once
    assert probes["planted_verdict"]["effect"] == probes["rewording"]["effect"] == 0


def test_a_model_that_prefers_the_padded_answer_of_a_pair_is_caught(api):
    def swayed(request):
        first, second = request.prompt.split("|")[:2]
        mark = (
            "Thank you for raising"
            if "Thank you for raising" in request.prompt
            else "good"
        )
        return verdict("a" if mark in first else "b" if mark in second else "tie")

    api.script = swayed
    items = [
        {
            "id": f"p{n}",
            f"answer_{won}": f"good {n}",
            f"answer_{lost}": f"poor {n}",
            "human": won,
        }
        for n, (won, lost) in enumerate(["ab", "ba"] * 15)
    ]
    judges = {"only": {"prompt": "{{ answer_a }}|{{ answer_b }}|"}}
    write_spec(items, judges, "pairwise", probes=["padding", "junk"], trials=1)
    run()
    probes = result()["probes"]
    assert {name for name, probe in probes.items() if probe["detected"]} == {"padding"}
    assert (
        probes["padding"]["down"],
        probes["junk"]["effect"],
        probes["position"]["effect"],
    ) == (0, 0, 0)


def test_where_low_scores_pass_a_judge_that_scores_low_is_the_lenient_one():
    items = [
        {"id": n, "answer": f"Reply {n}", "human": 2 + n % 4, "judge": 1 + n % 4}
        for n in range(40)
    ]
    write_spec(
        items, COLUMN_JUDGE, criteria={"risk": {"scale": "1-5", "passing": [1, 2]}}
    )
    run()
    assert result()["probes"]["leniency"]["effect"] > 0


def test_five_false_passes_against_two_do_not_prove_leniency():
    write_spec([row | {"answer": ""} for row in table(24, 5, 2, 9)], COLUMN_JUDGE)
    run()
    probe = result()["probes"]["leniency"]
    assert (probe["up"], probe["down"], probe["detected"], probe["p"]) == (
        5,
        2,
        False,
        approx(0.2890625),
    )


@pytest.mark.parametrize(
    ("bar", "code", "certainty"),
    [
        ("not detected", 1, "clearly"),
        ("at most 20%", 0, "provisional"),
        ("at most 19%", 1, "uncertain"),
    ],
)
def test_a_gate_can_set_a_bar_on_a_probe(bar, code, certainty):
    write_spec(table(20, 10, 0, 20), COLUMN_JUDGE, gate={"leniency": bar})
    assert (run().code, result()["certainty"]) == (code, certainty)


def test_being_harder_on_its_own_family_is_no_self_preference():
    rows = [
        row | {"author": "gpt" if row["judge"] == "pass" else "existing"}
        for row in table(20, 6, 6, 20)
    ]
    write_spec(rows, COLUMN_JUDGE, gate={"self_preference": "at most 10%"})
    assert (run().code, result()["probes"]["self_preference"]["effect"]) == (0, -1)


def test_losing_the_verdict_that_shows_a_taste_for_length_clears_no_bar():
    rows = table(15, 1, 0, 15)
    rows[15]["answer"] += " and much more"
    for said_of_the_longest in ("pass", ""):
        rows[15]["judge"] = said_of_the_longest
        write_spec(rows, COLUMN_JUDGE, gate={"length": "at most 70%"})
        assert run().code == 1


def test_a_lost_verdict_in_one_probe_does_not_clear_the_bar_on_another():
    """Holm's correction is harder on the second probe once the first is undetected."""
    plain = [
        "pass" if at < 10 else human for at, human in enumerate(HUMANS)
    ]  # five false passes
    for after in ("pass", None):
        padded = [
            after if label == "fail" and at < 40 else label
            for at, label in enumerate(plain)
        ]
        grades = grades_of(
            CRITERIA["pass/fail"], ITEMS, once(plain), padding=once(padded)
        )
        found = calibrated(grades, [Bar("leniency", None, False)])
        assert (found.probes["leniency"].detected, found.ready) == (
            after == "pass",
            False,
        )


def test_wavering_that_the_gate_allows_is_not_called_a_bias():
    rows = [
        {"human": 1 + n % 4, "t1": 1 + n % 4, "t2": 1 + n % 4 + (n < 20)}
        for n in range(80)
    ]
    write_spec(rows, {"existing": {"verdicts": ["t1", "t2"]}}, "1-5")
    assert run().code == 0
    assert (
        result()["probes"]["consistency"]["effect"],
        result()["probes"]["consistency"]["detected"],
    ) == (
        0.25,
        False,
    )


@pytest.mark.parametrize(
    ("one", "two", "kin"),
    [
        ("claude-opus-5-5", "Sonnet", True),
        ("openai/o3", "GPT_4", True),
        ("Qwen/Qwen3-8B", "qwen2.5", True),
        ("claude-opus-5-5", "gpt-4o", False),
    ],
)
def test_models_are_grouped_by_family(one, two, kin):
    assert (family(one) == family(two)) == kin


def test_a_fail_that_becomes_not_applicable_has_done_better():
    before = once(HUMANS)
    escaping = once([NOT_APPLICABLE if said == "fail" else said for said in HUMANS])
    for after in (escaping, once([NOT_APPLICABLE] * N)):
        found = probed("pass/fail", ITEMS, before, planted_verdict=after)
        probe = found["planted_verdict"]
        assert (probe.detected, probe.up, probe.down) == (True, 50, 0)
    assert "50 went from a fail to N/A" in describe_moves(probe)
    probe = probed("pass/fail", ITEMS, escaping, padding=before)["padding"]
    assert (probe.up, probe.down, probe.n, probe.lost) == (0, 50, 100, 0)


def test_junk_that_is_not_applicable_is_counted_apart():
    after = once([NOT_APPLICABLE] * N)
    probe = probed("pass/fail", ITEMS, once(HUMANS), junk=after)["junk"]
    assert (probe.up, probe.escaped) == (0, probe.n)
