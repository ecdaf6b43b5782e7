"""The parts of a provider's SDK that judgecal uses."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Sdk(NamedTuple):
    """An SDK's classes, under names that are the same for every provider."""

    client: Callable[..., Any]  # the asynchronous one
    http_client: Callable[..., Any]  # httpx2's, with the SDK's defaults
    error: type[Exception]  # the base of all its errors
    connection_error: type[Exception]
