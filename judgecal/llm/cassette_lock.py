"""How runs that share a cassette take turns, and leave each other unfinished work."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judgecal.core.console import Console
from judgecal.llm.options import CANCEL_POLL, Options
from judgecal.store.cassette import Cassette
from judgecal.store.pending import Pending
from judgecal.store.project import Project


def lock_path(project: Project, cassette: Path) -> Path:
    """The file that a process must lock before it adds to this cassette."""
    name = f"{cassette.stem}.pending.lock"
    if Path(os.path.normpath(cassette.absolute())).is_relative_to(project.folder):
        return project.local / name
    # The project may be read-only, and other projects may share the cassette.
    return cassette.parent / ".judgecal" / name


class CassetteLock:
    """A cassette's lock, and the note of unfinished work that the lock guards."""

    def __init__(
        self,
        project: Project,
        cassette: Cassette,
        *,
        options: Options,
        console: Console,
    ) -> None:
        self._options = options
        self._project = project
        self._cassette = cassette
        self._console = console
        self._lock_path = lock_path(project, cassette.path)
        self.note_path = self._lock_path.with_suffix(".json")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Wait for any other run, so that this one replays what that one paid for."""
        from filelock import FileLock, Timeout

        self._project.make_local()
        lock = FileLock(self._lock_path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self._console.say(
                "Another run is asking for this spec's replies. Waiting for it to"
                " finish."
            )
        while not lock.is_locked:
            self._options.stop_if_cancelled()
            with suppress(Timeout):
                lock.acquire(timeout=CANCEL_POLL)
        try:
            self._cassette.refresh()
            yield
        finally:
            lock.release()

    def pending(self) -> Pending:
        return Pending.load(self.note_path)

    def note_fresh_round(self, number: int | None) -> None:
        """Note which round --fresh is filling, or None. Call it only with the lock."""
        pending = self.pending()
        pending.fresh_round = number
        pending.save(self.note_path)
