"""Reads Ragas's annotations, in which a person accepts, rejects or edits a verdict."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.core.text import count
from judgecal.dataset.importers.data_frames import without_blanks
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    ExportedRating,
    Importer,
    RaterKind,
)
from judgecal.dataset.importers.export_checks import quoted
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import hash_of, rating_value, read_as

_FIELD_NAMES = {"reference": "expected", "retrieved_contexts": "context"}


class RagasReply(Struct):
    """What the judge said. Metrics that count claims have neither number."""

    verdict: bool | int | float | None = None
    score: int | float | None = None
    reason: str | None = None

    @property
    def number(self) -> float | None:
        if self.verdict is None:
            return self.score
        return self.verdict


class RagasPrompt(Struct):
    prompt_output: RagasReply
    edited_output: RagasReply | None = None


class RagasSample(Struct):
    metric_input: Record
    metric_output: (
        bool | int | float | None
    )  # after the person's edit, if there was one
    prompts: dict[str, RagasPrompt] = {}
    is_accepted: bool | None = None  # whether the person agrees with `metric_output`

    @property
    def is_edited(self) -> bool:
        return any(prompt.edited_output for prompt in self.prompts.values())

    @property
    def is_average(self) -> bool:
        score = rating_value(self.metric_output)
        return isinstance(score, float) and not score.is_integer()

    @property
    def only_prompt(self) -> RagasPrompt:
        """An empty one if the metric was worked out from several."""
        if len(self.prompts) == 1:
            return next(iter(self.prompts.values()))
        return RagasPrompt(RagasReply())


def _recognises(file: ExportFile) -> bool:
    for samples in _by_metric(file.first_record()).values():
        if isinstance(samples, list) and samples and isinstance(samples[0], dict):
            return {"metric_input", "metric_output"} <= samples[0].keys()
    return False


def _by_metric(document: Record) -> Record:
    """Ragas's own classes wrap the samples when they are dumped."""
    if isinstance(document.get("name"), str) and "samples" in document:
        return {document["name"]: document["samples"]}
    if isinstance(document.get("root"), dict):
        return dict(document["root"])
    return document


def _read(files: Sequence[ExportFile]) -> Export:
    draft = ExportDraft()
    for file in files:
        for entry in file.entries():
            metrics = _by_metric(read_as(entry.record, Record, file.place))
            _read_metrics(file, metrics, draft)
    return draft.finish()._replace(labels_saw_verdicts=True)


def _read_metrics(file: ExportFile, metrics: Record, draft: ExportDraft) -> None:
    rows_before = 0
    for metric, records in metrics.items():
        entries = []
        for record in read_as(records, list[Any], file.place):
            rows_before += 1
            place = Place(file.place.file, rows_before, is_row=True)
            entries.append(ExportEntry(record, place))
        _read_metric(metric, entries, draft)


def _read_metric(
    metric: str, entries: Sequence[ExportEntry], draft: ExportDraft
) -> None:
    samples = [entry.read_as(RagasSample) for entry in entries]
    has_labels = _check_labels(metric, samples, draft)
    has_verdicts = _check_verdicts(metric, samples, draft)
    copies: Counter[str] = Counter()
    for entry, sample in zip(entries, samples, strict=True):
        item = _item(sample, entry.place, copies)
        draft.add_item(item)
        prompt = sample.only_prompt
        verdict = ExportedRating(
            item=item.id,
            metric=metric,
            kind=RaterKind.JUDGE,
            value=rating_value(_verdict(sample)),
            place=entry.place,
            reason=prompt.prompt_output.reason or "",
        )
        if has_verdicts:
            draft.add_rating(verdict)
        if has_labels and sample.is_accepted is not None:
            edit = prompt.edited_output or RagasReply()
            label = verdict._replace(
                kind=RaterKind.PERSON,
                value=rating_value(_label(sample)),
                reason=edit.reason or "",
            )
            draft.add_rating(label)


def _check_labels(
    metric: str, samples: Sequence[RagasSample], draft: ExportDraft
) -> bool:
    """Whether all labels are known. The accepted ones alone would flatter the judge."""
    rejected = sum(sample.is_accepted is False for sample in samples)
    if not rejected or all(map(_is_pass_or_fail, samples)):
        return True
    draft.warn(
        f"Left out all labels of {quoted(metric)}, since people rejected"
        f" {count(rejected, 'score')} without giving the right one. Edit and accept"
        " those in Ragas, or label the items with `judgecal review`."
    )
    return False


def _is_pass_or_fail(sample: RagasSample) -> bool:
    if sample.only_prompt.prompt_output.score is not None:
        return False
    return rating_value(sample.metric_output) in (0, 1, None)


def _check_verdicts(
    metric: str, samples: Sequence[RagasSample], draft: ExportDraft
) -> bool:
    """Whether all verdicts are known. The unedited ones alone would flatter it too."""
    lost = sum(sample.is_edited and _verdict(sample) is None for sample in samples)
    if lost:
        draft.warn(
            f"Left out all verdicts on {quoted(metric)}, since people's edits replaced"
            f" {count(lost, 'score')} of the judge. Add a judge to the spec, to have"
            " the items graded again."
        )
    return not lost


def _verdict(sample: RagasSample) -> float | None:
    said = sample.only_prompt.prompt_output.number
    if said is not None and not sample.is_average:
        return said
    if sample.is_edited:
        return None
    return sample.metric_output


def _label(sample: RagasSample) -> float | None:
    edit = sample.only_prompt.edited_output or RagasReply()
    if sample.is_accepted and edit.number is not None and not sample.is_average:
        return edit.number
    if sample.is_accepted or sample.metric_output is None:
        return sample.metric_output
    return 1 - sample.metric_output


def _item(sample: RagasSample, place: Place, copies: Counter[str]) -> ExportedItem:
    """Ragas has no ids, so an item is named after its content."""
    content = without_blanks(sample.metric_input)
    content = dict(sorted(content.items()))
    name = hash_of(content)
    copies[name] += 1
    if copies[name] > 1:
        name = f"{name}-{copies[name]}"
    question = content.pop("user_input", None)
    answer = content.pop("response", None)
    fields = {_FIELD_NAMES.get(key, key): value for key, value in content.items()}
    return ExportedItem(name, place, input=question, output=answer, fields=fields)


IMPORTER = Importer(name="ragas", title="Ragas", recognises=_recognises, read=_read)
