"""Which models are of one family, for the self-preference probe."""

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
    """The family of a model: `claude-opus-5-5` and `Sonnet` are both `claude`.

    An unknown model's family is the first word of its name.
    """
    _, _, name = model.casefold().rpartition("/")  # without its publisher
    name = name.replace("_", " ")
    for known, pattern in _FAMILIES.items():
        if re.search(pattern, name):
            return known
    if first_word := re.search(r"[^\W\d]+", name):
        return first_word[0]
    return ""
