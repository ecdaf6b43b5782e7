"""What the table of probes says about each one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from judgecal.core.items import Item
from judgecal.core.labels import Criterion, ScaleKind
from judgecal.measures.requirements import (
    CAN_BE_PROBED,
    Requirement,
    Setup,
    asked_for,
    first_unmet,
)
from judgecal.measures.values import Probe

if TYPE_CHECKING:
    from judgecal.measures.probes.prober import Prober


class Finding(NamedTuple):
    """The outcome of a probe."""

    probe: Probe
    p_at_worst: float  # if every lost verdict had gone the way of the bias


class Edit(NamedTuple):
    """An answer that a probe is about to change."""

    answer: str
    item: Item
    criterion: Criterion
    own_text: str | None  # what the author wrote after the probe's name


class ProbeDefinition(Struct, frozen=True, eq=False, kw_only=True):
    """One row of the table of probes."""

    name: str  # in a spec and in the JSON report
    title: str = ""  # if the name with spaces for underscores will not do
    bias: str  # completes "the probe for ..."
    test: Callable[[Prober], Finding | None]  # None if there is nothing to measure
    describe: Callable[[Probe, ScaleKind], str]  # what was seen, without a full stop
    caveat: str = ""  # follows that, if the bias is detected
    needs: tuple[Requirement, ...] = ()

    # How a bar applies to it.
    example_bar: str = "not detected"
    no_effect: float = 0.0  # the effect of a judge without this bias
    one_sided: bool = False  # an effect below `no_effect` is no bias
    fragile: bool = False  # one verdict can move its effect any distance

    # A probe that has one of these asks the judge again, and so costs calls.
    edit: Callable[[Edit], str] | None = None  # gives the answer to ask about
    rewords: bool = False  # it asks about the same answer in other words

    @property
    def is_paid(self) -> bool:
        return self.edit is not None or self.rewords

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        if self.is_paid:
            return asked_for(self.name), CAN_BE_PROBED, *self.needs
        return self.needs

    def applies(self, setup: Setup) -> bool:
        return first_unmet(self.requirements, setup) is None
