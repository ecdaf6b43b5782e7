"""Makes calls in batches: at half the price, and the computer may sleep meanwhile.

A batch is noted on disk before it is sent, so a later run can collect its replies.
"""

import asyncio
import json
import math
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from judgecal.core.calls import Asker, Call, Json, Reply
from judgecal.core.console import Console
from judgecal.core.errors import Place, Unfinished
from judgecal.core.models import Model
from judgecal.core.paths import display_path
from judgecal.core.text import count
from judgecal.files.outputs import replace_file
from judgecal.llm.batch_api import UNANSWERED, BatchApi
from judgecal.llm.batch_attempts import BatchAttempts
from judgecal.llm.budget import Budget
from judgecal.llm.failures import Failure, FailureKind
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.prices import tokens_in
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.recordings import interaction_for, recorded_reply
from judgecal.llm.retries import MOST_STRIKES, backoff
from judgecal.store.cassette import UNREADABLE, Cassette, compact
from judgecal.store.pending import Batch, Pending

MOST_REQUESTS = 100_000
MOST_BYTES = 30_000_000  # the API takes 256 MB; smaller batches keep memory low

FIRST_POLL = 0.5  # seconds
_POLL_GROWTH = 1.5
_LONGEST_POLL = 60.0


def _split(priced: PricedCalls, calls: Sequence[Call]) -> Iterator[list[Json]]:
    """The calls' interactions, in lists that each fit in one batch."""
    interactions = []
    size = 0
    for call in calls:
        interaction = interaction_for(call, priced.body(call))
        interactions.append(interaction)
        size += len(interaction["request"]["body"])
        if len(interactions) == MOST_REQUESTS or size >= MOST_BYTES:
            yield interactions
            interactions = []
            size = 0
    if interactions:
        yield interactions


class Batches:
    """Sends batches, and records their replies. The note is at `note_path`."""

    def __init__(
        self,
        note_path: Path,
        *,
        cassette: Cassette,
        budget: Budget,
        console: Console,
        on_reply: Callable[[], None],
        has_holdout: bool,
    ) -> None:
        self._note_path = note_path
        self._pending = Pending.load(note_path)
        self._cassette = cassette
        self._budget = budget
        self._console = console
        self._on_reply = on_reply
        self._has_holdout = has_holdout
        self._apis: dict[Model, BatchApi] = {}
        self._attempts = BatchAttempts()

    async def collect(self, needed: Collection[str]) -> None:
        """Record the batches already sent, waiting for any with a `needed` key."""
        async with self._connected():
            await self._collect_all(needed)

    async def send(self, priced: PricedCalls) -> None:
        """Send the batched calls, and again those that fail, till all land."""
        calls = priced.batched_calls()
        needed = {call.key for call in calls}
        async with self._connected():
            while True:
                await self._collect_all(needed)
                calls = [call for call in calls if call.key not in self._cassette]
                if not calls:
                    return
                worth_sending = self._attempts.worth_sending(calls)
                if not worth_sending:
                    raise self._attempts.given_up(calls)
                await self._submit(priced, self._affordable(priced, worth_sending))

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[None]:
        """Close the clients afterwards, and turn what went wrong into `Unfinished`."""
        try:
            yield
        except Failure as failure:
            raise Unfinished(str(failure)) from None
        except UNREADABLE:
            raise Unfinished(
                "The server did not answer as the batch API does. Try again, or without"
                " --batch."
            ) from None
        finally:
            for api in self._apis.values():
                await api.close()

    def _api(self, model: Model) -> BatchApi:
        if model not in self._apis:
            place = Place(display_path(self._note_path))
            asker = Asker(name="the batch", model=model, place=place)
            self._apis[model] = BatchApi(asker, holdout=self._has_holdout)
        return self._apis[model]

    def _affordable(self, priced: PricedCalls, calls: Sequence[Call]) -> list[Call]:
        """As many of the calls as the budget would cover at worst."""
        covered = []
        at_worst = 0.0
        for call in calls:
            at_worst += priced.at_worst(call)
            if not self._budget.covers(at_worst):
                break
            covered.append(call)

        if not covered:
            raise Unfinished(self._about_the_budget(priced, calls, covered=0))
        if len(covered) < len(calls) and not self._attempts.any_made():
            notice = self._about_the_budget(priced, calls, covered=len(covered))
            self._console.say(notice)
        return covered

    def _about_the_budget(
        self, priced: PricedCalls, calls: Sequence[Call], *, covered: int
    ) -> str:
        enough = math.ceil(self._budget.spent + sum(map(priced.at_worst, calls)))
        notice = (
            "A batch cannot be stopped, and at their worst the budget covers"
            f" {covered:,} of {count(len(calls), 'call')} at a time. To send them all"
            f" at once, add --budget {enough}"
        )
        if assumption := priced.assumption():
            return f"{assumption} {notice}"
        return notice

    async def _submit(self, priced: PricedCalls, calls: Sequence[Call]) -> None:
        calls_by_model = defaultdict(list)
        for call in calls:
            self._attempts.note_sent(call)
            calls_by_model[call.question.asker.model].append(call)
        for model, model_calls in calls_by_model.items():
            for interactions in _split(priced, model_calls):
                await self._create(model, interactions)

    async def _create(self, model: Model, interactions: Sequence[Json]) -> None:
        """Note one batch and send it. If no answer comes, it is noted without an id."""
        api = self._api(model)
        batch = Batch(
            file=f"batch-{uuid.uuid4().hex}.jsonl",
            model=model,
            size=len(interactions),
            older=list(await api.recent_sizes()),
        )
        lines = "\n".join(map(compact, interactions))
        replace_file(self._file_of(batch), lines.encode())
        self._pending.batches.append(batch)
        self._pending.save(self._note_path)

        try:
            batch.id = await api.create(interactions)
        except Failure as failure:
            await self._handle_unconfirmed(batch, failure)
        self._pending.save(self._note_path)

    async def _handle_unconfirmed(self, batch: Batch, failure: Failure) -> None:
        if failure.kind in UNANSWERED:
            self._attempts.general_reason = str(failure)
            # If it did arrive, it needs time to show among the account's batches.
            await asyncio.sleep(backoff(MOST_STRIKES))
            return
        self._forget(batch)
        if failure.kind is FailureKind.NOT_FOUND:
            raise Unfinished(
                "This server takes no batches. Run the same command without --batch."
            ) from None
        raise failure

    def _file_of(self, batch: Batch) -> Path:
        return self._note_path.with_name(batch.file)

    def _forget(self, batch: Batch) -> None:
        self._pending.batches.remove(batch)
        self._pending.save(self._note_path)
        self._file_of(batch).unlink(missing_ok=True)

    async def _collect_all(self, needed: Collection[str]) -> None:
        for batch in list(self._pending.batches):
            await self._collect_one(batch, needed)

    async def _collect_one(self, batch: Batch, needed: Collection[str]) -> None:
        """Record a batch's replies. It is waited for only if any of them is needed."""
        interactions = self._interactions_of(batch)
        is_needed = not interactions.keys().isdisjoint(needed)
        for batch_id in await self._possible_ids(batch):
            results = await self._results(batch, batch_id, wait=is_needed)
            if results is None:
                return
            ours = [entry for entry in results if entry["custom_id"] in interactions]
            for entry in ours:
                interaction = interactions[entry["custom_id"]]
                self._take_result(batch.model, interaction, result=entry["result"])
            if ours:
                break
        self._forget(batch)

    def _interactions_of(self, batch: Batch) -> dict[str, Json]:
        """What was sent in a batch, by key."""
        file = self._file_of(batch)
        if not file.is_file():
            raise Unfinished(
                f"{display_path(file)} is gone. Restore it, or delete"
                f" {display_path(self._note_path)} to ask again."
            )
        interactions = map(json.loads, file.read_bytes().splitlines())
        return {interaction["key"]: interaction for interaction in interactions}

    async def _possible_ids(self, batch: Batch) -> list[str]:
        """A batch's id or, if that never came, those of new batches of its size."""
        if batch.id:
            return [batch.id]
        known_ids: set[str | None] = {other.id for other in self._pending.batches}
        known_ids.update(batch.older)
        sizes = await self._api(batch.model).recent_sizes()
        possible_ids = []
        for batch_id, size in sizes.items():
            if size == batch.size and batch_id not in known_ids:
                possible_ids.append(batch_id)
        return possible_ids

    async def _results(
        self, batch: Batch, batch_id: str, *, wait: bool
    ) -> list[Json] | None:
        """A batch's results, or None if it is under way and not to be waited for."""
        api = self._api(batch.model)
        try:
            if not await api.has_ended(batch_id):
                if not wait:
                    return None
                await self._wait_for(batch, batch_id)
            return await api.results(batch_id)
        except Failure as failure:
            if failure.kind is not FailureKind.NOT_FOUND:
                raise
            raise Unfinished(
                f"Batch {batch_id} was not found. Use the key that sent it. If its"
                " results are older than 29 days they are gone: delete"
                f" {display_path(self._note_path)} to ask again."
            ) from None

    async def _wait_for(self, batch: Batch, batch_id: str) -> None:
        self._console.say(
            f"Waiting for batch {batch_id} ({count(batch.size, 'call')}), which can"
            " take up to a day. You can stop with Ctrl-C and run the same command"
            " later; nothing is paid twice."
        )
        pause = FIRST_POLL
        while True:
            await asyncio.sleep(pause)
            if await self._api(batch.model).has_ended(batch_id):
                return
            pause = min(pause * _POLL_GROWTH, _LONGEST_POLL)

    def _take_result(self, model: Model, interaction: Json, *, result: Json) -> None:
        key = interaction["key"]
        if result["type"] == "errored":
            self._attempts.note_error(key, result)
        if result["type"] != "succeeded" or key in self._cassette:
            return
        try:
            PROVIDERS[model.api].reply(result["message"])
        except UNREADABLE:
            self._attempts.general_reason = "Their replies could not be read."
            return

        self._cassette.add(interaction, result["message"], batch=True)
        # The run that sent it may be over, and its estimate with it.
        worst = Reply(
            text="",
            problem=None,
            model="",
            input_tokens=tokens_in(interaction["request"]["body"]),
            output_tokens=model.max_tokens,
            batch=True,
        )
        reply = recorded_reply(self._cassette, key)
        self._budget.pay(model, reply, expected=worst, usual=False)
        self._on_reply()
