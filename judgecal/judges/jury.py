"""A judge whose verdict is the majority of other judges."""

from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from judgecal.core import verdicts
from judgecal.core.errors import Problems
from judgecal.core.grades import Grades, Identity, JudgeFacts, JudgeKind
from judgecal.core.judge import Assignment, Evidence, Judge, Task
from judgecal.core.labels import Criterion
from judgecal.core.text import suggest
from judgecal.core.usage import total_usage
from judgecal.judges.declaration import Declaration, JudgeEntry, names_key
from judgecal.judges.model_judge import placeholder

_MARK_LENGTH = 5  # of each member's fingerprint of what it was asked


class Jury(Struct, frozen=True, eq=False):
    """Other judges of the spec, voting."""

    name: str
    members: tuple[Judge, ...]

    def facts(self, criterion: Criterion) -> JudgeFacts:
        members = [member.facts(criterion) for member in self.members]
        return JudgeFacts(
            name=self.name,
            kind=JudgeKind.JURY,
            trials=max(member.trials for member in members),
            members=tuple(member.name for member in members),
            makers=sum((member.makers for member in members), ()),
            models=sum((member.models for member in members), ()),
            examples=sum((member.examples for member in members), ()),
            shown_fields=sum((member.shown_fields for member in members), ()),
            verdict_columns=sum((member.verdict_columns for member in members), ()),
            both_orders=any(member.both_orders for member in members),
            can_be_probed=all(member.can_be_probed for member in members),
        )

    def task(self, assignment: Assignment, problems: Problems) -> Task:
        return _JuryTask(self, assignment)


def _shared_variants(members: Sequence[Grades]) -> list[str]:
    """The variants of the items that every member has graded."""
    variants = []
    for variant in members[0].verdicts:
        if all(variant in member.verdicts for member in members):
            variants.append(variant)
    return variants


def _identity(members: Sequence[Grades]) -> Identity:
    return Identity(
        model=tuple(chain.from_iterable(member.identity.model for member in members)),
        prompt=tuple(chain.from_iterable(member.identity.prompt for member in members)),
    )


class _JuryTask(Task):
    """Merges the members' grades."""

    def __init__(self, jury: Jury, assignment: Assignment) -> None:
        self._jury = jury
        self._assignment = assignment

    def _on_the_same_items(self, member: Grades) -> Grades:
        """A member's grades, without the items that another has as examples."""
        items = set(self._assignment.items)
        return member.only([item in items for item in member.items])

    def grades(self, evidence: Evidence) -> Grades:
        criterion = self._assignment.criterion
        items = self._assignment.items
        unsure = self._assignment.unsure
        members = [self._on_the_same_items(member) for member in evidence.members]
        grades = Grades(
            judge=self._jury.facts(criterion),
            identity=_identity(members),
            criterion=criterion,
            items=items,
            verdicts={},
            asked={},
            usage=total_usage([member.usage for member in members]),
            round=max(member.round for member in members),
            is_cross_fitted=any(member.is_cross_fitted for member in members),
            members=members,
        )
        for variant in _shared_variants(members):
            grades.verdicts[variant] = []
            grades.asked[variant] = []
            for row in range(len(items)):
                votes = [member.verdicts[variant][row] for member in members]
                marks = [
                    member.asked[variant][row][:_MARK_LENGTH] for member in members
                ]
                verdict = verdicts.of_jury(votes, criterion, unsure)
                grades.verdicts[variant].append(verdict)
                grades.asked[variant].append("".join(marks))
        return grades


def _parse(entry: JudgeEntry) -> Judge:
    names = entry.keys["jury"]
    members = []
    for index, name in enumerate(names):
        if name not in entry.others:
            problem = f"'{name}' is not a judge that can sit on this jury."
            hint = suggest(name, entry.others)
            entry.problems.add(names.place_of(index), f"{problem} {hint}")
            continue
        if name in names[:index]:
            problem = f"'{name}' is on this jury twice. Remove one."
            entry.problems.add(names.place_of(index), problem)
        members.append(entry.others[name])
    if not members:
        return placeholder(entry.name, entry.place, trials=entry.trials)
    return Jury(entry.name, tuple(members))


KIND = Declaration(
    marker="jury",
    keys={
        "jury": names_key(
            "Other judges in this spec, whose majority is this judge's verdict.",
            example=["strict", "gentle", "brief"],
            fewest=2,
        ),
    },
    parse=_parse,
)
