"""A loopback stand-in for the Messages API, quick enough to time a client against.

Its replies are scripted: an answer that holds `[say:fail]` fails, and any other passes.
"""

import argparse
import asyncio
import json
import random
import time
from collections import Counter

from aiohttp import web

RATE_LIMITED = 429
OVERLOADED = 529
BYTES_PER_TOKEN = 4

# Delays are lognormal, with a mean of --delay.
DELAY_SIGMA = 0.5
DELAY_MU = -(DELAY_SIGMA**2) / 2


class RateLimit:
    """A token bucket that holds one second's requests. A rate of 0 is no limit."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self.allowance = per_second
        self.refilled_at = time.monotonic()

    def admit(self) -> bool:
        if not self.per_second:
            return True
        now = time.monotonic()
        refill = (now - self.refilled_at) * self.per_second
        self.allowance = min(self.per_second, self.allowance + refill)
        self.refilled_at = now
        if self.allowance < 1:
            return False
        self.allowance -= 1
        return True

    def headers(self) -> dict[str, str]:
        if not self.per_second:
            return {}
        per_minute = 60 * self.per_second
        return {
            "anthropic-ratelimit-requests-limit": f"{per_minute:.0f}",
            "anthropic-ratelimit-requests-remaining": str(int(self.allowance)),
        }


class StandIn:
    """Answers requests, fails the given shares of them, and counts each outcome."""

    def __init__(
        self, *, delay: float, rate: float, overloaded: float, dropped: float
    ) -> None:
        self.delay = delay
        self.rate_limit = RateLimit(rate)
        self.overloaded_share = overloaded
        self.dropped_share = dropped
        self.random = random.Random(1)
        self.counts: Counter[str] = Counter()
        self.first_request_at = 0.0
        self.last_answer_at = 0.0

    async def answer(self, request: web.Request) -> web.Response:
        body = await request.read()
        if not self.first_request_at:
            self.first_request_at = time.monotonic()
        admitted = self.rate_limit.admit()
        headers = self.rate_limit.headers()
        draw = self.random.random()

        if not admitted:
            return self.refuse(RATE_LIMITED, headers | {"retry-after": "1"})
        if draw < self.overloaded_share:
            return self.refuse(OVERLOADED, headers)
        if draw < self.overloaded_share + self.dropped_share and request.transport:
            self.counts["dropped"] += 1
            request.transport.abort()
            return web.Response()

        delay = self.delay * self.random.lognormvariate(DELAY_MU, DELAY_SIGMA)
        await asyncio.sleep(delay)
        self.counts["answered"] += 1
        self.last_answer_at = time.monotonic()
        return web.json_response(scripted_reply(body), headers=headers)

    def refuse(self, status: int, headers: dict[str, str]) -> web.Response:
        self.counts[str(status)] += 1
        return web.json_response({}, status=status, headers=headers)

    async def report(self, _: web.Request) -> web.Response:
        seconds = round(self.last_answer_at - self.first_request_at, 2)
        return web.json_response({**self.counts, "first_to_last": seconds})


def scripted_reply(body: bytes) -> dict[str, object]:
    verdict = "fail" if b"[say:fail]" in body else "pass"
    text = json.dumps({"explanation": "Scripted.", "verdict": verdict})
    return {
        "model": "scripted",
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": len(body) // BYTES_PER_TOKEN, "output_tokens": 30},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    for flag in ("--delay", "--rate", "--overloaded", "--dropped"):
        parser.add_argument(flag, type=float, default=0.0)
    options = parser.parse_args()

    stand_in = StandIn(
        delay=options.delay,
        rate=options.rate,
        overloaded=options.overloaded,
        dropped=options.dropped,
    )
    app = web.Application()
    app.router.add_post("/v1/messages", stand_in.answer)
    app.router.add_get("/counts", stand_in.report)
    web.run_app(
        app,
        host="127.0.0.1",
        port=options.port,
        backlog=1024,
        access_log=None,
        print=lambda _: print("up", flush=True),  # speed.py waits for this line
    )


if __name__ == "__main__":
    main()
