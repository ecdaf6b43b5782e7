"""How fast to ask one model. All its calls share one pace, so they speed up and slow down together."""

import asyncio
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from judgecal.llm.retries import header_number

MOST_AT_ONCE = 512
_START = 4
_FLAT_OUT_WIDTH = 32
_CALM_CALLS = 8  # replies from which the delay of an unloaded server is learnt
_LONGEST_QUEUE = (
    60.0  # seconds of extra delay that are put up with, far from the time-out
)
_HEADERS = {
    "requests": ("anthropic-ratelimit-requests-{}", "x-ratelimit-{}-requests"),
    "tokens": ("anthropic-ratelimit-tokens-{}", "x-ratelimit-{}-tokens"),
    "input": ("anthropic-ratelimit-input-tokens-{}",),
    "output": ("anthropic-ratelimit-output-tokens-{}",),
}


class Ticket(NamedTuple):
    """The state of things when a call went out."""

    at: float
    worked: float  # seconds of this thread's own work
    flying: int
    used: dict[str, float]


class _Allowance:
    """Our copy of one of the server's token buckets."""

    def __init__(self) -> None:
        self.rate = self.level = self.most = self.at = 0.0

    def wait(self, need: float, now: float) -> float:
        self.level, self.at = (
            min(self.most, self.level + (now - self.at) * self.rate),
            now,
        )
        return (
            min(2 * need, self.most) - self.level
        ) / self.rate  # one call to spare absorbs jitter


class Pace:
    """Starts with a few calls at once and doubles that with each round of replies, until replies slow down
    (a queue is forming) or the server objects. Rate-limit headers, where there are any, time each call.
    """

    def __init__(self, ceiling: int | None) -> None:
        self._ceiling = ceiling or MOST_AT_ONCE
        self.width = float(min(_START, self._ceiling))
        self._doubling = True
        self._flying = 0
        self._paused_until = self._cut_at = 0.0
        self._calm: deque[float] = deque(maxlen=_CALM_CALLS)
        self._delay = 0.0
        self._used = dict.fromkeys(_HEADERS, 0.0)
        self._allowances: dict[str, _Allowance] = {}
        self._line, self._changed = asyncio.Lock(), asyncio.Event()

    @property
    def paused(self) -> bool:
        return self._paused_until > time.monotonic()

    async def turn(self, input_tokens: int, output_tokens: int) -> Ticket:
        """Wait until a call of this size may go."""
        need = {
            "requests": 1,
            "tokens": input_tokens + output_tokens,
            "input": input_tokens,
            "output": output_tokens,
        }
        async with self._line:
            while True:
                now = time.monotonic()
                waits = [
                    bucket.wait(need[name], now)
                    for name, bucket in self._allowances.items()
                ]
                wait = max(
                    [
                        self._paused_until - now,
                        1.0 if self._flying >= int(self.width) else 0.0,
                        *waits,
                    ]
                )
                if wait <= 0:
                    break
                self._changed.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), wait)
            for name, amount in need.items():
                self._used[name] += amount
                if name in self._allowances:
                    self._allowances[name].level -= amount
            self._flying += 1
            return Ticket(now, time.thread_time(), self._flying, dict(self._used))

    def _landed(self, ticket: Ticket, headers: Mapping[str, str]) -> float:
        self._flying -= 1
        self._changed.set()
        now = time.monotonic()
        for name, patterns in _HEADERS.items():
            for pattern in patterns:
                limit = header_number(headers.get(pattern.format("limit")))
                left = (
                    header_number(headers.get(pattern.format("remaining")))
                    if limit
                    else None
                )
                if limit and left is not None:
                    bucket = self._allowances.setdefault(name, _Allowance())
                    bucket.rate, bucket.at = limit / 60, now
                    bucket.most = max(bucket.most, left + 1, bucket.rate)
                    used_since = self._used[name] - ticket.used[name]
                    bucket.level = min(
                        bucket.most, left + bucket.rate * (now - ticket.at) - used_since
                    )
        return now

    def succeeded(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        delay = self._landed(ticket, headers) - ticket.at
        # A call that had few others beside it shows the normal delay, which can change along the way.
        if len(self._calm) < _CALM_CALLS or ticket.flying <= _START:
            self._calm.append(delay)
        calm = sum(self._calm) / len(self._calm)
        self._delay += (delay - self._delay) * (
            min(0.3, 2 / self.width) if self._delay else 1.0
        )
        # When this computer had no idle moment during the call, more calls at once would only queue here.
        flat_out = (
            self.width > _FLAT_OUT_WIDTH
            and time.thread_time() - ticket.worked > 0.95 * delay
        )
        if flat_out or self._delay > min(3 * calm + 0.1, calm + _LONGEST_QUEUE):
            self.width = max(min(self.width, _START), self.width - 1)
        elif self._delay < min(2 * calm + 0.05, calm + _LONGEST_QUEUE / 4):
            # Once it is well past what a small server takes, it can afford to grow faster.
            eager = (
                0.25
                if self._delay > 1.4 * calm + 0.05
                else 2
                if ticket.flying > 3 * _START
                else 1
            )
            widened = self.width + (eager if self._doubling else 1 / self.width)
            self.width = min(
                self._ceiling, widened, max(self.width, 3 * ticket.flying + _START)
            )

    def failed(
        self,
        ticket: Ticket,
        headers: Mapping[str, str],
        *,
        pushed_back: bool,
        pause: float = 0.0,
    ) -> None:
        """`pushed_back` is a rate limit or a time-out. Other failures strike at random, and say less."""
        now = self._landed(ticket, headers)
        self._paused_until = max(self._paused_until, now + pause)
        if not pushed_back:
            self.width = max(
                1.0, self.width * 0.9 if self.width > _START else self.width
            )
        elif (
            ticket.at > self._cut_at
        ):  # calls that left before the last cut bring no news
            self.width, self._cut_at, self._doubling = (
                max(1.0, self.width / 2),
                now,
                False,
            )
