"""The calls about to be made: how each is sent, and what it should cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from judgecal.core.calls import Call, Json, Question, Reply
from judgecal.core.text import count, dollars, listing
from judgecal.llm.prices import ASSUMED_IN_WORDS, charge, is_assumed, known_price
from judgecal.llm.prompt_cache import SharedStart, start_to_cache
from judgecal.llm.providers import PROVIDERS

_WORST_PROMPT_FACTOR = 1.5  # how much longer than guessed a prompt may be


def _models_of(calls: Sequence[Call]) -> str:
    return listing(dict.fromkeys(call.question.asker.model.name for call in calls))


def _starts_to_cache(calls: Sequence[Call]) -> dict[tuple[str, str], SharedStart]:
    """By judge and topic, the start of the prompts, where that is worth caching."""
    groups = defaultdict(list)
    for call in calls:
        question = call.question
        groups[question.asker.name, question.topic].append(question)

    starts = {}
    for group, questions in groups.items():
        if start := start_to_cache(questions):
            starts[group] = start
    return starts


class PricedCalls:
    """Calls that have no reply yet, with their requests and their estimated cost.

    `reply_tokens` is the length to expect of a reply, by judge. With `batch`, calls go
    in batches wherever their provider takes them.
    """

    def __init__(
        self, calls: Sequence[Call], reply_tokens: Mapping[str, int], *, batch: bool
    ) -> None:
        self.calls = calls
        self._reply_tokens = reply_tokens
        self._batch = batch
        self._cached_starts = _starts_to_cache(calls)
        self.total = self._likely_total(calls)  # dollars, as the budget counts them

        self.unpriced: list[Call] = []
        self._at_assumed_price: list[Call] = []
        for call in calls:
            model = call.question.asker.model
            if known_price(model) is not None:
                continue
            self.unpriced.append(call)
            if is_assumed(model):
                self._at_assumed_price.append(call)

    def is_batched(self, call: Call) -> bool:
        return self._batch and PROVIDERS[call.question.asker.model.api].TAKES_BATCHES

    def batched_calls(self) -> list[Call]:
        return [call for call in self.calls if self.is_batched(call)]

    def direct_calls(self) -> list[Call]:
        return [call for call in self.calls if not self.is_batched(call)]

    def _cached_start(self, question: Question) -> SharedStart | None:
        return self._cached_starts.get((question.asker.name, question.topic))

    def body(self, call: Call) -> Json:
        """The body of a call's request, marked for the cache where that pays."""
        question = call.question
        model = question.asker.model
        shared = None
        if start := self._cached_start(question):
            shared = start.user_characters
        return PROVIDERS[model.api].request(model, question.prompt(), shared)

    def expected(self, call: Call) -> Reply:
        """An empty reply with the token counts that a call is likely to have."""
        question = call.question
        cached = 0
        if start := self._cached_start(question):
            cached = start.tokens
        return Reply(
            text="",
            problem=None,
            model="",
            input_tokens=max(0, question.tokens - cached),
            cache_read=cached,
            output_tokens=self._reply_tokens[question.asker.name],
            batch=self.is_batched(call),
        )

    def likely(self, call: Call) -> float:
        """Dollars that a call is likely to count for."""
        return charge(call.question.asker.model, self.expected(call))

    def _likely_total(self, calls: Sequence[Call]) -> float:
        return sum(map(self.likely, calls))

    def at_worst(self, call: Call) -> float:
        """Dollars for a call with a long prompt, no cache hit and the longest reply."""
        model = call.question.asker.model
        worst = Reply(
            text="",
            problem=None,
            model="",
            cache_write=int(call.question.tokens * _WORST_PROMPT_FACTOR),
            output_tokens=model.max_tokens,
            batch=self.is_batched(call),
        )
        return charge(model, worst)

    def assumption(self) -> str | None:
        """The sentence to put beside any figure that rests on the assumed price."""
        calls = self._at_assumed_price
        if not calls:
            return None
        price = ASSUMED_IN_WORDS
        if any(map(self.is_batched, calls)):
            price += ", halved in a batch"
        amount = dollars(self._likely_total(calls))
        return (
            f"The budget counts {count(len(calls), 'call')} to {_models_of(calls)} as"
            f" {amount}, at {price}."
        )

    def summary(self) -> str:
        """How many calls there are and what they should cost, in words."""
        text = f"{count(len(self.calls), 'call')} to make"
        trials = len({call.trial for call in self.calls})
        if trials > 1:
            text += f" ({trials} trials of each item)"
        if not self.unpriced:
            return f"{text}, for about {dollars(self.total)}."

        if len(self.unpriced) < len(self.calls):
            known = self.total - self._likely_total(self._at_assumed_price)
            text += f", for about {dollars(known)} where the price is known"
        text += (
            f". The price of {_models_of(self.unpriced)} is unknown; the spec can give"
            " it, in dollars per million tokens, as 'price: {input: 1, output: 5}'."
        )
        if assumption := self.assumption():
            return f"{text} {assumption}"
        return text
