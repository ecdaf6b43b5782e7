"""The items of a spec and their labels: what judges and gates are checked against."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.layout import Layout
from judgecal.files.rows import Table


class Dataset(NamedTuple):
    """The items, the table that they came from, and the criteria they are graded on."""

    criteria: Sequence[Criterion]
    table: Table | None = None  # None when the items could not be read
    layout: Layout = Layout()
    items: Sequence[Item] = ()
    fields: Collection[str] = ()  # the names of those that a judge may see
