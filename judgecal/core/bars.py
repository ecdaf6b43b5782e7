"""One line of a gate, and what it means to clear it."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

DRIFT = "drift"  # the one bar that is on neither a metric nor a probe


class Bar(Struct, frozen=True):
    """One line of a gate. A bar without a threshold demands `not detected`."""

    metric: str
    threshold: float | None
    at_least: bool = True
    only: tuple[tuple[str, str], ...] = ()  # (field, value)
    must_confirm: bool = False  # the whole interval must clear it
    written: bool = True  # False for a default, which is left out if not measurable


def threshold_on(metric: str, bars: Sequence[Bar]) -> float | None:
    """The threshold of the first bar on a metric over all items, if there is one."""
    for bar in bars:
        if bar.metric == metric and not bar.only:
            return bar.threshold
    return None


class Certainty(StrEnum):
    """How sure an outcome is, from a clear miss to a confirmed success."""

    CLEARLY = "clearly"
    UNCERTAIN = "uncertain"
    PROVISIONAL = "provisional"
    CONFIRMED = "confirmed"

    @property
    def rank(self) -> int:
        """Higher is better."""
        return list(Certainty).index(self)


def clears(value: float | None, threshold: float, *, at_least: bool = True) -> bool:
    """Whether a value is on the good side of a threshold. A missing one is not."""
    if value is None:
        return False
    if at_least:
        return value >= threshold
    return value <= threshold


def certainty_of(*, met: bool, ends_clear: Sequence[bool]) -> Certainty:
    """How sure an outcome is, given whether each end of its interval clears the bar."""
    if met and all(ends_clear):
        return Certainty.CONFIRMED
    if met:
        return Certainty.PROVISIONAL
    if ends_clear and not any(ends_clear):
        return Certainty.CLEARLY
    return Certainty.UNCERTAIN
