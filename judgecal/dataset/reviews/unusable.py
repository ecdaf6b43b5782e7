"""Reports what is wrong with the review file's actions, and which do not count."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from judgecal.core.buckets import Bucket
from judgecal.core.errors import Place, Problems
from judgecal.core.labels import Criterion, off_scale
from judgecal.core.text import count, listing
from judgecal.dataset.reviews.ledger import Ledger, StandingAction
from judgecal.store.review_actions import Action, ActionKind

_MOST_ROWS_LISTED = 5


def check_ledger(ledger: Ledger, problems: Problems, settled: Collection[str]) -> None:
    """Report actions in no clear order, unknown labels, and likely renamed criteria.

    `settled` are the criteria that are known not to be new names for others.
    """
    ledger.timeline.check(problems)

    orphans = defaultdict(list)  # by the name of a criterion that the spec lacks
    for entry in ledger.standing.values():
        if entry.criterion is None:
            orphans[entry.action.criterion].append(entry)
        elif entry.item and _gives_a_label(entry.action):
            _check_label(entry, entry.criterion, problems)

    for old_name, entries in orphans.items():
        if new_names := _possible_new_names(entries, ledger, settled):
            choices = listing(new_names, "or")
            problems.add(
                Place(entries[0].place.file),
                f"the criterion '{old_name}', in {_list_rows(entries)}, is no longer"
                f" in the spec. If you renamed it, add the line 'formerly: {old_name}'"
                f" under {choices} to keep those labels. Under a criterion that is"
                " really new, add 'formerly: none'.",
            )


def _gives_a_label(action: Action) -> bool:
    return action.action == ActionKind.LABEL or action.bucket == Bucket.LABEL_WAS_WRONG


def _check_label(
    entry: StandingAction, criterion: Criterion, problems: Problems
) -> None:
    label = entry.action.label
    if criterion.scale.outcome(label) is None:
        problem = off_scale(label, criterion.name, criterion.scale)
        problems.add(entry.place, problem, kind="an unknown label")


def _possible_new_names(
    orphans: Sequence[StandingAction], ledger: Ledger, settled: Collection[str]
) -> list[str]:
    """The criteria that could be the orphans' missing one under a new name."""
    reviewed = {entry.criterion for entry in ledger.standing.values()}
    labels = {entry.action.label for entry in orphans if _gives_a_label(entry.action)}
    names = []
    for criterion in ledger.criteria:
        is_accounted_for = (
            criterion.formerly is not None
            or criterion in reviewed
            or criterion.name in settled
        )
        if not is_accounted_for and all(map(criterion.scale.outcome, labels)):
            names.append(criterion.name)
    return names


def describe_unusable(ledger: Ledger) -> list[str]:
    """Notes on what was done in review but does not count, and how to make it count."""
    without_criterion = []
    without_item = []
    for entry in ledger.standing.values():
        if entry.criterion is None:
            without_criterion.append(entry)
        elif entry.item is None:
            without_item.append(entry)

    notes = []
    if without_criterion:
        names = [f"'{entry.action.criterion}'" for entry in without_criterion]
        criteria = listing(dict.fromkeys(names))
        notes.append(
            f"{_cannot_be_used(without_criterion)}, since the spec no longer has the"
            f" criterion {criteria}. If you renamed it, give its old name under"
            " 'formerly'."
        )
    if without_item:
        notes.append(
            f"{_cannot_be_used(without_item)}, since the item was edited or is no"
            " longer in the spec. Put it back as it was, or label it again with"
            " 'judgecal review'."
        )
    if stale := ledger.stale():
        notes.append(
            f"{_cannot_be_used(stale)}, since the answer was edited afterwards. Label"
            " those items again with 'judgecal review'."
        )
    return notes


def _cannot_be_used(entries: Sequence[StandingAction]) -> str:
    file = entries[0].place.file
    return f"{file}: {_list_rows(entries)} cannot be used"


def _list_rows(entries: Sequence[StandingAction]) -> str:
    """How many rows there are, and which: `3 rows (2, 5 and 9)`."""
    numbers = sorted(entry.place.line for entry in entries)
    how_many = count(len(numbers), "row")
    which = listing(map(str, numbers), most=_MOST_ROWS_LISTED)
    return f"{how_many} ({which})"
