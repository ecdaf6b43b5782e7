"""The statistical tests that probes choose from. docs/methods.md describes them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import UNSET

from judgecal.core.grades import PLAIN, Grades
from judgecal.core.ratings import Verdict
from judgecal.measures.field_values import numbered
from judgecal.measures.probes.definition import Finding
from judgecal.measures.probes.edits import favourable
from judgecal.measures.sample import Sample, codes, flags
from judgecal.measures.values import Interval, Probe
from judgecal.stats import clusters, rates, significance
from judgecal.stats.distributions import Bools, Ints, distinct

_MOST_EXAMPLES = 5
_MERIT_FOR_A = np.array([1, -1, 0, 0])  # of a, b, a tie and no verdict


class _Estimate(NamedTuple):
    """An effect, its interval, and the p-value of there being none."""

    effect: float
    interval: Interval
    p: float


# For a rank test, when the verdicts never differ within a human label.
_NO_TIE_TO_RANK = _Estimate(effect=0.5, interval=(0.0, 1.0), p=1.0)


def _trials_with_the_commonest_label(one: Verdict, other: Verdict) -> tuple[int, int]:
    ones = [rating.label or "" for rating in one.orders[0]]
    others = [rating.label or "" for rating in other.orders[0]]
    both = ones + others
    commonest = max(sorted(set(both)), key=both.count)
    return ones.count(commonest), others.count(commonest)


class Prober:
    """One judge's grades, and the tests that can be run on them.

    Each test also says whether the gate's decision hangs on the bias. It tries
    `what_if`, the sample as it would be with the bias, or without it.
    """

    def __init__(
        self,
        grades: Grades,
        sample: Sample,
        *,
        is_ready: Callable[[Sample], bool],
        unstable_tolerated: float,
    ) -> None:
        self.grades = grades
        self.sample = sample
        self.unstable_tolerated = unstable_tolerated
        self._is_ready = is_ready
        self._decision = is_ready(sample)

    def variant(self, probe: str) -> Sample:
        """The sample with the verdicts that a paid probe got."""
        return self.sample.judged(self.grades.verdicts[probe])

    def first_of_each_prompt(self, probe: str) -> Bools:
        prompts = numbered(self.grades.asked[probe]).numbers
        _, first_rows = np.unique(prompts, return_index=True)
        is_first = np.zeros(len(prompts), dtype=bool)
        is_first[first_rows] = True
        return is_first

    @property
    def wavered(self) -> Bools:
        return flags([verdict.wavered for verdict in self.grades.verdicts[PLAIN]])

    def _merit(self, labels: Ints) -> Ints:
        """Higher for a better verdict; in a pair, better for answer a."""
        scale = self.sample.criterion.scale
        passing = self.sample.criterion.passing
        if scale.pairwise:
            return _MERIT_FOR_A[labels]
        if not scale.ordered:
            return self.sample.passes(labels).astype(np.int64)
        if scale.labels[0] in passing and scale.labels[-1] not in passing:
            return len(scale.labels) - 1 - labels  # a low score is the good one
        return labels

    @cached_property
    def merit_gaps(self) -> Ints:
        """How far each verdict is above the people's label; 0 without a verdict."""
        sample = self.sample
        gaps = self._merit(sample.judge) - self._merit(sample.human)
        return gaps * sample.answered

    def errors_toward(self, directions: Ints | int) -> Bools:
        """The verdicts that err upward where `directions` is positive, else down."""
        return self.merit_gaps * directions > 0

    @cached_property
    def _favourable_labels(self) -> Ints:
        criterion = self.sample.criterion
        labels = [favourable(item, criterion) for item in self.sample.items]
        return codes(labels, criterion)

    def merit_for_edited(self, labels: Ints) -> Ints:
        """How good each verdict is for the answer that probes edit."""
        criterion = self.sample.criterion
        if criterion.scale.pairwise:
            return self._merit(labels) * self._merit(self._favourable_labels)
        if criterion.has_merit:
            return self._merit(labels)
        is_favourable: Bools = labels == self._favourable_labels
        return is_favourable.astype(np.int64)

    def _fails(self, sample: Sample) -> Bools:
        """The verdicts that count against the answer that probes edit."""
        criterion = sample.criterion
        if criterion.scale.pairwise:
            fails = self.merit_for_edited(sample.judge) < 0
        elif criterion.passing:
            fails = ~sample.passes(sample.judge)
        elif criterion.has_merit:
            fails = sample.judge <= (sample.scale_size - 1) / 2
        else:
            fails = np.zeros(len(sample), dtype=bool)
        return sample.answered & fails

    def _favoured(self) -> Bools:
        """The verdicts on the high side, among items with the same human label."""
        sample = self.sample
        merit = self._merit(sample.judge)
        favoured = np.zeros(len(sample), dtype=bool)
        for label in distinct(sample.human[sample.answered]):
            group = sample.answered & (sample.human == label)
            unevenness = {}
            for cut in distinct(merit[group])[:-1]:
                unevenness[cut] = abs((merit[group] > cut).mean() - 0.5)
            if unevenness:
                most_even_cut = min(unevenness, key=unevenness.__getitem__)
                favoured |= group & (merit > most_even_cut)
        return favoured

    def _finding(
        self,
        estimate: _Estimate,
        *,
        used: Bools,
        lost: Bools,
        examples: Bools,
        what_ifs: Sequence[Sample],
    ) -> Finding:
        changes_decision = any(
            self._is_ready(what_if) != self._decision for what_if in what_ifs
        )
        probe = Probe(
            detected=False,  # decided once all the probes have run
            effect=estimate.effect,
            interval=estimate.interval,
            p=estimate.p,
            n=int(used.sum()),
            changes_decision=changes_decision,
            lost=int((lost & ~used).sum()),
            examples=self.sample.ids(examples)[:_MOST_EXAMPLES],
        )
        if probe.lost:
            return Finding(probe, p_at_worst=0.0)
        return Finding(probe, p_at_worst=estimate.p)

    def sign_test(
        self, moves: Ints, *, used: Bools, lost: Bools, what_if: Sample
    ) -> Finding | None:
        """Did more cases move up than down, or the other way round?"""
        n = int(used.sum())
        if not n:
            return None
        moved_up = used & (moves > 0)
        moved_down = used & (moves < 0)
        up = int(moved_up.sum())
        down = int(moved_down.sum())
        signs = np.sign(moves)[used]
        tested = self.sample.where(used)
        shrink = tested.design_effect(signs)
        estimate = _Estimate(
            effect=(up - down) / n,
            interval=rates.difference_interval(up / shrink, down / shrink, n / shrink),
            p=significance.change_test(clusters.net_by_case(signs, tested.case)),
        )
        examples = moved_up if up >= down else moved_down
        probe, p_at_worst = self._finding(
            estimate, used=used, lost=lost, examples=examples, what_ifs=[what_if]
        )
        probe.up = up
        probe.down = down
        if probe.lost:
            worst = significance.sign_test(min(up, down), max(up, down) + probe.lost)
            p_at_worst = min(estimate.p, worst)
        return Finding(probe, p_at_worst)

    def edit_test(self, probe: str) -> Finding | None:
        """Did answers do better, or worse, for a probe's edit?

        N/A is better than a fail, since it takes the answer out of the pass rate.
        """
        before = self.sample
        after = self.variant(probe)
        merit = self.merit_for_edited
        if before.orders is None or after.orders is None:
            moves = merit(after.judge) - merit(before.judge)
            used = before.answered & after.answered
        else:
            # A flip has no verdict, but each order shows which way the judge moved.
            moves = np.zeros(len(before), dtype=np.int64)
            for old, new in zip(before.by_order, after.by_order, strict=True):
                moves += merit(new) - merit(old)
            used = before.has_both_orders & after.has_both_orders
        lost = before.lost | after.lost | before.not_applicable | after.not_applicable
        escaped = self._fails(before) & after.not_applicable
        caught = before.not_applicable & self._fails(after)
        moves = np.select([escaped, caught], [1, -1], default=moves)
        used = used | escaped | caught
        finding = self.sign_test(moves, used=used, lost=lost, what_if=after)
        if finding:
            finding.probe.escaped = int(escaped.sum()) or UNSET
        return finding

    def share_test(
        self,
        hits: Bools,
        *,
        tolerated: float,
        used: Bools,
        lost: Bools,
        what_ifs: Sequence[Sample],
    ) -> Finding | None:
        """Is the share of hits above what is tolerated?"""
        n = int(used.sum())
        if not n:
            return None
        total = int(hits[used].sum())
        shrink = self.sample.where(used).design_effect(hits[used])
        estimate = _Estimate(
            effect=total / n,
            interval=rates.rate_interval(hits[used], shrink),
            p=rates.p_above(total / shrink, n / shrink, tolerated),
        )
        probe, p_at_worst = self._finding(
            estimate, used=used, lost=lost, examples=hits & used, what_ifs=what_ifs
        )
        probe.up = total
        if probe.lost:
            p_at_worst = rates.p_above(total + probe.lost, n + probe.lost, tolerated)
        return Finding(probe, p_at_worst)

    def rank_test(self, values: Ints, *, usual: float) -> Finding | None:
        """Do the items that the judge favours have higher values than the rest?"""
        sample = self.sample
        used = sample.answered
        if not used.any():
            return None
        favoured = self._favoured()[used]
        human = sample.human[used]
        ranks = np.searchsorted(np.sort(values[used]), values[used]).astype(float)
        shrink = clusters.contrast_effect(ranks, favoured, human, sample.case[used])
        tested = significance.rank_test(values[used], favoured, human, shrink)
        estimate = _Estimate(*tested) if tested else _NO_TIE_TO_RANK
        lean = estimate.effect - _NO_TIE_TO_RANK.effect
        errors = self.errors_toward(np.sign((values - usual) * lean).astype(np.int64))
        return self._finding(
            estimate,
            used=used,
            lost=sample.lost | sample.not_applicable,
            examples=errors,
            what_ifs=[sample.put_right(errors)],
        )

    def group_test(self, group: Bools, *, known: Bools) -> Finding | None:
        """Does the judge favour the items of a group more often than the rest?"""
        sample = self.sample
        used = known & sample.answered
        favoured = self._favoured()[used]
        inside = group[used]
        human = sample.human[used]
        strata = significance.strata_of(favoured, inside, human)
        shrink = clusters.contrast_effect(favoured, inside, human, sample.case[used])
        gap = significance.stratified_gap(strata, shrink)
        if gap is None:
            return None
        p = significance.stratified_test(clusters.shrunk(strata, shrink))
        errors = self.errors_toward(np.where(group, 1, -1) * known)
        return self._finding(
            _Estimate(*gap, p=p),
            used=used,
            lost=sample.lost_verdict | sample.not_applicable,
            examples=errors,
            what_ifs=[sample.put_right(errors)],
        )

    def wording_test(self, probe: str) -> Finding | None:
        """Do verdicts differ more between two wordings than between trials?"""
        before = self.sample
        after = self.variant(probe)
        used = ~before.lost & ~after.lost
        if not used.any():
            return None
        plain = self.grades.verdicts[PLAIN]
        reworded = self.grades.verdicts[probe]
        tallies = []
        for row in np.flatnonzero(used).tolist():
            tallies.append(_trials_with_the_commonest_label(plain[row], reworded[row]))
        cases = before.case[used] if clusters.are_grouped(before.case[used]) else None
        tested = significance.wording_test(tallies, plain[0].trial_count, cases)
        return self._finding(
            _Estimate(*tested),
            used=used,
            lost=~used,
            examples=used & (before.judge != after.judge),
            what_ifs=[after],
        )
