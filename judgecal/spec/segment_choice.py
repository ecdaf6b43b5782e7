"""The segments that a spec asks for."""

from judgecal.core import limits
from judgecal.core.errors import Problems
from judgecal.core.labels import fold
from judgecal.core.text import field_name
from judgecal.dataset.contents import Dataset
from judgecal.dataset.sources import suggest_field
from judgecal.files.located import Map


def parse_segments(
    document: Map, dataset: Dataset, problems: Problems
) -> tuple[str, ...]:
    for index, name in enumerate(document.get("segments", ()) if dataset.table else ()):
        place, field = document["segments"].at(index), field_name(name)
        if field not in dataset.fields:
            problems.add(
                place,
                f"no item has a field called '{name}'."
                f" {suggest_field(name, dataset.fields)}",
            )
        elif (
            len({fold(item.fields.get(field, "")) for item in dataset.items})
            > limits.SEGMENT_VALUES
        ):
            problems.add(
                place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values."
                " Use a coarser field.",
            )
    return tuple(dict.fromkeys(map(field_name, document.get("segments", ()))))
