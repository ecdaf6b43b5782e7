"""Anthropic's Messages API."""

from types import ModuleType
from typing import Any

from judgecal.core.calls import CUT_OFF, Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.llm.providers.sdk import Sdk
from judgecal.llm.providers.token_counts import token_count

HOST = "https://api.anthropic.com"
PATH = "/v1/messages"
PACKAGE = "anthropic"
KEY_VARIABLE = "ANTHROPIC_API_KEY"
ADDRESS_VARIABLE = "ANTHROPIC_BASE_URL"
MODEL_PREFIX = "claude-"
REQUIRED_HEADERS = frozenset({"anthropic-version"})
TAKES_BATCHES = True
TAKES_CACHE_MARKS = True
ALIASES = {
    "claude-haiku-4-5": "claude-haiku-4-5-20251001",
    "claude-opus-4-5": "claude-opus-4-5-20251101",
}
MAX_TOKENS_FIELDS: tuple[str, ...] = ("max_tokens",)
RATE_LIMIT_HEADERS = {
    "requests": "anthropic-ratelimit-requests-{}",
    "tokens": "anthropic-ratelimit-tokens-{}",
    "input": "anthropic-ratelimit-input-tokens-{}",
    "output": "anthropic-ratelimit-output-tokens-{}",
}

_KEY_HEADERS = ("authorization", "x-api-key")
_PROBLEMS_BY_STOP_REASON = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": (
        "cut off, because the model's context was full; shorten the prompt"
    ),
    "schema_enforcement_failed": "the model could not keep to the reply format",
    "pause_turn": "the model paused before it ended",
}


def sdk(package: ModuleType) -> Sdk:
    return Sdk(
        client=package.AsyncAnthropic,
        http_client=package.DefaultAsyncHttpxClient,
        error=package.AnthropicError,
        connection_error=package.APIConnectionError,
    )


def has_credentials(client: Any) -> bool:
    # `credentials` is set by a profile or by identity federation.
    if client.api_key or client.auth_token or client.credentials is not None:
        return True
    # A gateway's key can come from ANTHROPIC_CUSTOM_HEADERS.
    for name, value in client.default_headers.items():
        if name.lower() in _KEY_HEADERS and value:
            return True
    return False


def secrets(client: Any) -> list[str | None]:
    return [client.api_key, client.auth_token]


def base_url(server: str) -> str:
    return server.rstrip("/").removesuffix("/v1")


def _cached_block(text: str) -> Json:
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def request(model: Model, prompt: Prompt, shared: int | None = None) -> Json:
    body: Json = {"model": model.name, "max_tokens": model.max_tokens}

    # A mark caches all that comes before it too, so one is enough.
    if prompt.system and shared == 0:
        body["system"] = [_cached_block(prompt.system)]
    elif prompt.system:
        body["system"] = prompt.system

    content: str | list[Json] = prompt.user
    if shared:
        rest = {"type": "text", "text": prompt.user[shared:]}
        content = [_cached_block(prompt.user[:shared]), rest]
    body["messages"] = [{"role": "user", "content": content}]

    output_config: Json = {}
    if model.effort:
        output_config["effort"] = model.effort
    if prompt.schema:
        output_config["format"] = {"type": "json_schema", "schema": prompt.schema}
    if output_config:
        body["output_config"] = output_config
    return body


def _refusal(details: Json) -> str:
    category = details.get("category")
    if not category:
        return "refused"
    problem = f"refused ({category})"
    if category == "reasoning_extraction":
        problem += "; ask for a short explanation, not for its reasoning"
    return problem


def reply(body: Json) -> Reply:
    stop_reason = body.get("stop_reason") or ""
    problem = _PROBLEMS_BY_STOP_REASON.get(stop_reason)
    if stop_reason == "refusal":
        problem = _refusal(body.get("stop_details") or {})

    texts = [block["text"] for block in body["content"] if block["type"] == "text"]
    usage = body.get("usage") or {}
    return Reply(
        text="\n".join(texts),
        problem=problem,
        cut_off=stop_reason == "max_tokens",
        model=str(body.get("model") or ""),
        input_tokens=token_count(usage, "input_tokens"),
        cache_write=token_count(usage, "cache_creation_input_tokens"),
        cache_read=token_count(usage, "cache_read_input_tokens"),
        output_tokens=token_count(usage, "output_tokens"),
    )
