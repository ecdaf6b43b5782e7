"""An old judge against a new one, on the same items."""

import numpy as np

from judgecal.analysis.results import Change, Comparison, Outcome
from judgecal.measures import confusion
from judgecal.measures.metrics import METRICS, main_kappa
from judgecal.measures.sample import Sample
from judgecal.measures.values import Metric
from judgecal.stats import clusters, kappa, significance
from judgecal.stats.distributions import Ints, stretch


def _shared(old: Sample, new: Sample) -> tuple[Sample, Sample]:
    """The answers that both judges decided, each once. Both samples keep the order of the spec's items."""
    old, new = old.decided, new.decided
    both = set(old.items) & set(new.items)
    old, new = (
        s.where(np.array([item in both for item in s.items], dtype=bool))
        for s in (old, new)
    )
    firsts = old.firsts | new.firsts
    return old.where(firsts), new.where(firsts)


def _gains(old: Sample, new: Sample) -> Ints:
    """1 where the new judge is right and the old was not (on a range: nearer), -1 for the reverse."""
    if not new.criterion.scale.ordered:
        return old.wrong.astype(np.int64) - new.wrong
    misses = [
        np.where(sample.answered, abs(sample.judge - sample.human), sample.scale_size)
        for sample in (old, new)
    ]
    gains: Ints = np.sign(misses[0] - misses[1])
    return gains


def _net_by_case(old: Sample, new: Sample) -> list[int]:
    return clusters.net_by_case(_gains(old, new), new.case)


def _change(old: Sample, new: Sample) -> Change:
    statistic, gains = main_kappa(new.criterion.scale).statistic, _gains(old, new)
    before, after = (
        METRICS[statistic].measure(sample, interval=False) for sample in (old, new)
    )
    difference = Metric(None, why=after.why)
    if before.value is not None and after.value is not None:
        ends = kappa.change_interval(
            new.human,
            confusion.filled_verdicts(old, statistic),
            confusion.filled_verdicts(new, statistic),
            new.scale_size,
            statistic,
            new.design_effect(gains),
        )
        difference = Metric(
            after.value - before.value, stretch(ends, after.value - before.value)
        )
    fixed, broke = int((gains > 0).sum()), int((gains < 0).sum())
    p = significance.change_test(_net_by_case(old, new))
    had_no_verdict = int(((gains > 0) & old.lost & ~old.answered).sum())
    return Change(
        len(new), fixed, broke, had_no_verdict, before.value, after.value, difference, p
    )


def compare(against: str, old: Sample, new: Sample, has_holdout: bool) -> Comparison:
    old, new = _shared(old, new)
    gains = _gains(old, new)
    fixed, broke = new.ids(gains > 0), new.ids(gains < 0)
    if not has_holdout:
        change = _change(old, new)
        comparison = Comparison(
            against, Outcome.CANNOT_TELL, change, None, fixed, broke
        )
        if change.p <= 0.05:
            comparison.outcome = (
                Outcome.BETTER if change.fixed > change.broke else Outcome.WORSE
            )
        return comparison
    held = new.held
    holdout, dev = (
        _change(old.where(held), new.where(held)),
        _change(old.where(~held), new.where(~held)),
    )
    comparison = Comparison(against, Outcome.CANNOT_TELL, holdout, dev, fixed, broke)
    nets = _net_by_case(old.where(held), new.where(held))
    errors = clusters.strata_by_case(new.wrong, held, new.human, new.case)
    if significance.gain_test(nets) <= 0.05:
        comparison.outcome = Outcome.REAL_GAIN
    elif dev.fixed > dev.broke and significance.stratified_test(errors) <= 0.05:
        comparison.outcome = Outcome.OVERFIT
    elif significance.gain_test(-net for net in nets) <= 0.05:
        comparison.outcome = Outcome.WORSE
    elif dev.fixed <= dev.broke and holdout.fixed <= holdout.broke:
        comparison.outcome = Outcome.NEITHER_IMPROVED
    return comparison
