"""Makes calls: many at once, within the budget, at the pace that each model allows."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from judgecal.core.calls import Call
from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.core.text import count
from judgecal.llm import holdout
from judgecal.llm.budget import Budget
from judgecal.llm.delivery import Delivery, Recorder
from judgecal.llm.failures import Failure
from judgecal.llm.lane import Lane
from judgecal.llm.open_files import most_connections
from judgecal.llm.priced_calls import PricedCalls


class Scheduler:
    """Decides when a call may start. Any number of dispatches can share one.

    It keeps each model's connections and pace until it is closed.
    """

    def __init__(
        self,
        *,
        budget: Budget,
        console: Console,
        concurrency: int | None,
        record: Recorder,
    ) -> None:
        self.budget = budget
        self.record = record
        self.most_at_once = most_connections()
        if concurrency:
            self.most_at_once = min(self.most_at_once, concurrency)
        self._console = console
        self._concurrency = concurrency
        self._lanes: dict[tuple[str, str | None, str], Lane] = {}
        self._open_calls = 0
        self._call_ended = asyncio.Event()
        self._queue = asyncio.Lock()  # models take turns at the ceiling and the budget

    async def close(self) -> None:
        while self._lanes:
            _, lane = self._lanes.popitem()
            await lane.close()

    def lane_for(self, model: Model) -> Lane:
        key = (model.api, model.server, model.name)
        if key not in self._lanes:
            self._lanes[key] = Lane(model, self._console, self._concurrency)
        return self._lanes[key]

    async def admit(self, lane: Lane, *, likely: float, at_worst: float) -> None:
        """Wait until a call that costs this much may start, and count it as open.

        Raises `Unfinished` if the budget has run out.
        """
        async with lane.queue:
            while not lane.has_room():
                await self._next_ending()
            async with self._queue:
                while not self._has_room(at_worst):
                    await self._next_ending()

        if not self.budget.covers(at_worst) and not self.budget.likely_covers(likely):
            raise self.budget.exhausted()
        self._open_calls += 1
        lane.open_calls += 1
        self.budget.held += at_worst

    def release(self, lane: Lane, *, at_worst: float) -> None:
        """Count an admitted call as ended."""
        self._open_calls -= 1
        lane.open_calls -= 1
        self.budget.held -= at_worst
        self._call_ended.set()

    def _has_room(self, at_worst: float) -> bool:
        if not self._open_calls:
            return True  # waiting would free nothing
        return self._open_calls < self.most_at_once and self.budget.covers(at_worst)

    async def _next_ending(self) -> None:
        self._call_ended.clear()
        await self._call_ended.wait()


class Dispatch:
    """The making of some direct calls, which start as soon as it is created.

    An error that would stop them all halts this dispatch, and no other.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        priced: PricedCalls,
        *,
        on_reply: Callable[[], None] = lambda: None,
    ) -> None:
        self._scheduler = scheduler
        self._priced = priced
        self._on_reply = on_reply
        self._halted_by: BaseException | None = None
        self._lost: dict[Call, Failure] = {}
        self._feeders: list[asyncio.Task[None]] = []
        self._deliveries: dict[asyncio.Task[None], Delivery] = {}

        # Every client is made first, so a missing package or key costs nothing.
        calls_by_lane = defaultdict(list)
        for call in priced.direct_calls():
            calls_by_lane[scheduler.lane_for(call.question.asker.model)].append(call)
        for lane, calls in calls_by_lane.items():
            self._feeders.append(asyncio.create_task(self._feed(lane, calls)))

    async def finish(self) -> None:
        """Wait for the calls to end, and raise unless all have their replies.

        Cancelling this drops even the calls in flight. `halt` lets them land.
        """
        try:
            await self._until_ended()
        except asyncio.CancelledError:
            for task in [*self._feeders, *self._deliveries]:
                task.cancel()
            await self._until_ended()
            raise
        if self._halted_by is not None:
            raise self._halted_by
        if self._lost:
            raise self._did_not_get_through()

    def halt(self, reason: BaseException) -> None:
        """Start nothing more. Calls in flight are paid for, so they may land."""
        if self._halted_by is not None:
            return
        self._halted_by = reason
        for feeder in self._feeders:
            feeder.cancel()
        for task, delivery in self._deliveries.items():
            delivery.halted = True
            if not delivery.in_flight:
                task.cancel()

    async def _until_ended(self) -> None:
        await asyncio.wait(self._feeders)
        if self._deliveries:
            await asyncio.wait(list(self._deliveries))

    def _in_turn(self, calls: Sequence[Call]) -> list[Call]:
        """The calls in the order that they should start.

        The holdout goes last, so that an error which every call meets can be quoted.
        """
        if self._scheduler.most_at_once == 1:
            # An item's trials stay together, so the server can reuse the last prompt.
            return sorted(calls, key=lambda call: call.question.holdout)
        # Trial by trial, an outage shows soon.
        return sorted(calls, key=lambda call: (call.trial, call.question.holdout))

    async def _feed(self, lane: Lane, calls: Sequence[Call]) -> None:
        """Start one model's calls, each when there is room for it."""
        try:
            for call in self._in_turn(calls):
                await self._start(lane, call)
        except Exception as error:
            self.halt(error)

    async def _start(self, lane: Lane, call: Call) -> None:
        scheduler = self._scheduler
        delivery = Delivery(
            call,
            priced=self._priced,
            lane=lane,
            budget=scheduler.budget,
            record=scheduler.record,
        )
        at_worst = self._priced.at_worst(call)
        await scheduler.admit(lane, likely=self._priced.likely(call), at_worst=at_worst)
        task = asyncio.create_task(self._deliver(delivery))
        self._deliveries[task] = delivery
        # A callback, since a task that is cancelled before it starts runs no code.
        task.add_done_callback(partial(self._ended, lane, at_worst))

    async def _deliver(self, delivery: Delivery) -> None:
        try:
            await delivery.run()
        except Failure as failure:
            self._lost[delivery.call] = failure
        except Exception as error:
            self.halt(error)
        if delivery.recorded:
            self._report_reply()

    def _report_reply(self) -> None:
        try:
            self._on_reply()
        except BaseException as error:  # such as the job being cancelled
            self.halt(error)

    def _ended(self, lane: Lane, at_worst: float, task: asyncio.Task[None]) -> None:
        del self._deliveries[task]
        self._scheduler.release(lane, at_worst=at_worst)

    def _did_not_get_through(self) -> Unfinished:
        calls = list(self._lost)
        items = holdout.items_of(calls, most=5, with_places=True)
        failure = self._lost[holdout.example_among(calls)]
        return Unfinished(
            f"{count(len(calls), 'call')} (for {items}) did not get through. {failure}"
        )
