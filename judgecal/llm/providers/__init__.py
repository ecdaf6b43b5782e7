"""One module a provider: the shape of its requests and replies. Only `client` imports an SDK."""

import json
from typing import Protocol

from judgecal.core.calls import Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.core.text import fingerprint
from judgecal.llm.providers import anthropic, openai


class Provider(Protocol):
    HOST: str
    PATH: str

    def base_url(self, server: str) -> str: ...

    def request(self, model: Model, prompt: Prompt, shared: int | None = None) -> Json:
        """The body. `shared` asks to cache the system prompt and that many characters of the user's."""

    def reply(self, body: Json) -> Reply: ...


PROVIDERS: dict[str, Provider] = {"anthropic": anthropic, "openai": openai}


def usual_api(model_name: str) -> str | None:
    """The api that a model is usually asked with, if its name tells."""
    if model_name.startswith("gpt-"):
        return "openai"
    if model_name.startswith("claude-"):
        return "anthropic"
    return None


def address(model: Model) -> str:
    """Where the spec says that requests go; never an address from the environment."""
    provider = PROVIDERS[model.api]
    return provider.base_url(model.server or provider.HOST) + provider.PATH


def digest(model: Model, prompt: Prompt) -> str:
    """Names a request. Keys stay unsorted, since the order of a schema's properties is part of it."""
    return fingerprint(
        model.api,
        model.server or "",
        json.dumps(PROVIDERS[model.api].request(model, prompt)),
        length=32,
    )
