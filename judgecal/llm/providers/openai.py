"""OpenAI's Chat Completions API, which vLLM, Ollama and llama.cpp also speak."""

from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from judgecal.core.calls import CUT_OFF, Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.llm.providers.sdk import Sdk
from judgecal.llm.providers.token_counts import token_count

HOST = "https://api.openai.com/v1"
PATH = "/chat/completions"
PACKAGE = "openai"
KEY_VARIABLE = "OPENAI_API_KEY"
ADDRESS_VARIABLE = "OPENAI_BASE_URL"
MODEL_PREFIX = "gpt-"
REQUIRED_HEADERS: frozenset[str] = frozenset()
TAKES_BATCHES = False
TAKES_CACHE_MARKS = False  # these servers cache a shared start unasked
ALIASES: dict[str, str] = {}
MAX_TOKENS_FIELDS: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
RATE_LIMIT_HEADERS = {
    "requests": "x-ratelimit-{}-requests",
    "tokens": "x-ratelimit-{}-tokens",
}

_PROBLEMS_BY_FINISH_REASON = {
    "length": CUT_OFF,
    "refusal": "refused",
    "content_filter": "refused (content filter)",
}


def sdk(package: ModuleType) -> Sdk:
    return Sdk(
        client=package.AsyncOpenAI,
        http_client=package.DefaultAsyncHttpxClient,
        error=package.OpenAIError,
        connection_error=package.APIConnectionError,
    )


def has_credentials(client: Any) -> bool:
    return bool(client.api_key or client.admin_api_key)


def secrets(client: Any) -> list[str | None]:
    return [client.api_key]


def base_url(server: str) -> str:
    has_path = urlsplit(server).path.strip("/")
    if has_path:
        return server.rstrip("/")
    return server.rstrip("/") + "/v1"


def _name_of_max_tokens(model: Model) -> str:
    """What the server calls the limit on a reply's length.

    OpenAI's reasoning models reject max_tokens. Some other servers know no other name.
    """
    if model.server and base_url(model.server) != HOST:
        return "max_tokens"
    return "max_completion_tokens"


def request(model: Model, prompt: Prompt, shared: int | None = None) -> Json:
    messages = []
    if prompt.system:
        messages.append({"role": "system", "content": prompt.system})
    messages.append({"role": "user", "content": prompt.user})

    body: Json = {
        "model": model.name,
        _name_of_max_tokens(model): model.max_tokens,
        "messages": messages,
    }
    if model.effort:
        body["reasoning_effort"] = model.effort
    if prompt.schema:
        schema = {"name": "reply", "strict": True, "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def reply(body: Json) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]

    finish_reason = choice.get("finish_reason") or ""
    if message.get("refusal"):
        finish_reason = "refusal"

    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")

    usage = body.get("usage") or {}
    details = usage.get("prompt_tokens_details") or {}
    cache_write = token_count(details, "cache_write_tokens")
    cache_read = token_count(details, "cached_tokens")
    uncached = token_count(usage, "prompt_tokens") - cache_write - cache_read
    return Reply(
        text=text,
        problem=_PROBLEMS_BY_FINISH_REASON.get(finish_reason),
        cut_off=finish_reason == "length",
        model=str(body.get("model") or ""),
        input_tokens=max(0, uncached),
        cache_write=cache_write,
        cache_read=cache_read,
        output_tokens=token_count(usage, "completion_tokens"),
    )
