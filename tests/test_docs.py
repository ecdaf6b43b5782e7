"""Every command and spec that the manual shows is run, against scripted verdicts."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import yaml
from standin import as_told, message
from support import (
    ROOT,
    SPEC,
    copy_examples,
    judgecal,
    table,
    write,
    write_csv,
    write_spec,
)

from judgecal.core import limits

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"`(\S+)`:\n\n```(?:csv|json)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ROWS = [
    {"id": row["id"], "question": f"Question {n}?", **row}
    for n, row in enumerate(table(40, 1, 1, 40))
]
MORE = {"topic": "refunds", "judge_reason": "Why", "human.tone": "4"}
MORE["faithfulness_score"] = "0.8"


@pytest.fixture
def project(api, monkeypatch):
    """A fresh clone, and the files that the manual speaks of."""
    copy_examples()
    book = openpyxl.Workbook()
    book.active.title = "March"
    for row in (list(ROWS[0]), *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.save("labels.xlsx")
    write_csv(
        "export.csv",
        [{"id": row["id"], "judge": "pass", "team": "billing"} for row in ROWS],
    )
    write_csv(
        "new.csv",
        [
            {"question": "New?", "answer": f"New {row['answer']}", "judge": "pass"}
            for row in ROWS
        ],
    )
    write_spec(ROWS, {"mine": {}}, holdout="40%")
    api.script = lambda request: (
        "Be careful." if "disagreed with people" in request.prompt else as_told(request)
    )
    monkeypatch.setattr("judgecal.web.server.Server.serve", lambda self, browser: None)
    monkeypatch.setattr(
        "judgecal.web.server.Server.close", lambda self: self._server.server_close()
    )


def check_fragment(text):
    """Check part of a spec inside a whole one, with the fields that it mentions."""
    keys = yaml.safe_load(text)
    columns = keys.get("columns", {})
    rows = [
        row
        | MORE
        | {
            "human.correct": row["human"],
            "rater_1": row["human"],
            "rater_2": row["human"],
        }
        for row in ROWS
    ]
    if columns:
        book = openpyxl.load_workbook("labels.xlsx")
        for cell in book.active[1]:
            cell.value = columns.get(cell.value, cell.value)
        book.save("renamed.xlsx")
    whole = yaml.safe_load(Path(SPEC).read_bytes()) | {"items": rows, "holdout": None}
    rest = yaml.safe_dump(
        {key: value for key, value in whole.items() if key not in keys and value}
    )
    text = text.replace("labels.xlsx", "renamed.xlsx") if columns else text
    return judgecal("check", write("specs/fragment.yaml", text + rest))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_what_a_page_shows_works(page, project):
    for name, content in FILE.findall(page.read_text(encoding="utf-8")):
        write(f"specs/{name}", content)
    for kind, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "yaml":
            named = re.match(r"# (specs/\S+)\n", text)
            outcome = (
                judgecal("check", write(named[1], text))
                if named
                else check_fragment(text)
            )
            assert outcome.code == 0, outcome.output
            if (
                page.name == "walkthrough.md"
            ):  # its reader makes this edit to the drafted spec
                drafted = yaml.safe_load(Path("specs/labels.yaml").read_bytes())
                write(
                    "specs/labels.yaml",
                    yaml.safe_dump(drafted | yaml.safe_load(text), sort_keys=False),
                )
        for command in (
            re.findall(r"(?:^|&& )judgecal (.*)", text, re.MULTILINE)
            if kind == "sh"
            else ()
        ):
            arguments = shlex.split(command, comments=True)
            outcome = judgecal(*arguments)
            assert outcome.code in ((0, 1) if arguments[0] == "run" else (0,)), (
                outcome.output
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(
        r"\]\((?!https://|#)([^)#]+)", page.read_text(encoding="utf-8")
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_what_the_example_really_prints(project):
    shown = re.search(
        r"```text\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL
    )[1]
    printed = judgecal("run", "specs/billing.yaml", "--offline").text.replace("\\", "/")
    assert [
        line for line in shown.splitlines() if " ".join(line.split()) not in printed
    ] == []


def python_blocks():
    """The manual's Python: the recipes by their file's name, and the rest joined."""
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    blocks = {"": ""}
    for code in re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if named := re.match(r"# (\S+\.py)\n", code):
            blocks[named[1]] = code
        else:
            blocks[""] += code
    return blocks


@pytest.fixture
def billing(api):
    """The billing example, calibrated on a stand-in that gives each answer's label."""
    copy_examples()
    spec = yaml.safe_load(Path("specs/billing.yaml").read_bytes())
    fails = [item["answer"] for item in spec["items"] if item["human"] == "fail"]
    fails.append("We never give refunds.")
    api.script = lambda request: str(not any(text in request.prompt for text in fails))
    write(
        "specs/billing.yaml",
        yaml.safe_dump(spec | {"server": api.url}, sort_keys=False),
    )
    assert judgecal("run", "specs/billing.yaml").code == 0
    return api


def test_the_python_in_the_manual_runs(billing, capsys):
    runpy.run_path(write("manual.py", python_blocks()[""]))
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("True ")
    assert lines[1] == "[True, False]"
    assert lines[3].startswith("READY")


def test_the_pytest_recipe_passes_a_good_reply_and_fails_a_bad_one(billing):
    write("test_replies.py", python_blocks()["test_replies.py"])
    for reply, code in (("A full refund.", 0), ("We never give refunds.", 1)):
        write("my_app.py", f"def reply_to(question):\n    return {reply!r}\n")
        command = [sys.executable, "-B", "-m", "pytest", "test_replies.py"]
        finished = subprocess.run(command, capture_output=True, check=False)
        assert finished.returncode == code, finished.stdout


def test_the_promptfoo_recipe_keeps_no_verdict_apart(billing):
    recipe = runpy.run_path(write("judge.py", python_blocks()["judge.py"]))
    context = {"vars": {"case": "early-refund"}}
    assert recipe["get_assert"]("A full refund.", context)["pass"] is True
    assert recipe["get_assert"]("We never give refunds.", context)["pass"] is False
    billing.script = lambda request: message("", stop_reason="refusal")
    with pytest.raises(RuntimeError, match="No verdict: refused"):
        recipe["get_assert"]("Something else.", context)


def test_generated_files_are_up_to_date():
    generated = runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]()
    assert [
        name
        for name, text in generated.items()
        if (ROOT / name).read_text(encoding="utf-8") != text
    ] == []


def test_every_limit_is_stated():
    stated = (
        (ROOT / "docs/specs.md").read_text(encoding="utf-8").partition("## Limits")[2]
    )
    for name, limit in vars(limits).items():
        if name.isupper():
            assert (
                f"{limit // 10**6} MB" if name.endswith("BYTES") else f"{limit:,}"
            ) in stated, name
