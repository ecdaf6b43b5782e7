"""The rows that `review --from` offers for labelling."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake, Place
from judgecal.core.items import Item
from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.dataset.answers import load_answers
from judgecal.dataset.reviews.item_index import Outsider
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.files.opening import path_from
from judgecal.store.project import Project
from judgecal.store.review_actions import Details, time_text


class OfferedRow(NamedTuple):
    """One row of the offered file."""

    place: Place
    outsider: Outsider


class Offer:
    """The offered rows, and how they compare with the items that the spec has."""

    def __init__(self, spec: Spec, rows: Sequence[OfferedRow]) -> None:
        self.rows = rows
        self.ids: set[str] = set()  # of the items that the rows became
        self._used_fields = spec.layout.used
        self._spec_items = {item.id: item for item in spec.items}
        self._saved: dict[str, Outsider] = {}  # by id, as the review file has them

    def add_to(self, ledger: Ledger) -> None:
        """Add the rows to a ledger that holds only the review file so far."""
        self._saved = dict(ledger.outsiders)
        self.ids = {ledger.adopt(row.outsider, row.place).id for row in self.rows}

    def new_ids(self) -> set[str]:
        """The offered items that the spec does not have yet."""
        return self.ids - self._spec_items.keys()

    def ids_to_renew(self, ledger: Ledger) -> list[str]:
        """The items labelled earlier that must be saved again with the offered fields.

        If one is out of date, the file is a new export, so all are saved again,
        changed or not.
        """
        labelled = sorted(self.ids & self._saved.keys() & self._spec_items.keys())
        for item_id in labelled:
            if self._is_out_of_date(ledger.items[item_id]):
                return labelled
        return []

    def _is_out_of_date(self, offered: Item) -> bool:
        if self._spec_items[offered.id].outdated:
            return True
        saved_fields = self._saved[offered.id].details.fields
        names = self._used_fields.intersection(offered.fields)
        return any(saved_fields.get(name) != offered.fields[name] for name in names)


def read_offer(
    spec: Spec, project: Project, file: Path | None, sheet: str | None
) -> Offer:
    """Read the rows of `file`, which must bring what `run` will need to grade them."""
    if file is None:
        return Offer(spec, rows=[])
    _, items = load_answers(spec, file, sheet=sheet, needed=_needed_fields(spec))
    _check_has_verdicts(spec, file, items)

    now = datetime.now(UTC)
    source = Details(
        fields={},
        from_file=path_from(project.spec.parent, file),
        from_sheet=sheet or "",
        read_at=time_text(now),
    )
    rows = []
    for item in items:
        outsider = Outsider(source._replace(fields=item.fields), read_at=now)
        rows.append(OfferedRow(item.place, outsider))
    return Offer(spec, rows)


def _needed_fields(spec: Spec) -> list[str]:
    """The fields that the candidate needs, and every judge that asks a model."""
    needed = spec.needed_fields(spec.candidate)
    for judge in spec.judges:
        if spec.models(judge) and not judge.members:
            needed += spec.needed_fields(judge)
    return list(dict.fromkeys(needed))


def _check_has_verdicts(spec: Spec, file: Path, items: Sequence[Item]) -> None:
    """Refuse a file in which all the candidate's verdict columns are empty."""
    needed = spec.needed_fields(spec.candidate)
    verdict_fields = [name for name in needed if name in spec.layout.verdicts]
    if not verdict_fields:
        return
    for name in verdict_fields:
        if any(item.fields.get(name, "").strip() for item in items):
            return
    column = spec.layout.written[verdict_fields[0]]
    raise Mistake.at(
        Place(display_path(file)),
        f"'{column}' is empty, so these labels would have no verdict to check. Fill in"
        " the judge's verdicts first, or make a judge that asks a model the candidate.",
    )
