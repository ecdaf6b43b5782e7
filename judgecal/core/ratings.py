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
    orders: tuple[tuple[Rating, ...], ...]  # the trials of each order; a pair has two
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
    def trials(self) -> int:
        """How many trials each order has."""
        return len(self.orders[0])

    @property
    def unstable(self) -> bool:
        if self.abstained or not (self.lost or self.wavered):
            return False
        return self.trials > 1
