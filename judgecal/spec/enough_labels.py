"""Checks that the items have the labels that a calibration needs."""

from collections.abc import Collection, Sequence

from judgecal.core.errors import Problems
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.drafts import SIDES
from judgecal.dataset.missing_columns import no_such_column
from judgecal.files.located import Map


def check_labels(document: Map, assembled: Assembled, problems: Problems) -> bool:
    """Report where labels are lacking, and return whether nothing was reported.

    Every criterion must have labels. With a holdout, each side must have both passes
    and fails, or two different labels if no label is a pass.
    """
    dataset = assembled.dataset
    has_holdout = dataset.layout.holdout is not None or dataset.layout.has_split
    problems_before = len(problems)
    for criterion in dataset.criteria:
        outcomes = {item.human(criterion) for item in dataset.items} - {None}
        if outcomes == {NOT_APPLICABLE}:
            problems.add(
                document.place_of("items"),
                f"every label for '{criterion.name}' is N/A, so nothing can test a"
                " judge on it. Label some items to which it applies, or remove the"
                " criterion.",
            )
        elif not outcomes:
            _report_no_labels(
                criterion, assembled, document=document, problems=problems
            )
        elif has_holdout:
            _check_sides(criterion, dataset.items, document=document, problems=problems)
    return len(problems) == problems_before


def _report_no_labels(
    criterion: Criterion, assembled: Assembled, *, document: Map, problems: Problems
) -> None:
    dataset = assembled.dataset
    has_label_column = bool(dataset.layout.people[criterion.name])
    expects_labels = has_label_column or assembled.ledger or "humans" in document
    if problems and expects_labels:
        return  # the cause is reported already

    column = "human"
    if len(dataset.criteria) > 1:
        column = f"human.{criterion.name}"
    if assembled.set_aside:
        problem = f"no label for '{criterion.name}' counts any more."
    elif has_label_column:
        problem = (
            f"no item has a label for '{criterion.name}' that people agree on. Fill in"
            f" '{column}', or run 'judgecal review'."
        )
    else:
        assert dataset.table
        problem = (
            f"{no_such_column(column, dataset.table)} Name the column with people's"
            f" labels, as in 'columns: {{{column}: COLUMN}}', or add labels with"
            " 'judgecal review'."
        )
    problems.add(document.place_of("items"), problem)


def _check_sides(
    criterion: Criterion, items: Sequence[Item], *, document: Map, problems: Problems
) -> None:
    key = "holdout" if "holdout" in document else "items"
    for side, is_holdout in SIDES.items():
        labels = {item.human(criterion) for item in items if item.holdout == is_holdout}
        labels -= {None, NOT_APPLICABLE}
        if shortfall := _shortfall(labels, criterion):
            problems.add(
                document.place_of(key),
                f"the {side} side has {shortfall} for '{criterion.name}', so it cannot"
                " test a judge. Label more items, change the share, or choose sides in"
                " a 'split' column.",
            )


def _shortfall(labels: Collection[str | None], criterion: Criterion) -> str | None:
    """Why a side with these different labels cannot test a judge, if it cannot."""
    if not labels:
        return "no labelled item"
    if criterion.passing:
        if criterion.passing.issuperset(labels):
            return "no failing item"
        if criterion.passing.isdisjoint(labels):
            return "no passing item"
    elif len(labels) == 1:
        return "only one label"
    return None
