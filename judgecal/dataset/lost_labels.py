"""Counts and names the items that are left short of a label, because one is stale."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.layout import Layout
from judgecal.core.text import count, listing
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.dataset.stale_labels import StaleLabels

_MOST_NAMED = 8

LostLabels = Mapping[str, Sequence[Item]]  # by criterion, the items that lost a label


def find_lost_labels(
    in_file: Sequence[Item],
    *,
    reviewed: Sequence[Item],
    stale: StaleLabels,
    criteria: Sequence[Criterion],
) -> LostLabels:
    """The items that lost a label in the user's file, and got no other in its place."""
    labels_in_file = {item.id: item.labels for item in in_file if item.id in stale}
    edited = [item for item in reviewed if item.id in labels_in_file]
    lost: dict[str, list[Item]] = {}
    for criterion in criteria:
        for item in edited:
            written = labels_in_file[item.id][criterion.name]
            counted = item.labels.get(criterion.name, {})
            if len(counted) < len(written):
                lost.setdefault(criterion.name, []).append(item)
    return lost


def count_unlabelled(lost: LostLabels, ledger: Ledger | None) -> Counter[str]:
    """By criterion, how many items have only stale labels, in a file or from review."""
    unlabelled = set()
    for criterion_name, items in lost.items():
        for item in items:
            if not item.labels[criterion_name]:
                unlabelled.add((criterion_name, item.id))
    if ledger:
        for entry in ledger.stale():
            assert entry.criterion and entry.item
            unlabelled.add((entry.criterion.name, entry.item.id))
    return Counter(criterion_name for criterion_name, _ in unlabelled)


def describe_lost_labels(lost: LostLabels, layout: Layout) -> str:
    """A note that says which items were edited after being labelled, and what to do."""
    items = list(dict.fromkeys(chain.from_iterable(lost.values())))
    were_edited = count(len(items), "item was", "items were")
    headers = [f"'{layout.written.get(name, name)}'" for name in layout.texts]
    text = listing(headers, "or") or "the text"
    return (
        f"{were_edited} edited after being labelled ({_name_items(items)}): {text}"
        " changed and the label did not, so the label does not count. Label again, in"
        " the file or with 'judgecal review'. If you have checked that the labels hold"
        " for the new text, run once with --keep-labels."
    )


def _name_items(items: Sequence[Item]) -> str:
    """The first few ids. Items in the holdout are only counted, never named."""
    dev_ids = [item.id for item in items if not item.holdout]
    names = dev_ids[:_MOST_NAMED]
    if unnamed := len(dev_ids) - len(names):
        names.append(f"{unnamed:,} more")
    if in_holdout := len(items) - len(dev_ids):
        names.append(f"{in_holdout:,} in the holdout")
    return listing(names)
