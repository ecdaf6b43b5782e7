"""What the page is sent about a queue.

Whatever of an item is not put in here never reaches the browser.
"""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from judgecal.core.fields import fields_for_people, graded_fields, texts_to_show
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.web.queues import Queue, Step
from judgecal.web.reviewed_items import DoneStep

# The names of columns that may give a label or a verdict away.
_TELLING_NAME = re.compile(
    r"judge|verdict|reason|explanation|rationale|human|label|rater|score|grade"
    r"|^split$|^id$"
)


class SubjectView(Struct):
    """What the page sends back to say which step it means."""

    item: str
    fingerprint: str
    criterion: str


class LastSavedView(Struct):
    """The person's latest decision in a queue, which Undo takes back."""

    subject: SubjectView
    said: str  # the bucket, or else the label


class DisputeView(Struct):
    """Both sides of a disagreement."""

    human: str | None
    people: list[tuple[str, str]]  # each person with their label
    judge: str | None
    reason: str
    trials: list[str | None]


class QueueView(Struct, omit_defaults=True):
    """A person's progress in a queue, with the step to decide if one is left."""

    queue: str
    done: int
    left: int
    notice: str
    last: LastSavedView | None
    empty: str | None = None  # why there is no step
    subject: SubjectView | None = None
    texts: list[tuple[str, str]] | None = None  # each field's name with its text
    dispute: DisputeView | None = None


def queue_view(
    *,
    name: str,
    queue: Queue,
    done: Sequence[DoneStep],
    step: Step | None,
    items: Mapping[str, Item],
) -> QueueView:
    view = QueueView(
        queue=name,
        done=len(done),
        left=len(queue.waiting),
        notice=queue.notice,
        last=_last_saved_view(done),
    )
    if step is None:
        view.empty = queue.when_empty
        return view

    item = items[step.item_id]
    view.subject = _subject_view(item, step.criterion)
    view.texts = _texts(queue.spec, item, step.criterion)
    if step in queue.verdicts:
        view.dispute = _dispute_view(item, step.criterion, queue.verdicts[step])
    return view


def _subject_view(item: Item, criterion: Criterion) -> SubjectView:
    return SubjectView(
        item=item.id, fingerprint=item.fingerprint, criterion=criterion.name
    )


def _last_saved_view(done: Sequence[DoneStep]) -> LastSavedView | None:
    if not done:
        return None
    last = done[-1]
    return LastSavedView(
        subject=_subject_view(last.item, last.criterion),
        said=last.action.bucket or last.action.label,
    )


def _dispute_view(item: Item, criterion: Criterion, verdict: Verdict) -> DisputeView:
    labels = item.labels.get(criterion.name, {})
    return DisputeView(
        human=item.human(criterion),
        people=list(labels.items()),
        judge=verdict.label,
        reason=verdict.reason,
        trials=[rating.label for rating in verdict.ratings],
    )


def _texts(spec: Spec, item: Item, criterion: Criterion) -> list[tuple[str, str]]:
    """What the candidate sees of an item, without any label or verdict."""
    secret = spec.layout.verdicts | spec.layout.hidden
    fields = {name: text for name, text in item.fields.items() if name not in secret}

    wanted = list(spec.candidate.facts(criterion).shown_fields)
    if fields.keys().isdisjoint([*wanted, *graded_fields(criterion, fields)]):
        # Nothing says which column holds the answer, so every harmless one is shown.
        wanted = _harmless_fields(spec, fields)
    also = fields_for_people(spec.layout, [*wanted, "expected"])
    texts = texts_to_show(fields, also=also)
    return list(texts.items())


def _harmless_fields(spec: Spec, fields: Mapping[str, str]) -> list[str]:
    """The fields that cannot give a label away, by their name or by their text."""
    renamed = spec.layout.columns.values()  # these are here under their new name too
    harmless = []
    for name, text in fields.items():
        if _TELLING_NAME.search(name) or name in renamed:
            continue
        if not any(criterion.scale.outcome(text) for criterion in spec.criteria):
            harmless.append(name)
    return harmless
