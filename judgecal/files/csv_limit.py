"""Lifting the csv module's limit on the length of a cell.

The limit belongs to the whole process, so a program that imports judgecal must get
its own value back.
"""

import csv
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from judgecal.core import limits

_lock = threading.Lock()
# One entry for each open `long_cells`. Only the first holds the program's own limit,
# and it is the last to be taken off, in whatever order the threads leave.
_earlier_limits: list[int] = []


@contextmanager
def long_cells() -> Iterator[None]:
    """Allow cells as long as a whole table, until the last thread inside leaves.

    A `csv.reader` checks the limit as it goes, so read all of its rows inside.
    """
    with _lock:
        _earlier_limits.append(csv.field_size_limit(limits.TABLE_BYTES))
    try:
        yield
    finally:
        with _lock:
            csv.field_size_limit(_earlier_limits.pop())
