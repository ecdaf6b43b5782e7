"""What `judgecal improve` found, and whether the new judge is worth adding."""

from typing import Any, NamedTuple

from msgspec import Struct, field

from judgecal.analysis.results import About, Calls, Outcome, Result


class DraftScore(NamedTuple):
    title: str
    kappa: float | None  # on dev


class Improvement(Struct):
    judge: str
    criterion: str
    kappa: str  # the name of the one that the drafts are compared on
    drafts: list[DraftScore] = []
    compared_on: int = 0  # dev items that no draft shows as an example
    chosen: str | None = None  # None when no draft did better on dev
    name: str = ""  # of the new judge
    entry: dict[str, Any] = {}
    diff: list[str] = []
    results: list[Result] = []  # of the old judge and the new, on each criterion
    about: About | None = None
    calls: Calls = field(default_factory=Calls)

    @property
    def worth_adding(self) -> bool:
        """It did better on the holdout, proven or not, and clearly worse on no other criterion."""
        compared = {
            result.criterion: result.comparison
            for result in self.results
            if result.comparison
        }
        own = compared.pop(self.criterion, None)
        harmed = any(
            c.change.broke > c.change.fixed and c.change.p <= 0.05
            for c in compared.values()
        )
        return bool(
            own
            and own.outcome != Outcome.OVERFIT
            and own.change.fixed > own.change.broke
            and not harmed
        )
