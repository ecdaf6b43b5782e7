"""A cell keeps its text, and remembers the list, mapping or number behind it."""

import copy
import json
import pickle

import jmespath
import pytest

from judgecal.core.errors import Problems
from judgecal.core.structure import as_json, restored, structure_of, structures_to_store
from judgecal.files.formats import read_table
from judgecal.files.python_values import table_of_one
from judgecal.files.rows import cell_text

ORDER = '{"total": 25, "zip": "10115", "rate": 1.10, "paid": true, "note": null}'
LINE = f'{{"n": 25, "order": {ORDER}, "sizes": [1, 2.50], "chunks": ["a\\nb", "c"]}}'
YAML = """\
- n: 25
  order:
    total: 25
    zip: "10115"
    rate: 1.10
    paid: true
    note: null
  code: 014
  sizes: [1, 2.50]
"""


def cells_in(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_table(tmp_path / name, Problems()).rows[0].cells


@pytest.fixture
def cells(tmp_path):
    return cells_in(tmp_path, "items.jsonl", LINE)


def test_the_texts_that_fingerprints_are_made_of(cells, tmp_path):
    assert cells["order"] == ORDER.replace("25", '"25"').replace("1.10", '"1.10"')
    assert cells["sizes"] == "1\n2.50"
    assert cells["chunks"] == "a\nb\nc"
    from_yaml = cells_in(tmp_path, "items.yaml", YAML)
    assert from_yaml["order"].endswith('"paid": "true", "note": "null"}')
    assert from_yaml["sizes"] == "[1, 2.50]"


@pytest.mark.parametrize(("name", "text"), [("a.jsonl", LINE), ("a.yaml", YAML)])
def test_numbers_are_numbers_as_they_were_written(tmp_path, name, text):
    cells = cells_in(tmp_path, name, text)
    assert structure_of(cells["n"]) == 25
    assert structure_of(cells["order"]) == json.loads(ORDER)
    assert as_json(structure_of(cells["order"])) == ORDER
    assert as_json(structure_of(cells["sizes"])) == "[1, 2.50]"


def test_a_code_in_yaml_is_no_number(tmp_path):
    assert structure_of(cells_in(tmp_path, "a.yaml", YAML)["code"]) == "014"


def test_python_values_keep_their_types():
    cells = table_of_one(json.loads(LINE)).rows[0].cells
    assert structure_of(cells["order"]) == json.loads(ORDER)
    assert cells["order"].endswith('"paid": "true", "note": ""}')


def test_any_part_gives_its_cell(cells):
    for name, cell in cells.items():
        assert cell_text(structure_of(cell)) == cell, name
    assert cell_text(jmespath.search("max(@)", structure_of(cells["sizes"]))) == "2.50"
    assert cell_text(structure_of(ORDER)["rate"]) == "1.10"


@pytest.mark.parametrize(
    "text", ["25", "[draft]", '{"a": 1, "a": 2}', "[" * 50 + "]" * 50]
)
def test_other_text_stays_text(text):
    assert structure_of(text) == text


def _through_a_file(cells):
    texts = json.loads(json.dumps(cells))
    stored = structures_to_store(cells)
    return texts | {name: restored(texts[name], stored[name]) for name in stored}


def _through_pickle(cells):
    return pickle.loads(pickle.dumps(cells))


@pytest.mark.parametrize("carry", [_through_a_file, _through_pickle, copy.deepcopy])
def test_structure_survives_being_carried(cells, carry):
    cells["part"] = cell_text(structure_of(ORDER))
    for name, cell in carry(cells).items():
        assert cell == cells[name]
        assert as_json(structure_of(cell)) == as_json(structure_of(cells[name]))
