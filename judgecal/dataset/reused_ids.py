"""Tells new rows that only reuse old ids from old rows whose texts were pasted over.

An export that is numbered from 1 each time reuses ids, and its labels are sound. When
texts are pasted over, the labels are left as they were, and are stale.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_FEWEST_CHANGED = 5  # labels, below which chance cannot be told from a few corrections
_SHARE_OF_CHANCE = 0.75  # of the changes that unrelated labels would show


class LabelsUnderId(NamedTuple):
    """The label that an id had before its text was replaced, and the one it has now."""

    old: str
    new: str


def were_labelled_afresh(labels: Sequence[LabelsUnderId]) -> bool:
    """Whether old and new labels differ about as often as unrelated ones would."""
    changed = sum(label.old != label.new for label in labels)
    if changed < _FEWEST_CHANGED:
        return False
    old_counts = Counter(label.old for label in labels)
    alike_by_chance = sum(old_counts[label.new] for label in labels) / len(labels)
    changed_by_chance = len(labels) - alike_by_chance
    return changed >= _SHARE_OF_CHANCE * changed_by_chance
