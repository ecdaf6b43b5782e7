"""The cut that makes a pass or a fail of a judge's score."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core import verdicts
from judgecal.core.errors import Place
from judgecal.core.labels import Criterion
from judgecal.core.numbers import plain_number
from judgecal.core.ratings import Rating, Verdict

FIND_IT = "find it"


class PassSide(StrEnum):
    """The side of a cut on which scores pass, as a spec words it."""

    AT_LEAST = "at least"
    ABOVE = "above"
    AT_MOST = "at most"
    BELOW = "below"


class Cut(Struct, frozen=True):
    """Which scores pass: those `at least` 0.7, say."""

    side: PassSide
    value: float

    def __str__(self) -> str:
        return f"{self.side} {plain_number(self.value)}"

    @property
    def sign(self) -> int:
        """What to multiply scores by, so that a higher one is better."""
        if self.side in (PassSide.AT_LEAST, PassSide.ABOVE):
            return 1
        return -1

    def passes(self, score: float) -> bool:
        if score == self.value:
            return self.side in (PassSide.AT_LEAST, PassSide.AT_MOST)
        return self.sign * score > self.sign * self.value

    def label(self, score: float, criterion: Criterion) -> str:
        """A score's label, on a criterion with one that passes and one that fails."""
        first, second = criterion.scale.labels
        if self.passes(score) == (first in criterion.passing):
            return first
        return second


class PassIf(Struct, frozen=True):
    """What a spec says under `pass_if`, for one criterion."""

    given: Cut | None  # None if people's labels are to give the cut
    place: Place
    sign: int | None = None  # that any cut must have, if the prompt says what is good

    def __str__(self) -> str:
        if self.given is None:
            return FIND_IT
        return str(self.given)


def verdict_at(
    cut: Cut, verdict: Verdict, criterion: Criterion, *, unsure: bool
) -> Verdict:
    """What the same trials amount to, if this cut labels their scores."""
    trials: list[Rating] = []
    for rating in verdict.ratings:
        if rating.score is not None:
            rating = replace(rating, label=cut.label(rating.score, criterion))
        trials.append(rating)
    return verdicts.of_trials([trials], criterion, unsure)
