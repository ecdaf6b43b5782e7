"""What is wrong with the review file's actions, and which of them do not count."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from judgecal.core.buckets import Bucket
from judgecal.core.errors import Place, Problems
from judgecal.core.labels import Criterion, off_scale
from judgecal.core.text import count, listing
from judgecal.dataset.reviews.ledger import Ledger, StandingAction
from judgecal.store.review_log import Action


def _rows(entries: Sequence[StandingAction]) -> str:
    numbers = sorted(entry.place.line for entry in entries)
    return f"{count(len(numbers), 'row')} ({listing(map(str, numbers), most=5)})"


def _gives_a_label(action: Action) -> bool:
    return action.action == "label" or action.bucket == Bucket.LABEL_WAS_WRONG


def _heirs(ledger: Ledger, orphans: Sequence[StandingAction]) -> Iterator[Criterion]:
    """The criteria that could be a missing one under a new name."""
    reviewed = {entry.criterion for entry in ledger.standing.values()}
    labels = {entry.action.label for entry in orphans if _gives_a_label(entry.action)}
    for criterion in ledger.criteria:
        is_new = criterion.formerly is None and criterion not in reviewed
        if is_new and all(map(criterion.scale.read, labels)):
            yield criterion


def check_ledger(ledger: Ledger, problems: Problems, settled: Collection[str]) -> None:
    """`settled` are the criteria that are known not to be new names for others."""
    ledger.timeline.check(problems)
    orphans = defaultdict(list)
    for entry in ledger.standing.values():
        action = entry.action
        criterion = entry.criterion
        if criterion is None:
            orphans[action.criterion].append(entry)
        elif (
            entry.item
            and _gives_a_label(action)
            and criterion.scale.read(action.label) is None
        ):
            problem = off_scale(action.label, criterion.name, criterion.scale)
            problems.add(entry.place, problem, "an unknown label")
    for name, entries in orphans.items():
        heirs = [
            criterion.name
            for criterion in _heirs(ledger, entries)
            if criterion.name not in settled
        ]
        if heirs:
            problems.add(
                Place(entries[0].place.file),
                f"the criterion '{name}', in {_rows(entries)}, is no longer in the"
                f" spec. If you renamed it, add the line 'formerly: {name}' under"
                f" {listing(heirs, 'or')} to keep those labels. Under a criterion that"
                " is really new, add 'formerly: none'.",
            )


def set_aside_in(ledger: Ledger) -> Iterator[str]:
    """What was done in review but does not count, and how to make it count."""
    entries = ledger.standing.values()
    if orphans := [entry for entry in entries if not entry.criterion]:
        names = listing(
            dict.fromkeys(f"'{entry.action.criterion}'" for entry in orphans)
        )
        yield (
            f"{orphans[0].place.file}: {_rows(orphans)} cannot be used, since the spec"
            f" no longer has the criterion {names}. If you renamed it, give its old"
            " name under 'formerly'."
        )
    if lost := [entry for entry in entries if entry.criterion and not entry.item]:
        yield (
            f"{lost[0].place.file}: {_rows(lost)} cannot be used, since the item was"
            " edited or is no longer in the spec. Put it back as it was, or label it"
            " again with 'judgecal review'."
        )
    if stale := ledger.stale():
        yield (
            f"{stale[0].place.file}: {_rows(stale)} cannot be used, since the answer"
            " was edited afterwards. Label those items again with 'judgecal review'."
        )
