"""What a judge can be for, and the bars that a gate gets when its author wrote none."""

from enum import StrEnum

from judgecal.core.bars import DRIFT, Bar
from judgecal.measures.metrics import (
    COVERAGE,
    FAILS_CAUGHT,
    KAPPA,
    METRICS,
    ORDER_FLIPS,
    PASSES_KEPT,
    UNSTABLE,
    WITHIN_ONE,
    main_kappa,
)
from judgecal.measures.requirements import Setup, first_unmet
from judgecal.spec.thresholds import is_floor


class Purpose(StrEnum):
    """What a judge is for, as a spec writes it."""

    RELEASE_GATE = "release gate"
    REGRESSION_SIGNAL = "regression signal"
    TRIAGE_FILTER = "triage filter"


DEFAULT_PURPOSE = Purpose.RELEASE_GATE

# Whatever its purpose, a judge that may abstain must decide most items itself.
DEFAULT_COVERAGE = Bar(COVERAGE.name, threshold=0.8, written=False)

# Each purpose lists its bars for every scale; a criterion gets those that fit it.
# The bars and their order go into a fingerprint that the history stores.
_THRESHOLDS: dict[Purpose, dict[str, float | None]] = {
    Purpose.RELEASE_GATE: {
        KAPPA.name: 0.8,
        WITHIN_ONE.name: 0.9,
        FAILS_CAUGHT.name: 0.9,
        ORDER_FLIPS.name: 0.1,
        UNSTABLE.name: 0.1,
    },
    Purpose.REGRESSION_SIGNAL: {
        KAPPA.name: 0.6,
        ORDER_FLIPS.name: 0.2,
        UNSTABLE.name: 0.1,
        DRIFT: None,
    },
    Purpose.TRIAGE_FILTER: {
        FAILS_CAUGHT.name: 0.95,
        PASSES_KEPT.name: 0.5,
    },
}

# On a range, trials one point apart are common, and do little harm.
_UNSTABLE_ON_A_RANGE = 0.3


def default_bars(purpose: Purpose, setup: Setup) -> list[Bar]:
    """The bars that a purpose supplies for one criterion."""
    scale = setup.criterion.scale
    bars = []
    for metric, threshold in _THRESHOLDS[purpose].items():
        if metric == KAPPA.name:
            metric = main_kappa(scale).name
        if metric == UNSTABLE.name and scale.ordered:
            threshold = _UNSTABLE_ON_A_RANGE
        if _may_be_measured(metric, setup):
            bar = Bar(metric, threshold, at_least=is_floor(metric), written=False)
            bars.append(bar)
    return bars


def _may_be_measured(metric: str, setup: Setup) -> bool:
    if metric == DRIFT:
        return True
    definition = METRICS[metric]
    if definition.depends_on_the_judge:
        return True  # the analysis decides this for each judge
    return first_unmet(definition.requirements, setup) is None
