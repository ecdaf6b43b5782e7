"""What is sent to a model, and what comes back, in no provider's terms."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.core.models import Model

Json = dict[str, Any]

CUT_OFF = "cut off before it ended; raise max_tokens"


class Prompt(NamedTuple):
    """The text of a request, and the JSON schema that its reply must follow."""

    system: str
    user: str
    schema: Json | None = None


class Asker(Struct, frozen=True, eq=False, kw_only=True):
    """The name and the model that calls are made for, and where the spec sets them."""

    name: str
    model: Model
    place: Place
    setting_places: Mapping[str, Place] = {}
    one_word: bool = False  # its replies are expected to be a single word

    def place_of(self, setting: str) -> Place:
        return self.setting_places.get(setting, self.place)


class Question(Struct, frozen=True, eq=False, gc=False):
    """One prompt about one item.

    Its text is made again when needed, so that large jobs stay small in memory.
    """

    asker: Asker
    topic: str  # the criterion, and the probe or order if there is one
    item: str
    digest: str  # of the request, the spec's server and its api
    tokens: int  # a guess at its length
    prompt: Callable[[], Prompt]
    holdout: bool = False  # if so, no message may name the item or quote it
    place: Place | None = None  # of the item


class Call(NamedTuple):
    """One trial of a question."""

    question: Question
    round: int  # rises with each --fresh
    trial: int  # counted from 1

    @property
    def key(self) -> str:
        """The name of its reply in a cassette."""
        return f"{self.question.digest}-{self.round}-{self.trial}"


class Reply(Struct, gc=False):
    """What a model answered, and the tokens that it used."""

    text: str
    problem: str | None  # why the text cannot hold a verdict
    model: str
    input_tokens: int = 0  # those neither written to nor read from a cache
    cache_write: int = 0
    cache_read: int = 0
    output_tokens: int = 0
    at: str = ""
    batch: bool = False
    cut_off: bool = False  # it reached max_tokens, so its text is only a start

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write + self.cache_read
