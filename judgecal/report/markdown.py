"""The report for a pull request: the verdict first, the detail folded away."""

import re
from collections.abc import Iterable, Iterator

from judgecal.core.text import printable
from judgecal.report import gate_lines, probe_lines, tables
from judgecal.report.content import (
    CriterionContent,
    JudgeContent,
    PeopleContent,
    ReportContent,
)
from judgecal.report.provenance import RANGES
from judgecal.report.reading import ItemText
from judgecal.report.text_table import TableCell, TextTable

_MARKUP = re.compile(
    r"""
    [\\`*\[\]|~$\#]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore inside a word is harmless
    | :(?=//|\w+:)                # a link or an emoji
    | (?<=www)\.                  # a link
    | ^[-+=](?!\d)                # a bullet or an underline
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)]( |$))")
# A word joiner after @ keeps it from mentioning anyone.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})
_SHORTEST_FENCE = 3


def text(plain: str) -> str:
    """Escape text so that it stays plain, on one line."""
    line = " ".join(printable(plain).split())
    line = _MARKUP.sub(r"\\\g<0>", line)
    line = _LIST_NUMBER.sub(r"\1\\", line)
    return line.translate(_ENTITIES)


def table(source: TextTable) -> str:
    rule = " | ".join(["---"] * len(source.header))
    rows = [_table_line(row.cells) for row in source.rows]
    return "\n".join([_table_line(source.header), f"| {rule} |", *rows])


def _table_line(cells: Iterable[TableCell]) -> str:
    line = " | ".join([text(str(cell)) for cell in cells])
    return f"| {line} |"


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines if line)


def document(blocks: Iterable[str]) -> str:
    """A whole file. Empty blocks are left out."""
    return "\n\n".join(filter(None, blocks)) + "\n"


def _code(plain: str) -> str:
    """A code block, with a fence that is longer than any backticks inside it."""
    longest_run = max(map(len, re.findall("`+", plain)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}text\n{printable(plain)}\n{fence}"


def _folded(summary: str, blocks: Iterable[str]) -> Iterator[str]:
    """Blocks that stay hidden until their summary, which is HTML, is clicked."""
    title = printable(" ".join(summary.split())).translate(_ENTITIES)
    yield f"<details><summary>{title}</summary>"
    yield from blocks
    yield "</details>"


def render(content: ReportContent) -> str:
    report = content.report
    blocks = [f"# {text(report.title)}: {text(content.overall)}"]
    if report.unfinished:
        blocks.append(_code(report.unfinished))
    blocks.append(bullets(report.warnings))
    for criterion in content.criteria:
        if content.has_several_criteria:
            blocks.append(f"## {text(criterion.about.name)}: {criterion.headline}")
        blocks += _verdict(criterion)
        blocks += _side_by_side(criterion)
        blocks += _each_judge(criterion)
        blocks += _background(criterion)
    blocks.append(text(content.calls))
    return document(blocks)


def _verdict(criterion: CriterionContent) -> Iterator[str]:
    yield text(criterion.how_sure)
    yield f"**Next:** {text(str(criterion.next_step))}"
    yield bullets(criterion.cautions)
    yield f"### Gate for {text(criterion.candidate.name)}"
    yield table(gate_lines.as_table(criterion.candidate.gate))
    yield text(criterion.purpose)


def _side_by_side(criterion: CriterionContent) -> Iterator[str]:
    yield "### Judges side by side"
    yield text(f"{criterion.about.description} {criterion.rows}")
    yield table(criterion.side_by_side)
    yield RANGES
    comparisons = [comparison.text for comparison in criterion.comparisons]
    yield bullets([*comparisons, *criterion.remarks])
    if criterion.answered_only:
        yield from _folded("On answered items alone", [table(criterion.answered_only)])
    meanings = [f"{title}: {meaning}" for title, meaning in criterion.meanings.items()]
    yield from _folded("What the figures mean", [bullets(meanings)])


def _each_judge(criterion: CriterionContent) -> Iterator[str]:
    yield f"### {text(criterion.candidate.name)} in detail"
    yield from _judge_in_detail(criterion.candidate)
    for judge in criterion.other_judges:
        gate = table(gate_lines.as_table(judge.gate))
        summary = f"{judge.name}: {judge.headline}"
        yield from _folded(summary, [gate, *_judge_in_detail(judge)])


def _judge_in_detail(judge: JudgeContent) -> Iterator[str]:
    yield table(tables.confusion(judge.name, judge.matrix))
    yield bullets(judge.notes)
    if judge.cuts:
        yield "#### Where to cut"
        yield text(judge.cuts.about)
        yield table(judge.cuts.table)
    if judge.tradeoff:
        yield "#### Leaving items to people"
        yield table(judge.tradeoff)
    if judge.segments:
        yield "#### Segments"
        yield table(judge.segments)
    if judge.probes:
        yield "#### Bias probes"
        yield table(probe_lines.as_table(judge.probes))
    for brief_list in judge.brief_lists:
        yield f"#### {brief_list.kind}"
        yield brief_list.tally
        yield "\n".join(map(_item, brief_list.items))
    for title, wording in judge.prompts.items():
        blocks = [_code(wording.user)]
        if wording.system:
            blocks.insert(0, _code(wording.system))
        yield from _folded(title, blocks)


def _item(item: ItemText) -> str:
    labels = f"people {item.human_label}, judge {item.judge_label}"
    if item.bucket:
        labels += f" ({item.bucket})"
    lines = [f"- **{text(item.name)}**: {text(labels)}"]
    for passage in item.passages:
        words = passage.text
        if passage.rest:
            words += f"... ({passage.rest})"
        lines.append(f"  - *{text(passage.name)}:* {text(words)}")
    return "\n".join(lines)


def _background(criterion: CriterionContent) -> Iterator[str]:
    if notes := criterion.about.notes:
        yield "### Notes from review"
        yield bullets(f"{item}: {note}" for item, note in notes.items())
    if criterion.people_in_brief:
        yield from _people(criterion.people_in_brief)
    if criterion.history:
        yield "### History"
        yield table(criterion.history.table)
    if criterion.calls:
        yield "### Calls"
        yield table(criterion.calls)


def _people(people: PeopleContent) -> Iterator[str]:
    yield "### People"
    yield text(people.summary)
    blocks = []
    if people.pairs:
        blocks.append(table(people.pairs))
    if people.disputed:
        blocks.append(table(people.disputed))
    yield from _folded(people.tally, blocks)
