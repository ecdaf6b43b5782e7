"""Langfuse's scores, traces and observations, from its pages, its API or its storage.

The score columns of a trace mix people with the judge, so only score records are read.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_checks import JudgeNames
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import (
    decoded,
    rating_value,
    read_as,
    read_time,
)
from judgecal.dataset.importers.traced_call import read_call

_KINDS = {"ANNOTATION": RaterKind.PERSON, "EVAL": RaterKind.JUDGE}
_FREE_TEXT = ("TEXT", "CORRECTION")
_SCORE_KEYS = frozenset({"id", "name", "source", "dataType"})
_TRACE_KEYS = frozenset({"id", "timestamp", "name", "sessionId", "userId"})
_TRACE_MARKS = frozenset({"bookmarked", "htmlPath", "release"})
_OBSERVATION_KEYS = frozenset({"id", "traceId", "startTime", "parentObservationId"})

_FROM_THE_API = (
    "They came through Langfuse's API, which does not say whether a customer, a"
    " reviewer or a program gave them."
)
_NOT_OF_AN_ANSWER = "They are about a whole session or dataset run, not one answer."
_OF_A_STEP = (
    "They are about observations that are not in the export. Export the observations"
    " too."
)
_NO_TRACES = (
    "Langfuse's scores hold no questions or answers. Export the traces too, and name"
    " both files."
)
_NO_SCORES = (
    "The score columns of Langfuse's traces mix people with the judge, so they are not"
    " read. For labels and verdicts, export the scores too, and name both files."
)


class LangfuseSubject(Struct, rename="camel"):
    kind: str
    id: str
    trace_id: str | None = None


class LangfuseScore(Struct, rename="camel"):
    name: str
    source: str
    id: str | None = None
    trace_id: str | None = None
    observation_id: str | None = None
    subject: LangfuseSubject | None = None  # the API's third version has this instead
    data_type: str | None = None
    value: bool | float | str | None = None
    string_value: str | None = None
    comment: str | None = None
    metadata: Any = None
    author_user_name: str | None = None
    author_user_id: str | None = None
    timestamp: str | float | None = None
    updated_at: str | float | None = None


class LangfuseCall(Struct, rename="camel"):
    """A trace, or an observation, which is one step of a trace."""

    id: str
    trace_id: str | None = None
    parent_observation_id: str | None = None
    is_root_observation: bool | None = None
    name: str | None = None
    input: Any = None
    output: Any = None
    tags: Any = None
    session_id: str | None = None
    environment: str | None = None


def _recognises(file: ExportFile) -> bool:
    keys = _in_camel_case(file.first_record("data")).keys()
    if keys >= _SCORE_KEYS:
        return "traceId" in keys or "projectId" in keys
    if keys >= _TRACE_KEYS:
        return not _TRACE_MARKS.isdisjoint(keys)
    return keys >= _OBSERVATION_KEYS


def _in_camel_case(record: Record) -> Record:
    """Exports to storage, and the Python client, write `trace_id` for `traceId`."""
    return {_camel_case(key): value for key, value in record.items()} | record


@lru_cache(maxsize=1024)
def _camel_case(key: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), key)


def _scores_and_calls(
    files: Sequence[ExportFile],
) -> tuple[list[tuple[LangfuseScore, Place]], list[tuple[LangfuseCall, Place]]]:
    """Langfuse lists the newest score first. Here it is last, and each comes once."""
    scores: dict[object, tuple[LangfuseScore, Place]] = {}
    calls: list[tuple[LangfuseCall, Place]] = []
    for entry in _entries(files):
        if _is_score(entry.record):
            score = _score(entry)
            key = score.id or len(scores)
            if key not in scores or _is_newer(score, scores[key][0]):
                scores[key] = (score, entry.place)
        else:
            calls.append((entry.read_as(LangfuseCall), entry.place))
    return list(reversed(scores.values())), calls


def _is_newer(score: LangfuseScore, copy: LangfuseScore) -> bool:
    return str(score.updated_at or score.timestamp) > str(
        copy.updated_at or copy.timestamp
    )


def _read(files: Sequence[ExportFile]) -> Export:
    scores, calls = _scores_and_calls(files)
    draft = ExportDraft()
    rated_steps = {score.observation_id for score, _ in scores}
    item_of_step = _add_items(draft, calls, rated_steps)
    for score, place in scores:
        if score.data_type not in _FREE_TEXT:
            _add_score(draft, score, item_of_step, place)

    if not calls:
        draft.add_items_without_text(_NO_TRACES)
    elif not scores:
        draft.warn(_NO_SCORES)
    return _judges(scores).with_warnings(draft.finish())


def _judges(scores: list[tuple[LangfuseScore, Place]]) -> JudgeNames:
    """Two evaluators may write scores of one name."""
    judges = JudgeNames()
    for score, place in scores:
        match decoded(score.metadata, place):
            case {"job_configuration_id": str(evaluator)}:
                judges.add(score.name, evaluator)
    return judges


def _entries(files: Sequence[ExportFile]) -> Iterator[ExportEntry]:
    """Each record, and those inside a trace that was fetched whole."""
    for file in files:
        for record, place in file.entries("data"):
            if not isinstance(record, dict):
                read_as(record, LangfuseCall, place)  # raises, naming what is there
            for inner in [
                record,
                *_held(record, "scores"),
                *_held(record, "observations"),
            ]:
                yield ExportEntry(_in_camel_case(inner), place)


def _is_score(record: Record) -> bool:
    """A trace has a column for each score, which may have any one of these names."""
    return len(record.keys() & {"source", "dataType", "value", "stringValue"}) > 1


def _held(trace: Record, key: str) -> list[Record]:
    if not isinstance(trace.get(key), list):
        return []
    return [record for record in trace[key] if isinstance(record, dict)]


def _score(entry: ExportEntry) -> LangfuseScore:
    score = entry.read_as(LangfuseScore)
    subject = score.subject
    if subject and subject.kind == "trace":
        score.trace_id = subject.id
    if subject and subject.kind == "observation":
        score.observation_id = subject.id
    return score


def _add_items(
    draft: ExportDraft,
    calls: list[tuple[LangfuseCall, Place]],
    rated_steps: set[str | None],
) -> dict[str, str]:
    """Add each trace, and each step that is rated. Return the steps' items by id."""
    items: dict[str, ExportedItem] = {}
    item_of_step = {}
    traces_first = sorted(calls, key=lambda pair: pair[0].trace_id is not None)
    has_whole_traces = any(_is_top(call) for call, _ in calls)
    for call, place in traces_first:
        if not (_is_top(call) or call.id in rated_steps or not has_whole_traces):
            continue
        item = _item(call, place)
        earlier = items.get(item.id)
        if earlier and call.trace_id and earlier.output not in (None, item.output):
            # A trace may have several steps at its top, each with its own answer.
            if call.id not in rated_steps:
                continue
            item = item._replace(id=call.id)
        items[item.id] = item
        item_of_step[call.id] = item.id

    for item in items.values():
        if item.output is None:
            draft.leave_out(item.id)
        else:
            draft.add_item(item)
    return item_of_step


def _is_top(call: LangfuseCall) -> bool:
    return bool(call.is_root_observation) or not call.parent_observation_id


def _item(call: LangfuseCall, place: Place) -> ExportedItem:
    texts = read_call(_content(call.input, place), _content(call.output, place))
    id = call.id
    if _is_top(call):
        id = call.trace_id or call.id
    return ExportedItem(
        id=id,
        place=place,
        input=texts.input,
        output=texts.output,
        fields={
            "case": call.trace_id or call.id,
            "context": texts.context,
            "trace_name": call.name,
            "session": call.session_id,
            "environment": call.environment,
            "tags": decoded(call.tags, place),
        },
    )


def _content(cell: Any, place: Place) -> Any:
    """Langfuse stores JSON as text, and some of its exports encode that text again."""
    return decoded(decoded(cell, place), place)


def _add_score(
    draft: ExportDraft, score: LangfuseScore, item_of_step: dict[str, str], place: Place
) -> None:
    step = score.observation_id
    item = item_of_step.get(step, step) if step else score.trace_id
    if score.source not in _KINDS:
        draft.skip_rating(score.name, _FROM_THE_API)
        return
    if not item:
        draft.skip_rating(score.name, _NOT_OF_AN_ANSWER)
        return
    if step and item_of_step and step not in item_of_step:
        draft.skip_rating(score.name, _OF_A_STEP)
        return
    rating = ExportedRating(
        item=item,
        metric=score.name,
        kind=_KINDS[score.source],
        value=_value(score, place),
        place=place,
        reason=score.comment or "",
        at=read_time(score.timestamp, place),
    )
    if rating.kind is RaterKind.JUDGE:
        draft.add_rating(rating)
    elif author := score.author_user_name or score.author_user_id:
        draft.add_rating(rating._replace(rater=author))
    else:
        draft.add_unnamed_rating(rating)


def _value(score: LangfuseScore, place: Place) -> str | float | bool | None:
    if score.data_type == "BOOLEAN" and score.string_value:
        return read_as(score.string_value.lower(), bool, place)
    if score.string_value:
        return score.string_value
    if score.value is None or score.data_type == "CATEGORICAL":
        return rating_value(score.value)
    if score.data_type == "BOOLEAN":
        return score.value in (1, "1", "1.0", "true", "True")
    return rating_value(read_as(score.value, float, place))


IMPORTER = Importer(
    name="langfuse", title="Langfuse", recognises=_recognises, read=_read
)
