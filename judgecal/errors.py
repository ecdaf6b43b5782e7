"""The two ways a command stops short: the user's mistake (exit 2) and an unfinished job (exit 3)."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from judgecal.text import count

_SHOWN_OF_A_KIND = 8


class Place(NamedTuple):
    """Where something stands. In a table, `line` is the row number that a spreadsheet shows."""

    file: str
    line: int = 0
    is_row: bool = False

    def __str__(self) -> str:
        if not self.line:
            return self.file
        return f"{self.file}, row {self.line}" if self.is_row else f"{self.file}:{self.line}"


class Mistake(Exception):
    """Something the user can mend. Each message says where, what is wrong and how to mend it."""

    def __init__(self, *messages: str) -> None:
        super().__init__("\n".join(messages))
        self.messages = messages


class Unfinished(Exception):
    """The job could not be finished: an outage, a rejected key, a missing recording, the budget."""


class Problems:
    """Collects mistakes, so that all of them are reported at once."""

    def __init__(self) -> None:
        self._mistakes: dict[str, Place] = {}
        self._kinds: Counter[str] = Counter()
        self.warnings: dict[str, None] = {}  # in order, each once

    def __len__(self) -> int:
        return len(self._mistakes)

    def add(self, place: Place, message: str, kind: str = "") -> None:
        """Note a mistake. Of those that share a `kind`, as in a whole column, the first few are shown."""
        self._kinds[kind] += 1
        if not kind or self._kinds[kind] <= _SHOWN_OF_A_KIND:
            self._mistakes[f"{place}: {message}"] = place

    def warn(self, place: Place, message: str) -> None:
        self.warnings[f"{place}: {message}"] = None

    @contextmanager
    def collecting(self, place: Place | None = None) -> Iterator[None]:
        """Turn a mistake that ends one step into one more on the list, where `place` belongs in it."""
        try:
            yield
        except Mistake as mistake:
            self._mistakes.update(dict.fromkeys(mistake.messages, place or Place("")))

    def as_mistake(self) -> Mistake:
        unshown = [
            f"... and {count(n - _SHOWN_OF_A_KIND, 'more row')} with {kind}."
            for kind, n in self._kinds.items()
            if kind and n > _SHOWN_OF_A_KIND
        ]
        return Mistake(*sorted(self._mistakes, key=self._mistakes.__getitem__), *unshown)

    def stop_if_any(self) -> None:
        if self:
            raise self.as_mistake()
