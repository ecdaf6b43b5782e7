"""What a run may still spend."""

from msgspec.structs import replace

from judgecal.core.calls import Reply
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.core.text import dollars
from judgecal.llm.prices import ASSUMED_IN_WORDS, charge, cost, is_assumed, tokens_in


def _with_usage(reply: Reply, expected: Reply) -> Reply:
    """Whatever a reply does not say that it used is taken to be as expected, or as its own length shows."""
    if not reply.prompt_tokens:
        reply = replace(reply, input_tokens=expected.prompt_tokens)
    if not reply.output_tokens and (reply.text or not reply.problem):
        reply = replace(
            reply, output_tokens=max(expected.output_tokens, tokens_in(reply.text))
        )
    return reply


class Budget:
    """Counts spending. Calls in flight are held against it at the most that they could cost."""

    def __init__(self, dollars_allowed: float, unpriced_allowed: int) -> None:
        self.allowed, self.unpriced_allowed = dollars_allowed, unpriced_allowed
        self.spent = self.held = self._expected = 0.0
        self.unpriced = 0  # while there are none, `spent` is what was really spent
        self.assumed = False  # some of `spent` is at the assumed price

    def covers(self, at_worst: float) -> bool:
        return not at_worst or self.spent + self.held + at_worst <= self.allowed

    def likely_covers(self, likely: float) -> bool:
        """For one call alone, at the rate that calls have really cost so far."""
        return self.covers(
            likely * (max(1.0, self.spent / self._expected) if self._expected else 1.0)
        )

    def pay(
        self, model: Model, reply: Reply, expected: Reply, *, usual: bool = True
    ) -> None:
        """`usual` is False when `expected` is the worst case, which says nothing of the usual rate."""
        charged = charge(model, _with_usage(reply, expected))
        self.spent += charged
        self._expected += charge(model, expected) if usual else charged
        self.unpriced += cost(model, reply) is None
        self.assumed |= is_assumed(model)

    def exhausted(self) -> Unfinished:
        stopped = f"Stopped at the budget of {dollars(self.allowed)}"
        advice = (
            "Run the same command again, with a higher --budget if you like, to go on."
        )
        if self.assumed:
            return Unfinished(
                f"{stopped}, counting calls with no known price at {ASSUMED_IN_WORDS}."
                " Their real cost may be far lower: give 'price' in the spec to count"
                f" that. {advice}"
            )
        about = "about " if self.unpriced else ""
        return Unfinished(
            f"{stopped}, having spent {about}{dollars(self.spent)}. {advice}"
        )
