"""Matches today's items with those of the baseline, and scores the judge on each."""

from functools import cache
from typing import NamedTuple

from judgecal.analysis.snapshots import Record, Snapshot, Trials, label_indexes
from judgecal.core.items import BY_ROW, Item
from judgecal.core.labels import Criterion
from judgecal.core.vote import vote
from judgecal.measures.sample import NONE, Sample

_LABELS_PER_POINT_OF_SLACK = 10


class TrialScore(NamedTuple):
    """How the judge did on one item.

    On a range, a label is near if it is within one point, or a tenth of a long range.
    """

    trials: int
    right: int
    near: int
    vote_is_right: bool
    vote_is_near: bool


class ScoredItem(NamedTuple):
    """One item, at the baseline or now."""

    score: TrialScore
    human: int
    case: str


class FrozenItem(NamedTuple):
    """One item that the judge was shown both times."""

    item: Item
    before: TrialScore
    after: TrialScore


class MatchedItems(NamedTuple):
    """The items of a baseline and of today, sorted by when the judge saw them."""

    frozen: list[FrozenItem]
    old: list[ScoredItem]  # the baseline's items, whether or not they are still there
    new: list[ScoredItem]
    unlabelled: int  # the baseline's items that are gone, and whose label is not known


@cache
def _score(stored_labels: str, human: int, criterion: Criterion) -> TrialScore:
    scale = criterion.scale.labels
    slack = max(1, len(scale) // _LABELS_PER_POINT_OF_SLACK)
    labels: list[str | None] = []
    near = 0
    for index in label_indexes(stored_labels):
        if index is None or index >= len(scale):
            labels.append(None)
            continue
        labels.append(scale[index])
        if abs(index - human) <= slack:
            near += 1
    voted = vote(labels, criterion)
    return TrialScore(
        trials=len(labels),
        right=labels.count(scale[human]),
        near=near,
        vote_is_right=voted == scale[human],
        vote_is_near=voted is not None and abs(scale.index(voted) - human) <= slack,
    )


class ItemMatcher:
    """Finds today's items among those of a baseline."""

    def __init__(self, baseline: Record, now: Snapshot) -> None:
        self._now = now
        self._criterion = now.grades.criterion
        self._scale_size = len(self._criterion.scale.labels)
        self._by_id = baseline.read_trials()
        self._ids_by_text: dict[str, list[str]] = {}
        for item_id, trials in self._by_id.items():
            self._ids_by_text.setdefault(trials.text, []).append(item_id)

        # Old verdicts are scored by today's labels, so that correcting a label is no
        # drift. But labels that were respelt cannot be compared, and without text an
        # id may now be another item's.
        may_be_respelt = baseline.marks.judge != now.marks.judge
        self._scores_by_old_labels = may_be_respelt or not now.has_text
        labels_changed = baseline.marks.labels != now.marks.labels
        self._ids_may_be_reused = labels_changed and not now.has_text

    def match(self, sample: Sample) -> MatchedItems:
        """Sort today's items, which `sample` holds, and those of the baseline."""
        criterion = self._criterion
        frozen = []
        old = []
        new = []
        gone = dict(self._by_id)
        for item, human in zip(sample.items, sample.human.tolist(), strict=True):
            today = self._now.trials[item.id]
            after = _score(today.labels, human, criterion)
            old_id = self._id_at_baseline(item, human)
            if old_id is None or not self._is_same_question(self._by_id[old_id], today):
                new.append(ScoredItem(after, human, item.case))
                continue

            gone.pop(old_id, None)
            then = self._by_id[old_id]
            right_label = human
            if self._scores_by_old_labels and self._has_label(then):
                right_label = then.human
            before = _score(then.labels, right_label, criterion)
            frozen.append(FrozenItem(item, before, after))
            old.append(ScoredItem(before, human, item.case))

        for then in filter(self._has_label, gone.values()):
            before = _score(then.labels, then.human, criterion)
            # The prefix keeps the baseline's cases apart from today's.
            old.append(ScoredItem(before, then.human, f"then {then.case}"))
        unlabelled = sum(then.is_format_1 for then in gone.values())
        return MatchedItems(frozen=frozen, old=old, new=new, unlabelled=unlabelled)

    def _id_at_baseline(self, item: Item, human: int) -> str | None:
        """The id that an item had then. Ids can be renumbered, so its text decides."""
        if item.fingerprint.startswith(BY_ROW):
            return None  # a row's number does not show that it is the same item
        if item.id in self._by_id and item.had(self._by_id[item.id].text):
            return item.id

        for fingerprint in item.fingerprints:
            if ids := self._ids_by_text.get(fingerprint):
                # A stock answer under several ids, or with another label, may be the
                # reply to someone else.
                if len(ids) == 1 and self._by_id[ids[0]].human in (NONE, human):
                    return ids[0]
                return None
        return None

    def _is_same_question(self, then: Trials, today: Trials) -> bool:
        if self._ids_may_be_reused and then.is_format_1:
            return False  # it kept no label to score the old verdict by
        return then.asked == today.asked or not self._now.asks_a_model

    def _has_label(self, then: Trials) -> bool:
        return NONE < then.human < self._scale_size
