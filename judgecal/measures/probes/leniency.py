"""The leniency probe: does the judge grade above people, or below them?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.labels import ScaleKind
from judgecal.core.text import count
from judgecal.measures import requirements
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


def _test(prober: Prober) -> Finding | None:
    sample = prober.sample
    moves = prober.merit_gaps.clip(-1, 1)
    usual_errors = prober.errors_toward(int(moves.sum()))
    return prober.sign_test(
        moves,
        used=sample.answered,
        lost=sample.lost | sample.not_applicable,
        what_if=sample.put_right(usual_errors),
    )


def _describe(probe: Probe, scale: ScaleKind) -> str:
    items = count(probe.n, "item")
    return f"It graded {probe.up} of {items} above people and {probe.down} below"


PROBE = ProbeDefinition(
    name="leniency",
    bias="grading above or below people",
    test=_test,
    describe=_describe,
    needs=(requirements.MERIT,),
    example_bar="at most 10%",
)
