"""What `judgecal improve` says."""

from collections.abc import Iterator

from judgecal.analysis.improvement import Improvement
from judgecal.report import advice, sentences, terminal
from judgecal.report.figures import name_of, number


def _kappa(value: float | None) -> str:
    return "undefined" if value is None else number("kappa", value)


def _parts(found: Improvement, width: int) -> Iterator[str]:
    if not found.drafts:
        yield terminal.paragraph(
            f"There is nothing to learn from: '{found.judge}' makes too few mistakes"
            " on the dev items, or the model wrote no notes. Label more items, hard"
            " ones above all.",
            width,
        )
        return
    rows = [
        [draft.title, _kappa(draft.kappa), "chosen" * (draft.title == found.chosen)]
        for draft in found.drafts
    ]
    yield terminal.table(
        [
            [
                f"'{found.judge}' on {found.criterion}",
                (
                    f"{name_of(found.kappa).capitalize()} on {found.compared_on} dev"
                    " items (no examples)"
                ),
                "",
            ],
            *rows,
        ]
    )
    if not found.chosen:
        yield terminal.paragraph(
            "No draft did better on dev, so the holdout was not looked at. The rubric,"
            " the labels or the model is more likely at fault than the wording.",
            width,
        )
        return
    yield "\n".join(found.diff)
    for result in found.results:
        if compared := result.comparison:
            others = [
                other for other in found.results if other.criterion == result.criterion
            ]
            before, after = (
                _kappa(judged.metrics[judged.main_kappa].value) for judged in others
            )
            yield terminal.paragraph(
                f"{name_of(result.main_kappa).capitalize()} on the holdout for"
                f" {result.criterion}: {before} before, {after} after."
                f" {sentences.comparison(result, compared, others)} The new judge"
                f" would be {advice.headline(result)}.",
                width,
            )
    if found.about:
        yield terminal.paragraph(sentences.holdout_use(found.about), width)


def render(found: Improvement, width: int) -> str:
    return "\n\n".join(_parts(found, width))
