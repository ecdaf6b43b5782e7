"""Makes calls: many at once, at the pace each model allows, retrying what may pass."""

import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from judgecal.errors import Unfinished
from judgecal.judging.calls import Call, Json
from judgecal.judging.cassette import UNREADABLE, Cassette, interaction
from judgecal.judging.client import Client, Failure
from judgecal.judging.order import Budget, Order
from judgecal.judging.pace import Pace, retry_after
from judgecal.judging.prices import cost
from judgecal.judging.providers import PROVIDERS
from judgecal.text import count, listing

ATTEMPTS = 8
FIRST_WAIT = 0.25  # seconds; it doubles up to 16 times this
_LONGEST_PAUSE = 300
_SILENT_CALLS = 4  # calls given up, with no reply to any call meanwhile, that show an outage


def backoff(failures: int) -> float:
    return FIRST_WAIT * min(16, 1 << failures - 1) * random.uniform(0.75, 1.0)


class _Lane:
    """The calls to one model."""

    def __init__(self, client: Client, ceiling: int | None) -> None:
        self.client, self.pace = client, Pace(ceiling)
        self.open = self.replies = self.silent = 0
        self.reached = False


class Scheduler:
    def __init__(
        self,
        order: Order,
        cassette: Cassette,
        budget: Budget,
        ceiling: int | None,
        on_reply: Callable[[], None],
    ) -> None:
        self._order, self._cassette, self._budget, self._ceiling = order, cassette, budget, ceiling
        self._on_reply = on_reply
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_flight: set[object] = set()
        self._done = asyncio.Event()
        self._stop: BaseException | None = None
        self._lost: list[tuple[Call, Failure]] = []

    async def run(self, calls: Sequence[Call]) -> None:
        lanes = defaultdict(list)
        for call in calls:
            model = call.question.judge.model
            lanes[model.api, model.server, model.name].append(call)
        # Every client is made first, so that a missing package or key is found before anything is spent.
        clients = [Client(calls[0].question.judge) for calls in lanes.values()]
        await asyncio.gather(*map(self._feed, clients, lanes.values()))
        if self._stop:
            raise self._stop
        if self._lost:
            items = listing(dict.fromkeys(call.question.item for call, _ in self._lost), most=5)
            raise Unfinished(
                f"{count(len(self._lost), 'call')} (for {items}) did not get through. {self._lost[0][1]}"
            )

    def _halt(self, reason: BaseException) -> None:
        """Start nothing more. Calls in flight are paid for, so they are left to land."""
        self._stop = self._stop or reason
        for task in self._tasks - self._in_flight - {asyncio.current_task()}:
            task.cancel()

    async def _until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._done.clear()
            await self._done.wait()

    async def _feed(self, client: Client, calls: Sequence[Call]) -> None:
        lane = _Lane(client, self._ceiling)
        async with client:
            for call in calls:
                await self._until(lambda: lane.open < int(lane.pace.width) and self._has_room())
                likely = self._order.likely(call) or 0.0
                if not self._budget.hold(likely):
                    await self._until(lambda: not self._tasks)
                    if not self._budget.hold(likely):
                        self._halt(self._budget.exhausted())
                if self._stop:
                    break
                self._start(lane, call, likely)
            await self._until(lambda: not lane.open)

    def _has_room(self) -> bool:
        return self._ceiling is None or len(self._tasks) < self._ceiling

    def _start(self, lane: _Lane, call: Call, likely: float) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self._budget.held -= likely
            lane.open -= 1
            if not task.cancelled() and (error := task.exception()):
                self._halt(error)
            self._done.set()

        task = asyncio.create_task(self._ask(lane, call, likely))
        task.add_done_callback(finished)
        self._tasks.add(task)
        lane.open += 1

    async def _ask(self, lane: _Lane, call: Call, likely: float) -> None:
        judge, expected = call.question.judge, self._order.expected(call)
        asked = interaction(call, self._order.body(call))
        failures, replies_at_first = 0, lane.replies
        while not self._stop:
            ticket = await lane.pace.turn(expected.input_tokens, expected.output_tokens)
            self._in_flight.add(asyncio.current_task())
            try:
                text, headers = await lane.client.send(
                    judge, body=asked["request"]["body"].encode(), key=call.key
                )
            except Failure as failure:
                kind, pause = failure.kind, retry_after(failure.headers)
                if kind in ("fatal", "not found") or (kind == "no server" and not lane.reached):
                    raise Unfinished(str(failure)) from None
                if pause and pause > _LONGEST_PAUSE:
                    raise Unfinished(
                        f"The service asks for a wait of {pause / 60:.0f} minutes. {failure}"
                    ) from None
                # A rate limit is no fault of this call, so long as others are getting through.
                excused = kind == "rate limit" and lane.replies > replies_at_first
                failures += {"too long": ATTEMPTS, "time-out": 3}.get(kind, not excused)
                if pause is None and kind == "rate limit":
                    pause = 4 * backoff(max(1, failures))
                pushed_back = kind in ("rate limit", "time-out")
                lane.pace.failed(ticket, failure.headers, pushed_back=pushed_back, pause=pause or 0.0)
                lane.reached = True
                replies_at_first = lane.replies if excused else replies_at_first
                if failures >= ATTEMPTS:
                    self._give_up(
                        lane, call, failure, dead=lane.replies == replies_at_first and kind != "too long"
                    )
                    return
            else:
                lane.pace.succeeded(ticket, headers)
                self._record(lane, call, asked, text, likely)
                return
            finally:
                self._in_flight.discard(asyncio.current_task())
            if not self._stop and not pause:
                await asyncio.sleep(backoff(max(1, failures)))

    def _give_up(self, lane: _Lane, call: Call, failure: Failure, *, dead: bool) -> None:
        """One bad item does not stop the others. A service that answers nothing does."""
        self._lost.append((call, failure))
        lane.silent = lane.silent + 1 if dead else 0
        if lane.silent >= _SILENT_CALLS:
            raise Unfinished(f"{failure} Try again later.")

    def _record(self, lane: _Lane, call: Call, asked: Json, text: str, likely: float) -> None:
        model = call.question.judge.model
        try:
            body = json.loads(text)
            reply = PROVIDERS[model.api].reply(body)
        except UNREADABLE:
            raise Unfinished(
                f"{call.question.judge.place('server')}: {lane.client.where} answered, but not as the "
                f"{model.api} API does. Check 'server' and 'api'."
            ) from None
        self._cassette.add(asked, body)
        self._budget.pay(cost(model, reply), likely)
        lane.replies, lane.reached, lane.silent = lane.replies + 1, True, 0
        self._on_reply()
