"""Reads a share, such as 90%, in any of the ways that people write one."""

import re
from fractions import Fraction

_DECIMAL = (
    r"\d{1,9}[.,]?\d{0,15}"  # 90, 0.9 or 0,9
    r"|[.,]\d{1,15}"  # .9
)
_SHARE = re.compile(rf"(?P<number>-?(?:{_DECIMAL})) ?(?P<percent>%?)")


def parse_share(text: str) -> float | None:
    """Read `90%`, `0.9` or `0,9` as 0.9. None if the text is no number."""
    match = _SHARE.fullmatch(text.strip())
    if not match:
        return None
    # Dividing a float would round twice, and 0.7% would not equal 0.007.
    share = Fraction(match["number"].replace(",", "."))
    if match["percent"]:
        share /= 100
    return float(share)
