"""The arithmetic of cuts, the AUC and exact ranks, against other libraries."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm, spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from judgecal.stats import auc, cut_search, kappa, ranks, rates


def two_groups(fails, passes):
    scores = np.array([*fails, *passes], dtype=float)
    return scores, np.arange(len(scores)) >= len(fails)


def random_scores(seed):
    stream = np.random.default_rng(seed)
    passed = np.append(stream.random(stream.integers(3, 40)) < 0.6, [True, False])
    scores = stream.normal(size=len(passed)) + passed * stream.uniform(-2, 2)
    return scores.round(stream.integers(0, 3)), passed


def cross_fitted(scores, passed):
    folds = cut_search.deal(passed, np.arange(len(scores)))
    cuts = cut_search.cuts_by_fold(scores, passed, folds)
    signs = np.array([1 if cut.higher_is_better else -1 for cut in cuts])[folds]
    values = np.array([cut.value for cut in cuts])[folds]
    return signs * scores >= signs * values


def test_the_reference_cut_and_its_cross_fitted_table():
    scores = np.arange(1.0, 21)
    passed = ~np.isin(scores, [1, 2, 3, 4, 5, 7, 8, 12])
    assert cut_search.best_cut(scores, passed) == (8.5, True)
    assert cut_search.best_cut(-scores, passed) == (-8.5, False)
    judged = cross_fitted(scores, passed)
    cells = [passed & judged, ~passed & judged, passed & ~judged, ~passed & ~judged]
    assert [cell.sum() for cell in cells] == [11, 2, 1, 6]


def test_among_equal_cuts_the_middle_one_wins_rounding_up():
    assert cut_search.best_cut(*two_groups([1, 3], [2, 4])).value == 3.5
    assert cut_search.best_cut(*two_groups([1, 3, 5], [2, 4, 6])).value == 3.5


@pytest.mark.parametrize("seed", range(12))
def test_no_cut_in_its_direction_has_a_higher_kappa(seed):
    scores, passed = random_scores(seed)
    cut = cut_search.best_cut(scores, passed)
    signed = scores if cut.higher_is_better else -scores
    reached = cohen_kappa_score(passed, (scores > cut.value) == cut.higher_is_better)
    best = max(cohen_kappa_score(passed, signed >= s) for s in np.unique(signed)[1:])
    assert reached == approx(best)


@pytest.mark.parametrize(
    ("low", "high", "middle"),
    [(0.6, 0.7, 0.65), (0.1, 0.2, 0.15), (0.99999991, 0.99999993, 0.99999992)],
)
def test_a_cut_has_few_digits_and_still_parts_its_neighbours(low, high, middle):
    assert cut_search.midpoint(low, high) == middle


def test_the_reference_aucs():
    overlapping = two_groups([1, 2, 3, 5], [3, 4, 6, 7, 8, 9])
    assert auc.value(*overlapping) == approx(0.8958, abs=5e-5)
    assert auc.interval(*overlapping) == approx((0.5129, 0.9839), abs=5e-5)
    apart = two_groups(range(10), range(10, 24))
    assert auc.value(*apart) == 1
    assert auc.interval(*apart) == approx((0.8275, 1), abs=5e-5)


@pytest.mark.parametrize("seed", range(30))
def test_the_auc_is_scikit_learns(seed):
    scores, passed = random_scores(seed)
    low, high = auc.interval(scores, passed)
    assert auc.value(scores, passed) == approx(roc_auc_score(passed, scores))
    assert 0 <= low <= auc.value(scores, passed) <= high <= 1


def test_cases_of_identical_items_count_as_one_item_each():
    scores, passed = (np.repeat(array, 3) for array in random_scores(1))
    cases = np.arange(len(scores)) // 3
    assert auc.case_effect(scores, passed, cases, 1.0) == approx(3)
    assert ranks.spearman_effect(scores, passed * 1.0, cases, 1.0) == approx(3)


@pytest.mark.parametrize("seed", range(20))
def test_exact_spearman_is_scipys(seed):
    scores, passed = random_scores(seed)
    others = (np.roll(scores, 1) + passed).round(1)
    low, high = ranks.spearman_interval(scores, others, 1.0)
    assert ranks.spearman(scores, others) == approx(spearmanr(scores, others)[0])
    assert -1 <= low <= ranks.spearman(scores, others) <= high <= 1


def test_a_perfect_order_keeps_a_width():
    scores = np.arange(20.0)
    low, high = ranks.spearman_interval(scores, scores, 1.0)
    assert 0.7 < low < 0.95
    assert high == 1


@pytest.mark.parametrize(("n", "gap"), [(40, 1.5), (100, 2.5)])
def test_coverage_of_a_found_cut(n, gap):
    """The truth is how the cut that is put to work would do on endless items."""
    stream = np.random.default_rng(n)
    passed = np.arange(n) >= 0.3 * n
    runs = 150
    held = np.zeros(3)
    for _ in range(runs):
        scores = stream.normal(size=n) + gap * passed
        cut = cut_search.best_cut(scores, passed).value
        caught = norm.cdf(cut)
        kept = norm.sf(cut - gap)
        failed = 0.3 * caught + 0.7 * (1 - kept)
        chance = 0.3 * failed + 0.7 * (1 - failed)
        true_kappa = (0.3 * caught + 0.7 * kept - chance) / (1 - chance)

        judged = cross_fitted(scores, passed)
        table = kappa.table(passed.astype(int), judged.astype(int), 2)
        effect = cut_search.CROSS_FIT_EFFECT
        intervals = [
            kappa.interval(table / effect, "kappa", kappa.value(table)),
            rates.rate_interval(~judged[~passed], effect),
            auc.interval(scores, passed),
        ]
        truths = [true_kappa, caught, norm.cdf(gap / 2**0.5)]
        held += [a <= t <= b for (a, b), t in zip(intervals, truths, strict=True)]
    print("kappa, fails caught, AUC:", (held / runs).round(3))
    assert (held / runs > 0.88).all()


@pytest.mark.parametrize(("n", "noise", "shift"), [(30, 0.5, 0), (100, 1, 2.5)])
def test_coverage_of_exact_spearman(n, noise, shift):
    """Means of three scores from 1 to 5. With a shift, most of them tie at the top."""
    stream = np.random.default_rng(n)

    def draw(size):
        quality = stream.normal(3 + shift, 1.2, size)
        means = quality + stream.normal(0, noise, (2, size))
        return ((3 * means).round() / 3).clip(1, 5)

    truth = spearmanr(*draw(100_000))[0]
    intervals = [ranks.spearman_interval(*draw(n), 1.0) for _ in range(300)]
    held = np.mean([low <= truth <= high for low, high in intervals])
    print("Spearman:", held.round(3))
    assert held > 0.91
