"""What is sent to a model, and what comes back, in no provider's terms."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.core.judge import ModelJudge

Json = dict[str, Any]
CUT_OFF = "cut off before it ended; raise max_tokens"


class Prompt(NamedTuple):
    system: str
    user: str
    schema: Json | None = None


class Question(Struct, frozen=True, eq=False, gc=False):
    """One prompt. Its text is made again when needed, so that large jobs stay small in memory."""

    judge: ModelJudge
    topic: str  # the criterion, and the probe or order if there is one
    item: str
    digest: str  # of the request, the spec's server and its api
    tokens: int  # a guess at its length
    prompt: Callable[[], Prompt]
    holdout: bool = (
        False  # if so, no message may name the item or quote anything about it
    )
    place: Place | None = None  # of the item


class Call(NamedTuple):
    question: Question
    round: int  # rises with each --fresh
    trial: int

    @property
    def key(self) -> str:
        return f"{self.question.digest}-{self.round}-{self.trial}"


class Reply(Struct, gc=False):
    text: str
    problem: str | None  # why the text cannot hold a verdict
    model: str
    input_tokens: int = 0  # those neither written to nor read from the provider's cache
    cache_write: int = 0
    cache_read: int = 0
    output_tokens: int = 0
    at: str = ""
    batch: bool = False

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write + self.cache_read


def token_count(usage: Json, name: str) -> int:
    return min(max(0, int(usage.get(name) or 0)), 10**9)
