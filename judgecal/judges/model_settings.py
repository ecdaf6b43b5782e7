"""The keys of a spec that choose a model and say how it is asked."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from judgecal.core.errors import Place, Problems
from judgecal.core.models import Model, Price, is_loopback

MODEL_KEYS = ("model", "server", "api", "effort", "max_tokens", "price")
_ALIASES = {
    "claude-haiku-4-5": "claude-haiku-4-5-20251001",
    "claude-opus-4-5": "claude-opus-4-5-20251101",
}


def _model(
    settings: dict[str, Any],
    places: Mapping[str, Place],
    instead: str | None,
    problems: Problems,
) -> Model:
    if instead and instead != settings.get("model"):
        settings.pop("price", None)
        settings["model"] = instead
        if instead.startswith("claude-") and is_loopback(settings.get("server")):
            problems.warn(
                places["server"],
                f"{instead} is asked at Anthropic, so the local server, api and"
                " max_tokens are set aside.",
            )
            settings = {
                key: settings[key] for key in ("model", "effort") if key in settings
            }
    name = settings.pop("model", "").strip()
    if not name and "model" not in places:
        problem = (
            "this judge has no model. Add a line such as 'model: claude-opus-5-5', here"
            " or at the top."
        )
        problems.add(
            places[""],
            f"{problem} For verdicts you already have, write 'verdicts: COLUMN'.",
        )
    elif name in _ALIASES or name.endswith(("-latest", ":latest")):
        fixed = (
            f"Write {_ALIASES[name]}" if name in _ALIASES else "Name an exact version"
        )
        problems.warn(
            places.get("model", places[""]),
            f"{name} is an alias that can be repointed to another model, which would"
            f" void this calibration. {fixed}.",
        )
    usual = (
        "openai"
        if name.startswith("gpt-")
        else "anthropic"
        if name.startswith("claude-")
        else None
    )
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
            problems.add(
                places["server"],
                "this is not an address. Write it like: http://127.0.0.1:8080",
            )
    price = settings.pop("price", {})
    return Model(
        name,
        price=Price(**price) if {"input", "output"} <= price.keys() else None,
        **settings,
    )
