"""How a job may ask models."""

from typing import NamedTuple

DEFAULT_BUDGET = 5.0  # dollars
DEFAULT_MAX_CALLS = 1000


class Options(NamedTuple):
    """The options of the commands that ask a model, under the same names."""

    offline: bool = False
    fresh: bool = False
    budget: float = DEFAULT_BUDGET
    max_calls: int = DEFAULT_MAX_CALLS  # to models whose price is unknown
    concurrency: int | None = None
    batch: bool = False
    send_outside_files: bool = False
