"""Judges: a model with a prompt, columns of verdicts made elsewhere, or a jury of other judges."""

from judgecal.core.errors import Problems
from judgecal.core.judge import ColumnJudge, Judge, ModelJudge
from judgecal.core.models import Model
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.judges.column_judge import COLUMN_KEYS, _column_judge
from judgecal.judges.jury import _jury
from judgecal.judges.model_judge import _model_judge


def parse_judges(
    document: Map, model: str | None, dataset: Dataset, problems: Problems
) -> dict[str, Judge]:
    entries: Map = document["judges"]
    single: dict[str, ModelJudge | ColumnJudge] = {}
    for name, entry in entries.items():
        if entry.lost(
            "jury", "verdicts", "prompt"
        ):  # what kind of judge was meant is not known
            single[name] = ModelJudge(name, Model(""), {"": entry.place})
            continue
        kind = next((key for key in ("jury", "verdicts") if key in entry), None)
        fitting = {
            "jury": {"jury"},
            "verdicts": {*COLUMN_KEYS, "model"},
            None: entry.keys() - COLUMN_KEYS,
        }[kind]
        for key in [key for key in entry if key not in fitting]:
            why = (
                f"does not go with '{kind}', which asks no model of its own"
                if kind
                else "goes only with 'verdicts'"
            )
            problems.add(
                entry.at(key), f"'{key}' {why}. Remove it, or move it to another judge."
            )
        if kind == "verdicts":
            single[name] = _column_judge(name, entry, dataset, problems)
        elif kind is None:
            single[name] = _model_judge(name, document, model, dataset, problems)
    return {
        name: single.get(name) or _jury(name, entry, single, problems)
        for name, entry in entries.items()
    }
