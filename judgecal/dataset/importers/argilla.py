"""Reads Argilla's records: people give responses, and the judge suggestions."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from judgecal.core.errors import Mistake, Place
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
from judgecal.dataset.importers.export_checks import JudgeNames, UsedIds
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import hash_of, rating_value, read_as
from judgecal.dataset.importers.free_text import with_free_text_as_reasons
from judgecal.dataset.importers.skip_reasons import NO_SINGLE_VALUE, UNKNOWN_RATER

_PAGES = ("items", "records")
_OWN_KEYS = ("id", "external_id", "_server_id", "status", "metadata")
_PARTS = ("fields", "responses", "suggestions", "metadata", "vectors")
_RESPONSES = ".responses"
_SUGGESTION = ".suggestion"
_FLAT_MARKS = (".responses.users", ".suggestion.agent")
_FLAT_DETAILS = (*_FLAT_MARKS, ".responses.status", ".suggestion.score")
_FLAT_ENDINGS = (_RESPONSES, _SUGGESTION, *_FLAT_DETAILS)
_VERSION_1_MARK = "-suggestion-metadata"
_NOT_SUBMITTED = ("draft", "discarded")
_NOBODY = (None, "", "None")  # the library writes str(None)
_EXPORT_INSTEAD = "Export the records with `dataset.records.to_json()` instead."


class ArgillaResponse(Struct):
    value: Any = None
    user_id: str | None = None
    status: str | None = None


class ArgillaSuggestion(Struct):
    value: Any = None
    agent: str | None = None
    type: str | None = None  # "model" or "human"
    question_name: str | None = None  # where suggestions come as a list


class ArgillaSubmission(Struct):
    """All of one person's responses, as the server and Argilla 1 give them."""

    values: dict[str, ArgillaResponse] | None = None
    user_id: str | None = None
    status: str | None = None


class ArgillaRecord(Struct):
    fields: Record
    id: str | int | None = None
    external_id: str | int | None = None
    server_id: str | None = field(name="_server_id", default=None)
    metadata: Record | None = None
    responses: dict[str, list[ArgillaResponse]] | list[ArgillaSubmission] | None = None
    suggestions: dict[str, ArgillaSuggestion] | list[ArgillaSuggestion] | None = None


def _recognises(file: ExportFile) -> bool:
    first = file.first_record(*_PAGES)
    return _has_record_keys(first) or _is_by_id(first)


def _has_record_keys(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    if {"fields", "responses", "suggestions"} <= record.keys():
        return True
    if isinstance(record.get("fields"), dict):
        return "responses" in record or "suggestions" in record
    if {"_server_id", "status"} <= record.keys():
        return True
    return any(key.endswith((*_FLAT_MARKS, _VERSION_1_MARK)) for key in record)


def _is_by_id(document: Record) -> bool:
    return _has_record_keys(next(iter(document.values()), None))


def _read(files: Sequence[ExportFile]) -> Export:
    draft = ExportDraft()
    ids = UsedIds()
    judges = JudgeNames()
    for file in files:
        for entry in _entries(file):
            record = _record(entry, is_table=file.is_table)
            item = _item(record, entry.place)
            ids.check(item)
            draft.add_item(item)
            _add_suggestions(draft, record, item, judges)
            _add_responses(draft, record, item)
    return judges.with_warnings(with_free_text_as_reasons(draft.finish()))


def _record(entry: ExportEntry, *, is_table: bool) -> ArgillaRecord:
    cells = without_blanks(entry.read_as(Record))
    if is_table:
        cells = _with_structures(cells, entry.place)
    if not isinstance(cells.get("fields"), dict):
        cells = _nested(cells, entry.place)
    return read_as(cells, ArgillaRecord, entry.place)


def _entries(file: ExportFile) -> list[ExportEntry]:
    """`to_dict` gives a mapping from ids to records, or from names to columns."""
    first = file.first_record(*_PAGES)
    if any(key.endswith(_VERSION_1_MARK) for key in first):
        problem = "this is a Hugging Face dataset from Argilla 1, which cannot be read."
        raise Mistake.at(file.place, f"{problem} {_EXPORT_INSTEAD}")
    if _is_by_id(first):
        return file.numbered(list(first.values()))
    if isinstance(first.get("id"), list | dict):
        return rows_of_columns(file, first)
    return file.entries(*_PAGES)


def _with_structures(cells: Record, place: Place) -> Record:
    """A field stays as it was written, even if it reads like a list, but for a chat."""
    structures = {}
    for name, cell in cells.items():
        structure = printed_structure(cell, place)
        is_chat = isinstance(structure, list) and set(map(type, structure)) == {dict}
        is_field = name not in _PARTS and not name.endswith(_FLAT_ENDINGS)
        if is_field and not is_chat and not _is_vector(structure):
            structure = cell
        structures[name] = structure
    structures.pop("", None)  # pandas gives its row numbers no heading
    return structures


def _nested(flat: Record, place: Place) -> Record:
    """A flattened record in the usual form."""
    record: Record = {"fields": {}, "responses": {}, "suggestions": {}}
    for key, value in flat.items():
        if key in _OWN_KEYS:
            record[key] = value
        elif key in _PARTS:
            problem = f"this record has '{key}', but its fields cannot be read."
            raise Mistake.at(place, f"{problem} {_EXPORT_INSTEAD}")
        elif key.endswith(_RESPONSES):
            question = key.removesuffix(_RESPONSES)
            record["responses"][question] = _flat_responses(flat, key, place)
        elif key.endswith(_SUGGESTION):
            suggestion = {"value": value, "agent": flat.get(f"{key}.agent")}
            record["suggestions"][key.removesuffix(_SUGGESTION)] = suggestion
        elif not key.endswith(_FLAT_DETAILS) and not _is_vector(value):
            record["fields"][key] = value
    return record


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {float}


def _flat_responses(flat: Record, key: str, place: Place) -> list[Record]:
    values = flat[key]
    if isinstance(values, list):
        users = flat.get(f"{key}.users", [None] * len(values))
        statuses = flat.get(f"{key}.status", [None] * len(values))
        if _are_lists_of(len(values), users, statuses):
            responses = []
            for value, user, status in zip(values, users, statuses, strict=True):
                responses.append({"value": value, "user_id": user, "status": status})
            return responses
    problem = "the responses here are not a list with one entry for each person."
    raise Mistake.at(place, f"{problem} {_EXPORT_INSTEAD}")


def _are_lists_of(length: int, *values: Any) -> bool:
    return all(isinstance(value, list) and len(value) == length for value in values)


def _item(record: ArgillaRecord, place: Place) -> ExportedItem:
    fields = dict(record.fields)
    for name, value in (record.metadata or {}).items():
        fields.setdefault(name, value)
    return ExportedItem(id=_id(record), place=place, fields=fields)


def _add_suggestions(
    draft: ExportDraft, record: ArgillaRecord, item: ExportedItem, judges: JudgeNames
) -> None:
    for question, suggestion in _suggestions(record, item.place).items():
        if suggestion.type == "human":
            draft.skip_rating(question, UNKNOWN_RATER)
            continue
        judges.add(question, suggestion.agent)
        verdict = ExportedRating(item.id, question, RaterKind.JUDGE, None, item.place)
        _add_rating(verdict, suggestion.value, draft)


def _add_responses(
    draft: ExportDraft, record: ArgillaRecord, item: ExportedItem
) -> None:
    for question, responses in _responses(record).items():
        label = ExportedRating(item.id, question, RaterKind.PERSON, None, item.place)
        for number, response in enumerate(responses, start=1):
            if response.status not in _NOT_SUBMITTED:
                rater = _rater(response, number)
                _add_rating(label._replace(rater=rater), response.value, draft)


def _id(record: ArgillaRecord) -> str:
    for name in (record.external_id, record.id, record.server_id):
        if name not in _NOBODY:
            return str(name)
    return hash_of(record.fields)


def _rater(response: ArgillaResponse, number: int) -> str:
    """A person responds once, so two responses without a name are two people's."""
    if response.user_id in _NOBODY:
        return f"person {number}"
    return str(response.user_id)


def _suggestions(record: ArgillaRecord, place: Place) -> dict[str, ArgillaSuggestion]:
    if isinstance(record.suggestions, dict):
        return record.suggestions
    by_question = {}
    for suggestion in record.suggestions or ():
        if not suggestion.question_name:
            problem = "this page of Argilla's API does not name its questions."
            raise Mistake.at(place, f"{problem} {_EXPORT_INSTEAD}")
        by_question[suggestion.question_name] = suggestion
    return by_question


def _responses(record: ArgillaRecord) -> dict[str, list[ArgillaResponse]]:
    if isinstance(record.responses, dict):
        return record.responses
    by_question: dict[str, list[ArgillaResponse]] = {}
    for submission in record.responses or ():
        for question, given in (submission.values or {}).items():
            response = ArgillaResponse(
                value=given.value, user_id=submission.user_id, status=submission.status
            )
            by_question.setdefault(question, []).append(response)
    return by_question


def _add_rating(rating: ExportedRating, value: Any, draft: ExportDraft) -> None:
    if isinstance(value, list | dict):
        draft.skip_rating(rating.metric, NO_SINGLE_VALUE)
    else:
        draft.add_rating(rating._replace(value=rating_value(value)))


IMPORTER = Importer(name="argilla", title="Argilla", recognises=_recognises, read=_read)
