"""Rows that `review --from` saved, brought up to date with the files that they came from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Mistake
from judgecal.core.items import Item, Layout
from judgecal.core.judge import Judge
from judgecal.core.paths import shown
from judgecal.core.text import count, listing
from judgecal.dataset.answers import read_answers
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.dataset.stale_verdicts import Saved, VerdictColumns
from judgecal.store.project import Project

_UNNAMED = "?"  # format 1 did not save which file a row came from


class _Reread(NamedTuple):
    files: list[Path]
    fields: dict[str, Mapping[str, str]]  # by id


def _rows_in(path: Path, sheet: str, layout: Layout) -> Sequence[Item]:
    """None at all if the file is gone or has become something else: the saved rows stand by themselves."""
    try:
        return read_answers(layout, path, sheet or None)[1]
    except (Mistake, OSError):
        return ()


def _reread(ledger: Ledger, folder: Path, layout: Layout) -> _Reread:
    """Today's verdicts, and any field that the spec has come to use since the row was saved."""
    wanted = layout.used.intersection(layout.written)
    by_file = defaultdict(list)
    for name, outsider in ledger.outsiders.items():
        item = ledger.items[name]
        if outsider.details.from_file and (
            layout.verdicts or not wanted <= item.fields.keys()
        ):
            by_file[outsider.details.from_file, outsider.details.from_sheet].append(
                item
            )
    reread = _Reread([], {})
    for (file, sheet), items in by_file.items():
        rows = defaultdict(list)
        for row in _rows_in(folder / file, sheet, layout):
            for text in {*row.fingerprints}:
                rows[text].append(row)
        present = [item for item in items if item.fingerprint in rows]
        reread.files.extend([folder / file] * bool(present))
        for item in present:
            row = max(rows[item.fingerprint], key=lambda row: _cells_alike(row, item))
            now = {name: text for name, text in row.fields.items() if name in wanted}
            verdicts = {
                name: text for name, text in now.items() if name in layout.verdicts
            }
            reread.fields[item.id] = {**now, **item.fields, **verdicts}
    return reread


def _cells_alike(row: Item, item: Item) -> tuple[bool, int]:
    """Tells which of several copies was the one that was saved."""
    same_id = row.fields.get("id") == item.fields.get("id")
    return same_id, sum(
        row.fields.get(name) == text for name, text in item.fields.items()
    )


def _notes(
    outdated: Mapping[str, set[str]], layout: Layout, project: Project
) -> Iterator[str]:
    if not outdated:
        return
    columns = listing(
        f"'{layout.written.get(name, name)}'"
        for name in sorted(set().union(*outdated.values()))
    )
    yield (
        f"{shown(project.reviews)}: {count(len(outdated), 'label is', 'labels are')}"
        f" left out. The verdicts under {columns} have been exported anew, and those"
        " saved with these labels are from before. Export these answers again, then add"
        f" them to the spec's file or run: judgecal review {project.typed} --from FILE"
    )


def with_current_verdicts(
    assembled: Assembled, judges: Sequence[Judge], project: Project, *, watch: bool
) -> Assembled:
    """`watch` remembers today's verdicts even if no row has been saved yet."""
    ledger, dataset = assembled.ledger, assembled.dataset
    if not watch and not (ledger and ledger.outsiders):
        return assembled
    columns = VerdictColumns(judges, dataset.criteria)
    reread = (
        _reread(ledger, project.spec.parent, dataset.layout)
        if ledger
        else _Reread([], {})
    )
    saved = {
        name: Saved(
            outsider.details.from_file or _UNNAMED,
            outsider.read_at,
            name in reread.fields,
        )
        for name, outsider in (ledger.outsiders.items() if ledger else ())
    }
    items = [
        replace(item, fields=reread.fields[item.id])
        if item.id in reread.fields
        else item
        for item in dataset.items
    ]
    labelled = {item.id for item in items}
    undone = [ledger.items[name] for name in saved.keys() - labelled] if ledger else []
    outdated = columns.outdated([*items, *undone], saved, assembled.past)
    outdated = {name: names for name, names in outdated.items() if name in labelled}
    items = [
        replace(item, outdated=frozenset(outdated[item.id]))
        if item.id in outdated
        else item
        for item in items
    ]
    return assembled._replace(
        dataset=dataset._replace(items=items),
        files=[*assembled.files, *reread.files],
        memory=replace(assembled.memory, verdicts=columns.table(items, saved)),
        set_aside=[*assembled.set_aside, *_notes(outdated, dataset.layout, project)],
    )
