"""Every judge's verdicts on a list of items, whether from a model, from columns or from a jury."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

from msgspec import Struct, field
from msgspec.structs import replace

from judgecal.errors import Problems
from judgecal.judging import edits, verdicts
from judgecal.judging.caller import Caller
from judgecal.judging.calls import Call, Question, Reply
from judgecal.judging.prices import cost
from judgecal.judging.prompts import Prompter
from judgecal.judging.replies import Reader
from judgecal.model import (
    ColumnJudge,
    Criterion,
    Item,
    Judge,
    Jury,
    ModelJudge,
    Rating,
    Spec,
    Verdict,
    voters,
)
from judgecal.spec.templates import BadTemplate

PLAIN = ""  # the item as it is; other variants are named after their probe
_OTHER_SIDE = {"a": "b", "b": "a"}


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


class Task:
    """The prompts of one model judge on one criterion."""

    def __init__(
        self,
        spec: Spec,
        judge: ModelJudge,
        criterion: Criterion,
        items: Sequence[Item],
        probes: bool,
        problems: Problems,
    ) -> None:
        self.judge, self.criterion, self.items, self._spec = judge, criterion, items, spec
        self.round = 0
        self.questions: dict[
            str, list[tuple[Question, ...]]
        ] = {}  # by variant; for each item, one for each order
        self._reader = Reader(criterion, spec.unsure)
        for variant in [
            PLAIN,
            *(probe for probe in spec.probes if probes and edits.applies(probe, criterion)),
        ]:
            own = spec.probes.get(variant)
            prompter = Prompter(judge, criterion, spec.unsure, variant == "rewording" and (own or True))
            self.questions[variant] = []
            for item in items:
                fields = (
                    item.fields
                    if variant in (PLAIN, "rewording")
                    else edits.edit(variant, own, item, criterion)
                )
                try:
                    self.questions[variant].append(tuple(self._orders(prompter, variant, item, fields)))
                except BadTemplate as error:
                    problems.add(
                        item.place,
                        f"for the judge '{judge.name}' ({judge.place('prompt')}), {error}.",
                        "this problem",
                    )
                    if "limit" in str(error):
                        problems.stop_if_any()
            if problems:
                break

    def _orders(
        self, prompter: Prompter, variant: str, item: Item, fields: Mapping[str, str]
    ) -> Iterator[Question]:
        topic = f"{self.criterion.name}, {variant}" if variant else self.criterion.name
        if self.judge.prompt is None and (
            absent := [n for n in self.criterion.answer_fields if n not in fields]
        ):
            raise BadTemplate(f"this item has no '{absent[0]}'. Add it")
        yield prompter.question(topic, item.id, fields)
        if self.criterion.scale.kind == "pairwise":
            # Every field that comes as a pair swaps, such as answer_a and answer_b, or source_a and source_b.
            pairs = {name: name[:-1] + _OTHER_SIDE[name[-1]] for name in fields if name[-2:] in ("_a", "_b")}
            swapped = {name: fields[other] for name, other in pairs.items() if other in fields}
            yield prompter.question(f"{topic}, swapped", item.id, {**fields, **swapped})

    def each_question(self) -> Iterator[Question]:
        return (question for rows in self.questions.values() for orders in rows for question in orders)

    def rating(self, reply: Reply, swapped: bool = False) -> Rating:
        rating = Rating(None, reply.problem) if reply.problem else self._reader.read(reply.text)
        if swapped and rating.label:
            return Rating(
                _OTHER_SIDE.get(rating.label, rating.label),
                rating.reason and f"(With a and b swapped.) {rating.reason}",
            )
        return rating

    def grades(self, caller: Caller, trials: Mapping[Question, int]) -> Grades:
        """Read the replies. A question has every trial unless `trials` gives it fewer."""
        grades = Grades(self.judge, self.criterion, self.items, {}, {}, round=self.round)
        usage, counted, plain_cost = grades.usage, set(), 0.0
        for variant, rows in self.questions.items():
            grades.asked[variant] = [orders[0].digest[:10] for orders in rows]
            grades.verdicts[variant] = []
            for orders in rows:
                ratings: list[list[Rating]] = [[] for _ in orders]
                for order, question in enumerate(orders):
                    for trial in range(1, trials.get(question, self._spec.trials) + 1):
                        reply = caller.reply(Call(question, self.round, trial))
                        price = cost(self.judge.model, reply)
                        plain_cost += (price or 0) * (variant == PLAIN)
                        if question.digest not in counted:
                            usage.add(reply, price)
                        ratings[order].append(self.rating(reply, swapped=order == 1))
                    counted.add(question.digest)
                grades.verdicts[variant].append(
                    verdicts.of_trials(ratings, self.criterion.scale, self._spec.unsure)
                )
        usage.calls_per_verdict = self._spec.trials * len(self.criterion.answer_fields)
        usage.cost_per_1000 = None if usage.cost is None else 1000 * plain_cost / max(1, len(self.items))
        return grades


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
            known[cells] = verdicts.of_trials(orders, criterion.scale, spec.unsure)
        return known[cells]

    return Grades(
        judge,
        criterion,
        items,
        {PLAIN: list(map(verdict, items))},
        {PLAIN: [item.fingerprint[:10] for item in items]},
    )


def _from_jury(spec: Spec, jury: Jury, items: Sequence[Item], members: Sequence[Grades]) -> Grades:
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
            verdicts.of_jury(
                [member.verdicts[variant][at] for member, at in seat], criterion.scale, spec.unsure
            )
            for seat in seats
        ]
    return grades


class Plan:
    """Everything to ask, with every prompt made and checked before any call.

    With `answers`, these are graded in place of the labelled items, and there are no probes.
    """

    def __init__(
        self,
        spec: Spec,
        judges: Sequence[Judge],
        answers: Sequence[Item] | None = None,
        rounds: Mapping[ModelJudge, int] | None = None,
    ) -> None:
        problems, self._spec, self._judges = Problems(), spec, judges
        self.rounds = dict(rounds or {})
        self._items = {
            (judge, criterion): spec.graded(judge, criterion) if answers is None else answers
            for judge in dict.fromkeys([*(voter for judge in judges for voter in voters(judge)), *judges])
            for criterion in spec.criteria
        }
        self.tasks = {
            (judge, criterion): Task(spec, judge, criterion, items, answers is None, problems)
            for (judge, criterion), items in self._items.items()
            if isinstance(judge, ModelJudge)
        }
        problems.stop_if_any()

    def calls(self, caller: Caller, trials: int) -> list[Call]:
        """The first `trials` trials of every question."""
        for judge in {task.judge for task in self.tasks.values()}:
            own = [task for task in self.tasks.values() if task.judge is judge]
            if judge not in self.rounds:
                self.rounds[judge] = caller.round_for(
                    question for task in own for question in task.each_question()
                )
            for task in own:
                task.round = self.rounds[judge]
        return [
            Call(question, task.round, trial)
            for task in self.tasks.values()
            for question in task.each_question()
            for trial in range(1, trials + 1)
        ]

    def grade(self, caller: Caller) -> list[Grades]:
        """Ask every trial, as a calibration must: stopping at a settled majority would hide instability."""
        caller.fetch(self.calls(caller, self._spec.trials))
        return self.read(caller, {})

    def grade_until_settled(self, caller: Caller) -> list[Grades]:
        """Ask a bare majority of the trials, then more only where they could change the verdict."""
        spec, first = self._spec, self._spec.trials // 2 + 1
        calls = self.calls(caller, first)
        trials = {call.question: first for call in calls}
        unsettled = [(task, question) for task in self.tasks.values() for question in task.each_question()]
        while calls:
            caller.fetch(calls)

            def settled(task: Task, question: Question) -> bool:
                replies = (
                    caller.reply(Call(question, task.round, trial + 1)) for trial in range(trials[question])
                )
                return verdicts.is_settled(
                    list(map(task.rating, replies)), spec.trials, task.criterion.scale, spec.unsure
                )

            unsettled = [pair for pair in unsettled if trials[pair[1]] < spec.trials and not settled(*pair)]
            for _, question in unsettled:
                trials[question] += 1
            calls = [Call(question, task.round, trials[question]) for task, question in unsettled]
        return self.read(caller, trials)

    def read(self, caller: Caller, trials: Mapping[Question, int]) -> list[Grades]:
        done: dict[tuple[Judge, Criterion], Grades] = {}
        for (judge, criterion), items in self._items.items():
            if isinstance(judge, Jury):
                grades = _from_jury(
                    self._spec, judge, items, [done[member, criterion] for member in judge.members]
                )
            elif isinstance(judge, ColumnJudge):
                grades = from_columns(self._spec, judge, criterion, items)
            else:
                grades = self.tasks[judge, criterion].grades(caller, trials)
            done[judge, criterion] = grades
        return [done[judge, criterion] for criterion in self._spec.criteria for judge in self._judges]
