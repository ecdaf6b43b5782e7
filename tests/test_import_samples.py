"""Sample exports of promptfoo, Inspect AI, Langfuse, LangSmith and Braintrust."""

import pytest
from exported import agreement_table, index

from judgecal.dataset.importers import (
    braintrust,
    importers,
    inspect_ai,
    langfuse,
    langsmith,
    promptfoo,
)
from judgecal.dataset.importers.export_file import ExportFile

MODULES = (promptfoo, inspect_ai, langfuse, langsmith, braintrust)
IMPORTERS = {module.IMPORTER.name: module.IMPORTER for module in MODULES}
PEOPLES_METRICS = {
    "promptfoo/results.json": "thumb",
    "inspect/shop_support.json": "human",
    "braintrust/events.json": "Human correctness",
}


@pytest.mark.parametrize("tool", IMPORTERS)
@pytest.mark.parametrize("step", [1, -1])
def test_each_sample_gives_its_table_with_its_files_in_either_order(data, tool, step):
    entries = [entry for entry in index(data) if entry["tool"] == tool]
    assert entries
    for entry in entries:
        files = [ExportFile(data / "exports" / name) for name in entry["files"]]
        export = IMPORTERS[tool].read(files[::step])
        judge = entry["criterion"]
        people = PEOPLES_METRICS.get(entry["files"][0], judge)
        assert agreement_table(export, judge=judge, people=people) == entry["table"]
        assert all(item.input and item.output for item in export.items)


def test_each_importer_recognises_its_own_samples_and_no_other_file(data):
    by_name = importers()
    owners = {}
    for entry in index(data):
        for name in entry["files"]:
            owners[data / "exports" / name] = entry["tool"]
    for path in filter(lambda path: path.is_file(), data.rglob("*")):
        file = ExportFile(path)
        claims = [name for name, one in by_name.items() if one.recognises(file)]
        assert claims == [name for name in by_name if name == owners.get(path)], path
