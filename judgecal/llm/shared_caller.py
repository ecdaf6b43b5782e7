"""Replays and makes calls for a long-lived grader, which many tasks use at once."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from judgecal.core.calls import Call, Json
from judgecal.core.console import Console
from judgecal.core.items import Item
from judgecal.core.paths import real
from judgecal.files import outputs
from judgecal.llm.approval import Approval
from judgecal.llm.cassette_lock import lock_path
from judgecal.llm.changes import NotRecorded, why_missing
from judgecal.llm.estimate import price_missing
from judgecal.llm.options import Options
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.llm.scheduler import Dispatch, Scheduler

_FIRST_LOCK_WAIT = 0.001  # seconds; it doubles
_LONGEST_LOCK_WAIT = 0.1


class _UnderWay(NamedTuple):
    """The calls that one fetch is making, and the task that ends when they have."""

    dispatch: "Dispatch"
    task: asyncio.Task[None]


class _SharedRecorder:
    """Adds replies to a cassette that other processes add to as well."""

    def __init__(self, cassette: Cassette, lock_file: Path) -> None:
        from filelock import FileLock

        local = lock_file.parent
        # Taking a lock can empty its file.
        outputs.check_replaceable([outputs.Output(lock_file, outputs.is_lock)])
        outputs.keep_out_of_git(local, [lock_file.name])
        folder = cassette.path.parent
        if real(folder).is_relative_to(real(local)):
            outputs.keep_out_of_git(folder, [cassette.path.name])
        else:
            folder.mkdir(parents=True, exist_ok=True)

        self._cassette = cassette
        self._lock = FileLock(lock_file)

    async def add(self, interaction: Json, body: Json) -> None:
        await self._take_lock()
        try:
            self._cassette.refresh_if_resized()
            # Another process may have made the same call meanwhile. The first counts.
            if interaction["key"] not in self._cassette:
                self._cassette.add(interaction, body)
        finally:
            self._lock.release()

    async def _take_lock(self) -> None:
        """Wait without blocking the event loop, as a command can hold it for long."""
        from filelock import Timeout

        wait = _FIRST_LOCK_WAIT
        while True:
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_LOCK_WAIT)
            else:
                return


class SharedCaller:
    """Sees to it that calls have replies in the cassette at `path`.

    Unlike `Caller`, it keeps its connections and pace from one fetch to the next, lets
    fetches overlap, announces no price and sends no batches. Use it on one event loop.
    Until a live call is due, it writes nothing and imports no SDK.
    """

    def __init__(
        self,
        project: Project,
        path: Path,
        *,
        options: Options,
        console: Console,
        items: Sequence[Item],
        outside_files: list[Path],
    ) -> None:
        self._approval = Approval(
            project, options=options, console=console, outside_files=outside_files
        )
        self.budget = self._approval.budget
        self._options = options
        self._console = console
        self._items = items

        # The working directory may change during a long life.
        self._cassette = Cassette(path.absolute())
        self._lock_file = lock_path(project, self._cassette.path)
        fresh_round = self._cassette.next_round() if options.fresh else None
        self.replay = Replay(self._cassette, fresh_round=fresh_round)

        self._scheduler: Scheduler | None = None
        self._under_way: dict[str, _UnderWay] = {}  # by key
        self._unpriced_under_way: set[str] = set()  # keys not yet paid for

    async def fetch(self, calls: Sequence[Call]) -> None:
        """See to it that every call has a reply in the cassette.

        A call that another fetch is making is waited for, and made here only if that
        fetch fails. If this is cancelled, calls in flight still land and are recorded.
        """
        while missing := self._missing(calls):
            if self._options.offline:
                raise NotRecorded(why_missing(missing, self._cassette, self._items))
            unclaimed = [call for call in missing if call.key not in self._under_way]
            if unclaimed:
                await self._ask(unclaimed)
            else:
                await asyncio.wait({self._under_way[call.key].task for call in missing})

    async def close(self) -> None:
        """Wait for the calls under way, then close the connections and the cassette."""
        while self._under_way:
            await asyncio.wait({entry.task for entry in self._under_way.values()})
        scheduler = self._scheduler
        self._scheduler = None
        if scheduler is not None:
            await scheduler.close()
        self.replay.close()

    def _missing(self, calls: Sequence[Call]) -> list[Call]:
        """The calls that have no reply, not even from another process."""
        self._cassette.refresh_if_resized()
        return self.replay.missing(calls)

    async def _ask(self, calls: Sequence[Call]) -> None:
        from judgecal.llm.scheduler import Dispatch

        # A reply that could not be recorded would be paid for and lost.
        outputs.check_writable(self._cassette.path)
        outputs.check_writable(self._lock_file)
        priced = price_missing(self.replay, calls, batch=False)
        self._approval.require(priced, unpriced_under_way=len(self._unpriced_under_way))
        if self._scheduler is None:
            self._scheduler = self._make_scheduler()

        dispatch = Dispatch(self._scheduler, priced)
        # In a task of its own, the dispatch outlives a fetch that is cancelled.
        task = asyncio.create_task(dispatch.finish())
        self._claim(priced, _UnderWay(dispatch, task))
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as cancellation:
            dispatch.halt(cancellation)
            raise
        task.result()

    def _make_scheduler(self) -> "Scheduler":
        from judgecal.llm.scheduler import Scheduler

        recorder = _SharedRecorder(self._cassette, self._lock_file)
        return Scheduler(
            budget=self.budget,
            console=self._console,
            concurrency=self._options.concurrency,
            record=partial(self._record, recorder),
        )

    async def _record(
        self, recorder: _SharedRecorder, interaction: Json, body: Json
    ) -> None:
        key = interaction["key"]
        try:
            await recorder.add(interaction, body)
        except Exception as error:
            # Halting, unlike raising, lets the budget count the reply. Otherwise a
            # cassette that cannot be written would let fetches spend without end.
            self._under_way[key].dispatch.halt(error)
        self._unpriced_under_way.discard(key)

    def _claim(self, priced: PricedCalls, under_way: _UnderWay) -> None:
        """Count the calls as under way until the task ends."""
        for call in priced.calls:
            self._under_way[call.key] = under_way
        self._unpriced_under_way.update(call.key for call in priced.unpriced)
        under_way.task.add_done_callback(partial(self._unclaim, priced))

    def _unclaim(self, priced: PricedCalls, task: asyncio.Task[None]) -> None:
        for call in priced.calls:
            del self._under_way[call.key]
            self._unpriced_under_way.discard(call.key)
        if not task.cancelled():
            task.exception()  # or asyncio would log it, if the fetch was cancelled
