"""Which items wait for a person, and in what order."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from judgecal.core.items import Item
from judgecal.core.labels import Criterion, fold
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.core.text import chance, count
from judgecal.store.review_log import DISAGREEMENTS, RANDOM, SECOND_OPINION, SPLIT_VOTES
from judgecal.web.recorded import Recorded


class Step(NamedTuple):
    """One thing to decide."""

    item: str
    criterion: Criterion


class Setting(NamedTuple):
    """What a queue is made from."""

    spec: Spec  # with the items as they now stand
    who: str
    recorded: Recorded
    spec_name: str  # as typed in a command
    seen: frozenset[str]  # items whose label and verdict this person was shown


class Queue:
    action = "label"
    when_empty = ""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.notice = setting, ""
        self.verdicts: dict[
            Step, Verdict
        ] = {}  # only where the person is meant to see them
        items = self.choose()
        self.members = dict.fromkeys(item.id for item in items)
        self.waiting = OrderedDict.fromkeys(
            Step(item.id, criterion)
            for item in items
            for criterion in setting.spec.criteria
            if self.waits(item, criterion)
        )

    def choose(self) -> Sequence[Item]:
        """The items that belong here, in order. Those that are done count too, since that can be undone."""
        raise NotImplementedError

    def waits(self, item: Item, criterion: Criterion) -> bool:
        raise NotImplementedError

    def update(self, names: Iterable[str], items: Mapping[str, Item]) -> None:
        for name in names:
            for criterion in self.setting.spec.criteria if name in self.members else ():
                if name in items and self.waits(items[name], criterion):
                    self.waiting.setdefault(Step(name, criterion))
                else:
                    self.waiting.pop(Step(name, criterion), None)

    def move(self, name: str, *, to_end: bool) -> None:
        """Move an item, with all its criteria in their order, to the end or to the front."""
        for criterion in self.setting.spec.criteria[:: 1 if to_end else -1]:
            if Step(name, criterion) in self.waiting:
                self.waiting.move_to_end(Step(name, criterion), last=to_end)

    def _luck(self, item: Item) -> float:
        """The same after a reload, and different for each person, so that two at work rarely meet."""
        return chance(f"{fold(self.setting.who)}\n{item.id}")

    def _spread(self, items: Iterable[Item]) -> list[Item]:
        """A random order in which every case has its turn before any has another."""
        criteria, turns, place = self.setting.spec.criteria, Counter[str](), {}
        for waits, luck, name, item in sorted(
            (
                any(self.waits(item, criterion) for criterion in criteria),
                self._luck(item),
                item.id,
                item,
            )
            for item in items
        ):
            turns[item.case] += 1
            place[item] = waits, turns[item.case], luck, name
        return sorted(place, key=place.__getitem__)


class Random(Queue):
    when_empty = (
        "No unlabelled item is left. To label more, start again with --from and a file"
        " of new answers."
    )

    def choose(self) -> Sequence[Item]:
        return self._spread(self.setting.spec.items)

    def waits(self, item: Item, criterion: Criterion) -> bool:
        return not item.labels.get(criterion.name) and not item.picked


class SecondOpinion(Queue):
    when_empty = "There is no item that someone else has labelled and you have not."

    def choose(self) -> Sequence[Item]:
        items, seen = self.setting.spec.items, self.setting.seen
        return self._spread(
            item for item in items if any(item.labels.values()) and item.id not in seen
        )

    def waits(self, item: Item, criterion: Criterion) -> bool:
        people = item.labels.get(criterion.name, {})
        return bool(people) and fold(self.setting.who) not in map(fold, people)


class SplitVotes(Queue):
    """Only items on which the judge wavered: a label from here is lost to the figures."""

    when_empty = "No unlabelled item is left on which the judge's trials disagree."

    def choose(self) -> Sequence[Item]:
        spec, name = self.setting.spec, self.setting.spec_name
        items = [
            item for item in spec.items if not item.holdout and self._is_free(item)
        ]
        unity: dict[
            str, float
        ] = {}  # the share of the trials that gave the commonest label
        for criterion in spec.criteria:
            for item, votes in self.setting.recorded.votes(criterion, items).items():
                if len(votes) > 1:
                    unity[item] = min(
                        unity.get(item, 1), max(map(votes.count, votes)) / len(votes)
                    )
        if items and not unity:
            if not spec.models(spec.candidate):
                how = (
                    "List a column for each trial under the judge's 'verdicts', and"
                    " start review again."
                )
            elif spec.trials < 2:
                how = (
                    "Set 'trials: 3' in the spec, score the answers with 'judgecal"
                    " score', and start review again."
                )
            else:
                how = (
                    f"To get some, run 'judgecal score {name} FILE --anyway', where"
                    " FILE holds these answers. Then reload this page."
                )
            self.when_empty = (
                f"No unlabelled item has two recorded trials to compare. {how}"
            )
        split = [item for item in items if unity.get(item.id, 1) < 1]
        return sorted(split, key=lambda item: (unity[item.id], self._luck(item)))

    @staticmethod
    def _is_free(item: Item) -> bool:
        """Picking an item takes it out of every criterion's figures, so it must not count in any yet."""
        return item.picked or not any(item.labels.values())

    def waits(self, item: Item, criterion: Criterion) -> bool:
        return not item.labels.get(criterion.name) and self._is_free(item)


class Disagreements(Queue):
    action = "sort"
    when_empty = "No disagreement is left to sort."

    def choose(self) -> Sequence[Item]:
        spec, unasked = self.setting.spec, set[str]()
        for criterion in spec.criteria:
            items = [
                item
                for item in spec.graded(spec.candidate, criterion)
                if not item.holdout
            ]
            found = self.setting.recorded.verdicts(criterion, items)
            self.verdicts |= {
                Step(name, criterion): verdict for name, verdict in found.items()
            }
            unasked |= {item.id for item in items} - found.keys()
        if unasked:
            self.notice = (
                f"The judge's replies for {count(len(unasked), 'labelled item')} are"
                f" not recorded yet. Run 'judgecal run {self.setting.spec_name}' first,"
                " then reload this page."
            )
        if not self.verdicts:
            self.when_empty = (
                "There is nothing to compare until items have both a label and a"
                " verdict."
            )
        judged = {step.item for step in self.verdicts}
        return [item for item in spec.items if item.id in judged]

    def waits(self, item: Item, criterion: Criterion) -> bool:
        verdict, human = (
            self.verdicts.get(Step(item.id, criterion)),
            item.human(criterion),
        )
        differs = (
            verdict is not None
            and human is not None
            and verdict.label not in (None, human)
        )
        return differs and criterion.name not in (item.reviews or {})


KINDS: dict[str, type[Queue]] = {
    RANDOM: Random,
    SECOND_OPINION: SecondOpinion,
    SPLIT_VOTES: SplitVotes,
    DISAGREEMENTS: Disagreements,
}
