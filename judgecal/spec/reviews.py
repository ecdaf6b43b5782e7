"""NAME.review.csv: what people did in `judgecal review`, one action a row, only ever added to."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.errors import Mistake, Place, Problems
from judgecal.model import Criterion, Item, Layout, Review, fold
from judgecal.project import append_line, shown
from judgecal.spec.criteria import off_scale
from judgecal.spec.items import SIDES, UNASSIGNED_HOLDOUT
from judgecal.spec.tables import read_table
from judgecal.text import as_cell, chance, count, listing, suggest

WRONG_LABEL = "label was wrong"
BUCKETS = ("judge error", "unclear rubric", "mishandled input", WRONG_LABEL)
RANDOM, SECOND_OPINION, SPLIT_VOTES, DISAGREEMENTS = (
    "random",
    "second opinion",
    "split votes",
    "disagreements",
)
ACTIONS = ("label", "undo label", "sort", "undo sort")

# A spreadsheet that expects the other separator would start a cell here, and run it.
_BEFORE_FORMULA = re.compile(r"[,;](?= *[=+\-@])")


class Action(NamedTuple):
    """One row. A later row replaces an earlier one by the same person on the same item."""

    when: str
    who: str
    action: str
    item: str
    criterion: str
    queue: str
    label: str = ""
    bucket: str = ""
    note: str = ""
    case: str = ""
    fields: str = ""  # as JSON, for an item that is not in the spec's own files
    # Of the text the person saw; it also finds the item if a spreadsheet alters its id.
    # It stands last because it is never empty, and a spreadsheet may drop empty cells at a row's end.
    fingerprint: str = ""

    @property
    def mark(self) -> str:
        return self.fingerprint.lstrip("#")


class Shape(NamedTuple):
    """How the file is laid out, which a spreadsheet may have changed."""

    columns: tuple[str, ...] = Action._fields
    separator: str = ","


_NEW = Shape()


def append_action(path: Path, action: Action, shape: Shape = _NEW) -> None:
    def line(cells: Iterable[str]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=shape.separator).writerow(map(as_cell, cells))
        return text.getvalue().encode()

    cells = action._asdict()
    if gone := [f"'{name}'" for name, text in cells.items() if text and name not in shape.columns]:
        raise Mistake(f"{shown(path)}: the first row no longer names {listing(gone)}. Add that column again.")
    row = line(cells.get(name, "") for name in shape.columns)
    append_line(path, row.removesuffix(b"\n"), "\ufeff".encode() + line(shape.columns))


def read_actions(path: Path, problems: Problems) -> tuple[list[tuple[Place, Action]], Shape]:
    if not path.is_file() or not path.stat().st_size:
        return [], _NEW
    table = read_table(path, problems, Action._fields)
    actions = []
    for place, cells in table.rows:
        action = Action(*(cells.get(name, "") for name in Action._fields))
        action = action._replace(
            action=fold(action.action), bucket=fold(action.bucket), queue=fold(action.queue)
        )
        if action.action not in ACTIONS:
            problems.add(
                place, f"'{action.action}' is not an action. {suggest(action.action, ACTIONS)}", "no action"
            )
        elif action.action == "sort" and action.bucket not in BUCKETS:
            problems.add(
                place, f"'{action.bucket}' is not a bucket. {suggest(action.bucket, BUCKETS)}", "no bucket"
            )
        else:
            actions.append((place, action))
    return actions, Shape(tuple(table.columns), table.separator)


def _same_number(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return False


class Entry(NamedTuple):
    """An action that was neither undone nor replaced."""

    place: Place
    action: Action
    item: Item | None  # None when it is no longer there

    @property
    def stale(self) -> bool:
        return self.item is not None and self.action.mark not in ("", self.item.fingerprint)


class _Key(NamedTuple):
    kind: str
    who: str
    item: str
    criterion: str


class Ledger:
    """Actions matched to their items. `review` and `run` both go by it, so they see the same."""

    def __init__(self, items: Sequence[Item], criteria: Sequence[Criterion], layout: Layout) -> None:
        self.items = {item.id: item for item in items}  # without the actions
        self.outsiders: set[str] = set()  # ids of items that are not in the spec's own files
        self.standing: dict[_Key, Entry] = {}  # oldest first
        self._by_item: defaultdict[str, dict[_Key, Entry]] = defaultdict(dict)
        self._by_text: defaultdict[str, list[Item]] = defaultdict(list)
        for item in items:
            self._by_text[item.fingerprint].append(item)
        self._sides = {item.case: item.holdout for item in items}
        self._has_split = layout.holdout is None and any(self._sides.values())
        self._criteria, self._layout = {criterion.name: criterion for criterion in criteria}, layout

    def find(self, name: str, mark: str) -> Item | None:
        """The text counts for more than the id, which may have been altered or given to another row."""
        named, twins = self.items.get(name), self._by_text.get(mark)
        if not twins or (named and named.fingerprint == mark):
            return named
        return next((twin for twin in twins if _same_number(twin.id, name)), twins[0])

    def adopt(self, fields: Mapping[str, str], case: str, mark: str, place: Place) -> Item:
        """Take in a row from another file, unless its text is here already.

        Its side follows from its fields, which are saved with its label and which no spreadsheet alters.
        """
        if twins := self._by_text.get(mark):
            return twins[0]
        name = own = fields.get("id", "").strip() or mark
        while name in self.items:
            name = f"{name}-{mark[:6]}"
        shared = case if fields.get("case", "").strip() else ""
        share = self._layout.holdout or UNASSIGNED_HOLDOUT * self._has_split
        holdout = chance(shared.removeprefix("case ") or own) < share
        if self._has_split:
            holdout = SIDES.get(fold(fields.get("split", "")), holdout)
        if shared:
            holdout = self._sides.setdefault(shared, holdout)
        if self._has_split:
            fields = {**fields, "split": "holdout" if holdout else "dev"}
        item = self.items[name] = Item(name, shared or name, fields, {}, mark, place, holdout)
        self._by_text[mark].append(item)
        self.outsiders.add(name)
        return item

    def naming(self, item: Item) -> dict[str, str]:
        """The cells by which an action finds this item again."""
        cells = {"item": item.id, "fingerprint": f"#{item.fingerprint}"}  # so no spreadsheet reads a number
        if item.id in self.outsiders:
            fields = json.dumps(dict(item.fields), ensure_ascii=False)
            cells |= {
                "case": item.case,
                "fields": _BEFORE_FORMULA.sub(lambda found: f"\\u{ord(found[0]):04x}", fields),
            }
        return cells

    def _item_of(self, place: Place, action: Action, problems: Problems) -> Item | None:
        if not action.fields or action.mark in self._by_text:
            return self.find(action.item, action.mark)
        try:
            fields = {name: str(text) for name, text in json.loads(action.fields).items()}
        except (ValueError, AttributeError, RecursionError):
            problem = "the 'fields' cell was changed and cannot be read. Restore it, or delete the row."
            problems.add(place, problem, "damaged fields")
            return None
        return self.adopt(fields, action.case, action.mark, place)

    def enter(self, actions: Iterable[tuple[Place, Action]], problems: Problems) -> None:
        for place, action in actions:
            item = self._item_of(place, action, problems)
            kind = action.action.removeprefix("undo ")
            key = _Key(kind, fold(action.who), item.id if item else action.item, action.criterion)
            for entries in (self.standing, self._by_item[key.item]):
                entries.pop(key, None)
                if kind == action.action:
                    entries[key] = Entry(place, action, item)

    def check(self, problems: Problems) -> None:
        lost, stale = [], []
        for entry in self.standing.values():
            place, action, item = entry
            if item is None or (criterion := self._criteria.get(action.criterion)) is None:
                lost.append(place)
                continue
            if entry.stale:
                stale.append(place)
            labels = action.action == "label" or action.bucket == WRONG_LABEL
            if labels and criterion.scale.read(action.label) is None:
                problems.add(
                    place, off_scale(action.label, criterion.name, criterion.scale), "an unknown label"
                )
        for places, what in (
            (
                lost,
                (
                    "an item or criterion that is no longer in the spec, and cannot be used. Put it back to"
                    " use them"
                ),
            ),
            (stale, "an answer that was edited afterwards. Label those items again with 'judgecal review'"),
        ):
            if places:
                rows = listing((str(place.line) for place in places), most=5)
                verb = "concerns" if len(places) == 1 else "concern"
                problems.warn(Place(places[0].file), f"{count(len(places), 'row')} ({rows}) {verb} {what}.")

    def entries(self, item: Item) -> list[Entry]:
        return list(self._by_item.get(item.id, {}).values())

    def applied(self, item: Item, entries: Iterable[Entry]) -> Item:
        """The item with the labels, corrections and notes of these entries."""
        for _, action, _ in entries:
            if (criterion := self._criteria.get(action.criterion)) is None:
                continue
            name, label = criterion.name, criterion.scale.read(action.label)
            if action.action == "sort":
                review = Review(action.bucket, action.note, label if action.bucket == WRONG_LABEL else None)
                item = replace(item, reviews={**(item.reviews or {}), name: review})
            elif label:
                given, who = item.labels.get(name, {}), fold(action.who)
                people = [*given, *self._layout.people.get(name, {})]
                person = next((person for person in people if fold(person) == who), action.who)
                picked = item.picked or (action.queue == SPLIT_VOTES and not given)
                item = replace(item, labels={**item.labels, name: {**given, person: label}}, picked=picked)
        return item


def apply_actions(
    items: Sequence[Item],
    actions: Iterable[tuple[Place, Action]],
    criteria: Sequence[Criterion],
    layout: Layout,
    problems: Problems,
) -> list[Item]:
    """The items with the labels, corrections and notes from review, and those that review brought in."""
    if not (actions := list(actions)):
        return list(items)
    ledger = Ledger(items, criteria, layout)
    ledger.enter(actions, problems)
    ledger.check(problems)
    return [
        ledger.applied(item, entries)
        for item in ledger.items.values()
        if (entries := ledger.entries(item)) or item.id not in ledger.outsiders
    ]
