"""About one screen: the figures first and the verdict last, where the eye lands."""

import textwrap
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from judgecal.analysis.results import Entry, Moment, Report
from judgecal.core.text import excerpt
from judgecal.report import advice, reading, sentences, tables
from judgecal.report.figures import MEANINGS

_DISAGREEMENTS = 3
_WIDEST_MATRIX = 7


def table(rows: tables.TextTable, *, header: bool = True) -> str:
    """Without any column that is empty throughout."""
    columns = [
        [excerpt(cell, 200) for cell in column]
        for column in zip(*rows, strict=True)
        if any(column)
    ]
    cells = list(zip(*columns, strict=True))
    headers, style = (cells[0], "simple") if header else ((), "plain")
    return tabulate(cells[1:], headers, style, disable_numparse=True)


def paragraph(text: str, width: int, indent: str = "") -> str:
    """Wrapped, but a command at the end stays on one line, so that it can be copied."""
    words, mark, command = text.partition(": judgecal ")
    wrapped = textwrap.fill(
        words + mark[:1],
        width,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return f"{wrapped}\n{indent or '  '}judgecal {command}" if mark else wrapped


def _side_by_side(section: advice.Section, width: int) -> Iterator[str]:
    rows = tables.side_by_side(
        section.about, section.results, with_matrix=len(section.about.labels) == 2
    )
    titles, *judges = zip(*rows, strict=True)
    fitting: list[tuple[str, ...]] = []
    for judge in judges:
        if (
            fitting
            and sum(max(map(len, column)) + 2 for column in (titles, *fitting, judge))
            - 2
            > width
        ):
            yield table(list(map(list, zip(titles, *fitting, strict=True))))
            fitting = []
        fitting.append(judge)
    yield table(list(map(list, zip(titles, *fitting, strict=True))))


def _disagreement(entry: Entry, width: int) -> str:
    answer = reading.answer(entry)
    start = (
        f"  {excerpt(reading.name(entry), 40)}: people {entry.human}, judge"
        f" {entry.judge or 'none'}"
    )
    line = (
        f'{start}: "{excerpt(answer, max(20, width - len(start) - 4))}"'
        if answer
        else start
    )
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
    yield f"{last}\n" + paragraph(
        f"Kappa is {MEANINGS['kappa']}. {sentences.RANGES}", width
    )
    if 2 < len(about.labels) <= _WIDEST_MATRIX:
        yield table(tables.confusion(about, result))
    if result.tradeoff:
        yield table(tables.tradeoff(result))
    if listed := [*result.disagreements, *result.no_verdict]:
        shown = listed[: _DISAGREEMENTS if alone else 1]
        more = (
            [f"  ... and {len(listed) - len(shown):,} more in the report"]
            if len(listed) > len(shown)
            else []
        )
        yield "\n".join(
            [
                f"Where '{result.judge}' differs from people:",
                *(_disagreement(e, width) for e in shown),
                *more,
            ]
        )
    notes = [
        result.comparison
        and sentences.comparison(result, result.comparison, section.results),
        sentences.ceiling(result),
        result.drift and sentences.drift(result.drift),
        *sentences.cautions(section),
    ]
    if any(notes):
        yield "\n".join(paragraph(f"- {note}", width, "  ") for note in notes if note)
    source = sentences.gate_source(report, result)
    heading = paragraph(f"Gate for '{result.judge}'{source and f' ({source})'}:", width)
    yield f"{heading}\n" + textwrap.indent(
        table(tables.gate(result), header=False), "  "
    )
    verdict = advice.headline(result) + ("" if alone else f" on {about.name}")
    step = paragraph(f"Next: {advice.next_step(report, section)}", width)
    yield paragraph(f"{verdict}. {advice.how_sure(result)}", width) + f"\n{step}"


def render(report: Report, width: int) -> str:
    parts = [
        part
        for section in advice.sections(report)
        for part in _section(report, section, width)
    ]
    if len(report.criteria) > 1:
        parts.append(f"{advice.overall(report)}.")
    return "\n\n".join(parts)


def history(moments: Sequence[Moment], width: int) -> str:
    """What changed goes below each row, which keeps the table narrow."""
    parts = []
    for criterion in dict.fromkeys(moment.criterion for moment in moments):
        rows = tables.history(
            [moment for moment in moments if moment.criterion == criterion]
        )
        header, rule, *lines = table([row[:-1] for row in rows]).split("\n")
        changes = (paragraph(f"    {row[-1]}", width, "    ") for row in rows[1:])
        parts.append(
            "\n".join(
                [
                    criterion,
                    header,
                    rule,
                    *map("\n".join, zip(lines, changes, strict=True)),
                ]
            )
        )
    return "\n\n".join([*parts, paragraph(sentences.RANGES, width)])
