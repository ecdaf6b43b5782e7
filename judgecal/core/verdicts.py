"""How ratings become a verdict: across trials, the orders of a pair, and a jury."""

from collections.abc import Sequence

from msgspec.structs import replace

from judgecal.core.decimals import exact_of
from judgecal.core.labels import NOT_APPLICABLE, UNSURE, Criterion
from judgecal.core.ratings import Rating, Verdict
from judgecal.core.vote import vote

Orders = Sequence[Sequence[Rating]]  # the trials of each order that was shown

_JURY_TIED = "the jury was tied"


def _tallied(orders: Orders, criterion: Criterion) -> Verdict:
    """A verdict that knows how its trials went, but has no label yet."""
    by_order = []
    lost = False
    wavered = False
    for trials in orders:
        labels = [rating.label for rating in trials]
        by_order.append(vote(labels, criterion))
        lost = lost or None in labels
        wavered = wavered or len(set(labels) - {None}) > 1
    return Verdict(
        label=None,
        reason="",
        orders=tuple(map(tuple, orders)),
        by_order=tuple(by_order),
        lost=lost,
        wavered=wavered,
    )


def _why_abstain(votes: Sequence[Rating], label: str | None) -> str | None:
    """Why a judge that may abstain leaves this item to people, if it does."""
    labels = {rating.label for rating in votes}
    if UNSURE in labels:
        return "the judge is unsure"
    if labels - {label}:
        return "the votes are split"
    return None


def _reason_for(label: str, votes: Sequence[Rating]) -> str:
    for rating in votes:
        if rating.label == label and rating.reason:
            return rating.reason
    return ""


def _exact(label: str, votes: Sequence[Rating]) -> float | None:
    """The decimal behind the label that won, if any vote was a decimal."""
    if label == NOT_APPLICABLE or all(rating.exact is None for rating in votes):
        return None
    numbers = []
    for rating in votes:
        if rating.exact is not None:
            numbers.append(rating.exact)
        elif rating.label and rating.label not in (UNSURE, NOT_APPLICABLE):
            numbers.append(int(rating.label))
    return exact_of(label, numbers)


def _decided(
    tally: Verdict, votes: Sequence[Rating], *, majority: Rating, unsure: bool
) -> Verdict:
    """Give a tally its label and reason. A `majority` without a label says why."""
    lost = [rating for rating in votes if rating.label is None]
    # Where split votes go to people, a lost vote might be the one that split them.
    if lost and (unsure or majority.label is None):
        return replace(tally, reason=lost[0].reason or majority.reason, lost=True)
    if unsure and (why := _why_abstain(votes, majority.label)):
        return replace(tally, reason=why, lost=False, abstained=True)
    if majority.label is None:
        return replace(tally, reason=majority.reason)
    reason = _reason_for(majority.label, votes)
    exact = _exact(majority.label, votes)
    return replace(tally, label=majority.label, reason=reason, exact=exact)


def of_trials(orders: Orders, criterion: Criterion, unsure: bool) -> Verdict:
    """The majority of a judge's trials. The two orders of a pair must agree."""
    tally = _tallied(orders, criterion)
    if all(tally.by_order) and len(set(tally.by_order)) > 1:
        why_none = "the verdict changed when the answers swapped places"
    else:
        why_none = "the trials were tied"
    majority = Rating(vote(tally.by_order, criterion), why_none)
    return _decided(tally, tally.ratings, majority=majority, unsure=unsure)


def _jury_trial(
    members: Sequence[Verdict], criterion: Criterion, *, order: int, trial: int
) -> Rating:
    """The members' majority in one trial. A member with fewer trials repeats them."""
    labels = []
    for member in members:
        trials = member.orders[order % len(member.orders)]
        labels.append(trials[trial % len(trials)].label)
    if label := vote(labels, criterion):
        return Rating(label)
    return Rating(None, _JURY_TIED)


def _jury_orders(members: Sequence[Verdict], criterion: Criterion) -> Orders:
    most_orders = max(len(member.orders) for member in members)
    most_trials = max(member.trial_count for member in members)
    orders = []
    for order in range(most_orders):
        ratings = []
        for trial in range(most_trials):
            ratings.append(_jury_trial(members, criterion, order=order, trial=trial))
        orders.append(ratings)
    return orders


def of_jury(members: Sequence[Verdict], criterion: Criterion, unsure: bool) -> Verdict:
    """The majority of the members' verdicts.

    The jury's own trials are the members' majorities, trial by trial.
    """
    votes = []
    for member in members:
        label = UNSURE if member.abstained else member.label
        votes.append(Rating(label, member.reason, exact=member.exact))
    majority = Rating(vote([rating.label for rating in votes], criterion), _JURY_TIED)
    tally = _tallied(_jury_orders(members, criterion), criterion)
    verdict = _decided(tally, votes, majority=majority, unsure=unsure)
    if any(member.lost for member in members):
        return verdict
    # With every reply in hand, a trial without a label is a tie, not a loss.
    wavered = False
    for trials in tally.orders:
        wavered = wavered or len({rating.label for rating in trials}) > 1
    return replace(verdict, lost=False, wavered=wavered)


def with_lost_trials_as(
    label: str, verdict: Verdict, criterion: Criterion, *, unsure: bool
) -> Verdict:
    """The verdict if each of its lost trials had given this label."""
    orders = []
    for trials in verdict.orders:
        orders.append(
            [replace(rating, label=rating.label or label) for rating in trials]
        )
    return of_trials(orders, criterion, unsure)


def is_settled(
    ratings: Sequence[Rating], trials: int, criterion: Criterion, unsure: bool
) -> bool:
    """Whether no further trial could change the verdict."""
    labels = [rating.label for rating in ratings]
    if len(labels) >= trials:
        return True
    if unsure:  # any split or doubt sends the item to people
        return len(set(labels)) > 1 or labels[0] in (None, UNSURE)
    still_to_come = [None] * (trials - len(labels))
    return vote(labels + still_to_come, criterion) is not None
