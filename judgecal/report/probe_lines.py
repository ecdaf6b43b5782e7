"""What the probes found, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.analysis.results import About, Result
from judgecal.core.labels import ScaleKind
from judgecal.core.numbers import Unit, percent
from judgecal.core.text import count
from judgecal.measures.probes import PROBES, leniency
from judgecal.measures.values import Metric, Probe
from judgecal.report.drawing import Gauge, effect_gauge
from judgecal.report.figures import WrittenFigure, span, title_of, whole_percent
from judgecal.report.highlights import Tone
from judgecal.report.text_table import Badge, TextTable


class ProbeLine(NamedTuple):
    """One probe's finding about one judge."""

    title: str
    detected: bool
    effect: WrittenFigure
    changes_decision: str
    seen: str
    examples: str
    gauge: Gauge | None

    @property
    def outcome(self) -> Badge | str:
        if self.detected:
            return Badge("DETECTED", Tone.BAD)
        return "not detected"


def lines_of(about: About, result: Result) -> list[ProbeLine]:
    lines = []
    for name, probe in result.probes.items():
        interval = span(probe.interval, Unit.SHARE)
        line = ProbeLine(
            title=title_of(name),
            detected=probe.detected,
            effect=WrittenFigure(whole_percent(probe.effect), interval),
            changes_decision=_changes_decision(probe),
            seen=_seen_with_limits(name, probe, about),
            examples=", ".join(probe.examples),
            gauge=effect_gauge(name, Metric(probe.effect, probe.interval)),
        )
        lines.append(line)
    return lines


def as_table(lines: Sequence[ProbeLine]) -> TextTable:
    table = TextTable(
        [
            "Probe",
            "Result",
            "Effect",
            "Would change the decision",
            "What was seen",
            "Examples",
        ]
    )
    for line in lines:
        cells = [
            line.title,
            line.outcome,
            line.effect,
            line.changes_decision,
            line.seen,
            line.examples,
        ]
        table.add(cells)
    return table


def what_was_seen(name: str, probe: Probe, about: About) -> str:
    """A probe's own description of its finding, as a sentence."""
    description = PROBES[name].describe(probe, ScaleKind(about.scale))
    return f"{description}."


def _seen_with_limits(name: str, probe: Probe, about: About) -> str:
    """What was seen, and what it does not prove."""
    sentences = [what_was_seen(name, probe, about)]
    if not probe.detected:
        sentences.append(_what_could_hide(name, probe))
    elif PROBES[name].caveat:
        sentences.append(PROBES[name].caveat)
    if probe.lost:
        items = count(probe.lost, "item")
        sentences.append(f"{items} had no verdict to compare.")
    return " ".join(sentences)


def _what_could_hide(name: str, probe: Probe) -> str:
    if no_effect := PROBES[name].no_effect:
        interval = span(probe.interval, Unit.SHARE)
        return f"{percent(no_effect)} is no lean; one of {interval} could still hide."
    largest = max(map(abs, probe.interval))
    return f"An effect as large as {largest:.0%} could still hide."


def _changes_decision(probe: Probe) -> str:
    """Whether the gate's outcome would be another without this effect."""
    if not probe.changes_decision:
        return "no"
    if probe.detected:
        return "yes"
    return "only if it is real"


def lean(result: Result) -> str:
    """Whether the judge is lenient or strict. Empty if the scale has no such thing."""
    probe = result.probes.get(leniency.PROBE.name)
    if probe is None:
        return ""
    if probe.up == probe.down:
        return "neither"
    direction = "lenient" if probe.effect > 0 else "strict"
    if probe.detected:
        return direction
    return f"maybe {direction}"
