"""What `judgecal score` says, for the terminal and for Markdown."""

from collections.abc import Iterator

from judgecal.analysis.scores import Calibration, PassRate, Score, Scores
from judgecal.core.numbers import percent
from judgecal.core.text import count
from judgecal.measures.values import Metric
from judgecal.report import advice, markdown, sentences, tables, terminal
from judgecal.report.figures import figure, name_of

_ASSUMPTIONS = {
    "any sample": (
        "The correction assumes that the judge errs on these answers as it did on the"
        " labelled ones. If those were picked for being hard, it does not hold."
    ),
    "random sample": (
        "The correction assumes that the labelled items were drawn at random from these"
        " same answers."
    ),
}
_MAIN = (
    "kappa",
    "weighted_kappa",
    "within_one",
    "fails_caught",
    "passes_kept",
    "order_flips",
)

Part = str | tables.TextTable


def _corrected(found: PassRate) -> str:
    return figure("pass_rate", Metric(found.value, found.interval))


def _raw(found: PassRate) -> str:
    return "none" if found.raw is None else percent(found.raw)


def _calibration(judge: str, found: Calibration) -> str:
    shown = [
        f"{name_of(name)} {figure(name, m)}"
        for name, m in found.metrics.items()
        if name in _MAIN and m.value is not None
    ]
    return (
        f"Calibration of '{judge}' on {count(found.n, 'labelled item')},"
        f" {found.at[:10]}: {advice.status(found.ready, found.certainty)}."
        f" {', '.join(shown).capitalize()}."
    )


def _segments(score: Score) -> tables.TextTable:
    rows = [
        [
            "Segment",
            "Answers",
            *(
                ["Judge passed", "Corrected", ""]
                if score.pass_rate
                else score.distribution
            ),
        ]
    ]
    for segment in score.segments:
        cells = [figure("share", share) for share in segment.distribution.values()]
        if found := segment.pass_rate:
            cells = [
                _raw(found),
                _corrected(found),
                "the judge is worse here" * segment.own_errors,
            ]
        rows.append([f"{segment.field}: {segment.value}", f"{segment.n:,}", *cells])
    return rows


def _score(scores: Scores, score: Score) -> Iterator[Part]:
    start = f"{score.criterion}: " if len(scores.results) > 1 else ""
    if score.need_a_person == score.n:
        yield (
            f"{start}Nothing was graded: the judge decided none of the"
            f" {count(score.n, 'answer')}."
        )
    elif (found := score.pass_rate) and found.value is not None:
        yield (
            f"{start}Pass rate: {_corrected(found)}, corrected for the judge's known"
            f" errors. The judge itself passed {_raw(found)} of"
            f" {count(score.n - score.need_a_person, 'answer')}."
        )
    elif found:
        yield (
            f"{start}The judge passed {_raw(found)}. That cannot be corrected for its"
            f" errors: {found.why}."
        )
    elif score.win_rate:
        yield (
            f"{start}Answer a wins {figure('share', score.win_rate)} of"
            f" {count(score.n, 'pair')}; ties and flips count half. This is not"
            " corrected for the judge's errors."
        )
    else:
        yield (
            f"{start}The judge's labels for {count(score.n, 'answer')}, not corrected"
            " for its errors:"
        )
    if list(score.distribution) != ["pass", "fail"]:
        yield [
            ["Label", "Answers", "Share"],
            *(
                [label, f"{m.hits or 0:,}", figure("share", m)]
                for label, m in score.distribution.items()
            ),
        ]
    yield _calibration(scores.judge, score.calibration)
    if score.need_a_person:
        spans = (
            " The range allows for all of them passing or all failing."
            if score.pass_rate and score.pass_rate.interval
            else ""
        )
        yield (
            f"{count(score.need_a_person, 'answer needs', 'answers need')} a person:"
            f" {score.need_a_person - score.no_verdict:,} on which the judge is unsure,"
            f" and {score.no_verdict:,} without a verdict.{spans}"
        )
    if score.segments:
        yield _segments(score)
    if release := score.release:
        outcome = "MET" if release.met else "MISSED"
        yield (
            f"{start}A pass rate of at least {100 * release.min_pass_rate:g}%:"
            f" {outcome} ({release.certainty})."
        )


def _parts(scores: Scores) -> Iterator[Part]:
    if scores.untrusted:
        lead = (
            "Do not rely on these scores." if scores.results else "Nothing was scored."
        )
        yield " ".join([f"NOT READY. {lead}", *scores.untrusted])
    if scores.unfinished:
        yield f"UNFINISHED. {scores.unfinished}"
    if scores.calibration and not scores.results:
        yield _calibration(scores.judge, scores.calibration)
    for score in scores.results:
        yield from _score(scores, score)
    if scores.results:
        yield sentences.RANGES + (
            f" {_ASSUMPTIONS[scores.method]}"
            if any(s.pass_rate for s in scores.results)
            else ""
        )


def for_terminal(scores: Scores, width: int) -> str:
    parts = [
        terminal.paragraph(part, width)
        if isinstance(part, str)
        else terminal.table(part)
        for part in _parts(scores)
    ]
    return "\n\n".join([f"{scores.title}: {scores.file}", *parts])


def as_markdown(scores: Scores) -> str:
    parts = [
        markdown.text(part) if isinstance(part, str) else markdown.table(part)
        for part in _parts(scores)
    ]
    return (
        "\n\n".join([f"# {markdown.text(f'{scores.title}: {scores.file}')}", *parts])
        + "\n"
    )
