"""The items that reports list for reading: as many as fit, with the rest counted.

A page has one long list with filters. Markdown has a short list of each kind.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from judgecal.analysis.results import BucketSource, Entry, Result
from judgecal.core.buckets import BUCKET_MEANINGS, Bucket
from judgecal.core.fields import CONVERSATION
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.core.replies_in_turns import from_last_reply
from judgecal.core.text import count, excerpt

MOST_LISTED = 300
LONGEST_TEXT = 4000
MOST_LISTED_IN_BRIEF = 30
_LONGEST_TEXT_IN_BRIEF = 1000
_FEWEST_OF_A_KIND = 30
_PREVIEW_LENGTH = 160


class ListKind(StrEnum):
    """Why an item is worth reading. The values are the titles of the lists."""

    DISAGREEMENTS = "Disagreements"
    NO_VERDICT = "No verdict"
    UNSTABLE = "Unstable"
    ABSTAINED = "Left to people"


class Passage(NamedTuple):
    """One of an item's texts, or a remark on the item."""

    name: str
    text: str
    rest: str  # says how much was cut off, if any


class ItemText(NamedTuple):
    """All that a report says about one item under one judge."""

    name: str
    human_label: str
    judge_label: str
    bucket: str
    passages: list[Passage]


class BriefList(NamedTuple):
    """The first few items of one kind."""

    kind: ListKind
    tally: str
    items: list[ItemText]


class ListedItem(NamedTuple):
    """An item in the long list. It is there once for a judge, whatever its kinds."""

    text: ItemText
    preview: str
    judge: str
    kinds: list[ListKind]
    bucket: Bucket | None

    @property
    def badges(self) -> list[str]:
        """Its kinds, but for disagreement, which its two labels already show."""
        return [kind.lower() for kind in self.kinds if kind != ListKind.DISAGREEMENTS]


class LongList(NamedTuple):
    """The items of all judges on one criterion."""

    tallies: dict[str, str]  # by judge
    items: list[ListedItem]
    judges: list[str]
    kinds: list[ListKind]  # that any of the items has
    buckets: list[Bucket]  # likewise

    @property
    def bucket_meanings(self) -> dict[Bucket, str]:
        return {bucket: BUCKET_MEANINGS[bucket] for bucket in self.buckets}

    @property
    def filters(self) -> dict[str, Sequence[str]]:
        """The choices of each filter that could narrow the list."""
        filters: dict[str, Sequence[str]] = {}
        if len(self.judges) > 1:
            filters["judge"] = self.judges
        if len(self.kinds) > 1:
            filters["kind"] = self.kinds
        if self.buckets:  # even one narrows it, since some items have none
            filters["bucket"] = self.buckets
        return filters


class _EntriesOfAKind(NamedTuple):
    """One of a result's lists."""

    kind: ListKind
    entries: list[Entry]
    total: int  # with those in the holdout, which are never listed

    def tally(self, most: int) -> str:
        return tally(self.kind, total=self.total, in_dev=len(self.entries), most=most)


def _lists_in(result: Result) -> list[_EntriesOfAKind]:
    totals = result.counts
    return [
        _EntriesOfAKind(
            ListKind.DISAGREEMENTS, result.disagreements, totals.disagreements
        ),
        _EntriesOfAKind(ListKind.NO_VERDICT, result.no_verdict, totals.no_verdict),
        _EntriesOfAKind(ListKind.UNSTABLE, result.unstable, totals.unstable),
        _EntriesOfAKind(ListKind.ABSTAINED, result.abstained, totals.abstained),
    ]


def tally(title: str, *, total: int, in_dev: int, most: int) -> str:
    """How many items a list has, and where those are that it does not show."""
    text = f"{title}: {total:,}"
    if total > in_dev:
        text += f", of which {total - in_dev:,} in the holdout"
    text += "."
    if in_dev > most:
        text += (
            f" The first {most:,} are here."
            f" The JSON report lists the other {in_dev - most:,}."
        )
    return text


def name_of(entry: Entry) -> str:
    """An item's id, or its row if it has no id of its own to be found by."""
    return entry.place or entry.id


def answer_of(entry: Entry) -> str:
    """The text by which a reader knows the item: its answers, or else its first."""
    texts = entry.text or {}
    answers = [texts[field] for field in ANSWER_FIELDS if field in texts]
    if not answers and CONVERSATION in texts:
        return from_last_reply(texts[CONVERSATION])
    return " | ".join(answers) or next(iter(texts.values()), "")


def label_text(label: str | None) -> str:
    return label or "none"


def _bucket_text(entry: Entry) -> str:
    """The bucket, hedged if the data only suggests it and its name does not say so."""
    if entry.bucket is None:
        return ""
    is_a_guess = entry.bucket_by is BucketSource.DATA
    if is_a_guess and entry.bucket is not Bucket.LABEL_MAY_BE_WRONG:
        return f"likely {entry.bucket}"
    return entry.bucket


def _passage(name: str, text: str, *, longest: int) -> Passage:
    if len(text) <= longest:
        return Passage(name, text, rest="")
    characters = count(len(text) - longest, "character")
    if name == CONVERSATION:  # its last reply matters most
        rest = f"The JSON report has the {characters} before this."
        return Passage(name, f"... {text[-longest:]}", rest=rest)
    rest = f"The JSON report has the other {characters}."
    return Passage(name, text[:longest], rest=rest)


def _item_text(entry: Entry, longest: int) -> ItemText:
    texts = []
    for field, text in (entry.text or {}).items():
        texts.append((field.replace("_", " "), text))
    if len(set(entry.trials)) > 1:
        texts.append(("trials", ", ".join(map(label_text, entry.trials))))
    if entry.reason:
        name = "judge's reason" if entry.judge else "why"
        texts.append((name, entry.reason))
    if entry.note:
        texts.append(("note", entry.note))
    return ItemText(
        name=name_of(entry),
        human_label=entry.human,
        judge_label=label_text(entry.judge),
        bucket=_bucket_text(entry),
        passages=[_passage(name, text, longest=longest) for name, text in texts],
    )


def brief_lists(result: Result) -> list[BriefList]:
    """A short list for each kind of item that this judge has any of."""
    lists = []
    for of_a_kind in _lists_in(result):
        if not of_a_kind.total:
            continue
        entries = of_a_kind.entries[:MOST_LISTED_IN_BRIEF]
        items = [_item_text(entry, _LONGEST_TEXT_IN_BRIEF) for entry in entries]
        counted = of_a_kind.tally(MOST_LISTED_IN_BRIEF)
        lists.append(BriefList(of_a_kind.kind, counted, items))
    return lists


def long_list(results: Sequence[Result], room: int) -> LongList:
    """One list for all these judges, of about `room` items at most."""
    most = _most_of_a_kind(results, room)
    tallies = {}
    items = []
    for result in results:
        tallies[result.judge] = _tallies_of(result, most)
        items += _listed_items(result, most)

    kinds = set()
    for item in items:
        kinds.update(item.kinds)
    return LongList(
        tallies=tallies,
        items=items,
        judges=list(tallies),
        kinds=[kind for kind in ListKind if kind in kinds],
        buckets=sorted({item.bucket for item in items if item.bucket}),
    )


def _most_of_a_kind(results: Sequence[Result], room: int) -> int:
    """Where to cut each list: short ones stay whole, and long ones share the rest."""
    sizes = []
    for result in results:
        sizes += [len(of_a_kind.entries) for of_a_kind in _lists_in(result)]
    lists_left = len(sizes)
    for size in sorted(sizes):
        fair_share = room // lists_left
        if size > fair_share:
            return max(fair_share, _FEWEST_OF_A_KIND)
        room -= size
        lists_left -= 1
    return max(sizes)


def _tallies_of(result: Result, most: int) -> str:
    tallies = []
    for of_a_kind in _lists_in(result):
        if of_a_kind.total or of_a_kind.kind is ListKind.DISAGREEMENTS:
            tallies.append(of_a_kind.tally(most))
    return " ".join(tallies)


def _listed_items(result: Result, most: int) -> list[ListedItem]:
    items: dict[str, ListedItem] = {}
    for of_a_kind in _lists_in(result):
        for entry in of_a_kind.entries[:most]:
            if entry.id not in items:
                items[entry.id] = ListedItem(
                    text=_item_text(entry, LONGEST_TEXT),
                    preview=excerpt(answer_of(entry) or entry.reason, _PREVIEW_LENGTH),
                    judge=result.judge,
                    kinds=[],
                    bucket=entry.bucket,
                )
            items[entry.id].kinds.append(of_a_kind.kind)
    return list(items.values())
