"""What a run may still spend."""

from msgspec.structs import replace

from judgecal.core.calls import Reply
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.core.text import dollars
from judgecal.llm.prices import ASSUMED_IN_WORDS, charge, cost, is_assumed, tokens_in


def _with_usage(reply: Reply, *, expected: Reply) -> Reply:
    """The reply, with a guess in place of any token count that it leaves out."""
    if not reply.prompt_tokens:
        reply = replace(reply, input_tokens=expected.prompt_tokens)
    failed_without_a_word = reply.problem and not reply.text
    if not reply.output_tokens and not failed_without_a_word:
        output_tokens = max(expected.output_tokens, tokens_in(reply.text))
        reply = replace(reply, output_tokens=output_tokens)
    return reply


class Budget:
    """Counts the dollars spent, and the calls made at an unknown price."""

    def __init__(self, dollars_allowed: float, unpriced_allowed: int) -> None:
        self.allowed = dollars_allowed
        self.spent = 0.0
        self.held = 0.0  # the most that the calls in flight could cost
        self.assumed = False  # some of `spent` is at the assumed price
        self.unpriced_allowed = unpriced_allowed
        self.unpriced = 0  # while there are none, `spent` is what was really spent
        self._expected = 0.0  # what `spent` was expected to be

    def covers(self, at_worst: float) -> bool:
        """Whether this much more can be spent. A free call is always covered."""
        return not at_worst or self.spent + self.held + at_worst <= self.allowed

    def likely_covers(self, likely: float) -> bool:
        """Whether one call is covered, if it overruns its estimate as others have."""
        overrun = 1.0
        if self._expected:
            overrun = max(1.0, self.spent / self._expected)
        return self.covers(likely * overrun)

    def pay(
        self, model: Model, reply: Reply, *, expected: Reply, usual: bool = True
    ) -> None:
        """Count a reply as spent.

        `usual` is False when `expected` is the worst case, which says nothing of how
        far calls overrun their estimates.
        """
        charged = charge(model, _with_usage(reply, expected=expected))
        self.spent += charged
        if usual:
            self._expected += charge(model, expected)
        else:
            self._expected += charged
        if cost(model, reply) is None:
            self.unpriced += 1
        if is_assumed(model):
            self.assumed = True

    def exhausted(self) -> Unfinished:
        """The error to raise when the next call is not covered."""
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
        spent = dollars(self.spent)
        if self.unpriced:
            spent = f"about {spent}"
        return Unfinished(f"{stopped}, having spent {spent}. {advice}")
