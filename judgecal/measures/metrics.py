"""The table of metrics. The gate, the spec schema and every report go by it."""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING

from judgecal.core.bars import Bar
from judgecal.core.labels import Scale
from judgecal.measures import requirements
from judgecal.measures.metric_kinds import (
    Coefficient,
    Mean,
    MetricDefinition,
    Ranking,
    Rate,
    Tally,
)

if TYPE_CHECKING:
    from judgecal.measures.sample import Sample

_GIVES_SCORES = requirements.Requirement(
    holds=lambda setup: setup.gives_numbers,
    problem="is for a judge that gives scores. Give the candidate a 'pass_if'",
)


def _same_label(sample: Sample) -> Tally:
    decided = sample.decided
    return Tally(decided, hits=decided.judge == decided.human)


def _within_one_point(sample: Sample) -> Tally:
    decided = sample.decided
    is_near = abs(decided.judge - decided.human) <= 1
    return Tally(decided, hits=decided.answered & is_near)


def _fails_caught(sample: Sample) -> Tally:
    decided = sample.decided
    fails = decided.where(~decided.passes(decided.human))
    return Tally(fails, hits=fails.answered & ~fails.passes(fails.judge))


def _passes_kept(sample: Sample) -> Tally:
    decided = sample.decided
    passes = decided.where(decided.passes(decided.human))
    return Tally(passes, hits=passes.passes(passes.judge))


def _flipped(sample: Sample) -> Tally:
    """A pair that lost its verdict might have flipped, so it counts as one that did."""
    decided = sample.decided
    first, second = decided.by_order
    is_lost = ~decided.has_both_orders | decided.lost_verdict
    return Tally(decided, hits=(first != second) | is_lost)


def _unstable(sample: Sample) -> Tally:
    decided = sample.decided
    assert decided.unstable is not None
    return Tally(decided, hits=decided.unstable)


AGREEMENT = Rate(
    name="agreement",
    meaning="the share of items on which judge and people give the same label",
    tally=_same_label,
    example_bar="at least 90%",
    in_segments=True,
)
KAPPA = Coefficient(
    name="kappa",
    meaning="agreement beyond luck: 1 is perfect, 0 is no better than guessing",
    statistic="kappa",
    example_bar="at least 0.80",
    in_segments=True,
    in_scores=True,
)
WEIGHTED_KAPPA = Coefficient(
    name="weighted_kappa",
    meaning="kappa in which a near miss costs less than a far one",
    statistic="weighted_kappa",
    requirements=(requirements.RANGE,),
    example_bar="at least 0.80",
    bar_help="For a range: kappa in which a near miss costs less than a far one.",
    in_segments=True,
    in_scores=True,
)
WITHIN_ONE = Rate(
    name="within_one",
    meaning="the share of items scored within one point of people",
    tally=_within_one_point,
    requirements=(requirements.RANGE,),
    example_bar="at least 90%",
    bar_help="For a range: the share of items scored within one point of people.",
    in_segments=True,
    in_scores=True,
)
SPEARMAN = Coefficient(
    name="spearman",
    title="Spearman",
    meaning="whether the judge ranks the items as people do: 1 is the same order",
    statistic="spearman",
    with_decimals=Ranking(name="spearman", meaning="", statistic="spearman"),
    requirements=(requirements.RANGE,),
    example_bar="at least 0.70",
    bar_help="For a range: how well the judge ranks items as people do, from -1 to 1.",
)
OFFSET = Mean(
    name="offset",
    meaning=(
        "how many points above (+) or below (-) people the judge scores, on average"
    ),
    values=lambda sample: sample.exact_judge - sample.exact_human,
    requirements=(requirements.RANGE,),
)
FAILS_CAUGHT = Rate(
    name="fails_caught",
    meaning="of the items people failed, the share that the judge failed too",
    tally=_fails_caught,
    requirements=(requirements.PASSING_LABELS,),
    example_bar="at least 90%",
    noun="failing answer",
    verb="caught",
    when_none_counted="people failed none of these items; add failing examples",
    in_segments=True,
    in_scores=True,
)
PASSES_KEPT = Rate(
    name="passes_kept",
    meaning="of the items people passed, the share that the judge passed too",
    tally=_passes_kept,
    requirements=(requirements.PASSING_LABELS,),
    example_bar="at least 80%",
    noun="passing answer",
    verb="kept",
    when_none_counted="people passed none of these items; add passing examples",
    in_segments=True,
    in_scores=True,
)
AUC = Ranking(
    name="auc",
    title="AUC",
    meaning=(
        "how often an item that people passed scores better than one that they failed:"
        " 1 is always, 0.5 is no better than guessing"
    ),
    statistic="auc",
    requirements=(_GIVES_SCORES, requirements.PASSING_LABELS),
    example_bar="at least 0.90",
    bar_help=(
        "For a judge with 'pass_if': how often an item that people passed scores better"
        " than one that they failed, whatever the cut."
    ),
    shows_agreement=False,  # well-ordered scores can still be cut in the wrong place
)
ORDER_FLIPS = Rate(
    name="order_flips",
    meaning="the share of pairs whose verdict changes when the answers swap places",
    tally=_flipped,
    requirements=(requirements.BOTH_ORDERS,),
    example_bar="at most 10%",
    bar_help=(
        "For pairwise: the share of pairs whose verdict changes when the answers swap"
        " places."
    ),
    higher_is_better=False,
    shows_agreement=False,
    change="with the order",
    in_segments=True,
    in_scores=True,
)
UNSTABLE = Rate(
    name="unstable",
    meaning="the share of items on which the judge's trials disagree",
    tally=_unstable,
    requirements=(requirements.SEVERAL_TRIALS,),
    example_bar="at most 10%",
    bar_help="The share of items whose trials disagree. It needs two trials or more.",
    higher_is_better=False,
    shows_agreement=False,
    counts_lost_trials=True,
    change="between trials",
)
COVERAGE = Rate(
    name="coverage",
    meaning="the share of items that the judge decides without a person",
    tally=lambda sample: Tally(sample, hits=sample.answered),
    requirements=(requirements.MAY_ABSTAIN,),
    example_bar="at least 80%",
    bar_help=(
        "With 'unsure': the share of items that the judge decides itself, for each"
        " label people gave."
    ),
    shows_agreement=False,
    by_label=True,
    in_segments=True,
)

_IN_REPORT_ORDER = (
    AGREEMENT,
    KAPPA,
    WEIGHTED_KAPPA,
    WITHIN_ONE,
    SPEARMAN,
    OFFSET,
    FAILS_CAUGHT,
    PASSES_KEPT,
    AUC,
    ORDER_FLIPS,
    UNSTABLE,
    COVERAGE,
)
METRICS: dict[str, MetricDefinition] = {row.name: row for row in _IN_REPORT_ORDER}


def main_kappa_in(reported: Container[str]) -> Coefficient:
    """The kappa that counts, among the metrics that a result reports."""
    if WEIGHTED_KAPPA.name in reported:
        return WEIGHTED_KAPPA
    return KAPPA


def main_kappa(scale: Scale) -> Coefficient:
    """The kappa that counts: the weighted one on a range."""
    if scale.ordered:
        return WEIGHTED_KAPPA
    return KAPPA


def is_on_agreement(bar: Bar) -> bool:
    """Whether a bar asks the judge to agree with people, over all items."""
    if bar.only or bar.metric not in METRICS:
        return False
    return METRICS[bar.metric].shows_agreement
