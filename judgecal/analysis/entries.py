"""The items that a report lists, and a likely cause for each disagreement."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.analysis.results import BucketSource, Entry, Segment
from judgecal.analysis.segments import BLANK
from judgecal.core.buckets import Bucket
from judgecal.core.fields import GRADED_FIELDS, fields_for_people, texts_to_show
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.labels import fold
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.measures.sample import Sample

# For an item that has no question or answer.
_MOST_PROSE_FIELDS = 4
_FEWEST_WORDS_OF_PROSE = 3


class Lists(NamedTuple):
    """Every item outside the holdout, and those among them that are worth reading."""

    ratings: list[Entry]
    disagreements: list[Entry]
    unstable: list[Entry]
    no_verdict: list[Entry]
    abstained: list[Entry]


def _prose_fields(item: Item, verdict_fields: frozenset[str]) -> list[str]:
    """The names of the fields that hold the most prose, longest first."""
    names = []
    for name, text in item.fields.items():
        if name == "id" or name in verdict_fields:
            continue
        if len(text.split()) >= _FEWEST_WORDS_OF_PROSE:
            names.append(name)
    names.sort(key=lambda name: len(item.fields[name]), reverse=True)
    return names[:_MOST_PROSE_FIELDS]


def _text_of(
    item: Item, seen: Sequence[str], verdict_fields: frozenset[str]
) -> dict[str, str]:
    """What a reader needs to weigh a verdict: its usual texts, or else its prose."""
    if item.fields.keys().isdisjoint([*GRADED_FIELDS, *seen]):
        return texts_to_show(item.fields, also=_prose_fields(item, verdict_fields))
    return texts_to_show(item.fields, also=seen)


def _labels_by_item(grades: Grades) -> dict[Item, str | None]:
    labels = [verdict.label for verdict in grades.verdicts[PLAIN]]
    return dict(zip(grades.items, labels, strict=True))


def unanimous_items(everyone: Sequence[Grades]) -> set[Item]:
    """The items on which two judges or more all give one label. Juries do not count."""
    judges = [grades for grades in everyone if not grades.judge.members]
    if len(judges) <= 1:
        return set()
    first, *others = map(_labels_by_item, judges)
    unanimous = {item for item, label in first.items() if label}
    for labels in others:
        unanimous = {item for item in unanimous if labels.get(item) == first[item]}
    return unanimous


def _entry(item: Item, human: str, verdict: Verdict) -> Entry:
    return Entry(
        id=item.id,
        human=human,
        judge=verdict.label,
        reason=verdict.reason,
        trials=[rating.label for rating in verdict.ratings],
    )


class Lister:
    """Sorts one judge's items into the lists of a report."""

    def __init__(
        self,
        spec: Spec,
        grades: Grades,
        *,
        segments: Sequence[Segment],
        unanimous: set[Item],
    ) -> None:
        self._grades = grades
        self._criterion = grades.criterion
        self._verdict_fields = spec.layout.verdicts
        self._worse_segments = [segment for segment in segments if segment.worse]
        self._unanimous = unanimous
        shown_fields = fields_for_people(spec.layout, grades.judge.shown_fields)
        self._seen = [name for name in shown_fields if name not in GRADED_FIELDS]

    def lists(self, sample: Sample) -> Lists:
        """`sample` has a row for each of the graded items."""
        lists = Lists(
            ratings=[], disagreements=[], unstable=[], no_verdict=[], abstained=[]
        )
        labels = self._criterion.scale.labels
        humans = [labels[index] for index in sample.human.tolist()]
        verdicts = self._grades.verdicts[PLAIN]
        rows = zip(self._grades.items, humans, verdicts, strict=True)
        for item, human, verdict in rows:
            if item.holdout:
                continue
            lists.ratings.append(_entry(item, human, verdict))
            if verdict.label == human and not verdict.unstable:
                continue

            entry = self._entry_for_reading(item, human, verdict)
            if verdict.unstable:
                lists.unstable.append(entry)
            if verdict.abstained:
                lists.abstained.append(entry)
            elif verdict.label is None:
                lists.no_verdict.append(entry)
            elif verdict.label != human:
                self._add_bucket(entry, item, verdict)
                lists.disagreements.append(entry)
        return lists

    def _entry_for_reading(self, item: Item, human: str, verdict: Verdict) -> Entry:
        entry = _entry(item, human, verdict)
        entry.text = _text_of(item, self._seen, self._verdict_fields)
        if not item.has_own_id:
            entry.place = str(item.place)
        return entry

    def _add_bucket(self, entry: Entry, item: Item, verdict: Verdict) -> None:
        if review := item.review(self._criterion):
            entry.bucket = Bucket(review.bucket)
            entry.bucket_by = BucketSource.PERSON
            entry.note = review.note or None
        else:
            entry.bucket = self._likely_bucket(item, verdict)
            entry.bucket_by = BucketSource.DATA

    def _likely_bucket(self, item: Item, verdict: Verdict) -> Bucket:
        labels = item.labels.get(self._criterion.name, {})
        people_differ = len(set(labels.values())) > 1
        if people_differ or verdict.wavered:
            return Bucket.UNCLEAR_RUBRIC
        for segment in self._worse_segments:
            value = fold(item.fields.get(segment.field, "")) or BLANK
            if value == fold(segment.value):
                return Bucket.MISHANDLED_INPUT
        if item in self._unanimous:
            return Bucket.LABEL_MAY_BE_WRONG
        return Bucket.JUDGE_ERROR
