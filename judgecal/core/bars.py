"""One line of a gate, and what it means to clear it."""

from msgspec import Struct


class Bar(Struct, frozen=True):
    """One line of a gate. A bar without a threshold demands `not detected`."""

    metric: str
    threshold: float | None
    at_least: bool = True
    only: tuple[tuple[str, str], ...] = ()  # (field, value)
    confirmed: bool = False
    written: bool = (
        True  # False: a default, which is left out where it cannot be measured
    )
