"""Puts a spec's items together from its files, its review file and its history."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Problems
from judgecal.core.items import BY_ROW, Item
from judgecal.core.labels import Criterion
from judgecal.core.layout import Layout
from judgecal.core.memory import Format1Naming, Memory
from judgecal.dataset import format1
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import check_cells, check_label_keys, make_drafts
from judgecal.dataset.identity import Identities
from judgecal.dataset.lost_labels import (
    count_unlabelled,
    describe_lost_labels,
    find_lost_labels,
)
from judgecal.dataset.panels import spread_lists
from judgecal.dataset.past import Past
from judgecal.dataset.repeated_items import check_rows_are_items
from judgecal.dataset.reviews.item_index import FileItems
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.dataset.reviews.unusable import check_ledger, describe_unusable
from judgecal.dataset.sources import Source, read_items
from judgecal.dataset.stale_labels import (
    StaleLabelFinder,
    StaleLabels,
    items_to_remember,
    without_stale,
)
from judgecal.files.located import Map
from judgecal.spec.agreement import add_agreed_labels
from judgecal.spec.column_roles import parse_layout, wanted_columns
from judgecal.spec.file_shape import parse_shape
from judgecal.spec.rating_columns import RatingColumns
from judgecal.spec.text_choice import find_format1_naming, with_text_columns
from judgecal.store.history_log import read_lines
from judgecal.store.project import Project
from judgecal.store.review_actions import Logged
from judgecal.store.review_log import read_actions


class _ProjectContents(NamedTuple):
    """What a project's files hold, before the review and the history are applied."""

    criteria: Sequence[Criterion]
    source: Source
    layout: Layout
    items: Sequence[Item]  # with every label in the user's files, stale or not
    identities: Identities
    naming: Format1Naming | None
    actions: Sequence[Logged]
    past: Past


class _AfterReview(NamedTuple):
    """The items once the review file's actions are applied."""

    items: Sequence[Item]
    own_items: FileItems  # those that the actions were applied to
    ledger: Ledger | None  # None if there are no actions


def assemble(
    document: Map,
    project: Project,
    criteria: Sequence[Criterion],
    problems: Problems,
    *,
    keep_labels: bool,
) -> Assembled:
    """The spec's items, with the labels that count.

    With `keep_labels`, the user vouches for labels whose texts have been edited.
    """
    contents = _read_project(document, project, criteria=criteria, problems=problems)
    layout = contents.layout
    source = contents.source

    review = _apply_review(contents, stale={}, problems=problems)
    stale: StaleLabels = {}
    if not keep_labels:
        finder = StaleLabelFinder(criteria, layout, contents.past)
        stale = finder.find(contents.items, reviewed=review.items)
    if stale:
        # What an action does depends on the labels that it meets, so start again.
        review = _apply_review(contents, stale=stale, problems=problems)

    set_aside = []
    lost = find_lost_labels(
        contents.items, reviewed=review.items, stale=stale, criteria=criteria
    )
    if lost:
        set_aside.append(describe_lost_labels(lost, layout))
    if review.ledger:
        settled = format1.criteria_in(contents.past.lines)
        check_ledger(review.ledger, problems, settled=settled)
        set_aside += describe_unusable(review.ledger)

    remembered = items_to_remember(
        contents.items, reviewed=review.items, stale=stale, layout=layout
    )
    brought_in = len(review.items) - len(contents.items)
    return Assembled(
        dataset=_dataset(contents, review.items),
        rows=replace(source.rows, read=source.rows.read + brought_in),
        files=source.files,
        file_items=review.own_items,
        ledger=review.ledger,
        past=contents.past,
        memory=Memory(columns=layout.texts, items=remembered, format1=contents.naming),
        stale_labels=count_unlabelled(lost, review.ledger),
        set_aside=set_aside,
    )


def _read_project(
    document: Map,
    project: Project,
    *,
    criteria: Sequence[Criterion],
    problems: Problems,
) -> _ProjectContents:
    ratings = RatingColumns(document, criteria)
    wanted = wanted_columns(document, ratings)
    folder = project.spec.parent
    shape = parse_shape(document, criteria)
    source = read_items(
        document, folder=folder, wanted=wanted, shape=shape, problems=problems
    )
    table = source.table
    spread_lists(source.rated, ratings.named_labels())
    add_agreed_labels(
        document, table, criteria=criteria, shape=shape, problems=problems
    )
    layout = parse_layout(
        document, source, shape=shape, ratings=ratings, problems=problems
    )
    check_label_keys(table, layout, problems)
    drafts = make_drafts(table, criteria=criteria, layout=layout, problems=problems)

    actions = read_actions(project.reviews, problems).actions
    past = Past(read_lines(project), _cited_fingerprints(document, actions))
    naming = find_format1_naming(
        document,
        table=table,
        layout=layout,
        label_fields=ratings.all_labels(source),
        drafts=drafts,
        past=past,
    )
    layout = with_text_columns(
        layout, table=table, drafts=drafts, past=past, naming=naming
    )
    check_rows_are_items(table, layout, problems)
    same_fingerprints = naming == format1.plain_naming(layout.texts)
    if same_fingerprints and all(draft.id for draft in drafts):
        naming = None  # format 1 knew every item just as it is known today

    identities = Identities(layout, past, naming)
    items = identities.make_items(drafts)
    check_cells(items, ("id", "case", *layout.texts), layout=layout, problems=problems)
    if layout.holdout and not naming:
        _check_sides_survive_sorting(document, items, problems)
    return _ProjectContents(
        criteria=criteria,
        source=source,
        layout=layout,
        items=items,
        identities=identities,
        naming=naming,
        actions=actions,
        past=past,
    )


def _cited_fingerprints(document: Map, actions: Sequence[Logged]) -> Iterator[str]:
    """The fingerprints by which the review file and judges' examples refer to items."""
    for _, action in actions:
        yield action.bare_fingerprint
    for judge in document.get("judges", {}).values():
        for item_id in judge.get("examples", ()):
            # An item without an id is named after its fingerprint, perhaps numbered.
            fingerprint, _dash, _number = item_id.strip().partition("-")
            yield fingerprint


def _check_sides_survive_sorting(
    document: Map, items: Sequence[Item], problems: Problems
) -> None:
    for item in items:
        if item.side_key == item.fingerprint and item.fingerprint.startswith(BY_ROW):
            problems.add(
                document.place_of("holdout"),
                "the rows have no id and no text, so sorting them would move them in"
                " and out of the holdout. Add a column 'id' that numbers them, or name"
                " the one that does, as in: columns: {id: Ticket}",
            )
            return


def _apply_review(
    contents: _ProjectContents, *, stale: StaleLabels, problems: Problems
) -> _AfterReview:
    """Take the stale labels off the items, and apply the review file's actions."""
    items = contents.items
    if stale:
        items = [without_stale(item, stale, contents.layout) for item in items]
    own_items = FileItems(items, contents.identities)
    if not contents.actions:
        return _AfterReview(items, own_items, ledger=None)
    ledger = Ledger(own_items, contents.criteria, contents.layout)
    ledger.enter(contents.actions, problems)
    return _AfterReview(ledger.reviewed(), own_items, ledger)


def _dataset(contents: _ProjectContents, items: Sequence[Item]) -> Dataset:
    layout = contents.layout
    table = contents.source.table
    all_fields = dict.fromkeys([*table.columns, *layout.shared_fields])
    return Dataset(
        criteria=contents.criteria,
        table=table,
        layout=layout,
        items=items,
        fields=[name for name in all_fields if name not in layout.hidden],
    )
