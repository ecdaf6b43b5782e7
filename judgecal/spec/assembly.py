"""From the spec's files, its review file and its history to the items, with the labels that count."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from judgecal.core.errors import Problems
from judgecal.core.items import BY_ROW, Item, Layout
from judgecal.core.labels import Criterion
from judgecal.core.memory import Memory
from judgecal.core.text import count, listing
from judgecal.dataset import format1
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import (
    check_cells,
    check_label_keys,
    make_drafts,
    make_items,
)
from judgecal.dataset.identity import Identities
from judgecal.dataset.past import Past
from judgecal.dataset.reviews.ledger import Ledger, OwnItems
from judgecal.dataset.reviews.unusable import check_ledger, set_aside_in
from judgecal.dataset.sources import read_items
from judgecal.dataset.stale_labels import Stale, find_stale, remember, without_stale
from judgecal.files.located import Map
from judgecal.spec.layout import (
    format1_naming,
    parse_layout,
    wanted_columns,
    with_texts,
)
from judgecal.store.history_log import read_lines
from judgecal.store.project import Project
from judgecal.store.review_log import Logged, read_actions

_MOST_NAMED = 8


def _stored_names(document: Map, actions: Sequence[Logged]) -> Iterator[str]:
    yield from (action.mark for _, action in actions)
    for entry in document.get("judges", {}).values():
        yield from (
            name.strip().partition("-")[0] for name in entry.get("examples", ())
        )


def _reviewed(
    own: OwnItems,
    actions: Sequence[Logged],
    criteria: Sequence[Criterion],
    layout: Layout,
    problems: Problems,
) -> tuple[Ledger | None, Sequence[Item]]:
    if not actions:
        return None, own.items
    ledger = Ledger(own, criteria, layout)
    ledger.enter(actions, problems)
    return ledger, ledger.reviewed()


def _edited(items: Sequence[Item], layout: Layout) -> str:
    """Names the items whose labels in the user's own file were given for another text."""
    named = [item.id for item in items if not item.holdout]
    held = len(items) - len(named)
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED:] = [f"{len(named) - _MOST_NAMED:,} more"]
    if held:
        named.append(f"{held:,} in the holdout")
    which = listing(named)
    columns = (
        listing((f"'{layout.written.get(name, name)}'" for name in layout.texts), "or")
        or "the text"
    )
    return (
        f"{count(len(items), 'item was', 'items were')} edited after being labelled"
        f" ({which}): {columns} changed and the label did not, so the label does not"
        " count. Label again, in the file or with 'judgecal review'. If you have"
        " checked that the labels hold for the new text, run once with --keep-labels."
    )


def _without_a_label(
    own: Sequence[Item],
    reviewed: Sequence[Item],
    stale: Stale,
    criteria: Sequence[Criterion],
) -> dict[str, list[Item]]:
    """By criterion, the items that lost a label in the user's file and have got no other in its place."""
    before = {item.id: item for item in own if item.id in stale}
    edited = [item for item in reviewed if item.id in before]
    return {
        criterion.name: [
            item
            for item in edited
            if len(item.labels.get(criterion.name, ()))
            < len(before[item.id].labels[criterion.name])
        ]
        for criterion in criteria
    }


def _check_rows_can_be_told_apart(
    document: Map, items: Sequence[Item], problems: Problems
) -> None:
    if any(
        item.side_key == item.fingerprint and item.fingerprint.startswith(BY_ROW)
        for item in items
    ):
        problems.add(
            document.at("holdout"),
            "the rows have no id and no text, so sorting them would move them in and"
            " out of the holdout. Add a column 'id' that numbers them, or name the one"
            " that does, as in: columns: {id: Ticket}",
        )


def assemble(
    document: Map,
    project: Project,
    criteria: Sequence[Criterion],
    problems: Problems,
    *,
    keep_labels: bool,
) -> Assembled:
    source = read_items(
        document, project.spec.parent, wanted_columns(document, criteria), problems
    )
    layout = parse_layout(document, criteria, source, problems)
    check_label_keys(source.table, layout, problems)
    drafts = make_drafts(source.table, criteria, layout, problems)

    actions = read_actions(project.reviews, problems)[0]
    past = Past(read_lines(project), _stored_names(document, actions))
    naming = format1_naming(document, criteria, source, layout, drafts, past)
    layout = with_texts(layout, source, drafts, past, naming)
    if (
        naming
        and naming == format1.plain_naming(layout.texts)
        and all(draft.id for draft in drafts)
    ):
        naming = None  # it made the same fingerprints as today
    identities = Identities(layout, past, naming)
    in_file = make_items(drafts, identities)
    del drafts
    check_cells(in_file, ("id", "case", *layout.texts), layout, problems)
    if layout.holdout and not naming:
        _check_rows_can_be_told_apart(document, in_file, problems)

    own = OwnItems(in_file, identities)
    ledger, items = _reviewed(own, actions, criteria, layout, problems)
    stale = {} if keep_labels else find_stale(in_file, items, criteria, layout, past)
    if stale:
        own = OwnItems(
            [without_stale(item, stale, layout) for item in in_file], identities
        )
        ledger, items = _reviewed(own, actions, criteria, layout, problems)

    bare = _without_a_label(in_file, items, stale, criteria)
    edited = list(dict.fromkeys(item for part in bare.values() for item in part))
    set_aside = [_edited(edited, layout)] if edited else []
    lacking = {
        (name, item.id)
        for name, part in bare.items()
        for item in part
        if not item.labels[name]
    }
    if ledger:
        check_ledger(ledger, problems, settled=format1.criteria_in(past.lines))
        set_aside += set_aside_in(ledger)
        lacking |= {
            (e.criterion.name, e.item.id)
            for e in ledger.stale()
            if e.criterion and e.item
        }

    names = dict.fromkeys([*source.table.columns, *layout.shared_fields])
    fields = [name for name in names if name not in layout.hidden]
    return Assembled(
        dataset=Dataset(criteria, source.table, layout, items, fields),
        rows=replace(source.rows, read=source.rows.read + len(items) - len(in_file)),
        files=source.files,
        own=own,
        ledger=ledger,
        past=past,
        memory=Memory(
            columns=layout.texts,
            items=remember(in_file, items, stale, layout),
            format1=naming,
        ),
        stale_labels=Counter(name for name, _ in lacking),
        set_aside=set_aside,
    )
