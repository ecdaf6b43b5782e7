"""A judge that asks a model."""

from judgecal.core.errors import Problems
from judgecal.core.items import Item
from judgecal.core.judge import ModelJudge
from judgecal.core.text import field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import check_cells
from judgecal.files.located import Map
from judgecal.judges.model_settings import MODEL_KEYS, _model
from judgecal.judges.prompts.checks import (
    check_answers,
    check_field,
    check_shows_no_label,
    check_shows_the_item,
    check_template,
)
from judgecal.judges.prompts.templates import fields_in


def _examples(entry: Map, dataset: Dataset, problems: Problems) -> tuple[Item, ...]:
    by_id = {item.id: item for item in dataset.items} if "examples" in entry else {}
    examples = []
    for index, name in enumerate(entry["examples"] if by_id else ()):
        place, item = entry["examples"].at(index), by_id.get(name.strip())
        if item is None:
            dev = [known.id for known in dataset.items if not known.holdout]
            problems.add(
                place, f"there is no item with the id '{name}'. {suggest(name, dev)}"
            )
        elif item.holdout:
            problems.add(
                place,
                f"'{name}' is in the holdout, which the judge must not learn from."
                " Choose a dev item.",
            )
        elif not any(item.labels.values()):
            problems.add(
                place,
                f"'{name}' has no label, so it cannot be an example. Label it, or"
                " choose another.",
            )
        else:
            examples.append(item)
    return tuple(examples)


def _model_judge(
    name: str,
    document: Map,
    instead: str | None,
    dataset: Dataset,
    problems: Problems,
) -> ModelJudge:
    entry = document["judges"][name]
    places = {"": document["judges"].at(name)} | {
        key: part.at(key) for part in (document, entry) for key in part.lines
    }
    settings = {
        key: part[key]
        for part in (document, entry)
        for key in MODEL_KEYS
        if key in part
    }
    if (
        "model" in entry
        and "price" not in entry
        and entry["model"] != document.get("model", entry["model"])
    ):
        settings.pop("price", None)  # the price at the top is another model's
    for key in ("prompt", "system"):
        if key in entry:
            check_template(entry[key], entry.at(key), dataset, problems)
    if "prompt" in entry:
        check_shows_the_item(entry, dataset, problems)
    for field in entry.get("show", ()):
        check_field(field, entry.at("show"), dataset, problems)
    if "prompt" in entry and "show" in entry:
        problems.add(
            entry.at("show"),
            "'show' is for the built-in prompt. Put {{ name }} in your own prompt"
            " instead.",
        )
    for criterion in dataset.criteria if "prompt" not in entry else ():
        if not criterion.description and not document["criteria"][criterion.name].lost(
            "description"
        ):
            problem = (
                "the built-in prompt needs to know what to ask. Give"
                f" '{criterion.name}' a 'description'."
            )
            problems.add(document["criteria"].at(criterion.name), problem)
    judge = ModelJudge(
        name,
        _model(settings, places, instead, problems),
        places,
        entry.get("prompt"),
        entry.get("system"),
        entry.get("notes", "").strip(),
        _examples(entry, dataset, problems),
        (
            *map(field_name, entry.get("show", ())),
            *fields_in(entry.get("system"), entry.get("prompt")),
        ),
        entry.get("reply") == "one word",
        len(dataset.criteria) > 1,
    )
    check_shows_no_label(judge, dataset, problems)
    check_cells(
        dataset.items,
        judge.shows if judge.prompt else ("expected", *judge.shows),
        dataset.layout,
        problems,
    )
    for criterion in dataset.criteria:
        if judge.prompt is None or criterion.scale.pairwise:
            check_answers(judge, criterion, "this judge", places[""], dataset, problems)
    return judge
