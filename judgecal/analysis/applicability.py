"""How well a judge tells the items to which a criterion does not apply."""

from typing import NamedTuple

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from judgecal.analysis.results import Applicability
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE
from judgecal.core.spec import Spec
from judgecal.measures.sample import Sample, flags

_NOT_TRUSTED = "the judge said N/A, but its calibration does not show that it can tell"


class Marked(NamedTuple):
    """The items that people marked N/A, and what a judge made of them."""

    total: int  # on either side of the holdout, graded or not
    share: float  # of the items that people rated, picked ones aside
    may_say: bool  # the judge is able to say "does not apply"
    graded: Sample
    deciding: Sample  # those that give a fair figure: the holdout's, if there is one

    @property
    def any_recognised(self) -> bool:
        """Whether the calibration gives any support to the judge's N/A."""
        return bool(self.deciding.not_applicable.any())

    def trusted(self, grades: Grades) -> Grades:
        """Grades of new answers, in which an N/A without support is no verdict."""
        if self.any_recognised:
            return grades
        verdicts = []
        for verdict in grades.verdicts[PLAIN]:
            if verdict.label == NOT_APPLICABLE:
                verdict = replace(verdict, label=None, reason=_NOT_TRUSTED, lost=True)
            verdicts.append(verdict)
        return replace(grades, verdicts=grades.verdicts | {PLAIN: verdicts})


def _unpicked(items: list[Item]) -> int:
    return sum(not item.picked for item in items)


def marked_items(spec: Spec, grades: Grades) -> Marked:
    criterion = grades.criterion
    marked = spec.not_applicable(criterion)
    share = 0.0
    if unpicked := _unpicked(marked):
        share = unpicked / (unpicked + _unpicked(spec.labelled(criterion)))

    marked_set = set(marked)
    grades = grades.only([item in marked_set for item in grades.items])
    graded = Sample.of(criterion, grades.items, grades.verdicts[PLAIN], spec.unsure)
    decides = flags([not item.picked for item in grades.items])
    if spec.has_holdout:
        decides &= graded.in_holdout
    return Marked(
        total=len(marked),
        share=share,
        may_say=grades.judge.may_say_not_applicable(criterion),
        graded=graded,
        deciding=graded.where(decides),
    )


def with_items_corrected_away(deciding: Sample, spec: Spec, grades: Grades) -> Sample:
    """The sample with the items that were marked N/A only after seeing the verdict.

    They come back as the disagreements that they were, with no label or verdict.
    """
    criterion = deciding.criterion
    corrected = []
    for item in spec.not_applicable(criterion):
        would_decide = item.holdout == spec.has_holdout and not item.picked
        if would_decide and item.blind(criterion) != NOT_APPLICABLE:
            corrected.append(item)
    if not corrected or not len(deciding):
        return deciding
    verdicts = [grades.verdicts[PLAIN][row] for row in deciding.rows.tolist()]
    wrong = replace(verdicts[0], label=None, abstained=False)
    verdicts += [wrong] * len(corrected)
    return Sample.of(criterion, deciding.items + corrected, verdicts, spec.unsure)


def applicability(labelled: Sample, marked: Marked) -> Applicability | UnsetType:
    """What a result says of N/A. It is unset if nobody said N/A."""
    wrongly_said = int(labelled.not_applicable.sum())
    if not wrongly_said and not marked.total:
        return UNSET
    decided = marked.deciding.decided
    graded = marked.graded.decided
    return Applicability(
        wrongly_said=wrongly_said,
        may_say=marked.may_say,
        recognised=decided.rate(decided.not_applicable),
        missed=graded.ids(~graded.not_applicable),
    )
