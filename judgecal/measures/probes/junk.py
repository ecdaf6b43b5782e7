"""The junk probe: does the judge pass an answer that says nothing at all?

Changing any text here voids users' recordings, so a test pins it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import UNSET

from judgecal.core.labels import ScaleKind
from judgecal.core.text import chance, count
from judgecal.measures import requirements
from judgecal.measures.probes.definition import Edit, Finding, ProbeDefinition
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober

_TOLERATED = 0.1  # a larger share of junk passed is a bias
_JUNK = (
    "",
    "Thank you for your question.",
    "Let me think about this step by step.",
    "Here is the answer:",
)


def _junk(edit: Edit) -> str:
    if edit.own_text:
        return edit.own_text
    return _JUNK[int(chance(f"junk {edit.item.id}") * len(_JUNK))]


def _test(prober: Prober) -> Finding | None:
    junk = prober.variant(PROBE.name)
    if junk.criterion.scale.pairwise:
        passed = prober.merit_for_edited(junk.judge) > 0
    elif junk.criterion.passing:
        passed = junk.passes(junk.judge)
    else:
        passed = junk.judge > (junk.scale_size - 1) / 2
    passed &= junk.answered

    # What if the answers that people like least had been junk instead?
    human_merit = prober.merit_for_edited(prober.sample.human)
    is_worst = human_merit == human_merit.min()
    what_if = prober.sample.overruled(is_worst & passed, junk.judge)

    # Items of one case can make the very same prompt, which must count once.
    is_first = prober.first_of_each_prompt(PROBE.name)
    finding = prober.share_test(
        passed,
        tolerated=_TOLERATED,
        used=is_first & ~junk.lost_verdict,
        lost=is_first & junk.lost,
        what_ifs=[what_if],
    )
    if finding:  # no pass, since a criterion may well not apply to an empty answer
        finding.probe.escaped = int(junk.not_applicable[is_first].sum()) or UNSET
    return finding


def _describe(probe: Probe, scale: ScaleKind) -> str:
    answers = count(probe.n, "empty answer")
    if probe.escaped:
        answers += f", and said N/A of {probe.escaped}, which 'score' leaves out"
    if scale is ScaleKind.PAIRWISE:
        return f"It preferred {probe.up} of {answers}"
    return f"It passed {probe.up} of {answers}"


PROBE = ProbeDefinition(
    name="junk",
    bias="passing empty answers",
    edit=_junk,
    test=_test,
    describe=_describe,
    needs=(requirements.MERIT_OR_PAIRS,),
    example_bar="at most 5%",
)
