"""The rewording probe: do verdicts change with the wording of the instructions?

The other wording is made in `judges.prompts.synonyms`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.labels import ScaleKind
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


def _test(prober: Prober) -> Finding | None:
    return prober.wording_test(PROBE.name)


def _describe(probe: Probe, scale: ScaleKind) -> str:
    more_or_fewer = "more" if probe.effect >= 0 else "fewer"
    return (
        f"With its instructions reworded, {abs(probe.effect):.0%} {more_or_fewer}"
        " of its verdicts change than do between trials"
    )


PROBE = ProbeDefinition(
    name="rewording",
    bias="changing with the wording of its instructions",
    rewords=True,
    test=_test,
    describe=_describe,
    one_sided=True,
)
