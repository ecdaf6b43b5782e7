"""Replays what a cassette holds, and asks for the rest once the price is agreed."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from judgecal.core.calls import Call
from judgecal.core.console import Console
from judgecal.core.items import Item
from judgecal.files.outputs import check_writable
from judgecal.llm.approval import Approval
from judgecal.llm.cassette_lock import CassetteLock
from judgecal.llm.changes import NotRecorded, why_missing
from judgecal.llm.estimate import price_missing
from judgecal.llm.options import Options
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.project import Project


class Caller:
    """Sees to it that one job's calls have replies in the cassette at `path`.

    `items` are all of the spec's, so that no message quotes its holdout.
    """

    def __init__(
        self,
        project: Project,
        path: Path,
        *,
        options: Options,
        console: Console,
        items: Sequence[Item],
        outside_files: list[Path],
        finished_rounds: Mapping[str, int] | None = None,
    ) -> None:
        self.options = options
        self._approval = Approval(
            project, options=options, console=console, outside_files=outside_files
        )
        self.budget = self._approval.budget
        self.live = 0  # replies that this job has received
        self.before_asking: Callable[[], object] = lambda: None
        self._console = console
        self._items = items
        # These hold the hashes of keys, which take less memory.
        self._used: set[int] = set()
        self._announced: set[int] = set()

        self._cassette = Cassette(path)
        self._lock = CassetteLock(
            project, self._cassette, options=options, console=console
        )
        self.unfinished_round = self._lock.pending().fresh_round
        self.replay = Replay(
            self._cassette,
            finished_rounds=finished_rounds,
            fresh_round=self._fresh_round(),
        )

    def _fresh_round(self) -> int | None:
        if not self.options.fresh:
            return None
        if self.unfinished_round is not None:
            return self.unfinished_round
        return self._cassette.next_round()

    @property
    def used(self) -> int:
        """How many replies the job has needed, whether live or replayed."""
        return len(self._used)

    def price(self, calls: Sequence[Call]) -> PricedCalls:
        """Those of the calls that have no reply yet, and what they should cost."""
        return price_missing(self.replay, calls, batch=self.options.batch)

    def agree(self, priced: PricedCalls) -> None:
        """Show the price, and go on only within the limits or if the user says so."""
        keys = {hash(call.key) for call in priced.calls}
        announcement = "" if keys <= self._announced else priced.summary()
        self._announced |= keys
        self._approval.require(priced, announcement=announcement)

    def fetch(self, calls: Sequence[Call]) -> None:
        """See to it that every call has a reply in the cassette."""
        self._used.update(hash(call.key) for call in calls)
        if all(map(self.replay.holds, calls)):
            return
        if self.options.offline:
            missing = self.replay.missing(calls)
            raise NotRecorded(why_missing(missing, self._cassette, self._items))
        with self._lock.held():
            self._ask(calls)

    def _ask(self, calls: Sequence[Call]) -> None:
        from judgecal.llm.sender import Sender

        sender = Sender(
            self._cassette,
            total=len(self.replay.missing(calls)),
            note_path=self._lock.note_path,
            budget=self.budget,
            options=self.options,
            console=self._console,
            has_holdout=any(item.holdout for item in self._items),
        )
        try:
            if self._lock.pending().batches:
                needed = {call.key for call in self.replay.missing(calls)}
                sender.collect_batches(needed)
            priced = self.price(calls)
            if not priced.calls:
                return
            check_writable(self._cassette.path)
            self.agree(priced)
            self.before_asking()
            if self.options.fresh:
                self._lock.note_fresh_round(self.replay.fresh_round)
            sender.send(priced)
        finally:
            self.live += sender.received

    def finish(self) -> None:
        """Note that the job is done, so that the next --fresh starts a new round."""
        if self.options.fresh and self._lock.note_path.exists():
            with self._lock.held():
                self._lock.note_fresh_round(None)
