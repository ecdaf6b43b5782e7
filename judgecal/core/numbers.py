"""How numbers are written."""

from enum import Enum, auto

_MOST_DECIMALS = 3


class Unit(Enum):
    """What sort of number a figure is."""

    SHARE = auto()  # 86%
    COEFFICIENT = auto()  # 0.86
    DIFFERENCE = auto()  # +0.86


def percent(share: float, decimals: int = 0) -> str:
    """A share as a percentage: never 100% or 0% for what is not quite all or none."""
    text = f"{100 * share:.{decimals}f}"
    is_misleading = 0 < share < 1 and float(text) in (0, 100)
    if is_misleading and decimals < _MOST_DECIMALS:
        return percent(share, decimals + 1)
    return f"{text}%"
