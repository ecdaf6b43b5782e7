"""What `judgecal score` says, for the terminal, as plain text and in Markdown."""

from collections.abc import Iterator

from judgecal.analysis.scores import (
    Calibration,
    Method,
    PassRate,
    Release,
    Score,
    Scores,
    SegmentScore,
)
from judgecal.core.labels import PASS_FAIL
from judgecal.core.numbers import Unit, percent
from judgecal.core.text import count, printable
from judgecal.measures.metrics import METRICS
from judgecal.measures.values import Metric
from judgecal.report import markdown, not_applicable, readiness, terminal
from judgecal.report.figures import WrittenFigure, day_of, figure, titled_figures
from judgecal.report.gate_lines import MISSED
from judgecal.report.highlights import joined
from judgecal.report.provenance import RANGES
from judgecal.report.text_table import TableCell, TextTable

_TEXT_WIDTH = 88
_ASSUMPTIONS = {
    Method.ANY_SAMPLE: (
        "The correction assumes that the judge errs on these answers as it did on the"
        " labelled ones. If those were picked for being hard, it does not hold."
    ),
    Method.RANDOM_SAMPLE: (
        "The correction assumes that the labelled items were drawn at random from these"
        " same answers."
    ),
}

Block = str | TextTable


def for_terminal(scores: Scores, width: int) -> str:
    """The summary, with highlights on its verdict words for `say` to colour."""
    texts = [_title(scores)]
    for block in _blocks(scores):
        if isinstance(block, TextTable):
            texts.append(terminal.table(block))
        else:
            texts.append(terminal.paragraph(block, width))
    return joined(texts, "\n\n")


def as_text(scores: Scores) -> str:
    """The terminal's summary as an ordinary string, at a fixed width."""
    return printable(str(for_terminal(scores, _TEXT_WIDTH)))


def as_markdown(scores: Scores) -> str:
    texts = [f"# {markdown.text(_title(scores))}"]
    for block in _blocks(scores):
        if isinstance(block, TextTable):
            texts.append(markdown.table(block))
        else:
            texts.append(markdown.text(block))
    return markdown.document(texts)


def _title(scores: Scores) -> str:
    return f"{scores.title}: {scores.file}"


def _blocks(scores: Scores) -> Iterator[Block]:
    if scores.untrusted:
        yield _warning(scores)
    if scores.unfinished:
        yield f"UNFINISHED. {scores.unfinished}"
    if not scores.results:
        if scores.calibration:
            yield _calibration(scores.judge, scores.calibration)
        return

    for score in scores.results:
        yield from _criterion(scores, score)
    if any(score.pass_rate for score in scores.results):
        yield f"{RANGES} {_ASSUMPTIONS[scores.method]}"
    else:
        yield RANGES


def _warning(scores: Scores) -> str:
    """Why the judge should not be relied on."""
    reasons = " ".join(scores.untrusted)
    if scores.results:
        return readiness.NOT_READY + f". Do not rely on these scores. {reasons}"
    return readiness.NOT_READY + f". Nothing was scored. {reasons}"


def _criterion(scores: Scores, score: Score) -> Iterator[Block]:
    prefix = f"{score.criterion}: " if len(scores.results) > 1 else ""
    yield prefix + _main_figure(score)
    if note := not_applicable.in_scores(score):
        yield note
    if tuple(score.distribution) != PASS_FAIL.labels:
        yield _distribution(score)
    yield _calibration(scores.judge, score.calibration)
    if score.need_a_person:
        yield _left_to_people(score)
    if score.segments:
        yield _segments(score)
    if score.release:
        yield prefix + _release(score.release)


def _main_figure(score: Score) -> str:
    """The pass rate, or the nearest thing to it that the scale allows."""
    applicable = score.n - (score.not_applicable or 0)
    answers = count(applicable, "answer")
    pass_rate = score.pass_rate
    if not applicable:
        return "There is no figure: the judge says that it applies to no answer."
    if score.need_a_person == applicable:
        return f"Nothing was graded: the judge decided none of the {answers}."
    if pass_rate and pass_rate.value is not None:
        decided = count(applicable - score.need_a_person, "answer")
        return (
            f"Pass rate: {_corrected(pass_rate)}, corrected for the judge's known"
            f" errors. The judge itself passed {_raw(pass_rate)} of {decided}."
        )
    if pass_rate:
        return (
            f"The judge passed {_raw(pass_rate)}. That cannot be corrected for its"
            f" errors: {pass_rate.why}."
        )
    if score.win_rate:
        pairs = count(applicable, "pair")
        return (
            f"Answer a wins {figure(score.win_rate, Unit.SHARE)} of {pairs}; ties and"
            " flips count half. This is not corrected for the judge's errors."
        )
    return f"The judge's labels for {answers}, not corrected for its errors:"


def _corrected(pass_rate: PassRate) -> WrittenFigure:
    return figure(Metric(pass_rate.value, pass_rate.interval), Unit.SHARE)


def _raw(pass_rate: PassRate) -> str:
    if pass_rate.raw is None:
        return "none"
    return percent(pass_rate.raw)


def _distribution(score: Score) -> TextTable:
    table = TextTable(["Label", "Answers", "Share"])
    for label, share in score.distribution.items():
        answers = share.hits or 0
        table.add([label, f"{answers:,}", figure(share, Unit.SHARE)])
    return table


def _calibration(judge: str, calibration: Calibration) -> str:
    quoted = {}
    for name, measured in calibration.metrics.items():
        if METRICS[name].in_scores:
            quoted[name] = measured
    figures = titled_figures(quoted).capitalize()
    items = count(calibration.n, "labelled item")
    subject = f"Calibration of '{judge}' on {items}, {day_of(calibration.at)}"
    verdict = readiness.status(calibration.certainty, ready=calibration.ready)
    return f"{subject}: " + verdict + f". {figures}."


def _left_to_people(score: Score) -> str:
    answers_need = count(score.need_a_person, "answer needs", "answers need")
    unsure = score.need_a_person - score.no_verdict
    text = (
        f"{answers_need} a person: {unsure:,} on which the judge is unsure, and"
        f" {score.no_verdict:,} without a verdict."
    )
    if score.pass_rate and score.pass_rate.interval:
        text += " The range allows for all of them passing or all failing."
    return text


def _segments(score: Score) -> TextTable:
    if score.pass_rate:
        table = TextTable(["Segment", "Answers", "Judge passed", "Corrected", ""])
    else:
        table = TextTable(["Segment", "Answers", *score.distribution])
    for segment in score.segments:
        name = f"{segment.field}: {segment.value}"
        table.add([name, f"{segment.n:,}", *_segment_figures(segment)])
    return table


def _segment_figures(segment: SegmentScore) -> list[TableCell]:
    if segment.pass_rate is None:
        return [figure(share, Unit.SHARE) for share in segment.distribution.values()]
    warning = "the judge is worse here" if segment.own_errors else ""
    return [_raw(segment.pass_rate), _corrected(segment.pass_rate), warning]


def _release(release: Release) -> str:
    """Whether the answers reach --min-pass-rate."""
    demand = f"A pass rate of at least {100 * release.min_pass_rate:g}%"
    outcome = "MET" if release.met else MISSED
    return f"{demand}: " + outcome + f" ({release.certainty})."
