"""Numbers the labels of a crowd within each item, in place of naming each person.

Where hundreds of people label a few items each, hardly any two share an item, and
comparing every pair would take far longer than all the rest.
"""

from collections.abc import Mapping

from judgecal.core import limits
from judgecal.core.errors import Mistake, Problems
from judgecal.dataset.panels import RatedTable, add_person, move_cell


def without_a_crowd(
    rated: RatedTable, columns: Mapping[str, str], *, criterion: str, problems: Problems
) -> Mapping[str, str]:
    """Each person's column, or for a crowd, a new one for each label of an item."""
    crowd = rated.peoples_columns.intersection(columns.values())
    if len(crowd) <= limits.NAMED_PEOPLE:
        return columns

    labelled = [sorted(crowd.intersection(row.cells)) for row in rated.table.rows]
    most = max(map(len, labelled))
    if most > limits.LABELS_PER_ITEM:
        raise Mistake.at(
            rated.table.place,
            f"an item has more than the limit of {limits.LABELS_PER_ITEM} labels on"
            f" '{criterion}'. List fewer people under 'humans'.",
        )
    if most == len(crowd):
        return columns

    numbered = {}
    for number in range(1, most + 1):
        person = f"label {number}"
        numbered[person] = add_person(rated, person, to=f"crowd.{criterion}")
    for row, names in zip(rated.table.rows, labelled, strict=True):
        for name, column in zip(names, numbered.values(), strict=False):
            move_cell(row, name, to=column)
    problems.warn(
        rated.table.place,
        f"{len(crowd):,} people labelled '{criterion}', so the report numbers each"
        " item's labels and does not name them.",
    )
    others = {person: name for person, name in columns.items() if name not in crowd}
    return others | numbered
