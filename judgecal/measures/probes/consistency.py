"""The consistency probe: does the judge change its mind between trials?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.grades import PLAIN
from judgecal.core.labels import ScaleKind
from judgecal.core.text import count
from judgecal.measures import requirements
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


def _test(prober: Prober) -> Finding | None:
    sample = prober.sample
    verdicts = prober.grades.verdicts[PLAIN]
    with_one_trial = []  # what if only the first had been asked, or only the second?
    if any(verdict.unstable for verdict in verdicts):
        for trial in range(verdicts[0].trial_count):
            labels = [verdict.orders[0][trial].label for verdict in verdicts]
            with_one_trial.append(sample.steadied(labels))
    return prober.share_test(
        prober.wavered,
        tolerated=prober.unstable_tolerated,
        used=~sample.lost,
        lost=sample.lost,
        what_ifs=with_one_trial,
    )


def _describe(probe: Probe, scale: ScaleKind) -> str:
    items = count(probe.n, "item")
    return f"Its trials disagree on {probe.up} of {items}"


PROBE = ProbeDefinition(
    name="consistency",
    bias="changing its mind between trials",
    test=_test,
    describe=_describe,
    needs=(requirements.SEVERAL_TRIALS,),
)
