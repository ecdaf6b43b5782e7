"""The items of a spec, and how they came to be as they are."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.items import Rows
from judgecal.core.memory import Memory
from judgecal.dataset.contents import Dataset
from judgecal.dataset.past import Past
from judgecal.dataset.reviews.item_index import FileItems
from judgecal.dataset.reviews.ledger import Ledger


class Assembled(NamedTuple):
    """A dataset, with the files, the review and the history that it was made from."""

    dataset: Dataset
    rows: Rows
    files: Sequence[Path]
    file_items: FileItems
    ledger: Ledger | None  # None without a review file
    past: Past
    memory: Memory
    # By criterion, how many items have only labels that were given for another text.
    stale_labels: Mapping[str, int]
    set_aside: Sequence[str]  # which labels do not count, and why
