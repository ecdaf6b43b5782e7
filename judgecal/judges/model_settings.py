"""The keys of a spec that choose a model and say how it is asked."""

from typing import Any
from urllib.parse import urlsplit

from judgecal.core.errors import Place
from judgecal.core.models import SUGGESTED_MODEL, Model, Price, is_loopback
from judgecal.judges.declaration import JudgeEntry
from judgecal.llm.providers import anthropic, exact_name, usual_api

MODEL_KEYS = ("model", "server", "api", "effort", "max_tokens", "price")

Settings = dict[str, Any]


def setting_places(entry: JudgeEntry) -> dict[str, Place]:
    """Where each key stands: under the judge, or else at the top of the spec."""
    places = {}
    for block in (entry.document, entry.keys):
        for key in block.lines:
            places[key] = block.place_of(key)
    return places


def _written_settings(entry: JudgeEntry) -> Settings:
    """The judge's own settings, over those at the top of the spec."""
    top = {key: entry.document[key] for key in MODEL_KEYS if key in entry.document}
    own = {key: entry.keys[key] for key in MODEL_KEYS if key in entry.keys}
    if "model" in own and "model" in top and own["model"] != top["model"]:
        top.pop("price", None)  # it is another model's
    return top | own


class _ModelReader:
    """Reads and checks one judge's settings."""

    def __init__(self, entry: JudgeEntry) -> None:
        self._entry = entry
        self._problems = entry.problems
        self._places = setting_places(entry)

    def _place_of(self, key: str) -> Place:
        return self._places.get(key, self._entry.place)

    def _with_override(self, settings: Settings) -> Settings:
        name = self._entry.model_override
        if not name or name == settings.get("model"):
            return settings
        settings.pop("price", None)
        settings["model"] = name
        is_claude = name.startswith(anthropic.MODEL_PREFIX)
        if is_claude and is_loopback(settings.get("server")):
            self._problems.warn(
                self._place_of("server"),
                f"{name} is asked at Anthropic, so the local server, api and max_tokens"
                " are set aside.",
            )
            for key in ("server", "api", "max_tokens"):
                settings.pop(key, None)
        return settings

    def _check_name(self, name: str) -> None:
        if not name and "model" not in self._places:
            self._problems.add(
                self._entry.place,
                "this judge has no model. Add a line such as 'model:"
                f" {SUGGESTED_MODEL}', here or at the top. For verdicts you already"
                " have, write 'verdicts: COLUMN'.",
            )
        elif exact := exact_name(name):
            self._warn_of_alias(name, fix=f"Write {exact}")
        elif name.endswith(("-latest", ":latest")):
            self._warn_of_alias(name, fix="Name an exact version")

    def _warn_of_alias(self, name: str, fix: str) -> None:
        self._problems.warn(
            self._place_of("model"),
            f"{name} is an alias that can be repointed to another model, which would"
            f" void this calibration. {fix}.",
        )

    def _check_api(self, model: Model) -> None:
        usual = usual_api(model.name)
        if usual and model.server is None and model.api != usual:
            self._problems.warn(
                self._place_of("api"),
                f"{model.name} is usually asked with 'api: {usual}'. Check this judge's"
                " api.",
            )

    def _check_server(self, server: str) -> None:
        try:
            _ = urlsplit(server).port
        except ValueError:
            self._problems.add(
                self._place_of("server"),
                "this is not an address. Write it like: http://127.0.0.1:8080",
            )

    def read(self) -> Model:
        settings = self._with_override(_written_settings(self._entry))
        name = settings.pop("model", "").strip()
        self._check_name(name)
        if "server" in settings:
            settings["server"] = settings["server"].rstrip("/")
            self._check_server(settings["server"])
        price = settings.pop("price", {})
        if "input" in price and "output" in price:
            settings["price"] = Price(**price)
        model = Model(name, **settings)
        self._check_api(model)
        return model


def parse_model(entry: JudgeEntry) -> Model:
    return _ModelReader(entry).read()
