"""A provider's SDK, with the credential rule and its errors in plain words. Imported only for live calls."""

import importlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, Self
from urllib.parse import urlsplit

import httpx2

from judgecal.errors import Unfinished
from judgecal.judging.providers import PROVIDERS
from judgecal.model import ModelJudge
from judgecal.spec.judges import is_loopback
from judgecal.text import excerpt

TIMEOUT = 600.0
KEY_HEADER = "x-judgecal-key"  # lets vcrpy replay the very same trial

_PLACEHOLDER = "no-key"
_HARMLESS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}
_SPEND_CAP = re.compile(r"spend_limit|insufficient_quota|billing_hard_limit|credit balance|API usage limits")
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt")
_TOO_LONG = re.compile(r"too long|context.{0,20}(size|length|window)", re.IGNORECASE)
_SETTINGS = {"effort": "effort", "max_tokens": "max_tokens", "max_completion_tokens": "max_tokens"}
_EXAMPLE_SWITCH = "--model claude-opus-5-5"

Kind = Literal["rate limit", "busy", "time-out", "no server", "this item", "not found", "fatal"]


class Failure(Exception):
    """A request that brought no reply. `kind` decides whether to try again."""

    def __init__(self, kind: Kind, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.kind, self.headers = kind, headers or {}


async def _drop_credentials(request: httpx2.Request) -> None:
    """The SDKs add headers from the environment, and any of them may hold a secret."""
    for name in set(request.headers) - _HARMLESS - {KEY_HEADER}:
        del request.headers[name]
    request.headers["authorization"] = f"Bearer {_PLACEHOLDER}"


class Client:
    """Sends requests to where one judge's model lives. It never retries; its callers do."""

    def __init__(self, judge: ModelJudge) -> None:
        api, server = judge.model.api, judge.model.server
        self._provider, self._variable = PROVIDERS[api], f"{api.upper()}_API_KEY"
        try:
            self._sdk: Any = importlib.import_module(api)
        except ImportError:
            raise Unfinished(
                f"'api: {api}' needs one more package. Install it with: pip install {api}"
            ) from None
        from_environment = os.environ.get(f"{api.upper()}_BASE_URL")
        trusted = {self._provider.base_url(url) for url in (self._provider.HOST, from_environment) if url}
        base_url = self._provider.base_url(server) if server else None
        self._foreign = bool(base_url) and base_url not in trusted
        http = self._sdk.DefaultAsyncHttpxClient(
            follow_redirects=False,
            event_hooks={"request": [_drop_credentials] if self._foreign else []},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )
        make = self._sdk.AsyncAnthropic if api == "anthropic" else self._sdk.AsyncOpenAI
        line = f'$env:{self._variable}="YOUR-KEY"' if os.name == "nt" else f"export {self._variable}=YOUR-KEY"
        self._set_key = (
            f"Set {self._variable} to a key from your {api} account ({line}), then run this again."
        )
        self._no_key = f"No API key was found. {self._set_key}"
        key = _PLACEHOLDER if self._foreign else os.environ.get(self._variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Unfinished(f"The API key holds a character that no key has. {self._set_key}")
        try:
            self._client = make(
                api_key=key or None,
                base_url=base_url,
                max_retries=0,
                timeout=httpx2.Timeout(TIMEOUT, connect=10.0),
                http_client=http,
            )
        except self._sdk.APIError.__base__:
            raise Unfinished(self._no_key) from None
        parts = urlsplit(str(self._client.base_url))
        self.where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        secrets = (self._client.api_key, getattr(self._client, "auth_token", None))
        self._secrets = [secret for secret in secrets if secret and len(secret) >= 12]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    async def send(
        self, judge: ModelJudge, path: str | None = None, body: bytes | None = None, key: str | None = None
    ) -> tuple[str, Mapping[str, str]]:
        """POST `body`, or GET without one. Returns the reply's text and headers."""
        path, options = path or self._provider.PATH, {"headers": {KEY_HEADER: key} if key else {}}
        if path.endswith("/results"):
            options["headers"]["accept"] = "application/binary"  # as the SDK's own call for them does
        try:
            if body is None:
                response = await self._client.get(path, cast_to=httpx2.Response, options=options)
            else:
                response = await self._client.post(
                    path, cast_to=httpx2.Response, content=body, options=options
                )
        except self._sdk.APIStatusError as error:
            kind, message = self._rejection(judge, error.status_code, self._redacted(error.response.text))
            raise Failure(kind, message, error.response.headers) from None
        except self._sdk.APIConnectionError as error:
            raise self._no_reply(judge, error.__cause__) from None
        except (TypeError, self._sdk.APIError.__base__):  # how the SDKs report missing credentials
            raise Failure("fatal", self._no_key) from None
        return self._redacted(response.text), response.headers

    def _no_reply(self, judge: ModelJudge, cause: BaseException | None) -> Failure:
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.UnsupportedProtocol):
            advice = "Check the address and your connection"
            if is_loopback(judge.model.server):
                advice = (
                    f"Start the server for {judge.model.name}, or add {_EXAMPLE_SWITCH} to ask Claude instead"
                )
            return Failure(
                "no server", f"New replies are needed, but nothing answers at {self.where}. {advice}."
            )
        if isinstance(cause, httpx2.TimeoutException):
            return Failure("time-out", f"{self.where} did not answer in {TIMEOUT:.0f} seconds.")
        return Failure("busy", f"{self.where} dropped the connection.")

    def _rejection(self, judge: ModelJudge, status: int, text: str) -> tuple[Kind, str]:
        said = text
        with suppress(ValueError, LookupError, TypeError):
            said = str(httpx2.Response(status, text=text).json()["error"]["message"])
        said, model = f'{self.where} said: "{excerpt(said, 200)}"', judge.model
        if status == 401 and self._foreign:
            return (
                "fatal",
                (
                    f"{self.where} wants a key, and a server named in a spec is never sent yours. If you"
                    f" trust it, set {model.api.upper()}_BASE_URL to {model.server} and {self._variable} to"
                    " its key."
                ),
            )
        if status == 401:
            return "fatal", f"The API key was rejected. {self._set_key}"
        if status == 402 or (status in (400, 403, 429) and _SPEND_CAP.search(text)):
            return (
                "fatal",
                (
                    "The account has reached its spending cap; raise it with the provider, then run again."
                    f" {said}"
                ),
            )
        if status == 429:
            return "rate limit", f"The rate limit did not lift. {said}"
        if status in (408, 409) or (status >= 500 and status != 501):
            return "busy", f"The service is failing (HTTP {status}). {said}"
        if status == 400 and _FILTERED.search(text):
            return (
                "this item",
                f"The provider's content filter blocks the prompt; reword or remove the item. {said}",
            )
        if status == 413 or (status == 400 and _TOO_LONG.search(text)):
            return (
                "this item",
                f"The prompt is too long for {model.name}; shorten it or use another model. {said}",
            )
        if status == 404 and "model" in text:
            return (
                "not found",
                f"{judge.place('model')}: there is no model called {model.name}; check its spelling. {said}",
            )
        if status in (404, 405, 501) or status < 400:
            return (
                "not found",
                (
                    f"{judge.place('server')}: {self.where} does not serve the {model.api} API at this"
                    f" address (HTTP {status}). Check 'server' and 'api'."
                ),
            )
        setting = next(
            (ours for theirs, ours in _SETTINGS.items() if theirs in text and ours in judge.places), None
        )
        if setting:
            return (
                "fatal",
                (
                    f"{judge.place(setting)}: {model.name} rejects this '{setting}'; change or remove the"
                    f" line. {said}"
                ),
            )
        advice = (
            "try 'reply: one word'"
            if re.search("format|schema", text)
            else "check its settings and your account"
        )
        return (
            "fatal",
            (
                f"{judge.place('')}: the request of '{judge.name}' was rejected (HTTP {status}); {advice}."
                f" {said}"
            ),
        )
