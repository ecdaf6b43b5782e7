"""Has the judge got worse since its baseline, on the same items or on others?"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from judgecal.analysis.results import Drift
from judgecal.analysis.snapshots import NO_LABEL, Record, Snapshot, Trials
from judgecal.core.items import BY_ROW, Item
from judgecal.core.labels import Criterion
from judgecal.core.vote import vote
from judgecal.measures.field_values import numbered
from judgecal.measures.sample import NONE, Sample
from judgecal.stats import clusters, rates
from judgecal.stats.significance import stratified_test

ALARM = 0.05 / 12  # a 5% chance of a false alarm in twelve checks


class _Score(NamedTuple):
    trials: int
    right: int
    near: int  # on a range: within one point, or a tenth of a long one
    vote_is_right: bool
    vote_is_near: bool


class _Judged(NamedTuple):
    """One item, at the baseline or now."""

    score: _Score
    human: int
    case: str


class _Pair(NamedTuple):
    """One item that the judge was shown both times."""

    item: Item
    before: _Score
    after: _Score


class _Matched(NamedTuple):
    pairs: list[_Pair]
    old: list[_Judged]  # the baseline's items, whether or not they are still there
    new: list[_Judged]
    unlabelled: (
        int  # of the baseline's items that are gone, those whose label is not known
    )


@cache
def _score(trials: str, human: int, criterion: Criterion) -> _Score:
    labels = criterion.scale.labels
    given = [
        None if at == NO_LABEL or int(at) >= len(labels) else int(at)
        for at in trials.split(",")
    ]
    reach = max(1, len(labels) // 10)
    voted = vote([None if at is None else labels[at] for at in given], criterion)
    return _Score(
        trials=len(given),
        right=given.count(human),
        near=sum(at is not None and abs(at - human) <= reach for at in given),
        vote_is_right=voted == labels[human],
        vote_is_near=voted is not None and abs(labels.index(voted) - human) <= reach,
    )


def _earlier(
    item: Item,
    human: int,
    by_id: Mapping[str, Trials],
    by_text: Mapping[str, list[str]],
) -> str | None:
    """The item's id at the baseline. Ids can be renumbered, so its text decides.

    A stock answer under another id, or with another label, may be the reply to someone else.
    """
    if item.fingerprint.startswith(
        BY_ROW
    ):  # a row's number does not show that it is the same item
        return None
    if item.id in by_id and item.had(by_id[item.id].text):
        return item.id
    names = next((by_text[text] for text in item.fingerprints if text in by_text), [])
    if len(names) == 1 and by_id[names[0]].human in (NONE, human):
        return names[0]
    return None


def _match(baseline: Record, now: Snapshot, sample: Sample) -> _Matched:
    """Items that are still there are marked with today's labels, so that correcting a label is no drift."""
    criterion = sample.criterion
    by_id = baseline.read_trials()
    by_text: dict[str, list[str]] = {}
    for name, trials in by_id.items():
        by_text.setdefault(trials.text, []).append(name)
    # Labels that were respelt cannot be compared, and without text an id may now be another item's.
    by_old_labels = baseline.marks.judge != now.marks.judge or not now.has_text
    ids_may_be_reused = not now.has_text and baseline.marks.labels != now.marks.labels
    pairs, old, new = [], [], []
    gone = dict(by_id)
    for item, human in zip(sample.items, sample.human.tolist(), strict=True):
        present = now.trials[item.id]
        after = _score(present.labels, human, criterion)
        earlier = _earlier(item, human, by_id, by_text)
        if (
            earlier and ids_may_be_reused and by_id[earlier].held is None
        ):  # format 1 kept no labels
            earlier = None
        if earlier is None or (
            now.asks_a_model and by_id[earlier].asked != present.asked
        ):
            new.append(_Judged(after, human, item.case))
            continue
        then = by_id[earlier]
        gone.pop(earlier, None)
        label = (
            then.human
            if by_old_labels and 0 <= then.human < sample.scale_size
            else human
        )
        before = _score(then.labels, label, criterion)
        pairs.append(_Pair(item, before, after))
        old.append(_Judged(before, human, item.case))
    for then in gone.values():
        if NONE < then.human < sample.scale_size:
            old.append(
                _Judged(
                    _score(then.labels, then.human, criterion),
                    then.human,
                    f"then {then.case}",
                )
            )
    return _Matched(
        pairs, old, new, unlabelled=sum(then.held is None for then in gone.values())
    )


def _either(exact: float, near: float) -> float:
    """On a range a judge can also get worse by missing further, so both are tested and share the alarm."""
    return min(1.0, 2 * min(exact, near))


def _same_items_test(pairs: Sequence[_Pair], *, ordered: bool) -> float:
    exact = stratified_test(
        (old.right, old.trials, new.right, new.trials) for _, old, new in pairs
    )
    if not ordered:
        return exact
    return _either(
        exact,
        stratified_test(
            (old.near, old.trials, new.near, new.trials) for _, old, new in pairs
        ),
    )


def _other_items_test(
    old: Sequence[_Judged], new: Sequence[_Judged], *, ordered: bool
) -> float:
    """Are there more errors now, among items with the same label?"""
    both = [*old, *new]
    is_new = np.arange(len(both)) >= len(old)
    human = np.array([judged.human for judged in both], dtype=np.int64)
    cases = numbered([judged.case for judged in both])[0]

    def test(errors: list[bool]) -> float:
        return stratified_test(
            clusters.strata_by_case(np.array(errors), is_new, human, cases)
        )

    exact = test([not judged.score.vote_is_right for judged in both])
    return (
        _either(exact, test([not judged.score.vote_is_near for judged in both]))
        if ordered
        else exact
    )


def _against_the_summary(baseline: Record, new: Sequence[_Judged]) -> float:
    """Format 1 kept no labels, so for items that are gone there is only the baseline's agreement."""
    agreement = baseline.summary.agreement
    errors = np.array([not judged.score.vote_is_right for judged in new])
    effect = rates.mean_design_effect(
        errors, numbered([judged.case for judged in new])[0]
    )
    then = agreement.of or 0
    counts = int(errors.sum()), len(new), then - (agreement.hits or 0), then
    return stratified_test(clusters.shrunk([counts], effect))


def _has_moved(pair: _Pair) -> bool:
    _, before, after = pair
    return any(
        then * after.trials != now * before.trials
        for then, now in ((before.right, after.right), (before.near, after.near))
    )


def drift_since(
    baseline: Record, now: Snapshot, sample: Sample, first_detected: str
) -> Drift | None:
    """None when the judge has said nothing since the baseline. `sample` has each answer once."""
    if not len(sample) or baseline.marks.replies == now.marks.replies:
        return None
    ordered = sample.criterion.scale.ordered
    pairs, old, new, unlabelled = _match(baseline, now, sample)
    if now.asks_a_model:  # identical prompts share one reply, which must count once
        pairs = list({now.trials[pair.item.id].asked: pair for pair in pairs}.values())

    frozen_p = new_p = None
    if pairs and (now.grades.round != baseline.round or any(map(_has_moved, pairs))):
        frozen_p = _same_items_test(pairs, ordered=ordered)
    if new and unlabelled > len(old):
        new_p = _against_the_summary(baseline, new)
    elif new:
        new_p = _other_items_test(old, new, ordered=ordered)
    if frozen_p is None and new_p is None:
        return None

    detected = any(p is not None and p <= ALARM for p in (frozen_p, new_p))
    flips = [
        pair for pair in pairs if pair.before.vote_is_right != pair.after.vote_is_right
    ]
    return Drift(
        detected=detected,
        since=first_detected if detected else baseline.summary.at,
        baseline=baseline.summary.at,
        changes=now.changes_since(baseline),
        frozen=len(pairs),
        frozen_p=frozen_p,
        broke=sum(pair.before.vote_is_right for pair in flips),
        mended=sum(pair.after.vote_is_right for pair in flips),
        flipped=[pair.item.id for pair in flips if not pair.item.holdout],
        new=len(new),
        new_p=new_p,
        new_errors=sum(not judged.score.vote_is_right for judged in new),
    )
