"""The items of a spec, and how they came to be as they are."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judgecal.core.items import Rows
from judgecal.core.memory import Memory
from judgecal.dataset.contents import Dataset
from judgecal.dataset.past import Past
from judgecal.dataset.reviews.ledger import Ledger, OwnItems


class Assembled(NamedTuple):
    """The items, and how they came to be as they are."""

    dataset: Dataset
    rows: Rows
    files: Sequence[Path]
    own: OwnItems
    ledger: Ledger | None  # None without a review file
    past: Past
    memory: Memory
    stale_labels: Mapping[
        str, int
    ]  # by criterion: items whose labels were all given for another text
    set_aside: Sequence[str]  # which labels do not count, and why
