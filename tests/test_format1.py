"""Projects stored by release 0.1.0 open whole.

Their labels are invented and their replies scripted. `expected.json` is what that
release made of them. None of the three sheets has an id column.
"""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from support import ROOT, judgecal, report, write, write_csv

from judgecal.spec.load import Overrides, load_spec
from judgecal.store.project import Project

STORED = ROOT / "tests/stored/format1"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())


@pytest.fixture(params=EXPECTED)
def name(request):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    return request.param


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def items(name):
    spec = load_spec(Project(Path(f"specs/{name}.yaml")), Overrides())
    criterion = spec.criteria[0]
    return {
        item.id: {
            "holdout": item.holdout,
            "label": item.human(criterion),
            "people": item.labels["correct"],
        }
        for item in spec.items
        if item.human(criterion)
    }


def assert_whole(name):
    """Twice, since the first run may add a line in the present format."""
    expected = EXPECTED[name]
    for _ in range(2):
        assert items(name) == expected["items"]
        outcome = judgecal("run", f"specs/{name}.yaml", "--offline")
        assert outcome.code < 2, outcome.output
        found = report(name)
        assert (found["criteria"][0]["notes"], found["warnings"]) == (
            expected["notes"],
            [],
        )
        assert (found["calls"]["live"], found["calls"]["replayed"]) == (
            0,
            expected["replayed"],
        )
        for result in (
            result
            for result in found["results"]
            if result["judge"] in expected["results"]
        ):
            dev = {entry["id"]: entry["trials"] for entry in result["ratings"]}
            figures = {
                "ready": result["ready"],
                "confusion": result["confusion"],
                "dev": dev,
            }
            assert figures == expected["results"][result["judge"]]


def test_it_opens_with_the_same_labels_notes_sides_and_replies(name):
    stored = {path: path.read_bytes() for path in Path().rglob("*.*")}
    trend = judgecal("history", f"specs/{name}.yaml").output
    assert_whole(name)
    assert judgecal("history", f"specs/{name}.yaml").output == trend
    assert all(
        path.read_bytes().startswith(content) for path, content in stored.items()
    )


@pytest.mark.parametrize("upgraded", [False, True])
def test_sorting_both_files_and_adding_a_column_changes_nothing(name, upgraded):
    if upgraded:
        judgecal("run", f"specs/{name}.yaml", "--offline")
    rows = [
        row | {"aside": f"seen by the team on day {n}"}
        for n, row in enumerate(rows_of(f"specs/{name}.csv"))
    ]
    write_csv(f"specs/{name}.csv", random.Random(0).sample(rows, len(rows)))
    log = rows_of(f"specs/{name}.review.csv")
    said = {}  # format 1 cannot tell which of two labels in one second came last
    for row in log:
        said.setdefault(
            (row["when"], row["who"], row["item"], row["action"]), set()
        ).add(row["label"])
    in_doubt = {item for (_, _, item, _), labels in said.items() if len(labels) > 1}
    write_csv(
        f"specs/{name}.review.csv",
        sorted(log, key=lambda row: row["when"], reverse=not in_doubt),
    )
    assert_whole(name)


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_judge_added_in_front_changes_nothing(name, upgraded):
    spec = Path(f"specs/{name}.yaml")
    if upgraded:
        judgecal("run", spec, "--offline")
    field = next(iter(rows_of(f"specs/{name}.csv")[0])).replace(" ", "_")
    prompt = f"Right? {{{{ {field} }}}}" + " {{ answer }}" * (name == "plain")
    added = f'judges:\n  first:\n    model: claude-opus-5-5\n    prompt: "{prompt}"\n'
    write(spec, spec.read_text(encoding="utf-8").replace("judges:\n", added))
    assert items(name) == EXPECTED[name]["items"]


def test_two_labels_in_one_second_are_not_guessed_at_once_the_rows_are_sorted():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    write_csv("specs/exported.review.csv", rows_of("specs/exported.review.csv")[::-1])
    outcome = judgecal("run", "specs/exported.yaml")
    assert (outcome.code, "came last: they have the same time" in outcome.text) == (
        2,
        True,
    )


def test_a_new_export_outdates_the_verdicts_that_format_1_saved():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    write_csv(
        "specs/exported.csv",
        [row | {"judge": "pass"} for row in rows_of("specs/exported.csv")],
    )
    judgecal("run", "specs/exported.yaml")
    saved = {
        row["item"] for row in rows_of("specs/exported.review.csv") if row["fields"]
    }
    assert (
        report("exported")["results"][0]["counts"]["outdated"]
        == len(saved & EXPECTED["exported"]["items"].keys())
        > 0
    )


def test_an_answer_replaced_since_format_1_loses_its_label():
    for folder in ("specs", "cassettes"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("local"))
    rows = rows_of("specs/verdicts.csv")
    write_csv(
        "specs/verdicts.csv", [rows[0] | {"answer": "Something else."}, *rows[1:]]
    )
    for _ in range(2):
        assert (
            "1 item was edited after being labelled (v01)"
            in judgecal("run", "specs/verdicts.yaml").text
        )
        assert report("verdicts")["results"][0]["n"] == 59


def test_an_export_of_new_rows_is_tested_against_a_format_1_baseline():
    for folder in ("specs", "cassettes"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("local"))
    rows = [
        row | {"id": f"n{row['id']}", "answer": f"Now: {row['answer']}"}
        for row in rows_of("specs/verdicts.csv")
    ]
    other = {"pass": "fail", "fail": "pass"}
    write_csv(
        "specs/verdicts.csv",
        [row | {"judge_verdict": other[row["judge_verdict"]]} for row in rows],
    )
    judgecal("run", "specs/verdicts.yaml")
    assert report("verdicts")["results"][0]["drift"]["detected"]
