"""Decimals on a range, such as a mean of 3.67.

Each is rounded half up to a label, for tables of counts. It is also kept as it is, for
the figures that can use it.
"""

import math
from collections.abc import Sequence
from statistics import median_low

from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion, Scale
from judgecal.core.numbers import read_number

# Rounding would leave next to nothing of a score between these two.
ZERO_TO_ONE = ("0", "1")


def read_decimal(text: str, scale: Scale) -> float | None:
    """The number that all of `text` spells, if it lies within a range."""
    scale = scale.unmerged
    if not scale.ordered or scale.labels == ZERO_TO_ONE or "%" in text:
        return None
    number = read_number(text)
    if number is None or not int(scale.labels[0]) <= number <= int(scale.labels[-1]):
        return None
    return number


def rounded(number: float) -> str:
    """The nearest label of a range. A half goes up."""
    return str(math.floor(number + 0.5))


def exact_of(label: str, numbers: Sequence[float]) -> float:
    """The number that stands for several votes, which were merged into this label.

    Of those that round to the label, it is the nearest to the lower median of all.
    """
    middle = median_low(numbers)
    with_label = sorted(number for number in numbers if rounded(number) == label)
    return min(with_label, key=lambda number: abs(number - middle))


def exact_label(item: Item, criterion: Criterion) -> float | None:
    """The label that people give on a range, if any, before it was rounded."""
    label = item.human(criterion)
    if label is None or label == NOT_APPLICABLE:
        return None
    if not item.exact or label != item.blind(criterion):
        return int(label)
    decimals = item.exact.get(criterion.name, {})
    numbers = []
    for person, given in item.labels[criterion.name].items():
        if person in decimals and rounded(decimals[person]) == given:
            numbers.append(decimals[person])
        elif given != NOT_APPLICABLE:  # a whole number, or one given later in review
            numbers.append(int(given))
    return exact_of(label, numbers)


def why_not_rounded(text: str, scale: Scale) -> str | None:
    """What to do about a person's decimal that this scale cannot take, if it is one."""
    number = read_number(text)
    if number is None or number.is_integer():
        return None
    scale = scale.unmerged
    if 0 < number < 1 and len(scale.labels) == 2 and scale.read("0"):
        return (
            f"{text.strip()} is a decimal, and rounding it to 0 or 1 would lose most of"
            " what it says. Multiply the scores by 100 and write 'scale: 0-100', or"
            " give each item a pass or a fail."
        )
    if scale.ordered:
        return (
            f"{text.strip()} is not a score from {scale.labels[0]} to"
            f" {scale.labels[-1]}. Correct it, or write the range that people used"
            " under 'scale'."
        )
    return (
        f"{text.strip()} is a decimal, which needs a range. Write the one that people"
        " used, as in 'scale: 1-5'."
    )
