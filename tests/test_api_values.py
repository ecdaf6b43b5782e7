"""The items and answers that a program passes, against the scripted stand-in."""

import enum
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import support
from standin import verdict
from support import COLUMN_JUDGE, SPEC, table, write_spec

import judgecal

GOOD = table(15, 0, 0, 15)
DICT_SPEC = {"criteria": {"correct": {"scale": "pass/fail"}}, "judges": COLUMN_JUDGE}


def test_other_items_under_the_same_ids_lose_no_label_in_silence():
    assert judgecal.run(DICT_SPEC, items=GOOD).ready
    other = [dict(item) for item in GOOD]
    for item in other[:12]:
        item.update(answer=f"Another text for {item['id']}", judge="fail")
    with pytest.raises(judgecal.Mistake, match="pass name="):
        judgecal.run(DICT_SPEC, items=other)
    for way_out in ({"name": "other"}, {"keep_labels": True}):
        report = judgecal.run(DICT_SPEC, items=other, **way_out)
        assert (report.ready, report.results[0].n) == (False, 30)


def test_items_share_the_replies_of_a_file_but_not_its_history(api):
    write_spec(GOOD)
    support.run()
    before = support.run().output
    history = Path("cassettes/demo.history.jsonl").read_bytes()
    assert judgecal.run(SPEC, items=GOOD[10:20]).calls.live == 0
    judgecal.run(SPEC, items=GOOD[12:18], fresh=True, name="../A few")
    assert Path("cassettes/demo.python-a-few.history.jsonl").exists()
    assert Path("cassettes/demo.history.jsonl").read_bytes() == history
    assert support.run().output == before


def test_advice_names_no_command_for_a_spec_that_has_no_file(api):
    write_spec(GOOD)
    with pytest.raises(judgecal.NotReady, match="with the same arguments"):
        judgecal.grader(SPEC, items=GOOD)


def test_the_summary_has_the_warnings():
    write_spec(GOOD, COLUMN_JUDGE)
    judgecal.run(SPEC)
    write_spec([GOOD[0] | {"answer": "Edited"}, *GOOD[1:]], COLUMN_JUDGE)
    assert "Note: 1 item was edited after being labelled" in judgecal.run(SPEC).summary


def prompt_for(api, item):
    api.script = lambda request: verdict("pass")
    api.requests.clear()
    with judgecal.grader(SPEC, fresh=True) as grader:
        grader.grade(item)
    return api.requests[0].prompt


class Tone(enum.Enum):
    WARM = "warm"


async def unawaited():
    pass


def test_values_are_graded_as_their_text_and_objects_are_refused(api):
    write_spec(GOOD)
    judgecal.run(SPEC)
    texts = [
        (np.int64(7), "7"),
        (np.bool_(True), "true"),
        (np.array(["a", "b"]), "a\nb"),
        (Decimal("2.50"), "2.50"),
        (date(2026, 3, 1), "2026-03-01"),
        (pd.Timestamp("2026-03-01"), "2026-03-01"),
        (Tone.WARM, "warm"),
    ]
    texts += [(gap, "") for gap in (None, np.nan, np.float32("nan"), pd.NA, pd.NaT)]
    for value, text in texts:
        assert f"<answer>{text}</answer>" in prompt_for(api, {"answer": value})

    coroutine = unawaited()
    for value in (coroutine, b"text", {"a"}, ValueError("Oh"), ["text", object()]):
        with pytest.raises(judgecal.Mistake, match="a value of the type"):
            judgecal.grader(SPEC).grade({"answer": value})
    coroutine.close()


def test_a_data_frame_is_explained_and_its_records_are_read():
    frame = pd.DataFrame([*GOOD, {"id": "x", "answer": "Unlabelled"}]).convert_dtypes()
    with pytest.raises(judgecal.Mistake, match="to_dict"):
        judgecal.run(DICT_SPEC, items=frame)
    assert judgecal.run(DICT_SPEC, items=frame.to_dict("records")).results[0].n == 30


def with_output_for_answer(**more):
    items = []
    for item in GOOD:
        items.append({"id": item["id"], "human": item["human"], **more})
        items[-1]["output"] = item["answer"]
    return items


def test_each_dict_may_use_the_items_name_or_judgecals(api):
    write_spec(with_output_for_answer(), columns={"answer": "output"})
    judgecal.run(SPEC)
    answers = [
        {"output": "One [say:pass]"},
        {"answer": "Two [say:fail]"},
        {"answer": "Three [say:pass]", "output": None},
    ]
    grades = judgecal.score(SPEC, answers).grades
    assert [grade.passed for grade in grades] == [True, False, True]
    with pytest.raises(judgecal.Mistake, match="both 'answer' and 'output'"):
        judgecal.grader(SPEC).grade({"answer": "This", "output": "That"})


def test_a_name_that_means_another_thing_in_the_items_is_not_confused(api):
    write_spec(
        with_output_for_answer(answer="The reference"),
        {"only": {"prompt": "<e>{{ expected }}</e> <a>{{ answer }}</a>"}},
        columns={"answer": "output", "expected": "answer"},
    )
    judgecal.run(SPEC)
    prompt = prompt_for(api, {"output": "Reply", "answer": "Reference"})
    assert "<e>Reference</e> <a>Reply</a>" in prompt
    with pytest.raises(judgecal.Mistake, match="own names: 'output' and 'answer'"):
        prompt_for(api, {"answer": "Reply", "expected": "Reference"})
    with pytest.raises(judgecal.Mistake, match="needs 'output'"):
        prompt_for(api, {"answer": "Reply"})
