"""Whether there are the labels that a calibration needs."""

from collections.abc import Sequence

from judgecal.core.errors import Problems
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.sources import no_such_column
from judgecal.files.located import Map


def _check_sides(
    document: Map, items: Sequence[Item], criterion: Criterion, problems: Problems
) -> None:
    lacks: dict[object, str] = {
        (): "no labelled item",
        (True,): "no failing item",
        (False,): "no passing item",
    }
    for name, side in (("dev", False), ("holdout", True)):
        labels = {item.human(criterion) for item in items if item.holdout == side} - {
            None
        }
        kinds = {
            label in criterion.passing if criterion.passing else label
            for label in labels
        }
        if len(kinds) < 2:
            problems.add(
                document.at("holdout" if "holdout" in document else "items"),
                f"the {name} side has {lacks.get(tuple(kinds), 'only one label')} for"
                f" '{criterion.name}', so it cannot test a judge. Label more items,"
                " change the share, or choose sides in a 'split' column.",
            )


def _report_no_labels(
    document: Map, assembled: Assembled, criterion: Criterion, problems: Problems
) -> None:
    dataset = assembled.dataset
    assert dataset.table
    column = "human" if len(dataset.criteria) == 1 else f"human.{criterion.name}"
    place = document.at("items")
    if problems and (
        assembled.ledger
        or "humans" in document
        or dataset.layout.people[criterion.name]
    ):
        return  # the cause is reported already
    if assembled.set_aside:
        problems.add(place, f"no label for '{criterion.name}' counts any more.")
    elif dataset.layout.people[criterion.name]:
        problem = f"no item has a label for '{criterion.name}' that people agree on."
        problems.add(place, f"{problem} Fill in '{column}', or run 'judgecal review'.")
    else:
        problems.add(
            place,
            f"{no_such_column(column, dataset.table)} Name the column with people's"
            f" labels, as in 'columns: {{{column}: COLUMN}}', or add labels with"
            " 'judgecal review'.",
        )


def check_labels(document: Map, assembled: Assembled, problems: Problems) -> bool:
    """There must be labels, and with a holdout, enough kinds of them on each side. True if there are."""
    items, layout = assembled.dataset.items, assembled.dataset.layout
    before = len(problems)
    for criterion in assembled.dataset.criteria:
        if not any(item.human(criterion) for item in items):
            _report_no_labels(document, assembled, criterion, problems)
        elif layout.holdout is not None or layout.has_split:
            _check_sides(document, items, criterion, problems)
    return len(problems) == before
