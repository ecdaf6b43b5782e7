"""A criterion or a rater is one, however a row spells the name."""

import json

import pytest
import test_import_langsmith as langsmith
from exported import written
from support import judgecal

from judgecal.core.errors import Problems
from judgecal.dataset.exported import import_files
from judgecal.dataset.spellings import usual_spellings

NAME = "clart\u00e9"
SLIPS = ["clarte\u0301", "\uff43lart\u00e9", "clart\u00e9.", "Clart\u00e9"]
SPEC = f"""
items: ratings.csv
columns: {{rater: who, criterion: metric, human: label}}
humans: [rater a, rater b]
criteria:
  {NAME}: {{scale: pass/fail}}
judges:
  current: {{verdicts: model}}
"""


def test_other_names_stay_apart():
    names = ["tone", "tone 2", "clarte", NAME, "", "."]
    assert usual_spellings(names) == {name: name for name in names}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_in_an_export_makes_no_second_metric(tmp_path, slip):
    given = [
        langsmith.feedback("auto_eval", 0) | {"key": slip},
        langsmith.feedback("app", 1, "u", "a") | {"key": NAME},
        langsmith.feedback("app", 1, "v", "b") | {"key": NAME},
    ]
    runs = written(tmp_path, "runs.json", [langsmith.RUN])
    feedback = written(tmp_path, "feedback.json", given)
    files = {runs.path: None, feedback.path: None}
    rated = import_files("langsmith", files, Problems()).rated
    assert set(rated.metrics.values()) == {NAME}
    assert rated.table.rows[0].cells[f"judge_{NAME}"] == "0"


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_in_a_row_for_each_rating_loses_none(tmp_path, monkeypatch, slip):
    monkeypatch.chdir(tmp_path)
    lines = ["id,answer,who,metric,label"]
    for number in range(6):
        label = ["pass", "fail"][number % 2]
        metric = slip if number == 0 else NAME
        person = "rater a." if number == 1 else "rater a"
        lines.append(f"{number},answer {number},{person},{metric},{label}")
        lines.append(f"{number},answer {number},rater b,{metric},{label}")
        lines.append(f"{number},answer {number},model,{NAME},{label}")
    (tmp_path / "ratings.csv").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "spec.yaml").write_text(SPEC, encoding="utf-8")
    judgecal("run", "spec.yaml")
    report = json.loads(next(tmp_path.rglob("spec.json")).read_bytes())
    assert [result["n"] for result in report["results"]] == [6]
    assert len(report["humans"][0]["people"]) == 2
    assert report["humans"][0]["n"] == 6
