"""NAME.review.csv: what people did in `judgecal review`, one action a row, only ever added to."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.errors import Place, Problems
from judgecal.model import Criterion, Item, Layout, Review, fold
from judgecal.project import append_line
from judgecal.spec.criteria import off_scale
from judgecal.spec.tables import read_table
from judgecal.text import as_cell, chance, count, listing, suggest

BUCKETS = ("judge error", "unclear rubric", "mishandled input", "label was wrong")
QUEUES = ("random", "second opinion", "split votes", "disagreements")
ACTIONS = ("label", "undo label", "sort", "undo sort")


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
    fingerprint: str = ""  # of the text the person saw; it also finds the item if a spreadsheet alters its id
    case: str = ""
    fields: str = ""  # as JSON, for an item that is not in the spec's own files


def append_action(path: Path, action: Action, separator: str = ",") -> None:
    def line(cells: Iterable[str]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerow(map(as_cell, cells))
        return text.getvalue().encode()

    append_line(path, line(action)[:-1], "\ufeff".encode() + line(Action._fields))


def read_actions(path: Path, problems: Problems) -> tuple[list[tuple[Place, Action]], str]:
    """The actions so far, and the file's separator, which a spreadsheet may have changed."""
    if not path.is_file() or not path.stat().st_size:
        return [], ","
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
    return actions, table.separator


def standing(actions: Iterable[tuple[Place, Action]]) -> list[tuple[Place, Action]]:
    """The actions that were neither undone nor replaced, oldest first."""
    latest: dict[tuple[str, ...], tuple[Place, Action]] = {}
    for place, action in actions:
        key = action.action.removeprefix("undo "), fold(action.who), action.item, action.criterion
        latest.pop(key, None)
        if not action.action.startswith("undo"):
            latest[key] = place, action
    return list(latest.values())


def _outsider(
    place: Place, action: Action, layout: Layout, sides: Mapping[str, bool], problems: Problems
) -> Item:
    """An item that was labelled from another file, so its row carries its fields."""
    try:
        fields = {str(name): str(text) for name, text in json.loads(action.fields).items()}
    except (ValueError, AttributeError):
        problems.add(
            place, "the 'fields' cell was changed and cannot be read. Restore it, or delete the row."
        )
        fields = {}
    case = action.case or action.item
    by_chance = layout.holdout is not None and chance(case.removeprefix("case ")) < layout.holdout
    return Item(
        action.item, case, fields, {}, action.fingerprint.lstrip("#"), place, sides.get(case, by_chance)
    )


def apply_actions(
    items: Sequence[Item],
    actions: Iterable[tuple[Place, Action]],
    criteria: Sequence[Criterion],
    layout: Layout,
    problems: Problems,
) -> list[Item]:
    """The items with the labels, corrections and notes from review."""
    kept = standing(actions)
    if not kept:
        return list(items)
    by_id, by_name = {item.id: item for item in items}, {criterion.name: criterion for criterion in criteria}
    by_text, sides = {item.fingerprint: item for item in items}, {item.case: item.holdout for item in items}
    lost, stale = [], []
    for place, action in kept:
        mark = action.fingerprint.lstrip("#")
        item = by_id.get(action.item)
        if action.fields and (item is None or item.fingerprint != mark):
            item = by_text.get(mark) or _outsider(place, action, layout, sides, problems)
            if (
                by_id.get(item.id, item).fingerprint != mark
            ):  # two files use the same id for different answers
                item = replace(item, id=f"{item.id}-{mark[:6]}")
            by_text[mark] = item
        item = item or by_text.get(mark)
        criterion = by_name.get(action.criterion)
        if item is None or criterion is None:
            lost.append(place)
            continue
        item, label = by_id.get(item.id, item), criterion.scale.read(action.label)
        if mark and mark != item.fingerprint:
            stale.append(place)
        if label is None and (action.action == "label" or action.bucket == "label was wrong"):
            problems.add(place, off_scale(action.label, criterion.name, criterion.scale), "an unknown label")
        elif action.action == "sort":
            review = Review(action.bucket, action.note, label if action.bucket == "label was wrong" else None)
            by_id[item.id] = replace(item, reviews={**(item.reviews or {}), criterion.name: review})
        else:
            given = dict(item.labels.get(criterion.name, {}))
            people = [*given, *layout.people.get(criterion.name, {})]
            picked = item.picked or (action.queue == "split votes" and not given)
            given[next((person for person in people if fold(person) == fold(action.who)), action.who)] = (
                label or ""
            )
            by_id[item.id] = replace(item, labels={**item.labels, criterion.name: given}, picked=picked)
    for places, what in (
        (
            lost,
            "an item or criterion that is no longer in the spec, and cannot be used. Put it back to use them",
        ),
        (stale, "an answer that was edited afterwards. Label those items again"),
    ):
        if places:
            rows = listing((str(place.line) for place in places), most=5)
            problems.warn(Place(places[0].file), f"{count(len(places), 'row')} ({rows}) concern {what}.")
    return list(by_id.values())
