"""Sample exports of Label Studio, Argilla, MLflow, Phoenix and Ragas."""

import csv
import json
import random

import pytest
from exported import agreement_table, index, written

from judgecal.core.errors import Mistake
from judgecal.core.labels import PASS_FAIL
from judgecal.dataset.importers import argilla, label_studio, mlflow, phoenix, ragas
from judgecal.dataset.importers.export import ExportedRating, RaterKind
from judgecal.dataset.importers.export_file import ExportFile

MODULES = (label_studio, argilla, mlflow, phoenix, ragas)
IMPORTERS = {module.IMPORTER.name: module.IMPORTER for module in MODULES}


def table(export, metric):
    ratings = []
    for item in export.items:
        if verdict := item.fields.get("judge_verdict"):
            ratings.append(
                ExportedRating(item.id, metric, RaterKind.JUDGE, verdict, item.place)
            )
    passes = []
    for rating in [*ratings, *export.ratings]:
        if rating.metric == metric and rating.value is not None:
            label = PASS_FAIL.read(str(rating.value))
            passes.append(rating._replace(value={"pass": True, "fail": False}[label]))
    return agreement_table(export._replace(ratings=passes), judge=metric, people=metric)


@pytest.mark.parametrize("tool", IMPORTERS)
@pytest.mark.parametrize("step", [1, -1])
def test_each_sample_gives_its_table_with_its_files_in_either_order(data, tool, step):
    entries = [entry for entry in index(data) if entry["tool"] == tool]
    assert entries
    for entry in entries:
        files = [ExportFile(data / "exports" / name) for name in entry["files"]]
        export = IMPORTERS[tool].read(files[::step])
        assert table(export, entry["criterion"]) == entry["table"]
        people = {one.rater for one in export.ratings if one.kind is RaterKind.PERSON}
        assert len(people) == entry["people"]


def test_phoenixs_json_and_csv_give_the_same_items(data):
    contents = []
    for ending in ("json", "csv"):
        file = ExportFile(data / f"exports/phoenix/spans.{ending}")
        items = phoenix.IMPORTER.read([file]).items
        contents.append([item._replace(place=None) for item in items])
    assert contents[0] == contents[1]


def test_label_studios_csv_is_read_when_every_task_has_one_annotation(data, tmp_path):
    path = data / "exports/labelstudio/export.csv"
    with path.open(encoding="utf-8", newline="") as stream:
        rows = {row["id"]: row for row in csv.DictReader(stream) if row["annotator"]}
    file = written(tmp_path, "export.csv", list(rows.values()))
    export = label_studio.IMPORTER.read([file])
    assert {rating.metric for rating in export.ratings} == {"verdict", "tone"}
    fields = {name for item in export.items for name in item.fields}
    assert fields == {"dialogue", "ticket", "judge_verdict", "judge_reason"}


ODD_VALUES = (None, "", "x", "[", "{'a': ", 0, -1.5, True, [], {}, [None], {"a": [1]})


def damage(document, generator):
    """Drop or replace one value at any depth."""
    while document:
        keys = list(document) if isinstance(document, dict) else range(len(document))
        key = generator.choice(keys)
        if isinstance(document[key], dict | list) and generator.random() < 0.8:
            document = document[key]
        elif generator.random() < 0.3:
            del document[key]
            return
        else:
            document[key] = json.loads(json.dumps(generator.choice(ODD_VALUES)))
            return


@pytest.mark.parametrize("tool", IMPORTERS)
def test_a_damaged_sample_is_read_or_refused(data, tmp_path, tool):
    generator = random.Random(tool)
    names = next(entry["files"] for entry in index(data) if entry["tool"] == tool)
    refused = 0
    for _ in range(60):
        files = []
        for number, name in enumerate(names):
            document = json.loads((data / "exports" / name).read_bytes())
            damage(document, generator)
            files.append(written(tmp_path, f"{number}.json", document))
        try:
            export = IMPORTERS[tool].read(files)
        except Mistake:
            refused += 1
            continue
        ids = {item.id for item in export.items}
        assert len(ids) == len(export.items)
        assert ids >= {rating.item for rating in export.ratings}
    assert 0 < refused < 60
