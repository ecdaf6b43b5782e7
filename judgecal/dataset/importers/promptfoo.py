"""promptfoo's results, as JSON or JSON Lines."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.export import (
    Export,
    ExportedItem,
    Importer,
)
from judgecal.dataset.importers.export_draft import ExportDraft
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile
from judgecal.dataset.importers.export_values import decoded, hash_of
from judgecal.dataset.importers.promptfoo_grading import PromptfooGrading, read_grading

_CRASHED = 2  # a `failureReason`
_EXPORT_JSON = "Use the file from `promptfoo export eval latest -o results.json`."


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
        for rating in read_grading(result.grading_result or PromptfooGrading(), item):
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

    fields = {"case": case, "provider": provider, "prompt_name": result.prompt.label}
    for name, value in variables.items():
        if value == result.prompt.raw or name.startswith("_"):
            continue
        if name in fields:
            name = f"own {name}"
        fields[name] = value
    return ExportedItem(
        id=f"{case}-{hash_of([provider, prompt, output])}",
        place=place,
        input=prompt,
        output=output,
        fields=fields,
    )


IMPORTER = Importer(
    name="promptfoo", title="promptfoo", recognises=_recognises, read=_read
)
