"""What a report says about the cut on a judge's scores."""

from judgecal.analysis.results import CutInUse, CutStep, Result
from judgecal.core.cuts import FIND_IT, Cut, PassSide
from judgecal.core.numbers import percent
from judgecal.core.text import count
from judgecal.measures.metrics import AUC
from judgecal.report.text_table import TextTable
from judgecal.stats.auc import BY_CHANCE

_MOST_ROWS = 9  # besides the cut in use
_WORTH_MOVING = 0.1  # in fails caught and passes kept together


def rule_of(result: Result) -> str:
    """For a table: `at least 0.65 (found)`. Empty for a judge that gives labels."""
    if not result.cut:
        return ""
    if result.cut.found:
        return f"{result.cut.rule} (found)"
    return str(result.cut.rule)


def _items(cut: CutInUse, *, has_holdout: bool) -> str:
    items = count(cut.n, "scored item")
    if has_holdout:
        return f"the {items} outside the holdout"
    return f"the {items}"


def how_found(cut: CutInUse, *, has_holdout: bool) -> str:
    """For a found cut: what it is, and why the figures can be trusted."""
    found = (
        "The cut that agrees best with people on"
        f" {_items(cut, has_holdout=has_holdout)} passes a score of {cut.rule}. New"
        " answers are graded by it."
    )
    if has_holdout:
        return f"{found} The holdout tests it."
    return (
        f"{found} So as not to flatter the judge, the figures test each item on a cut"
        " found without it, and their ranges are wider."
    )


def about_the_trade(cut: CutInUse, *, has_holdout: bool) -> str:
    items = _items(cut, has_holdout=has_holdout)
    text = f"What each cut would do on {items}, with any missing score as a miss."
    if cut.found:
        return f"{text} The cut in use was chosen on them, so here it looks its best."
    return f"{text} A cut that is picked from here looks better than it will turn out."


def _rows(cut: CutInUse) -> list[CutStep]:
    last = len(cut.steps) - 1
    gaps = _MOST_ROWS - 1
    chosen = sorted({row * last // gaps for row in range(_MOST_ROWS)})
    return [cut.steps[index] for index in chosen]


def trade_table(cut: CutInUse) -> TextTable | None:
    """A few cuts from the lowest to the highest, with the one in use among them."""
    if cut.at_cut is None or not cut.steps:
        return None
    side = PassSide.AT_LEAST if cut.rule.sign > 0 else PassSide.AT_MOST
    rows = {Cut(side, step.cut): step for step in _rows(cut)}
    rows[cut.rule] = cut.at_cut

    table = TextTable(["passes if", "fails caught", "passes kept"])
    for rule in sorted(rows, key=lambda rule: rule.value):
        title = f"{rule} (in use)" if rule == cut.rule else str(rule)
        step = rows[rule]
        table.add([title, percent(step.fails_caught), percent(step.passes_kept)])
    return table


def advice_on(result: Result) -> str | None:
    """What to do if it is the cut that the spec gives which holds the judge back."""
    cut = result.cut
    if not cut or cut.found or cut.at_cut is None or not cut.steps:
        return None
    interval = result.answered_only.metrics[AUC.name].interval
    if interval is None:
        return None
    low, high = interval
    if high < BY_CHANCE:
        other_side = PassSide.AT_MOST if cut.rule.sign > 0 else PassSide.AT_LEAST
        return (
            "The judge's scores run the other way: the ones that 'pass_if' passes go to"
            f" bad answers. Write '{other_side}' in it, or write 'pass_if: {FIND_IT}'."
        )
    best = max(map(_merit, cut.steps))
    if low > BY_CHANCE and best - _merit(cut.at_cut) >= _WORTH_MOVING:
        return (
            "Another cut would tell passes from fails better. Write 'pass_if:"
            f" {FIND_IT}', and run again."
        )
    return None


def _merit(step: CutStep) -> float:
    return step.fails_caught + step.passes_kept
