"""How a job may ask models."""

from threading import Event
from typing import NamedTuple

from judgecal.core.errors import Unfinished

DEFAULT_BUDGET = 5.0  # dollars
DEFAULT_MAX_CALLS = 1000
CANCEL_POLL = 0.05  # seconds between looks at whether a waiting job is cancelled


class Options(NamedTuple):
    """The options of the commands that ask a model, under the same names."""

    offline: bool = False
    fresh: bool = False
    budget: float = DEFAULT_BUDGET
    max_calls: int = DEFAULT_MAX_CALLS  # to models whose price is unknown
    concurrency: int | None = None
    batch: bool = False
    send_outside_files: bool = False
    cancelled: Event | None = None  # a program sets it in place of pressing Ctrl-C

    def stop_if_cancelled(self) -> None:
        if self.cancelled is not None and self.cancelled.is_set():
            raise Unfinished("Cancelled.")
