"""The review file's actions, matched to their items. `review` and `run` both go by this."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.buckets import Bucket
from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item, Layout, Review
from judgecal.core.labels import Criterion, fold
from judgecal.dataset.drafts import SIDES, has_ids
from judgecal.dataset.identity import Draft, Identities
from judgecal.dataset.reviews.timeline import (
    UNKNOWN_TIME,
    Timed,
    Timeline,
    in_time_order,
)
from judgecal.store.review_log import (
    READ_AGAIN,
    SPLIT_VOTES,
    Action,
    Details,
    Logged,
    as_time,
)


class OwnItems(NamedTuple):
    """The items of the spec's own files, before anything from `review`."""

    items: Sequence[Item]
    identities: Identities


class StandingAction(NamedTuple):
    """An action that was neither undone nor replaced."""

    place: Place
    action: Action
    item: Item | None  # None when it is no longer there
    criterion: Criterion | None  # likewise

    @property
    def stale(self) -> bool:
        """It was about a text that has been replaced."""
        return bool(
            self.item and self.action.mark and not self.item.had(self.action.mark)
        )


class Outsider(NamedTuple):
    """An item that is not in the spec's own files, as it was last saved."""

    details: Details
    read_at: datetime


class _Key(NamedTuple):
    kind: str
    who: str
    item: str
    criterion: str
    replaced_text: str


def _same_number(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return False


class Ledger:
    def __init__(
        self, own: OwnItems, criteria: Sequence[Criterion], layout: Layout
    ) -> None:
        self.items = {item.id: item for item in own.items}  # without the actions
        self.outsiders: dict[str, Outsider] = {}  # by id
        self.standing: dict[_Key, StandingAction] = {}  # oldest first
        self.latest = UNKNOWN_TIME
        self._identities = own.identities.fork()
        self.timeline = Timeline[_Key]()
        self._by_item: defaultdict[str, dict[_Key, StandingAction]] = defaultdict(dict)
        self._by_text: defaultdict[str, list[str]] = defaultdict(list)
        for item in own.items:
            self._index(item)
        self.criteria = criteria
        self._by_name = {
            fold(name): criterion for criterion in criteria for name in criterion.names
        }
        self._by_name |= {criterion.name: criterion for criterion in criteria}
        self._layout = layout

    def _index(self, item: Item) -> None:
        for text in item.fingerprints:
            self._by_text[text].append(item.id)

    def find(self, name: str, mark: str) -> Item | None:
        """The text counts for more than the id, which may have been altered or given to another row."""
        named = self.items.get(name)
        if named and named.had(mark):
            return named
        twins = self._by_text.get(mark)
        if not twins:
            return named or self.items.get(mark)
        return self.items[
            min(twins, key=lambda twin: (not _same_number(twin, name), len(twin), twin))
        ]

    def _draft(self, saved: Mapping[str, str], place: Place, mark: str) -> Draft:
        layout = self._layout
        fields = {
            name: text for name, text in saved.items() if name not in layout.hidden
        }
        for name, source in layout.columns.items():
            if source in fields:
                fields.setdefault(name, fields[source])
        draft = Draft(
            place=place,
            cells=saved,
            fields=fields,
            labels={},
            case=fold(fields.get("case", "")),
        )
        draft.id = fields.get("id", "").strip() if has_ids(layout) else ""
        draft.side = (
            SIDES.get(fold(fields.get("split", ""))) if layout.has_split else None
        )
        self._identities.recognise(draft, stored_as=mark)
        return draft

    def _known(self, draft: Draft, mark: str) -> Item | None:
        names = self._by_text.get(draft.fingerprint) or self._by_text.get(mark, [])
        twins = (
            self.items[name]
            for name in sorted(names, key=lambda name: (name != draft.id, name))
        )
        return next((twin for twin in twins if draft.is_same_as(twin)), None)

    def adopt(self, outsider: Outsider, place: Place, mark: str = "") -> Item:
        """Take in a row from another file, unless its text is here already."""
        draft = self._draft(outsider.details.fields, place, mark)
        item = self._known(draft, mark)
        if item is None:
            item = self._identities.items([draft])[0]
            self._index(item)
        elif (
            item.id not in self.outsiders
            or self.outsiders[item.id].read_at >= outsider.read_at
        ):
            return item
        item = self.items[item.id] = replace(item, fields=draft.fields)
        self.outsiders[item.id] = outsider
        return item

    def naming(self, item: Item, *, label_was: str = "") -> dict[str, str]:
        """The cells by which an action finds this item again."""
        cells = {
            "item": item.id,
            "fingerprint": f"#{item.fingerprint}",
        }  # so no spreadsheet reads a number
        details = Details({})
        if outsider := self.outsiders.get(item.id):
            used = self._layout.used
            fields = {
                name: text
                for name, text in self.items[item.id].fields.items()
                if name in used
            }
            if self._layout.has_split:
                fields["split"] = "holdout" if item.holdout else "dev"
            details = outsider.details._replace(fields=fields)
            cells["case"] = item.case
        return cells | {"fields": details._replace(label_was=label_was).as_cell()}

    def _item_of(self, row: Timed, problems: Problems) -> Item | None:
        action = row.action
        try:
            details = Details.parse(action.fields)
        except (ValueError, AttributeError, RecursionError):
            problem = (
                "the 'fields' cell was changed and cannot be read. Restore it, or"
                " delete the row."
            )
            problems.add(row.place, problem, "damaged fields")
            return None
        if not details.fields:
            return self.find(action.item, action.mark)
        read_at = as_time(details.read_at) or row.time
        item = self.adopt(
            Outsider(details._replace(label_was=""), read_at), row.place, action.mark
        )
        if not item.had(
            action.mark
        ):  # the saved text is this item's, whichever columns made the fingerprint
            item = self.items[item.id] = replace(
                item, earlier=(action.mark, *item.earlier)
            )
        return item

    def enter(self, actions: Iterable[Logged], problems: Problems) -> None:
        """Take in actions that are all later than those entered before."""
        for row in in_time_order(actions):
            self.latest = max(self.latest, row.time)
            action = row.action
            item = self._item_of(row, problems)
            if action.action == READ_AGAIN:
                continue
            criterion = self._by_name.get(action.criterion) or self._by_name.get(
                fold(action.criterion)
            )
            entry = StandingAction(row.place, action, item, criterion)
            key = _Key(
                kind=action.kind,
                who=fold(action.who),
                item=item.id if item else action.item,
                criterion=criterion.name if criterion else action.criterion,
                replaced_text=action.mark if entry.stale else "",
            )
            last = self.timeline.add(key, row)
            for entries in (self.standing, self._by_item[key.item]):
                entries.pop(key, None)
                if last:
                    entries[key] = entry._replace(place=last.place, action=last.action)

    def entries(self, item: Item) -> list[StandingAction]:
        """Those that count, oldest first."""
        entries = self._by_item.get(item.id, {}).values()
        return [entry for entry in entries if entry.criterion and not entry.stale]

    def applied(self, item: Item) -> Item:
        """The item with its labels, corrections and notes from review."""
        entries = self.entries(item)
        for entry in entries:
            if entry.action.kind == "label":
                item = self._labelled(item, entry)
        for entry in entries:
            if entry.action.kind == "sort":
                item = _sorted(item, entry)
        return item

    def _labelled(self, item: Item, entry: StandingAction) -> Item:
        action, criterion = entry.action, entry.criterion
        if criterion is None or (label := criterion.scale.read(action.label)) is None:
            return item
        given = item.labels.get(criterion.name, {})
        people = [*given, *self._layout.people.get(criterion.name, {})]
        person = next(
            (person for person in people if fold(person) == fold(action.who)),
            action.who,
        )
        picked = item.picked or (action.queue == SPLIT_VOTES and not given)
        return replace(
            item,
            labels={**item.labels, criterion.name: {**given, person: label}},
            picked=picked,
        )

    def reviewed(self) -> list[Item]:
        """The spec's own items, and those that review brought in, with everything that people did."""
        return [
            self.applied(item) if item.id in self._by_item else item
            for item in self.items.values()
            if item.id not in self.outsiders or self._by_item.get(item.id)
        ]

    def stale(self) -> list[StandingAction]:
        """Labels for a replaced text, on items that have not been labelled since."""
        return [
            entry
            for entry in self.standing.values()
            if entry.stale and entry.item and entry.criterion
            if not self.applied(entry.item).human(entry.criterion)
        ]


def _sorted(item: Item, entry: StandingAction) -> Item:
    """A correction lapses once the label that it corrected has itself been changed."""
    action, criterion = entry.action, entry.criterion
    assert criterion
    label = (
        criterion.scale.read(action.label)
        if action.bucket == Bucket.LABEL_WAS_WRONG
        else None
    )
    corrected = criterion.scale.read(Details.parse(action.fields).label_was)
    if label and corrected and item.blind(criterion) != corrected:
        return item
    return replace(
        item,
        reviews={
            **(item.reviews or {}),
            criterion.name: Review(action.bucket, action.note, label),
        },
    )
