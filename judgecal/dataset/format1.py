"""Reads the history and the review file of a project that was stored in format 1.

Those files do not say which columns made a fingerprint. The columns depended on the
spec's judges, which may have changed since. So each likely choice is tried against the
stored fingerprints. The one that fits is written into the next line of the history.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.items import Item
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.core.memory import Format1Naming, Verdicts
from judgecal.core.text import fingerprint
from judgecal.dataset.texts import Fields, texts_in, tidy
from judgecal.store.history_log import Line, decoded

_MOST_ROWS_TRIED = 500
_FEWEST_WORDS_IN_PROSE = 3
_LABELS_HASH_LENGTH = 6


class Format1Item(NamedTuple):
    """A labelled item, as a line of the history has it."""

    labels_hash: str
    fingerprint: str  # of the text that the labels were given for


class _Format1Summary(Struct):
    """Whose results a record holds."""

    judge: str
    criterion: str


class _Format1Heading(Struct):
    """A record, less all but its summary."""

    summary: _Format1Summary


class _Format1Record(_Format1Heading):
    """As much of a record as says what a judge's verdicts were."""

    # By id: the fingerprint, the prompt, and each trial's position on the scale.
    trials: dict[str, tuple[str, str, str]]


def hashed_texts(fields: Fields, naming: Format1Naming) -> list[str]:
    """The texts that made a row's fingerprint; none if its id or row number did."""
    usual = texts_in(fields, naming.usual)
    question, context, *_ = usual
    answer_fields = set(ANSWER_FIELDS).intersection(naming.usual)
    has_answer = not answer_fields.isdisjoint(fields)
    if has_answer and (question or context):
        return usual
    if naming.shown:
        return usual + [tidy(fields.get(name, "")) for name in naming.shown]
    if has_answer and _was_prose(" ".join(usual)):
        return usual
    prose = _prose_in(fields, naming.others)
    if has_answer or prose or any(usual):
        return usual + prose
    return []


def _prose_in(fields: Fields, columns: Sequence[str]) -> list[str]:
    cells = [fields.get(name, "") for name in columns]
    return [tidy(cell) for cell in cells if _was_prose(cell)]


def _was_prose(text: str) -> bool:
    """Format 1's test for prose, which knew nothing of scripts without spaces."""
    return len(text.split()) >= _FEWEST_WORDS_IN_PROSE


def plain_naming(columns: tuple[str, ...]) -> Format1Naming:
    """The naming that goes by the question, context and answer alone."""
    return Format1Naming(usual=columns, shown=(), others=())


def likely_namings(
    columns: set[str], *, renamed: Collection[str], prompts: Sequence[Collection[str]]
) -> list[Format1Naming]:
    """The namings to try, starting with those for an unchanged spec and file.

    `columns` are those that hold no rating or segment. `renamed` are the names that the
    spec gives to columns. `prompts` has the unusual fields that each prompt shows.
    """
    namings = []
    for present in (columns, columns.difference(renamed)):
        usual = tuple(name for name in GRADED_FIELDS if name in present)
        others = tuple(sorted(present.difference(GRADED_FIELDS)))
        for prompt_fields in prompts:
            in_prompt = tuple(sorted(prompt_fields))
            namings.append(Format1Naming(usual=usual, shown=in_prompt, others=others))
        namings.append(Format1Naming(usual=usual, shown=(), others=others))
        # Any one column may have been added since.
        for added in others:
            older = tuple(name for name in others if name != added)
            namings.append(Format1Naming(usual=usual, shown=(), others=older))
    return list(dict.fromkeys(namings))


def best_naming(
    namings: Sequence[Format1Naming],
    rows: Sequence[Fields],
    *,
    stored: Collection[str],
    is_certain: bool,
) -> Format1Naming | None:
    """The naming that explains most of the `stored` fingerprints.

    Unless it `is_certain` that format 1 made them, it must explain at least one.
    """
    step = len(rows) // _MOST_ROWS_TRIED + 1
    sample = rows[::step]

    def count_explained(naming: Format1Naming) -> int:
        fingerprints = {fingerprint(*hashed_texts(row, naming)) for row in sample}
        return len(fingerprints.intersection(stored))

    best = max(namings, key=count_explained)
    if not is_certain and not count_explained(best):
        return None
    if all(len(hashed_texts(row, best)) == len(GRADED_FIELDS) for row in rows):
        return plain_naming(best.usual)
    return best


def labelled_items(line: Line) -> dict[str, Format1Item]:
    """The items of a line by id. Each is stored as a hash, a separator and another."""
    items = {}
    for item_id, entry in decoded(line.items, dict[str, str]).items():
        items[item_id] = Format1Item(
            labels_hash=entry[:_LABELS_HASH_LENGTH],
            fingerprint=entry[_LABELS_HASH_LENGTH + 1 :],
        )
    return items


def labels_hash(item: Item) -> str:
    """The hash that format 1 would store for an item's labels and corrections."""
    reviews = item.reviews or {}
    corrections = [review.label for review in reviews.values() if review.label]
    return fingerprint(repr((item.labels, corrections)), length=_LABELS_HASH_LENGTH)


def criteria_in(lines: Sequence[Line]) -> set[str]:
    """The names of the criteria that have results in lines of format 1."""
    names = set()
    for line in lines:
        if line.format == 1:
            for record in decoded(line.records, list[_Format1Heading]):
                names.add(record.summary.criterion)
    return names


def verdicts_in(
    line: Line,
    *,
    columns: Mapping[tuple[str, str], Sequence[str]],
    scales: Mapping[str, Sequence[str]],
) -> Verdicts:
    """The verdicts that stood in each column when the line was written.

    `columns` has the column of each trial, by judge and criterion. `scales` has the
    labels of each criterion.
    """
    verdicts: Verdicts = {}
    for record in decoded(line.records, list[_Format1Record]):
        summary = record.summary
        trial_columns = columns.get((summary.judge, summary.criterion), ())
        scale = scales.get(summary.criterion, ())
        labels = {str(position): label for position, label in enumerate(scale)}
        for item_fingerprint, _prompt, trials in record.trials.values():
            positions = trials.split(",")
            for column, position in zip(trial_columns, positions, strict=False):
                column_verdicts = verdicts.setdefault(column, {})
                column_verdicts[item_fingerprint] = labels.get(position, "")
    return verdicts
