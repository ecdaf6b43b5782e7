"""Updates the rows that `review --from` saved, from the files that they came from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Mistake
from judgecal.core.items import Item
from judgecal.core.judge import Judge
from judgecal.core.layout import Layout
from judgecal.core.paths import display_path
from judgecal.core.text import count, listing
from judgecal.dataset.answers import read_answers
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.dataset.stale_verdicts import RowOrigin, VerdictColumns
from judgecal.dataset.texts import Fields
from judgecal.store.project import Project

_UNKNOWN_FILE = "?"  # format 1 did not save which file a row came from


class _SavedRows(NamedTuple):
    """The rows from other files, and what those files say of them today."""

    items: list[Item]  # as saved, also those whose every action was undone
    origins: dict[str, RowOrigin]  # by id
    new_fields: dict[str, Fields]  # by id, for the rows that their files still hold
    files: list[Path]  # those that still hold a row


def with_current_verdicts(
    assembled: Assembled, judges: Sequence[Judge], project: Project, *, watch: bool
) -> Assembled:
    """Give saved rows today's verdicts, and mark those that have an earlier judge's.

    With `watch`, today's verdicts are remembered even if no row has been saved yet.
    """
    dataset = assembled.dataset
    ledger = assembled.ledger
    if ledger and ledger.outsiders:
        saved = _read_again(ledger, project.spec.parent, dataset.layout)
    elif watch:
        saved = _SavedRows(items=[], origins={}, new_fields={}, files=[])
    else:
        return assembled

    items = {item.id: item for item in dataset.items}
    for item_id, fields in saved.new_fields.items():
        if item_id in items:
            items[item_id] = replace(items[item_id], fields=fields)

    # A row whose label was undone can still show that the judge has changed.
    undone = [item for item in saved.items if item.id not in items]
    columns = VerdictColumns(judges, dataset.criteria)
    all_rows = [*items.values(), *undone]
    outdated = columns.outdated(all_rows, saved.origins, assembled.past)
    for item in undone:
        outdated.pop(item.id, None)
    for item_id, names in outdated.items():
        items[item_id] = replace(items[item_id], outdated=frozenset(names))

    set_aside = list(assembled.set_aside)
    if outdated:
        set_aside.append(_describe_outdated(outdated, dataset.layout, project))
    updated = list(items.values())
    verdicts = columns.to_remember(updated, saved.origins)
    return assembled._replace(
        dataset=dataset._replace(items=updated),
        files=[*assembled.files, *saved.files],
        memory=replace(assembled.memory, verdicts=verdicts),
        set_aside=set_aside,
    )


def _read_again(ledger: Ledger, folder: Path, layout: Layout) -> _SavedRows:
    """Look for each saved row in the file that it came from."""
    new_fields = {}
    files = []
    for (file, sheet), items in _worth_reading_again(ledger, layout).items():
        path = folder / file
        if fields := _fields_today(items, path=path, sheet=sheet, layout=layout):
            new_fields.update(fields)
            files.append(path)

    origins = {}
    for item_id, outsider in ledger.outsiders.items():
        origins[item_id] = RowOrigin(
            file=outsider.details.from_file or _UNKNOWN_FILE,
            read_at=outsider.read_at,
            still_there=item_id in new_fields,
        )
    items = [ledger.items[item_id] for item_id in origins]
    return _SavedRows(items=items, origins=origins, new_fields=new_fields, files=files)


def _used_columns(layout: Layout) -> frozenset[str]:
    """The columns of the spec's own files that it has a use for."""
    return layout.used.intersection(layout.written)


def _worth_reading_again(
    ledger: Ledger, layout: Layout
) -> Mapping[tuple[str, str], Sequence[Item]]:
    """By file and sheet, the saved rows that may have new verdicts or lack a field."""
    used = _used_columns(layout)
    items_by_sheet = defaultdict(list)
    for item_id, outsider in ledger.outsiders.items():
        item = ledger.items[item_id]
        details = outsider.details
        lacks_a_field = not used.issubset(item.fields)
        if details.from_file and (layout.verdicts or lacks_a_field):
            items_by_sheet[details.from_file, details.from_sheet].append(item)
    return items_by_sheet


def _fields_today(
    items: Sequence[Item], *, path: Path, sheet: str, layout: Layout
) -> dict[str, Fields]:
    """By id, the updated fields of those saved items that the file still holds."""
    try:
        rows = read_answers(path, layout, sheet=sheet or None).items
    except (Mistake, OSError):
        # The file is gone or has become something else. The saved rows stand alone.
        return {}
    rows_by_fingerprint = defaultdict(list)
    for row in rows:
        for fingerprint in row.fingerprints:
            rows_by_fingerprint[fingerprint].append(row)

    used = _used_columns(layout)
    fields_by_id: dict[str, Fields] = {}
    for item in items:
        if item.fingerprint not in rows_by_fingerprint:
            continue
        row = _most_like(item, rows_by_fingerprint[item.fingerprint])
        # Take today's verdicts, and any field that the spec has come to use since.
        today = {name: text for name, text in row.fields.items() if name in used}
        verdicts = {name: today[name] for name in today if name in layout.verdicts}
        fields_by_id[item.id] = {**today, **item.fields, **verdicts}
    return fields_by_id


def _most_like(item: Item, copies: Sequence[Item]) -> Item:
    """Of several rows with a saved item's text, the one that was saved."""

    def likeness(row: Item) -> tuple[bool, int]:
        has_same_id = row.fields.get("id") == item.fields.get("id")
        same_cells = row.fields.items() & item.fields.items()
        return has_same_id, len(same_cells)

    return max(copies, key=likeness)


def _describe_outdated(
    outdated: Mapping[str, set[str]], layout: Layout, project: Project
) -> str:
    """A note on the labels that are left out. `outdated` has their columns, by id."""
    columns = sorted(set().union(*outdated.values()))
    headers = listing(f"'{layout.written.get(name, name)}'" for name in columns)
    labels_are = count(len(outdated), "label is", "labels are")
    return (
        f"{display_path(project.reviews)}: {labels_are} left out. The verdicts under"
        f" {headers} have been exported anew, and those saved with these labels are"
        " from before. Export these answers again, then add them to the spec's file or"
        f" run: judgecal review {project.typed} --from FILE"
    )
