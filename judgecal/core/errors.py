"""The ways a job stops short: a user's mistake, or work that cannot be finished."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from judgecal.core.text import count

_SHOWN_OF_A_KIND = 8


class Place(NamedTuple):
    """A file and a line. In a table, `line` is the row that a spreadsheet shows."""

    file: str
    line: int = 0
    is_row: bool = False

    def __str__(self) -> str:
        if not self.line:
            return self.file
        if self.is_row:
            return f"{self.file}, row {self.line}"
        return f"{self.file}:{self.line}"


class Problem(NamedTuple):
    """What is wrong and how to fix it, with its place if it has one."""

    place: Place | None
    text: str

    def __str__(self) -> str:
        if self.place is None:
            return self.text
        return f"{self.place}: {self.text}"


class Mistake(Exception):
    """One or more problems that the user can fix. Commands exit with 2."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(map(_as_problem, problems))

    @classmethod
    def at(cls, place: Place, text: str) -> Self:
        return cls(Problem(place, text))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def _as_problem(problem: Problem | str) -> Problem:
    if isinstance(problem, str):
        return Problem(None, problem)
    return problem


class Unfinished(Exception):
    """An outage, a rejected key, a missing recording or the budget stopped the job.

    Commands exit with 3.
    """


@contextmanager
def file_errors_explained() -> Iterator[None]:
    """Raise `Unfinished` for a file that cannot be read or written."""
    try:
        yield
    except BrokenPipeError:  # whoever read the output has gone, and no file is at fault
        raise
    except OSError as error:
        file = error.filename or "A file"
        raise Unfinished(
            f"{file}: {error.strerror}. Close it if another program has it open, and"
            " check the disk and its permissions."
        ) from error


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a job while it was asking. The message says what is recorded."""


class NotReady(Exception):
    """The judge cannot be relied on: it is not calibrated, not READY, or expired."""

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = reasons

    def __str__(self) -> str:
        return "\n".join(self.reasons)


class Problems:
    """Collects problems, so that all of them are reported at once."""

    def __init__(self) -> None:
        self._sort_places: dict[Problem, Place] = {}
        self._kinds: Counter[str] = Counter()
        self._warnings: dict[Problem, None] = {}  # in order, each once

    def __len__(self) -> int:
        return len(self._sort_places)

    @property
    def warnings(self) -> list[str]:
        return [str(warning) for warning in self._warnings]

    def add(self, place: Place, text: str, kind: str = "") -> None:
        """Note a problem.

        A fault in a whole column would give thousands. Of those that share a `kind`,
        the first few are shown and the rest counted: "... and 40 more rows with KIND".
        """
        self._kinds[kind] += 1
        if not kind or self._kinds[kind] <= _SHOWN_OF_A_KIND:
            self._sort_places[Problem(place, text)] = place

    def warn(self, place: Place, text: str) -> None:
        self._warnings[Problem(place, text)] = None

    @contextmanager
    def collecting(self, place: Place) -> Iterator[None]:
        """Go on after a step that raises a mistake, and list it as if at `place`."""
        try:
            yield
        except Mistake as mistake:
            for problem in mistake.problems:
                self._sort_places[problem] = place

    def as_mistake(self) -> Mistake:
        in_order = sorted(self._sort_places, key=self._sort_places.__getitem__)
        not_shown = []
        for kind, total in self._kinds.items():
            if kind and total > _SHOWN_OF_A_KIND:
                rows = count(total - _SHOWN_OF_A_KIND, "more row")
                not_shown.append(f"... and {rows} with {kind}.")
        return Mistake(*in_order, *not_shown)

    def stop_if_any(self) -> None:
        if self:
            raise self.as_mistake()
