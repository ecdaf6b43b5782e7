"""The self-preference probe: does the judge favour what its own family wrote?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from judgecal.core.labels import ScaleKind
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.probes.families import family
from judgecal.measures.requirements import Requirement, Setup
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


def _has_authors(setup: Setup) -> bool:
    if setup.criterion.scale.pairwise:
        return "author_a" in setup.fields
    return "author" in setup.fields


_AUTHORS = Requirement(
    holds=_has_authors,
    problem=(
        "needs to know which model wrote each answer. Add an 'author' field"
        " (author_a and author_b for pairs)"
    ),
)


def _test(prober: Prober) -> Finding | None:
    sample = prober.sample
    own_families = {family(maker) for maker in prober.grades.judge.makers} - {""}

    def is_own_family(author: str) -> bool:
        return family(author) in own_families

    if sample.criterion.scale.pairwise:
        is_own = sample.matches("author_a", is_own_family)
        # A pair tells something only if the judge's family wrote just one answer.
        known = is_own != sample.matches("author_b", is_own_family)
    else:
        is_own = sample.matches("author", is_own_family)
        known = sample.matches("author", bool)
    return prober.group_test(is_own, known=known)


def _describe(probe: Probe, scale: ScaleKind) -> str:
    points = probe.effect * 100
    return (
        "Among items that people rate alike, it favours its own family's by"
        f" {points:+.0f} points"
    )


PROBE = ProbeDefinition(
    name="self_preference",
    title="self-preference",
    bias="favouring the judge's own model family",
    test=_test,
    describe=_describe,
    caveat="This is a pattern, not proof of a cause.",
    needs=(_AUTHORS,),
    one_sided=True,
    fragile=True,
)
