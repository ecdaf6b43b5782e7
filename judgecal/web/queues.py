"""The kinds of queue: which items wait for a person, and in what order."""

from abc import ABC, abstractmethod
from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion, fold
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.core.text import chance, count
from judgecal.store.review_actions import ActionKind, QueueName
from judgecal.web.recorded import RecordedVerdicts


class Step(NamedTuple):
    """One thing to decide: one item on one criterion."""

    item_id: str
    criterion: Criterion


class QueueSource(NamedTuple):
    """What a queue is made from."""

    spec: Spec  # with the items as they now stand
    spec_name: str  # as typed in a command
    recorded: RecordedVerdicts
    who: str
    revealed: frozenset[str]  # items whose label and verdict this person has seen


class Queue(ABC):
    """The steps that wait for one person, in order."""

    action = ActionKind.LABEL  # what saving a step does
    undo_action = ActionKind.UNDO_LABEL
    when_empty = ""  # what the page says once nothing waits
    notice = ""  # a warning above the queue

    def __init__(self, source: QueueSource) -> None:
        self.source = source
        self.spec = source.spec
        self.verdicts: dict[Step, Verdict] = {}  # only those that the person may see
        self._person = fold(source.who)

        items = self.choose_items()
        self.item_ids = dict.fromkeys(item.id for item in items)  # an ordered set
        self.waiting: OrderedDict[Step, None] = OrderedDict()
        for item in items:
            for criterion in self.spec.criteria:
                if self.waits(item, criterion):
                    self.waiting[Step(item.id, criterion)] = None

    @abstractmethod
    def choose_items(self) -> Sequence[Item]:
        """The items that belong here, in order.

        Those that are done belong too, since that can be undone.
        """

    @abstractmethod
    def waits(self, item: Item, criterion: Criterion) -> bool:
        """Whether this step is still to be decided."""

    def first(self) -> Step | None:
        return next(iter(self.waiting), None)

    def update(self, item_ids: Iterable[str], items: Mapping[str, Item]) -> None:
        """Add and drop the steps of the items named, to match `items`."""
        for item_id in item_ids:
            if item_id not in self.item_ids:
                continue
            item = items.get(item_id)
            for criterion in self.spec.criteria:
                step = Step(item_id, criterion)
                if item is not None and self.waits(item, criterion):
                    self.waiting.setdefault(step)
                else:
                    self.waiting.pop(step, None)

    def move_to_front(self, item_id: str) -> None:
        for step in reversed(self._waiting_steps(item_id)):
            self.waiting.move_to_end(step, last=False)

    def move_to_back(self, item_id: str) -> None:
        for step in self._waiting_steps(item_id):
            self.waiting.move_to_end(step)

    def _waiting_steps(self, item_id: str) -> list[Step]:
        steps = [Step(item_id, criterion) for criterion in self.spec.criteria]
        return [step for step in steps if step in self.waiting]

    def _random_key(self, item: Item) -> float:
        """A sort key that looks random, but is the same after a reload.

        It differs for each person, so that two at work rarely meet.
        """
        return chance(f"{self._person}\n{item.id}")

    def _shuffle_by_case(self, items: Iterable[Item]) -> list[Item]:
        """A random order in which every case has its turn before any has another.

        Items that are done come first, and use up their case's first turns.
        """
        done = []
        waiting = []
        for item in sorted(items, key=lambda item: (self._random_key(item), item.id)):
            if any(self.waits(item, criterion) for criterion in self.spec.criteria):
                waiting.append(item)
            else:
                done.append(item)

        turns_taken: Counter[str] = Counter()
        turn = {}
        for item in done + waiting:
            turns_taken[item.case] += 1
            turn[item] = turns_taken[item.case]
        done.sort(key=turn.__getitem__)
        waiting.sort(key=turn.__getitem__)
        return done + waiting


class RandomQueue(Queue):
    """Unlabelled items, in random order."""

    when_empty = (
        "No unlabelled item is left. To label more, start again with --from and a file"
        " of new answers."
    )

    def choose_items(self) -> Sequence[Item]:
        return self._shuffle_by_case(self.spec.items)

    def waits(self, item: Item, criterion: Criterion) -> bool:
        return not item.labels.get(criterion.name) and not item.picked


class SecondOpinionQueue(Queue):
    """Items that others have labelled, and whose labels this person has not seen."""

    when_empty = "There is no item that someone else has labelled and you have not."

    def choose_items(self) -> Sequence[Item]:
        items = []
        for item in self.spec.items:
            if any(item.labels.values()) and item.id not in self.source.revealed:
                items.append(item)
        return self._shuffle_by_case(items)

    def waits(self, item: Item, criterion: Criterion) -> bool:
        people = item.labels.get(criterion.name)
        if not people:
            return False
        return self._person not in map(fold, people)


class SplitVotesQueue(Queue):
    """Items on which the judge's trials disagree, the most divided first.

    It holds no others, because a label given here is left out of the figures.
    """

    when_empty = "No unlabelled item is left on which the judge's trials disagree."

    def choose_items(self) -> Sequence[Item]:
        dev_items = [item for item in self.spec.items if not item.holdout]
        items = [item for item in dev_items if _can_be_picked(item)]
        majority = self._smallest_majorities(items)
        if items and not majority:
            self.when_empty = (
                "No unlabelled item has two recorded trials to compare."
                f" {self._how_to_get_trials()}"
            )
        split = [item for item in items if majority.get(item.id, 1) < 1]
        split.sort(key=lambda item: (majority[item.id], self._random_key(item)))
        return split

    def waits(self, item: Item, criterion: Criterion) -> bool:
        return not item.labels.get(criterion.name) and _can_be_picked(item)

    def _smallest_majorities(self, items: Sequence[Item]) -> dict[str, float]:
        """By id, the share of trials that gave the commonest label.

        The most divided criterion counts. Items with under two trials are left out.
        """
        majority: dict[str, float] = {}
        for criterion in self.spec.criteria:
            votes_by_id = self.source.recorded.votes(criterion, items)
            for item_id, votes in votes_by_id.items():
                if len(votes) > 1:
                    share = max(map(votes.count, votes)) / len(votes)
                    majority[item_id] = min(share, majority.get(item_id, 1))
        return majority

    def _how_to_get_trials(self) -> str:
        if not self.spec.models(self.spec.candidate):
            return (
                "List a column for each trial under the judge's 'verdicts', and start"
                " review again."
            )
        if self.spec.trials < 2:
            return (
                "Set 'trials: 3' in the spec, score the answers with 'judgecal score',"
                " and start review again."
            )
        return (
            f"To get some, run 'judgecal score {self.source.spec_name} FILE --anyway',"
            " where FILE holds these answers. Then reload this page."
        )


def _can_be_picked(item: Item) -> bool:
    """Whether an item counts in no figure yet.

    Picking it takes it out of the figures of every criterion.
    """
    return item.picked or not any(item.labels.values())


class DisagreementsQueue(Queue):
    """Items outside the holdout on which the judge and people differ.

    As in reports, an item that people marked N/A is not one of them.
    """

    action = ActionKind.SORT
    undo_action = ActionKind.UNDO_SORT
    when_empty = "No disagreement is left to sort."

    def choose_items(self) -> Sequence[Item]:
        unrecorded: set[str] = set()
        for criterion in self.spec.criteria:
            graded = self.spec.graded(self.spec.candidate, criterion)
            dev_items = [item for item in graded if not item.holdout]
            verdicts = self.source.recorded.verdicts(criterion, dev_items)
            for item in dev_items:
                if item.id in verdicts:
                    self.verdicts[Step(item.id, criterion)] = verdicts[item.id]
                else:
                    unrecorded.add(item.id)

        if unrecorded:
            items = count(len(unrecorded), "labelled item")
            self.notice = (
                f"The judge's replies for {items} are not recorded yet. Run 'judgecal"
                f" run {self.source.spec_name}' first, then reload this page."
            )
        if not self.verdicts:
            self.when_empty = (
                "There is nothing to compare until items have both a label and a"
                " verdict."
            )
        judged = {step.item_id for step in self.verdicts}
        return [item for item in self.spec.items if item.id in judged]

    def waits(self, item: Item, criterion: Criterion) -> bool:
        verdict = self.verdicts.get(Step(item.id, criterion))
        if verdict is None or verdict.label is None:
            return False
        human = item.human(criterion)
        if human in (None, NOT_APPLICABLE, verdict.label):
            return False
        return item.review(criterion) is None


QUEUE_KINDS: dict[str, type[Queue]] = {
    QueueName.RANDOM: RandomQueue,
    QueueName.SECOND_OPINION: SecondOpinionQueue,
    QueueName.SPLIT_VOTES: SplitVotesQueue,
    QueueName.DISAGREEMENTS: DisagreementsQueue,
}
