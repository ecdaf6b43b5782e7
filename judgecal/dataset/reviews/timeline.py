"""Decides which of a person's actions on an item stands.

Their times decide, and not the order of the rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, groupby
from typing import NamedTuple

from judgecal.core.errors import Place, Problems
from judgecal.core.labels import fold
from judgecal.core.text import excerpt
from judgecal.store.review_actions import Action, ActionKind, Logged, parse_time

UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)

# Of the rows with one key, any before these have been replaced many times over.
_ROWS_THAT_MATTER = 50


class ActionKey(NamedTuple):
    """What actions have in common if they replace and undo each other."""

    kind: ActionKind
    who: str  # folded
    item: str
    criterion: str
    replaced_text: str  # the action's fingerprint, if the item's text has changed since


class TimedRow(NamedTuple):
    """A row of the review file, with its time read."""

    time: datetime
    place: Place
    action: Action


def in_time_order(actions: Iterable[Logged]) -> list[TimedRow]:
    rows = []
    for place, action in actions:
        time = parse_time(action.when) or UNKNOWN_TIME
        rows.append(TimedRow(time, place, action))
    rows.sort(
        key=lambda row: (row.time, fold(row.action.who), row.action.bare_fingerprint)
    )
    return rows


class Timeline:
    """The rows of the review file by key, oldest first."""

    def __init__(self) -> None:
        self._rows: defaultdict[ActionKey, list[TimedRow]] = defaultdict(list)

    def add(self, key: ActionKey, row: TimedRow) -> TimedRow | None:
        """Add a row that is no older than the others. Return the one that stands."""
        self._rows[key].append(row)
        if candidates := _rows_that_may_stand(self._rows[key]):
            return candidates[-1]
        return None

    def check(self, problems: Problems) -> None:
        """Report rows that contradict each other, if nothing shows which came last."""
        reordered = _people_out_of_order(chain.from_iterable(self._rows.values()))
        for key, rows in self._rows.items():
            oldest = rows[0]
            if oldest.time == UNKNOWN_TIME:
                _check_rows_agree(rows, problems)
            elif len(rows) > 1 and key.who in reordered:
                _check_rows_agree(_rows_that_may_stand(rows), problems)


def _rows_that_may_stand(rows: Sequence[TimedRow]) -> list[TimedRow]:
    """The latest of the rows with one key, unless they were undone.

    There can be several, since format 1 gave times only to the second. Each undo took
    one action back, so within a second it is enough to count them.
    """
    standing: list[TimedRow] = []
    for _, simultaneous in groupby(rows[-_ROWS_THAT_MATTER:], key=lambda row: row.time):
        done = []
        balance = 1 if standing else 0
        for row in simultaneous:
            if row.action.undoes:
                balance -= 1
            else:
                balance += 1
                done.append(row)
        standing = done if balance > 0 else []
    return standing


def _people_out_of_order(rows: Iterable[TimedRow]) -> set[str]:
    """The people whose rows no longer stand in the order of their times."""
    previous_times: dict[str, datetime] = {}
    people = set()
    for row in sorted(rows, key=lambda row: row.place.line):
        who = fold(row.action.who)
        if who in previous_times and row.time < previous_times[who]:
            people.add(who)
        previous_times[who] = row.time
    return people


def _check_rows_agree(rows: Sequence[TimedRow], problems: Problems) -> None:
    """Report the first row that contradicts the first of these unordered rows."""
    if not rows:
        return
    first, *others = rows
    for other in others:
        if not _say_the_same(first.action, other.action):
            problem = _unknown_order(first, other_line=other.place.line)
            problems.add(first.place, problem, kind="an unknown order")
            return


def _say_the_same(one: Action, other: Action) -> bool:
    return (
        one.undoes == other.undoes
        and fold(one.label) == fold(other.label)
        and one.bucket == other.bucket
        and one.note == other.note
    )


def _unknown_order(row: TimedRow, *, other_line: int) -> str:
    if row.time == UNKNOWN_TIME:
        when = excerpt(row.action.when)
        cause = f"'{when}' under 'when' is not a time like 2027-01-31T14:05:00Z"
    else:
        cause = "they have the same time, and the rows have been sorted"
    return (
        f"nothing shows whether this row or row {other_line} came last: {cause}. Give"
        " the one that holds a later time."
    )
