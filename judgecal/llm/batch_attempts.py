"""How often each call has been put in a batch, and why it has no reply."""

from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus

from judgecal.core.calls import Call, Json
from judgecal.core.errors import Unfinished
from judgecal.core.text import count, excerpt
from judgecal.llm import holdout
from judgecal.llm.failures import LONGEST_QUOTE, rejection
from judgecal.store.cassette import compact

_MOST_ATTEMPTS = 3


class BatchAttempts:
    """Decides which calls are worth another batch, and explains the rest."""

    def __init__(self) -> None:
        # What to say of a call for which the service gave no error of its own.
        self.general_reason = "They expired."
        self._attempts: Counter[str] = Counter()
        # By key, what the service said.
        self._rejections: dict[str, str] = {}
        self._passing_errors: dict[str, str] = {}

    def any_made(self) -> bool:
        return bool(self._attempts)

    def note_sent(self, call: Call) -> None:
        self._attempts[call.key] += 1

    def note_error(self, key: str, result: Json) -> None:
        """Take in the result of a call that the service marked as errored."""
        error = result["error"].get("error", result["error"])
        if error.get("type") == "invalid_request_error":
            self._rejections[key] = compact({"error": error})
            self._attempts[key] = _MOST_ATTEMPTS  # sending it again would not help
        else:
            message = str(error.get("message"))
            self._passing_errors[key] = excerpt(message, LONGEST_QUOTE)

    def worth_sending(self, calls: Sequence[Call]) -> list[Call]:
        return [call for call in calls if self._attempts[call.key] < _MOST_ATTEMPTS]

    def given_up(self, calls: Sequence[Call]) -> Unfinished:
        """The error to raise when none of these calls is worth sending again."""
        items = holdout.items_of(calls, most=5, with_places=True)
        reason = self._why_failed(holdout.example_among(calls))
        return Unfinished(
            f"{count(len(calls), 'call')} (for {items}) failed in a batch. {reason}"
        )

    def _why_failed(self, call: Call) -> str:
        question = call.question
        if call.key in self._rejections:
            failure = rejection(
                question.asker,
                "The service",
                status=HTTPStatus.BAD_REQUEST.value,
                text=self._rejections[call.key],
                holdout=question.holdout,
            )
            return str(failure)
        if call.key not in self._passing_errors:
            return self.general_reason
        if question.holdout:
            return f"The service reported an error; try again later. {holdout.WITHHELD}"
        return f'The service said: "{self._passing_errors[call.key]}"'
