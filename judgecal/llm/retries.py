"""Trying a failed request again, and how long to wait first."""

import asyncio
import math
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Protocol, TypeVar

from judgecal.llm.failures import Failure

MOST_STRIKES = 8  # at which a request is given up on; most failures count as one
FIRST_WAIT = 0.25  # seconds
LONGEST_PAUSE = 300  # seconds that a server may ask us to wait

_MOST_DOUBLINGS = 4
_LEAST_JITTER = 0.75
_jitter = random.Random()  # the program's own random numbers are left alone

_Result_co = TypeVar("_Result_co", covariant=True)


class Retriable(Protocol[_Result_co]):
    """A request, and its rules for trying again."""

    async def attempt(self) -> _Result_co:
        """Try once. Raises `Failure`."""

    def strikes_for(self, failure: Failure) -> int:
        """How much a failure counts toward giving up."""

    def on_failure(self, failure: Failure, strikes: int) -> float:
        """Seconds to wait before the next attempt, given the strikes so far."""


async def with_retries(request: Retriable[_Result_co]) -> _Result_co:
    """Attempt a request until it works. On giving up, raise its last failure."""
    strikes = 0
    while True:
        try:
            return await request.attempt()
        except Failure as failure:
            strikes += request.strikes_for(failure)
            wait = request.on_failure(failure, strikes)
            if strikes >= MOST_STRIKES:
                raise
        await asyncio.sleep(wait)


def backoff(strikes: int) -> float:
    """Seconds to wait, doubling with each strike. Jitter spreads the retries out."""
    doublings = min(max(0, strikes - 1), _MOST_DOUBLINGS)
    return FIRST_WAIT * 2.0**doublings * _jitter.uniform(_LEAST_JITTER, 1.0)


def header_number(text: str | None) -> float | None:
    """A header's value, if it is a finite number and not negative."""
    if not text:
        return None
    try:
        number = float(text)
    except ValueError:
        return None
    if 0 <= number < math.inf:
        return number
    return None


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds that the server asks us to wait, if it says."""
    milliseconds = header_number(headers.get("retry-after-ms"))
    if milliseconds is not None:
        return milliseconds / 1000

    date_or_seconds = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(date_or_seconds)
        return max(0.0, date.timestamp() - time.time())
    return header_number(date_or_seconds)
