"""promptfoo's results, as JSON or JSON Lines.

A thumb overwrites a result's own `success`, `score` and `pass`, so only the parts of
its grading are read.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, field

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
from judgecal.dataset.importers.export_values import decoded, hash_of, rating_value

_THUMB = "thumb"  # it is about the whole answer, so promptfoo gives it no metric
_CRASHED = 2  # a `failureReason`
_MODEL_GRADED = frozenset(
    {
        "agent-rubric",
        "answer-relevance",
        "context-faithfulness",
        "context-recall",
        "context-relevance",
        "conversation-relevance",
        "factuality",
        "g-eval",
        "llm-rubric",
        "model-graded-closedqa",
        "model-graded-factuality",
        "pi",
        "search-rubric",
        "trajectory:goal-success",
    }
)
# Releases without `graderError` mark a failed grader only by these reasons.
_GRADER_FAULTS = (
    "API call error:",
    "API error:",
    "Could not extract JSON from",
    "llm-rubric produced malformed response",
)
_EXPORT_JSON = "Use the file from `promptfoo export eval latest -o results.json`."


class PromptfooAssertion(Struct):
    type: str = ""
    metric: str | None = None
    weight: float | None = None
    threshold: float | None = None


class PromptfooNotes(Struct, rename="camel"):
    grader_error: Any = None
    assertion_set: PromptfooAssertion | None = None


class PromptfooGrading(Struct, rename="camel"):
    passed: bool | None = field(name="pass", default=None)
    score: float | None = None
    reason: Any = None
    comment: str | None = None
    assertion: PromptfooAssertion | None = None
    metadata: PromptfooNotes | None = None
    component_results: "list[PromptfooGrading | None] | None" = None


class PromptfooPrompt(Struct):
    raw: str | None = None
    label: str | None = None


class PromptfooProvider(Struct):
    id: str | None = None
    label: str | None = None


class PromptfooResponse(Struct):
    output: Any = None
    error: Any = None


class PromptfooResult(Struct, rename="camel"):
    prompt: PromptfooPrompt
    id: str | None = None
    provider: PromptfooProvider = field(default_factory=PromptfooProvider)
    vars: dict[str, Any] | None = None
    response: PromptfooResponse | None = None
    grading_result: PromptfooGrading | None = None
    failure_reason: int | None = None


class PromptfooVerdict(NamedTuple):
    metric: str
    value: Any
    reason: str


def _recognises(file: ExportFile) -> bool:
    match file.first_record():
        case {"evalId": _, "results": _} | {"results": {"version": _, "stats": _}}:
            return True
        case {"promptIdx": _, "testIdx": _, "prompt": dict()}:
            return True
    return _is_results_table(file) or _is_yaml(file)


def _is_results_table(file: ExportFile) -> bool:
    match file.first_record():
        case {"head": {"prompts": _, "vars": _}, "body": _}:
            return True
        case {"Grader Reason": _} as header:
            return any(name.startswith("[") for name in header)
    return False


def _is_yaml(file: ExportFile) -> bool:
    return file.ending in (".yaml", ".yml") and file.first_line.startswith("evalId:")


def _read(files: Sequence[ExportFile]) -> Export:
    results: dict[object, tuple[PromptfooResult, Place]] = {}
    for file in files:
        for entry in _entries(file):
            result = entry.read_as(PromptfooResult)
            results[result.id or len(results)] = (result, entry.place)

    draft = ExportDraft()
    copies: Counter[str] = Counter()
    for result, place in results.values():
        item = _item(result, place)
        copies[item.id] += 1
        if copies[item.id] > 1:
            item = item._replace(id=f"{item.id}-{copies[item.id]}")
        if _is_answered(result):
            draft.add_item(item)
        else:
            draft.leave_out(item.id)
        for rating in _ratings(result.grading_result or PromptfooGrading(), item):
            draft.add_rating(rating)
    return draft.finish()


def _entries(file: ExportFile) -> list[ExportEntry]:
    if file.is_table or _is_results_table(file):
        raise Mistake.at(
            file.place,
            "this is promptfoo's table of results, in which a person's thumb overwrites"
            f" the grader's verdict. {_EXPORT_JSON}",
        )
    if _is_yaml(file):
        problem = f"this is promptfoo's YAML output, which is not read. {_EXPORT_JSON}"
        raise Mistake.at(file.place, problem)
    match file.document:
        case {"results": {"results": list(results)}}:
            return file.numbered(results)
        case {"results": dict()}:
            raise Mistake.at(file.place, f"there are no results here. {_EXPORT_JSON}")
    return file.entries("results")


def _is_answered(result: PromptfooResult) -> bool:
    response = result.response
    if response is None or response.output is None or response.error:
        return False
    return result.failure_reason != _CRASHED


def _item(result: PromptfooResult, place: Place) -> ExportedItem:
    """promptfoo's ids are new in each run, so these come from the test and answer."""
    variables = result.vars or {}
    prompt = decoded(result.prompt.raw, place)
    output = (result.response or PromptfooResponse()).output
    provider = result.provider.label or result.provider.id
    case = hash_of(variables or prompt)

    fields = {}
    for name, value in variables.items():
        if value != result.prompt.raw and not name.startswith("_"):
            fields[name] = value
    fields.update(case=case, provider=provider, prompt_name=result.prompt.label)
    return ExportedItem(
        id=f"{case}-{hash_of([provider, prompt, output])}",
        place=place,
        input=prompt,
        output=output,
        fields=fields,
    )


def _ratings(grading: PromptfooGrading, item: ExportedItem) -> Iterator[ExportedRating]:
    by_metric: defaultdict[str, list[PromptfooVerdict]] = defaultdict(list)
    for part in _parts(grading) or [grading]:
        if part.assertion and part.assertion.type == "human":
            yield ExportedRating(
                item=item.id,
                metric=_THUMB,
                kind=RaterKind.PERSON,
                value=part.passed,
                place=item.place,
                reason=part.comment or grading.comment or "",
            )
        for verdict in _verdicts(part, set_metric=""):
            by_metric[verdict.metric].append(verdict)

    for metric, verdicts in by_metric.items():
        worst = min(verdicts, key=_merit)
        yield ExportedRating(
            item=item.id,
            metric=metric,
            kind=RaterKind.JUDGE,
            value=worst.value,
            place=item.place,
            reason=worst.reason,
        )


def _merit(verdict: PromptfooVerdict) -> tuple[bool, bool, float]:
    """Assertions of one metric must all pass, so a fail decides, and then an error."""
    return verdict.value is not False, verdict.value is not None, verdict.value or 0


def _parts(grading: PromptfooGrading) -> list[PromptfooGrading]:
    """The parts of a grading, less the copies of a set's members that follow it."""
    parts = []
    copies: list[PromptfooGrading] = []
    for part in filter(None, grading.component_results or []):
        if copies and (part.passed, part.reason) == (
            copies[-1].passed,
            copies[-1].reason,
        ):
            copies.pop()
        else:
            parts.append(part)
            copies = list(filter(None, reversed(part.component_results or [])))
    return parts


def _verdicts(part: PromptfooGrading, set_metric: str) -> list[PromptfooVerdict]:
    """What models said in an assertion, or in a set of them."""
    notes = part.metadata or PromptfooNotes()
    assertion = part.assertion or notes.assertion_set or PromptfooAssertion()
    metric = assertion.metric or set_metric
    if assertion.type.removeprefix("not-") in _MODEL_GRADED:
        return [_verdict(part, assertion, metric or assertion.type)]

    members = _parts(part)
    verdicts = []
    for member in members:
        verdicts.extend(_verdicts(member, metric))
    if assertion.threshold is None or not members or len(verdicts) < len(members):
        return verdicts
    return _with_threshold(part, assertion, verdicts)


def _with_threshold(
    part: PromptfooGrading,
    assertion: PromptfooAssertion,
    members: list[PromptfooVerdict],
) -> list[PromptfooVerdict]:
    """A set with a threshold may pass though a member fails, so it has a verdict."""
    verdict = _verdict(part, assertion, assertion.metric or "assert-set")
    named = []
    for member in members:
        if member.value is None:
            verdict = member._replace(metric=verdict.metric)
        if member.metric != verdict.metric and member.metric not in _MODEL_GRADED:
            named.append(member)
    return [verdict, *named]


def _verdict(
    part: PromptfooGrading, assertion: PromptfooAssertion, metric: str
) -> PromptfooVerdict:
    reason = str(part.reason or "")
    has_error = part.metadata is not None and part.metadata.grader_error
    if has_error or reason.startswith(_GRADER_FAULTS):
        return PromptfooVerdict(metric, None, reason)
    if assertion.weight == 0:  # promptfoo then passes it, whatever the grader said
        return PromptfooVerdict(metric, rating_value(part.score), reason)
    return PromptfooVerdict(metric, part.passed, reason)


IMPORTER = Importer(
    name="promptfoo", title="promptfoo", recognises=_recognises, read=_read
)
