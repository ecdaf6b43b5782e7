"""The APIs that models are asked with, one module a provider.

To add one, write a module that fits `Provider` and list it in `PROVIDERS`.
"""

import json
from types import ModuleType
from typing import Any, Protocol

from judgecal.core.calls import Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.core.text import fingerprint
from judgecal.llm.providers import anthropic, openai
from judgecal.llm.providers.sdk import Sdk


class Provider(Protocol):
    """What a provider's module defines. It does not import its SDK, which is slow."""

    HOST: str
    PATH: str
    PACKAGE: str  # its SDK, as pip and `import` name it
    KEY_VARIABLE: str
    ADDRESS_VARIABLE: str
    MODEL_PREFIX: str  # how the names of its own models start
    REQUIRED_HEADERS: frozenset[str]  # which even an untrusted server is sent
    TAKES_BATCHES: bool  # in the way of Anthropic's Message Batches API
    TAKES_CACHE_MARKS: bool
    ALIASES: dict[str, str]  # names that can be repointed -> the exact name
    MAX_TOKENS_FIELDS: tuple[str, ...]  # what its requests may call max_tokens
    # By what is limited (requests, tokens, input or output), the header that tells of
    # it, with {} in place of "limit" or "remaining".
    RATE_LIMIT_HEADERS: dict[str, str]

    def sdk(self, package: ModuleType) -> Sdk:
        """Pick out the classes of the imported `PACKAGE`."""

    def has_credentials(self, client: Any) -> bool:
        """Whether the SDK's client found anything to sign its requests with."""

    def secrets(self, client: Any) -> list[str | None]:
        """What the SDK's client holds that must never be shown or recorded."""

    def base_url(self, server: str) -> str:
        """A server's address as the SDK wants it, ready for `PATH` to follow."""

    def request(self, model: Model, prompt: Prompt, shared: int | None = None) -> Json:
        """The body of a request.

        `shared` asks to cache the system prompt and that many characters of the user's.
        """

    def reply(self, body: Json) -> Reply:
        """Read the body of a response. Raises one of `UNREADABLE` if it is no reply."""


PROVIDERS: dict[str, Provider] = {"anthropic": anthropic, "openai": openai}


def usual_api(model_name: str) -> str | None:
    """The api that a model is usually asked with, if its name tells."""
    for api, provider in PROVIDERS.items():
        if model_name.startswith(provider.MODEL_PREFIX):
            return api
    return None


def exact_name(model_name: str) -> str | None:
    """The model that a known alias stands for."""
    for provider in PROVIDERS.values():
        if model_name in provider.ALIASES:
            return provider.ALIASES[model_name]
    return None


def address(model: Model) -> str:
    """Where the spec says that requests go; never an address from the environment."""
    provider = PROVIDERS[model.api]
    return provider.base_url(model.server or provider.HOST) + provider.PATH


def digest(model: Model, prompt: Prompt) -> str:
    """The fingerprint of a request.

    Keys stay unsorted, since the order of a schema's properties is part of the request.
    """
    body = PROVIDERS[model.api].request(model, prompt)
    return fingerprint(model.api, model.server or "", json.dumps(body), length=32)
