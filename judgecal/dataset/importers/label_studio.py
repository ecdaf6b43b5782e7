"""Reads Label Studio's tasks: people give annotations, and the judge predictions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from judgecal.core.text import count
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_checks import JudgeNames, UsedIds
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportFile, Record
from judgecal.dataset.importers.export_values import hash_of, read_time
from judgecal.dataset.importers.free_text import notes_as_reasons
from judgecal.dataset.importers.label_studio_controls import control_value, typed_text
from judgecal.dataset.importers.label_studio_sheet import is_sheet, read_sheet
from judgecal.dataset.importers.skip_reasons import NO_SINGLE_VALUE

_PAGES = ("tasks", "results")


class LabelStudioResult(Struct):
    """What one control of the form holds. A relation between regions has no name."""

    from_name: str | None = None
    value: Any = None
    origin: str | None = None
    item_index: int | None = None  # which image or page of several it is about


class LabelStudioPrediction(Struct):
    id: int | str | None = None
    result: list[LabelStudioResult] | None = None
    model_version: str | int | float | None = None
    created_at: str | float | None = None


class LabelStudioUser(Struct):
    id: int | str | None = None
    email: str | None = None


class LabelStudioAnnotation(Struct):
    result: list[LabelStudioResult] | None = None
    completed_by: LabelStudioUser | int | str | None = None
    was_cancelled: bool | None = None
    skipped: bool | None = None  # as old releases call it
    created_at: str | float | None = None
    updated_at: str | float | None = None
    prediction: LabelStudioPrediction | int | None = None
    parent_prediction: int | None = None


class LabelStudioTask(Struct):
    data: Record
    id: int | str | None = None
    annotations: list[LabelStudioAnnotation] | None = None
    completions: list[LabelStudioAnnotation] | None = None  # as old releases call them
    predictions: list[LabelStudioPrediction | int] | None = None


def _recognises(file: ExportFile) -> bool:
    first = file.first_record(*_PAGES)
    if is_sheet(first):
        return True
    if not isinstance(first.get("data"), dict):
        return False
    lists = [first.get(key) for key in ("annotations", "completions", "predictions")]
    return any(map(_could_hold_results, lists))


def _could_hold_results(entries: Any) -> bool:
    if not isinstance(entries, list):
        return False
    if entries and isinstance(entries[0], dict):
        return "result" in entries[0]
    return not entries or isinstance(entries[0], int)


def _read(files: Sequence[ExportFile]) -> Export:
    draft = ExportDraft()
    ids = UsedIds()
    judges = JudgeNames()
    without_verdict = 0
    submitted = 0
    prefilled = 0
    for file in files:
        if is_sheet(file.first_record()):
            read_sheet(file, draft, ids)
            continue
        for entry in file.entries(*_PAGES):
            task = entry.read_as(LabelStudioTask)
            item = ExportedItem(id=_id(task), place=entry.place, fields=task.data)
            ids.check(item)
            draft.add_item(item)
            predictions = _predictions(task)
            annotations = _submitted(task)
            _add_verdicts(draft, predictions, item, judges)
            _add_labels(draft, annotations, item)
            without_verdict += bool(task.predictions) and not predictions
            submitted += len(annotations)
            prefilled += sum(map(_began_as_prediction, annotations))
    if without_verdict:
        draft.warn(
            f"For {count(without_verdict, 'task')}, this export has only the id of the"
            " prediction, and so no verdict. An export snapshot holds them in full."
        )
    if prefilled:
        draft.warn(
            f"{count(prefilled, 'annotation')} began as a copy of the prediction, which"
            " makes people agree with the judge more. Turn off prelabelling in the"
            " project's settings."
        )
    export = judges.with_warnings(draft.finish())
    return export._replace(labels_saw_verdicts=0 < prefilled == submitted)


def _annotations(task: LabelStudioTask) -> list[LabelStudioAnnotation]:
    return task.annotations or task.completions or []


def _submitted(task: LabelStudioTask) -> list[LabelStudioAnnotation]:
    submitted = []
    for annotation in _annotations(task):
        if not annotation.was_cancelled and not annotation.skipped:
            submitted.append(annotation)
    return submitted


def _began_as_prediction(annotation: LabelStudioAnnotation) -> bool:
    origins = {result.origin for result in annotation.result or ()}
    is_copy = bool(origins & {"prediction", "prediction-changed"})
    return is_copy or annotation.parent_prediction is not None


def _predictions(task: LabelStudioTask) -> list[LabelStudioPrediction]:
    """The usual export lists only ids, but has a copy inside each annotation."""
    copies = [annotation.prediction for annotation in _annotations(task)]
    by_id: dict[object, LabelStudioPrediction] = {}
    for number, prediction in enumerate([*copies, *(task.predictions or ())]):
        if isinstance(prediction, LabelStudioPrediction) and prediction.result:
            by_id[prediction.id or f"number {number}"] = prediction
    return list(by_id.values())


def _add_verdicts(
    draft: ExportDraft,
    predictions: list[LabelStudioPrediction],
    item: ExportedItem,
    judges: JudgeNames,
) -> None:
    for prediction in predictions:
        at = read_time(prediction.created_at, item.place)
        blank = ExportedRating(item.id, "", RaterKind.JUDGE, None, item.place, at=at)
        for verdict in _ratings(prediction.result or [], blank, draft):
            judges.add(verdict.metric, str(prediction.model_version or ""))
            draft.add_rating(verdict)


def _add_labels(
    draft: ExportDraft, annotations: list[LabelStudioAnnotation], item: ExportedItem
) -> None:
    for number, annotation in enumerate(annotations, start=1):
        blank = ExportedRating(
            item=item.id,
            metric="",
            kind=RaterKind.PERSON,
            value=None,
            place=item.place,
            rater=_rater(annotation) or f"person {number}",
            at=read_time(annotation.updated_at or annotation.created_at, item.place),
        )
        for label in _ratings(annotation.result or [], blank, draft):
            draft.add_rating(label)


def _id(task: LabelStudioTask) -> str:
    if task.id is None:  # a file made for importing
        return hash_of(task.data)
    return str(task.id)


def _rater(annotation: LabelStudioAnnotation) -> str:
    user = annotation.completed_by
    if isinstance(user, LabelStudioUser):
        return str(user.email or user.id or "")
    return str(user or "")


def _ratings(
    results: Sequence[LabelStudioResult], blank: ExportedRating, draft: ExportDraft
) -> list[ExportedRating]:
    """One rater's ratings: `blank`, filled in with each control's name and value."""
    uses = Counter(result.from_name for result in results)
    ratings = []
    notes = set()
    for result in results:
        name = result.from_name
        if not name:
            continue
        text = typed_text(result.value)
        value = control_value(result.value)
        if text is not None:
            if blank.kind is RaterKind.JUDGE or result.origin != "prediction":
                notes.add(name)
                ratings.append(blank._replace(metric=name, value=text or None))
        elif value is None or uses[name] > 1 or result.item_index is not None:
            draft.skip_rating(name, NO_SINGLE_VALUE)
        else:
            ratings.append(blank._replace(metric=name, value=value))
    return notes_as_reasons(ratings, notes)


IMPORTER = Importer(
    name="labelstudio", title="Label Studio", recognises=_recognises, read=_read
)
