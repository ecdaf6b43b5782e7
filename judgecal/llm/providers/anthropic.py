"""Anthropic's Messages API."""

from judgecal.core.calls import CUT_OFF, Json, Prompt, Reply
from judgecal.core.models import Model
from judgecal.llm.providers.usage import token_count

HOST = "https://api.anthropic.com"
PATH = "/v1/messages"

_PROBLEMS = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": (
        "cut off, because the model's context was full; shorten the prompt"
    ),
    "schema_enforcement_failed": "the model could not keep to the reply format",
    "pause_turn": "the model paused before it ended",
    "refusal": "refused",
}


def base_url(server: str) -> str:
    return server.rstrip("/").removesuffix("/v1")


def request(model: Model, prompt: Prompt, shared: int | None = None) -> Json:
    def cached(text: str) -> Json:
        return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}

    body: Json = {"model": model.name, "max_tokens": model.max_tokens}
    if prompt.system:
        body["system"] = [cached(prompt.system)] if shared == 0 else prompt.system
    parts = (
        [cached(prompt.user[:shared]), {"type": "text", "text": prompt.user[shared:]}]
        if shared
        else None
    )
    body["messages"] = [{"role": "user", "content": parts or prompt.user}]
    config: Json = {"effort": model.effort} if model.effort else {}
    if prompt.schema:
        config["format"] = {"type": "json_schema", "schema": prompt.schema}
    return body | {"output_config": config} if config else body


def reply(body: Json) -> Reply:
    problem, usage = (
        _PROBLEMS.get(body.get("stop_reason") or ""),
        body.get("usage") or {},
    )
    if problem == "refused" and (
        category := (body.get("stop_details") or {}).get("category")
    ):
        advice = (
            "; ask for a short explanation, not for its reasoning"
            if category == "reasoning_extraction"
            else ""
        )
        problem = f"refused ({category}){advice}"
    counts = (
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
        "output_tokens",
    )
    sent, written, read, received = (token_count(usage, name) for name in counts)
    text = "\n".join(
        block["text"] for block in body["content"] if block["type"] == "text"
    )
    return Reply(
        text, problem, str(body.get("model") or ""), sent, written, read, received
    )
