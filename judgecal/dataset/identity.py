"""What counts as one item: its fingerprint and name, its copies, its case and its side of the holdout.

Nothing here depends on a judge, on a label or on the order of the rows. What the history remembers comes
first, so an item keeps its name and side when rows are copied or renumbered, or columns are added.
"""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core.errors import Place
from judgecal.core.items import BY_ROW, GRADED_FIELDS, Item, Layout
from judgecal.core.labels import fold
from judgecal.core.memory import Format1Naming, Seen
from judgecal.core.text import chance, fingerprint
from judgecal.dataset import format1
from judgecal.dataset.past import Past
from judgecal.dataset.texts import Fields, could_be_text, is_prose, texts_in, tidy

UNASSIGNED_HOLDOUT = (
    0.4  # the share of rows that go to the holdout when their `split` is not given
)

_USUAL = len(GRADED_FIELDS)
_NUMBERED = re.compile(r"^([0-9a-f]{12})-\d+$")


def case_of(written: str, name: str) -> str:
    """`written` is the folded `case` cell. Without one, an item is a case of its own."""
    return f"case {written}" if written else name


class Draft(Struct, gc=False):
    """A row on its way to being an item."""

    place: Place
    cells: Fields  # with the labels
    fields: Fields
    labels: dict[str, dict[str, str]]
    id: str = ""  # as written
    case: str = ""  # folded
    side: bool | None = None  # as a `split` column gives it
    fingerprint: str = ""
    earlier: tuple[str, ...] = ()
    stem: str = ""  # of its name, if it has no id
    name: str = ""
    answer: int | None = (
        None  # the same for copies, and None for a row that cannot have any
    )
    checksums: str = ""
    before: Seen | None = None
    before_as: str = ""  # the id that it had then
    needs_case: bool = False  # its text is a bare word such as "Yes", which is another answer in each case

    def is_same_as(self, item: Item) -> bool:
        """Given that they have one fingerprint."""
        return not self.needs_case or item.case == case_of(self.case, self.name)


def _is_whole(texts: Sequence[str]) -> bool:
    """Whether the usual fields are enough to tell answers apart."""
    question, context, *answers = texts[:_USUAL]
    return any(answers) and bool(question or context or is_prose(" ".join(answers)))


def _places_to_sum(columns: Sequence[str]) -> list[int]:
    """Among an item's texts, those that get a checksum. Many questions can share one context."""
    names = [*GRADED_FIELDS, *(name for name in columns if name not in GRADED_FIELDS)]
    summed = [
        name for name in columns if name != "context" or "question" not in columns
    ]
    return [names.index(name) for name in summed] if len(summed) > 1 else []


def _shortest(name: str) -> tuple[int, str]:
    """A copy tends to get a later or a longer id than the row that it was made from."""
    return len(name), name


class Identities:
    """Makes items of drafts. Later drafts, such as the rows that `review` brings in, join those before."""

    def __init__(
        self, layout: Layout, past: Past, naming: Format1Naming | None = None
    ) -> None:
        self._layout = layout
        self._past = past
        self._naming = naming
        self._columns = (*GRADED_FIELDS, *layout.texts)
        self._earlier_columns = [
            columns for columns in past.text_columns if columns != layout.texts
        ]
        self._share = UNASSIGNED_HOLDOUT if layout.has_split else layout.holdout or 0.0
        self._summed = _places_to_sum(layout.texts)
        self._names: set[str] = set()
        self._originals: dict[int, Item] = {}  # by answer
        self._sides: dict[str, bool] = {}  # by case, where a `split` column chooses

    def fork(self) -> Self:
        """A twin that can take in more rows without this one knowing of them."""
        twin = copy.copy(self)
        twin._names = set(self._names)
        twin._originals = dict(self._originals)
        twin._sides = dict(self._sides)
        return twin

    def recognise(self, draft: Draft, stored_as: str = "") -> None:
        """Fill in its fingerprints, and what the history has under them."""
        texts = texts_in(draft.fields, self._columns)
        has_text = bool(self._layout.texts) or any(texts)
        draft.fingerprint = _fingerprint(texts if has_text else (), draft)
        draft.needs_case = (
            bool(draft.case) and not texts[0] and not any(map(is_prose, texts))
        )
        draft.answer = self._answer(draft, texts)
        draft.checksums = "".join(
            [f"{crc32(texts[at].encode()) & 0xFFFF:04x}" for at in self._summed]
        )
        draft.stem = draft.fingerprint
        if not draft.id and len(texts) > _USUAL and _is_whole(texts):
            draft.stem = fingerprint(*texts[:_USUAL])
        if self._earlier_columns or self._naming or stored_as:
            self._add_earlier_fingerprints(draft, stored_as)
        self._recall(draft)

    def _add_earlier_fingerprints(self, draft: Draft, stored_as: str) -> None:
        earlier = [stored_as] if stored_as else []
        for columns in self._earlier_columns:
            earlier.append(
                _fingerprint(texts_in(draft.fields, columns) if columns else (), draft)
            )
        if self._naming:
            texts = format1.graded_text({**draft.cells, **draft.fields}, self._naming)
            earlier.append(_fingerprint(texts, draft))
            draft.stem = earlier[-1] if texts else draft.stem
        draft.stem = next(
            (text for text in earlier if text in self._past.unexplained), draft.stem
        )
        draft.earlier = tuple(
            text for text in dict.fromkeys(earlier) if text != draft.fingerprint
        )

    def _recall(self, draft: Draft) -> None:
        remembered = self._past.memory.items
        texts = (draft.fingerprint, *draft.earlier)
        if (before := remembered.get(draft.id)) and before.text in texts:
            draft.before = before
            draft.before_as = draft.id
            return
        for text in texts if remembered else ():
            if ids := self._past.ids_by_text.get(text):
                draft.before_as = min(ids, key=_shortest)
                draft.before = remembered[draft.before_as]
                return

    def _answer(self, draft: Draft, texts: Sequence[str]) -> int | None:
        if not self._layout.find_copies or not any(texts):
            return None
        question, context, answer, first, second, *others = texts
        if (
            first.casefold() > second.casefold()
        ):  # the same pair in the other order is the same evidence
            first, second = second, first
        parts = [question, context, answer, first, second, *others]
        if "expected" in draft.fields:
            parts.append(tidy(draft.fields["expected"]))
        if draft.case and self._layout.cases:
            parts.extend(self._layout.cases.get(draft.case, {}).values())
        if draft.needs_case:
            parts.append(draft.case)
        return hash("\x1f".join(parts).rstrip("\x1f").casefold())

    def _name(self, drafts: Sequence[Draft]) -> None:
        """A row without an id is named after its text. Rows that would share a name are numbered."""
        nameless = []
        for draft in drafts:
            if draft.id and draft.id not in self._names:
                draft.name = draft.id
                self._names.add(draft.id)
            else:
                nameless.append(draft)
        if not self._naming:  # format 1 numbered them by row
            nameless = _in_a_fixed_order(
                nameless, ratings=self._layout.hidden | self._layout.verdicts
            )
        nameless.sort(key=lambda draft: draft.before is None)
        twins = Counter(draft.before_as for draft in nameless)
        numbers: dict[str, int] = {}
        for draft in nameless:
            stem = (
                f"{draft.id}-{(draft.earlier or [draft.fingerprint])[-1][:6]}"
                if draft.id
                else draft.stem
            )
            if draft.before and not draft.id and not self._past.is_format1:
                stem = draft.before_as
                if (
                    twins[stem] > 1
                ):  # they are numbered as they were, whichever of them has a label
                    stem = _NUMBERED.sub(r"\1", stem)
            draft.name = stem
            while draft.name in self._names:
                numbers[stem] = numbers.get(stem, 1) + 1
                draft.name = f"{stem}-{numbers[stem]}"
            self._names.add(draft.name)

    def _key(self, draft: Draft) -> str:
        """What is hashed to choose its side."""
        if draft.case:
            return draft.case
        if draft.before and not self._past.is_format1:
            return draft.before.key or draft.before_as
        return draft.id or draft.stem

    def _side(self, draft: Draft) -> bool:
        if draft.side is not None:
            return draft.side
        if draft.case in self._sides:
            return self._sides[draft.case]
        return bool(self._share) and chance(self._key(draft)) < self._share

    def _original(self, copies: Sequence[Draft]) -> Draft:
        """The copy whose case and side all of them take."""

        def precedence(draft: Draft) -> tuple[object, ...]:
            held = self._side(draft)
            before = draft.before
            if before and self._past.is_format1:
                is_new = draft.name not in self._past.memory.items
                return (
                    draft.side is None,
                    not draft.case,
                    is_new,
                    held,
                    _shortest(draft.name),
                )
            if before and self._layout.has_split:
                moves = held != before.holdout
            elif before:
                moves = self._key(draft) != (before.key or draft.before_as)
            else:  # of two sides that the user chose, the holdout is the one that shows nothing
                moves = draft.side is False
            return (
                draft.side is None,
                not draft.case,
                before is None,
                moves,
                _shortest(draft.name),
            )

        return min(copies, key=precedence)

    def _item(self, draft: Draft) -> Item:
        item = Item(
            id=draft.name,
            case=case_of(draft.case, draft.name),
            fields=draft.fields,
            labels=draft.labels,
            fingerprint=draft.fingerprint,
            place=draft.place,
            holdout=self._side(draft),
            earlier=draft.earlier,
            side_key=self._key(draft),
            checksums=draft.checksums,
        )
        if draft.case and self._layout.has_split:
            self._sides.setdefault(draft.case, item.holdout)
        original = (
            self._originals.setdefault(draft.answer, item)
            if draft.answer is not None
            else item
        )
        if original.id == item.id:
            return original
        return replace(
            item,
            case=original.case,
            holdout=original.holdout,
            side_key=original.side_key,
            copy_of=original.id,
        )

    def items(self, drafts: Sequence[Draft]) -> list[Item]:
        """Items for drafts that have been recognised."""
        self._name(drafts)
        for draft in drafts:
            if draft.case and draft.side is not None:
                draft.side = self._sides.setdefault(draft.case, draft.side)
        for copies in _groups_of_copies(drafts):
            self._item(self._original(copies))
        return [self._item(draft) for draft in drafts]


def _fingerprint(texts: Sequence[str], draft: Draft) -> str:
    if texts:
        return fingerprint(*texts)
    return fingerprint(draft.id) if draft.id else f"{BY_ROW}{draft.place.line}"


def _groups_of_copies(drafts: Sequence[Draft]) -> Iterable[list[Draft]]:
    firsts: dict[int, Draft] = {}
    groups: dict[int, list[Draft]] = {}
    for draft in drafts:
        if (
            draft.answer is not None
            and (first := firsts.setdefault(draft.answer, draft)) is not draft
        ):
            groups.setdefault(draft.answer, [first]).append(draft)
    return groups.values()


def _in_a_fixed_order(drafts: Sequence[Draft], ratings: Collection[str]) -> list[Draft]:
    """An order that sorting the rows, or repeating some, does not change. `ratings` only break ties."""
    if len({draft.stem for draft in drafts}) == len(drafts):
        return list(drafts)
    times: dict[tuple[str, ...], int] = {}
    ranks = []
    for at, draft in enumerate(drafts):
        names = sorted(draft.cells, key=ratings.__contains__)
        cells = (draft.fingerprint, *(draft.cells[name] for name in names))
        times[cells] = times.get(cells, 0) + 1
        ranks.append((times[cells], cells, at))
    return [drafts[at] for _, _, at in sorted(ranks)]


def column_between_copies(items: Sequence[Item], layout: Layout) -> str | None:
    """A column of text in which copies differ, so that they may be different items after all."""
    if not any(item.copy_of for item in items):
        return None
    by_id = {item.id: item for item in items}
    names = Counter[str]()
    for item in items:
        original = by_id.get(item.original, item)
        for name, text in item.fields.items():
            if text != original.fields.get(name) and could_be_text(name, text):
                names[name] += 1
    for name in (*layout.verdicts, *layout.with_sources("id", "case", *layout.texts)):
        del names[name]
    return max(sorted(names), key=names.__getitem__, default=None)


def mark_repeats(items: Sequence[Item], layout: Layout) -> Sequence[Item]:
    """Mark each copy that says nothing new: but for its id and case, another row is just the same."""
    copied = {item.copy_of for item in items if item.copy_of}
    if not copied:
        return items
    naming = layout.with_sources("id", "case", "split")

    def content(item: Item) -> Iterator[object]:
        yield item.original
        yield item.picked
        yield frozenset(
            (name, fold(text))
            for name, text in item.fields.items()
            if name not in naming and text.strip()
        )
        for criterion, given in item.labels.items():
            yield criterion, frozenset(given.items())
        reviews: Mapping[str, object] = item.reviews or {}
        yield frozenset(reviews.items())

    copies = [item for item in items if item.original in copied]
    copies.sort(key=lambda item: (item.copy_of is not None, _shortest(item.id)))
    firsts: dict[tuple[object, ...], Item] = {}
    repeats = {
        item
        for item in copies
        if firsts.setdefault(tuple(content(item)), item) is not item
    }
    return [replace(item, repeat=True) if item in repeats else item for item in items]
