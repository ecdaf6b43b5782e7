"""How fast to ask one model.

All its calls share one pace, so they speed up and slow down together.
"""

import asyncio
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from judgecal.llm.rate_limits import Amounts, RateLimits, needs_of_call

# The width is the number of calls that may be in flight at once.
MOST_AT_ONCE = 512
_FIRST_WIDTH = 4
_SMALL_SERVER_WIDTH = 3 * _FIRST_WIDTH
_WIDTH_THAT_CAN_FILL_A_CPU = 32
_MOST_WIDTH_PER_CALL_IN_FLIGHT = 3
_KEPT_AFTER_FAILURE = 0.9
_KEPT_AFTER_PUSH_BACK = 0.5

_BUSY_SHARE = 0.95  # of a call's time that this thread worked, if it is flat out
_CALM_CALLS = 8  # replies from which the delay of an unloaded server is learnt
_MOST_WEIGHT = 0.3  # of one reply in the recent delay
_RECHECK = 1.0  # seconds after which a call that waits for room looks again


class _Slowdown(NamedTuple):
    """A degree to which replies can be slower than on an unloaded server."""

    factor: float
    slack: float  # seconds
    most_extra: float  # seconds, which keeps slow models far from the time-out

    def threshold(self, calm_delay: float) -> float:
        return min(self.factor * calm_delay + self.slack, calm_delay + self.most_extra)


_GROW_SLOWLY_ABOVE = _Slowdown(factor=1.4, slack=0.05, most_extra=float("inf"))
_GROW_BELOW = _Slowdown(factor=2, slack=0.05, most_extra=15)
_SHRINK_ABOVE = _Slowdown(factor=3, slack=0.1, most_extra=60)

# What each reply adds to the width. A step of 1 doubles it with each round of replies.
_SLOW_STEP = 0.25
_USUAL_STEP = 1
_FAST_STEP = 2


class Ticket(NamedTuple):
    """The state of things when a call went out."""

    sent_at: float
    thread_time: float  # seconds of this thread's own work
    in_flight: int
    used: Amounts


class Pace:
    """Decides when each call to one model may go.

    It starts with a few calls at once and doubles that with each round of replies,
    until replies slow down (a queue is forming) or the server objects. Rate-limit
    headers, where there are any, time each call.
    """

    def __init__(self, ceiling: int | None) -> None:
        self._ceiling = ceiling or MOST_AT_ONCE
        self.width = float(min(_FIRST_WIDTH, self._ceiling))
        self._in_flight = 0
        self._limits = RateLimits()
        self._paused_until = 0.0
        self._was_pushed_back = False
        self._last_cut_at = 0.0
        self._calm_delays: deque[float] = deque(maxlen=_CALM_CALLS)
        self._recent_delay = 0.0
        self._queue = asyncio.Lock()
        self._call_landed = asyncio.Event()

    @property
    def paused(self) -> bool:
        return self._paused_until > time.monotonic()

    async def turn(self, input_tokens: int, output_tokens: int) -> Ticket:
        """Wait until a call of this size may go.

        Each turn must end with `succeeded`, `failed` or `abandoned`.
        """
        needs = needs_of_call(input_tokens=input_tokens, output_tokens=output_tokens)
        async with self._queue:
            while True:
                wait = self._wait_for(needs)
                if wait <= 0:
                    break
                self._call_landed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._call_landed.wait()

        self._limits.take(needs)
        self._in_flight += 1
        return Ticket(
            sent_at=time.monotonic(),
            thread_time=time.thread_time(),
            in_flight=self._in_flight,
            used=dict(self._limits.used),
        )

    def _wait_for(self, needs: Amounts) -> float:
        now = time.monotonic()
        wait = max(self._paused_until - now, self._limits.wait_for(needs, now=now))
        if self._in_flight >= int(self.width):
            return max(wait, _RECHECK)
        return wait

    def succeeded(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        """End a turn that brought a reply, and widen or narrow by how long it took."""
        now = time.monotonic()
        self._land(ticket, headers, now)
        delay = now - ticket.sent_at
        self._learn_delay(ticket, delay)

        calm_delay = sum(self._calm_delays) / len(self._calm_delays)
        is_queueing = self._recent_delay > _SHRINK_ABOVE.threshold(calm_delay)
        if is_queueing or self._is_flat_out(ticket, delay):
            narrowest = min(self.width, _FIRST_WIDTH)
            self.width = max(narrowest, self.width - 1)
        elif self._recent_delay < _GROW_BELOW.threshold(calm_delay):
            self._widen(ticket, calm_delay)

    def failed(
        self,
        ticket: Ticket,
        headers: Mapping[str, str],
        *,
        pushed_back: bool,
        pause: float = 0.0,
    ) -> None:
        """End a turn that failed, and hold back every call for `pause` seconds.

        `pushed_back` is a rate limit or a time-out. Other failures strike at random,
        and say less.
        """
        now = time.monotonic()
        self._land(ticket, headers, now)
        self._paused_until = max(self._paused_until, now + pause)
        if not pushed_back:
            if self.width > _FIRST_WIDTH:
                self.width *= _KEPT_AFTER_FAILURE
            return

        # A call that left before the last cut brings no news.
        if ticket.sent_at > self._last_cut_at:
            self.width = max(1.0, self.width * _KEPT_AFTER_PUSH_BACK)
            self._last_cut_at = now
            self._was_pushed_back = True

    def abandoned(self) -> None:
        """End a turn that tells nothing of how busy the server is."""
        self._in_flight -= 1
        self._call_landed.set()

    def _land(self, ticket: Ticket, headers: Mapping[str, str], now: float) -> None:
        self._in_flight -= 1
        self._call_landed.set()
        self._limits.learn(
            headers, sent_at=ticket.sent_at, used_then=ticket.used, now=now
        )

    def _learn_delay(self, ticket: Ticket, delay: float) -> None:
        # A call with few others beside it shows the calm delay, which can change.
        if len(self._calm_delays) < _CALM_CALLS or ticket.in_flight <= _FIRST_WIDTH:
            self._calm_delays.append(delay)

        if self._recent_delay:
            # A moving average over about one round of replies.
            weight = min(_MOST_WEIGHT, 2 / self.width)
            self._recent_delay += (delay - self._recent_delay) * weight
        else:
            self._recent_delay = delay

    def _is_flat_out(self, ticket: Ticket, delay: float) -> bool:
        """Whether this thread was never idle, so more calls would only queue here."""
        if self.width <= _WIDTH_THAT_CAN_FILL_A_CPU:
            return False
        worked = time.thread_time() - ticket.thread_time
        return worked > _BUSY_SHARE * delay

    def _widen(self, ticket: Ticket, calm_delay: float) -> None:
        if self._was_pushed_back:
            step = 1 / self.width  # one more call with each round of replies
        elif self._recent_delay > _GROW_SLOWLY_ABOVE.threshold(calm_delay):
            step = _SLOW_STEP
        elif ticket.in_flight > _SMALL_SERVER_WIDTH:
            step = _FAST_STEP
        else:
            step = _USUAL_STEP

        # The width does not run far ahead of what has really been tried.
        within_reach = _MOST_WIDTH_PER_CALL_IN_FLIGHT * ticket.in_flight + _FIRST_WIDTH
        widest = min(self._ceiling, max(self.width, within_reach))
        self.width = min(self.width + step, widest)
