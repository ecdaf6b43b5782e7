"""Sends a job's calls, directly or in batches, and shows how far it has got."""

from collections.abc import Collection
from pathlib import Path

from judgecal.core.calls import Json
from judgecal.core.console import Console
from judgecal.core.text import listing
from judgecal.llm.batches import Batches
from judgecal.llm.budget import Budget
from judgecal.llm.cancellation import until_cancelled, watching
from judgecal.llm.event_loop import run_to_end
from judgecal.llm.options import Options
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.scheduler import Dispatch, Scheduler
from judgecal.store.cassette import Cassette


class Sender:
    """Gets `total` replies into a cassette, while its caller holds the lock."""

    def __init__(
        self,
        cassette: Cassette,
        *,
        total: int,
        note_path: Path,
        budget: Budget,
        options: Options,
        console: Console,
        has_holdout: bool,
    ) -> None:
        self.received = 0
        self._cassette = cassette
        self._total = total
        self._note_path = note_path
        self._budget = budget
        self._options = options
        self._console = console
        self._has_holdout = has_holdout

    def collect_batches(self, needed: Collection[str]) -> None:
        """Record the batches of earlier runs, waiting for any with a `needed` key."""
        run_to_end(until_cancelled(self._options, self._batches().collect(needed)))

    def send(self, priced: PricedCalls) -> None:
        try:
            if priced.direct_calls():
                self._options.stop_if_cancelled()
                self._send_directly(priced)
            if priced.batched_calls():
                self._options.stop_if_cancelled()
                run_to_end(until_cancelled(self._options, self._batches().send(priced)))
        finally:
            self._console.progress(self._total, self._total)

    def _batches(self) -> Batches:
        return Batches(
            self._note_path,
            cassette=self._cassette,
            budget=self._budget,
            console=self._console,
            on_reply=self._count_reply,
            has_holdout=self._has_holdout,
        )

    def _send_directly(self, priced: PricedCalls) -> None:
        if self._options.batch:
            apis = [api for api in PROVIDERS if PROVIDERS[api].TAKES_BATCHES]
            self._console.say(
                f"Only the {listing(apis)} api takes batches; the other calls are made"
                " directly."
            )
        self._console.progress(self.received, self._total)
        run_to_end(self._dispatch(priced))

    async def _dispatch(self, priced: PricedCalls) -> None:
        scheduler = Scheduler(
            budget=self._budget,
            console=self._console,
            concurrency=self._options.concurrency,
            record=self._record,
        )
        try:
            dispatch = Dispatch(scheduler, priced, on_reply=self._after_direct_reply)
            with watching(self._options, halt=dispatch.halt):
                await dispatch.finish()
        finally:
            await scheduler.close()

    async def _record(self, interaction: Json, body: Json) -> None:
        self._cassette.add(interaction, body)

    def _after_direct_reply(self) -> None:
        self._count_reply()
        self._options.stop_if_cancelled()  # before the next call takes this one's place

    def _count_reply(self) -> None:
        self.received += 1
        self._console.progress(self.received, self._total)
