"""A loopback stand-in for the Messages API that is quick enough to time a client against.

Its replies are scripted: an answer that holds `[say:fail]` fails, and any other passes.
"""

import argparse
import asyncio
import json
import random
import time
from collections import Counter

from aiohttp import web


class StandIn:
    def __init__(
        self, delay: float, rate: float, overloaded: float, dropped: float
    ) -> None:
        self.delay, self.rate, self.overloaded, self.dropped = (
            delay,
            rate,
            overloaded,
            dropped,
        )
        self.random = random.Random(1)
        self.counts: Counter[str] = Counter()
        self.allowance, self.refilled = rate, time.monotonic()
        self.first = self.last = 0.0

    def admit(self) -> tuple[bool, dict[str, str]]:
        """A token bucket that holds one second's requests."""
        if not self.rate:
            return True, {}
        now = time.monotonic()
        self.allowance, self.refilled = (
            min(self.rate, self.allowance + (now - self.refilled) * self.rate),
            now,
        )
        admitted = self.allowance >= 1
        self.allowance -= admitted
        return admitted, {
            "anthropic-ratelimit-requests-limit": f"{60 * self.rate:.0f}",
            "anthropic-ratelimit-requests-remaining": str(int(self.allowance)),
        }

    async def answer(self, request: web.Request) -> web.Response:
        body = await request.read()
        self.first = self.first or time.monotonic()
        admitted, headers = self.admit()
        luck = self.random.random()
        if not admitted or luck < self.overloaded:
            status = 529 if admitted else 429
            self.counts[str(status)] += 1
            return web.json_response(
                {},
                status=status,
                headers=headers | ({} if admitted else {"retry-after": "1"}),
            )
        if luck < self.overloaded + self.dropped and request.transport:
            self.counts["dropped"] += 1
            request.transport.abort()
            return web.Response()
        await asyncio.sleep(self.delay * self.random.lognormvariate(-0.125, 0.5))
        self.counts["answered"] += 1
        self.last = time.monotonic()
        text = json.dumps(
            {
                "explanation": "Scripted.",
                "verdict": "fail" if b"[say:fail]" in body else "pass",
            }
        )
        usage = {"input_tokens": len(body) // 4, "output_tokens": 30}
        reply = {
            "model": "scripted",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": usage,
        }
        return web.json_response(reply, headers=headers)

    async def report(self, _: web.Request) -> web.Response:
        return web.json_response(
            {**self.counts, "first_to_last": round(self.last - self.first, 2)}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    for name in ("delay", "rate", "overloaded", "dropped"):
        parser.add_argument(f"--{name}", type=float, default=0.0)
    options = vars(parser.parse_args())
    port, server, app = options.pop("port"), StandIn(**options), web.Application()
    app.add_routes(
        [web.post("/v1/messages", server.answer), web.get("/counts", server.report)]
    )
    web.run_app(
        app,
        host="127.0.0.1",
        port=port,
        backlog=1024,
        access_log=None,
        print=lambda _: print("up", flush=True),
    )


if __name__ == "__main__":
    main()
