"""The token counts in a provider's reply."""

from judgecal.core.calls import Json

_MOST_TOKENS = 10**9


def token_count(usage: Json, name: str) -> int:
    """One count, or 0 if the server left it out. An absurd one is cut to size."""
    tokens = int(usage.get(name) or 0)
    return min(max(0, tokens), _MOST_TOKENS)
