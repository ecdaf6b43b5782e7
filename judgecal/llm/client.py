"""A provider's SDK, held to the credential rule. Imported only for live calls."""

import importlib
import os
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2

from judgecal.core.calls import Asker
from judgecal.core.errors import Unfinished
from judgecal.llm import failures
from judgecal.llm.exposure import is_trusted
from judgecal.llm.failures import Failure, about_the_key
from judgecal.llm.providers import PROVIDERS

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
_NO_PROXY = dict.fromkeys(["all://127.0.0.1", "all://localhost", "all://[::1]"])


async def _drop_credentials(request: httpx2.Request) -> None:
    """The SDKs add headers from the environment, and any of them may hold a secret."""
    for name in set(request.headers) - _HARMLESS - {KEY_HEADER}:
        del request.headers[name]
    request.headers["authorization"] = f"Bearer {_PLACEHOLDER}"


class Client:
    """Sends requests to where one judge's model lives. It never retries; its callers do."""

    def __init__(self, asker: Asker) -> None:
        api, server = asker.model.api, asker.model.server
        try:
            self._sdk: Any = importlib.import_module(api)
        except ImportError:
            raise Unfinished(
                f"'api: {api}' needs one more package. Install it with: pip install"
                f" {api}"
            ) from None
        self._provider, self._sdk_error = PROVIDERS[api], self._sdk.APIError.__base__
        base_url = self._provider.base_url(server) if server else None
        self._trusted = is_trusted(asker.model)
        key = (
            os.environ.get(failures.key_variable(api), "").strip()
            if self._trusted
            else _PLACEHOLDER
        )
        if not (key.isascii() and key.isprintable()):
            raise Unfinished(
                about_the_key(api, "The API key holds a character that no key has.")
            )
        http = self._sdk.DefaultAsyncHttpxClient(
            follow_redirects=False,
            event_hooks={"request": [] if self._trusted else [_drop_credentials]},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            mounts=dict(_NO_PROXY),
        )
        make = self._sdk.AsyncAnthropic if api == "anthropic" else self._sdk.AsyncOpenAI
        timeout = httpx2.Timeout(TIMEOUT, connect=10.0)
        try:
            self._client = make(
                api_key=key or None,
                base_url=base_url,
                max_retries=0,
                timeout=timeout,
                http_client=http,
            )
        except self._sdk_error:
            raise Unfinished(about_the_key(api)) from None
        parts = urlsplit(str(self._client.base_url))
        self.where = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        secrets = (self._client.api_key, getattr(self._client, "auth_token", None))
        self._secrets = [secret for secret in secrets if secret and len(secret) >= 12]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    def _redacted(self, response: httpx2.Response) -> str:
        text = response.text
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def _failure(self, asker: Asker, error: Exception, *, holdout: bool) -> Failure:
        if (response := getattr(error, "response", None)) is not None:
            if response.status_code == 401:
                return failures.key_refused(asker, self.where, self._trusted)
            failure = failures.rejection(
                asker,
                self.where,
                response.status_code,
                self._redacted(response),
                holdout=holdout,
            )
            failure.headers = response.headers
            return failure
        if not isinstance(error, self._sdk.APIConnectionError):
            return Failure("fatal", about_the_key(asker.model.api))
        if isinstance(
            error.__cause__,
            httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.UnsupportedProtocol,
        ):
            return failures.no_server(asker, self.where)
        if isinstance(error.__cause__, httpx2.TimeoutException):
            return Failure(
                "time-out", f"{self.where} did not answer in {TIMEOUT:.0f} seconds."
            )
        return Failure("busy", f"{self.where} dropped the connection.")

    async def send(
        self,
        asker: Asker,
        path: str | None = None,
        body: bytes | None = None,
        key: str | None = None,
        *,
        holdout: bool,
    ) -> tuple[str, Mapping[str, str]]:
        """POST `body`, or GET without one. Returns the reply's text and headers."""
        path, headers = path or self._provider.PATH, {KEY_HEADER: key} if key else {}
        if path.endswith("/results"):
            headers["accept"] = (
                "application/binary"  # as the SDK's own call for them does
            )
        how = {"cast_to": httpx2.Response, "options": {"headers": headers}}
        try:
            response = await (
                self._client.post(path, content=body, **how)
                if body
                else self._client.get(path, **how)
            )
        except (
            TypeError,
            self._sdk_error,
        ) as error:  # TypeError is how an SDK reports missing credentials
            raise self._failure(asker, error, holdout=holdout) from None
        return self._redacted(response), response.headers
