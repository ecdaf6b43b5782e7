"""Which of a person's actions on an item stands. Their times decide, and not the order of the rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from judgecal.core.errors import Place, Problems
from judgecal.core.labels import fold
from judgecal.core.text import excerpt
from judgecal.store.review_log import Action, Logged, as_time

UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)
_REMEMBERED = (
    50  # rows with one key; those before them have been replaced many times over
)

Key = TypeVar("Key", bound=Hashable)


class Timed(NamedTuple):
    time: datetime
    place: Place
    action: Action


def in_time_order(actions: Iterable[Logged]) -> list[Timed]:
    timed = (
        Timed(as_time(action.when) or UNKNOWN_TIME, place, action)
        for place, action in actions
    )
    return sorted(
        timed, key=lambda row: (row.time, fold(row.action.who), row.action.mark)
    )


def _people_out_of_order(rows: Sequence[Timed]) -> set[str]:
    latest: dict[str, datetime] = {}
    people = set()
    for row in sorted(rows, key=lambda row: row.place.line):
        who = fold(row.action.who)
        if row.time < latest.get(who, row.time):
            people.add(who)
        latest[who] = row.time
    return people


def _said(action: Action) -> tuple[object, ...]:
    return action.undoes, fold(action.label), action.bucket, action.note


def _outcome(before: Sequence[Timed], rows: Sequence[Timed]) -> list[Timed]:
    """After rows that share a time, those of them that may stand.

    Format 1 gave times to the second. Each undo took one action back, so within a second it is enough
    to count them.
    """
    done = [row for row in rows if not row.action.undoes]
    undone = len(rows) - len(done)
    return done if len(done) + bool(before) > undone else []


class Timeline(Generic[Key]):
    """Rows with one key replace and undo each other."""

    def __init__(self) -> None:
        self._rows: defaultdict[Key, list[Timed]] = defaultdict(list)

    def add(self, key: Key, row: Timed) -> Timed | None:
        """Add a row that is no older than the others, and return the one that now stands."""
        self._rows[key].append(row)
        last = self._last(key)
        return last[-1] if last else None

    def _last(self, key: Key) -> list[Timed]:
        standing: list[Timed] = []
        for _, rows in groupby(
            self._rows[key][-_REMEMBERED:], key=lambda row: row.time
        ):
            standing = _outcome(standing, list(rows))
        return standing

    def _unordered(self) -> Iterator[tuple[Timed, Timed]]:
        """Rows that contradict each other, of which nothing shows which came last."""
        sorted_anew = _people_out_of_order(
            [row for rows in self._rows.values() for row in rows]
        )
        for key, rows in self._rows.items():
            if rows[0].time == UNKNOWN_TIME:
                rivals = rows
            elif len(rows) > 1 and fold(rows[0].action.who) in sorted_anew:
                rivals = self._last(key)
            else:
                continue
            if other := next(
                (row for row in rivals if _said(row.action) != _said(rivals[0].action)),
                None,
            ):
                yield rivals[0], other

    def check(self, problems: Problems) -> None:
        for row, other in self._unordered():
            if row.time == UNKNOWN_TIME:
                cause = (
                    f"'{excerpt(row.action.when)}' under 'when' is not a time like"
                    " 2027-01-31T14:05:00Z"
                )
            else:
                cause = "they have the same time, and the rows have been sorted"
            problems.add(
                row.place,
                f"nothing shows whether this row or row {other.place.line} came last:"
                f" {cause}. Give the one that holds a later time.",
                "an unknown order",
            )
