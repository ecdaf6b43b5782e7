"""The fields under `show`, which people and the built-in prompt see of every item."""

from judgecal.core.errors import Problems
from judgecal.core.fields import CONVERSATION
from judgecal.core.text import field_name
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import check_cells
from judgecal.files.located import Map
from judgecal.judges.prompts.checks import PromptChecker


def check_show(document: Map, dataset: Dataset, problems: Problems) -> None:
    """Each must exist, and must give away neither a label nor a verdict.

    A conversation with a label inside would be left out in silence, so it is refused.
    """
    checker = PromptChecker(dataset, problems)
    if CONVERSATION in dataset.layout.columns:
        checker.check_field(CONVERSATION, document.place_of("columns"))
    for index, name in enumerate(document.get("show", ())):
        place = document["show"].place_of(index)
        field = field_name(name)
        checker.check_field(name, place)
        if field in dataset.layout.verdicts:
            problems.add(
                place,
                f"'{name}' holds a judge's verdict or reason, which people must not see"
                " before they give a label. Remove it.",
            )
        elif checker.holds_labels(field):
            problems.add(
                place,
                f"'{name}' holds people's labels too, and the judge would see it."
                " Remove it, or give the column another name.",
            )
    check_cells(dataset.items, dataset.layout.show, dataset.layout, problems)
