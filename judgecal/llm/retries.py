"""When to try a failed request again."""

import math
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

ATTEMPTS = 8
FIRST_WAIT = 0.25  # seconds; it doubles up to 16 times this
LONGEST_PAUSE = 300  # seconds that a server may ask us to wait


def backoff(failures: int) -> float:
    return FIRST_WAIT * min(16, 1 << max(0, failures - 1)) * random.uniform(0.75, 1.0)


def header_number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if 0 <= value < math.inf else None


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds that the server asks us to wait."""
    if (milliseconds := header_number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    with suppress(ValueError, OverflowError):
        return max(
            0.0,
            parsedate_to_datetime(headers.get("retry-after", "")).timestamp()
            - time.time(),
        )
    return header_number(headers.get("retry-after"))
