"""The items that reports list for reading: as many as a report can bear, with the rest counted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judgecal.analysis.results import Entry, Humans, Result
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.core.text import count, excerpt
from judgecal.report import advice, tables
from judgecal.report.figures import name_of

MOST_LISTED = 300
LONGEST_TEXT = 4000
_FEWEST_OF_A_KIND = 30
KINDS = {
    "disagreements": "Disagreements",
    "no_verdict": "No verdict",
    "unstable": "Unstable",
    "abstained": "Left to people",
}


class Passage(NamedTuple):
    name: str
    text: str
    rest: str  # says how much was cut off, if any


class Listed(NamedTuple):
    """One item under one judge, who is known by position. It is listed once, whatever its kinds."""

    entry: Entry
    judge: int
    kinds: list[str]
    bucket: str
    preview: str
    passages: list[Passage]


class Reading(NamedTuple):
    judges: list[str]
    tallies: list[list[str]]  # for each judge
    listed: list[Listed]
    kinds: dict[str, str]
    buckets: list[str]


def passages(entry: Entry, longest: int = LONGEST_TEXT) -> Iterator[Passage]:
    named = [(name_of(name), text) for name, text in (entry.text or {}).items()]
    remarks = {
        "trials": tables.trials(entry) if len(set(entry.trials)) > 1 else "",
        "judge's reason" if entry.judge else "why": entry.reason,
        "note": entry.note or "",
    }
    for name, text in (*named, *(pair for pair in remarks.items() if pair[1])):
        over = len(text) - longest
        rest = (
            f"The JSON report has the other {count(over, 'character')}."
            if over > 0
            else ""
        )
        yield Passage(name, text[:longest], rest)


def name(entry: Entry) -> str:
    """An item that is known only by its text is easier to find by its row."""
    return entry.place or entry.id


def answer(entry: Entry) -> str:
    """The text by which a reader knows the item."""
    text = entry.text or {}
    return " | ".join(text[name] for name in ANSWER_FIELDS if name in text) or next(
        iter(text.values()), ""
    )


def bucket(entry: Entry) -> str:
    guessed = entry.bucket_by == "data" and entry.bucket != "label may be wrong"
    return "likely " * guessed + (entry.bucket or "")


def _listed(entry: Entry, judge: int) -> Listed:
    preview = excerpt(answer(entry) or entry.reason, 160)
    return Listed(entry, judge, [], bucket(entry), preview, list(passages(entry)))


def _most_of_a_kind(sizes: Sequence[int], room: int) -> int:
    """Short lists are shown whole, and the long ones share the room that is left."""
    for at, size in enumerate(sorted(sizes)):
        if size > (fair := room // (len(sizes) - at)):
            return max(fair, _FEWEST_OF_A_KIND)
        room -= size
    return max(sizes)


def tally(title: str, total: int, outside_holdout: int, most: int) -> str:
    held = (
        f", of which {total - outside_holdout:,} in the holdout"
        if total > outside_holdout
        else ""
    )
    rest = (
        f" The JSON report lists the other {outside_holdout - most:,}."
        if outside_holdout > most
        else ""
    )
    return (
        f"{title}:"
        f" {total:,}{held}.{f' The first {most:,} are here.' if rest else ''}{rest}"
    )


def candidate_first(section: advice.Section) -> list[Result]:
    return sorted(section.results, key=lambda result: result is not section.candidate)


def to_read(section: advice.Section, room: int) -> Reading:
    results = candidate_first(section)
    most = _most_of_a_kind(
        [len(getattr(result, kind)) for result in results for kind in KINDS], room
    )
    listed: dict[tuple[int, str], Listed] = {}
    tallies: list[list[str]] = []
    for at, result in enumerate(results):
        tallies.append([])
        for kind, title in KINDS.items():
            entries, total = getattr(result, kind), getattr(result.counts, kind)
            if total or kind == "disagreements":
                tallies[at].append(tally(title, total, len(entries), most))
            for entry in entries[:most]:
                listed.setdefault((at, entry.id), _listed(entry, at)).kinds.append(kind)
    kinds = {kind for item in listed.values() for kind in item.kinds}
    return Reading(
        [result.judge for result in results],
        tallies,
        list(listed.values()),
        {kind: title for kind, title in KINDS.items() if kind in kinds},
        sorted({item.entry.bucket for item in listed.values() if item.entry.bucket}),
    )


def disputed(humans: Humans, most: int = MOST_LISTED) -> str:
    return tally("Disputed items", humans.disputed_count, len(humans.disputed), most)
