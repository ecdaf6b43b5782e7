"""What the page is sent. Whatever is not put in here never reaches the browser."""

import re
from typing import Any

from judgecal.analysis.entries import text_of
from judgecal.core.items import GRADED_FIELDS, Item
from judgecal.core.labels import Criterion, Scale
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec

View = dict[str, Any]

_TELLING = re.compile(
    r"judge|verdict|reason|explanation|rationale|human|label|rater|score|grade|^split$|^id$"
)
_NUMBER = re.compile(r"-?\d+")


def _keys(scale: Scale) -> list[str]:
    """What to type for each label. No key is a letter that the page has another use for."""
    if scale.kind in ("pass/fail", "pairwise"):
        return [label[0] for label in scale.labels]
    if all(map(_NUMBER.fullmatch, scale.labels)):
        return list(scale.labels)
    return [str(number) for number, _ in enumerate(scale.labels, 1)]


def rubric(criterion: Criterion) -> View:
    scale = criterion.scale
    return {
        "name": criterion.name,
        "description": criterion.description,
        "reference": criterion.reference,
        "kind": scale.kind,
        "choices": [
            {"label": label, "key": key, "meaning": criterion.levels.get(label, "")}
            for label, key in zip(scale.labels, _keys(scale), strict=True)
        ],
    }


def texts(spec: Spec, item: Item, criterion: Criterion) -> list[tuple[str, str]]:
    """What the candidate is shown of an item, and never a column that may hold a verdict or a label."""
    secret = spec.layout.verdicts | spec.layout.hidden
    fields = {name: text for name, text in item.fields.items() if name not in secret}
    seen = list(spec.candidate.facts(criterion).shown_fields)
    if not any(name in fields for name in (*seen, *criterion.answer_fields)):
        # Nothing says which column holds the answer, so all are shown that cannot give the label away.
        seen = [
            name
            for name, text in fields.items()
            if not _TELLING.search(name)
            and name not in spec.layout.columns.values()
            and not any(other.scale.read(text) for other in spec.criteria)
        ]
    extra = [name for name in (*seen, "expected") if name not in GRADED_FIELDS]
    chosen = text_of(
        item, [name for name in extra if name in fields], frozenset(item.fields)
    )
    return [(name, text) for name, text in chosen.items() if name in fields]


def dispute(item: Item, criterion: Criterion, verdict: Verdict) -> View:
    return {
        "human": item.human(criterion),
        "people": list(item.labels.get(criterion.name, {}).items()),
        "judge": verdict.label,
        "reason": verdict.reason,
        "trials": [rating.label for rating in verdict.ratings],
    }


def subject(item: Item, criterion: str) -> View:
    """What the page sends back to say which decision it means."""
    return {"item": item.id, "fingerprint": item.fingerprint, "criterion": criterion}
