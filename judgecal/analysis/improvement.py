"""What `judgecal improve` found, and whether the new judge is worth adding."""

from typing import Any, NamedTuple

from msgspec import Struct, field

from judgecal.analysis.results import About, Calls, Comparison, Outcome, Result
from judgecal.stats.significance import SIGNIFICANCE_LEVEL


class DraftScore(NamedTuple):
    """How well one draft of a judge did."""

    title: str
    kappa: float | None  # on dev


def _is_clearly_worse(comparison: Comparison) -> bool:
    change = comparison.change
    return change.broke > change.fixed and change.p <= SIGNIFICANCE_LEVEL


class Improvement(Struct):
    """The drafts that were tried for one judge, and how the best one fared."""

    judge: str
    criterion: str
    kappa: str  # the name of the one that the drafts are compared on
    drafts: list[DraftScore] = []
    compared_on: int = 0  # dev items that no draft shows as an example
    chosen: str | None = None  # None when no draft did better on dev
    name: str = ""  # of the new judge
    entry: dict[str, Any] = {}  # the new judge, as a spec has it
    diff: list[str] = []
    results: list[Result] = []  # of the old judge and the new, on each criterion
    about: About | None = None
    calls: Calls = field(default_factory=Calls)

    @property
    def worth_adding(self) -> bool:
        """Whether the new judge did better on the holdout, proven or not.

        It must not be overfit, nor clearly worse on any other criterion.
        """
        by_criterion = {}
        for result in self.results:
            if result.comparison:
                by_criterion[result.criterion] = result.comparison
        comparison = by_criterion.pop(self.criterion, None)
        if comparison is None or comparison.outcome is Outcome.OVERFIT:
            return False
        if any(map(_is_clearly_worse, by_criterion.values())):
            return False
        return comparison.change.fixed > comparison.change.broke
