"""Finds rows that hold the same answer, which together are one piece of evidence.

One of them is the original, and the others take its case and its side of the holdout.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.items import Item
from judgecal.core.labels import fold
from judgecal.core.layout import Layout
from judgecal.dataset.conversation_forms import conversations_in
from judgecal.dataset.drafts import Draft
from judgecal.dataset.item_names import shortest_first
from judgecal.dataset.past import Past
from judgecal.dataset.sides import SideChooser
from judgecal.dataset.text_columns import could_be_text
from judgecal.dataset.texts import Fields, tidy

_SEPARATOR = "\x1f"


def copy_key(draft: Draft, texts: Sequence[str], layout: Layout) -> int | None:
    """A hash that is the same for copies, or None for a row that cannot have any."""
    if not layout.find_copies or not any(texts):
        return None
    question, context, answer, answer_a, answer_b, *other_texts = _comparable(
        texts, draft.fields, layout
    )
    # The same pair in the other order is the same evidence.
    if answer_a.casefold() <= answer_b.casefold():
        parts = [question, context, answer, answer_a, answer_b, *other_texts]
    else:
        parts = [question, context, answer, answer_b, answer_a, *other_texts]
    if "expected" in draft.fields:
        parts.append(tidy(draft.fields["expected"]))
    if draft.case and layout.cases:
        parts.extend(layout.cases.get(draft.case, {}).values())
    if draft.needs_case:
        parts.append(draft.case)
    content = _SEPARATOR.join(parts).rstrip(_SEPARATOR)
    return hash(content.casefold())


def _comparable(texts: Sequence[str], fields: Fields, layout: Layout) -> Sequence[str]:
    """The texts from `texts_in`, with each conversation in its one form."""
    conversations = conversations_in(fields, layout)
    if not conversations:
        return texts
    others = [name for name in layout.texts if name not in GRADED_FIELDS]
    named = zip((*GRADED_FIELDS, *others), texts, strict=True)
    return [conversations.get(name, text) for name, text in named]


def groups_of_copies(drafts: Sequence[Draft]) -> Collection[list[Draft]]:
    """The drafts that have a copy, with one list for each answer."""
    firsts: dict[int, Draft] = {}
    groups: dict[int, list[Draft]] = {}
    for draft in drafts:
        if draft.copy_key is None:
            continue
        first = firsts.setdefault(draft.copy_key, draft)
        if first is not draft:
            groups.setdefault(draft.copy_key, [first]).append(draft)
    return groups.values()


class _Drawbacks(NamedTuple):
    """What speaks against a copy being the original, the weightiest reason first."""

    has_no_given_side: bool
    has_no_case: bool
    is_new: bool
    side_gives_way: bool
    name_order: tuple[int, str]


def choose_original(copies: Sequence[Draft], sides: SideChooser, past: Past) -> Draft:
    """The copy whose case and side all of them take."""

    def drawbacks(draft: Draft) -> _Drawbacks:
        is_new = draft.remembered is None
        if past.is_format1 and draft.name not in past.memory.items:
            is_new = True
        return _Drawbacks(
            has_no_given_side=draft.holdout is None,
            has_no_case=not draft.case,
            is_new=is_new,
            side_gives_way=sides.gives_way(draft),
            name_order=shortest_first(draft.name),
        )

    return min(copies, key=drawbacks)


def column_between_copies(items: Sequence[Item], layout: Layout) -> str | None:
    """The column of text in which copies differ most often, if there is one.

    It suggests that they are different items after all.
    """
    copies = [item for item in items if item.copy_of]
    if not copies:
        return None
    items_by_id = {item.id: item for item in items}
    differences = Counter[str]()
    for copy in copies:
        original = items_by_id.get(copy.original, copy)
        conversations = conversations_in(copy.fields, layout)
        for name, text in copy.fields.items():
            if name in conversations:
                continue
            if text != original.fields.get(name) and could_be_text(name, text):
                differences[name] += 1
    accounted_for = layout.with_sources("id", "case", *layout.texts) | layout.verdicts
    columns = sorted(differences.keys() - accounted_for)
    return max(columns, key=lambda name: differences[name], default=None)


def mark_repeats(items: Sequence[Item], layout: Layout) -> Sequence[Item]:
    """Mark each copy that is just like another row, but for its id, case and side."""
    copied_ids = {item.copy_of for item in items if item.copy_of}
    if not copied_ids:
        return items
    copies = [item for item in items if item.original in copied_ids]
    # Of rows that are alike, the first stays unmarked. Let that be the original.
    copies.sort(key=lambda item: (item.copy_of is not None, shortest_first(item.id)))

    ignored_fields = layout.with_sources("id", "case", "split")
    firsts: dict[Hashable, Item] = {}
    repeats = set()
    for item in copies:
        first = firsts.setdefault(_content(item, layout, ignored_fields), item)
        if first is not item:
            repeats.add(item)

    marked = []
    for item in items:
        if item in repeats:
            item = replace(item, repeat=True)
        marked.append(item)
    return marked


def _content(item: Item, layout: Layout, ignored_fields: Collection[str]) -> Hashable:
    """All that an item says, as a value that is equal for a row and its repeats."""
    cells = []
    fields = {**item.fields, **conversations_in(item.fields, layout)}
    for name, text in fields.items():
        if name not in ignored_fields and text.strip():
            cells.append((name, fold(text)))
    labels = []
    for criterion, labels_by_person in item.labels.items():
        labels.append((criterion, frozenset(labels_by_person.items())))
    reviews = item.reviews or {}
    return (
        item.original,
        item.picked,
        frozenset(cells),
        frozenset(reviews.items()),
        *labels,
    )
