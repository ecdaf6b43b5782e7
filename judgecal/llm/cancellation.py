"""How a program stops, from another thread, a job that is making calls."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from judgecal.core.errors import Unfinished
from judgecal.llm.options import CANCEL_POLL, Options


@contextmanager
def watching(options: Options, halt: Callable[[Unfinished], object]) -> Iterator[None]:
    """Call `halt` if the job is cancelled meanwhile. Use it on a running event loop."""

    async def watch() -> None:
        try:
            while True:
                options.stop_if_cancelled()
                await asyncio.sleep(CANCEL_POLL)
        except Unfinished as reason:
            halt(reason)

    watcher = asyncio.create_task(watch())
    try:
        yield
    finally:
        watcher.cancel()


async def until_cancelled(options: Options, work: Coroutine[Any, Any, None]) -> None:
    """Do work that can safely be dropped at any point."""
    task = asyncio.create_task(work)
    with watching(options, halt=lambda _: task.cancel()):
        try:
            await task
        except asyncio.CancelledError:
            options.stop_if_cancelled()
            raise
