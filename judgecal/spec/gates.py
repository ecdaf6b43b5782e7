"""Each criterion's gate: the bars that the author wrote, and those of the purpose."""

from collections.abc import Collection, Mapping, Sequence

from judgecal.core.bars import Bar
from judgecal.core.errors import Place, Problems
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.measures.metrics import is_on_agreement
from judgecal.measures.requirements import Setup
from judgecal.spec.gate_blocks import BlockReader
from judgecal.spec.purposes import (
    DEFAULT_COVERAGE,
    DEFAULT_PURPOSE,
    Purpose,
    default_bars,
)

Gates = Mapping[str, tuple[Bar, ...]]  # by the criterion's name


def parse_gates(
    document: Map,
    dataset: Dataset,
    problems: Problems,
    *,
    candidate: Judge,
    probes: Collection[str],
) -> Gates:
    """The bars that the candidate must clear on each criterion."""
    setups = {}
    for criterion in dataset.criteria:
        facts = candidate.facts(criterion)
        setups[criterion] = Setup(
            criterion=criterion,
            several_trials=facts.trials > 1,
            both_orders=facts.both_orders,
            unsure="unsure" in document,
            fields=dataset.fields,
            probes=probes,
            can_be_probed=facts.can_be_probed,
            gives_numbers=facts.pass_if is not None,
        )

    reader = BlockReader(dataset, setups, problems)
    for block in _blocks(document):
        reader.read(block)

    purpose = _purpose(document)
    gates = {}
    for criterion, setup in setups.items():
        bars = reader.bars[criterion]
        if not _replace_the_purpose(bars, document):
            if purpose is Purpose.TRIAGE_FILTER and not criterion.passing:
                _report_no_fails(criterion, document.place_of("purpose"), problems)
            bars = _not_yet_set(default_bars(purpose, setup), written=bars) + bars
        if setup.unsure:
            bars = bars + _not_yet_set([DEFAULT_COVERAGE], written=bars)
        gates[criterion.name] = tuple(bars)
    return gates


def purpose_in_use(document: Map, gates: Gates) -> str | None:
    """The spec's purpose, if it supplied any of these bars."""
    for bars in gates.values():
        for bar in bars:
            if not bar.written and bar != DEFAULT_COVERAGE:
                return _purpose(document).value
    return None


def limiting_fields(gates: Gates) -> list[str]:
    """The fields by which `only` limits any of these bars."""
    fields: set[str] = set()
    for bars in gates.values():
        for bar in bars:
            fields.update(field for field, _ in bar.only)
    return sorted(fields)


def _blocks(document: Map) -> Sequence[Map]:
    gate: Map | Sequence[Map] = document.get("gate", ())
    if isinstance(gate, Map):
        return [gate]
    return gate


def _purpose(document: Map) -> Purpose:
    return Purpose(document.get("purpose", DEFAULT_PURPOSE))


def _replace_the_purpose(written: Sequence[Bar], document: Map) -> bool:
    """Whether a criterion's written bars stand in place of the purpose's.

    Any bar over all items replaces the default purpose. If the author named a purpose,
    a bar that says nothing of agreement with people only adds to it.
    """
    if "purpose" in document:
        return any(is_on_agreement(bar) for bar in written)
    return any(not bar.only for bar in written)


def _not_yet_set(defaults: Sequence[Bar], *, written: Sequence[Bar]) -> list[Bar]:
    """The defaults whose metric has no written bar over all items."""
    metrics = {bar.metric for bar in written if not bar.only}
    return [bar for bar in defaults if bar.metric not in metrics]


def _report_no_fails(criterion: Criterion, place: Place, problems: Problems) -> None:
    if criterion.scale.pairwise:
        fix = "Choose another purpose."
    else:
        fix = "Add 'passing' to it, or choose another purpose."
    problems.add(
        place,
        f"a triage filter looks for fails, and '{criterion.name}' has none. {fix}",
    )
