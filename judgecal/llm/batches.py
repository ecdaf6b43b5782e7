"""Anthropic's Message Batches API: half the price, and the computer may sleep meanwhile."""

import asyncio
import json
import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from judgecal.core.calls import Asker, Call, Json, Reply
from judgecal.core.console import Console
from judgecal.core.errors import Place, Unfinished
from judgecal.core.models import Model
from judgecal.core.paths import shown
from judgecal.core.text import count, excerpt
from judgecal.files.outputs import replace_file
from judgecal.llm import holdout
from judgecal.llm.budget import Budget
from judgecal.llm.client import Client
from judgecal.llm.failures import Failure, rejection
from judgecal.llm.order import Order
from judgecal.llm.prices import tokens_in
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.retries import ATTEMPTS, LONGEST_PAUSE, backoff, retry_after
from judgecal.store.cassette import UNREADABLE, Cassette, compact, interaction
from judgecal.store.pending import Batch, Pending

MOST_REQUESTS = 100_000
MOST_BYTES = 30_000_000  # the API takes 256 MB; smaller chunks keep memory low
FIRST_POLL = 0.5  # seconds; it grows to a minute
_PATH = "/v1/messages/batches"
_ROUNDS = 3  # times that a call is put in a batch before giving up
_UNANSWERED = ("busy", "time-out")  # the request may have arrived all the same


class Batches:
    def __init__(
        self,
        path: Path,
        cassette: Cassette,
        budget: Budget,
        console: Console,
        on_reply: Callable[[], None],
        *,
        has_holdout: bool,
    ) -> None:
        self._path, self._pending = path, Pending.load(path)
        self._cassette, self._budget, self._console, self._on_reply = (
            cassette,
            budget,
            console,
            on_reply,
        )
        self._clients: dict[Model, Client] = {}
        self._open = AsyncExitStack()
        self._tries: Counter[str] = Counter()
        self._rejected: dict[str, str] = {}  # by key, what the service said
        self._errors: dict[str, str] = {}  # likewise, where another try could help
        self._error = "They expired."
        self._has_holdout = (
            has_holdout  # an error about a whole batch could echo any of its prompts
        )

    async def _request(self, model: Model, path: str, body: bytes | None = None) -> str:
        """One request, retried. A POST that may have arrived is never repeated."""
        asker, failures = (
            Asker(name="the batch", model=model, place=Place(shown(self._path))),
            0,
        )
        if model not in self._clients:
            self._clients[model] = await self._open.enter_async_context(Client(asker))
        while True:
            try:
                return (
                    await self._clients[model].send(
                        asker, _PATH + path, body, holdout=self._has_holdout
                    )
                )[0]
            except Failure as failure:
                failures += 1
                wait = retry_after(failure.headers) or backoff(failures)
                passing = failure.kind == "rate limit" or (
                    failure.kind in _UNANSWERED and body is None
                )
                if not passing or failures == ATTEMPTS or wait > LONGEST_PAUSE:
                    raise
            await asyncio.sleep(wait)

    async def _recent(self, model: Model) -> dict[str, int]:
        """The size of each of the account's latest batches, by id."""
        try:
            listed = json.loads(await self._request(model, "?limit=100"))["data"]
        except Failure as failure:
            if failure.kind not in (
                "not found",
                "fatal",
            ):  # a gateway may allow batches but not the list
                raise
            return {}
        return {batch["id"]: sum(batch["request_counts"].values()) for batch in listed}

    def _forget(self, batch: Batch) -> None:
        self._pending.batches.remove(batch)
        self._pending.save(self._path)
        self._path.with_name(batch.file).unlink(missing_ok=True)

    async def _send(self, model: Model, lines: Sequence[Json]) -> None:
        """If no answer comes, the batch stays noted without an id, and is looked for among the account's."""
        batch = Batch(
            f"batch-{uuid.uuid4().hex}.jsonl",
            model,
            len(lines),
            list(await self._recent(model)),
        )
        replace_file(
            self._path.with_name(batch.file), "\n".join(map(compact, lines)).encode()
        )
        self._pending.batches.append(batch)
        self._pending.save(self._path)
        requests = ",".join(
            f'{{"custom_id":"{line["key"]}","params":{line["request"]["body"]}}}'
            for line in lines
        )
        try:
            batch.id = json.loads(
                await self._request(model, "", f'{{"requests":[{requests}]}}'.encode())
            )["id"]
        except Failure as failure:
            if failure.kind not in _UNANSWERED:
                self._forget(batch)
                if failure.kind == "not found":
                    raise Unfinished(
                        "This server takes no batches. Run the same command without"
                        " --batch."
                    ) from None
                raise
            self._error = str(failure)
            await asyncio.sleep(backoff(ATTEMPTS))
        self._pending.save(self._path)

    async def _results(self, batch: Batch, name: str, wait: bool) -> list[Json] | None:
        """None if the batch is still under way and is not to be waited for."""
        pause = FIRST_POLL
        try:
            while (
                json.loads(await self._request(batch.model, f"/{name}"))[
                    "processing_status"
                ]
                != "ended"
            ):
                if not wait:
                    return None
                if pause == FIRST_POLL:
                    self._console.say(
                        f"Waiting for batch {name} ({count(batch.size, 'call')}), which"
                        " can take up to a day. You can stop with Ctrl-C and run the"
                        " same command later; nothing is paid twice."
                    )
                await asyncio.sleep(pause)
                pause = min(60.0, pause * 1.5)
            # Not the batch's own results_url: the key goes to no address that a reply names.
            lines = (await self._request(batch.model, f"/{name}/results")).split("\n")
        except Failure as failure:
            if failure.kind != "not found":
                raise
            raise Unfinished(
                f"Batch {name} was not found. Use the key that sent it. If its results"
                f" are older than 29 days they are gone: delete {shown(self._path)} to"
                " ask again."
            ) from None
        return [json.loads(line) for line in lines if line.strip()]

    def _record(self, batch: Batch, asked: Json, result: Json) -> None:
        if result["type"] == "errored":
            error = result["error"].get("error", result["error"])
            self._errors[asked["key"]] = excerpt(str(error.get("message")), 200)
            if (
                error.get("type") == "invalid_request_error"
            ):  # sending it again would not help
                self._tries[asked["key"]], self._rejected[asked["key"]] = (
                    _ROUNDS,
                    compact({"error": error}),
                )
        elif result["type"] == "succeeded" and asked["key"] not in self._cassette:
            try:
                PROVIDERS[batch.model.api].reply(result["message"])
            except UNREADABLE:
                self._error = "Their replies could not be read."
                return
            self._cassette.add(asked, result["message"], batch=True)
            at_worst = Reply(
                text="",
                problem=None,
                model="",
                input_tokens=tokens_in(asked["request"]["body"]),
                output_tokens=batch.model.max_tokens,
                batch=True,
            )
            self._budget.pay(
                batch.model, self._cassette.reply(asked["key"]), at_worst, usual=False
            )
            self._on_reply()

    async def _collect(self, batch: Batch, needed: Collection[str]) -> None:
        """Record a batch's replies. It is waited for only if this run needs any of them."""
        if not (file := self._path.with_name(batch.file)).is_file():
            raise Unfinished(
                f"{shown(file)} is gone. Restore it, or delete {shown(self._path)} to"
                " ask again."
            )
        asked = {
            line["key"]: line
            for line in map(json.loads, file.read_bytes().splitlines())
        }
        names = [batch.id] if batch.id else []
        if not names:
            others = {*batch.older, *(other.id for other in self._pending.batches)}
            names = [
                n
                for n, size in (await self._recent(batch.model)).items()
                if size == batch.size and n not in others
            ]
        for name in names:
            if (
                results := await self._results(
                    batch, name, not asked.keys().isdisjoint(needed)
                )
            ) is None:
                return
            if ours := [entry for entry in results if entry["custom_id"] in asked]:
                for entry in ours:
                    self._record(batch, asked[entry["custom_id"]], entry["result"])
                break
        self._forget(batch)

    async def _submit(self, order: Order, calls: Sequence[Call]) -> None:
        """Send as many calls as the budget would cover at worst."""
        at_worst, by_model = 0.0, defaultdict(list)
        for call in calls:
            if not self._budget.covers(at_worst := at_worst + order.at_worst(call)):
                break
            by_model[call.question.asker.model].append(call)
        fitting = sum(map(len, by_model.values()))
        if fitting < len(calls) and not (fitting and self._tries):
            enough = math.ceil(self._budget.spent + sum(map(order.at_worst, calls)))
            notice = (
                "A batch cannot be stopped, and at their worst the budget covers"
                f" {fitting:,} of {count(len(calls), 'call')} at a time. To send them"
                f" all at once, add --budget {enough}"
            )
            if assumption := order.assumption():
                notice = f"{assumption} {notice}"
            if not fitting:
                raise Unfinished(notice)
            self._console.say(notice)
        for model, own in by_model.items():
            size, lines = 0, []
            for call in own:
                self._tries[call.key] += 1
                lines.append(interaction(call, order.body(call)))
                size += len(lines[-1]["request"]["body"])
                if call is own[-1] or len(lines) == MOST_REQUESTS or size >= MOST_BYTES:
                    await self._send(model, lines)
                    size, lines = 0, []

    def _why_failed(self, call: Call) -> str:
        question = call.question
        if said := self._rejected.get(call.key):
            return str(
                rejection(
                    question.asker, "The service", 400, said, holdout=question.holdout
                )
            )
        if call.key not in self._errors:
            return self._error
        if question.holdout:
            return f"The service reported an error; try again later. {holdout.WITHHELD}"
        return f'The service said: "{self._errors[call.key]}"'

    async def _run(self, needed: Collection[str], order: Order | None) -> None:
        while True:
            for batch in list(self._pending.batches):
                await self._collect(batch, needed)
            calls = (
                [
                    c
                    for c in order.calls
                    if order.batched(c) and c.key not in self._cassette
                ]
                if order
                else []
            )
            if not order or not calls:
                return
            if not (
                hopeful := [call for call in calls if self._tries[call.key] < _ROUNDS]
            ):
                items = holdout.items_of(calls, most=5, with_places=True)
                why = self._why_failed(holdout.example_among(calls))
                raise Unfinished(
                    f"{count(len(calls), 'call')} (for {items}) failed in a batch."
                    f" {why}"
                )
            await self._submit(order, hopeful)

    async def run(self, needed: Collection[str], order: Order | None = None) -> None:
        """Finish the batches already sent, then send and finish those of `order`."""
        try:
            async with self._open:
                await self._run(needed, order)
        except Failure as failure:
            raise Unfinished(str(failure)) from None
        except UNREADABLE:
            raise Unfinished(
                "The server did not answer as the batch API does. Try again, or without"
                " --batch."
            ) from None
