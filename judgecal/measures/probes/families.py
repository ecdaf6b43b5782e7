"""Which models are kin, for the self-preference probe."""

import re
from functools import lru_cache

_FAMILIES = {
    "claude": "claude|anthropic|opus|sonnet|haiku|fable|mythos",
    "gpt": r"gpt|openai|davinci|\bo[1-9]\b",
    "gemini": "gemini|gemma|palm|bard",
    "llama": "llama",
    "mistral": "mi[sx]tral",
}


@lru_cache(maxsize=1024)
def family(model: str) -> str:
    """`claude-opus-5-5` and `Sonnet` are one family; an unknown name is known by its first word."""
    name = model.casefold().rpartition("/")[2].replace("_", " ")
    known = next(
        (family for family, pattern in _FAMILIES.items() if re.search(pattern, name)),
        None,
    )
    return known or next(iter(re.findall(r"[^\W\d]+", name)), "")
