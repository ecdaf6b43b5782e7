"""Phoenix's exports, in invented examples."""

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.phoenix import IMPORTER


@pytest.fixture
def read(tmp_path):
    def read(*contents, ending="json"):
        files = []
        for number, content in enumerate(contents):
            files.append(written(tmp_path, f"{number}.{ending}", content))
        assert all(map(IMPORTER.recognises, files))
        return IMPORTER.read(files)

    return read


def span(id="s1", parent=None, trace="t1", attributes=None):
    return {
        "name": "reply",
        "context": {"span_id": id, "trace_id": trace},
        "span_kind": "LLM",
        "parent_id": parent,
        "attributes": attributes or {"input.value": "When?", "output.value": "Today."},
    }


def annotation(kind, label=None, score=None, explanation=None, **more):
    result = {"label": label, "score": score, "explanation": explanation}
    return {
        "name": "correct",
        "annotator_kind": kind,
        "span_id": "s1",
        "result": result,
    } | more


JUDGED = annotation("LLM", "wrong", 1)
LABELLED = annotation("HUMAN", "right", user_id="u1", identifier="app")
SPAN_ROW = {
    "context.span_id": "s1",
    "context.trace_id": "t1",
    "name": "reply",
    "span_kind": "LLM",
    "attributes.input.value": "When?",
    "attributes.output.value": "Today.",
}
ROW = {"span_id": "s1", "annotation_name": "correct"}
ROWS = [
    ROW | {"annotator_kind": "LLM", "result.label": "wrong", "result.score": 1},
    ROW | {"annotator_kind": "HUMAN", "result.label": "right", "user_id": "u1"},
]
NESTED = span(attributes={"input": {"value": "When?"}, "output": {"value": "Today."}})
OF_THE_TRACE = LABELLED | {"span_id": None, "trace_id": "t1"}


@pytest.mark.parametrize(
    ("ending", "contents"),
    [
        ("json", ([JUDGED, LABELLED], [span()])),
        ("jsonl", ([NESTED], [JUDGED, LABELLED])),
        ("json", ({"data": [span()]}, {"data": [JUDGED]}, {"data": [OF_THE_TRACE]})),
        ("csv", (ROWS, [SPAN_ROW])),
        ("csv", ([SPAN_ROW | row for row in ROWS],)),
        (
            "json",
            (
                [
                    {
                        "spans": [span() | {"annotations": [JUDGED]}],
                        "annotations": [OF_THE_TRACE],
                    }
                ],
            ),
        ),
    ],
)
def test_every_form_gives_the_same_item_and_labels_before_scores(
    read, ending, contents
):
    export = read(*contents, ending=ending)
    [item] = export.items
    assert (item.id, item.input, item.output) == ("s1", "When?", "Today.")
    assert item.fields == {"case": "t1"}
    assert verdicts(export) == [("correct", "wrong")]
    assert labels(export) == [("correct", "u1", "right")]
    assert not export.warnings


def test_a_bare_score_gets_the_label_that_it_has_elsewhere(read):
    export = read([span()], [JUDGED, annotation("HUMAN", score=1, identifier="a")])
    assert labels(export) == [("correct", "a", "wrong")]


def test_decimal_scores_stay_numbers(read):
    scores = [annotation("LLM", score=1), annotation("LLM", score=0.4, span_id="s2")]
    export = read(
        [span(), span("s2", trace="t2")], [*scores, annotation("HUMAN", "right", 1)]
    )
    assert sorted(verdicts(export)) == [("correct", 0.4), ("correct", 1)]


def test_an_unparsed_reply_is_no_verdict_whatever_its_score(read):
    export = read([span()], [annotation("LLM", "NOT_PARSABLE", 0)])
    assert verdicts(export) == [("correct", None)]


def test_a_note_is_a_reason_and_codes_scores_are_counted(read):
    note = annotation("HUMAN", explanation="Late", name="note", user_id="u1")
    export = read([span()], [LABELLED, note, annotation("CODE", "right")])
    assert [(one.value, one.reason) for one in export.ratings] == [("right", "Late")]
    assert "given by code" in export.warnings[0]


def test_a_step_is_no_item_and_gives_the_context(read):
    documents = {"retrieval.documents.0.document.content": "It ships today."}
    step = span("s2", parent="s1", attributes=documents | {"output.value": "[]"})
    export = read([step, span()], [JUDGED, annotation("LLM", "right", span_id="s2")])
    [item] = export.items
    assert item.fields["context"] == ["It ships today."]
    assert verdicts(export) == [("correct", "wrong")]
    assert "one step" in export.warnings[0]


def test_a_step_is_the_item_where_only_steps_are_rated(read):
    export = read([span("s0"), span(parent="s0")], [JUDGED])
    assert [item.id for item in export.items] == ["s1"]


def test_flattened_and_printed_messages_give_the_same_turns(read):
    call = {"tool_call.function.name": "find", "tool_call.function.arguments": "{}"}
    printed = {
        "attributes.llm.input_messages": str(
            [{"message.role": "user", "message.content": 'It\'s "late"\n'}]
        ),
        "attributes.llm.output_messages": str(
            [{"message.role": "assistant", "message.tool_calls": [call]}]
        ),
    }
    flattened = {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": 'It\'s "late"\n',
    }
    for key, value in call.items():
        flattened[f"llm.output_messages.0.message.tool_calls.0.{key}"] = value
    [from_table] = read([SPAN_ROW | printed], ending="csv").items
    [from_json] = read([span(attributes=flattened)]).items
    assert (
        from_table.input
        == from_json.input
        == [{"role": "user", "content": 'It\'s "late"\n'}]
    )
    assert from_table.output == from_json.output
    assert from_json.output[0]["tool_calls"][0]["function"]["name"] == "find"


def test_either_file_alone_is_read_and_asks_for_the_other(read):
    assert "Export the spans too" in read([JUDGED]).warnings[0]
    assert "export the annotations too" in read([span()]).warnings[0]


def test_an_annotation_that_another_identifier_replaces_is_counted(read):
    newer = LABELLED | {"identifier": "script", "result": {"label": "wrong"}}
    export = read([span()], [newer, LABELLED])
    assert labels(export)[-1] == ("correct", "u1", "wrong")
    assert "Left out 1 annotation" in export.warnings[0]


def test_annotations_that_lost_their_span_ids_are_refused(read):
    with pytest.raises(Mistake, match="reset_index"):
        read([JUDGED | {"span_id": None}])
