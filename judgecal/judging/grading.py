"""A judge's verdicts on a list of items, and the two kinds of judge that need no call."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from msgspec import Struct, field
from msgspec.structs import replace

from judgecal.judging import verdicts
from judgecal.judging.calls import Reply
from judgecal.judging.replies import Reader
from judgecal.labels import Criterion
from judgecal.model import ColumnJudge, Item, Judge, Jury, Rating, Spec, Verdict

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
    asked: dict[str, list[str]]  # by variant: a short fingerprint of what the judge was shown
    usage: Usage = field(default_factory=Usage)
    round: int = 0

    def only(self, keep: Sequence[bool]) -> "Grades":
        return replace(
            self,
            items=list(compress(self.items, keep)),
            verdicts={variant: list(compress(found, keep)) for variant, found in self.verdicts.items()},
            asked={variant: list(compress(marks, keep)) for variant, marks in self.asked.items()},
        )


def from_columns(spec: Spec, judge: ColumnJudge, criterion: Criterion, items: Sequence[Item]) -> Grades:
    reader, columns = Reader(criterion, spec.unsure), judge.columns[criterion.name]
    names = [*columns.verdicts, *columns.swapped, *columns.reasons]
    trials, known = len(columns.verdicts), dict[tuple[str, ...], Verdict]()

    def rating(cell: str, reason: str) -> Rating:
        found = reader.read(cell) if cell.strip() else Rating(None, "the cell is empty")
        return Rating(found.label, reason.strip()) if found.label and reason.strip() else found

    def verdict(item: Item) -> Verdict:
        cells = tuple(item.fields.get(name, "") for name in names)
        if cells not in known:
            reasons = cells[len(cells) - len(columns.reasons) :] or ("",)
            orders = [[rating(cell, reasons[at % len(reasons)]) for at, cell in enumerate(cells[:trials])]]
            orders += [[rating(cell, "") for cell in cells[trials : 2 * trials]]] if columns.swapped else []
            known[cells] = verdicts.of_trials(orders, criterion, spec.unsure)
        return known[cells]

    return Grades(
        judge,
        criterion,
        items,
        {PLAIN: list(map(verdict, items))},
        {PLAIN: [item.first_fingerprint[:10] for item in items]},
    )


def from_jury(spec: Spec, jury: Jury, items: Sequence[Item], members: Sequence[Grades]) -> Grades:
    criterion, rows = (
        members[0].criterion,
        [{item: at for at, item in enumerate(member.items)} for member in members],
    )
    grades = Grades(
        jury,
        criterion,
        items,
        {},
        {},
        total_usage([member.usage for member in members]),
        max(m.round for m in members),
    )
    for variant in [
        variant for variant in members[0].verdicts if all(variant in m.verdicts for m in members)
    ]:
        seats = [[(member, at[item]) for member, at in zip(members, rows, strict=True)] for item in items]
        grades.asked[variant] = [
            "".join(member.asked[variant][at][:5] for member, at in seat) for seat in seats
        ]
        grades.verdicts[variant] = [
            verdicts.of_jury([member.verdicts[variant][at] for member, at in seat], criterion, spec.unsure)
            for seat in seats
        ]
    return grades
