"""What a report says about a criterion itself, and what became of the rows."""

from collections import Counter
from collections.abc import Sequence

from msgspec import UNSET

from judgecal.analysis.history import WORN_OUT, History
from judgecal.analysis.results import About
from judgecal.core.conversation import unknown_keys_in
from judgecal.core.fields import CONVERSATION
from judgecal.core.items import Item, Review
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.core.text import field_name


def _reviews(items: Sequence[Item], criterion: Criterion) -> dict[Item, Review]:
    reviews = {}
    for item in items:
        if review := item.review(criterion):
            reviews[item] = review
    return reviews


def _notes_outside_holdout(reviews: dict[Item, Review]) -> dict[str, str]:
    notes = {}
    for item, review in reviews.items():
        if review.note and not item.holdout:
            notes[item.id] = review.note
    return notes


def _items_with_any_label(spec: Spec, criterion: Criterion) -> set[Item]:
    """The items that someone labelled, whether or not their label can be used."""
    return {item for item in spec.items if item.labels.get(criterion.name)}


def _items_with_ignored_words(spec: Spec, criterion: Criterion) -> set[Item]:
    return {item for item in spec.items if criterion.name in item.ignored}


def _passing_in_order(criterion: Criterion) -> list[str]:
    return [label for label in criterion.scale.labels if label in criterion.passing]


def _keys_not_shown(spec: Spec, criterion: Criterion) -> list[str]:
    shown = spec.candidate.facts(criterion).shown_fields
    keys: set[str] = set()
    if CONVERSATION in shown:
        for item in spec.items:
            keys |= unknown_keys_in(item.fields.get(CONVERSATION))
    return sorted(key for key in keys if field_name(key) not in shown)


def about(
    spec: Spec, criterion: Criterion, history: History, *, copies_differ_in: str | None
) -> About:
    """Describe a criterion, and count what became of the rows."""
    used = spec.labelled(criterion)
    not_applicable = spec.not_applicable(criterion)
    with_labels = _items_with_any_label(spec, criterion).union(used, not_applicable)
    ignored = len(_items_with_ignored_words(spec, criterion) - with_labels)
    repeats = sum(item.repeat for item in with_labels)
    stale = spec.stale_labels.get(criterion.name, 0)

    reviews = _reviews(spec.items, criterion)
    buckets = Counter(review.bucket for review in reviews.values())

    in_holdout = None
    looks = None
    if spec.has_holdout:
        in_holdout = sum(item.holdout for item in used)
        looks = history.holdout_looks(criterion)

    return About(
        name=criterion.name,
        description=criterion.description,
        scale=criterion.scale.kind,
        labels=list(criterion.scale.labels),
        passing=_passing_in_order(criterion),
        used=len(used),
        unlabelled=max(0, len(spec.items) - len(with_labels) - stale - ignored),
        tied=len(with_labels) - len(used) - len(not_applicable) - repeats,
        holdout=in_holdout,
        holdout_looks=looks,
        holdout_seen=spec.has_holdout and history.had_no_holdout(criterion),
        holdout_worn=looks is not None and looks >= WORN_OUT,
        corrected=sum(bool(review.label) for review in reviews.values()),
        reviewed=dict(buckets.most_common()),
        notes=_notes_outside_holdout(reviews),
        repeats=repeats,
        copies=len(used) - len({item.original for item in used}),
        copies_differ_in=copies_differ_in,
        stale=stale,
        not_applicable=len(not_applicable) or UNSET,
        ignored=ignored or UNSET,
        keys_not_shown=_keys_not_shown(spec, criterion) or UNSET,
    )
