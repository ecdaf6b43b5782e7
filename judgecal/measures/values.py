"""Measured values. These types are part of the JSON report."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

Figure = Annotated[float, Meta(ge=-1000, le=1000)]
Interval = tuple[Figure, Figure]


class Metric(Struct):
    """A figure with its 95% interval.

    Rates are fractions, `hits` out of `of`. A null value says `why`.
    """

    value: Figure | None
    interval: Interval | None = None
    hits: int | None = None
    of: int | None = None
    why: str | None = None


class NotMeasured(Metric):
    """A figure that this judge cannot have, such as instability with one trial."""


class Cell(Struct):
    """How many items have this pair of labels."""

    human: str
    judge: str
    count: int


class Figures(Struct):
    """The judge against people, on some of the items."""

    n: int
    confusion: list[Cell]
    metrics: dict[str, Metric]


class Probe(Struct):
    """A test for one bias.

    `up` and `down` count the items that moved each way, where that applies.
    """

    detected: bool
    effect: float
    interval: Interval
    p: float  # after Holm's correction across this judge's probes
    n: int
    changes_decision: bool
    up: int | None = None
    down: int | None = None
    lost: int = 0  # items that it could not use, for want of a verdict
    examples: list[str] = []
    # The edited answers that got N/A in place of a fail.
    escaped: int | UnsetType = UNSET
