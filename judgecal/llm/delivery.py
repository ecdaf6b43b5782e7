"""One call, from its first attempt until its reply is recorded or it is given up on."""

from collections.abc import Awaitable, Callable

from judgecal.core.calls import Call, Json
from judgecal.core.errors import Unfinished
from judgecal.llm import holdout
from judgecal.llm.budget import Budget
from judgecal.llm.failures import Failure, FailureKind
from judgecal.llm.lane import Lane
from judgecal.llm.pace import Ticket
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.recordings import interaction_for
from judgecal.llm.retries import MOST_STRIKES, backoff, with_retries

# Puts an interaction and the body of its reply in the cassette.
Recorder = Callable[[Json, Json], Awaitable[None]]

_STRIKES = {FailureKind.THIS_ITEM: MOST_STRIKES, FailureKind.TIME_OUT: 3}
_PUSHING_BACK = (FailureKind.RATE_LIMIT, FailureKind.TIME_OUT)


class Delivery:
    """The attempts at one call. It is `Retriable`."""

    def __init__(
        self,
        call: Call,
        *,
        priced: PricedCalls,
        lane: Lane,
        budget: Budget,
        record: Recorder,
    ) -> None:
        self.call = call
        self.in_flight = False  # from sending until the reply is on disk
        self.halted = False  # once set, there is no further attempt
        self.recorded = False
        self._lane = lane
        self._budget = budget
        self._record = record
        self._expected = priced.expected(call)
        self._interaction = interaction_for(call, priced.body(call))
        self._replies_seen = 0  # the lane's count, as this call last saw it
        self._ticket: Ticket | None = None  # until the pace is told how it went

    async def run(self) -> None:
        """Make the call.

        Raises `Failure` if only this call is lost, and `Unfinished` if all would be.
        """
        lane = self._lane
        self._replies_seen = lane.replies
        try:
            await with_retries(self)
        except Failure as failure:
            all_were_silent = lane.replies == self._replies_seen
            if all_were_silent and failure.kind is not FailureKind.THIS_ITEM:
                lane.note_unanswered(self.call.question.item, failure)
            raise
        finally:
            if self._ticket is not None:
                lane.pace.abandoned()

    async def attempt(self) -> None:
        if self.halted:
            return
        pace = self._lane.pace
        expected = self._expected
        self._ticket = await pace.turn(expected.input_tokens, expected.output_tokens)
        self.in_flight = True
        try:
            request_body = self._interaction["request"]["body"]
            live = await self._lane.send(self.call, request_body)
            pace.succeeded(self._ticket, live.headers)
            self._ticket = None
            await self._record(self._interaction, live.body)
        finally:
            self.in_flight = False
        self._budget.pay(self.call.question.asker.model, live.reply, expected=expected)
        self.recorded = True

    def strikes_for(self, failure: Failure) -> int:
        others_got_through = self._lane.replies > self._replies_seen
        if failure.kind is FailureKind.RATE_LIMIT and others_got_through:
            self._replies_seen = self._lane.replies
            return 0  # it is no fault of this call
        return _STRIKES.get(failure.kind, 1)

    def on_failure(self, failure: Failure, strikes: int) -> float:
        """Stop on what cannot pass. Else tell the pace, and return the further wait."""
        if failure.kind is FailureKind.FATAL and self.call.question.holdout:
            item = holdout.items_of([self.call], most=1, with_places=True)
            raise Unfinished(f"{failure} The call was for {item}.") from None
        self._lane.stop_if_hopeless(failure)

        pause = self._lane.pause_after(failure, strikes)
        assert self._ticket is not None
        self._lane.pace.failed(
            self._ticket,
            failure.headers,
            pushed_back=failure.kind in _PUSHING_BACK,
            pause=pause,
        )
        self._ticket = None
        if pause or self.halted:
            return 0.0
        return backoff(strikes)
