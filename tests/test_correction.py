"""The judge's pass rate on new answers, corrected for its known errors."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import CRITERIA, item
from pytest import approx
from support import COLUMN_JUDGE, ROOT, SPEC, judgecal, table, write_csv, write_spec

from judgecal.analysis.scores import pass_rate
from judgecal.measures.sample import Sample
from judgecal.stats.correction import Errors, post_stratified, shifted
from judgecal.stats.rates import wilson

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "coverage.py"))


def sample(human, judge, counts):
    human, judge = np.repeat(human, counts), np.repeat(judge, counts)
    return Sample.of_labels(
        CRITERIA["pass/fail"],
        [item(n, "pass") for n in range(len(human))],
        human,
        judge,
    )


def labelled(*counts):
    return sample([0, 1, 0, 1], [0, 0, 1, 1], counts)


def answers(passed, failed, lost=0):
    return sample([0, 0, 0], [0, 1, -1], [passed, failed, lost])


@pytest.mark.parametrize(
    ("options", "value", "interval", "error"),
    [
        ((), 0.8, (0.7340, 0.8680), 5e-5),
        (("--random-sample",), 0.7829, (0.726, 0.828), 0.002),
    ],
)
def test_reference_values_through_the_command_line(options, value, interval, error):
    write_spec(table(72, 4, 3, 21), COLUMN_JUDGE, gate={"kappa": 0.6})
    write_csv(
        "new.csv",
        [{"id": n, "judge": "pass" if n < 2400 else "fail"} for n in range(3000)],
    )
    assert judgecal("score", SPEC, "new.csv", *options).code == 0
    found = json.loads(Path("reports/demo.scores.json").read_bytes())["pass_rate"]
    assert (found["raw"], found["value"]) == (0.8, approx(value, abs=5e-5))
    assert found["interval"] == approx(interval, abs=error)


@pytest.mark.parametrize(
    ("balanced", "random_sample"), [(False, True), (False, False), (True, False)]
)
def test_the_interval_holds_the_truth_at_least_94_times_in_100(balanced, random_sample):
    draws = BENCHMARK["simulated"](30, balanced=balanced)
    coverage, _, refused = BENCHMARK["measure"](
        BENCHMARK["corrected"](random_sample=random_sample), draws
    )
    assert coverage >= 0.94
    assert refused < 0.03


def test_on_nq301_a_random_sample_beats_its_labels_alone(data):
    draws = list(BENCHMARK["nq301"](data / "sets/nq301/items.jsonl", 1000))
    coverage, width, _ = BENCHMARK["measure"](
        BENCHMARK["corrected"](random_sample=True), draws
    )
    assert coverage == approx(0.95, abs=0.02)
    assert width < 0.8 * BENCHMARK["measure"](BENCHMARK["labels_alone"], draws)[1]


@pytest.mark.parametrize(
    "counts", [(20, 0, 4, 0), (0, 4, 0, 20), (5, 5, 5, 5), (1, 0, 20, 1)]
)
def test_no_correction_without_both_labels_and_a_judge_better_than_chance(counts):
    found = pass_rate(answers(80, 20), labelled(*counts), False)
    assert (found.raw, found.value, found.interval) == (0.8, None, None)
    assert "no better than chance" in found.why


def test_a_random_sample_in_which_the_judge_never_fails_falls_back_on_the_labels():
    assert post_stratified(Errors(18, 6, 0, 0), 80, 100) == (0.75, wilson(18, 24))


def test_a_pass_rate_past_what_the_errors_allow_is_not_called_exactly_100_percent():
    value, (low, high) = shifted(Errors(160, 10, 40, 190), 2940, 3000)
    assert (value, low, high) == (1, wilson(2940, 3000)[0], 1)


@given(st.tuples(*[st.integers(0, 60)] * 4), st.integers(0, 500), st.integers(1, 500))
def test_an_interval_has_width_and_holds_its_estimate(counts, passed, failed):
    for method in (shifted, post_stratified):
        if found := method(Errors(*counts), passed, passed + failed):
            value, (low, high) = found
            assert 0 <= low <= value <= high <= 1
            assert low < high


@pytest.mark.parametrize("random_sample", [False, True])
def test_answers_without_a_verdict_could_all_be_fails_or_all_passes(random_sample):
    known = labelled(300, 15, 60, 85)
    whole, part = (
        pass_rate(answers(600, 200, lost), known, random_sample) for lost in (0, 200)
    )
    assert part.value == whole.value == whole.at_worst
    assert part.at_worst <= 0.8 * whole.value
    assert part.interval[0] <= 0.8 * whole.interval[0]
    assert part.interval[1] >= 0.8 * whole.interval[1] + 0.2 - 1e-12


@given(st.integers(2, 40), st.integers(2, 40), st.integers(0, 5), st.booleans())
def test_losing_a_verdict_never_raises_the_rate_that_gates_a_release(
    passed, failed, lost, random_sample
):
    def at_worst(*counts):
        return pass_rate(
            answers(*counts), labelled(30, 4, 6, 20), random_sample
        ).at_worst

    after = (
        at_worst(passed - 1, failed, lost + 1),
        at_worst(passed, failed - 1, lost + 1),
    )
    assert max(after) <= at_worst(passed, failed, lost) + 1e-12


@pytest.mark.parametrize("random_sample", [False, True])
def test_errors_that_come_in_cases_widen_the_interval(random_sample):
    alone = labelled(60, 8, 8, 24)
    in_cases = replace(alone, case=np.arange(100) // 4)
    narrow, wide = (
        pass_rate(answers(700, 300), known, random_sample)
        for known in (alone, in_cases)
    )
    assert wide.value == approx(narrow.value)
    assert np.ptp(wide.interval) > 1.5 * np.ptp(narrow.interval)
