"""A language model, how it is asked, and its price."""

from collections.abc import Collection, Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

SUGGESTED_MODEL = "claude-opus-5-5"  # where the user has named none


class Price(Struct, frozen=True):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None


class Model(Struct, frozen=True):
    """A model, and the settings that it is asked with."""

    name: str
    api: str = "anthropic"
    server: str | None = None
    effort: str | None = None
    max_tokens: int = 4096
    price: Price | None = None


def are_mixed(*, asked: Iterable[Model], answered: Collection[str]) -> bool:
    """Whether more models answered than were asked, as when a name was repointed."""
    return len(answered) > len({model.name for model in asked})


def is_loopback(server: str | None) -> bool:
    """Whether an address is on this computer."""
    try:
        host = urlsplit(server or "").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
