"""Runs a coroutine from ordinary code, even where an event loop is already running."""

import asyncio
from collections.abc import Coroutine
from concurrent import futures
from typing import Any

_Work = Coroutine[Any, Any, None]

# Seconds. On Windows, Ctrl-C does not interrupt a wait that has no time-out.
_POLL = 0.1


def run_to_end(work: _Work) -> None:
    """Run `work` and wait for it. Ctrl-C cancels it, and raises KeyboardInterrupt."""
    if _is_loop_running():
        _run_in_thread(work)
    else:
        _run_on_new_loop(work)


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run_on_new_loop(work: _Work) -> None:
    # Unlike `asyncio.run`, this leaves the thread's current event loop as it was.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(work)


def _run_in_thread(work: _Work) -> None:
    """Use another thread, since one that runs a loop, as in Jupyter, can't run two."""
    stop: futures.Future[None] = futures.Future()
    with futures.ThreadPoolExecutor(max_workers=1) as thread:
        try:
            outcome = thread.submit(_run_on_new_loop, _until_stopped(work, stop))
            while not outcome.done():
                futures.wait([outcome], timeout=_POLL)
        finally:
            stop.set_result(None)
    outcome.result()


async def _until_stopped(work: _Work, stop: futures.Future[None]) -> None:
    task = asyncio.create_task(work)
    stopped = asyncio.wrap_future(stop)
    await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()  # which does nothing if it has ended
    await task
