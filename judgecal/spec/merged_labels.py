"""Makes pass or fail of a criterion with many labels, when its judges give scores.

A cut has only two sides. So people's 4 or 5 is then a pass, and their 2 a fail.
"""

from msgspec.structs import replace

from judgecal.core.labels import PASS_FAIL, Criterion, Scale, ScaleKind
from judgecal.files.located import Map


def _has_pass_if(judge: Map, criterion: Criterion) -> bool:
    written = judge.get("pass_if")
    if isinstance(written, Map):
        return criterion.name in written
    return written is not None


def _is_only_scored(criterion: Criterion, document: Map) -> bool:
    voters = [
        judge for judge in document.get("judges", {}).values() if "jury" not in judge
    ]
    return bool(voters) and all(_has_pass_if(judge, criterion) for judge in voters)


def merged_if_scored(criterion: Criterion, document: Map) -> Criterion:
    """The criterion on pass/fail, if it has more labels and every judge has a cut."""
    scale = criterion.scale
    if len(scale.labels) <= 2 or not criterion.passing:
        return criterion
    if not _is_only_scored(criterion, document):
        return criterion

    passing, failing = PASS_FAIL.labels
    spellings = {passing: passing, failing: failing}
    for spelling, label in scale.spellings.items():
        spellings[spelling] = passing if label in criterion.passing else failing
    merged = Scale(
        kind=ScaleKind.PASS_FAIL,
        labels=PASS_FAIL.labels,
        spellings=spellings,
        na_spellings=scale.na_spellings,
        merged_from=scale,
    )
    return replace(criterion, scale=merged, passing=frozenset({passing}))
