"""The items of a spec with their labels, which is what its judges and gate are checked against."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from judgecal.core.items import Item, Layout
from judgecal.core.labels import Criterion
from judgecal.files.rows import Table


class Dataset(NamedTuple):
    """What judges are checked against. `table` is None when the items could not be read."""

    criteria: Sequence[Criterion]
    table: Table | None = None
    layout: Layout = Layout()
    items: Sequence[Item] = ()
    fields: Collection[str] = ()
