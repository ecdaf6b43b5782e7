"""The calls about to be made: how each is sent, and what it should cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from os.path import commonprefix

from judgecal.core.calls import Call, Json, Question, Reply
from judgecal.core.text import count, dollars, listing
from judgecal.llm.prices import (
    ASSUMED_IN_WORDS,
    charge,
    is_assumed,
    known_price,
    smallest_cached,
    tokens_in,
)
from judgecal.llm.providers import PROVIDERS

_WORTH_CACHING = (
    8  # calls; the first few go out together, and each of those pays to write the cache
)


def _shared_start(questions: Sequence[Question]) -> tuple[int, int] | None:
    """Characters of the user's prompt, and tokens in all, that these prompts share, if caching them pays."""
    least = smallest_cached(questions[0].asker.model)
    if (
        least is None
        or len(questions) < _WORTH_CACHING
        or min(question.tokens for question in questions) < least
    ):
        return None
    system, start, _ = questions[0].prompt()
    for prompt in (question.prompt() for question in dict.fromkeys(questions)):
        if prompt.system != system:
            return None
        start = (
            start
            if prompt.user.startswith(start)
            else commonprefix([start, prompt.user])
        )  # noqa: RUF071
    start = start[: start.rfind("\n") + 1]
    if tokens_in(start) < least // 4 and tokens_in(system) >= least:
        start = ""
    return (
        (len(start), tokens) if (tokens := tokens_in(system + start)) >= least else None
    )


def _models_of(calls: Sequence[Call]) -> str:
    return listing(dict.fromkeys(call.question.asker.model.name for call in calls))


class Order:
    def __init__(
        self, calls: Sequence[Call], reply_tokens: Mapping[str, int], batch: bool
    ) -> None:
        self.calls, self._reply_tokens, self._batch = calls, reply_tokens, batch
        groups = defaultdict(list)
        for question, _, _ in calls:
            groups[question.asker.name, question.topic].append(question)
        self._shared = {
            group: _shared_start(questions) for group, questions in groups.items()
        }
        self.total = sum(self.likely(call) for call in calls)  # as the budget counts it
        self.unpriced = [
            call for call in calls if known_price(call.question.asker.model) is None
        ]
        self._assumed = [
            call for call in self.unpriced if is_assumed(call.question.asker.model)
        ]

    def batched(self, call: Call) -> bool:
        return self._batch and call.question.asker.model.api == "anthropic"

    def body(self, call: Call) -> Json:
        question, model = call.question, call.question.asker.model
        shared = self._shared[question.asker.name, question.topic]
        return PROVIDERS[model.api].request(
            model, question.prompt(), shared[0] if shared else None
        )

    def expected(self, call: Call) -> Reply:
        question = call.question
        _, cached = self._shared[question.asker.name, question.topic] or (0, 0)
        received = self._reply_tokens[question.asker.name]
        return Reply(
            "",
            None,
            "",
            max(0, question.tokens - cached),
            0,
            cached,
            received,
            batch=self.batched(call),
        )

    def likely(self, call: Call) -> float:
        return charge(call.question.asker.model, self.expected(call))

    def at_worst(self, call: Call) -> float:
        """With nothing cached, a prompt longer than guessed, and a reply of `max_tokens`."""
        model, tokens = call.question.asker.model, call.question.tokens * 3 // 2
        return charge(
            model,
            Reply(
                "", None, "", 0, tokens, 0, model.max_tokens, batch=self.batched(call)
            ),
        )

    def assumption(self) -> str | None:
        """To be said beside any figure that rests on the assumed price."""
        if not self._assumed:
            return None
        amount = dollars(sum(self.likely(call) for call in self._assumed))
        halved = ", halved in a batch" if any(map(self.batched, self._assumed)) else ""
        return (
            f"The budget counts {count(len(self._assumed), 'call')} to"
            f" {_models_of(self._assumed)} as {amount}, at {ASSUMED_IN_WORDS}{halved}."
        )

    def summary(self) -> str:
        text = f"{count(len(self.calls), 'call')} to make"
        if (trials := len({call.trial for call in self.calls})) > 1:
            text += f" ({trials} trials of each item)"
        if not self.unpriced:
            return f"{text}, for about {dollars(self.total)}."
        if len(self.unpriced) < len(self.calls):
            known = self.total - sum(self.likely(call) for call in self._assumed)
            text += f", for about {dollars(known)} where the price is known"
        text += (
            f". The price of {_models_of(self.unpriced)} is unknown; the spec can give"
            " it, in dollars per million tokens, as 'price: {input: 1, output: 5}'."
        )
        if assumption := self.assumption():
            return f"{text} {assumption}"
        return text
