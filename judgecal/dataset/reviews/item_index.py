"""The items that a review knows: the spec's own, and rows from other files."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Place
from judgecal.core.items import Item
from judgecal.core.layout import Layout
from judgecal.dataset.drafts import Draft, draft_saved_row
from judgecal.dataset.identity import Identities, case_of
from judgecal.dataset.item_names import shortest_first
from judgecal.store.review_actions import Details


class FileItems(NamedTuple):
    """The items of the spec's own files, before anything from `review`."""

    items: Sequence[Item]
    identities: Identities


class Outsider(NamedTuple):
    """An item that is not in the spec's own files, as it was last saved."""

    details: Details
    read_at: datetime


class ItemIndex:
    """Finds items by id and by text, and takes in rows from other files."""

    def __init__(self, own_items: FileItems, layout: Layout) -> None:
        self.items: dict[str, Item] = {}  # by id, without what people did in review
        self.outsiders: dict[str, Outsider] = {}  # by id
        self._layout = layout
        self._identities = own_items.identities.fork()
        self._ids_by_fingerprint: defaultdict[str, list[str]] = defaultdict(list)
        for item in own_items.items:
            self._add(item)

    def _add(self, item: Item) -> None:
        self.items[item.id] = item
        for fingerprint in item.fingerprints:
            self._ids_by_fingerprint[fingerprint].append(item.id)

    def find(self, item_id: str, fingerprint: str) -> Item | None:
        """The item that an action was about.

        The text counts for more than the id, which may have been altered or given to
        another row.
        """
        namesake = self.items.get(item_id)
        if namesake and namesake.had(fingerprint):
            return namesake
        ids_with_text = self._ids_by_fingerprint.get(fingerprint)
        if not ids_with_text:
            # An item without an id is named after a fingerprint.
            return namesake or self.items.get(fingerprint)
        # A spreadsheet may have rewritten an id such as 007 as 7.
        same_number = [name for name in ids_with_text if _same_number(name, item_id)]
        likeliest = min(same_number or ids_with_text, key=shortest_first)
        return self.items[likeliest]

    def adopt(self, outsider: Outsider, place: Place, stored_as: str = "") -> Item:
        """Take in a row from another file, unless its text is here already.

        A row that is read again replaces the fields from an earlier reading.
        `stored_as` is the fingerprint that the row was saved under, if it was saved.
        """
        draft = draft_saved_row(outsider.details.fields, place, self._layout)
        self._identities.recognise(draft, stored_as)
        item = self._item_with_same_text(draft, stored_as)
        if item is None:
            [item] = self._identities.admit([draft])
            self._add(item)
        elif item.id not in self.outsiders:
            return item  # it is one of the spec's own
        elif self.outsiders[item.id].read_at >= outsider.read_at:
            return item
        item = replace(item, fields=draft.fields)
        self.items[item.id] = item
        self.outsiders[item.id] = outsider
        return item

    def _item_with_same_text(self, draft: Draft, stored_as: str) -> Item | None:
        """Of the items with the draft's text, the one with its id or else the first."""
        ids = self._ids_by_fingerprint.get(draft.fingerprint)
        if not ids:
            ids = self._ids_by_fingerprint.get(stored_as, [])
        for item_id in sorted(ids, key=lambda item_id: (item_id != draft.id, item_id)):
            item = self.items[item_id]
            if not draft.needs_case or item.case == case_of(draft.case, draft.name):
                return item
        return None

    def cells_for(self, item: Item, *, label_was: str = "") -> dict[str, str]:
        """The cells of the review file by which an action finds this item again."""
        # The # keeps a spreadsheet from reading a fingerprint as a number.
        cells = {"item": item.id, "fingerprint": f"#{item.fingerprint}"}
        details = Details(fields={})
        if outsider := self.outsiders.get(item.id):
            cells["case"] = item.case
            details = outsider.details._replace(fields=self._fields_to_save(item))
        cells["fields"] = details._replace(label_was=label_was).as_cell()
        return cells

    def _fields_to_save(self, item: Item) -> dict[str, str]:
        """The fields of an outsider that the spec has a use for, and its side."""
        fields = self.items[item.id].fields
        used = self._layout.used
        saved = {name: text for name, text in fields.items() if name in used}
        if self._layout.has_split:
            saved["split"] = "holdout" if item.holdout else "dev"
        return saved


def _same_number(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return False
