"""The report for a pull request: the verdict first, the detail folded away."""

import re
from collections.abc import Iterator, Sequence

from judgecal.analysis.results import Entry, Report, Result
from judgecal.core.text import printable
from judgecal.report import advice, reading, sentences, tables
from judgecal.report.figures import MEANINGS, name_of

_MOST_LISTED = 30
_LONGEST_TEXT = 1000
# Marks, and what would start a link, a mention or an emoji. An underscore inside a word is harmless.
_MARKUP = re.compile(
    r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|^[-+=](?!\d)"
)
_NUMBERED = re.compile(r"^(\d+)(?=[.)]( |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})


def text(plain: str) -> str:
    """Plain text that stays plain, on one line."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(printable(plain).split()))
    return _NUMBERED.sub(r"\1\\", line).translate(_ENTITIES)


def table(rows: tables.TextTable) -> str:
    lines = [[text(cell) for cell in row] for row in rows]
    return "\n".join(
        f"| {' | '.join(line)} |"
        for line in (lines[0], ["---"] * len(lines[0]), *lines[1:])
    )


def bullets(lines: Sequence[str | None]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines if line)


def code(plain: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", plain))])
    return f"{fence}text\n{printable(plain)}\n{fence}"


def _folded(summary: str, parts: Sequence[str]) -> str:
    title = printable(" ".join(summary.split())).translate(_ENTITIES)
    return "\n\n".join(
        [f"<details><summary>{title}</summary>", *filter(None, parts), "</details>"]
    )


def _entry(entry: Entry) -> str:
    lines = [
        f"  - *{text(name)}:* {text(f'{words}... ({rest})' if rest else words)}"
        for name, words, rest in reading.passages(entry, _LONGEST_TEXT)
    ]
    bucket = f" ({reading.bucket(entry)})" if entry.bucket else ""
    said = f"people {entry.human}, judge {entry.judge or 'none'}{bucket}"
    return "\n".join([f"- **{text(reading.name(entry))}**: {text(said)}", *lines])


def _judge(section: advice.Section, result: Result) -> Iterator[str]:
    yield table(tables.confusion(section.about, result))
    yield bullets(
        [
            sentences.ceiling(result),
            sentences.drift(result.drift) if result.drift else None,
        ]
    )
    if result.tradeoff:
        yield from ("#### Leaving items to people", table(tables.tradeoff(result)))
    if result.segments:
        yield from ("#### Segments", table(tables.segments(result)))
    if result.probes:
        yield from ("#### Bias probes", table(tables.probes(section.about, result)))
    for kind, title in reading.KINDS.items():
        if total := getattr(result.counts, kind):
            entries = getattr(result, kind)
            yield from (
                f"#### {title}",
                reading.tally(title, total, len(entries), _MOST_LISTED),
            )
            yield "\n".join(map(_entry, entries[:_MOST_LISTED]))
    for title, wording in (
        ("Prompt", result.prompt),
        ("Reworded prompt", result.reworded),
    ):
        if wording:
            yield _folded(
                title, [wording.system and code(wording.system), code(wording.user)]
            )


def _section(report: Report, section: advice.Section) -> Iterator[str]:
    about, result, results = section.about, section.candidate, section.results
    if len(report.criteria) > 1:
        yield f"## {text(about.name)}: {advice.headline(result)}"
    yield text(advice.how_sure(result))
    yield f"**Next:** {text(advice.next_step(report, section))}"
    yield bullets(list(sentences.cautions(section)))
    yield from (f"### Gate for {text(result.judge)}", table(tables.gate(result)))
    yield sentences.purpose(report, result)
    yield from (
        "### Judges side by side",
        text(f"{about.description} {sentences.rows(report, about)}"),
    )
    yield from (
        table(tables.side_by_side(about, results, with_matrix=False)),
        sentences.RANGES,
    )
    compared = [
        sentences.comparison(other, other.comparison, results)
        for other in results
        if other.comparison
    ]
    yield bullets([*compared, *sentences.remarks(report, section)])
    if any(other.answered_only.n < other.n for other in results):
        yield _folded("On answered items alone", [table(tables.answered_only(results))])
    yield _folded(
        "What the figures mean",
        [bullets([f"{name_of(name)}: {MEANINGS[name]}" for name in result.metrics])],
    )
    yield f"### {text(result.judge)} in detail"
    yield from _judge(section, result)
    for other in results:
        if other is not result:
            yield _folded(
                f"{other.judge}: {advice.headline(other)}",
                [table(tables.gate(other)), *_judge(section, other)],
            )
    if about.notes:
        yield from (
            "### Notes from review",
            bullets([f"{item}: {note}" for item, note in about.notes.items()]),
        )
    if humans := section.humans:
        yield from ("### People", text(sentences.people(humans)))
        disputed = (
            table(tables.disputed(humans, _MOST_LISTED)) if humans.disputed else ""
        )
        yield _folded(
            reading.disputed(humans, _MOST_LISTED),
            [table(tables.pairs(humans)), disputed],
        )
    if (
        len(
            moments := [
                moment for moment in report.history if moment.criterion == about.name
            ]
        )
        > 1
    ):
        yield from ("### History", table(tables.history(moments[-_MOST_LISTED:])))
    if len(usage := tables.usage(results)) > 1:
        yield from ("### Calls", table(usage))


def render(report: Report) -> str:
    parts = [f"# {text(report.title)}: {text(advice.overall(report))}"]
    parts += [code(report.unfinished)] if report.unfinished else []
    parts += [
        bullets(report.warnings),
        *(
            part
            for section in advice.sections(report)
            for part in _section(report, section)
        ),
    ]
    return (
        "\n\n".join(filter(None, [*parts, text(sentences.calls(report) or "")])) + "\n"
    )
