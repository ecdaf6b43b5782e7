"""Ragas's annotations, in invented examples."""

import pytest
from exported import labels, verdicts, written

from judgecal.dataset.importers.ragas import IMPORTER


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = written(tmp_path, "annotated.json", content)
        assert IMPORTER.recognises(file)
        return IMPORTER.read([file])

    return read


def sample(output, said, *, edit=None, accepted=True, key="verdict", answer="Today."):
    prompt = {"prompt_output": {key: said, "reason": "The judge's."}}
    if edit is not None:
        prompt["edited_output"] = {key: edit, "reason": "The person's."}
    return {
        "metric_input": {"user_input": "When?", "response": answer},
        "metric_output": output,
        "prompts": {"critic": prompt},
        "is_accepted": accepted,
    }


@pytest.mark.parametrize(
    ("given", "verdict", "label"),
    [
        (sample(0, 0), 0, 0),
        (sample(0, 0, accepted=False), 0, 1),
        (sample(1, 1, accepted=False), 1, 0),
        (sample(1, 0, edit=1), 0, 1),
        (sample(0, 0, edit=1), 0, 1),
        (sample(2, 4, edit=2, key="score"), 4, 2),
        (sample(0.5, 1), 0.5, 0.5),
    ],
)
def test_accepting_is_agreeing_and_an_edit_is_the_persons(read, given, verdict, label):
    export = read({"right": [given]})
    assert verdicts(export) == [("right", verdict)]
    assert labels(export) == [("right", "", label)]
    assert export.labels_saw_verdicts


def test_each_reason_is_its_writers(read):
    export = read({"name": "right", "samples": [sample(1, 0, edit=1)]})
    assert [one.reason for one in export.ratings] == ["The judge's.", "The person's."]


def test_a_sample_that_nobody_has_reviewed_has_no_label(read):
    assert labels(read({"empty": [], "right": [sample(1, 1, accepted=None)]})) == []


def test_a_rejected_score_takes_the_accepted_ones_with_it(read):
    scores = [sample(4, 4, key="score"), sample(1, 1, key="score", accepted=False)]
    export = read({"depth": scores, "right": [sample(1, 1)]})
    assert labels(export) == [("right", "", 1)]
    assert "all labels of 'depth'" in export.warnings[0]


def test_a_verdict_that_an_edit_replaced_takes_the_others_with_it(read):
    edited = sample(0.5, ["a claim"], edit=["another"], key="statements")
    export = read({"faithful": [edited, sample(1, [], key="statements")]})
    assert verdicts(export) == []
    assert [value for _, _, value in labels(export)] == [0.5, 1]
    assert "all verdicts on 'faithful'" in export.warnings[0]


def test_ids_come_from_the_content_and_join_the_metrics(read):
    [alone] = read({"right": [sample(1, 1)]}).items
    other = sample(1, 1, answer="Never.")
    export = read(
        {"right": [other, sample(0, 0), sample(1, 1)], "kind": [sample(1, 1)]}
    )
    assert [item.id for item in export.items[1:]] == [alone.id, f"{alone.id}-2"]
    assert export.ratings[-1].item == alone.id


def test_the_reference_and_the_contexts_get_their_usual_names(read):
    given = sample(1, 1)
    given["metric_input"] |= {"reference": "Monday.", "retrieved_contexts": ["A", "B"]}
    [item] = read({"right": [given]}).items
    assert (item.input, item.output) == ("When?", "Today.")
    assert item.fields == {"expected": "Monday.", "context": ["A", "B"]}
