"""One judge's verdicts on a list of items, and the replies behind them."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from msgspec import Struct, field
from msgspec.structs import replace

from judgecal.core.calls import Reply
from judgecal.core.items import Item
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Verdict

PLAIN = ""  # the item as it is; other variants are named after their probe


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

    def add(self, reply: Reply, price: float | None) -> None:
        self.calls += 1
        self.input_tokens += reply.input_tokens + reply.cache_write + reply.cache_read
        self.output_tokens += reply.output_tokens
        self.cost = None if price is None or self.cost is None else self.cost + price
        self.models[reply.model] = self.models.get(reply.model, 0) + 1
        self.first_reply, self.last_reply = (
            min(self.first_reply or reply.at, reply.at),
            max(self.last_reply or "", reply.at),
        )


def total_usage(parts: Sequence[Usage]) -> Usage:
    def dollars(amounts: list[float | None]) -> float | None:
        return None if None in amounts else sum(filter(None, amounts), 0.0)

    return Usage(
        sum(part.calls for part in parts),
        sum(part.input_tokens for part in parts),
        sum(part.output_tokens for part in parts),
        dollars([part.cost for part in parts]),
        sum(part.calls_per_verdict for part in parts),
        dollars([part.cost_per_1000 for part in parts]),
        dict(sum((Counter(part.models) for part in parts), Counter[str]())),
        min((part.first_reply for part in parts if part.first_reply), default=None),
        max((part.last_reply for part in parts if part.last_reply), default=None),
    )


class Grades(Struct):
    """One judge on one criterion. Each list has an entry for each item."""

    judge: Judge
    criterion: Criterion
    items: Sequence[Item]
    verdicts: dict[str, list[Verdict]]  # by variant
    asked: dict[
        str, list[str]
    ]  # by variant: a short fingerprint of what the judge was shown
    usage: Usage = field(default_factory=Usage)
    round: int = 0

    def only(self, keep: Sequence[bool]) -> "Grades":
        return replace(
            self,
            items=list(compress(self.items, keep)),
            verdicts={
                variant: list(compress(found, keep))
                for variant, found in self.verdicts.items()
            },
            asked={
                variant: list(compress(marks, keep))
                for variant, marks in self.asked.items()
            },
        )
