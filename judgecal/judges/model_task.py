"""A model judge at work on one criterion: its questions, and what the replies say."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from judgecal.core import verdicts
from judgecal.core.calls import Asker, Question, Reply
from judgecal.core.errors import Mistake, Problems
from judgecal.core.fields import graded_fields
from judgecal.core.grades import ASKED_LENGTH, PLAIN, Grades, Identity, JudgeFacts
from judgecal.core.items import Item
from judgecal.core.judge import Assignment, Evidence, Task
from judgecal.core.ratings import Rating, Verdict
from judgecal.core.usage import Usage
from judgecal.judges.prompts.instructions import Instructions
from judgecal.judges.prompts.prompter import Prompter
from judgecal.judges.prompts.template_errors import BadTemplate, PastLimit
from judgecal.judges.replies.number_reader import reader_for
from judgecal.judges.unread import ReadingCheck, said_in
from judgecal.llm.prices import cost
from judgecal.llm.requests import make_question
from judgecal.measures.probes import PROBES
from judgecal.measures.probes.edits import edited_fields
from judgecal.measures.requirements import Setup

Fields = Mapping[str, str]
ItemQuestions = tuple[Question, ...]  # one question, or for a pair one in each order

_OTHER_SIDE = {"a": "b", "b": "a"}
_NOT_QUOTED = (
    "the prompt cannot be filled in with this item's text, which is in the holdout and"
    " so is not quoted. Simplify the prompt, so that it takes any text"
)


def _with_sides_swapped(fields: Fields) -> Fields:
    """Swap every field that comes as a pair, such as source_a and source_b."""
    swapped = dict(fields)
    for name in fields:
        if name.endswith(("_a", "_b")):
            other = name[:-1] + _OTHER_SIDE[name[-1]]
            swapped[name] = fields.get(other, fields[name])
    return swapped


def _swapped_back(rating: Rating) -> Rating:
    """A rating of a swapped pair, in terms of the pair as it was written."""
    if not rating.label:
        return rating
    label = _OTHER_SIDE.get(rating.label, rating.label)
    if not rating.reason:
        return Rating(label)
    return Rating(label, f"(With a and b swapped.) {rating.reason}")


class _Variant:
    """Makes the questions for the items as they are, or as one probe changes them."""

    def __init__(
        self,
        name: str,
        assignment: Assignment,
        asker: Asker,
        instructions: Instructions,
    ) -> None:
        probe = PROBES.get(name)
        self.name = name
        self.is_reworded = probe is not None and probe.rewords
        self._edit = probe.edit if probe else None
        self._own_text = assignment.probes.get(name)
        self._criterion = assignment.criterion
        self._asker = asker
        self._needs_answers = instructions.prompt is None
        self._topic = ", ".join(filter(None, [self._criterion.name, name]))
        self.prompter = Prompter(
            instructions,
            assignment.criterion,
            unsure=assignment.unsure,
            synonyms=self.is_reworded and not self._own_text,
            other_template=self._own_text if self.is_reworded else None,
        )
        self.questions: list[ItemQuestions] = []

    def add(self, item: Item, problems: Problems) -> bool:
        """Make an item's questions. False if its prompt cannot be filled in."""
        fields = self._fields_of(item)
        try:
            self.questions.append(self._orders(item, fields))
        except PastLimit as error:
            self._report(item, str(error), problems)
            problems.stop_if_any()
        except BadTemplate as error:
            may_quote = not item.holdout or self._fails_alike(error, item, fields)
            self._report(item, str(error) if may_quote else _NOT_QUOTED, problems)
            return False
        return True

    def _report(self, item: Item, problem: str, problems: Problems) -> None:
        judge = f"'{self._asker.name}' ({self._asker.place_of('prompt')})"
        text = f"for the judge {judge}, {problem}."
        problems.add(item.place, text, kind="this problem")

    def _fails_alike(self, error: BadTemplate, item: Item, fields: Fields) -> bool:
        """Whether the error is the same with the text blanked, so safe to quote."""
        blanked = {name: "x" * len(text) for name, text in fields.items()}
        try:
            self._orders(item, blanked)
        except BadTemplate as other:
            return other.args == error.args
        return False

    def _fields_of(self, item: Item) -> Fields:
        if self._edit is None:
            return item.fields
        return edited_fields(
            item, self._criterion, change=self._edit, own_text=self._own_text
        )

    def _orders(self, item: Item, fields: Fields) -> ItemQuestions:
        for name in graded_fields(self._criterion, fields):
            if self._needs_answers and name not in fields:
                raise BadTemplate(f"this item has no '{name}'. Add it")
        as_written = self._question(item, fields, self._topic)
        if not self._criterion.scale.pairwise:
            return (as_written,)
        swapped = _with_sides_swapped(fields)
        return as_written, self._question(item, swapped, f"{self._topic}, swapped")

    def _question(self, item: Item, fields: Fields, topic: str) -> Question:
        return make_question(
            self._asker,
            partial(self.prompter.prompt, fields),
            topic=topic,
            item=item.id,
            holdout=item.holdout,
            place=item.place,
        )


class _Bill:
    """Adds up what replies cost. Items with the same prompt share their replies."""

    def __init__(self, asker: Asker) -> None:
        self.usage = Usage()
        self.without_probes = 0.0  # dollars, with shared replies counted for each item
        self._model = asker.model
        self._counted: set[str] = set()

    def add(self, question: Question, replies: Sequence[Reply], variant: str) -> None:
        is_new = question.digest not in self._counted
        self._counted.add(question.digest)
        for reply in replies:
            dollars = cost(self._model, reply)
            if is_new:
                self.usage.add(reply, dollars)
            if dollars and variant == PLAIN:
                self.without_probes += dollars


class ModelTask(Task):
    """Asks a model about each item, and reads its replies.

    Every prompt is made and checked when the task is, before any call.
    """

    def __init__(
        self,
        assignment: Assignment,
        problems: Problems,
        *,
        facts: JudgeFacts,
        asker: Asker,
        instructions: Instructions,
    ) -> None:
        self._assignment = assignment
        self._facts = facts
        self._asker = asker
        self._is_sent_as_written = instructions.one_word and bool(instructions.prompt)
        self._read = cache(reader_for(assignment, facts.pass_if).read)

        self._plain = _Variant(PLAIN, assignment, asker, instructions)
        self._items = []  # those that have questions
        for item in assignment.items:
            if self._plain.add(item, problems):
                self._items.append(item)

        self._variants = [self._plain]
        setup = Setup(assignment.criterion, probes=assignment.probes)
        for name in assignment.probes:
            if problems or not PROBES[name].applies(setup):
                continue
            variant = _Variant(name, assignment, asker, instructions)
            for item in assignment.items:
                variant.add(item, problems)
            self._variants.append(variant)

    def questions(self) -> list[Question]:
        questions: list[Question] = []
        for variant in self._variants:
            for orders in variant.questions:
                questions += orders
        return questions

    def _rating(self, reply: Reply) -> Rating:
        if reply.problem:
            return Rating(None, reply.problem)
        return self._read(reply.text)

    def is_settled(self, replies: Sequence[Reply]) -> bool:
        return verdicts.is_settled(
            [self._rating(reply) for reply in replies],
            trials=self._facts.trials,
            criterion=self._assignment.criterion,
            unsure=self._assignment.unsure,
        )

    def _verdicts(
        self, variant: _Variant, evidence: Evidence, bill: _Bill
    ) -> list[Verdict]:
        criterion = self._assignment.criterion
        unsure = self._assignment.unsure
        by_item = []
        for orders in variant.questions:
            ratings = []
            for question in orders:
                replies = evidence.replies(question)
                bill.add(question, replies, variant.name)
                ratings.append([self._rating(reply) for reply in replies])
            if criterion.scale.pairwise:
                ratings[1] = [_swapped_back(rating) for rating in ratings[1]]
            by_item.append(verdicts.of_trials(ratings, criterion, unsure))
        return by_item

    def _identity(self) -> Identity:
        model = self._asker.model
        settings = (model.name, model.api, model.server, model.effort, model.max_tokens)
        return Identity(tuple(map(str, settings)), prompt=self._plain.prompter.texts())

    def _check_numbers(self, evidence: Evidence) -> None:
        """Stop if the replies hold numbers that would go unread, or be misread."""
        texts = []
        for item, orders in zip(self._items, self._plain.questions, strict=True):
            for question in orders:
                replies = evidence.replies(question)
                texts += [(item, reply.text) for reply in replies if not reply.problem]
        criterion = self._assignment.criterion
        check = ReadingCheck(
            said_in(texts, criterion),
            self._assignment,
            read=self._read,
            pass_if=self._facts.pass_if,
        )
        if problem := check.about_numbers(f"replies by '{self._asker.name}'"):
            raise Mistake.at(
                self._asker.place, f"{problem} {self._about_the_replies()}"
            )

    def _about_the_replies(self) -> str:
        if self._is_sent_as_written:
            return (
                "The replies are recorded, and 'pass_if' reads them with no new call."
            )
        return "The replies are recorded."

    def grades(self, evidence: Evidence) -> Grades:
        if self._assignment.must_be_read:
            self._check_numbers(evidence)
        criterion = self._assignment.criterion
        bill = _Bill(self._asker)
        grades = Grades(
            judge=self._facts,
            identity=self._identity(),
            criterion=criterion,
            items=self._items,
            verdicts={},
            asked={},
            usage=bill.usage,
            round=evidence.round,
            prompt=self._plain.prompter.wording(),
        )
        for variant in self._variants:
            digests = [orders[0].digest[:ASKED_LENGTH] for orders in variant.questions]
            grades.asked[variant.name] = digests
            grades.verdicts[variant.name] = self._verdicts(variant, evidence, bill)
            if variant.is_reworded:
                grades.reworded = variant.prompter.wording()

        usage = grades.usage
        usage.calls_per_verdict = self._facts.trials * len(criterion.answer_fields)
        if usage.cost is None:
            usage.cost_per_1000 = None
        else:
            usage.cost_per_1000 = 1000 * bill.without_probes / max(1, len(self._items))
        return grades
