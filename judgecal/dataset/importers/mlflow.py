"""Reads MLflow's traces, with the assessments that people and judges gave them."""

import base64
from collections import defaultdict
from collections.abc import Sequence

from judgecal.dataset.importers.data_frames import (
    printed_structure,
    rows_of_columns,
    without_blanks,
)
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_checks import JudgeNames
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile
from judgecal.dataset.importers.export_values import (
    decoded,
    rating_value,
    read_as,
    read_time,
)
from judgecal.dataset.importers.free_text import with_free_text_as_reasons
from judgecal.dataset.importers.mlflow_trace import (
    SESSION,
    MlflowAssessment,
    MlflowSource,
    MlflowTrace,
    MlflowValue,
    trace_item,
)
from judgecal.dataset.importers.skip_reasons import (
    BY_CODE,
    NO_SINGLE_VALUE,
    NOT_OF_THE_ANSWER,
    UNKNOWN_RATER,
)

_KINDS = {
    "HUMAN": RaterKind.PERSON,
    "LLM_JUDGE": RaterKind.JUDGE,
    "AI_JUDGE": RaterKind.JUDGE,
}
_PRINTED_COLUMNS = ("trace_metadata", "tags", "spans", "assessments")

_ONLY_OVERRIDES = (
    "Every label overrides an earlier assessment. Label the other answers too, or the"
    " judge will look worse than it is."
)


def _recognises(file: ExportFile) -> bool:
    match file.first_record("traces"):
        case {"info": {"trace_id": _}} | {
            "info": {"request_id": _, "experiment_id": _}
        }:
            return True
        case {"trace_id": _, "trace_metadata": _, "state": _}:
            return True
    return False


def _read(files: Sequence[ExportFile]) -> Export:
    draft = ExportDraft()
    judges = JudgeNames()
    labels: list[MlflowAssessment] = []
    for file in files:
        for entry in _entries(file):
            trace = _trace(entry)
            item = trace_item(trace, entry.place)
            if item.output is None:
                draft.leave_out(item.id)
            else:
                draft.add_item(item)
            _add_feedback(draft, trace, item, judges)
            labels += filter(_is_by_a_person, trace.feedback)
    only_overrides = bool(labels) and all(label.overrides for label in labels)
    if only_overrides:
        draft.warn(_ONLY_OVERRIDES)
    export = judges.with_warnings(with_free_text_as_reasons(draft.finish()))
    return export._replace(labels_saw_verdicts=only_overrides)


def _is_by_a_person(assessment: MlflowAssessment) -> bool:
    return assessment.source is not None and assessment.source.source_type == "HUMAN"


def _entries(file: ExportFile) -> list[ExportEntry]:
    first = file.first_record("traces")
    if isinstance(first.get("trace_id"), dict | list):
        return rows_of_columns(file, first)
    return file.entries("traces")


def _trace(entry: ExportEntry) -> MlflowTrace:
    """A whole trace, a row of the table of `search_traces`, or the API's summary."""
    if not isinstance(entry.record, dict) or "info" in entry.record:
        return entry.read_as(MlflowTrace)
    row = without_blanks(entry.record)
    whole = decoded(row.get("trace"), entry.place)
    if isinstance(whole, dict):
        return read_as(whole, MlflowTrace, entry.place)
    for name in _PRINTED_COLUMNS:
        row[name] = printed_structure(row.get(name), entry.place)
    parts = {"info": row, "data": {"spans": row["spans"]}}
    return read_as(parts, MlflowTrace, entry.place)


def _add_feedback(
    draft: ExportDraft, trace: MlflowTrace, item: ExportedItem, judges: JudgeNames
) -> None:
    for assessment in _feedback_on_the_answer(draft, trace):
        metric = assessment.assessment_name
        source = assessment.source or MlflowSource()
        kind = _KINDS.get(source.source_type or "")
        if source.source_type == "CODE":
            draft.skip_rating(metric, BY_CODE)
        elif kind is None:
            draft.skip_rating(metric, UNKNOWN_RATER)
        elif kind is RaterKind.JUDGE:
            judges.add(metric, source.source_id)
            _add_rating(draft, assessment, item, kind, rater="")
        elif assessment.valid is not False:
            _add_rating(draft, assessment, item, kind, rater=source.source_id or "")


def _feedback_on_the_answer(
    draft: ExportDraft, trace: MlflowTrace
) -> list[MlflowAssessment]:
    """A metric that is on one step alone, such as groundedness, is the trace's."""
    feedback = trace.feedback
    root_ids = _root_ids(trace)
    steps_by_metric = defaultdict(set)
    for assessment in feedback:
        steps_by_metric[assessment.assessment_name].add(_step(assessment, root_ids))

    kept = []
    for assessment in feedback:
        metric = assessment.assessment_name
        is_of_a_step = _step(assessment, root_ids) and len(steps_by_metric[metric]) > 1
        if is_of_a_step or SESSION in (assessment.metadata or {}):
            draft.skip_rating(metric, NOT_OF_THE_ANSWER)
        else:
            kept.append(assessment)
    return kept


def _root_ids(trace: MlflowTrace) -> set[str]:
    """A span's id is in base 64 on the span, and hexadecimal on an assessment."""
    root = trace.root
    if root is None or not root.span_id:
        return set()
    try:
        return {root.span_id, base64.b64decode(root.span_id).hex()}
    except ValueError:
        return {root.span_id}


def _step(assessment: MlflowAssessment, root_ids: set[str]) -> str:
    """The span that was assessed, or nothing if the whole trace was."""
    if assessment.span_id in root_ids:
        return ""
    return assessment.span_id or ""


def _add_rating(
    draft: ExportDraft,
    assessment: MlflowAssessment,
    item: ExportedItem,
    kind: RaterKind,
    rater: str,
) -> None:
    feedback = assessment.feedback or MlflowValue()
    value = feedback.value
    reason = assessment.rationale
    if error := feedback.error or assessment.error:
        value = None
        reason = error.error_message or error.error_code
    if isinstance(value, list | dict):
        draft.skip_rating(assessment.assessment_name, NO_SINGLE_VALUE)
        return

    time = assessment.create_time
    if kind is RaterKind.PERSON:  # overriding a verdict may touch its other time
        time = assessment.last_update_time or time
    rating = ExportedRating(
        item=item.id,
        metric=assessment.assessment_name,
        kind=kind,
        value=rating_value(value),
        place=item.place,
        rater=rater,
        reason=reason or "",
        at=read_time(time, item.place),
    )
    draft.add_rating(rating)


IMPORTER = Importer(name="mlflow", title="MLflow", recognises=_recognises, read=_read)
