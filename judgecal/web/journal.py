"""The review file, shared with other review processes and with whoever opens it in a spreadsheet."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from judgecal.core.errors import Mistake, Problems
from judgecal.core.paths import shown
from judgecal.files.outputs import let_git_merge
from judgecal.store.project import Project
from judgecal.store.review_log import Action, Logged, Shape, append_action, read_actions

_PATIENCE = 5  # seconds; another process holds the lock for one row at a time


class Journal:
    def __init__(self, project: Project) -> None:
        self.path = project.reviews
        self._project = project
        self._lock = FileLock(
            project.local / f"{project.name}.review.lock", timeout=_PATIENCE
        )
        self._shape = Shape()
        self._seen: tuple[int, ...] | None = None

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino

    def changed(self) -> bool:
        """Whether anyone else has written since the last `read`."""
        return self._stamp() != self._seen

    @contextmanager
    def read(self) -> Iterator[tuple[list[Logged], Problems]]:
        """Every action. The file counts as read only if neither this nor the caller finds a problem."""
        stamp, problems = self._stamp(), Problems()
        actions, shape = read_actions(self.path, problems)
        yield actions, problems
        problems.stop_if_any()
        self._seen, self._shape = stamp, shape

    @contextmanager
    def alone(self) -> Iterator[None]:
        self._project.make_local()
        try:
            with self._lock:
                yield
        except Timeout:
            raise Mistake(
                f"{shown(self.path)}: another 'judgecal review' is holding this file."
                " Stop that one."
            ) from None

    def append(self, action: Action) -> None:
        """Put a row on disk. The caller is `alone`, and has read any change since."""
        # LibreOffice lets others write to a file it has open, and would then save over their rows.
        if (marker := self.path.with_name(f".~lock.{self.path.name}#")).exists():
            raise Mistake(
                f"{shown(self.path)} is open in a spreadsheet. Close it there, or if it"
                f" is closed already, delete {shown(marker)}."
            )
        let_git_merge(self.path, "*.review.csv")
        append_action(self.path, action, self._shape)
        with self.path.open("ab") as file:
            os.fsync(file.fileno())
        self._seen = self._stamp()
