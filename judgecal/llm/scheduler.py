"""Makes calls: many at once, at the pace each model allows, retrying what may pass."""

import asyncio
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from judgecal.core.calls import Call, Json
from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.text import count
from judgecal.llm import holdout
from judgecal.llm.budget import Budget
from judgecal.llm.client import Client
from judgecal.llm.failures import Failure
from judgecal.llm.order import Order
from judgecal.llm.pace import Pace, Ticket
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.retries import ATTEMPTS, LONGEST_PAUSE, backoff, retry_after
from judgecal.store.cassette import UNREADABLE, Cassette, interaction

_SILENT_ITEMS = (
    4  # given up on, with no reply to any call meanwhile, that show an outage
)
_OPEN_FILES = 4096
_LONG_PAUSE = 10  # seconds, above which the user is told


def _most_connections() -> int:
    """Each call holds a socket, and macOS allows a program only 256 open files unless it asks for more."""
    if sys.platform == "win32":
        return _OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return (
        allowed // 2
    )  # the rest is for files, and for connections that are idle or closing


def _in_turn(calls: Sequence[Call], ceiling: int) -> list[Call]:
    """Trial by trial, so that an outage shows soon; one at a time, a server can reuse the last prompt.

    The holdout goes last, so that an error which every call would meet can be quoted.
    """
    if ceiling == 1:
        return sorted(calls, key=lambda call: call.question.holdout)
    return sorted(calls, key=lambda call: (call.trial, call.question.holdout))


class _Lane:
    """The calls to one model."""

    def __init__(self, client: Client, ceiling: int | None) -> None:
        self.client, self.pace = client, Pace(ceiling)
        self.open = self.replies = 0
        self.silent: set[str] = set()  # items given up on since the last reply
        self.reached = False


class Scheduler:
    def __init__(
        self,
        order: Order,
        cassette: Cassette,
        budget: Budget,
        console: Console,
        on_reply: Callable[[], None],
    ) -> None:
        self._order, self._cassette, self._budget = order, cassette, budget
        self._console, self._on_reply = console, on_reply
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_flight: set[object] = set()
        self._done, self._turn = asyncio.Event(), asyncio.Lock()
        self._stop: BaseException | None = None
        self._lost: dict[Call, Failure] = {}

    async def run(self, calls: Sequence[Call], ceiling: int | None) -> None:
        by_model = defaultdict(list)
        for call in calls:
            model = call.question.asker.model
            by_model[model.api, model.server, model.name].append(call)
        # Every client is made first, so that a missing package or key is found before anything is spent.
        lanes = {
            _Lane(Client(own[0].question.asker), ceiling): own
            for own in by_model.values()
        }
        most = min(ceiling or len(calls), _most_connections())
        await asyncio.gather(
            *(self._feed(lane, own, most) for lane, own in lanes.items())
        )
        if self._stop:
            raise self._stop
        if self._lost:
            items = holdout.items_of(self._lost, most=5, with_places=True)
            failure = self._lost[holdout.example_among(list(self._lost))]
            raise Unfinished(
                f"{count(len(self._lost), 'call')} (for {items}) did not get through."
                f" {failure}"
            )

    def _halt(self, reason: BaseException) -> None:
        """Start nothing more. Calls in flight are paid for, so they are left to land."""
        self._stop = self._stop or reason
        for task in self._tasks - self._in_flight:
            task.cancel()

    async def _until(self, ready: Callable[..., bool], *arguments: float) -> None:
        while not ready(*arguments):
            self._done.clear()
            await self._done.wait()

    async def _feed(self, lane: _Lane, calls: Sequence[Call], ceiling: int) -> None:
        def has_room(at_worst: float) -> bool:
            return not self._tasks or (
                len(self._tasks) < ceiling and self._budget.covers(at_worst)
            )

        async with lane.client:
            for call in _in_turn(calls, ceiling):
                likely = self._order.likely(call)
                at_worst = self._order.at_worst(call)
                await self._until(lambda: lane.open < int(lane.pace.width))
                async with (
                    self._turn
                ):  # the models take turns at the ceiling and the budget
                    await self._until(has_room, at_worst)
                if not self._budget.covers(at_worst) and not self._budget.likely_covers(
                    likely
                ):
                    self._halt(self._budget.exhausted())
                if self._stop:
                    break
                self._start(lane, call, at_worst)
            await self._until(lambda: not lane.open)

    def _start(self, lane: _Lane, call: Call, at_worst: float) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self._budget.held -= at_worst
            lane.open -= 1
            if not task.cancelled() and (error := task.exception()):
                self._halt(error)
            self._done.set()

        task = asyncio.create_task(self._ask(lane, call))
        task.add_done_callback(finished)
        self._tasks.add(task)
        self._budget.held += at_worst
        lane.open += 1

    async def _send(self, lane: _Lane, call: Call, asked: Json) -> Mapping[str, str]:
        """One attempt. The reply is on disk when this returns."""
        asker = call.question.asker
        self._in_flight.add(asyncio.current_task())
        try:
            text, headers = await lane.client.send(
                asker,
                body=asked["request"]["body"].encode(),
                key=call.key,
                holdout=call.question.holdout,
            )
        finally:
            self._in_flight.discard(asyncio.current_task())
        try:
            reply = PROVIDERS[asker.model.api].reply(body := json.loads(text))
        except UNREADABLE:
            problem = (
                f"{lane.client.where} answered, but not as the {asker.model.api} API"
                " does."
            )
            if lane.replies:  # some gateways report a passing failure as a success
                raise Failure("busy", problem) from None
            raise Failure(
                "fatal",
                f"{asker.place_of('server')}: {problem} Check 'server' and 'api'.",
            ) from None
        self._cassette.add(asked, body)
        self._budget.pay(asker.model, reply, self._order.expected(call))
        lane.replies, lane.reached, lane.silent = lane.replies + 1, True, set()
        self._on_reply()
        return headers

    def _slow_down(
        self, lane: _Lane, ticket: Ticket, failure: Failure, failures: int
    ) -> float:
        """Stop on what cannot pass. Otherwise tell the pace, and return this call's own further wait."""
        if failure.kind in ("fatal", "not found") or (
            failure.kind == "no server" and not lane.reached
        ):
            raise Unfinished(str(failure))
        lane.reached, pause = True, retry_after(failure.headers)
        if pause is None and failure.kind == "rate limit":
            pause = 4 * backoff(failures)
        elif pause and pause > LONGEST_PAUSE:
            raise Unfinished(
                f"The service asks for a wait of {pause / 60:.0f} minutes. {failure}"
            )
        elif pause and pause > _LONG_PAUSE and not lane.pace.paused:
            self._console.say(
                f"{lane.client.where} asks for a wait of {pause:.0f} seconds. Waiting."
            )
        lane.pace.failed(
            ticket,
            failure.headers,
            pushed_back=failure.kind in ("rate limit", "time-out"),
            pause=pause or 0.0,
        )
        return 0.0 if pause else backoff(failures)

    async def _ask(self, lane: _Lane, call: Call) -> None:
        expected, asked = (
            self._order.expected(call),
            interaction(call, self._order.body(call)),
        )
        failures, replies_seen = 0, lane.replies
        while not self._stop:
            ticket = await lane.pace.turn(expected.input_tokens, expected.output_tokens)
            try:
                return lane.pace.succeeded(ticket, await self._send(lane, call, asked))
            except Failure as failure:
                if failure.kind == "fatal" and call.question.holdout:
                    raise Unfinished(
                        f"{failure} The call was for"
                        f" {holdout.items_of([call], most=1, with_places=True)}."
                    ) from None
                if failure.kind == "rate limit" and lane.replies > replies_seen:
                    replies_seen = (
                        lane.replies
                    )  # no fault of this call, so long as others get through
                else:
                    failures += {"this item": ATTEMPTS, "time-out": 3}.get(
                        failure.kind, 1
                    )
                wait = self._slow_down(lane, ticket, failure, failures)
                if failures >= ATTEMPTS:
                    return self._give_up(
                        lane, call, failure, silent=lane.replies == replies_seen
                    )
            await asyncio.sleep(0 if self._stop else wait)
        return None

    def _give_up(
        self, lane: _Lane, call: Call, failure: Failure, *, silent: bool
    ) -> None:
        """One bad item does not stop the others. A service that answers nothing does."""
        self._lost[call] = failure
        if silent and failure.kind != "this item":
            lane.silent.add(call.question.item)
        if len(lane.silent) >= _SILENT_ITEMS:
            raise Unfinished(f"{failure} Try again later.")
