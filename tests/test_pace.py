"""The pace against simulated servers, on a simulated clock and never in real time."""

import asyncio
import random
import selectors
import types

import pytest

from judgecal.llm import pace
from judgecal.llm.retries import retry_after


class Clock(selectors.DefaultSelector):
    """An event loop's selector that moves time on where it would have waited."""

    now = 1.0

    def select(self, timeout=None):
        self.now += (timeout or 0) + 1e-6
        return []


class Server:
    def __init__(self, delay, slots=10**6, limits=None, headers=True):
        self.delay, self.slots, self.headers = delay, asyncio.Semaphore(slots), headers
        # By header: a minute's allowance, the seconds of it held, and a call's cost.
        self.limits = limits or {}
        self.levels = {
            name: allowed / 60 * held
            for name, (allowed, held, _) in self.limits.items()
        }
        self.at, self.refused, self.open, self.peak = 1.0, 0, 0, 0

    async def call(self, now):
        for name, (allowed, held, _) in self.limits.items():
            self.levels[name] = min(
                allowed / 60 * held, self.levels[name] + (now - self.at) * allowed / 60
            )
        self.at, admitted = (
            now,
            all(self.levels[name] >= limit[2] for name, limit in self.limits.items()),
        )
        headers = {} if admitted else {"retry-after": "1"}
        for name, (allowed, _, cost) in self.limits.items():
            self.levels[name] -= cost * admitted
            if self.headers:
                headers |= {
                    name.format("limit"): str(allowed),
                    name.format("remaining"): str(int(self.levels[name])),
                }
        self.refused += not admitted
        self.open += 1
        self.peak = max(self.peak, self.open)
        async with self.slots:
            await asyncio.sleep(self.delay() if admitted else 0.001)
        self.open -= 1
        return admitted, headers


@pytest.fixture
def seconds_for(monkeypatch):
    def simulate(server, calls, busy=0):
        clock = Clock()
        loop = asyncio.SelectorEventLoop(clock)
        loop.time = lambda: clock.now
        monkeypatch.setattr(
            pace,
            "time",
            types.SimpleNamespace(
                monotonic=loop.time, thread_time=lambda: clock.now * busy
            ),
        )
        shared = pace.Pace(None)

        async def one():
            while True:
                ticket = await shared.turn(400, 100)
                admitted, headers = await server.call(clock.now)
                if admitted:
                    return shared.succeeded(ticket, headers)
                shared.failed(
                    ticket, headers, pushed_back=True, pause=retry_after(headers)
                )

        async def every():
            await asyncio.gather(*(one() for _ in range(calls)))

        loop.run_until_complete(every())
        loop.close()
        return clock.now - 1

    return simulate


def varied(mean, sigma=0.5, seed=1):
    stream = random.Random(seed)
    return lambda: mean * stream.lognormvariate(-(sigma**2) / 2, sigma)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("mean", [0.5, 10])
def test_it_ramps_up_quickly_when_nothing_objects(seconds_for, mean, seed):
    assert seconds_for(Server(varied(mean, seed=seed)), 3000) < 25 * mean


@pytest.mark.parametrize(
    ("header", "allowed", "cost"),
    [
        ("anthropic-ratelimit-requests-{}", 3000, 1),
        ("x-ratelimit-{}-requests", 3000, 1),
        ("anthropic-ratelimit-input-tokens-{}", 3000 * 400, 400),
        ("anthropic-ratelimit-output-tokens-{}", 3000 * 100, 100),
        ("x-ratelimit-{}-tokens", 3000 * 500, 500),
    ],
)
def test_it_follows_the_rate_limit_headers(seconds_for, header, allowed, cost):
    server = Server(varied(0.1), limits={header: (allowed, 1, cost)})
    assert seconds_for(server, 600) < 12.5
    assert server.refused <= 2


def test_it_keeps_near_a_limit_that_is_not_announced(seconds_for):
    server = Server(varied(0.1), limits={"hidden": (3000, 1, 1)}, headers=False)
    assert seconds_for(server, 600) < 17
    assert server.refused < 40


@pytest.mark.parametrize("slots", [1, 4])
def test_a_slow_server_is_kept_busy_but_not_flooded(seconds_for, slots):
    server = Server(varied(10, 0.2), slots)
    assert seconds_for(server, 400) < 1.05 * 400 * 10 / slots
    assert server.peak <= 24


def test_it_recovers_when_the_calls_themselves_get_longer(seconds_for):
    delays = iter([0.5] * 200 + [5.0] * 3000)
    assert seconds_for(Server(lambda: next(delays)), 3200) < 150


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def test_it_does_not_widen_while_this_computer_is_the_limit(seconds_for):
    server = Server(varied(0.1))
    seconds_for(server, 1000, busy=1)
    assert 16 < server.peak < 40
