"""What a metric or a probe needs before it can be measured.

The spec's gate, the judges and the analysis all decide by these.
"""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from judgecal.core.labels import Criterion, ScaleKind

_ANY_SCALE = frozenset(ScaleKind)
_SINGLE_ANSWERS = _ANY_SCALE - {ScaleKind.PAIRWISE}


class Setup(NamedTuple):
    """A judge on a criterion, as far as it decides what can be measured."""

    criterion: Criterion
    several_trials: bool = False
    both_orders: bool = False
    unsure: bool = False
    fields: Container[str] = ()  # that the items have
    probes: Container[str] = ()  # that the spec asks for
    can_be_probed: bool = True
    gives_numbers: bool = False  # the judge has 'pass_if'


class Requirement(NamedTuple):
    """One condition, and what to tell an author whose bar does not meet it."""

    holds: Callable[[Setup], bool]
    problem: str  # follows the name of the bar
    scales: frozenset[ScaleKind] = _ANY_SCALE  # on the others it never holds
    # Set if one judge of a spec can meet it while another does not. Reports then
    # give this in place of the figure.
    not_measured: str | None = None


def first_unmet(
    requirements: Iterable[Requirement], setup: Setup
) -> Requirement | None:
    for requirement in requirements:
        if not requirement.holds(setup):
            return requirement
    return None


def can_favour(criterion: Criterion) -> bool:
    """Whether a verdict can be better or worse for an answer."""
    return criterion.has_merit or criterion.scale.pairwise


_NO_MERIT = "needs a scale with better and worse labels. Add 'passing' to the criterion"

PASSING_LABELS = Requirement(
    holds=lambda setup: bool(setup.criterion.passing),
    problem="needs to know which labels pass. Add 'passing' to the criterion",
    scales=_SINGLE_ANSWERS,
)
RANGE = Requirement(
    holds=lambda setup: setup.criterion.scale.ordered,
    problem="is for a range such as 1-5. Use 'kappa'",
    scales=frozenset({ScaleKind.RANGE}),
)
MERIT = Requirement(
    holds=lambda setup: setup.criterion.has_merit,
    problem=_NO_MERIT,
    scales=_SINGLE_ANSWERS,
)
MERIT_OR_PAIRS = Requirement(
    holds=lambda setup: can_favour(setup.criterion),
    problem=_NO_MERIT,
)
BOTH_ORDERS = Requirement(
    holds=lambda setup: setup.criterion.scale.pairwise and setup.both_orders,
    problem="needs 'scale: pairwise' with verdicts in both orders. Add those",
    scales=frozenset({ScaleKind.PAIRWISE}),
    not_measured="not measured with one order",
)
SEVERAL_TRIALS = Requirement(
    holds=lambda setup: setup.several_trials,
    problem="cannot be measured with one trial. Use more trials",
    not_measured="not measured with one trial",
)
MAY_ABSTAIN = Requirement(
    holds=lambda setup: setup.unsure,
    problem="needs a judge that may abstain. Add 'unsure: ask a person'",
)
CAN_BE_PROBED = Requirement(
    holds=lambda setup: setup.can_be_probed,
    problem=(
        "asks the judge again, which verdicts made elsewhere do not allow."
        " Choose another candidate"
    ),
)


def asked_for(probe: str) -> Requirement:
    """A probe that costs calls runs only if the spec names it."""
    return Requirement(
        holds=lambda setup: probe in setup.probes,
        problem="is not being probed. Add it under 'probes'",
    )
