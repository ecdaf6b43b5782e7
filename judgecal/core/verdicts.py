"""Ratings become a verdict: across trials, across the two orders of a pair, and across a jury."""

from collections.abc import Sequence

from msgspec.structs import replace

from judgecal.core.labels import UNSURE, Criterion
from judgecal.core.ratings import Rating, Verdict
from judgecal.core.vote import vote


def _verdict(
    voices: Sequence[Rating],
    label: str | None,
    orders: Sequence[Sequence[Rating]],
    criterion: Criterion,
    unsure: bool,
    tie: str,
) -> Verdict:
    trials = tuple(map(tuple, orders))
    by_order = tuple(
        vote([rating.label for rating in order], criterion) for order in trials
    )
    given = [{rating.label for rating in order} for order in trials]
    wavered = any(len(labels - {None}) > 1 for labels in given)
    lost = next((rating.reason for rating in voices if rating.label is None), None)
    if (
        unsure
        and lost is None
        and (label == UNSURE or any(rating.label != label for rating in voices))
    ):
        said_so = any(rating.label == UNSURE for rating in voices)
        why = "the judge is unsure" if said_so else "the votes are split"
        return Verdict(None, why, trials, by_order, False, wavered, abstained=True)
    gaps = any(None in labels for labels in given)
    # Where split votes go to people, a lost vote might have been the one that split them.
    if label is None or (unsure and lost is not None):
        return Verdict(
            None, lost or tie, trials, by_order, gaps or lost is not None, wavered
        )
    reason = next(
        (rating.reason for rating in voices if rating.label == label and rating.reason),
        "",
    )
    return Verdict(label, reason, trials, by_order, gaps, wavered)


def of_trials(
    orders: Sequence[Sequence[Rating]], criterion: Criterion, unsure: bool
) -> Verdict:
    by_order = [vote([rating.label for rating in order], criterion) for order in orders]
    flipped = all(by_order) and len(set(by_order)) > 1
    tie = (
        "the verdict changed when the answers swapped places"
        if flipped
        else "the trials were tied"
    )
    return _verdict(
        [rating for order in orders for rating in order],
        vote(by_order, criterion),
        orders,
        criterion,
        unsure,
        tie,
    )


def of_jury(members: Sequence[Verdict], criterion: Criterion, unsure: bool) -> Verdict:
    """The majority of the members' verdicts. The jury's own trials are its majorities trial by trial."""

    def trial(order: int, number: int) -> Rating:
        shown = [member.orders[order % len(member.orders)] for member in members]
        label = vote(
            [trials[number % len(trials)].label for trials in shown], criterion
        )
        return Rating(label, "" if label else "the jury was tied")

    trials = range(max(len(member.orders[0]) for member in members))
    orders = [
        [trial(order, number) for number in trials]
        for order in range(max(len(m.orders) for m in members))
    ]
    voices = [
        Rating(UNSURE if member.abstained else member.label, member.reason)
        for member in members
    ]
    label = vote([voice.label for voice in voices], criterion)
    verdict = _verdict(voices, label, orders, criterion, unsure, "the jury was tied")
    if any(member.lost for member in members):
        return verdict
    # With every reply in hand, a trial without a label is a tie, not a loss.
    wavered = any(len({rating.label for rating in order}) > 1 for order in orders)
    return replace(verdict, lost=False, wavered=wavered)


def mended(verdict: Verdict, label: str, criterion: Criterion, unsure: bool) -> Verdict:
    """The verdict if each of its lost trials had given this label."""
    orders = [
        [rating if rating.label else Rating(label) for rating in order]
        for order in verdict.orders
    ]
    return of_trials(orders, criterion, unsure)


def is_settled(
    ratings: Sequence[Rating], trials: int, criterion: Criterion, unsure: bool
) -> bool:
    """Whether no further trial could change the verdict."""
    labels = [rating.label for rating in ratings]
    if len(labels) >= trials:
        return True
    if unsure:
        return len(set(labels)) > 1 or labels[0] in (None, UNSURE)
    return vote(labels + [None] * (trials - len(labels)), criterion) is not None
