"""How numbers are read and written."""

import re
from decimal import Decimal
from enum import Enum, auto

_MOST_DECIMALS = 3

_NUMBER = re.compile(
    r"(?P<digits>[-+]?"
    r"(?:\d{1,15}(?:[.,]\d{1,30})?|[.,]\d{1,30})"  # 7, 0.7, 0,7 or .7
    r"(?:[eE][-+]?\d{1,2})?)"  # 7e-05
    r"\s?(?P<percent>%?)"
)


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


def read_number(text: str) -> float | None:
    """Read `0.7`, `0,7`, `7e-1` or `70%` as 0.7. None unless all of it is a number."""
    match = _NUMBER.fullmatch(text.strip().replace("\u2212", "-"))
    if not match:
        return None
    digits = match["digits"].replace(",", ".")
    if match["percent"]:
        # Dividing a float would round twice, and 0.7% would not equal 0.007.
        return float(Decimal(digits).scaleb(-2))
    return float(digits)


def plain_number(number: float) -> str:
    """The shortest text that reads back as this number: `7`, not `7.0`."""
    return repr(number + 0.0).removesuffix(".0")  # adding 0.0 turns -0.0 into 0.0
