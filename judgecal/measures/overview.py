"""All the metrics of a sample at once."""

from judgecal.measures import confusion
from judgecal.measures.metric_kinds import MetricDefinition
from judgecal.measures.metrics import COVERAGE, METRICS, ORDER_FLIPS
from judgecal.measures.sample import Sample
from judgecal.measures.values import Figures


def reported_metrics(sample: Sample) -> list[MetricDefinition]:
    return [metric for metric in METRICS.values() if metric.is_reported(sample.setup)]


def figures_of(sample: Sample) -> Figures:
    """The confusion matrix and every metric."""
    values = {}
    for metric in reported_metrics(sample):
        values[metric.name] = metric.measure(sample)
    cells = confusion.cells(sample.decided)
    return Figures(n=len(sample.decided), confusion=cells, metrics=values)


def answered_figures_of(sample: Sample) -> Figures:
    """The same for the items that have a verdict."""
    figures = figures_of(sample.where(sample.has_verdict))
    figures.metrics.pop(COVERAGE.name, None)
    if sample.orders is not None:
        # A flip leaves no verdict, though both its orders were answered.
        pairs = sample.where(sample.has_both_orders & ~sample.lost_verdict)
        figures.metrics[ORDER_FLIPS.name] = ORDER_FLIPS.measure(pairs)
    return figures
