"""What the judge says about one new answer."""

from collections.abc import Sequence

from msgspec import Struct

from judgecal.core.grades import PLAIN, Grades
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.core.ratings import Verdict


class _ThreeWay(Struct, frozen=True):
    """A pass, a fail or neither, which must not be mistaken for true or false."""

    passed: bool | None
    label: str | None  # None when there is no verdict
    reason: str

    @property
    def not_applicable(self) -> bool:
        """Whether the judge said "does not apply", which is then the `label`."""
        return self.label == NOT_APPLICABLE

    def __bool__(self) -> bool:
        raise TypeError(
            "A grade can be a pass, a fail or no verdict. Test its `passed`, which is"
            " True, False or None."
        )


class CriterionGrade(_ThreeWay, frozen=True):
    """The verdict on one criterion.

    `passed` is None without a verdict, where the criterion does not apply, and on a
    scale that has no passing labels.
    """


class Grade(_ThreeWay, frozen=True):
    """The verdict on one answer, over all criteria.

    `passed` is False if it fails any criterion, and True if it passes all that apply.
    Otherwise it is None: the judge gave no verdict, which is not a fail, or none
    applies. `label` and `reason` are those of the criterion that decided.
    """

    criteria: dict[str, CriterionGrade]


def _criterion_grade(verdict: Verdict, criterion: Criterion) -> CriterionGrade:
    if verdict.label is None:
        return CriterionGrade(passed=None, label=None, reason=verdict.reason)
    passed = None
    if criterion.passing and verdict.label != NOT_APPLICABLE:
        passed = verdict.label in criterion.passing
    reason = verdict.reason or f"the judge said {verdict.label}, and gave no reason"
    return CriterionGrade(passed=passed, label=verdict.label, reason=reason)


def _precedence(grade: CriterionGrade) -> int:
    """A fail decides before a missing verdict does, and that before a pass."""
    if grade.passed is False:
        return 0
    if grade.label is None:
        return 1
    if grade.passed:
        return 2
    if grade.not_applicable:
        return 4
    return 3


def _overall(criteria: dict[str, CriterionGrade]) -> Grade:
    name = min(criteria, key=lambda name: _precedence(criteria[name]))
    deciding = criteria[name]
    reason = deciding.reason
    if len(criteria) > 1:
        reason = f"{name}: {reason}"
    return Grade(
        passed=deciding.passed, label=deciding.label, reason=reason, criteria=criteria
    )


def grades_by_item(by_criterion: Sequence[Grades]) -> list[Grade]:
    """A grade for each item, from one judge's verdicts on every criterion."""
    criteria = [grades.criterion for grades in by_criterion]
    verdict_lists = [grades.verdicts[PLAIN] for grades in by_criterion]
    by_item = []
    for verdicts in zip(*verdict_lists, strict=True):
        by_name = {}
        for criterion, verdict in zip(criteria, verdicts, strict=True):
            by_name[criterion.name] = _criterion_grade(verdict, criterion)
        by_item.append(_overall(by_name))
    return by_item
