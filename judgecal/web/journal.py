"""Safe access to the review file.

Other review processes write to it too, and anyone may open it in a spreadsheet.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import FileLock, Timeout

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.outputs import let_git_merge
from judgecal.store.project import Project
from judgecal.store.review_actions import Action, Logged
from judgecal.store.review_log import Shape, append_action, read_actions

_LOCK_TIMEOUT = 5  # seconds; another process holds the lock for one row at a time


class _FileStamp(NamedTuple):
    """What changes when a file is written or replaced."""

    modified_ns: int
    size: int
    inode: int


_NO_FILE = _FileStamp(modified_ns=0, size=0, inode=0)


class Journal:
    """Reads the review file, adds rows to it, and notices when others change it."""

    def __init__(self, project: Project) -> None:
        self.path = project.reviews
        self._project = project
        lock_file = project.local / f"{project.name}.review.lock"
        self._lock = FileLock(lock_file, timeout=_LOCK_TIMEOUT)
        self._shape = Shape()
        self._last_stamp: _FileStamp | None = None

    def _stamp(self) -> _FileStamp:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return _NO_FILE
        return _FileStamp(
            modified_ns=status.st_mtime_ns, size=status.st_size, inode=status.st_ino
        )

    def has_changed(self) -> bool:
        """Whether anyone else has written since the last `read`."""
        return self._stamp() != self._last_stamp

    @contextmanager
    def read(self, problems: Problems) -> Iterator[list[Logged]]:
        """Give every action, and raise any problems when the block ends.

        The file counts as read only if neither this nor the block finds a problem.
        """
        stamp = self._stamp()
        actions, shape = read_actions(self.path, problems)
        yield actions
        problems.stop_if_any()
        self._last_stamp = stamp
        self._shape = shape

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other review processes from writing."""
        self._project.make_local()
        try:
            with self._lock:
                yield
        except Timeout:
            raise Mistake.at(
                Place(display_path(self.path)),
                "another 'judgecal review' is holding this file. Stop that one.",
            ) from None

    def append(self, action: Action) -> None:
        """Put a row on disk.

        The caller must hold the lock, and have read any change since taking it.
        """
        self._check_not_in_a_spreadsheet()
        let_git_merge(self.path, "*.review.csv")
        append_action(self.path, action, self._shape)
        with self.path.open("ab") as file:
            os.fsync(file.fileno())
        self._last_stamp = self._stamp()

    def _check_not_in_a_spreadsheet(self) -> None:
        # LibreOffice lets others write to a file that it has open, and would then
        # save over their rows.
        marker = self.path.with_name(f".~lock.{self.path.name}#")
        if marker.exists():
            raise Mistake(
                f"{display_path(self.path)} is open in a spreadsheet. Close it there,"
                f" or if it is closed already, delete {display_path(marker)}."
            )
