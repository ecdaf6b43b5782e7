"""The calls, tokens and dollars behind a judge's verdicts."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from judgecal.core.calls import Reply


class Usage(Struct):
    """The replies behind a judge's verdicts, recorded or new."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # dollars; None when a price is unknown
    calls_per_verdict: int = 0
    cost_per_1000: float | None = 0.0  # verdicts, without probes
    models: dict[str, int] = {}  # replies by the model that really answered
    first_reply: str | None = None
    last_reply: str | None = None

    def add(self, reply: Reply, cost: float | None) -> None:
        self.calls += 1
        self.input_tokens += reply.prompt_tokens
        self.output_tokens += reply.output_tokens
        if cost is None or self.cost is None:
            self.cost = None
        else:
            self.cost += cost
        self.models[reply.model] = self.models.get(reply.model, 0) + 1
        self.first_reply = min(self.first_reply or reply.at, reply.at)
        self.last_reply = max(self.last_reply or reply.at, reply.at)


def _total_dollars(amounts: Sequence[float | None]) -> float | None:
    """The sum, which is unknown if any part is."""
    total = 0.0
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total


def total_usage(parts: Sequence[Usage]) -> Usage:
    models: Counter[str] = Counter()
    times = []
    for part in parts:
        models.update(part.models)
        if part.first_reply and part.last_reply:
            times += [part.first_reply, part.last_reply]
    return Usage(
        calls=sum(part.calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost=_total_dollars([part.cost for part in parts]),
        calls_per_verdict=sum(part.calls_per_verdict for part in parts),
        cost_per_1000=_total_dollars([part.cost_per_1000 for part in parts]),
        models=dict(models),
        first_reply=min(times, default=None),
        last_reply=max(times, default=None),
    )
