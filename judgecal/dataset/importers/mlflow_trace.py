"""The shape of one MLflow trace, and the item that it holds."""

from typing import Any

from msgspec import Struct

from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.data_frames import (
    without_blanks,
)
from judgecal.dataset.importers.export import (
    ExportedItem,
)
from judgecal.dataset.importers.export_file import Record
from judgecal.dataset.importers.export_values import (
    decoded,
)
from judgecal.dataset.importers.traced_call import read_call

_EXPECTED = (
    "expected_response",
    "expected_answer",
    "expected_output",
    "expected_facts",
)
SESSION = "mlflow.trace.session"
_EXPORT_INSTEAD = (
    "Export the traces with `mlflow traces search --output json`, with their spans."
)


class MlflowSource(Struct):
    source_type: str | None = None
    source_id: str | None = None


class MlflowError(Struct):
    error_code: str | None = None
    error_message: str | None = None


class MlflowValue(Struct):
    value: Any = None
    serialized_value: Record | None = None  # a list or a mapping, as JSON
    error: MlflowError | None = None


class MlflowAssessment(Struct):
    assessment_name: str
    source: MlflowSource | None = None
    feedback: MlflowValue | None = None
    expectation: MlflowValue | None = None
    error: MlflowError | None = None  # where early releases put it
    rationale: str | None = None
    metadata: Record | None = None
    span_id: str | None = None
    issue: Record | None = None  # a link to a known problem
    overrides: str | None = None
    valid: bool | None = None  # false once it has been overridden
    create_time: str | float | None = None
    last_update_time: str | float | None = None


class MlflowInfo(Struct):
    trace_id: str | None = None
    request_id: str | None = None  # MLflow 2's name for it
    state: str | None = None
    trace_metadata: Record | None = None
    tags: Record | None = None
    assessments: list[MlflowAssessment] | None = None


class MlflowSpan(Struct):
    span_id: str | None = None
    parent_span_id: str | None = None
    parent_id: str | None = None  # MLflow 2's name for it
    attributes: Record | None = None


class MlflowSpans(Struct):
    spans: list[MlflowSpan] | None = None


class MlflowTrace(Struct):
    info: MlflowInfo
    data: MlflowSpans | None = None

    @property
    def spans(self) -> list[MlflowSpan]:
        if self.data is None:
            return []
        return self.data.spans or []

    @property
    def feedback(self) -> list[MlflowAssessment]:
        assessments = self.info.assessments or ()
        return [one for one in assessments if not one.expectation and not one.issue]

    @property
    def root(self) -> MlflowSpan | None:
        for span in self.spans:
            if not span.parent_span_id and not span.parent_id:
                return span
        return None


def trace_item(trace: MlflowTrace, place: Place) -> ExportedItem:
    info = trace.info
    id = info.trace_id or info.request_id
    if not id:
        raise Mistake.at(place, f"this trace has no id. {_EXPORT_INSTEAD}")
    if root := trace.root:
        inputs = _attribute(root, "mlflow.spanInputs", place)
        outputs = _attribute(root, "mlflow.spanOutputs", place)
    else:
        inputs = _whole_copy(info, "mlflow.traceInputs", place)
        outputs = _whole_copy(info, "mlflow.traceOutputs", place)
    texts = read_call(_without_request_wrapper(inputs), outputs)

    fields = {
        "case": (info.trace_metadata or {}).get(SESSION) or id,
        "context": texts.context or _retrieved(trace, place),
        "expected": _expected(info, place),
    }
    for name, value in (info.tags or {}).items():
        if not name.startswith("mlflow."):
            fields.setdefault(name, value)
    return ExportedItem(
        id, place, input=texts.input, output=texts.output, fields=fields
    )


def _attribute(span: MlflowSpan, name: str, place: Place) -> Any:
    text = (span.attributes or {}).get(name)
    if text == "null":
        return None
    return decoded(text, place)


def _whole_copy(info: MlflowInfo, name: str, place: Place) -> Any:
    """The summary's copy of a text. One that was cut short is no longer JSON."""
    copy = (info.trace_metadata or {}).get(name)
    if not copy and info.state in ("ERROR", "IN_PROGRESS"):
        return None
    value = decoded(copy, place)
    if value == copy:
        problem = "this trace has no spans, and its texts are missing or cut short."
        raise Mistake.at(place, f"{problem} {_EXPORT_INSTEAD}")
    return value


def _without_request_wrapper(inputs: Any) -> Any:
    """An agent's `predict` takes all that it is asked as one argument."""
    match inputs:
        case {"request": dict(request)} if len(inputs) == 1:
            return without_blanks(request)
    return inputs


def _retrieved(trace: MlflowTrace, place: Place) -> list[Any]:
    chunks = []
    for span in trace.spans:
        if _attribute(span, "mlflow.spanType", place) != "RETRIEVER":
            continue
        documents = _attribute(span, "mlflow.spanOutputs", place)
        if not isinstance(documents, list):
            continue
        for document in documents:
            if isinstance(document, dict):
                document = document.get("page_content", document)
            chunks.append(document)
    return chunks


def _expected(info: MlflowInfo, place: Place) -> Any:
    by_name = {}
    for assessment in sorted(info.assessments or (), key=_when_written):
        if assessment.expectation and assessment.valid is not False:
            by_name[assessment.assessment_name] = assessment.expectation
    for name in _EXPECTED:
        if name in by_name:
            serialized = by_name[name].serialized_value or {}
            return decoded(serialized.get("value"), place) or by_name[name].value
    return None


def _when_written(assessment: MlflowAssessment) -> str:
    return str(assessment.create_time or "")
