"""The position probe: does the answer that is shown first, or second, tend to win?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.labels import PAIRWISE, ScaleKind
from judgecal.core.text import count
from judgecal.measures import requirements
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober

_A = PAIRWISE.labels.index("a")
_B = PAIRWISE.labels.index("b")


def _test(prober: Prober) -> Finding | None:
    sample = prober.sample
    as_written, swapped = sample.by_order
    first_shown_won = (as_written == _A) & (swapped == _B)
    second_shown_won = (as_written == _B) & (swapped == _A)
    moves = first_shown_won.astype(int) - second_shown_won
    return prober.sign_test(
        moves,
        used=sample.has_both_orders,
        lost=sample.lost | sample.not_applicable,
        what_if=sample.put_right(moves != 0),
    )


def _describe(probe: Probe, scale: ScaleKind) -> str:
    pairs = count(probe.n, "pair")
    return (
        f"The answer shown first won both orders in {probe.up} of {pairs},"
        f" the second in {probe.down}"
    )


PROBE = ProbeDefinition(
    name="position",
    bias="favouring the answer shown first or second",
    test=_test,
    describe=_describe,
    needs=(requirements.BOTH_ORDERS,),
)
