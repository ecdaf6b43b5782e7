"""Anthropic's Message Batches API: half the price, and the computer may sleep meanwhile."""

import asyncio
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from judgecal.errors import Place, Unfinished
from judgecal.judging.calls import Call, Console, Json
from judgecal.judging.cassette import UNREADABLE, Cassette, compact, interaction, now
from judgecal.judging.client import Client, Failure
from judgecal.judging.order import Budget, Order
from judgecal.judging.pace import retry_after
from judgecal.judging.pending import Batch, Pending
from judgecal.judging.prices import cost
from judgecal.judging.scheduler import ATTEMPTS, backoff
from judgecal.model import ModelJudge
from judgecal.project import replace_file, shown
from judgecal.text import count, excerpt

MOST_REQUESTS = 100_000
MOST_BYTES = 30_000_000  # the API takes 256 MB; smaller chunks keep memory low
FIRST_POLL = 0.5  # seconds; it grows to a minute
_PATH = "/v1/messages/batches"
_ROUNDS = 3  # times that a call is put in a batch before giving up


class Batches:
    def __init__(
        self, path: Path, cassette: Cassette, budget: Budget, console: Console, on_reply: Callable[[], None]
    ) -> None:
        self._path, self._pending = path, Pending.load(path)
        self._cassette, self._budget, self._console, self._on_reply = cassette, budget, console, on_reply
        self._error = "They expired."

    async def _request(self, batch: Batch, path: str, body: bytes | None = None) -> str:
        """One request, retried. A POST that may have arrived is looked for before it is sent again."""
        judge = ModelJudge("the batch", batch.model, {"": Place(shown(self._path))})
        async with Client(judge) as client:
            for failures in range(1, ATTEMPTS + 1):
                try:
                    return (await client.send(judge, _PATH + path, body))[0]
                except Failure as failure:
                    if failure.kind not in ("rate limit", "busy", "time-out") or failures == ATTEMPTS:
                        raise
                    await asyncio.sleep(min(60, retry_after(failure.headers) or backoff(failures)))
                    if body and failure.kind != "rate limit" and (found := await self._find(batch)):
                        return compact({"id": found})
        raise AssertionError

    async def _find(self, batch: Batch) -> str | None:
        """The id of a batch that was sent but whose answer never came back."""
        known = {other.id for other in self._pending.batches}
        since = datetime.fromisoformat(batch.sent_at) - timedelta(minutes=2)
        for listed in json.loads(await self._request(batch, "?limit=100"))["data"]:
            alike = sum(listed["request_counts"].values()) == batch.size and listed["id"] not in known
            if alike and datetime.fromisoformat(listed["created_at"]) >= since:
                return str(listed["id"])
        return None

    def _forget(self, batch: Batch) -> None:
        self._pending.batches.remove(batch)
        self._pending.save(self._path)
        self._path.with_name(batch.file).unlink(missing_ok=True)

    async def _send(self, calls: Sequence[Call], lines: Sequence[Json]) -> None:
        batch = Batch(f"batch-{uuid.uuid4().hex}.jsonl", calls[0].question.judge.model, len(calls), now())
        replace_file(self._path.with_name(batch.file), "\n".join(map(compact, lines)).encode())
        self._pending.batches.append(batch)
        self._pending.save(self._path)
        requests = ",".join(
            f'{{"custom_id":"{line["key"]}","params":{line["request"]["body"]}}}' for line in lines
        )
        try:
            batch.id = json.loads(await self._request(batch, "", f'{{"requests":[{requests}]}}'.encode()))[
                "id"
            ]
        except Failure as failure:
            if failure.kind not in ("busy", "time-out"):
                self._forget(batch)
            if failure.kind == "not found":
                raise Unfinished(
                    "This server does not take batches. Run the same command without --batch."
                ) from None
            raise
        self._pending.save(self._path)

    async def _collect(self, batch: Batch, needed: Collection[str]) -> None:
        """Record a batch's replies. It is waited for only if this run needs any of them."""
        with self._path.with_name(batch.file).open("rb") as file:
            asked = {line["key"]: line for line in map(json.loads, file)}
        batch.id = batch.id or await self._find(batch)
        self._pending.save(self._path)
        wait, results = FIRST_POLL, ""
        try:
            while (
                batch.id
                and json.loads(await self._request(batch, f"/{batch.id}"))["processing_status"] != "ended"
            ):
                if asked.keys().isdisjoint(needed):
                    return
                if wait == FIRST_POLL:
                    self._console.say(
                        f"Waiting for batch {batch.id} ({count(batch.size, 'call')}), which can take up to a"
                        " day. You can stop with Ctrl-C and run the same command later; nothing is paid"
                        " twice."
                    )
                await asyncio.sleep(wait)
                wait = min(60.0, wait * 1.5)
            # Not the batch's own results_url: the key goes to no address that a reply names.
            results = await self._request(batch, f"/{batch.id}/results") if batch.id else ""
        except Failure as failure:
            if failure.kind != "not found":
                raise
            raise Unfinished(
                f"Batch {batch.id} was not found. Use the key that sent it. If its results are older than 29"
                f" days they are gone: delete {shown(self._path)} to ask again."
            ) from None
        for line in filter(str.strip, results.split("\n")):
            entry = json.loads(line)
            key, result = entry["custom_id"], entry["result"]
            if result["type"] == "errored":
                error = result["error"].get("error", result["error"])
                self._error = f'The service said: "{excerpt(str(error.get("message")), 200)}"'
            elif result["type"] == "succeeded" and key in asked and key not in self._cassette:
                self._cassette.add(asked[key], result["message"], batch=True)
                self._budget.pay(cost(batch.model, self._cassette.reply(key)))
                self._on_reply()
        self._forget(batch)

    async def _submit(self, order: Order, calls: Sequence[Call]) -> list[Call]:
        """Send as many calls as the budget would cover at worst, and return those."""
        room, sent = self._budget.allowed - self._budget.spent, []
        by_model = defaultdict(list)
        for call in calls:
            if (room := room - order.at_worst(call)) < 0:
                break
            by_model[call.question.judge.model].append(call)
            sent.append(call)
        for group in by_model.values():
            start, size, lines = 0, 0, []
            for at, call in enumerate(group, 1):
                lines.append(interaction(call, order.body(call)))
                size += len(lines[-1]["request"]["body"])
                if at == len(group) or len(lines) == MOST_REQUESTS or size >= MOST_BYTES:
                    await self._send(group[start:at], lines)
                    start, size, lines = at, 0, []
        return sent

    async def run(self, needed: Collection[str], order: Order | None = None) -> None:
        """Finish the batches already sent, then send and finish those of `order`."""
        tries: defaultdict[str, int] = defaultdict(int)
        try:
            while True:
                for batch in list(self._pending.batches):
                    await self._collect(batch, needed)
                if order is None:
                    return
                calls = [
                    call for call in order.calls if order.batched(call) and call.key not in self._cassette
                ]
                if not calls:
                    return
                if not (hopeful := [call for call in calls if tries[call.key] < _ROUNDS]):
                    raise Unfinished(
                        f"{count(len(calls), 'call')} failed in {_ROUNDS} batches. {self._error}"
                    )
                if not (sent := await self._submit(order, hopeful)):
                    raise self._budget.exhausted()
                for call in sent:
                    tries[call.key] += 1
        except Failure as failure:
            raise Unfinished(str(failure)) from None
        except UNREADABLE:
            raise Unfinished(
                "The server did not answer as the batch API does. Try again, or without --batch."
            ) from None
