"""What the page sends, and the checked decisions that it stands for."""

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core.buckets import REVIEW_BUCKETS, Bucket
from judgecal.core.errors import Mistake
from judgecal.core.items import Item
from judgecal.core.labels import Criterion, off_scale
from judgecal.core.text import encodable, excerpt, printable, suggest
from judgecal.store.review_actions import ActionKind

LONGEST_NAME = 60
LONGEST_NOTE = 2000


class PageRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """One request from the page, not yet checked."""

    who: str
    queue: str = ""
    item: str = ""
    fingerprint: str = ""
    criterion: str = ""
    label: str = ""
    bucket: str = ""
    note: str = ""


class ReviewDecision(Struct, frozen=True):
    """What is to be saved about an item."""

    kind: ActionKind
    who: str
    criterion: str = ""
    queue: str = ""
    label: str = ""
    bucket: str = ""
    note: str = ""
    label_was: str = ""  # the label that `label` corrects


def person_name(text: str) -> str:
    """A person's name as it is saved. One that is empty or too long is a mistake."""
    name = _one_line(text)
    if not name or len(name) > LONGEST_NAME:
        raise Mistake(
            f"Each label is saved with a name. Give one of 1 to {LONGEST_NAME}"
            " characters."
        )
    return name


def bare_decision(request: PageRequest, kind: ActionKind) -> ReviewDecision:
    """A decision with no label or bucket, which is all that an undo needs."""
    return ReviewDecision(
        kind=kind,
        who=person_name(request.who),
        criterion=request.criterion,
        queue=request.queue,
    )


def label_decision(request: PageRequest, criterion: Criterion) -> ReviewDecision:
    """The decision to give an item a label."""
    decision = bare_decision(request, ActionKind.LABEL)
    return replace(decision, label=_read_label(request.label, criterion))


def sort_decision(
    request: PageRequest, item: Item, criterion: Criterion
) -> ReviewDecision:
    """The decision to put a disagreement in a bucket, and maybe to correct a label."""
    decision = replace(
        bare_decision(request, ActionKind.SORT),
        bucket=_read_bucket(request.bucket),
        note=_read_note(request.note),
    )
    if decision.bucket != Bucket.LABEL_WAS_WRONG:
        return decision

    label = _read_label(request.label, criterion)
    label_was = item.blind(criterion)
    if criterion.scale.outcome(label) == label_was:
        raise Mistake(
            f"The label is '{label_was}' already. Choose the label that it should have"
            " had."
        )
    if criterion.scale.merged_from:
        label_was = criterion.side_of(label_was)
    return replace(decision, label=label, label_was=label_was or "")


def _read_label(text: str, criterion: Criterion) -> str:
    """A label of the spec's own scale, which any later judge can be tested on."""
    label = criterion.scale.unmerged.outcome(text)
    if label is None:
        raise Mistake(off_scale(text, criterion.name, criterion.scale))
    return label


def _read_bucket(text: str) -> Bucket:
    if text not in REVIEW_BUCKETS:
        hint = suggest(text, REVIEW_BUCKETS)
        raise Mistake(f"'{excerpt(text)}' is not a bucket. {hint}")
    return Bucket(text)


def _read_note(text: str) -> str:
    note = _one_line(text)
    if len(note) > LONGEST_NOTE:
        raise Mistake(
            f"The note is longer than {LONGEST_NOTE:,} characters. Shorten it."
        )
    return note


def _one_line(text: str) -> str:
    words = encodable(text).split()
    return printable(" ".join(words))
