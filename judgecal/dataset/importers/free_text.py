"""Tells notes from labels where a tool stores both as text, and makes them reasons."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from judgecal.core.labels import PASS_FAIL
from judgecal.core.text import field_name, listing
from judgecal.dataset.importers.export import Export, ExportedRating, RaterKind
from judgecal.dataset.importers.export_checks import quoted
from judgecal.dataset.texts import is_prose

_NOTE_WORDS = frozenset(
    {
        "comment",
        "correction",
        "critique",
        "explanation",
        "justification",
        "note",
        "rationale",
        "reason",
        "reasoning",
        "remark",
        "why",
    }
)
_SENTENCE_ENDS = (".", "!", "?", "\N{IDEOGRAPHIC FULL STOP}")
_USES_OF_A_LABEL = 2  # on average, at least
_ANY_METRIC = ""


def is_named_as_note(name: str) -> bool:
    """Whether the name is like `notes`, `judge_reason` or `why_correct`."""
    words = field_name(name).split("_")
    return words[0] == "why" or _is_note_word(words[-1])


def _is_note_word(word: str) -> bool:
    return word.removesuffix("s") in _NOTE_WORDS


def is_free_text(name: str, values: Sequence[object]) -> bool:
    """Whether the values under one name were typed, and not picked from a list."""
    texts = [value for value in values if isinstance(value, str)]
    distinct = set(texts)
    if not texts or len(texts) < len(values) or all(map(PASS_FAIL.read, distinct)):
        return False
    prose = list(filter(is_prose, distinct))
    hardly_repeat = len(texts) < _USES_OF_A_LABEL * len(distinct)
    if is_named_as_note(name):  # but `reasoning` may be rated good or bad
        return bool(prose) or hardly_repeat or len(distinct) == 1
    if not hardly_repeat:
        prose = [text for text in prose if text.rstrip().endswith(_SENTENCE_ENDS)]
    return 2 * len(prose) >= len(distinct)


def with_free_text_as_reasons(export: Export) -> Export:
    values = defaultdict(list)
    for rating in export.ratings:
        if rating.value is not None:
            values[rating.metric].append(rating.value)
    notes = [metric for metric in values if is_free_text(metric, values[metric])]
    warnings = list(export.warnings)
    if unexpected := [metric for metric in notes if not is_named_as_note(metric)]:
        warnings.append(
            f"The texts under {listing(map(quoted, unexpected))} are read as notes, not"
            " as labels, since they are sentences. If they are labels, shorten them."
        )
    ratings = notes_as_reasons(export.ratings, set(notes))
    return export._replace(ratings=ratings, warnings=warnings)


def notes_as_reasons(
    ratings: Sequence[ExportedRating], note_metrics: Collection[str]
) -> list[ExportedRating]:
    """The ratings that are no notes, each with its rater's note as its reason.

    A note such as `tone_reason` goes with `tone` alone, and any other with all.
    """
    labels = [rating for rating in ratings if rating.metric not in note_metrics]
    metrics = {field_name(rating.metric) for rating in labels}
    notes: defaultdict[tuple[str, RaterKind, str, str], list[str]] = defaultdict(list)
    for note in ratings:
        if note.metric in note_metrics and note.value is not None:
            subject = _subject(note.metric, metrics)
            notes[note.item, note.kind, note.rater, subject].append(str(note.value))
    reasons = {key: "\n".join(dict.fromkeys(texts)) for key, texts in notes.items()}

    explained = []
    for label in labels:
        giver = (label.item, label.kind, label.rater)
        reason = (
            label.reason
            or reasons.get((*giver, field_name(label.metric)))
            or reasons.get((*giver, _ANY_METRIC), "")
        )
        explained.append(label._replace(reason=reason))
    return explained


def _subject(note_name: str, metrics: Collection[str]) -> str:
    words = field_name(note_name).split("_")
    subject = "_".join(word for word in words if not _is_note_word(word))
    if subject in metrics:
        return subject
    return _ANY_METRIC
