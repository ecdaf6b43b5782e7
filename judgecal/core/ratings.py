"""What a judge says about an item: in one trial, and in all its trials together."""

from msgspec import Struct


class Rating(Struct, frozen=True, gc=False):
    """One trial. Without a label, `reason` says why there is none."""

    label: str | None
    reason: str = ""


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

    @property
    def ratings(self) -> list[Rating]:
        """Every trial, one order after the other."""
        ratings: list[Rating] = []
        for order in self.orders:
            ratings += order
        return ratings

    @property
    def trial_count(self) -> int:
        """How many trials each order has."""
        return len(self.orders[0])

    @property
    def unstable(self) -> bool:
        """Whether its trials differed, or might have, had none of them been lost."""
        may_differ = self.wavered or self.lost
        return may_differ and self.trial_count > 1 and not self.abstained
