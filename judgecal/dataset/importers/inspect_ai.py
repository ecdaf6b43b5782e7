"""Inspect AI's logs, as .eval or .json.

An edit overwrites a score's value, so an edited score is read from its history.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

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
from judgecal.dataset.importers.export_values import rating_value, read_as, read_time
from judgecal.dataset.importers.skip_reasons import NO_SINGLE_VALUE

_UNCHANGED = "UNCHANGED"
# Correct, incorrect, partly correct and no answer, as Inspect itself counts them.
_GRADES: dict[str, bool | float] = {"C": True, "I": False, "P": 0.5, "N": False}
_CODE_SCORERS = frozenset(
    {
        "answer",
        "choice",
        "exact",
        "f1",
        "includes",
        "match",
        "math",
        "pattern",
        "perplexity",
        "target_perplexity",
    }
)
_NO_GRADE = "Grade not found in model output"  # older releases score this as I
_NO_AUTHOR = (
    "They are edits that name no author, so a program may have made them. Give each"
    " edit a `provenance`."
)


class InspectRun(Struct):
    task: str = ""
    model: str = ""
    eval_id: str = ""
    created: str = ""


class InspectHeader(Struct):
    eval: InspectRun


class InspectProvenance(Struct):
    author: str = ""
    timestamp: str | None = None
    reason: str | None = None


class InspectEdit(Struct):
    value: Any = _UNCHANGED
    answer: Any = None
    explanation: str | None = None
    provenance: InspectProvenance | None = None


class InspectScore(Struct):
    value: Any = None
    explanation: str | None = None
    history: list[InspectEdit] | None = None


class InspectOutput(Struct):
    completion: str | None = None


class InspectSample(Struct):
    id: str | int
    epoch: int = 1
    input: Any = None
    target: Any = None
    messages: list[dict[str, Any]] | None = None
    output: InspectOutput | None = None
    scores: dict[str, InspectScore] | None = None
    error: Any = None
    invalidation: Any = None


class InspectLog(NamedTuple):
    run: InspectRun
    samples: Iterable[ExportEntry]


def _recognises(file: ExportFile) -> bool:
    match file.first_record():
        case {"eval": {"task": _, "model": _}}:
            return True
    return file.ending == ".eval"


def _read(files: Sequence[ExportFile]) -> Export:
    logs = [_log(file) for file in files]
    naming = _naming([log.run for log in logs])
    draft = ExportDraft()
    for log in logs:
        for entry in log.samples:
            sample = entry.read_as(InspectSample)
            item = _item(sample, log.run, naming, entry.place)
            if sample.error or sample.invalidation or item.output is None:
                draft.leave_out(item.id)
            else:
                draft.add_item(item)
            for name, score in (sample.scores or {}).items():
                _add_score(draft, item, name, score)
    return draft.finish()


def _log(file: ExportFile) -> InspectLog:
    if file.ending == ".eval":
        # Only a .eval file needs Zstandard, which takes time to load.
        from judgecal.dataset.importers import inspect_archive

        header = inspect_archive.read_header(file).read_as(InspectHeader)
        return InspectLog(header.eval, inspect_archive.read_samples(file))
    match file.document:
        case {"samples": list(samples)}:
            header = read_as(file.document, InspectHeader, file.place)
            return InspectLog(header.eval, file.numbered(samples))
    raise Mistake.at(
        file.place,
        "this holds no samples of an Inspect AI log. Use the whole log, from a run"
        " without --no-log-samples.",
    )


def _naming(runs: list[InspectRun]) -> tuple[str, ...]:
    """The fewest facts about a run that tell it from the others, for ids."""
    every_fact = ("task", "model", "created", "eval_id")
    different_runs = len({_facts(run, every_fact) for run in runs})
    for names in ((), ("task",), ("model",), every_fact[:2], every_fact[:3]):
        if len({_facts(run, names) for run in runs}) == different_runs:
            return names
    return every_fact


def _facts(run: InspectRun, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(getattr(run, name) for name in names)


def _item(
    sample: InspectSample, run: InspectRun, naming: tuple[str, ...], place: Place
) -> ExportedItem:
    case = str(sample.id)
    if "task" in naming:
        case = f"{run.task}/{case}"

    turns = list(sample.messages or [])
    output: Any = (sample.output or InspectOutput()).completion
    if turns and turns[-1].get("role") == "assistant":
        reply = turns.pop()
        if not output or reply.get("tool_calls"):
            output = reply
    return ExportedItem(
        id="/".join([*_facts(run, naming), str(sample.id), str(sample.epoch)]),
        place=place,
        input=turns or sample.input,
        output=output,
        fields={
            "case": case,
            "expected": sample.target,
            "model": run.model,
            "epoch": sample.epoch,
        },
    )


def _add_score(
    draft: ExportDraft, item: ExportedItem, name: str, score: InspectScore
) -> None:
    history = score.history or [
        InspectEdit(value=score.value, explanation=score.explanation)
    ]
    for index, edit in enumerate(history):
        if edit.value == _UNCHANGED:
            continue
        if edit.provenance is not None:
            rating = _persons_rating(item, name, edit, edit.provenance)
        elif index > 0 or _UNCHANGED in (edit.answer, edit.explanation):
            # A scorer's own score comes first, and never leaves a field unchanged.
            draft.skip_rating(name, _NO_AUTHOR)
            continue
        elif _is_code(name):
            continue
        else:
            rating = _judges_rating(item, name, edit)

        _add_values(draft, rating, edit.value)


def _add_values(draft: ExportDraft, rating: ExportedRating, values: Any) -> None:
    if rating.kind is RaterKind.JUDGE and rating.reason.startswith(_NO_GRADE):
        values = None
    for metric, value in _values(rating.metric, values):
        if isinstance(value, list | dict):
            draft.skip_rating(metric, NO_SINGLE_VALUE)
        else:
            value = rating_value(_GRADES.get(value, value))
            draft.add_rating(rating._replace(metric=metric, value=value))


def _is_code(name: str) -> bool:
    """A scorer that a task uses again gets a digit after its name."""
    return name in _CODE_SCORERS or (name[-1:].isdigit() and name[:-1] in _CODE_SCORERS)


def _judges_rating(item: ExportedItem, name: str, edit: InspectEdit) -> ExportedRating:
    return ExportedRating(
        item=item.id,
        metric=name,
        kind=RaterKind.JUDGE,
        value=None,
        place=item.place,
        reason=edit.explanation or "",
    )


def _persons_rating(
    item: ExportedItem, name: str, edit: InspectEdit, provenance: InspectProvenance
) -> ExportedRating:
    reason = edit.explanation
    if reason in (None, _UNCHANGED):
        reason = provenance.reason
    return ExportedRating(
        item=item.id,
        metric=name,
        kind=RaterKind.PERSON,
        value=None,
        place=item.place,
        rater=provenance.author,
        reason=reason or "",
        at=read_time(provenance.timestamp, item.place),
    )


def _values(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each metric of a score, with its value. One scorer may give several."""
    if not isinstance(value, dict):
        yield name, value
        return
    for key, inner in value.items():
        yield f"{name}_{key}", inner


IMPORTER = Importer(
    name="inspect", title="Inspect AI", recognises=_recognises, read=_read
)
