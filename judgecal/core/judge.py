"""What every kind of judge offers."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.models import Model


class ModelJudge(Struct, frozen=True, eq=False):
    name: str
    model: Model
    places: Mapping[str, Place]  # where each setting stands; "" is the judge itself
    prompt: str | None = None  # None: the built-in prompt
    system: str | None = None
    notes: str = ""
    examples: tuple[Item, ...] = ()
    shows: tuple[
        str, ...
    ] = ()  # the fields that its own templates use, or that `show` adds
    one_word: bool = False
    several_criteria: bool = False

    def place(self, setting: str) -> Place:
        return self.places.get(setting, self.places[""])


class Columns(NamedTuple):
    """The fields that hold one criterion's verdicts: one for each trial."""

    verdicts: tuple[str, ...]
    swapped: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.verdicts + self.swapped


class ColumnJudge(Struct, frozen=True, eq=False):
    """Verdicts made elsewhere."""

    name: str
    columns: Mapping[str, Columns]  # by criterion
    made_by: str = ""  # the model, when the spec says


class Jury(Struct, frozen=True, eq=False):
    name: str
    members: tuple[ModelJudge | ColumnJudge, ...]


Judge = ModelJudge | ColumnJudge | Jury


def voters(judge: Judge) -> tuple[ModelJudge | ColumnJudge, ...]:
    return judge.members if isinstance(judge, Jury) else (judge,)


def model_judges(judge: Judge) -> list[ModelJudge]:
    return [voter for voter in voters(judge) if isinstance(voter, ModelJudge)]


def verdict_columns(judge: Judge, criterion: Criterion) -> list[str]:
    column_judges = (voter for voter in voters(judge) if isinstance(voter, ColumnJudge))
    return [
        name for voter in column_judges for name in voter.columns[criterion.name].labels
    ]


def trials_of(judge: Judge, criterion: Criterion, trials: int) -> int:
    return max(
        trials
        if isinstance(voter, ModelJudge)
        else len(voter.columns[criterion.name].verdicts)
        for voter in voters(judge)
    )
