"""The one rule by which several labels become one."""

from collections.abc import Mapping, Sequence

from judgecal.core.labels import NOT_APPLICABLE, UNSURE, Criterion, Scale


def vote(labels: Sequence[str | None], criterion: Criterion) -> str | None:
    """Merge the labels of trials, orders, jurors or people into one, if they allow it.

    That takes a strict majority, or on a range the lower median. Where some labels
    pass, pass or fail is voted on first, and the label comes from the side that won.

    A missing vote (None) could have been anything, so the result stands only if it
    holds whatever the missing votes were. Losing a vote can therefore remove a result,
    but never change one.

    "Does not apply" wins by a strict majority. Short of one, it is a missing vote.
    """
    if not labels:
        return None
    if len(labels) == 1:
        return labels[0]
    if NOT_APPLICABLE not in labels:
        return _vote_on_labels(labels, criterion)
    if _most_say_not_applicable(labels):
        return NOT_APPLICABLE
    votes = [None if label == NOT_APPLICABLE else label for label in labels]
    return _vote_on_labels(votes, criterion)


def _most_say_not_applicable(labels: Sequence[str | None]) -> bool:
    return 2 * labels.count(NOT_APPLICABLE) > len(labels)


def _vote_on_labels(labels: Sequence[str | None], criterion: Criterion) -> str | None:
    if criterion.scale.ordered:
        merged = _lower_median(labels, criterion.scale)
    else:
        merged = _majority(labels)
    if not criterion.passing or merged == UNSURE:
        return merged

    passes, fails = _split_by_side(labels, criterion)
    winners = max(passes, fails, key=len)
    if 2 * len(winners) <= len(labels):
        return None
    if len(passes) + len(fails) == len(labels):
        return _representative(winners, labels=labels, scale=criterion.scale)
    # Some votes are missing, and only `merged` holds whatever they were.
    if merged in winners:
        return merged
    return None


def consensus(labels: Mapping[str, str], criterion: Criterion) -> str | None:
    """Merge people's labels, given by person. A tie between pass and fail is a fail.

    Where some say "does not apply", the others decide the label. If that is a fail, it
    stands however few they are. Anything else gives way to a majority for N/A.
    """
    votes = list(labels.values())
    if NOT_APPLICABLE not in votes:
        return _agreed_label(votes, criterion)
    given = [label for label in votes if label != NOT_APPLICABLE]
    label = _agreed_label(given, criterion)
    if label and criterion.passing and label not in criterion.passing:
        return label
    if _most_say_not_applicable(votes):
        return NOT_APPLICABLE
    return label


def _agreed_label(votes: Sequence[str], criterion: Criterion) -> str | None:
    if agreed := vote(votes, criterion):
        return agreed
    if not votes or not criterion.passing:
        return None
    fails = [label for label in votes if label not in criterion.passing]
    return _representative(fails, labels=votes, scale=criterion.scale)


def _majority(labels: Sequence[str | None]) -> str | None:
    commonest = max(labels, key=labels.count)
    if 2 * labels.count(commonest) > len(labels):
        return commonest
    return None


def _lower_median(labels: Sequence[str | None], scale: Scale) -> str | None:
    """The lower median, if it is the same however low or high missing votes are."""
    scores = [label for label in labels if label and label != UNSURE]
    scores.sort(key=int)
    missing = len(labels) - len(scores)
    if_lowest = [scale.labels[0]] * missing + scores
    if_highest = scores + [scale.labels[-1]] * missing

    middle = (len(labels) - 1) // 2
    if if_lowest[middle] == if_highest[middle]:
        return if_lowest[middle]
    return None


def _split_by_side(
    labels: Sequence[str | None], criterion: Criterion
) -> tuple[list[str], list[str]]:
    """The votes that pass and those that fail. Missing and unsure ones are neither."""
    passes = []
    fails = []
    for label in labels:
        if not label or label == UNSURE:
            continue
        if label in criterion.passing:
            passes.append(label)
        else:
            fails.append(label)
    return passes, fails


def _representative(
    winners: Sequence[str], *, labels: Sequence[str | None], scale: Scale
) -> str:
    """The label that stands for the winning side.

    It is the one nearest to the median of all `labels` on a range, and otherwise the
    commonest. Among equals, it is the last on the scale.
    """
    last_first = sorted(winners, key=scale.labels.index, reverse=True)
    if scale.ordered:
        median = _lower_median(labels, scale)
        if median is not None:
            return min(last_first, key=lambda label: abs(int(label) - int(median)))
    return max(last_first, key=last_first.count)
