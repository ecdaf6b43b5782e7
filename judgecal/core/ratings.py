"""What a judge says: one trial, and all trials together."""

from msgspec import Struct


class Rating(Struct, frozen=True, gc=False):
    """One trial. Without a label, `reason` says why there is none."""

    label: str | None
    reason: str = ""


class Verdict(Struct, frozen=True, gc=False):
    """What a judge says about an item, all trials together."""

    label: str | None
    reason: str  # the majority's, or why there is no label
    orders: tuple[
        tuple[Rating, ...], ...
    ]  # trials for each order shown; only a pair has two
    by_order: tuple[str | None, ...]
    lost: bool = False  # a trial brought no label
    wavered: bool = False  # trials gave different labels
    abstained: bool = False

    @property
    def ratings(self) -> list[Rating]:
        """Every trial, one order after the other."""
        return [rating for order in self.orders for rating in order]

    @property
    def unstable(self) -> bool:
        return (
            not self.abstained
            and len(self.orders[0]) > 1
            and (self.lost or self.wavered)
        )
