"""Running judgecal's work beside the caller's own threads and event loops."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from judgecal.workflows.job import Job

T = TypeVar("T")


async def in_a_thread(work: Callable[[Job], T], job: Job) -> T:
    """Await the work on a job without holding up the event loop.

    Cancelling starts no further call. Those in flight are paid for, so it waits until
    they have been recorded.
    """
    cancelled = threading.Event()
    job = job._replace(
        project=job.project.absolute(),
        options=job.options._replace(cancelled=cancelled),
    )
    outcome = asyncio.ensure_future(asyncio.to_thread(work, job))
    try:
        return await asyncio.shield(outcome)
    except asyncio.CancelledError:
        cancelled.set()
        with suppress(Exception):
            await outcome
        raise


class BackgroundLoop:
    """An event loop in a thread of its own, to which any thread can hand work."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._unfinished: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._run, name="judgecal", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        outcome = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._unfinished.add(outcome)
        outcome.add_done_callback(self._unfinished.discard)
        return outcome

    async def _after_the_rest(self, last_work: Coroutine[Any, Any, None]) -> None:
        outcomes = map(asyncio.wrap_future, self._unfinished.copy())
        await asyncio.gather(*outcomes, return_exceptions=True)
        await last_work

    def stop_after(self, last_work: Coroutine[Any, Any, None]) -> None:
        """Finish what was submitted, do one last thing, and end the thread."""
        ending = self._after_the_rest(last_work)
        finished = asyncio.run_coroutine_threadsafe(ending, self._loop)
        finished.add_done_callback(
            lambda _: self._loop.call_soon_threadsafe(self._loop.stop)
        )
        if threading.current_thread() is not self._thread:
            self._thread.join()
