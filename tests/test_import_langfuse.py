"""Langfuse's scores, traces and observations."""

import pytest
from exported import agreement_table, labels, verdicts, written

from judgecal.dataset.importers.langfuse import IMPORTER

TRACE = {
    "id": "t",
    "timestamp": "2020-01-01T00:00:00Z",
    "name": "chat",
    "userId": "customer",
    "sessionId": None,
    "release": None,
    "input": '{"question": "Where is it?"}',
    "output": '"In the van."',
    "right": [0.125],
}


def score(source, value, day=1, **changes):
    return {
        "id": f"{source}{value}{day}",
        "traceId": "t",
        "name": "right",
        "source": source,
        "dataType": "NUMERIC",
        "value": value,
        "userId": "customer",
        "timestamp": f"2020-01-0{day}T00:00:00Z",
    } | changes


def step(id, parent):
    return {
        "id": id,
        "trace_id": "t",
        "start_time": "2020-01-01 00:00:00",
        "parent_observation_id": parent,
        "output": f"From {id}",
    }


def read(folder, *contents, ending="json"):
    files = []
    for number, content in enumerate(contents):
        files.append(written(folder, f"{number}.{ending}", content))
    assert all(map(IMPORTER.recognises, files))
    return IMPORTER.read(files)


@pytest.mark.parametrize("ending", ["json", "jsonl", "csv"])
def test_scores_are_told_apart_by_source_and_the_newest_counts(tmp_path, ending):
    scores = [
        score("ANNOTATION", 1, authorUserName="a"),
        score("EVAL", 0, day=2),
        score("EVAL", 1),
        score("API", 0),
    ]
    export = read(tmp_path, scores, [TRACE], ending=ending)
    assert labels(export) == [("right", "a", 1)]
    assert agreement_table(export, judge="right", people="right") == [0, 1, 0, 0]
    assert (export.items[0].input, export.items[0].output) == (
        "Where is it?",
        "In the van.",
    )
    assert "0.125" not in str(export.items[0].fields)
    assert export.warnings[0].startswith("Left out 1 rating of 'right'")


@pytest.mark.parametrize("ending", ["json", "csv"])
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"dataType": "BOOLEAN", "stringValue": "False"}, [False]),
        ({"dataType": "BOOLEAN", "value": True}, [True]),
        ({"dataType": "CATEGORICAL", "stringValue": "good"}, ["good"]),
        ({"dataType": "CATEGORICAL", "value": "good"}, ["good"]),
        ({"dataType": "CORRECTION", "stringValue": "Say sorry."}, []),
    ],
)
def test_values(tmp_path, ending, changes, expected):
    export = read(tmp_path, [score("EVAL", 0) | changes], [TRACE], ending=ending)
    assert [value for _, value in verdicts(export)] == expected


def test_people_without_names_are_not_one_person_though_pages_overlap(tmp_path):
    page = {"data": [score("ANNOTATION", 1, day=2), score("ANNOTATION", 0)], "meta": {}}
    export = read(tmp_path, page, page, [TRACE])
    assert labels(export) == [("right", "", 0), ("right", "reviewer 2", 1)]


def test_either_file_alone_asks_for_the_other(tmp_path):
    export = read(tmp_path, [score("EVAL", 1)])
    assert verdicts(export) == [("right", 1)]
    assert "Export the traces too" in export.warnings[0]
    export = read(tmp_path, [TRACE])
    assert (len(export.items), export.ratings) == (1, [])
    assert "export the scores too" in export.warnings[0]


@pytest.mark.parametrize(
    "changes", [{"observationId": "inner"}, {"traceId": None}, {"traceId": "other"}]
)
def test_a_score_of_something_else_is_not_the_traces(tmp_path, changes):
    export = read(tmp_path, [score("EVAL", 1) | changes], [TRACE])
    assert export.ratings == []
    assert export.warnings[0].startswith("Left out 1 rating")


def test_the_top_observation_stands_for_its_trace(tmp_path):
    steps = [step("top", None), step("inner", "top"), step("unrated", "top")]
    scores = [
        score("ANNOTATION", 1),
        score("EVAL", 1, observationId="top"),
        score("EVAL", 0, traceId=None, subject={"kind": "observation", "id": "inner"}),
    ]
    export = read(tmp_path, steps, scores)
    assert [item.id for item in export.items] == ["t", "inner"]
    assert agreement_table(export, judge="right", people="right") == [1, 0, 0, 0]


def test_a_trace_that_was_fetched_whole_brings_its_scores(tmp_path):
    export = read(
        tmp_path, TRACE | {"scores": [score("EVAL", 1)], "observations": ["o"]}
    )
    assert verdicts(export) == [("right", 1)]


def test_two_evaluators_under_one_name_draw_a_warning(tmp_path):
    first = score("EVAL", 1, metadata={"job_configuration_id": "a"})
    second = score("EVAL", 0, metadata={"job_configuration_id": "b"})
    assert "2 judges" in read(tmp_path, [first, second], [TRACE]).warnings[0]
