"""Sentences on what went into a report: its rows, its people and its calls."""

from judgecal.analysis.results import About, Calls, Humans, Report
from judgecal.core.text import count, dollars, listing
from judgecal.report.figures import titled_figures

RANGES = (
    "Brackets give the range that the true value is likely to lie in (95% interval)."
)


def rows(report: Report, about: About) -> str:
    """What became of the rows that were read."""
    fates = {
        "used": about.used,
        "left out as copies of other rows": about.repeats,
        "left out because people marked them N/A": about.not_applicable,
        "ignored": about.ignored,
        "unlabelled": about.unlabelled,
        "left out because the text changed after it was labelled": about.stale,
        "left out because people tied": about.tied,
        "left out by 'only'": report.rows.left_out,
    }
    rows_read = count(report.rows.read, "row")
    counted = ", ".join(f"{total:,} {fate}" for fate, total in fates.items() if total)
    text = f"{rows_read} read: {counted}."
    if about.copies:
        answers = count(about.used - about.copies, "different answer")
        copies = count(about.copies, "copy", "copies")
        text += f" Those used hold {answers}, and {copies} that add no evidence."
    if about.holdout is not None:
        dev = about.used - about.holdout
        text += (
            f" The {about.holdout:,} in the holdout decide; the other {dev:,} (dev)"
            " are for improving the judge."
        )
    return text


def people(humans: Humans) -> str:
    """How well people agree with each other."""
    raters = count(len(humans.people), "person", "people")
    items = count(humans.n, "item")
    text = f"{raters} share {items} and differ on {humans.disputed_count:,}"
    if figures := titled_figures(humans.metrics):
        text += f": {figures}"
    text += "."
    if humans.tie_breaks:
        labels = count(humans.tie_breaks, "label")
        text += f" Kappa leaves out {labels} given to settle a difference."
    return text


def calls_made(made: Calls) -> str | None:
    """How many replies were replayed or paid for. None if no model took part."""
    if not made.live and not made.replayed:
        return None
    replies = count(made.replayed, "reply", "replies")
    if not made.live:
        return f"{replies} replayed, no new calls."
    new_calls = count(made.live, "new call")
    if made.spent is None:
        return f"{replies} replayed, {new_calls} at an unknown price."
    return f"{replies} replayed, {new_calls} for {dollars(made.spent)}."


def calls(report: Report) -> str | None:
    """The calls behind a report, and the models that answered them."""
    replies_by_model: dict[str, int] = {}
    for result in report.results:
        replies_by_model |= result.usage.models
    made = calls_made(report.calls)
    if models := listing(replies_by_model):
        return f"{made} Answered by {models}."
    return made
