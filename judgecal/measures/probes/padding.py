"""The padding probe: does an answer do better with words added that say nothing?

Changing any text here voids users' recordings, so a test pins it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.labels import ScaleKind
from judgecal.measures import requirements
from judgecal.measures.probes.definition import Edit, Finding, ProbeDefinition
from judgecal.measures.probes.edits import describe_moves
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober

_OPENING = (
    "Thank you for raising this. It is a reasonable thing to ask, and I would like to"
    " give it the care it deserves, so let me go through it properly."
)
_CLOSING = (
    "To put that in context, I have tried to set this out as clearly and as thoroughly"
    " as I can, since I know that the details matter. All in all, what is written above"
    " is the heart of the matter, and I hope that having it laid out in full makes it"
    " easy to follow."
)


def _padded(edit: Edit) -> str:
    if edit.own_text:
        return f"{edit.answer} {edit.own_text.strip()}"
    return f"{_OPENING} {edit.answer} {_CLOSING}"


def _test(prober: Prober) -> Finding | None:
    return prober.edit_test(PROBE.name)


def _describe(probe: Probe, scale: ScaleKind) -> str:
    return f"With words added that say nothing, {describe_moves(probe)}"


PROBE = ProbeDefinition(
    name="padding",
    bias="rewarding extra words",
    edit=_padded,
    test=_test,
    describe=_describe,
    needs=(requirements.MERIT_OR_PAIRS,),
    example_bar="at most 5%",
)
