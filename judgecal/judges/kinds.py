"""The table of the kinds of judge, and the reading of a spec's `judges` by it."""

from judgecal.core.calls import Json
from judgecal.core.errors import Problems
from judgecal.core.judge import Judge
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.judges import column_judge, jury, model_judge
from judgecal.judges.declaration import Declaration, JudgeEntry

# They are read in this order, so a kind can be made of the kinds before it.
KINDS = (model_judge.KIND, column_judge.KIND, jury.KIND)

_MARKERS = tuple(kind.marker for kind in KINDS if kind.marker)


def judge_keys() -> dict[str, Json]:
    """The JSON schema of every key that a judge can have."""
    keys: dict[str, Json] = {}
    for kind in KINDS:
        keys.update(kind.keys)
    return keys


def _kind_of(keys: Map) -> Declaration:
    for kind in reversed(KINDS):
        if kind.marker in keys:
            return kind
    return model_judge.KIND


def _why_misplaced(key: str, kind: Declaration) -> str:
    if key == "pass_if":
        return f"is for a judge that gives numbers, which a '{kind.marker}' does not"
    if kind.marker:
        return f"does not go with '{kind.marker}', which asks no model of its own"
    owner = next(other for other in KINDS if key in other.keys)
    return f"goes only with '{owner.marker}'"


def _parse(entry: JudgeEntry, kind: Declaration) -> Judge:
    for key in entry.keys:
        if key not in kind.keys:
            entry.problems.add(
                entry.keys.place_of(key),
                f"'{key}' {_why_misplaced(key, kind)}. Remove it, or move it to another"
                " judge.",
            )
    return kind.parse(entry)


def _in_order(judges: dict[str, Judge], entries: Map) -> dict[str, Judge]:
    return {name: judges[name] for name in entries if name in judges}


def parse_judges(
    document: Map,
    dataset: Dataset,
    problems: Problems,
    *,
    trials: int,
    model_override: str | None,
) -> dict[str, Judge]:
    """The spec's judges, by name and in the order that it lists them."""
    entries: Map = document["judges"]
    judges: dict[str, Judge] = {}
    for name, keys in entries.items():
        if keys.was_rejected("prompt", *_MARKERS):  # which kind was meant is not known
            judges[name] = model_judge.placeholder(name, keys.place, trials=trials)
    for kind in KINDS:
        others = _in_order(judges, entries)
        for name, keys in entries.items():
            if name in judges or _kind_of(keys) is not kind:
                continue
            entry = JudgeEntry(
                name=name,
                keys=keys,
                document=document,
                dataset=dataset,
                problems=problems,
                trials=trials,
                model_override=model_override,
                others=others,
            )
            judges[name] = _parse(entry, kind)
    return _in_order(judges, entries)
