"""The tables of figures. Those of the gate and the probes have their own modules."""

from collections.abc import Mapping, Sequence

from judgecal.analysis.results import Dispute, Moment, Pair, Result, Segment, Tradeoff
from judgecal.core.numbers import Unit
from judgecal.core.text import dollars, listing
from judgecal.core.usage import Usage
from judgecal.measures.metrics import AGREEMENT, KAPPA, METRICS, WEIGHTED_KAPPA
from judgecal.measures.values import Metric, NotMeasured
from judgecal.report.cut_lines import rule_of
from judgecal.report.drawing import share_gauge
from judgecal.report.figures import day_of, figure, figure_in, title_of, unit_of
from judgecal.report.highlights import Tone
from judgecal.report.matrix import NO_VERDICT, ConfusionMatrix, MatrixRow
from judgecal.report.not_applicable import RECOGNISED_MEANING
from judgecal.report.probe_lines import lean
from judgecal.report.readiness import NOT_READY, READY
from judgecal.report.text_table import Badge, TableCell, TextTable


def confusion(judge: str, matrix: ConfusionMatrix) -> TextTable:
    columns = [f"people {label}" for label in matrix.labels]
    table = TextTable([judge, *columns])
    for row in matrix.rows:
        counts = [f"{items:,}" for items in row.counts]
        table.add([row.heading, *counts])
    return table


def side_by_side(
    results: Sequence[Result],
    matrices: Sequence[ConfusionMatrix],
    *,
    with_counts: bool = False,
) -> TextTable:
    """A column for each judge. `with_counts` adds a row for each cell of the matrix."""
    corner = "people say" if with_counts else ""
    judges = [result.judge for result in results]
    table = TextTable([corner, *judges])
    _add_unless_empty(table, "passes if", list(map(rule_of, results)))
    if with_counts:
        _add_counts(table, matrices)
    else:
        said_na = [matrix.not_applicable for matrix in matrices]
        _add_unless_empty(table, "wrongly N/A", _totals(said_na))
    no_verdict = [matrix.no_verdict for matrix in matrices]
    _add_unless_empty(table, NO_VERDICT, _totals(no_verdict))
    _add_metrics(table, results)
    _add_recognised(table, results)

    kappa = title_of(results[0].main_kappa)
    _add_unless_empty(table, f"{kappa} on dev", list(map(_kappa_on_dev, results)))
    _add_unless_empty(table, "leans", list(map(lean, results)))
    _add_unless_empty(table, "cost of 1,000", list(map(_cost_of_1000, results)))
    verdicts = [_verdict(ready=result.ready) for result in results]
    table.add(["gate", *verdicts])
    return table


def _add_unless_empty(table: TextTable, title: str, cells: Sequence[TableCell]) -> None:
    if any(cells):
        table.add([title, *cells])


def _add_counts(table: TextTable, matrices: Sequence[ConfusionMatrix]) -> None:
    labels = matrices[0].labels
    for column, human in enumerate(labels):
        for row, judged in enumerate(labels):
            counts = [f"{matrix.answered[row].counts[column]:,}" for matrix in matrices]
            table.add([f"{human}, judged {judged}", *counts])
        if any(matrix.not_applicable for matrix in matrices):
            counts = [_said_not_applicable(matrix, column) for matrix in matrices]
            table.add([f"{human}, judged N/A", *counts])


def _said_not_applicable(matrix: ConfusionMatrix, column: int) -> str:
    if matrix.not_applicable is None:
        return "0"
    return f"{matrix.not_applicable.counts[column]:,}"


def _add_recognised(table: TextTable, results: Sequence[Result]) -> None:
    cells = list(map(_recognised, results))
    if any(cells):
        table.add(["N/A recognised", *cells], meaning=RECOGNISED_MEANING)


def _recognised(result: Result) -> TableCell:
    if not result.applicability or result.applicability.recognised.value is None:
        return ""
    return figure(result.applicability.recognised, Unit.SHARE)


def _totals(rows: Sequence[MatrixRow | None]) -> list[str]:
    """How many items each judge has in one row of its matrix. Empty if none has any."""
    totals = []
    for row in rows:
        if row:
            totals.append(sum(row.counts))
        else:
            totals.append(0)
    if not any(totals):
        return []
    return [f"{total:,}" for total in totals]


def metric_names(by_judge: Sequence[Mapping[str, Metric]]) -> list[str]:
    """The metrics that any of these judges has, in the order of reports."""
    return [name for name in METRICS if any(name in metrics for metrics in by_judge)]


def _figures_across(
    by_judge: Sequence[Mapping[str, Metric]], name: str
) -> list[TableCell]:
    """Each judge's figure. One that gives no scores has no AUC."""
    lacking = NotMeasured(None)
    return [figure(metrics.get(name, lacking), unit_of(name)) for metrics in by_judge]


def _add_metrics(table: TextTable, results: Sequence[Result]) -> None:
    by_judge = [result.metrics for result in results]
    for name in metric_names(by_judge):
        if all(isinstance(metrics.get(name), NotMeasured) for metrics in by_judge):
            continue
        figures = _figures_across(by_judge, name)
        table.add([title_of(name), *figures], meaning=METRICS[name].meaning)


def _kappa_on_dev(result: Result) -> TableCell:
    if result.dev is None:
        return ""
    return figure_in(result.dev.metrics, result.main_kappa)


def _cost_of_1000(result: Result) -> str:
    if not result.usage.cost_per_1000:
        return ""
    return dollars(result.usage.cost_per_1000)


def _verdict(*, ready: bool, drifted: bool = False) -> Badge:
    if ready and drifted:
        return Badge(READY + ", DRIFT", Tone.WARN)
    if ready:
        return Badge(READY, Tone.GOOD)
    if drifted:
        return Badge(NOT_READY + ", DRIFT", Tone.BAD)
    return Badge(NOT_READY, Tone.BAD)


def answered_only(results: Sequence[Result]) -> TextTable:
    """The judges side by side, each on the items that it gave a verdict."""
    judges = [result.judge for result in results]
    table = TextTable(["", *judges])
    answered = [f"{result.answered_only.n:,} of {result.n:,}" for result in results]
    table.add(["items answered", *answered])
    by_judge = [result.answered_only.metrics for result in results]
    for name in metric_names(by_judge):
        table.add([title_of(name), *_figures_across(by_judge, name)])
    return table


def by_segment(segments: Sequence[Segment]) -> TextTable:
    """A row for each segment, with the metrics that any of them has a value for."""
    names = []
    for name in segments[0].metrics:
        if any(segment.metrics[name].value is not None for segment in segments):
            names.append(name)

    table = TextTable(["Segment", "Items", *map(title_of, names), ""])
    for segment in segments:
        figures = [figure_in(segment.metrics, name) for name in names]
        warning = Badge("really worse", Tone.BAD) if segment.worse else ""
        table.add(
            [f"{segment.field}: {segment.value}", f"{segment.n:,}", *figures, warning],
            gauge=share_gauge(segment.metrics[AGREEMENT.name]),
        )
    return table


def tradeoff(rules: Sequence[Tradeoff]) -> TextTable:
    """What the judge would decide, and how well, under each rule for abstaining."""
    table = TextTable(
        ["Agreeing votes needed", "Decided by the judge", "Agreement on those"]
    )
    for rule in rules:
        votes = f"{rule.votes} of {rule.of}"
        if rule.votes == rule.of:
            votes += " (the rule in use)"
        coverage = figure(rule.coverage, Unit.SHARE)
        agreement = figure(rule.agreement, Unit.SHARE)
        table.add([votes, coverage, agreement], gauge=share_gauge(rule.coverage))
    return table


def pairs_of_people(pairs: Sequence[Pair]) -> TextTable:
    names = list(pairs[0].metrics)
    table = TextTable(["People", "Items", *map(title_of, names)])
    for pair in pairs:
        figures = [figure_in(pair.metrics, name) for name in names]
        table.add([listing(pair.people), f"{pair.n:,}", *figures])
    return table


def disputed_items(disputes: Sequence[Dispute]) -> TextTable:
    table = TextTable(["Item", "Labels", "Counted as"])
    for dispute in disputes:
        labels = [f"{person}: {label}" for person, label in dispute.labels.items()]
        counted_as = dispute.consensus or "left out"
        if dispute.tied:
            counted_as += " (tied)"
        table.add([dispute.id, ", ".join(labels), counted_as])
    return table


def calls(results: Sequence[Result]) -> TextTable:
    """The calls behind each of these judges, and what they cost."""
    table = TextTable(
        ["Judge", "Answered by", "When", "Calls", "Tokens", "Cost", "1,000 verdicts"]
    )
    for result in results:
        usage = result.usage
        cells = [
            result.judge,
            listing(usage.models),
            _days_of_replies(usage),
            f"{usage.calls:,}",
            f"{usage.input_tokens:,} in, {usage.output_tokens:,} out",
            _price(usage.cost),
            _price(usage.cost_per_1000),
        ]
        table.add(cells)
    return table


def _days_of_replies(usage: Usage) -> str:
    first = day_of(str(usage.first_reply))
    last = day_of(str(usage.last_reply))
    if first == last:
        return first
    return f"{first} to {last}"


def _price(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return dollars(amount)


def kappa_title(moments: Sequence[Moment]) -> str:
    """What to call the kappa in a history, going by its latest calibration."""
    if moments[-1].weighted:
        return title_of(WEIGHTED_KAPPA.name)
    return title_of(KAPPA.name)


def history(moments: Sequence[Moment]) -> TextTable:
    """A row for each calibration. The last column says what changed."""
    kappa = kappa_title(moments).capitalize()
    table = TextTable(
        ["When", "Judge", "Items", "Agreement", kappa, "Gate", "What changed"]
    )
    for index, moment in enumerate(moments):
        changes = list(moment.changes)
        if moment.baseline and index > 0:
            changes.append("new baseline")
        cells: list[TableCell] = [
            day_of(moment.at),
            moment.judge,
            f"{moment.n:,}",
            figure(moment.agreement, Unit.SHARE),
            figure(moment.kappa, Unit.COEFFICIENT),
            _verdict(ready=moment.ready, drifted=bool(moment.drift)),
            listing(changes),
        ]
        table.add(cells)
    return table
