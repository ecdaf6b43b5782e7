"""However an export is damaged, its importer gives an export or a mistake."""

import json
import random
from collections import Counter

import pytest
import test_import_braintrust as braintrust
import test_import_inspect as inspect
import test_import_langfuse as langfuse
import test_import_langsmith as langsmith
import test_import_promptfoo as promptfoo
from exported import written

from judgecal.core.errors import Mistake

ODD_VALUES = [
    None,
    "",
    "x",
    "\ud800",
    0,
    10**400,
    float("nan"),
    True,
    [],
    {},
    [[]],
    [{}],
]
PARTS = [promptfoo.part("llm-rubric", True), promptfoo.part("human", False)]
SCORES = {"qa": {"value": "C", "history": [{"value": "I"}, inspect.edit("C", "a")]}}
DOCUMENTS = {
    promptfoo: {"evalId": "e", "results": {"results": [promptfoo.result(*PARTS)]}},
    inspect: inspect.HEADER | {"samples": [inspect.sample(SCORES)]},
    langfuse: [langfuse.TRACE, langfuse.step("o", None), langfuse.score("EVAL", 1)],
    langsmith: [langsmith.RUN, langsmith.feedback("app", 1, "u", "a")],
    braintrust: [braintrust.top({"Ok": 1}), braintrust.JUDGE],
}


def slots(value):
    """Every (container, key) inside a value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged(document, chance):
    copy = json.loads(json.dumps(document))
    container, key = chance.choice(list(slots(copy)))
    if chance.random() < 0.2:
        del container[key]
    else:
        container[key] = chance.choice(ODD_VALUES)
    return copy


def outcome(importer, files):
    for file in files:
        assert importer.recognises(file) in (True, False)
    try:
        export = importer.read(files)
    except Mistake as mistake:
        assert mistake.problems[0].place
        return "mistake"
    ids = {item.id for item in export.items}
    assert len(ids) == len(export.items)
    for rating in export.ratings:
        assert rating.item in ids
        assert isinstance(rating.value, str | int | float | None)
    return "export"


@pytest.mark.parametrize("tool", DOCUMENTS, ids=lambda tool: tool.IMPORTER.name)
def test_odd_and_missing_fields(tmp_path, tool):
    chance = random.Random(1)
    outcomes = Counter()
    for _ in range(200):
        file = written(tmp_path, "a.json", damaged(DOCUMENTS[tool], chance))
        outcomes[outcome(tool.IMPORTER, [file])] += 1
    assert outcomes.keys() == {"export", "mistake"}


def test_a_damaged_archive(tmp_path):
    chance = random.Random(1)
    file = inspect.archive(tmp_path, inspect.sample(SCORES))
    whole = file.path.read_bytes()
    outcomes = Counter()
    for _ in range(200):
        packed = bytearray(whole)
        packed[chance.randrange(len(packed))] = chance.randrange(256)
        file.path.write_bytes(packed)
        outcomes[outcome(inspect.IMPORTER, [file])] += 1
    assert outcomes.keys() == {"export", "mistake"}
