"""Why a request brought no reply, in plain words, and whether to try again."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from http import HTTPStatus

from judgecal.core.calls import Asker
from judgecal.core.models import SUGGESTED_MODEL, is_loopback
from judgecal.core.text import encodable, excerpt
from judgecal.llm.holdout import WITHHELD
from judgecal.llm.providers import PROVIDERS

LONGEST_QUOTE = 200  # characters of what a service said

# Providers give one status to many errors, and only their words tell them apart.
_SPEND_CAP = re.compile(
    r"spend_limit|insufficient_quota|billing_hard_limit|credit balance|API usage limits"
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt")
_TOO_LONG = re.compile(r"too long|context.{0,20}(size|length|window)", re.IGNORECASE)
_REPLY_FORMAT = re.compile(r"format|schema")

_SPEND_CAP_STATUSES = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.TOO_MANY_REQUESTS,
)
_NOT_SERVED_STATUSES = (
    HTTPStatus.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.NOT_IMPLEMENTED,
)


class FailureKind(Enum):
    """What sort of failure it is, which decides whether and when to try again."""

    RATE_LIMIT = auto()
    BUSY = auto()  # a server's error or a dropped connection, which may pass
    TIME_OUT = auto()
    NO_SERVER = auto()
    THIS_ITEM = auto()  # this prompt will never be taken, though others may be
    NOT_FOUND = auto()  # no such model, path or batch
    FATAL = auto()  # every other call would fail alike


class Failure(Exception):
    """A request that brought no reply."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.headers: Mapping[str, str] = {}  # of the response, if there was one


def about_the_key(api: str, problem: str = "No API key was found.") -> str:
    """A problem with the API key, followed by how to set one."""
    variable = PROVIDERS[api].KEY_VARIABLE
    if os.name == "nt":
        command = f'$env:{variable}="YOUR-KEY"'
    else:
        command = f"export {variable}=YOUR-KEY"
    return (
        f"{problem} Set {variable} to a key from your {api} account ({command}), then"
        " run this again."
    )


def no_server(asker: Asker, origin: str) -> Failure:
    if is_loopback(asker.model.server):
        advice = (
            f"Start the server for {asker.model.name}, or add --model"
            f" {SUGGESTED_MODEL} to ask Claude instead"
        )
    else:
        advice = "Check the address and your connection"
    problem = f"New replies are needed, but nothing answers at {origin}."
    return Failure(FailureKind.NO_SERVER, f"{problem} {advice}.")


def key_refused(asker: Asker, origin: str, *, was_sent: bool) -> Failure:
    model = asker.model
    if was_sent:
        message = about_the_key(model.api, problem="The API key was rejected.")
        return Failure(FailureKind.FATAL, message)
    provider = PROVIDERS[model.api]
    return Failure(
        FailureKind.FATAL,
        f"{origin} wants a key, and a server named in a spec is never sent yours. If"
        f" you trust it, set {provider.ADDRESS_VARIABLE} to {model.server} and"
        f" {provider.KEY_VARIABLE} to its key.",
    )


def rejection(
    asker: Asker, origin: str, *, status: int, text: str, holdout: bool
) -> Failure:
    """The failure that an HTTP error stands for, with what the service said.

    An error can echo the prompt, so it is not quoted for a request with `holdout` text.
    """
    cause = (
        _service_failure(status, text)
        or _prompt_failure(asker, status, text)
        or _address_failure(asker, status, text)
        or _settings_failure(asker, status, text)
    )
    if holdout:
        evidence = f"answered with HTTP {status}. {WITHHELD}"
    else:
        evidence = f'said: "{_quote(text)}"'
    return Failure(cause.kind, f"{cause} {origin} {evidence}")


def _quote(text: str) -> str:
    """The start of the message in an error's body, or else of the body itself."""
    with suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["error"]["message"])
    return excerpt(encodable(text), LONGEST_QUOTE)


def _is_spend_cap(status: int, text: str) -> bool:
    if status == HTTPStatus.PAYMENT_REQUIRED:
        return True
    return status in _SPEND_CAP_STATUSES and _SPEND_CAP.search(text) is not None


def _is_busy(status: int) -> bool:
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return status != HTTPStatus.NOT_IMPLEMENTED
    return status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT)


def _service_failure(status: int, text: str) -> Failure | None:
    """The failure, if the service takes no requests just now."""
    if _is_spend_cap(status, text):
        return Failure(
            FailureKind.FATAL,
            "The account has reached its spending cap; raise it with the provider.",
        )
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Failure(FailureKind.RATE_LIMIT, "The rate limit did not lift.")
    if _is_busy(status):
        return Failure(FailureKind.BUSY, f"The service is failing (HTTP {status}).")
    return None


def _prompt_failure(asker: Asker, status: int, text: str) -> Failure | None:
    """The failure, if it lies in this one prompt."""
    is_bad_request = status == HTTPStatus.BAD_REQUEST
    if is_bad_request and _FILTERED.search(text):
        return Failure(
            FailureKind.THIS_ITEM,
            "The provider's content filter blocks the prompt; reword or remove the"
            " item.",
        )
    is_too_large = status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    if is_too_large or (is_bad_request and _TOO_LONG.search(text)):
        return Failure(
            FailureKind.THIS_ITEM,
            f"The prompt is too long for {asker.model.name}; shorten it or use another"
            " model.",
        )
    return None


def _address_failure(asker: Asker, status: int, text: str) -> Failure | None:
    """The failure, if the model or the API is not at this address."""
    model = asker.model
    if status == HTTPStatus.NOT_FOUND and "model" in text:
        return Failure(
            FailureKind.NOT_FOUND,
            f"{asker.place_of('model')}: there is no model called {model.name}; check"
            " its spelling.",
        )
    is_redirect = status < HTTPStatus.BAD_REQUEST
    if is_redirect or status in _NOT_SERVED_STATUSES:
        return Failure(
            FailureKind.NOT_FOUND,
            f"{asker.place_of('server')}: this address does not serve the {model.api}"
            f" API (HTTP {status}); check 'server' and 'api'.",
        )
    return None


def _settings_failure(asker: Asker, status: int, text: str) -> Failure:
    """Any other rejection, traced to a setting in the spec if the error names one."""
    settings_by_parameter = {"effort": "effort"}
    for parameter in PROVIDERS[asker.model.api].MAX_TOKENS_FIELDS:
        settings_by_parameter[parameter] = "max_tokens"
    for parameter, setting in settings_by_parameter.items():
        if parameter in text and setting in asker.setting_places:
            return Failure(
                FailureKind.FATAL,
                f"{asker.place_of(setting)}: {asker.model.name} rejects this"
                f" '{setting}'; change or remove the line.",
            )
    if _REPLY_FORMAT.search(text):
        advice = "try 'reply: one word'"
    else:
        advice = "check it and your account"
    return Failure(
        FailureKind.FATAL,
        f"{asker.place}: this judge's request was rejected (HTTP {status}); {advice}.",
    )
