"""The items of a spec with their labels, which is what its judges and gate are checked against."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from judgecal import limits
from judgecal.errors import Problems
from judgecal.labels import Criterion, fold
from judgecal.model import Item, Layout
from judgecal.spec.located import Map
from judgecal.spec.rows import Table
from judgecal.spec.sources import suggest_field
from judgecal.text import field_name


class Material(NamedTuple):
    """What judges are checked against. `table` is None when the items could not be read."""

    criteria: Sequence[Criterion]
    table: Table | None = None
    layout: Layout = Layout()
    items: Sequence[Item] = ()
    fields: Collection[str] = ()


def parse_segments(document: Map, material: Material, problems: Problems) -> tuple[str, ...]:
    for index, name in enumerate(document.get("segments", ()) if material.table else ()):
        place, field = document["segments"].at(index), field_name(name)
        if field not in material.fields:
            problems.add(
                place, f"no item has a field called '{name}'. {suggest_field(name, material.fields)}"
            )
        elif len({fold(item.fields.get(field, "")) for item in material.items}) > limits.SEGMENT_VALUES:
            problems.add(
                place,
                f"'{name}' has more than the limit of {limits.SEGMENT_VALUES} values. Use a coarser field.",
            )
    return tuple(dict.fromkeys(map(field_name, document.get("segments", ()))))
