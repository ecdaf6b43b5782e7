"""MLflow's exports, in invented examples."""

import json

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.mlflow import IMPORTER

ROOT_IN_HEX = "0000000000000001"


@pytest.fixture
def read(tmp_path):
    def read(content, name="traces.json"):
        file = written(tmp_path, name, content)
        assert IMPORTER.recognises(file)
        return IMPORTER.read([file])

    return read


def assessment(kind, value, name="correct", by="a", **more):
    source = {"source_type": kind, "source_id": by}
    return {
        "assessment_name": name,
        "source": source,
        "feedback": {"value": value},
        **more,
    }


def span(inputs, outputs, *, kind="AGENT", parent=None):
    values = {"spanInputs": inputs, "spanOutputs": outputs, "spanType": kind}
    attributes = {f"mlflow.{name}": json.dumps(one) for name, one in values.items()}
    return {
        "span_id": "AAAAAAAAAAE=",
        "parent_span_id": parent,
        "attributes": attributes,
    }


def trace(*assessments, spans=None):
    info = {
        "trace_id": "tr-1",
        "state": "OK",
        "trace_metadata": {
            "mlflow.traceInputs": '{"question": "Wh',
            "mlflow.user": "app",
        },
        "tags": {"team": "billing", "mlflow.traceName": "bot"},
        "assessments": list(assessments),
    }
    return {
        "info": info,
        "data": {"spans": spans or [span({"question": "When?"}, "Today.")]},
    }


RATED = trace(assessment("LLM_JUDGE", False), assessment("HUMAN", True))
ROW = RATED["info"] | RATED["data"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.json", {"traces": [RATED], "next_page_token": None}),
        ("list.json", [RATED]),
        ("one.json", RATED),
        ("lines.jsonl", [RATED]),
        ("table.csv", [ROW | {"trace": json.dumps(RATED), "spans": "cut"}]),
        ("printed.csv", [{name: str(cell) for name, cell in ROW.items()}]),
        ("columns.json", {name: {"0": cell} for name, cell in ROW.items()}),
    ],
)
def test_every_form_gives_the_root_spans_texts_and_the_ratings(read, name, content):
    export = read(content, name)
    [item] = export.items
    assert (item.id, item.input, item.output) == ("tr-1", "When?", "Today.")
    assert item.fields == {"case": "tr-1", "team": "billing"}
    assert verdicts(export) == [("correct", False)]
    assert labels(export) == [("correct", "a", True)]
    assert not export.labels_saw_verdicts


def test_an_overridden_verdict_is_kept_and_an_overridden_label_is_not(read):
    overridden = trace(
        assessment("LLM_JUDGE", "no", valid=False),
        assessment("HUMAN", "no", valid=False, overrides="a-1"),
        assessment("HUMAN", "yes", by="b", overrides="a-2"),
    )
    export = read([overridden])
    assert verdicts(export) == [("correct", "no")]
    assert labels(export) == [("correct", "b", "yes")]
    assert export.labels_saw_verdicts


def test_an_expectation_is_no_label_and_only_a_known_one_is_a_field(read):
    person = {"source": {"source_type": "HUMAN"}}
    answer = {
        "assessment_name": "expected_response",
        "expectation": {"value": "Monday."},
    }
    other = {"assessment_name": "correct", "expectation": {"value": "yes"}}
    export = read([trace(person | answer, person | other)])
    assert not export.ratings
    assert export.items[0].fields == {
        "case": "tr-1",
        "expected": "Monday.",
        "team": "billing",
    }


def test_a_judges_error_is_no_verdict(read):
    feedback = {"value": "no", "error": {"error_message": "Timed out."}}
    [rating] = read([trace(assessment("LLM_JUDGE", None, feedback=feedback))]).ratings
    assert (rating.value, rating.reason) == (None, "Timed out.")


@pytest.mark.parametrize("kind", ["CODE", "SOURCE_TYPE_UNSPECIFIED", None])
def test_a_rating_by_neither_a_person_nor_a_judge_is_counted(read, kind):
    export = read([trace(assessment(kind, "yes"))])
    assert not export.ratings
    assert "Left out 1 rating of 'correct'" in export.warnings[0]


def test_a_comment_is_its_writers_reason(read):
    comment = assessment("HUMAN", "Wrong day", name="Notes")
    export = read(
        [trace(assessment("LLM_JUDGE", 0.5), assessment("HUMAN", 0), comment)]
    )
    assert [(one.value, one.reason) for one in export.ratings] == [
        (0.5, ""),
        (0, "Wrong day"),
    ]


def test_a_rating_of_one_step_does_not_replace_that_of_the_answer(read):
    of_root = assessment("HUMAN", "yes", span_id=ROOT_IN_HEX)
    of_step = assessment("HUMAN", "no", span_id="02")
    grounded = assessment("LLM_JUDGE", "no", name="grounded", span_id="02")
    export = read([trace(of_root, of_step, grounded)])
    assert labels(export) == [("correct", "a", "yes")]
    assert verdicts(export) == [("grounded", "no")]
    assert "one step" in export.warnings[0]


def test_retrieved_documents_are_the_context(read):
    found = [{"page_content": "One."}, {"page_content": "Two."}]
    spans = [
        span("When?", found, kind="RETRIEVER", parent="x"),
        span("When?", "Today."),
    ]
    [item] = read([trace(spans=spans)]).items
    assert (item.output, item.fields["context"]) == ("Today.", ["One.", "Two."])


def test_an_agents_state_does_not_repeat_its_input(read):
    asked = [{"role": "user", "content": "When?"}]
    said = [{"role": "assistant", "content": "Today."}]
    root = span(
        {"request": {"messages": asked, "context": None}}, {"messages": asked + said}
    )
    [item] = read([trace(spans=[root])]).items
    assert (item.input, item.output) == (asked, said)


def test_a_trace_without_an_output_is_left_out(read):
    export = read([trace(spans=[span("When?", None)])])
    assert (export.items, export.left_out) == ([], 1)


def test_without_spans_only_whole_copies_of_the_texts_are_read(read):
    with pytest.raises(Mistake, match=r"cut short\. Export the traces with"):
        read({"traces": [RATED["info"]]})
    copies = {"mlflow.traceInputs": '"When?"', "mlflow.traceOutputs": '"Today."'}
    [item] = read({"traces": [RATED["info"] | {"trace_metadata": copies}]}).items
    assert (item.input, item.output) == ("When?", "Today.")
