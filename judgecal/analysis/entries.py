"""The items that a report lists, and a likely cause for each disagreement."""

from collections.abc import Mapping, Sequence

from judgecal.analysis.results import Entry, Segment
from judgecal.judging.grading import PLAIN, Grades
from judgecal.judging.prompts import shown_fields
from judgecal.model import GRADED_FIELDS, Item, Jury, Verdict, fold, model_judges

_MOST_FIELDS = 4  # shown for an item that has no question or answer


def entry(item: Item, human: str, verdict: Verdict) -> Entry:
    return Entry(
        item.id, human, verdict.label, verdict.reason, [r.label for order in verdict.orders for r in order]
    )


def text_of(item: Item, seen: Sequence[str], verdict_fields: frozenset[str]) -> dict[str, str]:
    """What a reader needs in order to weigh a verdict: what the judge saw, or else what was graded."""
    names = [
        name for name in dict.fromkeys((*GRADED_FIELDS[:2], *seen, *GRADED_FIELDS[2:])) if name in item.fields
    ]
    if not names:
        others = [name for name in item.fields if name not in verdict_fields and name not in ("id", "split")]
        names = sorted(others, key=lambda name: -len(item.fields[name]))[:_MOST_FIELDS]
    return {name: item.fields[name] for name in names if item.fields[name] or name in GRADED_FIELDS[2:]}


def seen_by(grades: Grades) -> list[str]:
    fields = (name for judge in model_judges(grades.judge) for name in shown_fields(judge, grades.criterion))
    return [name for name in fields if name not in GRADED_FIELDS]


def outvoted(everyone: Sequence[Grades]) -> set[Item]:
    """Items on which two judges or more all give one label."""
    judges = [grades for grades in everyone if not isinstance(grades.judge, Jury)]
    if len(judges) < 2:
        return set()
    said = [
        {item: verdict.label for item, verdict in zip(g.items, g.verdicts[PLAIN], strict=True)}
        for g in judges
    ]
    return {
        item
        for item, label in said[0].items()
        if label and all(other.get(item) == label for other in said[1:])
    }


def suggest_bucket(
    item: Item, labels: Mapping[str, str], verdict: Verdict, unanimous: bool, segments: Sequence[Segment]
) -> str:
    if len(set(labels.values())) > 1 or verdict.wavered:
        return "unclear rubric"
    if any(fold(item.fields.get(segment.field, "")) == fold(segment.value) for segment in segments):
        return "mishandled input"
    return "label may be wrong" if unanimous else "judge error"
