"""The report on about one screen: figures first, and last the verdict.

The end is where the eye lands. All that this module returns is plain text, with
highlights on its verdict words for `say` to colour.
"""

import textwrap
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from judgecal.analysis.results import Entry, Moment, Report, Result
from judgecal.core.text import excerpt, printable
from judgecal.measures.metrics import AUC, KAPPA
from judgecal.report import gate_lines, reading, tables
from judgecal.report.content import CriterionContent, ReportContent
from judgecal.report.highlights import joined, respaced
from judgecal.report.provenance import RANGES
from judgecal.report.text_table import Badge, TableCell, TextTable
from judgecal.report.what_next import NextStep

_MOST_DIFFERENCES = 3
_MOST_LABELS_IN_A_MATRIX = 7
_LONGEST_CELL = 200
_LONGEST_TITLE = 200
_LONGEST_ITEM_NAME = 40
_SHORTEST_ANSWER = 20
_COLUMN_GAP = 2
_INDENT = "  "


def paragraph(text: str, width: int, indent: str = "") -> str:
    """Wrap text. `indent` goes before every line but the first."""
    wrapped = textwrap.fill(
        text,
        width,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return respaced(text, like=wrapped)


def table(source: TextTable) -> str:
    return joined(_table_lines(source), "\n")


def _table_lines(source: TextTable, *, with_header: bool = True) -> list[str]:
    """A line for each row, after any header. An empty column is left out."""
    widths = source.column_widths()
    source = source.only([column for column, width in enumerate(widths) if width])
    rows = [list(map(_cell_text, row.cells)) for row in source.rows]
    if with_header:
        header = list(map(_cell_text, source.header))
        text = tabulate(rows, header, "simple", disable_numparse=True)
    else:
        text = tabulate(rows, tablefmt="plain", disable_numparse=True)

    lines = text.split("\n")
    first_row = len(lines) - len(rows)
    for index, row in enumerate(rows, start=first_row):
        lines[index] = respaced(joined(row), like=lines[index])
    return lines


def _cell_text(cell: TableCell) -> str:
    if isinstance(cell, Badge):
        return cell.text
    return excerpt(str(cell), _LONGEST_CELL)


def render(report: Report, width: int) -> str:
    """What `judgecal run` prints."""
    content = ReportContent(report)
    blocks: list[str] = []
    for criterion in content.criteria:
        blocks += _criterion(content, criterion, width)
    if content.has_several_criteria:
        blocks.append(content.overall + ".")
    return joined(blocks, "\n\n")


def verdict_summary(report: Report) -> str:
    """The verdict, how sure it is and the next step, for each criterion.

    The words are the terminal's, but plain and not wrapped. A report that is
    unfinished says why instead.
    """
    content = ReportContent(report)
    if report.unfinished:
        return printable(f"{content.overall}. {report.unfinished}")
    blocks = []
    for criterion in content.criteria:
        blocks.append(f"{_verdict(content, criterion)}\nNext: {criterion.next_step}")
    return printable("\n\n".join(blocks))


def _criterion(
    content: ReportContent, criterion: CriterionContent, width: int
) -> Iterator[str]:
    title = content.report.title
    most_differences = _MOST_DIFFERENCES
    if content.has_several_criteria:
        title += f": {criterion.about.name}"
        most_differences = 1
    yield paragraph(f"{excerpt(title, _LONGEST_TITLE)}. {criterion.rows}", width)
    yield from _figures(criterion, width)

    result = criterion.candidate.result
    if result.disagreements or result.no_verdict:
        yield _differences(result, most=most_differences, width=width)
    if notes := _notes(criterion, width):
        yield notes
    yield _gate(criterion, width)
    verdict = paragraph(_verdict(content, criterion), width)
    yield joined([verdict, _next_step(criterion.next_step, width)], "\n")


def _figures(criterion: CriterionContent, width: int) -> Iterator[str]:
    """The judges side by side, then the candidate's own tables."""
    labels = len(criterion.about.labels)
    if labels == 2:
        side_by_side = criterion.side_by_side_with_counts
    else:
        side_by_side = criterion.side_by_side
    parts = joined(map(table, _split_to_fit(side_by_side, width)), "\n\n")
    meanings = f"Kappa is {KAPPA.meaning}."
    if AUC.title in criterion.meanings:
        meanings += f" AUC is {AUC.meaning}."
    legend = paragraph(f"{meanings} {RANGES}", width)
    yield joined([parts, legend], "\n")

    candidate = criterion.candidate
    if 2 < labels <= _MOST_LABELS_IN_A_MATRIX:
        yield table(tables.confusion(candidate.name, candidate.matrix))
    if candidate.tradeoff:
        yield table(candidate.tradeoff)


def _split_to_fit(wide: TextTable, width: int) -> Iterator[TextTable]:
    """Tables that each repeat the first column, with as many others as fit."""
    widths = wide.column_widths()
    columns: list[int] = []
    used = widths[0]
    for column in range(1, len(widths)):
        needed = _COLUMN_GAP + widths[column]
        if columns and used + needed > width:
            yield wide.only([0, *columns])
            columns = []
            used = widths[0]
        columns.append(column)
        used += needed
    yield wide.only([0, *columns])


def _differences(result: Result, *, most: int, width: int) -> str:
    entries = result.disagreements + result.no_verdict
    lines = [f"Where '{result.judge}' differs from people:"]
    for entry in entries[:most]:
        lines += _difference(entry, width)
    if len(entries) > most:
        lines.append(f"{_INDENT}... and {len(entries) - most:,} more in the report")
    return "\n".join(lines)


def _difference(entry: Entry, width: int) -> Iterator[str]:
    """A line for the item and one for the judge's reason, each cut to fit."""
    name = excerpt(reading.name_of(entry), _LONGEST_ITEM_NAME)
    verdict = reading.label_text(entry.judge)
    line = f"{_INDENT}{name}: people {entry.human}, judge {verdict}"
    if answer := reading.answer_of(entry):
        room = width - len(f'{line}: ""')
        start = excerpt(answer, max(_SHORTEST_ANSWER, room))
        line += f': "{start}"'
    yield line
    if entry.reason:
        indent = 3 * _INDENT
        yield indent + excerpt(entry.reason, width - len(indent))


def _notes(criterion: CriterionContent, width: int) -> str:
    candidate = criterion.candidate
    notes = []
    if candidate.comparison:
        notes.append(candidate.comparison.text)
    notes += candidate.notes
    notes += criterion.cautions
    return "\n".join(paragraph(f"- {note}", width, _INDENT) for note in notes)


def _gate(criterion: CriterionContent, width: int) -> str:
    heading = f"Gate for '{criterion.candidate.name}'"
    if criterion.gate_source:
        heading += f" ({criterion.gate_source})"
    gate = gate_lines.as_table(criterion.candidate.gate)
    bars = joined(_table_lines(gate, with_header=False), "\n")
    indented = respaced(bars, like=textwrap.indent(bars, _INDENT))
    return joined([paragraph(f"{heading}:", width), indented], "\n")


def _verdict(content: ReportContent, criterion: CriterionContent) -> str:
    verdict = criterion.headline
    if content.has_several_criteria:
        verdict += f" on {criterion.about.name}"
    return verdict + f". {criterion.how_sure}"


def _next_step(step: NextStep, width: int) -> str:
    """A command gets a line of its own and is never wrapped, so it can be copied."""
    if not step.command:
        return paragraph(f"Next: {step.text}", width)
    lead = paragraph(f"Next: {step.text}:", width)
    return f"{lead}\n{_INDENT}{step.command}"


def history(moments: Sequence[Moment], width: int) -> str:
    """What `judgecal history` prints."""
    by_criterion: dict[str, list[Moment]] = {}
    for moment in moments:
        by_criterion.setdefault(moment.criterion, []).append(moment)
    blocks = []
    for criterion, its_moments in by_criterion.items():
        lines = _history_lines(tables.history(its_moments), width)
        blocks.append(joined([criterion, *lines], "\n"))
    blocks.append(paragraph(RANGES, width))
    return joined(blocks, "\n\n")


def _history_lines(source: TextTable, width: int) -> Iterator[str]:
    """The table, kept narrow by putting what changed below each row."""
    *other_columns, changes_column = range(len(source.header))
    header, rule, *lines = _table_lines(source.only(other_columns))
    yield header
    yield rule
    indent = 2 * _INDENT
    for line, row in zip(lines, source.rows, strict=True):
        yield line
        yield paragraph(f"{indent}{row.cells[changes_column]}", width, indent)
