"""Replays what the cassette holds, and asks for the rest once the price has been agreed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from judgecal.errors import Unfinished
from judgecal.judging.calls import Call, Console, Question, Reply
from judgecal.judging.cassette import Cassette
from judgecal.judging.changes import why_missing
from judgecal.judging.order import Budget, Order
from judgecal.judging.pending import Pending
from judgecal.judging.prices import typical_reply
from judgecal.project import Project, make_ignored
from judgecal.text import dollars

_SAMPLE = 30  # recorded replies from which a judge's usual length is taken


class Options(NamedTuple):
    offline: bool = False
    fresh: bool = False
    budget: float = 5.0
    max_calls: int = 1000  # to models whose price is unknown
    concurrency: int | None = None
    batch: bool = False


class Caller:
    def __init__(self, project: Project, path: Path, options: Options, console: Console) -> None:
        self.cassette, self.options, self.console = Cassette(path), options, console
        self.budget = Budget(options.budget, options.max_calls)
        self.live = 0
        self.used: set[str] = set()
        self._announced: set[str] = set()
        self._local, self._pending_path = project.local, project.local / f"{path.stem}.pending.json"
        self.unfinished_round = Pending.load(self._pending_path).fresh_round
        self._fresh_round = (
            self.cassette.next_round() if self.unfinished_round is None else self.unfinished_round
        )

    def round_for(self, questions: Iterable[Question]) -> int:
        """The one round that all of a judge's replies come from, so that old and new are never mixed.

        It is the newest, not counting a --fresh run that was left unfinished.
        """
        if self.options.fresh:
            return self._fresh_round
        rounds = 0
        for question in questions:
            rounds |= self.cassette.rounds(question.digest)
        finished = rounds if self.unfinished_round is None else rounds & ~(1 << self.unfinished_round)
        return max(0, (finished or rounds).bit_length() - 1)

    def reply(self, call: Call) -> Reply:
        return self.cassette.reply(call.key)

    def missing(self, calls: Iterable[Call]) -> list[Call]:
        """The calls still to make. Identical requests share one reply."""
        return list({key: call for call in calls if (key := call.key) not in self.cassette}.values())

    def order(self, calls: Sequence[Call]) -> Order:
        recorded: defaultdict[str, list[Reply]] = defaultdict(list)
        for question, _, _ in calls:
            sample = recorded[question.judge.name]
            key = Call(question, self.cassette.rounds(question.digest).bit_length() - 1, 1).key
            if len(sample) < _SAMPLE and key in self.cassette:
                sample.append(self.cassette.reply(key))
        judges = {call.question.judge for call in calls}
        lengths = {judge.name: typical_reply(judge, recorded[judge.name]) for judge in judges}
        return Order(self.missing(calls), lengths, self.options.batch)

    def agree(self, order: Order) -> None:
        """Show the price, and go on only if it is within the budget or the user says so."""
        budget, total = self.budget, self.budget.spent + order.total
        if not self._announced.issuperset(keys := {call.key for call in order.calls}):
            self.console.say(order.summary())
            self._announced |= keys
        if total > budget.allowed:
            enough = math.ceil(total * 1.25)
            over = f"That is over the budget of {dollars(budget.allowed)}."
            if not self.console.confirm(f"{over} Go on, spending at most ${enough:,}?"):
                raise Unfinished(
                    f"These calls would cost about {dollars(total)}. {over} To go on, add --budget {enough}"
                )
            budget.allowed = enough
        if (unpriced := budget.unpriced + len(order.unpriced)) > budget.unpriced_allowed:
            over = f"That is more than {budget.unpriced_allowed:,} calls at an unknown price."
            enough = math.ceil(unpriced * 1.6)
            if not self.console.confirm(f"{over} Go on?"):
                raise Unfinished(f"{over} Give the price in the spec, or to go on, add --max-calls {enough}")
            budget.unpriced_allowed = enough

    def fetch(self, calls: Sequence[Call]) -> None:
        """See to it that every call has a reply on the cassette."""
        self.used.update(call.key for call in calls)
        if not (missing := self.missing(calls)):
            return
        if self.options.offline:
            raise Unfinished(
                "\n".join([*why_missing(missing, self.cassette), "Run it without --offline to ask for them."])
            )
        with self._alone():
            self._ask(calls)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Two runs at once take turns, so the second replays what the first has paid for."""
        from filelock import FileLock, Timeout

        make_ignored(self._local)
        lock = FileLock(self._pending_path.with_suffix(".lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.console.say("Another run is asking for this spec's replies. Waiting for it to finish.")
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
            from judgecal.judging.batches import Batches

            needed = {call.key for call in self.missing(calls)}
            asyncio.run(
                Batches(self._pending_path, self.cassette, self.budget, self.console, count_reply).run(
                    needed, order
                )
            )

        before, total = self.live, len(self.missing(calls))
        if Pending.load(self._pending_path).batches:
            run_batches(None)
        order = self.order(calls)
        if not order.calls:
            return
        self.agree(order)
        if self.options.fresh:
            self._note_fresh_round(self._fresh_round)
        try:
            if direct := [call for call in order.calls if not order.batched(call)]:
                from judgecal.judging.scheduler import Scheduler

                if self.options.batch:
                    self.console.say(
                        "Only the anthropic api takes batches; the other calls are made directly."
                    )
                self.console.progress(self.live - before, total)
                asyncio.run(
                    Scheduler(order, self.cassette, self.budget, self.options.concurrency, count_reply).run(
                        direct
                    )
                )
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
        if self.options.fresh:
            self._note_fresh_round(None)
        self.cassette.close()
