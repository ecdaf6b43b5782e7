"""What a judge would have said, had other cuts labelled its scores."""

from collections.abc import Sequence

from judgecal.core import verdicts
from judgecal.core.cuts import Cut, verdict_at
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.ratings import Verdict


def verdicts_at(cuts: Sequence[Cut], grades: Grades, *, unsure: bool) -> list[Verdict]:
    """The verdicts on the items as they are, with these in place of `grades.cuts`."""
    criterion = grades.criterion
    unused = iter(cuts)
    by_voter = []
    for voter in grades.voters:
        given = voter.verdicts[PLAIN]
        if voter.cut:
            cut = next(unused)
            given = [verdict_at(cut, each, criterion, unsure=unsure) for each in given]
        by_voter.append(given)
    if not grades.members:
        return by_voter[0]
    by_item = zip(*by_voter, strict=True)
    return [verdicts.of_jury(votes, criterion, unsure) for votes in by_item]
