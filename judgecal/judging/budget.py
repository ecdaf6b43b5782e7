"""What a run may still spend."""

from judgecal.errors import Unfinished
from judgecal.text import dollars


class Budget:
    """Counts real spending. Calls in flight are held against it at the most that they could cost."""

    def __init__(self, dollars_allowed: float, unpriced_allowed: int) -> None:
        self.allowed, self.unpriced_allowed = dollars_allowed, unpriced_allowed
        self.spent = self.held = self._expected = 0.0
        self.unpriced = 0

    def covers(self, at_worst: float) -> bool:
        return not at_worst or self.spent + self.held + at_worst <= self.allowed

    def likely_covers(self, likely: float) -> bool:
        """For one call alone, at the rate that calls have really cost so far."""
        return self.covers(likely * (max(1.0, self.spent / self._expected) if self._expected else 1.0))

    def pay(self, price: float | None, likely: float = 0.0) -> None:
        """A reply that does not say what it used is charged what it was expected to."""
        self.spent += likely if price is None else price
        self._expected += likely or price or 0
        self.unpriced += price is None

    def exhausted(self) -> Unfinished:
        return Unfinished(
            f"Stopped at the budget of {dollars(self.allowed)}, having spent {dollars(self.spent)}. "
            "Run the same command again, with a higher --budget if you like, to go on."
        )
