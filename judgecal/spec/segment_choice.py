"""Reads a spec's `segments`: the fields by which results are broken down."""

from judgecal.core import limits
from judgecal.core.errors import Problems
from judgecal.core.labels import fold
from judgecal.core.text import field_name
from judgecal.dataset.contents import Dataset
from judgecal.dataset.missing_columns import suggest_field
from judgecal.files.located import Map, Seq


def parse_segments(
    document: Map, dataset: Dataset, problems: Problems
) -> tuple[str, ...]:
    """The fields that the spec names under `segments`, each once."""
    if "segments" not in document:
        return ()
    names = document["segments"]
    if dataset.table:
        _check_fields(names, dataset, problems)
    fields = [field_name(name) for name in names]
    return tuple(dict.fromkeys(fields))


def _check_fields(names: Seq, dataset: Dataset, problems: Problems) -> None:
    """Report each field that no item has, or that has too many values."""
    for index, name in enumerate(names):
        place = names.place_of(index)
        field = field_name(name)
        if field not in dataset.fields:
            hint = suggest_field(name, dataset.fields)
            problems.add(place, f"no item has a field called '{name}'. {hint}")
            continue
        values = {fold(item.fields.get(field, "")) for item in dataset.items}
        if len(values) > limits.SEGMENT_VALUES:
            problems.add(
                place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values."
                " Use a coarser field.",
            )
