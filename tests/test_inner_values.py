"""Values inside a column: labels stay unseen, and the rest keep their form."""

import csv
import json
from pathlib import Path

import pytest
from support import COLUMN_JUDGE, SPEC, judgecal, run, table, write, write_spec

import judgecal as package


def chats():
    lines = []
    for number in range(6):
        reply = {"role": "assistant", "content": f"Reply {number}", "feedback": "fail"}
        lines.append(
            json.dumps({"messages": [{"role": "user", "content": "Hi"}, reply]})
        )
    write("specs/a.jsonl", "\n".join(lines))


@pytest.mark.parametrize(
    "label", ["messages[-1].feedback", "messages[?role=='assistant'].feedback | [0]"]
)
@pytest.mark.parametrize("answer", ["messages[1]", "messages[1:]"])
def test_a_label_that_two_paths_meet_at_never_reaches_a_judge(label, answer):
    chats()
    write_spec("a.jsonl", {"plain": {}}, columns={"answer": answer, "human": label})
    refused = judgecal("check", SPEC, "--show", 1)
    assert (refused.code, "has a person's label inside it" in refused.text) == (2, True)
    columns = {
        "answer": "messages[1].content",
        "question": "messages[0]",
        "human": label,
    }
    write_spec("a.jsonl", {"plain": {}}, columns=columns)
    shown = judgecal("check", SPEC, "--show", 1)
    assert (shown.code, "feedback" in shown.output) == (0, False)


def test_the_scored_sheet_keeps_lists_and_numbers():
    write_spec(table(15, 0, 0, 15), COLUMN_JUDGE)
    run()
    inner = {"order": {"total": 25}, "sources": ["First\nline", "Second"]}
    write("new.json", json.dumps([{"answer": "New", "judge": "pass"} | inner]))
    sheet = Path(package.score(SPEC, "new.json", write_reports=True).files[0])
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert {name: json.loads(row[name]) for name in inner} == inner
