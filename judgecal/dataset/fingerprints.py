"""The hashes by which an item's text is recognised from one run to the next.

A fingerprint covers all of an item's texts. A checksum covers one of them, and shows
whether an item was edited or replaced outright.
"""

from collections.abc import Sequence
from zlib import crc32

from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.items import BY_ROW
from judgecal.core.layout import Layout
from judgecal.core.memory import Format1Naming
from judgecal.core.text import fingerprint
from judgecal.dataset import format1
from judgecal.dataset.drafts import Draft
from judgecal.dataset.past import Past
from judgecal.dataset.texts import is_prose, texts_in

_CHECKSUM_LENGTH = 4  # hexadecimal digits
_CHECKSUM_MASK = 0xFFFF


class Fingerprinter:
    """Hashes texts by today's columns, and by those that earlier runs went by."""

    def __init__(
        self, layout: Layout, past: Past, naming: Format1Naming | None
    ) -> None:
        self._columns = layout.texts
        self._past = past
        self._naming = naming
        self._checksummed = _indexes_to_checksum(layout.texts)
        self._earlier_columns = [
            columns for columns in past.text_columns if columns != layout.texts
        ]

    def fill_in(self, draft: Draft, texts: Sequence[str], stored_as: str) -> None:
        """Set a draft's fingerprints, its checksums and the stem of its name.

        `stored_as` is the fingerprint that the row was saved under, if it was saved.
        """
        if self._columns or any(texts):
            draft.fingerprint = fingerprint(*texts)
        else:
            draft.fingerprint = _fingerprint_without_text(draft)

        for index in self._checksummed:
            checksum = crc32(texts[index].encode()) & _CHECKSUM_MASK
            draft.checksums += f"{checksum:04x}"

        draft.stem = draft.fingerprint
        if not draft.id and len(texts) > len(GRADED_FIELDS):
            # Where the usual fields suffice, another column must not alter the name.
            usual_texts = texts[: len(GRADED_FIELDS)]
            if _tell_answers_apart(usual_texts):
                draft.stem = fingerprint(*usual_texts)

        if stored_as or self._earlier_columns or self._naming:
            self._fill_in_earlier(draft, stored_as)

    def _fill_in_earlier(self, draft: Draft, stored_as: str) -> None:
        """Set the fingerprints that the draft had before, the oldest last."""
        earlier = []
        if stored_as:
            earlier.append(stored_as)
        for columns in self._earlier_columns:
            if columns:
                earlier.append(fingerprint(*texts_in(draft.fields, columns)))
            else:
                earlier.append(_fingerprint_without_text(draft))
        if self._naming:
            all_cells = {**draft.cells, **draft.fields}
            if texts := format1.hashed_texts(all_cells, self._naming):
                draft.stem = fingerprint(*texts)
                earlier.append(draft.stem)
            else:
                earlier.append(_fingerprint_without_text(draft))

        # A stored file may already call the item by one of these.
        for old in earlier:
            if old in self._past.unexplained:
                draft.stem = old
                break

        distinct = dict.fromkeys(earlier)
        distinct.pop(draft.fingerprint, None)
        draft.earlier = tuple(distinct)


def _fingerprint_without_text(draft: Draft) -> str:
    if draft.id:
        return fingerprint(draft.id)
    return f"{BY_ROW}{draft.place.line}"


def _tell_answers_apart(usual_texts: Sequence[str]) -> bool:
    """Whether the texts of the usual fields are enough to know an answer by."""
    question, context, *answers = usual_texts
    if not any(answers):
        return False
    return bool(question or context) or is_prose(" ".join(answers))


def _indexes_to_checksum(columns: Sequence[str]) -> list[int]:
    """Where the texts that get a checksum stand in the list from `texts_in`.

    A context gets none beside a question, since many questions can share one context.
    A lone text gets none, since the fingerprint says as much.
    """
    checksummed = list(columns)
    if "question" in columns and "context" in columns:
        checksummed.remove("context")
    if len(checksummed) <= 1:
        return []
    other_columns = [name for name in columns if name not in GRADED_FIELDS]
    text_order = [*GRADED_FIELDS, *other_columns]
    return [text_order.index(name) for name in checksummed]


def all_checksums_differ(old: str, new: str) -> bool:
    """Whether every text of an item whose fingerprint changed has been replaced.

    That is so for an item with only one text, which has no checksums.
    """
    if len(old) != len(new):
        return False
    for start in range(0, len(new), _CHECKSUM_LENGTH):
        end = start + _CHECKSUM_LENGTH
        if old[start:end] == new[start:end]:
            return False
    return True
