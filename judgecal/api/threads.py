"""Running judgecal's work beside the caller's own threads and event loops."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from judgecal.core.console import Console
from judgecal.core.errors import Unfinished

T = TypeVar("T")


class _Cancellable:
    """A console that stops its job, at the next reply, once it is cancelled."""

    def __init__(self, console: Console) -> None:
        self.cancelled = threading.Event()
        self._console = console

    def say(self, text: str) -> None:
        self._console.say(text)

    def confirm(self, question: str) -> bool:
        return self._console.confirm(question)

    def progress(self, done: int, total: int) -> None:
        self._console.progress(done, total)
        if self.cancelled.is_set() and done < total:
            raise Unfinished("Cancelled.")


async def in_a_thread(job: Callable[[Console], T], console: Console) -> T:
    """Await a job without holding up the event loop.

    Cancelling starts no further call. Those in flight are paid for, so it waits until
    they have been recorded.
    """
    cancellable = _Cancellable(console)
    work = asyncio.ensure_future(asyncio.to_thread(job, cancellable))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        cancellable.cancelled.set()
        with suppress(Exception):
            await work
        raise


class BackgroundLoop:
    """An event loop in a thread of its own, to which any thread can hand work."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="judgecal", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def stop_after(self, last_work: Coroutine[Any, Any, None]) -> None:
        """Do one last thing, and end the thread."""
        finished = self.submit(last_work)
        finished.add_done_callback(
            lambda _: self._loop.call_soon_threadsafe(self._loop.stop)
        )
        if threading.current_thread() is not self._thread:
            self._thread.join()
