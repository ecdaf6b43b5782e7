"""Reads Phoenix's annotations and spans, in two files or joined in one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, field

from judgecal.core.errors import Mistake, Place
from judgecal.core.text import count
from judgecal.dataset.importers.data_frames import rows_of_columns, without_blanks
from judgecal.dataset.importers.export import (
    Export,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import rating_value, read_as, read_time
from judgecal.dataset.importers.free_text import with_free_text_as_reasons
from judgecal.dataset.importers.phoenix_span import (
    PhoenixSpan,
    read_span,
    retrieved_chunks,
    span_item,
)
from judgecal.dataset.importers.skip_reasons import (
    BY_CODE,
    NOT_OF_THE_ANSWER,
    UNKNOWN_RATER,
)

_KINDS = {"HUMAN": RaterKind.PERSON, "LLM": RaterKind.JUDGE}
_NO_VERDICT = "NOT_PARSABLE"
_NOTE = "note"  # Phoenix keeps this name for comments

_NO_SPANS = (
    "Phoenix's annotations hold no questions or answers. Export the spans too, and name"
    " both files."
)
_NO_ANNOTATIONS = (
    "Phoenix's spans hold no labels or verdicts. For those, export the annotations too,"
    " and name both files."
)


class PhoenixResult(Struct):
    label: str | bool | int | float | None = None
    score: float | None = None
    explanation: str | None = None


class PhoenixAnnotation(Struct):
    name: str
    annotator_kind: str | None = None
    result: PhoenixResult = field(default_factory=PhoenixResult)
    span_id: str | int | None = None
    trace_id: str | int | None = None
    session_id: str | int | None = None
    document_position: int | None = None
    user_id: str | int | None = None
    identifier: str | int | None = None
    created_at: str | float | None = None
    updated_at: str | float | None = None


class PhoenixRecords(NamedTuple):
    spans: dict[str, PhoenixSpan]  # by id
    annotations: list[tuple[PhoenixAnnotation, Place]]


def _recognises(file: ExportFile) -> bool:
    match file.first_record("data", "spans"):
        case {"annotator_kind": _} as first:
            return not {"result", "result.label", "result.score"}.isdisjoint(first)
        case {"context": {"span_id": _}, "span_kind": _}:
            return True
        case {"context.trace_id": _, "span_kind": _} | {
            "context.span_id": _,
            "span_kind": _,
        }:
            return True
    return False


def _read(files: Sequence[ExportFile]) -> Export:
    records = _records(files)
    draft = ExportDraft()
    ratings = _ratings(draft, records)
    _add_items(draft, records.spans, rated={rating.item for rating in ratings})
    for rating in ratings:
        draft.add_rating(rating)
    _warn_of_replaced(draft, records)
    if not records.spans:
        draft.add_items_without_text(_NO_SPANS)
    elif not records.annotations:
        draft.warn(_NO_ANNOTATIONS)
    return with_free_text_as_reasons(draft.finish())


def _warn_of_replaced(draft: ExportDraft, records: PhoenixRecords) -> None:
    """Identifiers may tell apart judges, or people who share an API key."""
    identifiers = defaultdict(set)
    for one, _ in records.annotations:
        if one.annotator_kind in _KINDS and one.name != _NOTE and one.span_id:
            key = (one.span_id, one.name, one.annotator_kind, _rater(one))
            identifiers[key].add(one.identifier)
    if replaced := sum(len(names) - 1 for names in identifiers.values()):
        draft.warn(
            f"Left out {count(replaced, 'annotation')} for a newer one of the same name"
            " and user, but with another identifier. If those are other judges, give"
            " each its own annotation name; if other people, their own account."
        )


def _rater(annotation: PhoenixAnnotation) -> str:
    if annotation.annotator_kind != "HUMAN":
        return ""
    return str(annotation.user_id or annotation.identifier or "")


def _entries(files: Sequence[ExportFile]) -> Iterator[ExportEntry]:
    for file in files:
        first = file.first_record("data", "spans")
        if isinstance(first.get("annotator_kind") or first.get("span_kind"), dict):
            yield from rows_of_columns(file, first)
            continue
        for entry in file.entries("data"):
            yield from _parts_of_trace(entry)


def _parts_of_trace(entry: ExportEntry) -> list[ExportEntry]:
    """The command line puts spans inside their trace. Any other entry is as it is."""
    if not isinstance(entry.record, dict) or "spans" not in entry.record:
        return [entry]
    parts = _held(entry.record, ("spans", "annotations", "notes"), entry.place)
    return [ExportEntry(part, entry.place) for part in parts]


def _held(record: Record, keys: Sequence[str], place: Place) -> list[Record]:
    held = []
    for key in keys:
        held += read_as(record.get(key) or [], list[Record], place)
    return held


def _records(files: Sequence[ExportFile]) -> PhoenixRecords:
    records = PhoenixRecords(spans={}, annotations=[])
    for entry in _entries(files):
        place = entry.place
        record = without_blanks(entry.read_as(Record))
        is_annotation = "annotator_kind" in record or "annotation_name" in record
        if is_annotation and "span_kind" not in record:
            records.annotations.append((_annotation(record, place), place))
            continue
        span = read_span(record, place)
        records.spans[span.id] = span
        held = _held(record, ("annotations", "notes"), place)
        if is_annotation:  # the two tables were joined
            held.append(record)
        for inner in held:
            annotation = _annotation({"span_id": span.id} | inner, place)
            records.annotations.append((annotation, place))
    return records


def _annotation(record: Record, place: Place) -> PhoenixAnnotation:
    """A table has `annotation_name` for `name`, and the result in three columns."""
    record = without_blanks(record)
    if "annotation_name" in record:
        record["name"] = record["annotation_name"]
    if "result" not in record:
        keys = PhoenixResult.__struct_fields__
        record["result"] = {key: record.get(f"result.{key}") for key in keys}
    annotation = read_as(record, PhoenixAnnotation, place)
    if not (annotation.span_id or annotation.trace_id or annotation.session_id):
        raise Mistake.at(
            place,
            "this annotation does not say which span it is about. Export it with its"
            " `span_id`: call `reset_index()` before `to_json()`.",
        )
    return annotation


def _ratings(draft: ExportDraft, records: PhoenixRecords) -> list[ExportedRating]:
    annotations = [annotation for annotation, _ in records.annotations]
    roots = {span.trace: span.id for span in records.spans.values() if not span.parent}
    labels = _labels_for_scores(annotations)
    metrics_of_roots = _metrics_of_roots(annotations, roots)

    ratings = []
    # Phoenix lists the newest first, and its times are only to the second.
    for annotation, place in reversed(records.annotations):
        metric = annotation.name
        span = _span_of(annotation, roots)
        is_step = span in records.spans and records.spans[span].parent
        if annotation.annotator_kind == "CODE":
            draft.skip_rating(metric, BY_CODE)
        elif annotation.annotator_kind not in _KINDS:
            draft.skip_rating(metric, UNKNOWN_RATER)
        elif not span or (is_step and metric in metrics_of_roots):
            draft.skip_rating(metric, NOT_OF_THE_ANSWER)
        else:
            ratings.append(_rating(annotation, span, labels, place))
    return ratings


def _metrics_of_roots(
    annotations: Sequence[PhoenixAnnotation], roots: Mapping[str, str]
) -> set[str]:
    """The metrics of whole answers. A step that is rated on one is no second answer."""
    ids = set(roots.values())
    return {one.name for one in annotations if _span_of(one, roots) in ids}


def _span_of(annotation: PhoenixAnnotation, roots: Mapping[str, str]) -> str:
    """The span that was rated, or nothing if a document or a session was."""
    if annotation.document_position is not None:
        return ""
    trace = str(annotation.trace_id or "")
    return str(annotation.span_id or roots.get(trace, trace))


def _labels_for_scores(
    annotations: Sequence[PhoenixAnnotation],
) -> dict[tuple[str, float], Any]:
    """By metric and score, the label that a score without one stands for.

    A score of 1 may mean good or bad, which the annotations that have both show.
    """
    labels = defaultdict(set)
    bare_scores = set()
    for annotation in annotations:
        result = annotation.result
        if result.score is None or result.label == _NO_VERDICT:
            continue
        if rating_value(result.label) is None:
            bare_scores.add((annotation.name, result.score))
        else:
            labels[annotation.name, result.score].add(result.label)
    unclear = {
        metric for metric, score in bare_scores if len(labels[metric, score]) != 1
    }
    return {key: labels[key].pop() for key in bare_scores if key[0] not in unclear}


def _rating(
    annotation: PhoenixAnnotation,
    span: str,
    labels: Mapping[tuple[str, float], Any],
    place: Place,
) -> ExportedRating:
    result = annotation.result
    value = rating_value(result.label)
    if value is None and result.score is not None:
        value = labels.get((annotation.name, result.score), rating_value(result.score))
    if value == _NO_VERDICT:
        value = None
    if annotation.name == _NOTE:
        value = result.explanation

    return ExportedRating(
        item=span,
        metric=annotation.name,
        kind=_KINDS[annotation.annotator_kind or ""],
        value=value,
        place=place,
        rater=_rater(annotation),
        reason=result.explanation or "",
        at=read_time(annotation.updated_at or annotation.created_at, place),
    )


def _add_items(
    draft: ExportDraft, spans: Mapping[str, PhoenixSpan], rated: set[str]
) -> None:
    chunks: defaultdict[str, list[Any]] = defaultdict(list)
    for span in spans.values():
        chunks[span.trace] += retrieved_chunks(span)
    for span in _answers(spans, rated):
        retrieved = []
        if not span.parent:  # a step has what it was given in its input
            retrieved = chunks.pop(span.trace, [])
        item = span_item(span, retrieved)
        if item.output is None:
            draft.leave_out(span.id)
        else:
            draft.add_item(item)


def _answers(spans: Mapping[str, PhoenixSpan], rated: set[str]) -> list[PhoenixSpan]:
    """Each span that is rated, and the top of each trace in which none is."""
    has_roots = not all(span.parent for span in spans.values())
    rated_traces = {spans[id].trace for id in rated if id in spans}
    answers = []
    for span in spans.values():
        is_top = not span.parent or not (has_roots or span.parent in spans)
        if span.id in rated or (is_top and span.trace not in rated_traces):
            answers.append(span)
    return answers


IMPORTER = Importer(name="phoenix", title="Phoenix", recognises=_recognises, read=_read)
