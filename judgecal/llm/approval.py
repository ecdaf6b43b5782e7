"""Gets the user's yes before an order goes over the budget or the limit on calls."""

import math

from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.text import dollars
from judgecal.llm.budget import Budget
from judgecal.llm.order import Order
from judgecal.llm.prices import ASSUMED_IN_WORDS

# A raised limit leaves room for a low estimate, and for further trials.
_DOLLARS_MARGIN = 1.25
_CALLS_MARGIN = 1.6


def approve_cost(order: Order, budget: Budget, console: Console) -> None:
    """Go on only if the order is within the budget, or the user raises the budget."""
    total = budget.spent + order.total
    if total <= budget.allowed:
        return

    enough = math.ceil(total * _DOLLARS_MARGIN)
    over = f"over the budget of {dollars(budget.allowed)}"
    if console.confirm(f"That is {over}. Go on, spending at most ${enough:,}?"):
        budget.allowed = enough
        return

    if budget.assumed or order.assumption():
        problem = (
            f"These calls count as {dollars(total)}, taking those with no known price"
            f" at {ASSUMED_IN_WORDS}. Give 'price' in the spec to count their real"
            f" cost. They are {over}."
        )
    else:
        problem = f"These calls would cost about {dollars(total)}. That is {over}."
    raise Unfinished(f"{problem} To go on, add --budget {enough}")


def approve_unpriced(calls: int, budget: Budget, console: Console) -> None:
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
