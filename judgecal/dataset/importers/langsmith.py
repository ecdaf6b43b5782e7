"""LangSmith's feedback and runs, as its client or its API gives them.

A run's `feedback_stats` averages people with the judge, so only feedback is read.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile
from judgecal.dataset.importers.export_values import rating_value, read_time
from judgecal.dataset.importers.skip_reasons import NO_SINGLE_VALUE
from judgecal.dataset.importers.traced_call import read_call

_ENVELOPES = ("runs", "feedback", "data", "items")
_JSON_COLUMNS = (
    "inputs",
    "outputs",
    "error",
    "tags",
    "feedback_source",
    "correction",
    "extra",
    "child_runs",
    "parent_run_ids",
)
_EXPERIMENT_COLUMNS = {"id", "inputs", "reference_outputs", "outputs", "latency"}
_JUDGES = ("model", "auto_eval", "evaluator")
_CORRECTOR = "correction"  # LangSmith does not say who made one

_FROM_THE_API = (
    "They came through LangSmith's API, which does not say whether a customer, a"
    " reviewer or a program gave them."
)
_NOT_OF_AN_ANSWER = "They are about a whole experiment, or rank one against another."
_CORRECTIONS = (
    "Corrections of the judge's scores are read as labels. They exist only where"
    " someone disagreed, so label the other answers too, or the judge will look worse"
    " than it is."
)
_EXPERIMENT_TABLE = (
    "this is LangSmith's table of an experiment, whose score columns do not tell people"
    " from the judge. Export its runs and its feedback as two files, with the client's"
    " `list_runs` and `list_feedback`."
)
_NO_RUNS = (
    "LangSmith's feedback holds no questions or answers. Export the runs too, and name"
    " both files."
)
_NO_FEEDBACK = (
    "The `feedback_stats` of LangSmith's runs average people with the judge, so they"
    " are not read. For labels and verdicts, export the feedback too, and name both"
    " files."
)


class LangsmithSource(Struct):
    type: str | None = None
    user_id: str | None = None
    user_name: str | None = None


class LangsmithFeedback(Struct):
    key: str
    run_id: str | None = None
    score: bool | float | None = None
    value: Any = None
    comment: str | None = None
    correction: Any = None
    feedback_source: LangsmithSource | None = None
    comparative_experiment_id: str | None = None
    extra: dict[str, Any] | None = None
    created_at: str | float | None = None
    modified_at: str | float | None = None


class LangsmithRun(Struct):
    id: str
    name: str | None = None
    inputs: Any = None
    outputs: Any = None
    error: Any = None
    tags: Any = None
    parent_run_id: str | None = None
    parent_run_ids: list[str] | None = None
    reference_example_id: str | None = None
    trace_id: str | None = None


def _recognises(file: ExportFile) -> bool:
    match file.first_record(*_ENVELOPES):
        case {"key": _, "feedback_source": _}:
            return True
        case {"id": _, "run_type": _, "inputs": _}:
            return True
    return _is_experiment_table(file)


def _is_experiment_table(file: ExportFile) -> bool:
    return file.is_table and file.first_record().keys() >= _EXPERIMENT_COLUMNS


def _read(files: Sequence[ExportFile]) -> Export:
    feedback: list[tuple[LangsmithFeedback, Place]] = []
    runs: list[tuple[LangsmithRun, Place]] = []
    for entry in _entries(files):
        if isinstance(entry.record, dict) and "key" in entry.record:
            feedback.append((entry.read_as(LangsmithFeedback), entry.place))
        else:
            runs.append((entry.read_as(LangsmithRun), entry.place))

    draft = ExportDraft()
    _add_runs(draft, runs, rated={one.run_id for one, _ in feedback})
    names = _names([one.feedback_source for one, _ in feedback])
    for one, place in feedback:
        _add_feedback(draft, one, names, place)
    if not runs:
        draft.add_items_without_text(_NO_RUNS)
    elif not feedback:
        draft.warn(_NO_FEEDBACK)

    export = draft.finish()
    people = {one.rater for one in export.ratings if one.kind is RaterKind.PERSON}
    return export._replace(labels_saw_verdicts=people == {_CORRECTOR})


def _entries(files: Sequence[ExportFile]) -> Iterator[ExportEntry]:
    """Each record, and the runs inside a run that was fetched with its children."""
    for file in files:
        if _is_experiment_table(file):
            raise Mistake.at(file.place, _EXPERIMENT_TABLE)
        for record, place in file.entries(*_ENVELOPES, json_columns=_JSON_COLUMNS):
            records = [record]
            while records:
                record = records.pop()
                yield ExportEntry(record, place)
                match record:
                    case {"child_runs": list(children)}:
                        records.extend(children)


def _add_runs(
    draft: ExportDraft, runs: list[tuple[LangsmithRun, Place]], rated: set[str | None]
) -> None:
    """Add each whole trace, and each step that is rated."""
    has_whole_traces = not all(_is_step(run) for run, _ in runs)
    for run, place in runs:
        if has_whole_traces and _is_step(run) and run.id not in rated:
            continue
        texts = read_call(run.inputs, run.outputs)
        if run.error or texts.output in (None, {}, []):
            draft.leave_out(run.id)
            continue
        fields = {
            "case": run.reference_example_id or run.trace_id or run.id,
            "context": texts.context,
            "run_name": run.name,
            "tags": run.tags,
        }
        draft.add_item(
            ExportedItem(
                id=run.id,
                place=place,
                input=texts.input,
                output=texts.output,
                fields=fields,
            )
        )


def _is_step(run: LangsmithRun) -> bool:
    return bool(run.parent_run_id or run.parent_run_ids)


def _names(sources: list[LangsmithSource | None]) -> dict[str, str]:
    """A name for each user's id. Two people may share a name, or lack one."""
    names: dict[str, str] = {}
    owners: dict[str, str] = {}
    for source in filter(None, sources):
        if source.user_id and source.user_name:
            owner = owners.setdefault(source.user_name, source.user_id)
            if owner == source.user_id:
                names[owner] = source.user_name
    return names


def _add_feedback(
    draft: ExportDraft, feedback: LangsmithFeedback, names: dict[str, str], place: Place
) -> None:
    source = feedback.feedback_source or LangsmithSource()
    value = feedback.value if feedback.score is None else feedback.score
    if source.type != "app" and source.type not in _JUDGES:
        draft.skip_rating(feedback.key, _FROM_THE_API)
    elif not feedback.run_id or feedback.comparative_experiment_id:
        draft.skip_rating(feedback.key, _NOT_OF_AN_ANSWER)
    elif isinstance(value, list | dict):
        draft.skip_rating(feedback.key, NO_SINGLE_VALUE)
    else:
        rating = ExportedRating(
            item=feedback.run_id,
            metric=feedback.key,
            kind=RaterKind.PERSON,
            value=rating_value(value),
            place=place,
            rater=_rater(source, names),
            reason=feedback.comment or "",
            at=read_time(feedback.modified_at or feedback.created_at, place),
        )
        if source.type in _JUDGES:
            _add_verdict(draft, feedback, rating)
        elif rating.value is not None:  # or else it is only a note
            draft.add_rating(rating)


def _rater(source: LangsmithSource, names: dict[str, str]) -> str:
    if source.user_id:
        return names.get(source.user_id, source.user_id)
    return source.user_name or ""


def _add_verdict(
    draft: ExportDraft, feedback: LangsmithFeedback, rating: ExportedRating
) -> None:
    """Add the judge's verdict, and a person's correction of it."""
    verdict = rating._replace(
        kind=RaterKind.JUDGE,
        rater="",
        at=read_time(feedback.created_at, rating.place),
    )
    if feedback.extra and feedback.extra.get("error"):
        verdict = verdict._replace(value=None)
    draft.add_rating(verdict)

    match feedback.correction:
        case {"score": int(score) | float(score)}:
            value = rating_value(score)
            draft.add_rating(rating._replace(value=value, rater=_CORRECTOR, reason=""))
            draft.warn(_CORRECTIONS)


IMPORTER = Importer(
    name="langsmith", title="LangSmith", recognises=_recognises, read=_read
)
