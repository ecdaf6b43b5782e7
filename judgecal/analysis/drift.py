"""Has the judge got worse since its baseline, on the same items or on others?

"Frozen" items are those that it was shown both times.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from judgecal.analysis.baseline_items import (
    FrozenItem,
    ItemMatcher,
    MatchedItems,
    ScoredItem,
)
from judgecal.analysis.history import Onset
from judgecal.analysis.results import Drift
from judgecal.analysis.snapshots import Record, Snapshot
from judgecal.measures.field_values import numbered
from judgecal.measures.sample import Sample, flags
from judgecal.stats import clusters, rates
from judgecal.stats.significance import SIGNIFICANCE_LEVEL, stratified_test

_CHECKS_SHARING_AN_ALARM = 12
ALARM = SIGNIFICANCE_LEVEL / _CHECKS_SHARING_AN_ALARM  # the p-value that means drift


def _is_alarm(*p_values: float | None) -> bool:
    return any(p is not None and p <= ALARM for p in p_values)


def _either(exact_p: float, near_p: float) -> float:
    """One p-value for the two tests on a range, which share the alarm.

    There a judge can get worse by missing more often, or by missing further.
    """
    return min(1.0, 2 * min(exact_p, near_p))


def _frozen_items_test(frozen: Sequence[FrozenItem], *, ordered: bool) -> float:
    """The p-value of fewer trials being right now, item by item."""
    exact_p = stratified_test(
        (before.right, before.trials, after.right, after.trials)
        for _, before, after in frozen
    )
    if not ordered:
        return exact_p
    near_p = stratified_test(
        (before.near, before.trials, after.near, after.trials)
        for _, before, after in frozen
    )
    return _either(exact_p, near_p)


def _test_against_old_items(matched: MatchedItems, *, ordered: bool) -> float:
    """The p-value of new items having more errors than old ones with their label."""
    items = [*matched.old, *matched.new]
    is_new = np.arange(len(items)) >= len(matched.old)
    labels = np.array([item.human for item in items], dtype=np.int64)
    cases = numbered([item.case for item in items]).numbers

    def more_errors_test(errors: list[bool]) -> float:
        strata = clusters.strata_by_case(
            hits=flags(errors), group=is_new, labels=labels, cases=cases
        )
        return stratified_test(strata)

    exact_p = more_errors_test([not item.score.vote_is_right for item in items])
    if not ordered:
        return exact_p
    near_p = more_errors_test([not item.score.vote_is_near for item in items])
    return _either(exact_p, near_p)


def _test_against_summary(new: Sequence[ScoredItem], baseline: Record) -> float:
    """The p-value of new items having more errors than the baseline's agreement says.

    Format 1 kept no labels, so that figure is all there is for items that are gone.
    """
    errors = flags([not item.score.vote_is_right for item in new])
    cases = numbered([item.case for item in new]).numbers
    effect = rates.mean_design_effect(errors, cases)

    agreement = baseline.summary.agreement
    old_items = agreement.of or 0
    old_errors = old_items - (agreement.hits or 0)
    stratum = (int(errors.sum()), len(new), old_errors, old_items)
    return stratified_test(clusters.shrunk([stratum], effect))


def _new_items_test(
    matched: MatchedItems, baseline: Record, *, ordered: bool
) -> float | None:
    """The p-value of the judge being worse on new items. None if there are none."""
    if not matched.new:
        return None
    if matched.unlabelled > len(matched.old):
        return _test_against_summary(matched.new, baseline)
    return _test_against_old_items(matched, ordered=ordered)


def _has_moved(frozen: FrozenItem) -> bool:
    """Whether the share of an item's trials that are right, or near, has changed."""
    _, before, after = frozen
    return (
        before.right * after.trials != after.right * before.trials
        or before.near * after.trials != after.near * before.trials
    )


def _one_for_each_prompt(
    frozen_items: Sequence[FrozenItem], now: Snapshot
) -> list[FrozenItem]:
    """Leave out repeated prompts. They share one reply, which must count once."""
    by_prompt = {now.trials[frozen.item.id].asked: frozen for frozen in frozen_items}
    return list(by_prompt.values())


def _flipped(frozen_items: Sequence[FrozenItem]) -> list[FrozenItem]:
    """The items whose verdict went from right to wrong, or from wrong to right."""
    flipped = []
    for frozen in frozen_items:
        if frozen.before.vote_is_right != frozen.after.vote_is_right:
            flipped.append(frozen)
    return flipped


def _drift(
    matched: MatchedItems,
    baseline: Record,
    now: Snapshot,
    *,
    frozen_p: float | None,
    new_p: float | None,
) -> Drift:
    flipped = _flipped(matched.frozen)
    broke = sum(frozen.before.vote_is_right for frozen in flipped)
    return Drift(
        detected=_is_alarm(frozen_p, new_p),
        since=baseline.summary.at,
        baseline=baseline.summary.at,
        changes=now.changes_since(baseline),
        frozen=len(matched.frozen),
        frozen_p=frozen_p,
        broke=broke,
        mended=len(flipped) - broke,
        flipped=[frozen.item.id for frozen in flipped if not frozen.item.holdout],
        new=len(matched.new),
        new_p=new_p,
        new_errors=sum(not item.score.vote_is_right for item in matched.new),
    )


def drift_since(
    baseline: Record, *, now: Snapshot, sample: Sample, first_detected: Onset
) -> Drift | None:
    """Test for drift. None if the judge has said nothing new since the baseline.

    `sample` has each answer once. Drift that is detected dates from `first_detected`.
    It lasts while the cuts of that day show it, so that trying others cannot clear it.
    """
    test = partial(_tested, baseline, sample=sample, first_detected=first_detected.at)
    cuts = first_detected.former_cuts
    if cuts and len(cuts) == len(baseline.cuts) == len(now.grades.cuts):
        lasting = at_both_cuts(test(now.at(cuts)), test(now.at(baseline.cuts)))
        if lasting and lasting.detected:
            return lasting
    return test(now)


def _tested(
    baseline: Record, now: Snapshot, *, sample: Sample, first_detected: str
) -> Drift | None:
    if not len(sample) or baseline.marks.replies == now.marks.replies:
        return None
    ordered = sample.criterion.scale.ordered
    matched = ItemMatcher(baseline, now).match(sample)
    if now.asks_a_model:
        matched = matched._replace(frozen=_one_for_each_prompt(matched.frozen, now))

    frozen_p = None
    was_asked_afresh = now.grades.round != baseline.round
    if matched.frozen and (was_asked_afresh or any(map(_has_moved, matched.frozen))):
        frozen_p = _frozen_items_test(matched.frozen, ordered=ordered)
    new_p = _new_items_test(matched, baseline, ordered=ordered)
    if frozen_p is None and new_p is None:
        return None

    drift = _drift(matched, baseline, now, frozen_p=frozen_p, new_p=new_p)
    if drift.detected:
        drift.since = first_detected
    return drift


def _calm(p: float | None) -> float:
    """Higher for less sign of drift. A test that had nothing to test shows none."""
    return math.inf if p is None else p


def at_both_cuts(today: Drift | None, unmoved: Drift | None) -> Drift | None:
    """The drift that shows both at today's cut and at the baseline's, test by test."""
    if today is None or unmoved is None:
        return None
    frozen = max(unmoved, today, key=lambda drift: _calm(drift.frozen_p))
    new = max(unmoved, today, key=lambda drift: _calm(drift.new_p))
    if frozen.frozen_p is None and new.new_p is None:
        return None
    detected = _is_alarm(frozen.frozen_p, new.new_p)
    return replace(
        frozen,
        detected=detected,
        since=today.since if detected else today.baseline,
        changes=today.changes,
        new_p=new.new_p,
        new_errors=new.new_errors,
    )
