"""What all the calls to one model share."""

import asyncio
import json
from collections.abc import Mapping
from typing import NamedTuple

from judgecal.core.calls import Asker, Call, Json, Reply
from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.llm.client import Client
from judgecal.llm.failures import Failure, FailureKind
from judgecal.llm.pace import Pace
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.recordings import KEY_HEADER
from judgecal.llm.retries import LONGEST_PAUSE, backoff, retry_after
from judgecal.store.cassette import UNREADABLE

_ITEMS_THAT_SHOW_AN_OUTAGE = 4
_PAUSE_WORTH_TELLING = 10  # seconds
_RATE_LIMIT_BACKOFFS = 4  # the pause after a rate limit that names no wait


class LiveReply(NamedTuple):
    """A reply that has just come, both as it was sent and as it was read."""

    body: Json
    headers: Mapping[str, str]
    reply: Reply


class Lane:
    """One model's client and pace, and what its failures have shown so far."""

    def __init__(self, model: Model, console: Console, concurrency: int | None) -> None:
        self.pace = Pace(concurrency)
        self.queue = asyncio.Lock()  # held by the next call to start
        self.open_calls = 0
        self.replies = 0
        self._client = Client(model)
        self._provider = PROVIDERS[model.api]
        self._console = console
        self._was_reached = False
        self._unanswered_items: set[str] = set()  # given up on since the last reply

    async def close(self) -> None:
        await self._client.close()

    def has_room(self) -> bool:
        return self.open_calls < int(self.pace.width)

    async def send(self, call: Call, request_body: str) -> LiveReply:
        """Send a call once. Raises `Failure`."""
        asker = call.question.asker
        response = await self._client.send(
            asker,
            self._provider.PATH,
            body=request_body.encode(),
            headers={KEY_HEADER: call.key},
            holdout=call.question.holdout,
        )
        try:
            body = json.loads(response.text)
            reply = self._provider.reply(body)
        except UNREADABLE:
            raise self._not_a_reply(asker) from None
        self.replies += 1
        self._was_reached = True
        self._unanswered_items.clear()
        return LiveReply(body=body, headers=response.headers, reply=reply)

    def _not_a_reply(self, asker: Asker) -> Failure:
        origin = self._client.origin
        problem = f"{origin} answered, but not as the {asker.model.api} API does."
        if self.replies:
            # Some gateways report a passing failure as a success.
            return Failure(FailureKind.BUSY, problem)
        place = asker.place_of("server")
        message = f"{place}: {problem} Check 'server' and 'api'."
        return Failure(FailureKind.FATAL, message)

    def stop_if_hopeless(self, failure: Failure) -> None:
        """Raise `Unfinished` if no call to this model could get through."""
        if failure.kind in (FailureKind.FATAL, FailureKind.NOT_FOUND):
            raise Unfinished(str(failure))
        # A server that has answered before may only be restarting.
        if failure.kind is FailureKind.NO_SERVER and not self._was_reached:
            raise Unfinished(str(failure))
        self._was_reached = True

    def pause_after(self, failure: Failure, strikes: int) -> float:
        """Seconds for which all calls to this model should wait. Often it is 0."""
        pause = retry_after(failure.headers)
        if pause is None:
            if failure.kind is FailureKind.RATE_LIMIT:
                return _RATE_LIMIT_BACKOFFS * backoff(strikes)
            return 0.0

        if pause > LONGEST_PAUSE:
            minutes = pause / 60
            raise Unfinished(
                f"The service asks for a wait of {minutes:.0f} minutes. {failure}"
            )
        if pause > _PAUSE_WORTH_TELLING and not self.pace.paused:
            self._console.say(
                f"{self._client.origin} asks for a wait of {pause:.0f} seconds."
                " Waiting."
            )
        return pause

    def note_unanswered(self, item: str, failure: Failure) -> None:
        """Note an item that was given up on while no other call had a reply either.

        One bad item does not stop the others. A service that answers nothing does.
        """
        self._unanswered_items.add(item)
        if len(self._unanswered_items) >= _ITEMS_THAT_SHOW_AN_OUTAGE:
            raise Unfinished(f"{failure} Try again later.")
