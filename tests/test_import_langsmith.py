"""LangSmith's feedback and runs."""

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.langsmith import IMPORTER

ASKED = {"type": "human", "content": "Where is it?"}
REPLY = {"type": "ai", "content": "In the van."}
RUN = {
    "id": "r",
    "run_type": "chain",
    "inputs": {"messages": [ASKED]},
    "outputs": {"messages": [ASKED, REPLY]},
    "feedback_stats": {"right": {"avg": 0.125}},
}


def feedback(type, score, user=None, name=None, **changes):
    source = {"type": type, "user_id": user, "user_name": name}
    record = {"run_id": "r", "key": "right", "score": score, "feedback_source": source}
    return record | changes


def read(folder, *contents, ending="json"):
    files = []
    for number, content in enumerate(contents):
        files.append(written(folder, f"{number}.{ending}", content))
    assert all(map(IMPORTER.recognises, files))
    return IMPORTER.read(files)


@pytest.mark.parametrize("ending", ["json", "jsonl", "csv"])
def test_feedback_is_told_apart_by_its_source(tmp_path, ending):
    given = [feedback("app", 1, "u", "a"), feedback("auto_eval", 0), feedback("api", 1)]
    export = read(tmp_path, [RUN], given, ending=ending)
    assert (labels(export), verdicts(export)) == ([("right", "a", 1)], [("right", 0)])
    assert (export.items[0].input, export.items[0].output) == ([ASKED], [REPLY])
    assert "0.125" not in str(export.items[0].fields)
    assert export.warnings[0].startswith("Left out 1 rating of 'right'")


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        ({}, None),
        ({"value": "good"}, "good"),
        ({"score": 0, "extra": {"error": 1}}, None),
    ],
)
def test_values(tmp_path, changes, value):
    export = read(tmp_path, {"runs": [RUN]}, [feedback("model", None) | changes])
    assert verdicts(export) == [("right", value)]


def test_people_are_known_by_id_and_a_note_is_no_label(tmp_path):
    given = [
        feedback("app", 1, "u1", "a"),
        feedback("app", 0, "u1"),
        feedback("app", 1, "u2", "a"),
        feedback("app", None, "u2", comment="Hm."),
    ]
    export = read(tmp_path, [RUN], given)
    assert [rater for _, rater, _ in labels(export)] == ["a", "a", "u2"]


def test_a_correction_is_a_persons_label(tmp_path):
    export = read(tmp_path, [RUN], [feedback("model", 1, correction={"score": 0})])
    assert verdicts(export) == [("right", 1)]
    assert labels(export) == [("right", "correction", 0)]
    assert export.labels_saw_verdicts


def test_only_rated_steps_are_items_and_crashes_are_left_out(tmp_path):
    steps = [RUN | {"id": id, "parent_run_id": "r"} for id in ("rated", "unrated")]
    runs = [RUN | {"child_runs": steps}, RUN | {"id": "crash", "error": "Timeout"}]
    export = read(tmp_path, runs, [feedback("model", 1, run_id="rated")])
    assert [item.id for item in export.items] == ["r", "rated"]
    assert export.left_out == 1


def test_either_file_alone_asks_for_the_other(tmp_path):
    assert "export the feedback too" in read(tmp_path, [RUN]).warnings[0]
    assert "Export the runs too" in read(tmp_path, [feedback("app", 1)]).warnings[0]


def test_an_experiments_table_says_what_to_export(tmp_path):
    table = "id,inputs,reference_outputs,outputs,latency,right\n1,{},{},{},2,0.5"
    with pytest.raises(Mistake, match="list_feedback"):
        read(tmp_path, table, ending="csv")
