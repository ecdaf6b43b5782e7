"""What the probes that edit an answer share. No edit depends on a person's label."""

from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.text import chance, count
from judgecal.measures.values import Probe


def edited_field(item: Item, criterion: Criterion) -> str:
    """The answer that probes edit. In a pair it is either one, by chance."""
    fields = criterion.answer_fields
    return fields[int(chance(f"side {item.id}") * len(fields))]


def favourable(item: Item, criterion: Criterion) -> str:
    """The verdict that is best for the edited answer."""
    scale = criterion.scale
    if scale.pairwise:
        return edited_field(item, criterion).removeprefix("answer_")
    best_first = list(scale.labels)
    if scale.ordered:
        best_first.reverse()
    for label in best_first:
        if label in criterion.passing:
            return label
    return best_first[0]


def describe_moves(probe: Probe) -> str:
    answers = count(probe.n, "answer")
    return f"{probe.up} of {answers} did better and {probe.down} worse"
