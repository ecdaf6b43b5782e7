"""Label Studio's exports, in invented examples."""

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.label_studio import IMPORTER


@pytest.fixture
def read(tmp_path):
    def read(content, name="export.json"):
        file = written(tmp_path, name, content)
        assert IMPORTER.recognises(file)
        return IMPORTER.read([file])

    return read


def control(name, **value):
    return {"from_name": name, "to_name": "chat", "value": value}


PASS = control("verdict", choices=["Pass"])
FAIL = control("verdict", choices=["Fail"])


def annotation(*result, by=1, **more):
    return {"completed_by": by, "result": list(result), **more}


def task(*annotations, predictions=(), id=7):
    return {
        "id": id,
        "data": {"reply": "It ships today."},
        "annotations": list(annotations),
        "predictions": list(predictions),
    }


def test_a_prediction_is_found_inside_annotations_and_its_score_is_no_verdict(read):
    why = control("notes", text=["Wrong date."])
    prediction = {"id": 5, "result": [FAIL, why], "score": 0.9}
    first = annotation(PASS, prediction=prediction)
    second = annotation(
        FAIL, by={"id": 2, "email": "b@example.com"}, prediction=prediction
    )
    export = read([task(first, second, predictions=[5])])
    assert verdicts(export) == [("verdict", "Fail")]
    assert labels(export) == [
        ("verdict", "1", "Pass"),
        ("verdict", "b@example.com", "Fail"),
    ]
    assert [rating.reason for rating in export.ratings] == ["Wrong date.", "", ""]
    assert export.items[0].fields == {"reply": "It ships today."}
    assert not export.warnings


def test_a_prediction_that_is_only_an_id_is_counted(read):
    export = read([task(predictions=[5])])
    assert not export.ratings
    assert "For 1 task" in export.warnings[0]


def test_predictions_keep_their_times_and_several_models_are_named(read):
    new = {
        "result": [PASS],
        "model_version": "v2",
        "created_at": "2026-02-01T00:00:00Z",
    }
    old = {
        "result": [FAIL],
        "model_version": "v1",
        "created_at": "2026-01-01T00:00:00Z",
    }
    export = read([task(predictions=[new, old])])
    assert max(export.ratings, key=lambda rating: rating.at).value == "Pass"
    assert "2 judges ('v1' and 'v2')" in export.warnings[0]


def test_cancelled_annotations_and_drafts_are_no_labels(read):
    skipped = task(annotation(PASS, was_cancelled=True))
    assert labels(read([skipped | {"drafts": [annotation(FAIL)]}])) == []


def test_each_control_is_a_metric_and_marked_regions_are_counted(read):
    controls = (
        control("tone", rating=4),
        control("share", number=0),
        control("faults", choices=["rude", "late"]),
        control("topic", taxonomy=[["billing", "refund"]]),
        control("part", choices=["Fail"], start=0, end=2),
        control("notes", text=["Pass"]),
    )
    export = read({"tasks": [task(annotation(*controls))], "total": 1})
    assert {metric: value for metric, _, value in labels(export)} == {
        "tone": 4,
        "share": 0,
        "faults": "late + rude",
        "topic": "billing > refund",
    }
    assert "Left out 1 rating of 'part'" in export.warnings[0]


def test_labels_that_began_as_the_prediction_are_marked(read):
    copied = control("notes", text=["The judge's words."]) | {"origin": "prediction"}
    export = read(
        [task(annotation(PASS | {"origin": "prediction"}, copied))], "a.jsonl"
    )
    assert export.labels_saw_verdicts
    assert export.ratings[0].reason == ""
    assert not read([task(annotation(PASS))]).labels_saw_verdicts


def test_two_tasks_with_one_id_are_refused_but_a_repeated_page_is_not(read):
    assert len(read([task(), task()]).items) == 1
    with pytest.raises(Mistake, match="row 2: this has the same id as"):
        read([task(), task() | {"data": {"reply": "No."}}])


def row(id, *, data=None, by=1, **controls):
    """A row of JSON-MIN, with its keys in Label Studio's order."""
    data = {"reply": f"Parcel {id} is on its way.", **(data or {})}
    own = {"annotator": by, "annotation_id": by and 10 * id + by, "lead_time": 1}
    return {**data, "id": id, **controls, **own}


def field_names(export):
    return {name for item in export.items for name in item.fields}


def metrics(export):
    return {rating.metric for rating in export.ratings}


@pytest.mark.parametrize("name", ["export.csv", "export.json"])
def test_rows_of_one_task_are_one_item_and_notes_stay_out_of_it(read, name):
    data = {"first_pass": "Fail"}
    export = read(
        [
            row(1, data=data, ok="Pass", tone=[{"rating": 2}], extra="It is too curt."),
            row(1, data=data, by=2, ok="Pass"),
            row(2, data=data, by=None),
        ],
        name,
    )
    assert [item.id for item in export.items] == ["1", "2"]
    assert field_names(export) == {"reply", "first_pass"}
    assert labels(export) == [
        ("ok", "1", "Pass"),
        ("tone", "1", 2),
        ("ok", "2", "Pass"),
    ]
    assert export.ratings[0].reason == "It is too curt."


def single_rows(data, controls):
    """Four tasks with one annotation each, so that no row shows whose a column is."""
    rows = []
    for number in range(4):
        cells = {name: values[number % 2] for name, values in controls.items()}
        given = {name: values[number // 2] for name, values in data.items()}
        rows.append(row(number, data=given, **cells))
    return rows


YES_NO = ("yes", "no")


def test_json_min_shows_whose_a_column_is_by_the_order_of_its_keys(read):
    export = read(single_rows({"first": YES_NO}, {"second": YES_NO}))
    assert field_names(export) == {"reply", "first"}
    assert metrics(export) == {"second"}


@pytest.mark.parametrize(
    ("data", "controls", "fields"),
    [
        ({}, {"quality": ("Good", "Bad")}, set()),
        ({}, {"answer": ("Good", "Bad")}, set()),
        ({"llm_score": YES_NO, "via": ("web", "app")}, {"ok": YES_NO}, {"llm_score"}),
        (
            {"judge_ok": YES_NO, "judge_kind": YES_NO},
            {"ok": YES_NO, "kind": YES_NO},
            {"judge_ok", "judge_kind"},
        ),
        ({"judge": YES_NO}, {"agree_with_judge": YES_NO}, {"judge"}),
    ],
)
def test_a_csv_is_read_by_its_names_if_only_one_reading_fits(
    read, data, controls, fields
):
    export = read(single_rows(data, controls), "export.csv")
    assert metrics(export) == set(controls)
    assert field_names(export) == {"reply", *fields}
    assert len(export.warnings) == len(set(data) - fields)


def test_a_csv_in_which_either_column_could_be_peoples_is_refused(read):
    with pytest.raises(Mistake, match=r"which of 'first' and 'second' .* as JSON"):
        read(single_rows({"first": YES_NO}, {"second": YES_NO}), "export.csv")


def test_tasks_that_share_their_own_id_are_not_merged(read):
    rows = [row(1, ok="Pass"), row(1, data={"reply": "It is lost."}, ok="Fail")]
    with pytest.raises(Mistake, match="same id differ in 'reply'"):
        read(rows, "export.csv")


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "annotator": "a", "label": "pass"},
        {"data": {"text": "Hi"}, "annotations": [{"label": "pass"}]},
        {"data": {"text": "Hi"}, "predictions": ["pass"]},
    ],
)
def test_a_plain_file_with_like_names_is_not_claimed(tmp_path, record):
    assert not IMPORTER.recognises(written(tmp_path, "plain.json", [record]))
