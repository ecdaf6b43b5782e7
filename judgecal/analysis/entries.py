"""The items that a report lists, and a likely cause for each disagreement."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.analysis.results import BucketSource, Entry, Segment
from judgecal.analysis.segments import BLANK
from judgecal.core.buckets import Bucket
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import GRADED_FIELDS, Item
from judgecal.core.labels import fold
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.measures.sample import Sample

_MOST_FIELDS = 4  # shown for an item that has no question or answer


class Lists(NamedTuple):
    """Every item outside the holdout, and those among them that are worth reading."""

    ratings: list[Entry]
    disagreements: list[Entry]
    unstable: list[Entry]
    no_verdict: list[Entry]
    abstained: list[Entry]


def entry(item: Item, human: str, verdict: Verdict) -> Entry:
    return Entry(
        item.id,
        human,
        verdict.label,
        verdict.reason,
        [r.label for r in verdict.ratings],
    )


def text_of(
    item: Item, seen: Sequence[str], verdict_fields: frozenset[str]
) -> dict[str, str]:
    """What a reader needs in order to weigh a verdict: what the judge saw, or else what was graded."""
    names = [
        name
        for name in dict.fromkeys((*GRADED_FIELDS[:2], *seen, *GRADED_FIELDS[2:]))
        if name in item.fields
    ]
    if not names:
        others = [
            name for name in item.fields if name not in verdict_fields and name != "id"
        ]
        prose = (name for name in others if len(item.fields[name].split()) > 2)
        names = sorted(prose, key=lambda name: -len(item.fields[name]))[:_MOST_FIELDS]
    return {
        name: item.fields[name]
        for name in names
        if item.fields[name] or name in GRADED_FIELDS[2:]
    }


def seen_by(grades: Grades) -> list[str]:
    return [name for name in grades.judge.shown_fields if name not in GRADED_FIELDS]


def outvoted(everyone: Sequence[Grades]) -> set[Item]:
    """Items on which two judges or more all give one label."""
    judges = [grades for grades in everyone if not grades.judge.members]
    if len(judges) < 2:
        return set()
    said = [
        {
            item: verdict.label
            for item, verdict in zip(g.items, g.verdicts[PLAIN], strict=True)
        }
        for g in judges
    ]
    return {
        item
        for item, label in said[0].items()
        if label and all(other.get(item) == label for other in said[1:])
    }


def suggest_bucket(
    item: Item,
    labels: Mapping[str, str],
    verdict: Verdict,
    unanimous: bool,
    segments: Sequence[Segment],
) -> Bucket:
    if len(set(labels.values())) > 1 or verdict.wavered:
        return Bucket.UNCLEAR_RUBRIC
    if any(
        (fold(item.fields.get(s.field, "")) or BLANK) == fold(s.value) for s in segments
    ):
        return Bucket.MISHANDLED_INPUT
    return Bucket.LABEL_MAY_BE_WRONG if unanimous else Bucket.JUDGE_ERROR


def listed(
    spec: Spec,
    grades: Grades,
    sample: Sample,
    segments: Sequence[Segment],
    unanimous: set[Item],
) -> Lists:
    lists, criterion = Lists([], [], [], [], []), grades.criterion
    seen, worse = seen_by(grades), [segment for segment in segments if segment.worse]
    for item, at, verdict in zip(
        grades.items, sample.human.tolist(), grades.verdicts[PLAIN], strict=True
    ):
        if item.holdout:
            continue
        human = criterion.scale.labels[at]
        lists.ratings.append(entry(item, human, verdict))
        if verdict.label == human and not verdict.unstable:
            continue
        full = entry(item, human, verdict)
        full.text = text_of(item, seen, spec.layout.verdicts)
        full.place = (
            None if item.fields.get("id", "").strip() == item.id else str(item.place)
        )
        if verdict.unstable:
            lists.unstable.append(full)
        if verdict.label is None:
            (lists.abstained if verdict.abstained else lists.no_verdict).append(full)
        elif verdict.label != human:
            lists.disagreements.append(full)
            if review := (item.reviews or {}).get(criterion.name):
                full.bucket, full.bucket_by, full.note = (
                    Bucket(review.bucket),
                    BucketSource.PERSON,
                    review.note or None,
                )
            else:
                labels = item.labels.get(criterion.name, {})
                full.bucket = suggest_bucket(
                    item, labels, verdict, item in unanimous, worse
                )
                full.bucket_by = BucketSource.DATA
    return lists
