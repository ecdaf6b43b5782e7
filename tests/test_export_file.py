"""What all importers share: places, limits, times and the shapes of traced calls."""

from datetime import UTC, datetime

import pytest
from exported import written
from msgspec import Struct

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.export_values import decoded, read_as, read_time
from judgecal.dataset.importers.traced_call import read_call

HERE = Place("a.json")
ASKED = {"role": "user", "content": "Where is it?"}
REPLY = {"role": "assistant", "content": "In the van."}


class Scored(Struct):
    score: float
    text: object = None


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.jsonl", '{"id": 1}\n\n{"id": 2}', "a.jsonl:3"),
        ("a.csv", 'id,text\n1,"two\nlines"\n\n2,x', "a.csv, row 4"),
        ("a.csv", "Scores\n \nid,text\n1,x\n2,y", "a.csv, row 5"),
        ("a.csv", "id;text\n1;x\nid;text\n2;y", "a.csv, row 4"),
        ("a.json", '[{"data": [{"id": 1}]}, {"data": [{"id": 2}]}]', "a.json, row 2"),
        ("a.jsonl", '{"data": [{"id": 1}, {"id": 2, "data": []}]}', "a.jsonl:1"),
    ],
)
def test_an_entry_knows_its_place(tmp_path, name, text, place):
    _, second = written(tmp_path, name, text).entries("data")
    assert str(second.record["id"]) == "2"
    assert str(second.place).endswith(place)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[\n{"id": 1},\n{"id"', "a.json:3: this is not valid JSON"),
        ("a.jsonl", '{"id": 1}\n{"id', "a.jsonl:2: this is not valid JSON"),
        ("a.json", "[" * 100_000, "nested past the limit"),
        ("a.csv", "id,text\n1", "row 2: this row has 1 cell,"),
        ("a.csv", 'id,text\n1,"open', "row 2: a cell starts with a quote"),
        ("a.txt", "id", "ends in .json"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_file_says_where_only_once_it_is_read(tmp_path, name, text, message):
    file = written(tmp_path, name, text)
    assert isinstance(file.first_record(), dict)
    with pytest.raises(Mistake, match=message):
        file.entries()


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv"])
def test_rows_past_the_limit_are_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ROWS", 2)
    file = written(tmp_path, name, [{"id": 1}, {"id": 2}, {"id": 3}])
    with pytest.raises(Mistake, match="limit of 2 rows"):
        file.entries()


def test_an_odd_field_is_named():
    with pytest.raises(Mistake, match=r"a\.json: .*\.score"):
        read_as({"score": []}, Scored, HERE)


def test_only_what_is_read_must_keep_to_the_nesting_limit():
    text = "[" * 40 + "]" * 40
    with pytest.raises(Mistake, match="nested past"):
        decoded(text, HERE)
    deep = []
    for _ in range(40):
        deep = [deep]
    assert read_as({"score": "1", "unused": deep}, Scored, HERE) == Scored(1.0)
    with pytest.raises(Mistake, match="nested past"):
        read_as({"score": 1, "text": deep}, Scored, HERE)


@pytest.mark.parametrize(
    "value",
    ["2020-01-01T00:00:00Z", "2020-01-01 01:00:00+01:00", "2020-01-01", 1577836800e3],
)
def test_times_have_a_zone(value):
    assert read_time(value, HERE) == datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize("value", ["Tuesday", 1e300, float("nan")])
def test_what_is_no_time_is_a_mistake(value):
    with pytest.raises(Mistake, match="is not a time"):
        read_time(value, HERE)


@pytest.mark.parametrize(
    ("arguments", "result", "call"),
    [
        ({"question": "Q"}, {"output": "A"}, ("Q", "A", None)),
        ({"args": ["Q"], "kwargs": {}}, "A", ("Q", "A", None)),
        ({"args": [], "kwargs": {"query": "Q"}}, "A", ("Q", "A", None)),
        ({"q": "Q", "context": "C"}, "A", ("Q", "A", "C")),
        ({"q": "Q"}, {"q": "Q", "context": ["C"], "answer": "A"}, ("Q", "A", ["C"])),
        ({"a": 1, "b": 2}, {"sum": 3}, ({"a": 1, "b": 2}, {"sum": 3}, None)),
        ("Q", {"messages": [ASKED, REPLY], "step": 2}, ([ASKED], [REPLY], None)),
        ([ASKED], {"messages": [REPLY], "step": 2}, ([ASKED], [REPLY], None)),
        (
            {"messages": [[ASKED]]},
            {"generations": [[{"text": "", "message": REPLY}]]},
            ([ASKED], REPLY, None),
        ),
    ],
)
def test_a_traced_call_loses_its_wrappers(arguments, result, call):
    assert read_call(arguments, result) == call


def test_a_tools_result_is_not_the_user_speaking():
    result = {"role": "user", "content": [{"type": "tool_result", "content": "x"}]}
    assert read_call([ASKED], [result, REPLY]) == ([ASKED], [result, REPLY], None)
