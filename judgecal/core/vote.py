"""The one rule by which several labels become one."""

from collections.abc import Mapping, Sequence

from judgecal.core.labels import (
    UNSURE,
    Criterion,
    Scale,
)


def _majority(labels: Sequence[str | None]) -> str | None:
    most = max(labels, key=labels.count)
    return most if 2 * labels.count(most) > len(labels) else None


def _lower_median(labels: Sequence[str | None], scale: Scale) -> str | None:
    given = sorted((label for label in labels if label and label != UNSURE), key=int)
    missing = len(labels) - len(given)
    middle = (len(labels) - 1) // 2
    lowest = ([scale.labels[0]] * missing + given)[middle]
    highest = (given + [scale.labels[-1]] * missing)[middle]
    return lowest if lowest == highest else None


def _merged(labels: Sequence[str | None], scale: Scale) -> str | None:
    return _lower_median(labels, scale) if scale.ordered else _majority(labels)


def _speaking_for(
    side: Sequence[str], labels: Sequence[str | None], scale: Scale
) -> str:
    """The label that stands for the winning side. Among equals, it is the last on the scale."""
    side = sorted(side, key=scale.labels.index, reverse=True)
    if scale.ordered and (median := _lower_median(labels, scale)):
        return min(side, key=lambda label: abs(int(label) - int(median)))
    return max(side, key=side.count)


def vote(labels: Sequence[str | None], criterion: Criterion) -> str | None:
    """Merge trials, orders, jurors or people: a strict majority, or the lower median on a range.

    Where some labels pass, pass or fail is voted on first, and the label comes from the side that won.
    A missing vote (None) could have been anything, so the result stands only if it holds whatever
    the missing votes were. Losing a vote can therefore remove a result, but never change one.
    """
    if len(labels) < 2:
        return labels[0] if labels else None
    merged = _merged(labels, criterion.scale)
    if not criterion.passing or merged == UNSURE:
        return merged
    given = [label for label in labels if label and label != UNSURE]
    passes = [label for label in given if label in criterion.passing]
    fails = [label for label in given if label not in criterion.passing]
    side = max(passes, fails, key=len)
    if 2 * len(side) <= len(labels):
        return None
    if len(given) < len(labels):
        return merged if merged in side else None
    return _speaking_for(side, labels, criterion.scale)


def consensus(labels: Mapping[str, str], criterion: Criterion) -> str | None:
    """People's labels, by person, as one. A tie between pass and fail is a fail."""
    given = list(labels.values())
    if agreed := vote(given, criterion):
        return agreed
    if not given or not criterion.passing:
        return None
    fails = [label for label in given if label not in criterion.passing]
    return _speaking_for(fails, given, criterion.scale)
