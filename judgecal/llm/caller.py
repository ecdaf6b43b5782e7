"""Replays what the cassette holds, and asks for the rest once the price has been agreed."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from judgecal.core.calls import Call
from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.items import Item
from judgecal.core.models import Model
from judgecal.core.text import dollars
from judgecal.llm.budget import Budget
from judgecal.llm.changes import why_missing
from judgecal.llm.exposure import Consent
from judgecal.llm.options import Options
from judgecal.llm.order import Order
from judgecal.llm.prices import ASSUMED_IN_WORDS, typical_reply
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.pending import Pending
from judgecal.store.project import Project

_SAMPLE = 30  # recorded replies from which a judge's usual length is taken


class NotRecorded(Unfinished):
    def __init__(self, reasons: list[str]) -> None:
        super().__init__(
            "\n".join([*reasons, "Run it without --offline to ask for them."])
        )
        self.reasons = reasons


class Caller:
    """Sees to it that calls have replies. `items` are all of the spec's."""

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
        self._items = items
        self._consent = Consent(
            project, outside_files, console, given=options.send_outside_files
        )
        self.cassette, self.options, self.console = Cassette(path), options, console
        self.budget = Budget(options.budget, options.max_calls)
        self.live = 0
        self.before_asking: Callable[[], object] = lambda: None
        self._used: set[int] = set()  # hashes of keys, which take less memory
        self._announced: set[int] = set()
        self._project = project
        self._pending_path = project.local / f"{path.stem}.pending.json"
        self.unfinished_round = Pending.load(self._pending_path).fresh_round
        self._fresh_round = (
            self.cassette.next_round()
            if self.unfinished_round is None
            else self.unfinished_round
        )
        self.replay = Replay(
            self.cassette,
            finished_rounds=finished_rounds,
            fresh_round=self._fresh_round if options.fresh else None,
        )

    @property
    def used(self) -> int:
        return len(self._used)

    def order(self, calls: Sequence[Call]) -> Order:
        """Replies are expected to be as long as earlier ones from the same model, asked the same way."""
        seen: defaultdict[tuple[Model, bool], list[int]] = defaultdict(list)
        for question, _, _ in calls:
            sample, rounds = (
                seen[question.asker.model, question.asker.one_word],
                self.cassette.rounds(question.digest),
            )
            if (
                rounds
                and len(sample) < _SAMPLE
                and (key := Call(question, max(rounds), 1).key) in self.cassette
            ):
                sample.append(self.cassette.reply(key).output_tokens)
        for asked, sample in seen.items():
            if stated := [
                length for length in sample if length
            ]:  # a reply may not say what it used
                self.replay.usual_lengths[asked] = sum(stated) // len(stated) + 1
        lengths = {
            asker.name: self.replay.usual_lengths.get((asker.model, asker.one_word))
            or typical_reply(asker)
            for asker in {call.question.asker for call in calls}
        }
        return Order(self.replay.missing(calls), lengths, self.options.batch)

    def agree(self, order: Order) -> None:
        """Show the price, and go on only if it is within the budget or the user says so."""
        self._consent.require(call.question.asker.model for call in order.calls)
        budget = self.budget
        total = budget.spent + order.total
        if not self._announced.issuperset(
            keys := {hash(call.key) for call in order.calls}
        ):
            self.console.say(order.summary())
            self._announced |= keys
        if total > budget.allowed:
            enough = math.ceil(total * 1.25)
            over = f"That is over the budget of {dollars(budget.allowed)}."
            if not self.console.confirm(f"{over} Go on, spending at most ${enough:,}?"):
                estimate = f"These calls would cost about {dollars(total)}."
                if budget.assumed or order.assumption():
                    estimate = (
                        f"These calls count as {dollars(total)}, taking those with no"
                        f" known price at {ASSUMED_IN_WORDS}. Give 'price' in the spec"
                        " to count their real cost."
                    )
                    over = f"They are over the budget of {dollars(budget.allowed)}."
                raise Unfinished(f"{estimate} {over} To go on, add --budget {enough}")
            budget.allowed = enough
        if (
            unpriced := budget.unpriced + len(order.unpriced)
        ) > budget.unpriced_allowed:
            over = (
                f"That is more than {budget.unpriced_allowed:,} calls at an unknown"
                " price."
            )
            enough = math.ceil(unpriced * 1.6)
            if not self.console.confirm(f"{over} Go on?"):
                raise Unfinished(
                    f"{over} Give the price in the spec, or to go on, add --max-calls"
                    f" {enough}"
                )
            budget.unpriced_allowed = enough

    def fetch(self, calls: Sequence[Call]) -> None:
        """See to it that every call has a reply on the cassette."""
        self._used.update(hash(call.key) for call in calls)
        if not (missing := self.replay.missing(calls)):
            return
        if self.options.offline:
            raise NotRecorded(why_missing(missing, self.cassette, self._items))
        del missing
        with self._alone():
            self._ask(calls)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Two runs at once take turns, so the second replays what the first has paid for."""
        from filelock import FileLock, Timeout

        self._project.make_local()
        lock = FileLock(self._pending_path.with_suffix(".lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.console.say(
                "Another run is asking for this spec's replies. Waiting for it to"
                " finish."
            )
            lock.acquire()
        try:
            self.cassette.refresh()
            yield
        finally:
            lock.release()

    def _ask(self, calls: Sequence[Call]) -> None:
        import asyncio

        def count_reply() -> None:
            self.live += 1
            self.console.progress(self.live - before, total)

        def run_batches(order: Order | None) -> None:
            from judgecal.llm.batches import Batches

            needed = {call.key for call in self.replay.missing(calls)}
            batches = Batches(
                self._pending_path,
                self.cassette,
                self.budget,
                self.console,
                count_reply,
                has_holdout=any(item.holdout for item in self._items),
            )
            asyncio.run(batches.run(needed, order))

        before, total = self.live, len(self.replay.missing(calls))
        if Pending.load(self._pending_path).batches:
            run_batches(None)
        order = self.order(calls)
        if not order.calls:
            return
        self.agree(order)
        self.before_asking()
        if self.options.fresh:
            self._note_fresh_round(self._fresh_round)
        try:
            if direct := [call for call in order.calls if not order.batched(call)]:
                from judgecal.llm.scheduler import Scheduler

                if self.options.batch:
                    self.console.say(
                        "Only the anthropic api takes batches; the other calls are made"
                        " directly."
                    )
                self.console.progress(self.live - before, total)
                scheduler = Scheduler(
                    order, self.cassette, self.budget, self.console, count_reply
                )
                asyncio.run(scheduler.run(direct, self.options.concurrency))
            if len(direct) < len(order.calls):
                run_batches(order)
        finally:
            self.console.progress(total, total)

    def _note_fresh_round(self, number: int | None) -> None:
        pending = Pending.load(self._pending_path)
        pending.fresh_round = number
        pending.save(self._pending_path)

    def finish(self) -> None:
        """The job is done, so the next --fresh starts a new round."""
        if self.options.fresh and self._pending_path.exists():
            with self._alone():
                self._note_fresh_round(None)
