"""What every importer yields: the answers in an export, and the ratings of them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from judgecal.core.errors import Place
from judgecal.dataset.importers.export_file import ExportFile


class RaterKind(Enum):
    """Who gave a rating. Customers' thumbs and code's scores are not imported."""

    PERSON = auto()
    JUDGE = auto()


class ExportedItem(NamedTuple):
    """One answer. `input` and `output` are texts, turns or other decoded JSON."""

    id: str
    place: Place
    input: Any = None
    output: Any = None
    # Others, such as `expected`, `context`, `case` or tags. They never hold a rating.
    fields: Mapping[str, Any] = {}


class ExportedRating(NamedTuple):
    """What one rater said about one item."""

    item: str  # its id
    metric: str  # the tool's name for the criterion
    kind: RaterKind
    value: str | float | bool | None  # None if the judge failed, or a label was cleared
    place: Place
    rater: str = ""  # the person, where the tool says who
    reason: str = ""  # or why the judge failed
    at: datetime | None = None  # with a time zone


class Export(NamedTuple):
    """All that is read from the files of one export.

    Of one rater's ratings of one item on one metric, the latest counts. Without times,
    that is the last in the list.
    """

    items: Sequence[ExportedItem]
    ratings: Sequence[ExportedRating]
    left_out: int = 0  # entries that are no answer, such as runs that crashed
    warnings: Sequence[str] = ()
    labels_saw_verdicts: bool = False  # people only accepted or rejected the verdicts


class Importer(NamedTuple):
    """One row of the table of importers."""

    name: str  # as a spec writes it after `format`
    title: str  # as the tool's makers write it
    recognises: Callable[[ExportFile], bool]  # any one of its files; it never raises
    read: Callable[[Sequence[ExportFile]], Export]  # its files, in any order
