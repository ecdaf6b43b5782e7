"""promptfoo's results."""

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.promptfoo import IMPORTER


def part(type, passed, *, reason="", metadata=None, **assertion):
    return {
        "assertion": {"type": type, **assertion},
        "pass": passed,
        "score": 0.25,
        "reason": reason,
        "metadata": metadata,
    }


def result(*parts, **changes):
    return {
        "testIdx": 0,
        "promptIdx": 0,
        "prompt": {"raw": "Where is it?"},
        "provider": {"id": "bot"},
        "vars": {"order": 7},
        "response": {"output": "In the van."},
        "success": True,
        "gradingResult": {"pass": True, "comment": "Right.", "componentResults": parts},
    } | changes


def read(folder, *results):
    file = written(folder, "r.json", {"evalId": "e", "results": {"results": results}})
    assert IMPORTER.recognises(file)
    return IMPORTER.read([file])


def test_a_thumb_is_not_the_graders_verdict(tmp_path):
    parts = [part("llm-rubric", False, metric="right"), part("human", True)]
    export = read(tmp_path, result(*parts, part("contains", True)))
    assert verdicts(export) == [("right", False)]
    assert labels(export) == [("thumb", "", True)]
    assert "Right." not in str(export.items)


def test_a_bare_comment_is_no_label(tmp_path):
    assert labels(read(tmp_path, result(part("llm-rubric", True)))) == []


@pytest.mark.parametrize(
    "fault",
    [
        {"metadata": {"graderError": True}},
        {"reason": "Model grader produced a malformed response:\nhm"},
        {"reason": "No output"},
    ],
)
def test_a_grader_that_failed_gives_no_verdict(tmp_path, fault):
    export = read(tmp_path, result(part("factuality", False, **fault)))
    assert verdicts(export) == [("factuality", None)]


def test_only_a_crash_is_left_out(tmp_path):
    failed = result(error="Too long", failureReason=1)
    crashed = result(error="503", failureReason=2, response={"error": "503"})
    export = read(tmp_path, failed, crashed)
    assert (len(export.items), export.left_out) == (1, 1)


def test_providers_and_repeats_share_a_case_and_keep_their_ids(tmp_path):
    def run(name):
        return read(
            tmp_path,
            result(id=f"{name}1"),
            result(id=f"{name}2"),
            result(id=f"{name}3", provider={"id": "other"}),
        ).items

    assert len({item.id for item in run("a")}) == 3
    assert len({item.fields["case"] for item in run("a")}) == 1
    assert run("a") == run("b")


def test_assertions_of_one_metric_must_all_pass(tmp_path):
    parts = [part("llm-rubric", False), part("llm-rubric", True)]
    assert verdicts(read(tmp_path, result(*parts))) == [("llm-rubric", False)]


def test_an_assertion_of_no_weight_gives_its_score(tmp_path):
    export = read(tmp_path, result(part("g-eval", True, weight=0)))
    assert verdicts(export) == [("g-eval", 0.25)]


@pytest.mark.parametrize(("threshold", "verdict"), [(None, False), (0.5, True)])
def test_a_set_names_its_members_and_may_have_a_threshold(tmp_path, threshold, verdict):
    members = [part("llm-rubric", True), part("llm-rubric", False)]
    group = {
        "pass": verdict,
        "componentResults": members,
        "metadata": {"assertionSet": {"metric": "tone", "threshold": threshold}},
    }
    assert verdicts(read(tmp_path, result(group, *members))) == [("tone", verdict)]


def test_json_lines_with_encoded_turns(tmp_path):
    line = result(prompt={"raw": '[{"role": "user", "content": "Hi"}]'})
    file = written(tmp_path, "r.jsonl", [line])
    assert IMPORTER.recognises(file)
    assert IMPORTER.read([file]).items[0].input == [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "q,[bot] {{q}},Status,Score,Grader Reason\nHi,Hello,PASS,1,"),
        ("r.json", {"head": {"prompts": [], "vars": []}, "body": []}),
        ("r.yaml", "evalId: e\nresults: {}"),
    ],
)
def test_other_forms_say_what_to_export(tmp_path, name, content):
    file = written(tmp_path, name, content)
    assert IMPORTER.recognises(file)
    with pytest.raises(Mistake, match="promptfoo export eval"):
        IMPORTER.read([file])


def test_a_variable_called_case_is_kept(tmp_path):
    export = read(tmp_path, result(vars={"case": "A late parcel"}))
    assert export.items[0].fields["own case"] == "A late parcel"
