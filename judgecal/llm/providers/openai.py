"""OpenAI's Chat Completions API, which vLLM, Ollama and llama.cpp also speak."""

from urllib.parse import urlsplit

from judgecal.core.calls import CUT_OFF, Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.llm.providers.usage import token_count

HOST = "https://api.openai.com/v1"
PATH = "/chat/completions"

_PROBLEMS = {"length": CUT_OFF, "content_filter": "refused (content filter)"}


def base_url(server: str) -> str:
    return server.rstrip("/") + ("" if urlsplit(server).path.strip("/") else "/v1")


def request(model: Model, prompt: Prompt, shared: int | None = None) -> Json:
    """`shared` has no use here: these servers cache a shared start unasked."""
    messages = [{"role": "system", "content": prompt.system}] if prompt.system else []
    # OpenAI's reasoning models reject max_tokens; some compatible servers know no other name.
    elsewhere = model.server and base_url(model.server) != HOST
    body: Json = {
        "model": model.name,
        "max_tokens" if elsewhere else "max_completion_tokens": model.max_tokens,
        "messages": [*messages, {"role": "user", "content": prompt.user}],
    }
    if model.effort:
        body["reasoning_effort"] = model.effort
    if prompt.schema:
        schema = {"name": "reply", "strict": True, "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def reply(body: Json) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    problem = (
        "refused"
        if choice["message"].get("refusal")
        else _PROBLEMS.get(choice.get("finish_reason") or "")
    )
    details, content = (
        usage.get("prompt_tokens_details") or {},
        choice["message"].get("content") or "",
    )
    written, read = (
        token_count(details, "cache_write_tokens"),
        token_count(details, "cached_tokens"),
    )
    sent, received = (
        token_count(usage, "prompt_tokens"),
        token_count(usage, "completion_tokens"),
    )
    text = (
        content
        if isinstance(content, str)
        else "".join(p["text"] for p in content if p["type"] == "text")
    )
    return Reply(
        text,
        problem,
        str(body.get("model") or ""),
        max(0, sent - written - read),
        written,
        read,
        received,
    )
