"""About one screen: the figures first and the verdict last, where the eye lands."""

import textwrap
from collections.abc import Iterator

from tabulate import tabulate

from judgecal.analysis.results import Entry, Report
from judgecal.report import advice, reading, sentences, tables
from judgecal.report.figures import MEANINGS
from judgecal.text import excerpt

_DISAGREEMENTS = 3
_WIDEST_MATRIX = 7


def table(rows: tables.Rows, *, header: bool = True, last_column: int | None = None) -> str:
    cells = [[excerpt(cell, 200) for cell in row] for row in rows]
    widths = [None] * (len(cells[0]) - 1) + [last_column] if last_column else None
    headers, style = (cells[0], "simple") if header else ((), "plain")
    return tabulate(cells[1:], headers, style, disable_numparse=True, maxcolwidths=widths)


def paragraph(text: str, width: int, indent: str = "") -> str:
    """Wrapped, but a command at the end stays on one line, so that it can be copied."""
    words, mark, command = text.partition(": judgecal ")
    wrapped = textwrap.fill(
        words + mark[:1], width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return f"{wrapped}\n{indent or '  '}judgecal {command}" if mark else wrapped


def _side_by_side(section: advice.Section, width: int) -> Iterator[str]:
    rows = tables.side_by_side(section.about, section.results, with_matrix=len(section.about.labels) == 2)
    sizes = [max(map(len, column)) + 4 for column in zip(*rows, strict=True)]
    fitting = max(1, (width + 6 - sizes[0]) // max(sizes[1:]))
    for start in range(1, len(sizes), fitting):
        yield table([[row[0], *row[start : start + fitting]] for row in rows])


def _disagreement(entry: Entry, width: int) -> str:
    answer = reading.answer(entry)
    start = f"  {excerpt(entry.id, 30)}: people {entry.human}, judge {entry.judge or 'none'}"
    line = f'{start}: "{excerpt(answer, max(20, width - len(start) - 4))}"' if answer else start
    return f"{line}\n      {excerpt(entry.reason, width - 6)}" if entry.reason else line


def _section(report: Report, section: advice.Section, width: int) -> Iterator[str]:
    about, result, alone = section.about, section.candidate, len(report.criteria) == 1
    yield paragraph(
        f"{excerpt(report.title if alone else f'{report.title}: {about.name}', 200)}."
        f" {sentences.rows(report, about)}",
        width,
    )
    *first, last = _side_by_side(section, width)
    yield from first
    yield f"{last}\n" + paragraph(f"Kappa is {MEANINGS['kappa']}. {sentences.RANGES}", width)
    if 2 < len(about.labels) <= _WIDEST_MATRIX:
        yield table(tables.confusion(about, result))
    if result.tradeoff:
        yield table(tables.tradeoff(result))
    if listed := [*result.disagreements, *result.no_verdict]:
        shown = listed[: _DISAGREEMENTS if alone else 1]
        more = (
            [f"  ... and {len(listed) - len(shown):,} more in the report"] if len(listed) > len(shown) else []
        )
        yield "\n".join(
            [f"Where '{result.judge}' differs from people:", *(_disagreement(e, width) for e in shown), *more]
        )
    notes = [
        result.comparison and sentences.comparison(result, result.comparison, section.results),
        sentences.ceiling(result),
        result.drift and sentences.drift(result.drift),
        *sentences.cautions(section),
    ]
    if any(notes):
        yield "\n".join(paragraph(f"- {note}", width, "  ") for note in notes if note)
    purpose = f" (the default for a {report.purpose})" if report.purpose else ""
    yield f"Gate for '{result.judge}'{purpose}:\n" + textwrap.indent(
        table(tables.gate(result), header=False), "  "
    )
    verdict = advice.headline(result) + ("" if alone else f" on {about.name}")
    step = paragraph(f"Next: {advice.next_step(report, section)}", width)
    yield paragraph(f"{verdict}. {advice.how_sure(result)}", width) + f"\n{step}"


def render(report: Report, width: int) -> str:
    parts = [part for section in advice.sections(report) for part in _section(report, section, width)]
    if len(report.criteria) > 1:
        parts.append(f"{advice.overall(report)}.")
    return "\n\n".join(parts)
