"""A judge whose verdict is the majority of other judges."""

from collections.abc import Mapping, Sequence

from judgecal.core import verdicts
from judgecal.core.errors import Problems
from judgecal.core.grades import Grades, total_usage
from judgecal.core.items import Item
from judgecal.core.judge import ColumnJudge, Jury, ModelJudge
from judgecal.core.spec import Spec
from judgecal.core.text import suggest
from judgecal.files.located import Map


def from_jury(
    spec: Spec, jury: Jury, items: Sequence[Item], members: Sequence[Grades]
) -> Grades:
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
        variant
        for variant in members[0].verdicts
        if all(variant in m.verdicts for m in members)
    ]:
        seats = [
            [(member, at[item]) for member, at in zip(members, rows, strict=True)]
            for item in items
        ]
        grades.asked[variant] = [
            "".join(member.asked[variant][at][:5] for member, at in seat)
            for seat in seats
        ]
        grades.verdicts[variant] = [
            verdicts.of_jury(
                [member.verdicts[variant][at] for member, at in seat],
                criterion,
                spec.unsure,
            )
            for seat in seats
        ]
    return grades


def _jury(
    name: str,
    entry: Map,
    others: Mapping[str, ModelJudge | ColumnJudge],
    problems: Problems,
) -> Jury:
    for index, member in enumerate(entry["jury"]):
        if member not in others:
            problem = (
                f"'{member}' is not a judge that can sit on this jury."
                f" {suggest(member, others)}"
            )
            problems.add(entry["jury"].at(index), problem)
        elif member in entry["jury"][:index]:
            problems.add(
                entry["jury"].at(index),
                f"'{member}' is on this jury twice. Remove one.",
            )
    return Jury(
        name, tuple(others[member] for member in entry["jury"] if member in others)
    )
