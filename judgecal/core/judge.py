"""The protocol that every kind of judge follows. The kinds are in `judges`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from judgecal.core.calls import Question, Reply
from judgecal.core.cuts import Cut
from judgecal.core.errors import Problems
from judgecal.core.grades import Grades, JudgeFacts
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.score_ranges import ScoreRange


class Assignment(NamedTuple):
    """What a judge is to grade."""

    criterion: Criterion
    items: Sequence[Item]
    probes: Mapping[str, str | None]  # name -> the author's own text for it
    unsure: bool  # the judge may abstain
    found_cut: Cut | None = None  # for `pass_if: find it`, once labels have given it
    score_range: ScoreRange | None = None  # of the calibration, for new answers
    # Its verdicts go into figures, so it is a mistake if most of them cannot be read.
    must_be_read: bool = False


class Evidence(NamedTuple):
    """What a judge may draw on, once its questions have been answered."""

    replies: Callable[[Question], Sequence[Reply]]  # one for each trial
    round: int = 0
    members: Sequence[Grades] = ()


class Task(ABC):
    """One judge at work on one assignment."""

    def questions(self) -> Sequence[Question]:
        """What a model must be asked first, each as often as the spec's `trials`."""
        return ()

    def is_settled(self, replies: Sequence[Reply]) -> bool:
        """Whether no further trial of a question could change its verdict."""
        return True

    @abstractmethod
    def grades(self, evidence: Evidence) -> Grades:
        """A verdict on each item."""


class Judge(Protocol):
    """Something that gives items labels: a model, a column of verdicts or a jury."""

    @property
    def name(self) -> str: ...

    @property
    def members(self) -> Sequence["Judge"]:
        """The judges whose grades it needs. They are graded first."""

    def facts(self, criterion: Criterion) -> JudgeFacts: ...

    def task(self, assignment: Assignment, problems: Problems) -> Task:
        """Get ready to grade. An item that it cannot take is noted in `problems`."""
