"""How a kind of judge declares its keys in a spec, and what it is given to read."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from judgecal.core.calls import Json
from judgecal.core.errors import Place, Problems
from judgecal.core.judge import Judge
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map


class JudgeEntry(NamedTuple):
    """One entry under `judges`, with all that it is checked against."""

    name: str
    keys: Map
    document: Map
    dataset: Dataset
    problems: Problems
    trials: int
    model_override: str | None  # from --model
    others: Mapping[str, Judge]  # the judges of the kinds that are read before its own

    @property
    def place(self) -> Place:
        judges: Map = self.document["judges"]
        return judges.place_of(self.name)


class Declaration(NamedTuple):
    """One row of the table of kinds."""

    marker: str | None  # the key that makes an entry this kind; None for the default
    keys: Mapping[str, Json]  # each with its JSON schema
    parse: Callable[[JudgeEntry], Judge]


def text_key(description: str, *, example: str) -> Json:
    """The schema of a key that holds text."""
    return {"description": description, "type": "string", "examples": [example]}


def names_key(description: str, *, example: list[str], fewest: int = 1) -> Json:
    """The schema of a key that holds a name, or a list of names."""
    return {
        "description": description,
        "type": ["array", "string"],
        "items": {"type": ["string", "number"]},
        "minItems": fewest,
        "examples": [example],
    }


def shared_key(name: str) -> Json:
    """The schema of a key that can also stand at the top of a spec."""
    return {"$ref": f"#/$defs/{name}"}
