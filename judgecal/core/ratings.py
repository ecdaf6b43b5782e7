"""What a judge says about an item: in one trial, and in all its trials together."""

from statistics import median

from msgspec import Struct


class Rating(Struct, frozen=True, gc=False):
    """One trial. Without a label, `reason` says why there is none."""

    label: str | None
    reason: str = ""
    score: float | None = None  # from a judge with `pass_if`, whose cut gives the label
    exact: float | None = None  # on a range, the decimal that was rounded to the label


class Verdict(Struct, frozen=True, gc=False):
    """All the trials of one item, and the label that they amount to."""

    label: str | None
    reason: str  # the majority's, or why there is no label
    # The trials, for each order of the answers. A pair is shown as it is written and
    # then swapped, so it has two orders. Any other item has one.
    orders: tuple[tuple[Rating, ...], ...]
    by_order: tuple[str | None, ...]  # the label of each order
    lost: bool = False  # a trial brought no label
    wavered: bool = False  # trials gave different labels
    abstained: bool = False
    exact: float | None = None  # on a range, the decimal that was rounded to the label

    @property
    def ratings(self) -> list[Rating]:
        """Every trial, one order after the other."""
        ratings: list[Rating] = []
        for order in self.orders:
            ratings += order
        return ratings

    @property
    def score(self) -> float | None:
        """The median of the trials' scores: a cut that passes it passes most trials."""
        scores = [rating.score for rating in self.orders[0] if rating.score is not None]
        if not scores:
            return None
        return median(scores)

    @property
    def trial_count(self) -> int:
        """How many trials each order has."""
        return len(self.orders[0])

    @property
    def unstable(self) -> bool:
        """Whether its trials differed, or might have, had none of them been lost."""
        may_differ = self.wavered or self.lost
        return may_differ and self.trial_count > 1 and not self.abstained
