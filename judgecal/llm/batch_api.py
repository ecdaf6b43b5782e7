"""The requests of Anthropic's Message Batches API."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.calls import Asker, Json
from judgecal.llm.client import Client
from judgecal.llm.failures import Failure, FailureKind
from judgecal.llm.retries import (
    LONGEST_PAUSE,
    MOST_STRIKES,
    backoff,
    retry_after,
    with_retries,
)

# After these, the request may have arrived all the same.
UNANSWERED = (FailureKind.BUSY, FailureKind.TIME_OUT)

_PATH = "/v1/messages/batches"


class _BatchRequest(NamedTuple):
    """One request to the batch API. It is `Retriable`."""

    client: Client
    asker: Asker
    path: str
    body: bytes | None
    headers: Mapping[str, str]
    holdout: bool

    async def attempt(self) -> str:
        response = await self.client.send(
            self.asker,
            self.path,
            body=self.body,
            headers=self.headers,
            holdout=self.holdout,
        )
        return response.text

    def strikes_for(self, failure: Failure) -> int:
        if self._is_worth_repeating(failure):
            return 1
        return MOST_STRIKES

    def _is_worth_repeating(self, failure: Failure) -> bool:
        pause = retry_after(failure.headers)
        if pause and pause > LONGEST_PAUSE:
            return False
        if failure.kind in UNANSWERED:
            # A POST that may have arrived is never repeated, or it could be paid twice.
            return self.body is None
        return failure.kind is FailureKind.RATE_LIMIT

    def on_failure(self, failure: Failure, strikes: int) -> float:
        return retry_after(failure.headers) or backoff(strikes)


class BatchApi:
    """The batches of the account that one model is asked with.

    With `holdout`, no error is quoted, since it could echo any prompt of a batch.
    """

    def __init__(self, asker: Asker, *, holdout: bool) -> None:
        self._client = Client(asker.model)
        self._asker = asker
        self._holdout = holdout

    async def close(self) -> None:
        await self._client.close()

    async def recent_sizes(self) -> dict[str, int]:
        """The number of requests in each of the account's latest batches, by id."""
        try:
            text = await self._request(f"{_PATH}?limit=100")
        except Failure as failure:
            # A gateway may allow batches but not the list of them.
            if failure.kind in (FailureKind.NOT_FOUND, FailureKind.FATAL):
                return {}
            raise
        sizes = {}
        for batch in json.loads(text)["data"]:
            sizes[batch["id"]] = sum(batch["request_counts"].values())
        return sizes

    async def create(self, interactions: Sequence[Json]) -> str:
        """Send the requests of these interactions as a batch, and return its id."""
        # Each body is JSON already, and is sent exactly as it will be recorded.
        entries = []
        for interaction in interactions:
            key = interaction["key"]
            params = interaction["request"]["body"]
            entries.append(f'{{"custom_id":"{key}","params":{params}}}')
        body = '{"requests":[' + ",".join(entries) + "]}"
        text = await self._request(_PATH, body=body.encode())
        batch_id: str = json.loads(text)["id"]
        return batch_id

    async def has_ended(self, batch_id: str) -> bool:
        text = await self._request(f"{_PATH}/{batch_id}")
        status: str = json.loads(text)["processing_status"]
        return status == "ended"

    async def results(self, batch_id: str) -> list[Json]:
        # Not the batch's `results_url`: the key goes to no address that a reply names.
        path = f"{_PATH}/{batch_id}/results"
        headers = {"accept": "application/binary"}  # as the SDK's own call sends
        text = await self._request(path, headers=headers)
        return [json.loads(line) for line in text.split("\n") if line.strip()]

    async def _request(
        self,
        path: str,
        *,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> str:
        request = _BatchRequest(
            client=self._client,
            asker=self._asker,
            path=path,
            body=body,
            headers=headers or {},
            holdout=self._holdout,
        )
        return await with_retries(request)
