"""The arithmetic, against reference values and independent libraries."""

import subprocess
import sys
from itertools import product

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from judgecal.stats import distributions, kappa, missing, raters, rates, significance


def two_by_two(true_pass, false_pass, false_fail, true_fail):
    return np.array([[true_pass, false_fail], [false_pass, true_fail]])


def two_raters(rng, k, n):
    first = rng.randint(k, size=n)
    return first, np.where(rng.rand(n) < rng.rand(), first, rng.randint(k, size=n))


def tables(k):
    return st.lists(st.integers(0, 12), min_size=k * k, max_size=k * k).map(
        lambda c: np.reshape(c, (k, k))
    )


@pytest.fixture
def rng():
    return np.random.RandomState(1)


def test_the_product_never_imports_scipy():
    code = "import sys, judgecal.workflows.score; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("counts", "value", "interval"),
    [
        ((10, 0, 0, 14), 1, (0.71, 1)),
        ((10, 2, 0, 12), 5 / 6, (0.48, 0.96)),
        ((24, 5, 2, 9), 103 / 173, (0.28, 0.81)),
    ],
)
def test_kappa_and_its_interval(counts, value, interval):
    assert kappa.value(two_by_two(*counts)) == value
    assert kappa.interval(two_by_two(*counts), "kappa", value) == approx(
        interval, abs=0.01
    )


def test_ten_items_cannot_show_that_a_judge_is_worse_than_chance():
    """With so few items the sampled ends have a standard error of 0.005."""
    assert kappa.value(two_by_two(1, 1, 5, 3)) == -1 / 14
    assert kappa.interval(two_by_two(1, 1, 5, 3), "kappa", -1 / 14) == approx(
        (-0.50, 0.38), abs=3 * 0.005
    )


def test_weighted_kappa_and_its_interval():
    counts = (
        np.diag([3, 4, 5, 6, 5]) + np.diag([1, 1, 2, 1], 1) + np.diag([0, 1, 0, 1], -1)
    )
    value = kappa.value(counts, "weighted_kappa")
    assert value == approx(0.9296, abs=5e-5)
    assert kappa.interval(counts, "weighted_kappa", value) == approx(
        (0.71, 0.97), abs=0.01
    )


def test_kappa_of_four_fifths_is_exactly_the_threshold():
    assert kappa.value(two_by_two(10, 1, 2, 20)) == 0.8


def test_kappa_is_undefined_for_one_label_and_zero_for_a_constant_judge():
    assert kappa.value(two_by_two(9, 0, 0, 0)) is None
    assert kappa.value(two_by_two(9, 1, 0, 0)) == 0
    assert kappa.value(two_by_two(9, 1, 0, 0), "spearman") is None


@pytest.mark.parametrize("k", [2, 3, 5, 11])
def test_coefficients_agree_with_scikit_learn_and_scipy(rng, k):
    for _ in range(15):
        first, second = two_raters(rng, k, rng.randint(15, 200))
        counts, labels = kappa.table(first, second, k), list(range(k))
        assert kappa.value(counts) == approx(cohen_kappa_score(first, second))
        quadratic = cohen_kappa_score(first, second, labels=labels, weights="quadratic")
        assert kappa.value(counts, "weighted_kappa") == approx(quadratic)
        assert kappa.value(counts, "spearman") == approx(
            stats.spearmanr(first, second).statistic
        )


@pytest.mark.parametrize(
    ("upper", "off_diagonal", "share"), [(False, 1, 0.025), (True, 0.5, 0.975)]
)
def test_an_end_of_the_interval_is_that_of_a_plain_dirichlet(
    rng, upper, off_diagonal, share
):
    counts = np.array([[9, 0, 1], [2, 7, 0], [0, 0, 4]])
    draws = rng.dirichlet(
        (counts + np.where(np.eye(3), 1 / 3, off_diagonal / 6)).ravel(), 100_000
    )
    draws = draws.reshape(-1, 3, 3)
    chance = (draws.sum(1) * draws.sum(2)).sum(1)
    expected = np.quantile(
        (np.trace(draws, axis1=1, axis2=2) - chance) / (1 - chance), share
    )
    assert kappa.bound(counts, "kappa", upper=upper) == approx(expected, abs=0.01)


@given(tables(3), st.sampled_from(["kappa", "weighted_kappa", "spearman"]))
def test_a_coefficient_is_symmetric_and_bounded(counts, statistic):
    value = kappa.value(counts, statistic)
    assert value == kappa.value(counts.T, statistic)
    assert value is None or -1 <= value <= 1


@given(tables(3), st.lists(st.integers(0, 3), min_size=3, max_size=3), st.booleans())
def test_no_other_wrong_labels_give_a_lower_kappa(counts, lost, weighted):
    statistic, counts = (
        "weighted_kappa" if weighted else "kappa",
        counts + np.eye(3, dtype=int),
    )

    def with_labels(choice):
        return kappa.value(
            counts + np.eye(3, dtype=int)[list(choice)] * np.array(lost)[:, None],
            statistic,
        )

    wrong = product(
        *([column for column in range(3) if column != row] for row in range(3))
    )
    assert with_labels(
        missing.worst_labels(counts, np.array(lost), weighted=weighted)
    ) == min(map(with_labels, wrong))


@given(tables(4), st.lists(st.integers(0, 3), min_size=1, max_size=3))
def test_no_other_labels_give_a_lower_spearmans_rho(counts, rows):
    counts = counts // 4 + 3 * np.eye(4, dtype=int)
    others = [
        counts + kappa.table(np.array(rows), np.array(c), 4)
        for c in product(range(4), repeat=len(rows))
    ]
    worst = missing.worst_table(counts, np.bincount(rows, minlength=4), "spearman")
    assert kappa.value(worst, "spearman") == min(
        kappa.value(other, "spearman") for other in others
    )


def test_wilson_reference_values():
    assert rates.wilson(12, 14) == approx((0.6006, 0.9599), abs=5e-5)
    assert rates.wilson(14, 14) == (approx(0.7847, abs=5e-5), 1)
    assert rates.wilson(12, 12)[0] == approx(0.76, abs=0.005)


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_agrees_with_statsmodels(hits, misses):
    n = hits + misses
    assert rates.wilson(hits, n) == approx(
        proportion_confint(hits, n, method="wilson"), abs=1e-12
    )
    assert (rates.p_above(hits, n, 0.1) < 0.05) == (rates.wilson(hits, n)[0] > 0.1)


@pytest.mark.parametrize("df", [1, 2, 3, 4, 7, 30, 499, 501, 5000])
def test_students_t_agrees_with_scipy(df):
    assert distributions.t_975(df) == approx(stats.t.ppf(0.975, df), abs=1e-6)
    for t in (-6, -1.3, 0, 0.4, 2.5):
        assert distributions.t_cdf(t, df) == approx(stats.t.cdf(t, df), abs=1e-10)


def test_eight_cases_of_three_widen_kappas_interval():
    human = np.array([0, 1, 1] * 6 + [0, 0, 1] * 2)
    judge = np.where(np.isin(np.arange(24), [1, 4]), 0, human)
    effect = kappa.case_effect(human, judge, np.arange(24) // 3, 2, "kappa")
    assert effect == approx(1.3066, abs=5e-5)
    ends = kappa.interval(kappa.table(human, judge, 2) / effect, "kappa", 5 / 6)
    assert ends == approx((0.42, 0.97), abs=0.01)


def test_the_design_effect_is_the_ratio_of_two_jackknives(rng):
    cases = np.repeat(np.arange(12), 5)
    human = rng.randint(3, size=60)
    judge = np.where(
        rng.rand(60) < np.where(cases < 4, 0.7, 0.05), (human + 1) % 3, human
    )

    def jackknife(groups):
        without = [
            kappa.table(human[groups != g], judge[groups != g], 3) for g in set(groups)
        ]
        return (len(without) - 1) * np.var([kappa.value(counts) for counts in without])

    ratio = jackknife(cases) / jackknife(np.arange(60))
    expected = ratio * (stats.t.ppf(0.975, 11) / stats.t.ppf(0.975, 59)) ** 2
    assert ratio > 1
    assert kappa.case_effect(human, judge, cases, 3, "kappa") == approx(expected)


def test_a_case_is_worth_between_one_item_and_all_of_its_items():
    hits, cases = np.arange(40) < 20, np.arange(40) // 4
    assert rates.mean_design_effect(hits, cases) == rates.whole_case_effect(cases) == 4
    assert rates.mean_design_effect(hits, np.arange(40)) == 1
    assert rates.mean_design_effect(hits, np.zeros(40, dtype=int)) == 40


@pytest.mark.parametrize(
    ("hits", "n", "more"),
    [(14, 14, (21, 21)), (19, 20, (33, 119)), (12, 14, (55, None))],
)
def test_how_many_more_items_confirm_ninety_percent(hits, n, more):
    assert rates.more_needed(hits, n, 0.9) == more


@pytest.mark.parametrize(("misses", "needed"), [(0, 35), (1, 53), (2, 69)])
def test_the_fewest_fails_that_confirm_ninety_percent(misses, needed):
    assert (
        rates.wilson(needed - misses, needed)[0]
        >= 0.9
        > rates.wilson(needed - 1 - misses, needed - 1)[0]
    )


@pytest.mark.parametrize(
    ("x", "y", "p"), [(5, 2, 0.2890625), (5, 0, 0.03125), (0, 0, 1), (3, 3, 1)]
)
def test_sign_test_reference_values(x, y, p):
    assert significance.sign_test(x, y) == significance.sign_test(y, x) == approx(p)


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_sign_test_agrees_with_scipy(x, y):
    chances, fewer = stats.binom(x + y, 0.5), min(x, y)
    expected = 2 * chances.cdf(fewer - 1) + chances.pmf(fewer)
    assert significance.sign_test(x, y) == approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("strata", "p"),
    [
        ([(4, 6, 3, 42)], 0.001240),
        ([(5, 10, 1, 10), (10, 10, 9, 10)], 0.020317),
        ([(3, 3, 0, 3)], 0.025),
        ([(3, 3, 0, 3)] * 2, 0.00125),
        ([(3, 3, 3, 3), (0, 0, 2, 5)], 1),
        ([], 1),
    ],
)
def test_stratified_test_reference_values(strata, p):
    assert significance.stratified_test(strata) == approx(p, abs=5e-7)


@given(st.tuples(*[st.integers(1, 200)] * 4))
def test_one_stratum_agrees_with_scipys_hypergeometric(cells):
    a, b, c, d = cells
    chances = stats.hypergeom(sum(cells), a + c, a + b)
    expected = chances.sf(a) + chances.pmf(a) / 2
    assert significance.stratified_test([(a, a + b, c, c + d)]) == approx(
        expected, abs=1e-9
    )


def test_cases_change_sign_as_a_whole():
    assert significance.change_test([3, 2, -1, 1]) == 0.25


@given(st.lists(st.integers(-4, 4).filter(bool), min_size=1, max_size=8))
def test_the_gain_test_agrees_with_trying_every_sign(nets):
    sums = np.array(list(product((1, -1), repeat=len(nets)))) @ nets
    assert significance.gain_test(nets) == approx(
        (sums > sum(nets)).mean() + (sums == sum(nets)).mean() / 2
    )


def test_the_interval_of_a_change_in_kappa():
    human = np.array([0] * 10 + [1] * 14)
    old = np.array([0] * 12 + [1] * 12)
    assert kappa.change_interval(human, old, human, 2, "kappa") == approx(
        (-0.07, 0.43), abs=0.01
    )


def test_the_interval_of_a_paired_difference():
    spread = 1.959964 * (8 - 9 / 42) ** 0.5
    assert rates.difference_interval(5, 2, 40) == approx(
        ((3 - spread) / 42, (3 + spread) / 42)
    )


def test_holm_reference_values():
    assert significance.holm([0.01, 0.04, 0.03]) == approx([0.03, 0.06, 0.06])


def test_holm_agrees_with_statsmodels(rng):
    p_values = list(rng.rand(20) ** 4)
    assert significance.holm(p_values) == approx(
        multipletests(p_values, method="holm")[1]
    )


def test_rank_test_reference_values():
    effect, _, p = significance.rank_test(
        np.arange(10, 70, 10), np.arange(6) > 3, np.zeros(6, dtype=int)
    )
    assert (effect, p) == (1, approx(0.0641, abs=5e-5))


def test_the_rank_test_on_one_label_is_mann_whitney(rng):
    values, group = rng.randint(12, size=60), rng.rand(60) < 0.4
    effect, _, p = significance.rank_test(values, group, np.zeros(60, dtype=int))
    expected = stats.mannwhitneyu(
        values[group], values[~group], use_continuity=False, method="asymptotic"
    )
    assert (effect * group.sum() * (~group).sum(), p) == approx(tuple(expected))


def test_wording_test_reference_values():
    effect, _, p = significance.wording_test([(3, 0)] * 2 + [(2, 1)] + [(3, 3)] * 21, 3)
    assert (effect, p) == approx((0.0787, 0.0145), abs=5e-5)


def test_agreement_among_raters_reference_values():
    votes = [(3, 0), (2, 1), (0, 3), (0, 3), (3, 0), (1, 2), (2, 0), (1, 0)]
    ratings = np.array([[0] * x + [1] * y + [-1] * (3 - x - y) for x, y in votes])
    assert raters.alpha(ratings[:6], 2, ordinal=False) == approx(0.5802, abs=5e-5)
    assert raters.fleiss_kappa(ratings[:6], 2) == approx(0.5556, abs=5e-5)
    assert raters.alpha(ratings, 2, ordinal=False) == approx(0.6162, abs=5e-5)
    assert raters.fleiss_kappa(ratings, 2) is None


@pytest.mark.parametrize("k", [2, 3, 7])
def test_agreement_among_raters_agrees_with_the_libraries(rng, k):
    ratings = np.where(
        rng.rand(50, 4) < 0.6,
        rng.randint(k, size=(50, 1)),
        rng.randint(k, size=(50, 4)),
    )
    assert raters.fleiss_kappa(ratings, k) == approx(
        fleiss_kappa(aggregate_raters(ratings)[0])
    )
    ratings[rng.rand(50, 4) < 0.3] = -1
    for level in ("nominal", "ordinal"):
        expected = krippendorff.alpha(
            np.where(ratings < 0, np.nan, ratings).T, level_of_measurement=level
        )
        assert raters.alpha(ratings, k, ordinal=level == "ordinal") == approx(expected)


@pytest.mark.parametrize(
    ("epsilon", "p", "won"), [(0.2, 0.00969, 1), (0.1, 0.21057, 0)]
)
def test_alternative_annotator_reference_values(epsilon, p, won):
    ratings, judge = np.zeros((40, 3), dtype=int), (np.arange(40) >= 36).astype(int)
    ratings[np.arange(6), np.arange(6) // 2] = 1
    test = raters.alt_test(ratings, judge, ordinal=False, epsilon=epsilon)
    assert (test.winning_rate, test.advantage) == (won, approx(0.9))
    assert test.p_values == approx([p] * 3, abs=5e-6)


def test_the_alternative_annotator_test_needs_thirty_items():
    ratings = np.zeros((29, 3), dtype=int)
    assert raters.alt_test(ratings, ratings[:, 0], ordinal=False, epsilon=0.2) is None
