"""Has the judge got worse since its baseline, on the same items or on items labelled since?"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from judgecal.analysis.results import Drift
from judgecal.analysis.sample import Sample
from judgecal.analysis.snapshots import NO_LABEL, Record, Snapshot
from judgecal.model import BY_ROW, Criterion, Item, vote
from judgecal.stats import rates
from judgecal.stats.distributions import Bools
from judgecal.stats.significance import strata_of, stratified_test

ALARM = 0.05 / 12  # a 5% chance of a false alarm in twelve checks


class _Score(NamedTuple):
    trials: int
    right: int
    near: int  # within one point, on a range
    vote_is_right: bool


@cache
def _score(trials: str, human: int, criterion: Criterion) -> _Score:
    scale = criterion.scale
    given = [None if at == NO_LABEL or int(at) >= len(scale.labels) else int(at) for at in trials.split(",")]
    near = sum(at is not None and abs(at - human) <= 1 for at in given)
    voted = vote([None if at is None else scale.labels[at] for at in given], criterion)
    return _Score(len(given), given.count(human), near, voted == scale.labels[human])


def _same_items_test(pairs: list[tuple[_Score, _Score]], ordered: bool) -> float:
    """On a range a judge can also get worse by missing further, so both are tested and share the alarm."""
    exact = stratified_test((old.right, old.trials, new.right, new.trials) for old, new in pairs)
    if not ordered:
        return exact
    return min(
        1.0,
        2 * min(exact, stratified_test((old.near, old.trials, new.near, new.trials) for old, new in pairs)),
    )


def _new_items_test(sample: Sample, wrong: Bools, new: Bools) -> float:
    """Errors in one case, or on copies of one answer, come together, so they count for fewer."""
    texts = np.unique([item.fingerprint for item in sample.items], return_inverse=True)[1]
    effect = max(rates.mean_design_effect(wrong, groups) for groups in (sample.case, texts))
    strata = strata_of(wrong, new, sample.human)
    return stratified_test(
        (round(x1 / effect), round(n1 / effect), round(x2 / effect), round(n2 / effect))
        for x1, n1, x2, n2 in strata
    )


def drift_since(baseline: Record, now: Snapshot, sample: Sample) -> Drift | None:
    """None when there is nothing new to test.

    Items are matched by their text, since ids can be renumbered. Both sides are marked with today's
    labels, so that correcting a label is no drift.
    """
    items, scale = sample.items, sample.criterion.scale
    if not items or baseline.marks.replies == now.marks.replies:
        return None
    by_id = baseline.read_trials()
    if (
        any(item.fingerprint.startswith(BY_ROW) for item in items)
        and now.labels_mark(by_id) != baseline.marks.labels
    ):
        return None  # known only by their rows, which seem to have moved
    then_texts, now_texts = (Counter(trials.text for trials in side.values()) for side in (by_id, now.trials))
    by_text = {t.text: t for t in by_id.values() if then_texts[t.text] == now_texts[t.text] == 1}
    frozen: dict[str, tuple[_Score, _Score]] = {}
    flips: dict[Item, bool] = {}
    wrong, new = np.zeros(len(items), dtype=bool), np.zeros(len(items), dtype=bool)
    for at, (item, human) in enumerate(zip(items, sample.human.tolist(), strict=True)):
        present, then = now.trials[item.id], by_id.get(item.id)
        then = then if then and then.text == present.text else by_text.get(present.text)
        after = _score(present.labels, human, sample.criterion)
        before = _score(then.labels, human, sample.criterion) if then else after
        wrong[at], new[at] = not before.vote_is_right, then is None
        if then and then.asked == present.asked:
            # Identical prompts share one reply, which must count once.
            frozen[present.asked if now.grades.usage.calls else item.id] = before, after
            if before.vote_is_right != after.vote_is_right:
                flips[item] = after.vote_is_right
    pairs = list(frozen.values())
    moved = any(
        (a.right * b.trials, a.near * b.trials) != (b.right * a.trials, b.near * a.trials) for a, b in pairs
    )
    frozen_p = (
        _same_items_test(pairs, scale.ordered)
        if pairs and (moved or now.grades.round != baseline.round)
        else None
    )
    new_p = _new_items_test(sample, wrong, new) if new.any() and not new.all() else None
    if frozen_p is None and new_p is None:
        return None
    return Drift(
        detected=any(p is not None and p <= ALARM for p in (frozen_p, new_p)),
        since=baseline.summary.at,
        changes=now.changes_since(baseline),
        frozen=len(pairs),
        frozen_p=frozen_p,
        broke=list(flips.values()).count(False),
        mended=sum(flips.values()),
        flipped=[item.id for item in flips if not item.holdout],
        new=int(new.sum()),
        new_p=new_p,
        new_errors=int((wrong & new).sum()),
    )
