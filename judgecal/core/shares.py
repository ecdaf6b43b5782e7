"""Shares, as people write them."""

import re
from fractions import Fraction

_SHARE = re.compile(r"(-?(?:\d{1,9}[.,]?\d{0,15}|[.,]\d{1,15})) ?(%?)")


def parse_share(text: str) -> float | None:
    """`90%`, `0.9` or `0,9`."""
    if not (found := _SHARE.fullmatch(text.strip())):
        return None
    return float(Fraction(found[1].replace(",", ".")) / (100 if found[2] else 1))
