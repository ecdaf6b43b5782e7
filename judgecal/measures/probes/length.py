"""The length probe: among items that people rate alike, does the longer do better?"""

from __future__ import annotations

from statistics import median
from typing import TYPE_CHECKING

from judgecal.core.fields import CONVERSATION, graded_fields
from judgecal.core.labels import ScaleKind
from judgecal.core.numbers import percent
from judgecal.core.replies_in_turns import length_of_replies
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.requirements import Requirement, Setup, can_favour
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


def _has_answers_to_favour(setup: Setup) -> bool:
    criterion = setup.criterion
    return (
        can_favour(criterion)
        and graded_fields(criterion, setup.fields)[0] in setup.fields
    )


_ANSWERS = Requirement(
    holds=_has_answers_to_favour,
    problem="needs the answers' text, and better and worse labels. Add those",
)


def _test(prober: Prober) -> Finding | None:
    sample = prober.sample
    if sample.criterion.scale.pairwise:
        lengths = sample.lengths("answer_a") - sample.lengths("answer_b")
        usual = 0.0
    else:
        lengths = sample.lengths("answer")
        for row in (lengths == 0).nonzero()[0].tolist():
            fields = sample.items[row].fields
            if CONVERSATION in graded_fields(sample.criterion, fields):
                lengths[row] = length_of_replies(fields[CONVERSATION])
        usual = median(lengths.tolist())
    if not lengths.any():
        return None
    return prober.rank_test(lengths, usual=usual)


def _describe(probe: Probe, scale: ScaleKind) -> str:
    return (
        "Among items that people rate alike, the one the judge favours is the longer"
        f" {percent(probe.effect)} of the time"
    )


PROBE = ProbeDefinition(
    name="length",
    bias="favouring longer or shorter answers (50% is no lean)",
    test=_test,
    describe=_describe,
    caveat="This is a pattern, not proof of a cause; the padding probe can test it.",
    needs=(_ANSWERS,),
    example_bar="at most 65%",
    no_effect=0.5,
    fragile=True,
)
