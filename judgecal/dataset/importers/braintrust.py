"""Braintrust's experiments and logs, with a row for each span.

A judge's scores lie on scorer spans, and each reviewer's on a review span. A score on
the answer's own span is a copy or an average of those, or else a person's.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from judgecal.core import limits
from judgecal.core.errors import Place
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportFile
from judgecal.dataset.importers.export_values import hash_of, rating_value, read_time
from judgecal.dataset.importers.traced_call import read_call

_ENVELOPES = ("events", "data")
_JSON_COLUMNS = (
    "input",
    "output",
    "expected",
    "error",
    "scores",
    "metadata",
    "tags",
    "span_parents",
    "span_attributes",
    "origin",
    "audit_data",
)
_ABOUT_ANOTHER_SPAN = ("score", "review", "automation", "classifier", "facet")
# Those of Braintrust's own library. A team's own code looks just like a judge.
_CODE_SCORERS = frozenset(
    {
        "EmbeddingSimilarity",
        "ExactMatch",
        "JSONDiff",
        "Levenshtein",
        "ListContains",
        "NumericDiff",
        "ValidJSON",
    }
)
_NO_SPANS = (
    "Without the spans of each trace, a person's score looks just like a judge's."
    " Export all spans, as the API's `fetch` does."
)
_NO_GIVER = (
    "No scorer's or reviewer's span holds them, so a customer or a program may have"
    " given them."
)


class BraintrustAttributes(Struct):
    name: str | None = None
    type: str | None = None
    purpose: str | None = None


class BraintrustOrigin(Struct):
    id: str | None = None


class BraintrustAudit(Struct):
    source: str | None = None  # "app", "api" or "external"


class BraintrustSpan(Struct, rename={"version": "_xact_id"}):
    id: str
    root_span_id: str
    span_id: str | None = None
    span_parents: list[str] | None = None
    is_root: bool | None = None
    span_attributes: BraintrustAttributes | None = None
    version: int | None = None
    created: str | float | None = None
    experiment_id: str | None = None
    log_id: str | None = None
    origin: BraintrustOrigin | None = None
    input: Any = None
    output: Any = None
    expected: Any = None
    error: Any = None
    scores: dict[str, bool | float | None] | None = None
    metadata: dict[str, Any] | None = None
    tags: Any = None
    audit_data: list[BraintrustAudit] | None = None

    @property
    def attributes(self) -> BraintrustAttributes:
        return self.span_attributes or BraintrustAttributes()

    @property
    def is_top(self) -> bool:
        if self.is_root is not None:
            return self.is_root
        return not self.span_parents

    @property
    def is_about_another(self) -> bool:
        attributes = self.attributes
        return attributes.type in _ABOUT_ANOTHER_SPAN or attributes.purpose == "scorer"


class BraintrustRow(NamedTuple):
    span: BraintrustSpan
    place: Place


class BraintrustSpans:
    """All spans of an export, and what their scores' names are used for."""

    def __init__(self, rows: list[BraintrustRow]) -> None:
        self.rows = rows
        self.has_children = not all(row.span.is_top for row in rows)
        self.names: defaultdict[str | None, set[str]] = defaultdict(set)  # by type
        self.reviews_set_expected = False
        self._roots = {}
        self._by_span_id = {}
        for row in rows:
            span = row.span
            self._by_span_id[span.root_span_id, span.span_id] = row
            self.names[span.attributes.type].update(_scores(span))
            if span.attributes.type == "review" and span.expected is not None:
                self.reviews_set_expected = True
            if span.is_top:
                self._roots[span.root_span_id] = row

    def subject_of(self, row: BraintrustRow) -> BraintrustRow | None:
        """The span whose answer a row's scores are about, if it is in the export."""
        trace = row.span.root_span_id
        root = self._roots.get(trace)
        subject: BraintrustRow | None = row
        for _ in range(limits.NESTING):
            if subject is None or not subject.span.is_about_another:
                break
            parent = (subject.span.span_parents or [""])[0]
            subject = self._by_span_id.get((trace, parent))
        if subject is None or subject.span.is_about_another:
            return root
        if root and root.span.output == subject.span.output:
            return root
        return subject


def _recognises(file: ExportFile) -> bool:
    record = file.first_record(*_ENVELOPES)
    if "root_span_id" not in record:
        return False
    return "span_attributes" in record or "_xact_id" in record


def _read(files: Sequence[ExportFile]) -> Export:
    spans = BraintrustSpans(_latest_rows(files))
    draft = ExportDraft()
    about: defaultdict[str, list[BraintrustRow]] = defaultdict(list)
    for row in spans.rows:
        is_answer = row.span.is_top and not row.span.is_about_another
        if not is_answer and not _scores(row.span):
            continue
        subject = spans.subject_of(row)
        about[subject.span.id if subject else row.span.root_span_id].append(row)
        if subject and len(about[subject.span.id]) == 1:
            _add_item(draft, subject, spans)

    for item, rows in about.items():
        _add_scores(draft, item, rows, spans)
    return draft.finish()


def _latest_rows(files: Sequence[ExportFile]) -> list[BraintrustRow]:
    """Each span once, oldest first. Later pages may hold older versions of a span."""
    rows: dict[str, BraintrustRow] = {}
    for file in files:
        for entry in file.entries(*_ENVELOPES, json_columns=_JSON_COLUMNS):
            span = entry.read_as(BraintrustSpan)
            other = rows.get(span.id)
            if other is None or (span.version or 0) > (other.span.version or 0):
                rows[span.id] = BraintrustRow(span, entry.place)
    return sorted(rows.values(), key=lambda row: str(row.span.created))


def _scores(span: BraintrustSpan) -> dict[str, bool | float | None]:
    """A span's scores. A scorer that failed has only its own name."""
    attributes = span.attributes
    if attributes.type == "score" and span.error and not span.scores:
        return {attributes.name or "score": None}
    return span.scores or {}


def _add_item(draft: ExportDraft, row: BraintrustRow, spans: BraintrustSpans) -> None:
    span = row.span
    if span.error or span.output is None:
        draft.leave_out(span.id)
        return
    texts = read_call(span.input, span.output)
    fields = {"case": _case(span), "context": texts.context, "tags": span.tags}
    # A review can be set up to write its label there.
    if not spans.reviews_set_expected:
        fields["expected"] = span.expected
    draft.add_item(
        ExportedItem(
            id=span.id,
            place=row.place,
            input=texts.input,
            output=texts.output,
            fields=fields,
        )
    )


def _case(span: BraintrustSpan) -> str:
    """What the trials and experiments of one test share."""
    if span.origin and span.origin.id:
        return span.origin.id
    if span.experiment_id and span.input:
        return hash_of(span.input)
    return span.root_span_id


def _add_scores(
    draft: ExportDraft, item: str, rows: list[BraintrustRow], spans: BraintrustSpans
) -> None:
    """Add the scores of one answer, from the rows that are about it."""
    counted: dict[str, ExportedRating] = {}
    scorers_and_reviews_first = sorted(
        rows, key=lambda row: not row.span.is_about_another
    )
    for span, place in scorers_and_reviews_first:
        for name, value in _scores(span).items():
            rating = ExportedRating(
                item=item,
                metric=name,
                kind=RaterKind.PERSON,
                value=rating_value(value),
                place=place,
                at=read_time(span.created, place),
            )
            if name in _CODE_SCORERS:
                continue
            if span.attributes.type == "score":
                reason = _reason(span, name)
                rating = rating._replace(kind=RaterKind.JUDGE, reason=reason)
                draft.add_rating(rating)
            elif rating.value is None:
                continue
            elif span.attributes.type == "review":
                draft.add_unnamed_rating(rating)
            elif not _is_summary(rating, counted.get(name)):
                _add_own_score(draft, rating, span, spans)
            counted[name] = rating


def _is_summary(rating: ExportedRating, counted: ExportedRating | None) -> bool:
    """Whether a score only averages the reviewers, or repeats the judge."""
    if counted is None:
        return False
    return counted.kind is RaterKind.PERSON or counted.value == rating.value


def _add_own_score(
    draft: ExportDraft,
    rating: ExportedRating,
    span: BraintrustSpan,
    spans: BraintrustSpans,
) -> None:
    """Add a score that lies only on the answer's span, if it is a person's."""
    name = rating.metric
    if name in spans.names["score"]:
        draft.skip_rating(name, _NO_GIVER)
    elif name in spans.names["review"]:
        draft.add_rating(rating)
    elif not spans.has_children:
        draft.skip_rating(name, _NO_SPANS)
    elif _may_be_from_outside(span, spans):
        draft.skip_rating(name, _NO_GIVER)
    else:
        draft.add_rating(rating)


def _may_be_from_outside(span: BraintrustSpan, spans: BraintrustSpans) -> bool:
    """Whether customers or programs, and not Braintrust's pages, may have scored it."""
    if span.is_about_another or not span.is_top:
        return True
    if span.audit_data:
        sources = {audit.source for audit in span.audit_data}
        return "external" in sources or "app" not in sources
    # Logs take customers' thumbs, and a program with no scorers logs its scores here.
    return span.log_id is not None or not spans.names["score"]


def _reason(span: BraintrustSpan, name: str) -> str:
    notes = span.metadata or {}
    if isinstance(notes.get(name), dict):  # one scorer gave several scores
        notes = notes[name]
    for key in ("rationale", "reason", "reasoning", "explanation"):
        if notes.get(key):
            return str(notes[key])
    return str(span.error or "")


IMPORTER = Importer(
    name="braintrust", title="Braintrust", recognises=_recognises, read=_read
)
