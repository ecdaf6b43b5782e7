"""What `judgecal improve` says."""

from collections.abc import Iterator

from judgecal.analysis.improvement import Improvement
from judgecal.analysis.results import Result
from judgecal.core.numbers import Unit
from judgecal.report import comparisons, readiness, terminal
from judgecal.report.cautions import holdout_use
from judgecal.report.figures import number, title_of
from judgecal.report.highlights import joined
from judgecal.report.text_table import TextTable

_NO_DRAFT_CHOSEN = (
    "No draft did better on dev, so the holdout was not looked at. The rubric, the"
    " labels or the model is more likely at fault than the wording."
)


def render(improvement: Improvement, width: int) -> str:
    if not improvement.drafts:
        return terminal.paragraph(
            f"There is nothing to learn from: '{improvement.judge}' makes too few"
            " mistakes on the dev items, or the model wrote no notes. Label more items,"
            " hard ones above all.",
            width,
        )
    blocks = [terminal.table(_drafts(improvement))]
    if improvement.chosen:
        blocks.append("\n".join(improvement.diff))
        blocks += [terminal.paragraph(text, width) for text in _on_holdout(improvement)]
    else:
        blocks.append(terminal.paragraph(_NO_DRAFT_CHOSEN, width))
    return joined(blocks, "\n\n")


def _drafts(improvement: Improvement) -> TextTable:
    subject = f"'{improvement.judge}' on {improvement.criterion}"
    kappa = title_of(improvement.kappa).capitalize()
    measure = f"{kappa} on {improvement.compared_on} dev items (no examples)"
    table = TextTable([subject, measure, ""])
    for draft in improvement.drafts:
        choice = "chosen" if draft.title == improvement.chosen else ""
        table.add([draft.title, _kappa_text(draft.kappa), choice])
    return table


def _on_holdout(improvement: Improvement) -> Iterator[str]:
    """How the chosen draft did against the old judge, on each criterion."""
    by_criterion: dict[str, list[Result]] = {}
    for result in improvement.results:
        by_criterion.setdefault(result.criterion, []).append(result)
    for old, new in by_criterion.values():
        if new.comparison is None:
            continue
        kappa = title_of(new.main_kappa).capitalize()
        before = _kappa_text(old.metrics[old.main_kappa].value)
        after = _kappa_text(new.metrics[new.main_kappa].value)
        compared = comparisons.with_other_judge(new, new.comparison, [old])
        findings = (
            f"{kappa} on the holdout for {new.criterion}: {before} before, {after}"
            f" after. {compared}"
        )
        yield f"{findings} The new judge would be " + readiness.headline(new) + "."
    if improvement.about:
        yield holdout_use(improvement.about)


def _kappa_text(value: float | None) -> str:
    if value is None:
        return "undefined"
    return number(value, Unit.COEFFICIENT)
