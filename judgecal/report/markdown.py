"""The report for a pull request: the verdict first, the detail folded away."""

import re
from collections.abc import Iterator, Sequence

from judgecal.analysis.results import Entry, Report, Result
from judgecal.report import sentences, tables
from judgecal.report.figures import MEANINGS, name_of
from judgecal.text import excerpt, printable

_MOST_LISTED = 30
_LONGEST_TEXT = 1000
# Marks, and what would start a link, a mention or an emoji. An underscore inside a word is harmless.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|^[-+=]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})


def text(plain: str) -> str:
    """Plain text that stays plain, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(plain).split())).translate(_ENTITIES)


def table(rows: tables.Rows) -> str:
    lines = [[text(cell) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in (lines[0], ["---"] * len(lines[0]), *lines[1:]))


def bullets(lines: Sequence[str | None]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines if line)


def code(plain: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", plain))])
    return f"{fence}text\n{printable(plain)}\n{fence}"


def _folded(summary: str, parts: Sequence[str]) -> str:
    title = printable(" ".join(summary.split())).translate(_ENTITIES)
    return "\n\n".join([f"<details><summary>{title}</summary>", *filter(None, parts), "</details>"])


def _entry(entry: Entry) -> str:
    bucket = (
        f" ({'likely ' * (entry.bucket_by == 'data')}{entry.bucket})".replace("likely label", "label")
        if entry.bucket
        else ""
    )
    details = {name_of(name): value for name, value in (entry.text or {}).items()}
    details |= {"trials": tables.trials(entry)} if len(set(entry.trials)) > 1 else {}
    details |= {"judge's reason" if entry.judge else "why": entry.reason, "note": entry.note or ""}
    lines = [
        f"  - *{text(name)}:* {text(excerpt(value, _LONGEST_TEXT))}"
        for name, value in details.items()
        if value
    ]
    said = f"people {entry.human}, judge {entry.judge or 'none'}{bucket}"
    return "\n".join([f"- **{text(entry.id)}**: {text(said)}", *lines])


def _entries(title: str, entries: Sequence[Entry], total: int) -> Iterator[str]:
    if total:
        held = f", of which {total - len(entries):,} in the holdout" if total > len(entries) else ""
        yield f"#### {title}: {total:,}{held}"
        yield "\n".join(map(_entry, entries[:_MOST_LISTED]))
    if len(entries) > _MOST_LISTED:
        yield f"The JSON report lists the other {len(entries) - _MOST_LISTED:,}."


def _judge(section: sentences.Section, result: Result) -> Iterator[str]:
    yield table(tables.confusion(section.about, result))
    yield bullets([sentences.ceiling(result), sentences.drift(result.drift) if result.drift else None])
    if result.tradeoff:
        yield from ("#### Leaving items to people", table(tables.tradeoff(result)))
    if result.segments:
        yield from ("#### Segments", table(tables.segments(result)))
    if result.probes:
        yield from ("#### Bias probes", table(tables.probes(section.about, result)))
    yield from _entries("Disagreements", result.disagreements, result.counts.disagreements)
    yield from _entries("No verdict", result.no_verdict, result.counts.no_verdict)
    yield from _entries("Unstable", result.unstable, result.counts.unstable)
    yield from _entries("Left to people", result.abstained, result.counts.abstained)
    for title, wording in (("Prompt", result.prompt), ("Reworded prompt", result.reworded)):
        if wording:
            yield _folded(title, [wording.system and code(wording.system), code(wording.user)])


def _section(report: Report, section: sentences.Section) -> Iterator[str]:
    about, result, results = section.about, section.candidate, section.results
    if len(report.criteria) > 1:
        yield f"## {text(about.name)}: {sentences.headline(result)}"
    yield text(sentences.how_sure(result))
    yield f"**Next:** {text(sentences.next_step(report, section))}"
    yield bullets(list(sentences.cautions(section)))
    yield from (f"### Gate for {text(result.judge)}", table(tables.gate(result)))
    if report.purpose:
        yield f"These are the default bars. {sentences.PURPOSES[report.purpose]}"
    yield from ("### Judges side by side", text(f"{about.description} {sentences.rows(report, about)}"))
    yield from (table(tables.side_by_side(about, results, with_matrix=False)), sentences.RANGES)
    compared = [
        sentences.comparison(other, other.comparison, results) for other in results if other.comparison
    ]
    yield bullets([*compared, *sentences.remarks(report, section)])
    if any(other.answered_only.n < other.n for other in results):
        yield _folded("On answered items alone", [table(tables.answered_only(results))])
    yield _folded(
        "What the figures mean", [bullets([f"{name_of(name)}: {MEANINGS[name]}" for name in result.metrics])]
    )
    yield f"### {text(result.judge)} in detail"
    yield from _judge(section, result)
    for other in results:
        if other is not result:
            yield _folded(
                f"{other.judge}: {sentences.headline(other)}",
                [table(tables.gate(other)), *_judge(section, other)],
            )
    if about.notes:
        yield from (
            "### Notes from review",
            bullets([f"{item}: {note}" for item, note in about.notes.items()]),
        )
    if humans := section.humans:
        yield from ("### People", text(sentences.people(humans)))
        disputed = table(tables.disputed(humans, _MOST_LISTED)) if humans.disputed else ""
        yield _folded("Pairs of people, and disputed items", [table(tables.pairs(humans)), disputed])
    if len(moments := [moment for moment in report.history if moment.criterion == about.name]) > 1:
        yield from ("### History", table(tables.history(moments[-_MOST_LISTED:])))
    if len(usage := tables.usage(results)) > 1:
        yield from ("### Calls", table(usage))


def render(report: Report) -> str:
    parts = [f"# {text(report.title)}: {text(sentences.overall(report))}"]
    parts += [code(report.unfinished)] if report.unfinished else []
    parts += [
        bullets(report.warnings),
        *(part for section in sentences.sections(report) for part in _section(report, section)),
    ]
    return "\n\n".join(filter(None, [*parts, text(sentences.calls(report) or "")])) + "\n"
