"""Sends requests through a provider's SDK, with a key only to a trusted server.

This module is slow to import, and the SDKs far slower, so a replay imports neither.
"""

import importlib
import os
from collections.abc import Awaitable, Mapping
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from judgecal.core.calls import Asker
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.llm import failures
from judgecal.llm.exposure import is_trusted
from judgecal.llm.failures import Failure, FailureKind, about_the_key
from judgecal.llm.providers import PROVIDERS
from judgecal.llm.providers.sdk import Sdk
from judgecal.llm.recordings import KEY_HEADER

TIMEOUT = 600.0  # seconds
_CONNECT_TIMEOUT = 10.0

_PLACEHOLDER_KEY = "no-key"
_SHORTEST_SECRET = 12  # a shorter key could be an ordinary word of a reply
_HARMLESS_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    KEY_HEADER,
}
_NEVER_PROXIED = ("all://127.0.0.1", "all://localhost", "all://[::1]")
_CANNOT_CONNECT = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.UnsupportedProtocol,
)


class HttpResponse(NamedTuple):
    """What a server sent back, with any key taken out of its text."""

    text: str
    headers: Mapping[str, str]


def _import_sdk(api: str) -> Sdk:
    provider = PROVIDERS[api]
    try:
        package = importlib.import_module(provider.PACKAGE)
    except ImportError:
        raise Unfinished(
            f"'api: {api}' needs one more package. Install it with: pip install"
            f" {provider.PACKAGE}"
        ) from None
    return provider.sdk(package)


def _key_from_environment(api: str) -> str | None:
    """The user's key. With None, the SDK looks for other credentials."""
    key = os.environ.get(PROVIDERS[api].KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        problem = "The API key holds a character that no key has."
        raise Unfinished(about_the_key(api, problem=problem))
    return key or None


def _origin_of(url: str) -> str:
    """An address without its path, and without any user name and password."""
    parts = urlsplit(url)
    _, _, host = parts.netloc.rpartition("@")
    return f"{parts.scheme}://{host}"


class Client:
    """Sends requests to one model's server. It never retries; its callers do."""

    def __init__(self, model: Model) -> None:
        self._provider = PROVIDERS[model.api]
        self._sdk = _import_sdk(model.api)
        self._is_trusted = is_trusted(model)
        self._sdk_client = self._make_sdk_client(model)
        self.origin = _origin_of(str(self._sdk_client.base_url))
        self._secrets = []
        for secret in self._provider.secrets(self._sdk_client):
            if secret and len(secret) >= _SHORTEST_SECRET:
                self._secrets.append(secret)

    def _make_sdk_client(self, model: Model) -> Any:
        if self._is_trusted:
            key = _key_from_environment(model.api)
            request_hooks = []
        else:
            key = _PLACEHOLDER_KEY
            request_hooks = [self._drop_credentials]

        base_url = None
        if model.server:
            base_url = self._provider.base_url(model.server)

        http_client = self._sdk.http_client(
            follow_redirects=False,
            event_hooks={"request": request_hooks},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            mounts=dict.fromkeys(_NEVER_PROXIED),
        )
        try:
            sdk_client = self._sdk.client(
                api_key=key,
                base_url=base_url,
                max_retries=0,
                timeout=httpx2.Timeout(TIMEOUT, connect=_CONNECT_TIMEOUT),
                http_client=http_client,
            )
        except self._sdk.error:
            raise Unfinished(about_the_key(model.api)) from None
        if not self._provider.has_credentials(sdk_client):
            raise Unfinished(about_the_key(model.api))
        return sdk_client

    async def _drop_credentials(self, request: httpx2.Request) -> None:
        """Take out the headers that an SDK adds, since any may hold a secret."""
        harmless = _HARMLESS_HEADERS | self._provider.REQUIRED_HEADERS
        for name in set(request.headers) - harmless:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {_PLACEHOLDER_KEY}"

    async def close(self) -> None:
        await self._sdk_client.close()

    async def send(
        self,
        asker: Asker,
        path: str,
        *,
        body: bytes | None,
        headers: Mapping[str, str],
        holdout: bool,
    ) -> HttpResponse:
        """POST `body`, or GET if there is none. Raises `Failure`.

        With `holdout`, the failure does not quote what the server said.
        """
        options = {"headers": headers}
        sending: Awaitable[httpx2.Response]
        if body is None:
            sending = self._sdk_client.get(
                path, cast_to=httpx2.Response, options=options
            )
        else:
            sending = self._sdk_client.post(
                path, content=body, cast_to=httpx2.Response, options=options
            )
        try:
            response = await sending
        except self._sdk.error as error:
            raise self._failure(asker, error, holdout=holdout) from None
        return HttpResponse(self._redacted(response), response.headers)

    def _redacted(self, response: httpx2.Response) -> str:
        text = response.text
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def _failure(self, asker: Asker, error: Exception, *, holdout: bool) -> Failure:
        response = getattr(error, "response", None)
        if response is not None:
            return self._rejection(asker, response, holdout=holdout)
        if isinstance(error, self._sdk.connection_error):
            return self._connection_failure(asker, error.__cause__)
        # The request never left, as when a profile's token cannot be had.
        return Failure(FailureKind.FATAL, about_the_key(asker.model.api))

    def _rejection(
        self, asker: Asker, response: httpx2.Response, *, holdout: bool
    ) -> Failure:
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            return failures.key_refused(asker, self.origin, was_sent=self._is_trusted)
        failure = failures.rejection(
            asker,
            self.origin,
            status=response.status_code,
            text=self._redacted(response),
            holdout=holdout,
        )
        failure.headers = response.headers
        return failure

    def _connection_failure(self, asker: Asker, cause: BaseException | None) -> Failure:
        if isinstance(cause, _CANNOT_CONNECT):
            return failures.no_server(asker, self.origin)
        if isinstance(cause, httpx2.TimeoutException):
            message = f"{self.origin} did not answer in {TIMEOUT:.0f} seconds."
            return Failure(FailureKind.TIME_OUT, message)
        return Failure(FailureKind.BUSY, f"{self.origin} dropped the connection.")
