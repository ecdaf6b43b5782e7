"""Judges: a model with a prompt, columns of verdicts made elsewhere, or a jury of other judges."""

from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from judgecal.errors import Place, Problems
from judgecal.labels import Criterion
from judgecal.model import ColumnJudge, Columns, Item, Judge, Jury, Model, ModelJudge, Price
from judgecal.spec.items import check_cells, column_for
from judgecal.spec.layout import COLUMN_KEYS
from judgecal.spec.located import Map
from judgecal.spec.material import Material
from judgecal.spec.shown import (
    check_answers,
    check_field,
    check_shows_no_label,
    check_shows_the_item,
    check_template,
)
from judgecal.spec.sources import no_such_column
from judgecal.spec.templates import fields_in
from judgecal.text import field_name, suggest

MODEL_KEYS = ("model", "server", "api", "effort", "max_tokens", "price")
_ALIASES = {"claude-haiku-4-5": "claude-haiku-4-5-20251001", "claude-opus-4-5": "claude-opus-4-5-20251101"}


def is_loopback(server: str | None) -> bool:
    try:
        host = urlsplit(server or "").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _model(
    settings: dict[str, Any], places: Mapping[str, Place], instead: str | None, problems: Problems
) -> Model:
    if instead and instead != settings.get("model"):
        settings.pop("price", None)
        settings["model"] = instead
        if instead.startswith("claude-") and is_loopback(settings.get("server")):
            problems.warn(
                places["server"],
                f"{instead} is asked at Anthropic, so the local server, api and max_tokens are set aside.",
            )
            settings = {key: settings[key] for key in ("model", "effort") if key in settings}
    name = settings.pop("model", "").strip()
    if not name and "model" not in places:
        problem = "this judge has no model. Add a line such as 'model: claude-opus-5-5', here or at the top."
        problems.add(places[""], f"{problem} For verdicts you already have, write 'verdicts: COLUMN'.")
    elif name in _ALIASES or name.endswith(("-latest", ":latest")):
        fixed = f"Write {_ALIASES[name]}" if name in _ALIASES else "Name an exact version"
        problems.warn(
            places.get("model", places[""]),
            f"{name} is an alias that can be repointed to another model, which would void this calibration."
            f" {fixed}.",
        )
    usual = "openai" if name.startswith("gpt-") else "anthropic" if name.startswith("claude-") else None
    if usual and "server" not in settings and settings.get("api", "anthropic") != usual:
        problems.warn(
            places.get("api", places[""]),
            f"{name} is usually asked with 'api: {usual}'. Check this judge's api.",
        )
    if "server" in settings:
        settings["server"] = settings["server"].rstrip("/")
        try:
            _ = urlsplit(settings["server"]).port
        except ValueError:
            problems.add(places["server"], "this is not an address. Write it like: http://127.0.0.1:8080")
    price = settings.pop("price", {})
    return Model(name, price=Price(**price) if {"input", "output"} <= price.keys() else None, **settings)


def _examples(entry: Map, material: Material, problems: Problems) -> tuple[Item, ...]:
    by_id = {item.id: item for item in material.items} if "examples" in entry else {}
    examples = []
    for index, name in enumerate(entry["examples"] if by_id else ()):
        place, item = entry["examples"].at(index), by_id.get(name.strip())
        if item is None:
            dev = [known.id for known in material.items if not known.holdout]
            problems.add(place, f"there is no item with the id '{name}'. {suggest(name, dev)}")
        elif item.holdout:
            problems.add(
                place, f"'{name}' is in the holdout, which the judge must not learn from. Choose a dev item."
            )
        elif not any(item.labels.values()):
            problems.add(
                place, f"'{name}' has no label, so it cannot be an example. Label it, or choose another."
            )
        else:
            examples.append(item)
    return tuple(examples)


def _model_judge(
    name: str, document: Map, instead: str | None, material: Material, problems: Problems
) -> ModelJudge:
    entry = document["judges"][name]
    places = {"": document["judges"].at(name)} | {
        key: part.at(key) for part in (document, entry) for key in part.lines
    }
    settings = {key: part[key] for part in (document, entry) for key in MODEL_KEYS if key in part}
    if "model" in entry and "price" not in entry and entry["model"] != document.get("model", entry["model"]):
        settings.pop("price", None)  # the price at the top is another model's
    for key in ("prompt", "system"):
        if key in entry:
            check_template(entry[key], entry.at(key), material, problems)
    if "prompt" in entry:
        check_shows_the_item(entry, material, problems)
    for field in entry.get("show", ()):
        check_field(field, entry.at("show"), material, problems)
    if "prompt" in entry and "show" in entry:
        problems.add(
            entry.at("show"), "'show' is for the built-in prompt. Put {{ name }} in your own prompt instead."
        )
    for criterion in material.criteria if "prompt" not in entry else ():
        if not criterion.description and not document["criteria"][criterion.name].lost("description"):
            problem = (
                f"the built-in prompt needs to know what to ask. Give '{criterion.name}' a 'description'."
            )
            problems.add(document["criteria"].at(criterion.name), problem)
    judge = ModelJudge(
        name,
        _model(settings, places, instead, problems),
        places,
        entry.get("prompt"),
        entry.get("system"),
        entry.get("notes", "").strip(),
        _examples(entry, material, problems),
        (*map(field_name, entry.get("show", ())), *fields_in(entry.get("system"), entry.get("prompt"))),
        entry.get("reply") == "one word",
        len(material.criteria) > 1,
    )
    check_shows_no_label(judge, material, problems)
    check_cells(
        material.items, judge.shows if judge.prompt else ("expected", *judge.shows), material.layout, problems
    )
    for criterion in material.criteria:
        if judge.prompt is None or criterion.scale.kind == "pairwise":
            check_answers(judge, criterion, "this judge", places[""], material, problems)
    return judge


def _column_judge(name: str, entry: Map, material: Material, problems: Problems) -> ColumnJudge:
    alone, table = len(material.criteria) == 1, material.table

    def fields(key: str, criterion: Criterion) -> tuple[str, ...]:
        found = []
        for written in entry.get(key, ()) if table else ():
            assert table
            column = column_for(written, criterion, alone or key == "reasons", table)
            if column is None:
                problems.add(
                    entry.at(key), no_such_column(written if alone else f"{written}.{criterion.name}", table)
                )
            elif column in material.layout.hidden:
                problems.add(
                    entry.at(key), f"'{written}' holds people's labels. Name the judge's own column."
                )
            found.append(column or "")
        return tuple(found)

    if "swapped" in entry and all(criterion.scale.kind != "pairwise" for criterion in material.criteria):
        problems.add(entry.at("swapped"), "'swapped' is for 'scale: pairwise'. Remove this line.")
    for key, allowed in (("swapped", {len(entry["verdicts"])}), ("reasons", {1, len(entry["verdicts"])})):
        if key in entry and len(entry[key]) not in allowed:
            problems.add(entry.at(key), f"'{key}' needs one column for each column under 'verdicts'.")
    columns = {
        criterion.name: Columns(
            fields("verdicts", criterion),
            fields("swapped", criterion) if criterion.scale.kind == "pairwise" else (),
            fields("reasons", criterion),
        )
        for criterion in material.criteria
    }
    return ColumnJudge(name, columns, entry.get("model", ""))


def _jury(name: str, entry: Map, others: Mapping[str, ModelJudge | ColumnJudge], problems: Problems) -> Jury:
    for index, member in enumerate(entry["jury"]):
        if member not in others:
            problem = f"'{member}' is not a judge that can sit on this jury. {suggest(member, others)}"
            problems.add(entry["jury"].at(index), problem)
        elif member in entry["jury"][:index]:
            problems.add(entry["jury"].at(index), f"'{member}' is on this jury twice. Remove one.")
    return Jury(name, tuple(others[member] for member in entry["jury"] if member in others))


def parse_judges(
    document: Map, model: str | None, material: Material, problems: Problems
) -> dict[str, Judge]:
    entries: Map = document["judges"]
    single: dict[str, ModelJudge | ColumnJudge] = {}
    for name, entry in entries.items():
        if entry.lost("jury", "verdicts", "prompt"):  # what kind of judge was meant is not known
            single[name] = ModelJudge(name, Model(""), {"": entry.place})
            continue
        kind = next((key for key in ("jury", "verdicts") if key in entry), None)
        fitting = {"jury": {"jury"}, "verdicts": {*COLUMN_KEYS, "model"}, None: entry.keys() - COLUMN_KEYS}[
            kind
        ]
        for key in [key for key in entry if key not in fitting]:
            why = (
                f"does not go with '{kind}', which asks no model of its own"
                if kind
                else "goes only with 'verdicts'"
            )
            problems.add(entry.at(key), f"'{key}' {why}. Remove it, or move it to another judge.")
        if kind == "verdicts":
            single[name] = _column_judge(name, entry, material, problems)
        elif kind is None:
            single[name] = _model_judge(name, document, model, material, problems)
    return {name: single.get(name) or _jury(name, entry, single, problems) for name, entry in entries.items()}
