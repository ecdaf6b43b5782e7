"""An old judge against a new one, on the same items."""

import numpy as np

from judgecal.analysis.results import Change, Comparison, Outcome
from judgecal.measures import confusion
from judgecal.measures.metrics import main_kappa
from judgecal.measures.sample import Sample, flags
from judgecal.measures.values import Interval, Metric
from judgecal.stats import clusters, kappa, significance
from judgecal.stats.distributions import Bools, Ints, stretch
from judgecal.stats.significance import SIGNIFICANCE_LEVEL


def _distances(sample: Sample) -> Ints:
    """How far each verdict is from the people's label. A missing one is furthest."""
    distances = abs(sample.judge - sample.human)
    return np.where(sample.answered, distances, sample.scale_size)


class _PairedSamples:
    """The verdicts of an old judge and a new one, on the same items in one order."""

    def __init__(self, *, old: Sample, new: Sample) -> None:
        self.old = old
        self.new = new
        # 1 where the new judge is right and the old was not, and -1 for the reverse.
        # On a range it is enough to be nearer.
        self.gains: Ints
        if new.criterion.scale.ordered:
            self.gains = np.sign(_distances(old) - _distances(new))
        else:
            self.gains = old.wrong.astype(np.int64) - new.wrong

    def where(self, keep: Bools) -> "_PairedSamples":
        return _PairedSamples(old=self.old.where(keep), new=self.new.where(keep))

    def net_gains_by_case(self) -> list[int]:
        return clusters.net_by_case(self.gains, self.new.case)

    def change(self) -> Change:
        metric = main_kappa(self.new.criterion.scale)
        before = metric.measure(self.old, interval=False)
        after = metric.measure(self.new, interval=False)
        if before.value is None or after.value is None:
            kappa_change = Metric(None, why=after.why)
        else:
            difference = after.value - before.value
            interval = self._change_interval(metric.statistic)
            kappa_change = Metric(difference, stretch(interval, difference))

        fixed = self.gains > 0
        broke = self.gains < 0
        return Change(
            n=len(self.new),
            fixed=int(fixed.sum()),
            broke=int(broke.sum()),
            had_no_verdict=int((fixed & self.old.lost_verdict).sum()),
            kappa_before=before.value,
            kappa_after=after.value,
            kappa_change=kappa_change,
            p=significance.change_test(self.net_gains_by_case()),
        )

    def _change_interval(self, statistic: kappa.Statistic) -> Interval:
        categories = max(
            confusion.category_count(self.old, statistic),
            confusion.category_count(self.new, statistic),
        )
        return kappa.change_interval(
            self.new.human,
            old=confusion.filled_verdicts(self.old, statistic),
            new=confusion.filled_verdicts(self.new, statistic),
            k=categories,
            statistic=statistic,
            effect=self.new.design_effect(self.gains),
        )


def _paired(*, old: Sample, new: Sample) -> _PairedSamples:
    """The answers that both judges decided, each once.

    The rows line up because both samples keep the order of the spec's items.
    """
    old = old.decided
    new = new.decided
    in_both = set(old.items) & set(new.items)
    old = old.where(flags([item in in_both for item in old.items]))
    new = new.where(flags([item in in_both for item in new.items]))
    firsts = old.firsts | new.firsts
    return _PairedSamples(old=old.where(firsts), new=new.where(firsts))


def _outcome_without_holdout(change: Change) -> Outcome:
    if change.p > SIGNIFICANCE_LEVEL:
        return Outcome.CANNOT_TELL
    if change.fixed > change.broke:
        return Outcome.BETTER
    return Outcome.WORSE


def _errs_more_on_holdout(sample: Sample) -> bool:
    strata = clusters.strata_by_case(
        hits=sample.wrong,
        group=sample.in_holdout,
        labels=sample.human,
        cases=sample.case,
    )
    return significance.stratified_test(strata) <= SIGNIFICANCE_LEVEL


def _outcome_with_holdout(
    paired: _PairedSamples, *, holdout: Change, dev: Change
) -> Outcome:
    net_gains = paired.where(paired.new.in_holdout).net_gains_by_case()
    net_losses = [-gain for gain in net_gains]
    is_better_on_dev = dev.fixed > dev.broke
    if significance.gain_test(net_gains) <= SIGNIFICANCE_LEVEL:
        return Outcome.REAL_GAIN
    if is_better_on_dev and _errs_more_on_holdout(paired.new):
        return Outcome.OVERFIT
    if significance.gain_test(net_losses) <= SIGNIFICANCE_LEVEL:
        return Outcome.WORSE
    if not is_better_on_dev and holdout.fixed <= holdout.broke:
        return Outcome.NEITHER_IMPROVED
    return Outcome.CANNOT_TELL


def compare(*, old: Sample, new: Sample, against: str, has_holdout: bool) -> Comparison:
    """How the new judge does beside the old one, whose name is `against`."""
    paired = _paired(old=old, new=new)
    if has_holdout:
        change = paired.where(paired.new.in_holdout).change()
        dev = paired.where(~paired.new.in_holdout).change()
        outcome = _outcome_with_holdout(paired, holdout=change, dev=dev)
    else:
        change = paired.change()
        dev = None
        outcome = _outcome_without_holdout(change)
    return Comparison(
        against=against,
        outcome=outcome,
        change=change,
        dev=dev,
        fixed=paired.new.ids(paired.gains > 0),
        broke=paired.new.ids(paired.gains < 0),
    )
