"""The thumb and the graders' verdicts in one of promptfoo's results.

A thumb overwrites a result's own `success`, `score` and `pass`, so only the parts of
its grading are read.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct, field

from judgecal.dataset.importers.export import (
    ExportedItem,
    ExportedRating,
    RaterKind,
)
from judgecal.dataset.importers.export_values import rating_value

_THUMB = "thumb"  # it is about the whole answer, so promptfoo gives it no metric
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
# Older releases, and some graders still, mark a failure only by its reason.
_GRADER_FAULTS = (
    "API call error:",
    "API error:",
    "Could not extract JSON from",
    "Error parsing output:",
    "Factuality checker output did not match",
    "Invalid category value:",
    "Model grader produced a malformed response",
    "Rate limit exceeded",
    "llm-rubric produced malformed response",
)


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


class PromptfooVerdict(NamedTuple):
    metric: str
    value: Any
    reason: str


def read_grading(
    grading: PromptfooGrading, item: ExportedItem
) -> Iterator[ExportedRating]:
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
    if has_error or reason == "No output" or reason.startswith(_GRADER_FAULTS):
        return PromptfooVerdict(metric, None, reason)
    if assertion.weight == 0:  # promptfoo then passes it, whatever the grader said
        return PromptfooVerdict(metric, rating_value(part.score), reason)
    return PromptfooVerdict(metric, part.passed, reason)
