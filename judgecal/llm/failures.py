"""Why a request brought no reply, in plain words, and whether trying again could help."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from judgecal.core.calls import Asker
from judgecal.core.models import is_loopback
from judgecal.core.text import encodable, excerpt
from judgecal.llm.holdout import WITHHELD

_SPEND_CAP = re.compile(
    r"spend_limit|insufficient_quota|billing_hard_limit|credit balance|API usage limits"
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt")
_TOO_LONG = re.compile(r"too long|context.{0,20}(size|length|window)", re.IGNORECASE)
_SETTINGS = {
    "effort": "effort",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_tokens",
}

Kind = Literal[
    "rate limit", "busy", "time-out", "no server", "this item", "not found", "fatal"
]


class Failure(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.headers: Mapping[str, str] = {}


def key_variable(api: str) -> str:
    return f"{api.upper()}_API_KEY"


def about_the_key(api: str, problem: str = "No API key was found.") -> str:
    name = key_variable(api)
    line = f'$env:{name}="YOUR-KEY"' if os.name == "nt" else f"export {name}=YOUR-KEY"
    return (
        f"{problem} Set {name} to a key from your {api} account ({line}), then run this"
        " again."
    )


def no_server(asker: Asker, where: str) -> Failure:
    advice = "Check the address and your connection"
    if is_loopback(asker.model.server):
        advice = (
            f"Start the server for {asker.model.name}, or add --model claude-opus-5-5"
            " to ask Claude instead"
        )
    return Failure(
        "no server",
        f"New replies are needed, but nothing answers at {where}. {advice}.",
    )


def key_refused(asker: Asker, where: str, was_sent: bool) -> Failure:
    api = asker.model.api
    if was_sent:
        return Failure("fatal", about_the_key(api, "The API key was rejected."))
    advice = (
        f"set {api.upper()}_BASE_URL to {asker.model.server} and {key_variable(api)} to"
        " its key"
    )
    problem = f"{where} wants a key, and a server named in a spec is never sent yours."
    return Failure("fatal", f"{problem} If you trust it, {advice}.")


def _cause(asker: Asker, status: int, text: str) -> tuple[Kind, str]:
    name, api = asker.model.name, asker.model.api
    if status == 402 or (status in (400, 403, 429) and _SPEND_CAP.search(text)):
        return (
            "fatal",
            "The account has reached its spending cap; raise it with the provider.",
        )
    if status == 429:
        return "rate limit", "The rate limit did not lift."
    if status in (408, 409) or (status >= 500 and status != 501):
        return "busy", f"The service is failing (HTTP {status})."
    if status == 400 and _FILTERED.search(text):
        return (
            "this item",
            (
                "The provider's content filter blocks the prompt; reword or remove the"
                " item."
            ),
        )
    if status == 413 or (status == 400 and _TOO_LONG.search(text)):
        return (
            "this item",
            f"The prompt is too long for {name}; shorten it or use another model.",
        )
    if status == 404 and "model" in text:
        return (
            "not found",
            (
                f"{asker.place_of('model')}: there is no model called {name}; check its"
                " spelling."
            ),
        )
    if status in (404, 405, 501) or status < 400:
        problem = f"this address does not serve the {api} API (HTTP {status})"
        return (
            "not found",
            f"{asker.place_of('server')}: {problem}; check 'server' and 'api'.",
        )
    for theirs, ours in _SETTINGS.items():
        if theirs in text and ours in asker.setting_places:
            return (
                "fatal",
                (
                    f"{asker.place_of(ours)}: {name} rejects this '{ours}'; change or"
                    " remove the line."
                ),
            )
    advice = (
        "try 'reply: one word'"
        if re.search("format|schema", text)
        else "check it and your account"
    )
    return (
        "fatal",
        (
            f"{asker.place}: this judge's request was rejected (HTTP {status});"
            f" {advice}."
        ),
    )


def rejection(
    asker: Asker, where: str, status: int, text: str, *, holdout: bool
) -> Failure:
    """A provider's error can echo the prompt, so it is not quoted for a request with `holdout` text."""
    kind, problem = _cause(asker, status, text)
    if holdout:
        return Failure(
            kind, f"{problem} {where} answered with HTTP {status}. {WITHHELD}"
        )
    with suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["error"]["message"])
    return Failure(kind, f'{problem} {where} said: "{excerpt(encodable(text), 200)}"')
