"""Examples to show a judge, chosen from its mistakes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from judgecal.core.items import Item
from judgecal.core.ratings import Verdict

_MOST_EXAMPLES = 4


class Judged(NamedTuple):
    """A dev item, with the people's label and the judge's verdict."""

    item: Item
    human: str
    verdict: Verdict

    @property
    def is_miss(self) -> bool:
        return self.verdict.label != self.human


def _length(judged: Judged) -> tuple[int, str]:
    characters = sum(map(len, judged.item.fields.values()))
    return characters, judged.item.id


def _one_of_each_case(misses: Sequence[Judged]) -> list[Item]:
    """The shortest mistakes first, taking each label in turn."""
    by_label = defaultdict(list)
    for miss in sorted(misses, key=_length):
        by_label[miss.human].append(miss.item)
    by_case: dict[str, Item] = {}
    for turn in zip_longest(*by_label.values()):
        for item in filter(None, turn):
            by_case.setdefault(item.case, item)
    return list(by_case.values())


def choose_examples(dev: Sequence[Judged]) -> list[Item]:
    """Short mistakes from different cases.

    At least half of the mistakes are left over, since an example can no longer measure
    the judge. If they all have one label, an item with another joins them, so that the
    judge does not learn to give only that label.
    """
    misses = [judged for judged in dev if judged.is_miss]
    most = min(_MOST_EXAMPLES, len(misses) // 2)
    examples = _one_of_each_case(misses)[:most]
    labels = {miss.human for miss in misses}
    others = [judged for judged in dev if judged.human not in labels]
    if examples and len(labels) == 1 and others:
        examples.append(min(others, key=_length).item)
    return examples
