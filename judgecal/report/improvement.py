"""What `judgecal improve` found, and how it is said."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct, field

from judgecal.analysis.results import About, Calls, Result
from judgecal.report import advice, sentences, terminal
from judgecal.report.figures import name_of, number


class Draft(NamedTuple):
    title: str
    kappa: float | None  # on dev


class Improvement(Struct):
    judge: str
    criterion: str
    kappa: str  # the name of the one that the drafts are compared on
    drafts: list[Draft] = []
    compared_on: int = 0  # dev items that no draft shows as an example
    chosen: str | None = None  # None when no draft did better on dev
    name: str = ""  # of the new judge
    entry: dict[str, Any] = {}
    diff: list[str] = []
    results: list[Result] = []  # of the old judge and the new, on each criterion
    about: About | None = None
    calls: Calls = field(default_factory=Calls)

    @property
    def worth_adding(self) -> bool:
        """It did better on the holdout, proven or not, and clearly worse on no other criterion."""
        compared = {result.criterion: result.comparison for result in self.results if result.comparison}
        own = compared.pop(self.criterion, None)
        harmed = any(c.change.broke > c.change.fixed and c.change.p <= 0.05 for c in compared.values())
        return bool(own and own.outcome != "overfit" and own.change.fixed > own.change.broke and not harmed)


def _kappa(value: float | None) -> str:
    return "undefined" if value is None else number("kappa", value)


def _parts(found: Improvement, width: int) -> Iterator[str]:
    if not found.drafts:
        yield terminal.paragraph(
            f"There is nothing to learn from: '{found.judge}' makes too few mistakes on the dev items, or the"
            " model wrote no notes. Label more items, hard ones above all.",
            width,
        )
        return
    rows = [
        [draft.title, _kappa(draft.kappa), "chosen" * (draft.title == found.chosen)] for draft in found.drafts
    ]
    yield terminal.table(
        [
            [
                f"'{found.judge}' on {found.criterion}",
                f"{name_of(found.kappa).capitalize()} on {found.compared_on} dev items (no examples)",
                "",
            ],
            *rows,
        ]
    )
    if not found.chosen:
        yield terminal.paragraph(
            "No draft did better on dev, so the holdout was not looked at. The rubric, the labels or the"
            " model is more likely at fault than the wording.",
            width,
        )
        return
    yield "\n".join(found.diff)
    for result in found.results:
        if compared := result.comparison:
            others = [other for other in found.results if other.criterion == result.criterion]
            before, after = (_kappa(judged.metrics[judged.main_kappa].value) for judged in others)
            yield terminal.paragraph(
                f"{name_of(result.main_kappa).capitalize()} on the holdout for {result.criterion}:"
                f" {before} before, {after} after."
                f" {sentences.comparison(result, compared, others)} The new judge would be"
                f" {advice.headline(result)}.",
                width,
            )
    if found.about:
        yield terminal.paragraph(sentences.holdout_use(found.about), width)


def render(found: Improvement, width: int) -> str:
    return "\n\n".join(_parts(found, width))
