"""Matches the review file's actions to their items, for both `review` and `run`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.buckets import Bucket
from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item, Review
from judgecal.core.labels import A_FAIL, A_PASS, Criterion, fold
from judgecal.core.layout import Layout
from judgecal.dataset.reviews.item_index import FileItems, ItemIndex, Outsider
from judgecal.dataset.reviews.timeline import (
    UNKNOWN_TIME,
    ActionKey,
    TimedRow,
    Timeline,
    in_time_order,
)
from judgecal.store.review_actions import (
    Action,
    ActionKind,
    Details,
    Logged,
    QueueName,
    parse_time,
)


class StandingAction(NamedTuple):
    """An action that was neither undone nor replaced."""

    place: Place
    action: Action
    item: Item | None  # None when it is no longer there
    criterion: Criterion | None  # likewise

    @property
    def stale(self) -> bool:
        """Whether it was about a text that has since been replaced."""
        if self.item is None or not self.action.bare_fingerprint:
            return False
        return not self.item.had(self.action.bare_fingerprint)

    @property
    def key(self) -> ActionKey:
        action = self.action
        return ActionKey(
            kind=action.kind,
            who=fold(action.who),
            item=self.item.id if self.item else action.item,
            criterion=self.criterion.name if self.criterion else action.criterion,
            replaced_text=action.bare_fingerprint if self.stale else "",
        )


class Ledger(ItemIndex):
    """The items of a review, and the actions that stand on each."""

    def __init__(
        self, own_items: FileItems, criteria: Sequence[Criterion], layout: Layout
    ) -> None:
        super().__init__(own_items, layout)
        self.criteria = criteria
        self.timeline = Timeline()
        self.latest = UNKNOWN_TIME  # the time of the last action
        self.standing: dict[ActionKey, StandingAction] = {}  # oldest first
        self._standing_by_item: dict[str, dict[ActionKey, StandingAction]]
        self._standing_by_item = defaultdict(dict)
        self._criteria_by_name = _criteria_by_name(criteria)

    def enter(self, actions: Iterable[Logged], problems: Problems) -> None:
        """Take in actions that are all later than those entered before."""
        for row in in_time_order(actions):
            self.latest = max(self.latest, row.time)
            item = self._find_or_adopt(row, problems)
            if row.action.kind is not ActionKind.READ_AGAIN:
                self._update_standing(row, item)

    def _find_or_adopt(self, row: TimedRow, problems: Problems) -> Item | None:
        """The row's item. If it is from another file, the row holds its fields."""
        action = row.action
        try:
            details = Details.parse(action.fields)
        except (ValueError, AttributeError, RecursionError):
            problems.add(
                row.place,
                "the 'fields' cell was changed and cannot be read. Restore it, or"
                " delete the row.",
                kind="damaged fields",
            )
            return None
        if not details.fields:
            return self.find(action.item, action.bare_fingerprint)

        read_at = parse_time(details.read_at) or row.time
        outsider = Outsider(details._replace(label_was=""), read_at)
        item = self.adopt(outsider, row.place, stored_as=action.bare_fingerprint)
        if not item.had(action.bare_fingerprint):
            # The saved text is this item's, whichever columns made the fingerprint.
            item = replace(item, earlier=(action.bare_fingerprint, *item.earlier))
            self.items[item.id] = item
        return item

    def _update_standing(self, row: TimedRow, item: Item | None) -> None:
        criterion = self._criteria_by_name.get(row.action.criterion)
        if criterion is None:
            criterion = self._criteria_by_name.get(fold(row.action.criterion))
        key = StandingAction(row.place, row.action, item, criterion).key
        on_item = self._standing_by_item[key.item]
        # Removing the key first puts a replaced action last, with the newest.
        self.standing.pop(key, None)
        on_item.pop(key, None)
        if last := self.timeline.add(key, row):
            entry = StandingAction(last.place, last.action, item, criterion)
            self.standing[key] = entry
            on_item[key] = entry

    def reviewed(self) -> list[Item]:
        """Every item, with all that people did to it.

        A row from another file is left out once every action on it is undone.
        """
        items = []
        for item in self.items.values():
            if self._standing_by_item.get(item.id):
                items.append(self.applied(item))
            elif item.id not in self.outsiders:
                items.append(item)
        return items

    def applied(self, item: Item) -> Item:
        """The item with its labels, corrections and notes from review."""
        entries = self._standing_by_item.get(item.id, {}).values()
        current = [entry for entry in entries if not entry.stale]
        # Labels go first, since a correction depends on the label that it corrects.
        for entry in current:
            if entry.criterion and entry.action.kind is ActionKind.LABEL:
                item = self._with_label(item, entry.action, entry.criterion)
        for entry in current:
            if entry.criterion and entry.action.kind is ActionKind.SORT:
                item = _with_review(item, entry.action, entry.criterion)
        return item

    def _with_label(self, item: Item, action: Action, criterion: Criterion) -> Item:
        label = criterion.scale.outcome(action.label)
        if label is None:
            return item
        labels = dict(item.labels.get(criterion.name, {}))
        # The item has a label only because the judge wavered on it.
        is_picked = action.queue == QueueName.SPLIT_VOTES and not labels
        people = [*labels, *self._layout.people.get(criterion.name, {})]
        labels[_known_spelling(action.who, people)] = label
        return replace(
            item,
            labels={**item.labels, criterion.name: labels},
            picked=item.picked or is_picked,
        )

    def stale(self) -> list[StandingAction]:
        """The actions about a replaced text, on items that have no label since."""
        stale = []
        for entry in self.standing.values():
            if entry.stale and entry.item and entry.criterion:
                label = self.applied(entry.item).human(entry.criterion)
                if not label:
                    stale.append(entry)
        return stale


def _criteria_by_name(criteria: Sequence[Criterion]) -> dict[str, Criterion]:
    """Each criterion under its name, and under its present and former names folded."""
    by_name = {}
    for criterion in criteria:
        for name in criterion.names:
            by_name[fold(name)] = criterion
    # A present name wins over another criterion's former one.
    for criterion in criteria:
        by_name[criterion.name] = criterion
    return by_name


def _known_spelling(name: str, people: Iterable[str]) -> str:
    """A person's name as `people` spell it, if they include that person."""
    for person in people:
        if fold(person) == fold(name):
            return person
    return name


def _has_changed(label: str | None, label_was: str, criterion: Criterion) -> bool:
    """`label_was` is only a side if the labels were then read as pass or fail."""
    if corrected := criterion.scale.outcome(label_was):
        return label != corrected
    if label_was in (A_PASS, A_FAIL) and criterion.passing:
        return criterion.side_of(label) != label_was
    return False


def _with_review(item: Item, action: Action, criterion: Criterion) -> Item:
    """The item with the bucket, note and correction that a person gave it.

    A correction lapses once the label that it corrected has itself been changed.
    """
    correction = None
    if action.bucket == Bucket.LABEL_WAS_WRONG:
        correction = criterion.scale.outcome(action.label)
    label_was = Details.parse(action.fields).label_was
    if correction and _has_changed(item.blind(criterion), label_was, criterion):
        return item
    reviews = dict(item.reviews or {})
    reviews[criterion.name] = Review(
        bucket=action.bucket, note=action.note, label=correction
    )
    return replace(item, reviews=reviews)
