"""Migration from format 1, whose history and review files do not say which columns made a fingerprint.

They depended on the spec's judges, which may have changed since. So each likely choice is tried against
the stored fingerprints. The one that fits is written into the next line of the history.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from judgecal.core.items import GRADED_FIELDS, Item
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.core.memory import Format1Naming
from judgecal.core.text import fingerprint
from judgecal.dataset.texts import Fields, texts_in, tidy
from judgecal.store.history_log import Line, decoded

_TRIED_ROWS = 500


class _Summary(Struct):
    judge: str
    criterion: str


class Format1Record(Struct):
    """As much of a record as says what a judge's verdicts were."""

    summary: _Summary
    trials: dict[
        str, tuple[str, str, str]
    ]  # by id: fingerprint, prompt, places on the scale


def graded_text(fields: Fields, naming: Format1Naming) -> list[str]:
    """The texts that were hashed. There are none for an item that was known by its id or row."""
    usual = texts_in(fields, naming.usual)
    has_answer = any(name in fields and name in naming.usual for name in ANSWER_FIELDS)
    if has_answer and any(usual[:2]):
        return usual
    if naming.shown:
        return usual + [tidy(fields.get(name, "")) for name in naming.shown]
    if has_answer and len(" ".join(usual).split()) > 2:
        return usual
    cells = (fields.get(name, "") for name in naming.others)
    prose = [tidy(cell) for cell in cells if len(cell.split()) > 2]
    return usual + prose if has_answer or prose or any(usual) else []


def plain_naming(columns: tuple[str, ...]) -> Format1Naming:
    """By the question, context and answer alone."""
    return Format1Naming(columns, (), ())


def _choices(
    names: Collection[str], renamed: Collection[str], prompts: Sequence[Collection[str]]
) -> Iterator[Format1Naming]:
    """The likeliest first: the spec and its file are as they were."""
    for present in ({*names}, {*names} - {*renamed}):
        usual = tuple(name for name in GRADED_FIELDS if name in present)
        others = tuple(sorted(present - {*GRADED_FIELDS}))
        for shown in (*prompts, ()):
            yield Format1Naming(usual, tuple(sorted(shown)), others)
        for added in others:
            yield Format1Naming(
                usual, (), tuple(name for name in others if name != added)
            )


def find_naming(
    rows: Sequence[Fields],
    stored: Collection[str],
    *,
    names: Collection[str],
    renamed: Collection[str],
    prompts: Sequence[Collection[str]],
    is_certain: bool,
) -> Format1Naming | None:
    """`names` are the columns that hold no rating or segment; `prompts`, what each prompt shows besides.

    Unless it `is_certain` that format 1 made the stored fingerprints, a choice must explain some of them.
    """
    tried = rows[:: len(rows) // _TRIED_ROWS + 1]

    def hits(naming: Format1Naming) -> int:
        return len(
            {
                fingerprint(*graded_text(fields, naming)) for fields in tried
            }.intersection(stored)
        )

    best = max(dict.fromkeys(_choices(names, renamed, prompts)), key=hits)
    if not hits(best) and not is_certain:
        return None
    if all(len(graded_text(fields, best)) == len(GRADED_FIELDS) for fields in rows):
        return plain_naming(best.usual)
    return best


def labelled_items(line: Line) -> dict[str, tuple[str, str]]:
    """By id: a hash of the item's labels, and the fingerprint of the text that they were given for."""
    return {
        name: (entry[:6], entry[7:])
        for name, entry in decoded(line.items, dict[str, str]).items()
    }


def labels_hash(item: Item) -> str:
    corrections = [
        review.label for review in (item.reviews or {}).values() if review.label
    ]
    return fingerprint(repr((item.labels, corrections)), length=6)


def criteria_in(lines: Sequence[Line]) -> set[str]:
    class Summarised(Struct):
        summary: _Summary

    old = (line for line in lines if line.format == 1)
    return {
        record.summary.criterion
        for line in old
        for record in decoded(line.records, list[Summarised])
    }


def verdicts_in(
    line: Line,
    columns: Mapping[tuple[str, str], Sequence[str]],
    scales: Mapping[str, Sequence[str]],
) -> dict[str, dict[str, str]]:
    """By column and fingerprint, the label. `columns` are those of each judge and criterion."""
    verdicts: dict[str, dict[str, str]] = {}
    for record in decoded(line.records, list[Format1Record]):
        names = columns.get((record.summary.judge, record.summary.criterion), ())
        labels = {
            str(at): label
            for at, label in enumerate(scales.get(record.summary.criterion, ()))
        }
        for text, _, trials in record.trials.values():
            for name, place in zip(names, trials.split(","), strict=False):
                verdicts.setdefault(name, {})[text] = labels.get(place, "")
    return verdicts
