"""Braintrust's spans."""

import pytest
from exported import labels, verdicts, written

from judgecal.dataset.importers.braintrust import IMPORTER


def span(id, type, scores=None, parent="top", **changes):
    return {
        "id": id,
        "span_id": id,
        "root_span_id": "top",
        "span_parents": [parent],
        "span_attributes": {"name": id, "type": type},
        "scores": scores,
    } | changes


def top(scores=None, **changes):
    texts = {"input": "Where is it?", "output": "In the van.", "span_parents": None}
    return span("top", "eval", scores) | texts | changes


JUDGE = span("Right", "score", {"Right": 0}, metadata={"rationale": "It is not."})


def read(folder, *spans, name="events.json"):
    content = {"events": spans} if name == "events.json" else spans
    file = written(folder, name, content)
    assert IMPORTER.recognises(file)
    return IMPORTER.read([file])


@pytest.mark.parametrize("name", ["events.json", "a.json", "a.jsonl", "a.csv"])
def test_reviewers_count_once_and_their_average_not_at_all(tmp_path, name):
    reviews = [span("a", "review", {"Ok": 1}), span("b", "review", {"Ok": 0})]
    code = span("c", "score", {"Levenshtein": 1})
    export = read(
        tmp_path, top({"Ok": 0.5, "Right": 0}), JUDGE, code, *reviews, name=name
    )
    assert labels(export) == [("Ok", "", 1), ("Ok", "reviewer 2", 0)]
    assert verdicts(export) == [("Right", 0)]
    assert "It is not." in [rating.reason for rating in export.ratings]
    assert (len(export.items), export.warnings) == (1, [])


def test_a_score_on_the_answer_beside_the_judges_is_a_persons(tmp_path):
    assert labels(read(tmp_path, top({"Ok": 1}), JUDGE)) == [("Ok", "", 1)]


@pytest.mark.parametrize(
    "spans",
    [
        [top({"Ok": 1})],
        [top({"Ok": 1}), span("task", "task")],
        [top({"Right": 1}), JUDGE],
        [top({"Ok": 1}, log_id="g"), JUDGE],
        [top({"Ok": 1}, audit_data=[{"source": "external"}]), JUDGE],
    ],
)
def test_a_score_that_may_be_anyones_is_counted_and_left_out(tmp_path, spans):
    export = read(tmp_path, *spans)
    assert labels(export) == []
    assert export.warnings[0].startswith("Left out 1 rating")


def test_a_scorer_that_failed_gives_no_verdict(tmp_path):
    export = read(tmp_path, top(), span("Right", "score", error="Timeout"))
    assert verdicts(export) == [("Right", None)]


def test_a_crash_is_left_out(tmp_path):
    export = read(tmp_path, top(error="Timeout"))
    assert (export.items, export.left_out) == ([], 1)


def test_the_newest_version_of_a_span_counts(tmp_path):
    new = top({"Ok": 1}, _xact_id="10")
    old = top({"Ok": 0}, _xact_id="9")
    assert labels(read(tmp_path, new, JUDGE, old)) == [("Ok", "", 1)]


@pytest.mark.parametrize(("output", "item"), [("In the van.", "top"), ("x", "step")])
def test_a_score_of_a_step_is_about_that_steps_answer(tmp_path, output, item):
    step = span("step", "llm", output=output)
    export = read(tmp_path, top(), step, JUDGE | {"span_parents": ["step"]})
    assert [rating.item for rating in export.ratings] == [item]


def test_a_label_written_to_expected_is_no_field(tmp_path):
    export = read(tmp_path, top(expected="bad"), span("a", "review", expected="bad"))
    assert "expected" not in export.items[0].fields


def test_trials_share_a_case(tmp_path):
    first = top(experiment_id="e")
    second = first | {"id": "again", "span_id": "again", "root_span_id": "again"}
    one, other = read(tmp_path, first, second).items
    assert one.fields["case"] == other.fields["case"]
