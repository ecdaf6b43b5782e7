"""One model judge on one criterion: its questions, and what its replies amount to."""

from collections.abc import Iterator, Mapping, Sequence

from judgecal.core import verdicts
from judgecal.core.calls import Call, Question, Reply
from judgecal.core.errors import Problems
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.judge import ModelJudge
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Rating
from judgecal.core.spec import Spec
from judgecal.judges.prompts.prompter import Prompter
from judgecal.judges.prompts.templates import BadTemplate, PastLimit
from judgecal.judges.replies.reader import Reader
from judgecal.llm.caller import Caller
from judgecal.llm.prices import cost
from judgecal.measures.probes import edits

_OTHER_SIDE = {"a": "b", "b": "a"}


class Task:
    def __init__(
        self,
        spec: Spec,
        judge: ModelJudge,
        criterion: Criterion,
        items: Sequence[Item],
        probes: bool,
        problems: Problems,
    ) -> None:
        self.judge, self.criterion, self.items, self._spec = (
            judge,
            criterion,
            items,
            spec,
        )
        self.round = 0
        # By variant; for each item, a question for each order.
        self.questions: dict[str, list[tuple[Question, ...]]] = {}
        self._reader = Reader(criterion, spec.unsure)
        for variant in [
            PLAIN,
            *(
                probe
                for probe in spec.probes
                if probes and edits.applies(probe, criterion)
            ),
        ]:
            own = spec.probes.get(variant)
            prompter = Prompter(
                judge, criterion, spec.unsure, variant == "rewording" and (own or True)
            )
            self.questions[variant] = []
            for item in items:
                fields = (
                    item.fields
                    if variant in (PLAIN, "rewording")
                    else edits.edit(variant, own, item, criterion)
                )
                try:
                    self.questions[variant].append(
                        tuple(self._orders(prompter, variant, item, fields))
                    )
                except BadTemplate as error:
                    problem = str(error)
                    if item.holdout and not isinstance(error, PastLimit):
                        problem = self._without_quoting(problem, prompter, item, fields)
                    problems.add(
                        item.place,
                        f"for the judge '{judge.name}' ({judge.place('prompt')}),"
                        f" {problem}.",
                        "this problem",
                    )
                    if isinstance(error, PastLimit):
                        problems.stop_if_any()
            if problems:
                break

    def _without_quoting(
        self, problem: str, prompter: Prompter, item: Item, fields: Mapping[str, str]
    ) -> str:
        """A problem that is just the same with the item's text blanked out holds none of that text."""
        blanked = {name: "x" * len(text) for name, text in fields.items()}
        try:
            list(self._orders(prompter, PLAIN, item, blanked))
        except BadTemplate as error:
            if str(error) == problem:
                return problem
        return (
            "the prompt cannot be filled in with this item's text, which is in the"
            " holdout and so is not quoted. Simplify the prompt, so that it takes any"
            " text"
        )

    def _orders(
        self, prompter: Prompter, variant: str, item: Item, fields: Mapping[str, str]
    ) -> Iterator[Question]:
        topic = f"{self.criterion.name}, {variant}" if variant else self.criterion.name
        if self.judge.prompt is None and (
            absent := [n for n in self.criterion.answer_fields if n not in fields]
        ):
            raise BadTemplate(f"this item has no '{absent[0]}'. Add it")
        yield prompter.question(topic, item, fields)
        if self.criterion.scale.pairwise:
            # Every field that comes as a pair swaps, such as answer_a and answer_b, or source_a and source_b.
            pairs = {
                name: name[:-1] + _OTHER_SIDE[name[-1]]
                for name in fields
                if name[-2:] in ("_a", "_b")
            }
            swapped = {
                name: fields[other] for name, other in pairs.items() if other in fields
            }
            yield prompter.question(f"{topic}, swapped", item, {**fields, **swapped})

    def each_question(self) -> Iterator[Question]:
        return (
            question
            for rows in self.questions.values()
            for orders in rows
            for question in orders
        )

    def rating(self, reply: Reply, swapped: bool = False) -> Rating:
        rating = (
            Rating(None, reply.problem)
            if reply.problem
            else self._reader.read(reply.text)
        )
        if swapped and rating.label:
            return Rating(
                _OTHER_SIDE.get(rating.label, rating.label),
                rating.reason and f"(With a and b swapped.) {rating.reason}",
            )
        return rating

    def grades(self, caller: Caller, trials: Mapping[Question, int]) -> Grades:
        """Read the replies. A question has every trial unless `trials` gives it fewer."""
        grades = Grades(
            self.judge, self.criterion, self.items, {}, {}, round=self.round
        )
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
                    verdicts.of_trials(ratings, self.criterion, self._spec.unsure)
                )
        if usage.output_tokens:
            caller.usual_lengths[self.judge.model, self.judge.one_word] = (
                usage.output_tokens // usage.calls + 1
            )
        usage.calls_per_verdict = self._spec.trials * len(self.criterion.answer_fields)
        usage.cost_per_1000 = (
            None if usage.cost is None else 1000 * plain_cost / max(1, len(self.items))
        )
        return grades
