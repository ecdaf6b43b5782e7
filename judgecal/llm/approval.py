"""What the user must agree to before calls are made: where they go, and their cost."""

import math
from pathlib import Path

from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.text import dollars
from judgecal.llm.budget import Budget
from judgecal.llm.exposure import Consent
from judgecal.llm.options import Options
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.prices import ASSUMED_IN_WORDS
from judgecal.store.project import Project

# A raised limit leaves room for a low estimate, and for further trials.
_DOLLARS_MARGIN = 1.25
_CALLS_MARGIN = 1.6


class Approval:
    """Every check that comes before a call, and the budget that they go by."""

    def __init__(
        self,
        project: Project,
        *,
        options: Options,
        console: Console,
        outside_files: list[Path],
    ) -> None:
        self.budget = Budget(options.budget, options.max_calls)
        self._console = console
        self._consent = Consent(
            project, outside_files, console, given=options.send_outside_files
        )

    def require(
        self,
        priced: PricedCalls,
        *,
        announcement: str = "",
        unpriced_under_way: int = 0,
    ) -> None:
        """Go on only within the limits, or if the user says so."""
        self._consent.require(priced.calls)
        if announcement:
            self._console.say(announcement)
        _approve_cost(priced, self.budget, self._console)
        unpriced = unpriced_under_way + len(priced.unpriced)
        _approve_unpriced(unpriced, self.budget, self._console)


def _approve_cost(priced: PricedCalls, budget: Budget, console: Console) -> None:
    """Go on only if the calls are within the budget, or the user raises the budget."""
    total = budget.spent + priced.total
    if total <= budget.allowed:
        return

    enough = math.ceil(total * _DOLLARS_MARGIN)
    over = f"over the budget of {dollars(budget.allowed)}"
    if console.confirm(f"That is {over}. Go on, spending at most ${enough:,}?"):
        budget.allowed = enough
        return

    if budget.assumed or priced.assumption():
        problem = (
            f"These calls count as {dollars(total)}, taking those with no known price"
            f" at {ASSUMED_IN_WORDS}. Give 'price' in the spec to count their real"
            f" cost. They are {over}."
        )
    else:
        problem = f"These calls would cost about {dollars(total)}. That is {over}."
    raise Unfinished(f"{problem} To go on, add --budget {enough}")


def _approve_unpriced(calls: int, budget: Budget, console: Console) -> None:
    """Go on only if this many more calls at an unknown price are allowed or agreed."""
    total = budget.unpriced + calls
    if total <= budget.unpriced_allowed:
        return

    enough = math.ceil(total * _CALLS_MARGIN)
    over = f"That is more than {budget.unpriced_allowed:,} calls at an unknown price."
    if not console.confirm(f"{over} Go on?"):
        raise Unfinished(
            f"{over} Give the price in the spec, or to go on, add --max-calls {enough}"
        )
    budget.unpriced_allowed = enough
