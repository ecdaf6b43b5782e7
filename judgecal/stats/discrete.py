"""Distributions over whole numbers, from which the exact tests are built."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from judgecal.stats.distributions import Floats

_NEGLIGIBLE_CHANCE = 1e-30


class Distribution(Struct, frozen=True):
    """The chances of the whole numbers from `start` up."""

    start: int
    chances: Floats

    def trimmed(self) -> "Distribution":
        """Drop the vanishing tails, so that sums over very many items stay quick."""
        kept = np.flatnonzero(self.chances > _NEGLIGIBLE_CHANCE)
        first = int(kept[0])
        last = int(kept[-1])
        return Distribution(self.start + first, self.chances[first : last + 1])

    def plus(self, other: "Distribution") -> "Distribution":
        """The distribution of the sum of two independent draws."""
        chances = np.convolve(self.chances, other.chances).astype(float)
        return Distribution(self.start + other.start, chances).trimmed()

    def times(self, copies: int) -> "Distribution":
        """The distribution of the sum of so many independent draws."""
        if copies == 0:
            return ALWAYS_ZERO
        if copies == 1:
            return self
        half = self.times(copies // 2)
        remainder = self.times(copies % 2)
        return half.plus(half).plus(remainder)

    def upper_tail(self, observed: int) -> float:
        """The mid-p value: the chance of more than `observed`, plus half that of it.

        It is 1 if only one outcome is possible, as there is then nothing to compare.
        """
        index = observed - self.start
        if len(self.chances) == 1 or index < 0:
            return 1.0
        more = self.chances[index + 1 :].sum()
        equal = self.chances[index : index + 1].sum()  # 0 in a tail that was trimmed
        return min(1.0, float(more + equal / 2))


ALWAYS_ZERO = Distribution(0, np.ones(1))


def coin(worth: int = 1) -> Distribution:
    """A fair coin that gives either 0 or `worth`."""
    return Distribution(0, np.bincount([0, worth]) / 2)


@lru_cache(maxsize=256)
def hypergeometric(*, marked: int, drawn: int, left: int) -> Distribution:
    """How many of `marked` items are among `drawn` random ones, with `left` undrawn."""
    fewest = max(0, marked - left)
    most = min(marked, drawn)

    # Each chance follows from the one before it. Logarithms keep the products in range.
    hits = np.arange(fewest, most, dtype=float)
    numerators = (marked - hits) * (drawn - hits)
    denominators = (hits + 1) * (left - marked + hits + 1)
    log_ratios = np.log(numerators / denominators)
    log_chances = np.concatenate([[0.0], np.cumsum(log_ratios)])

    chances = np.exp(log_chances - log_chances.max())
    return Distribution(fewest, chances / chances.sum()).trimmed()
