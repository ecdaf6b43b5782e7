"""What the terminal, Markdown and JSON say, and that users' text stays text."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import jsonschema
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from standin import verdict
from support import (
    COLUMN_JUDGE,
    ROOT,
    SPEC,
    judgecal,
    report,
    run,
    table,
    write_csv,
    write_spec,
)

from judgecal.analysis.results import Check
from judgecal.cli import commands
from judgecal.core.text import printable
from judgecal.measures.values import Metric
from judgecal.report import gate_lines, markdown
from judgecal.report.text_table import TextTable

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = (
    "<script>x</script> | **b** [l](http://e) ![i](x) \x1b[2J\u202e ```\n# H\n"
    "</details>"
)


def schema(name):
    return json.loads((ROOT / f"schemas/{name}.schema.json").read_bytes())


def test_the_terminal_shows_one_screen_in_plain_words(api):
    write_spec(table(10, 0, 0, 14), title="Billing")
    run()
    assert (
        run().output
        == """\
Billing. 24 rows read: 24 used.

people say         only
-----------------  ----------------
pass, judged pass  10
pass, judged fail  0
fail, judged pass  0
fail, judged fail  14
agreement          100% (86-100%)
kappa              1.00 (0.71-1.00)
fails caught       100% (78-100%)
passes kept        100% (72-100%)
unstable           0% (0-14%)
leans              neither
cost of 1,000      $2.40
gate               READY
Kappa is agreement beyond luck: 1 is perfect, 0 is no better than guessing. \
Brackets give the range
that the true value is likely to lie in (95% interval).

Gate for 'only' (the default for a release gate):
  met  kappa         at least 0.80  1.00 (0.71-1.00)
  met  fails caught  at least 90%   100% (78-100%)
  met  unstable      at most 10%    0% (0-14%)

READY (provisional). The judge caught all 14 failing answers, \
but the true rate could be as low as
78%.
Next: To confirm it, label at least 21 more failing answers (23 more items in all). \
Label answers
at random until you have that many:
  judgecal review specs/demo.yaml --from MORE_ANSWERS.csv

72 replies replayed, no new calls. Answered by scripted.
Full report: reports/demo.html (also .md and .json)
""".replace("reports/", f"reports{os.sep}").replace("specs/", f"specs{os.sep}")
    )


def test_finished_unfinished_and_score_reports_follow_their_schemas(api):
    write_spec(
        table(10, 2, 0, 12),
        probes=["junk"],
        judges={"one": {}, "two": {"verdicts": "judge"}},
    )
    api.script = lambda request: verdict("pass")
    for options in (["--offline"], []):
        run(*options)
        jsonschema.validate(report(), schema("report"))
    judgecal("score", SPEC, write_csv("new.csv", table(3, 0, 0, 3)), "--anyway")
    jsonschema.validate(report("demo.scores"), schema("scores"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            report() | {"results": [{"judge": "one"}]}, schema("report")
        )


def test_hostile_text_stays_text_in_the_terminal_and_in_markdown():
    items = [
        item | {"answer": HOSTILE, "why": HOSTILE, "topic": HOSTILE}
        for item in table(10, 2, 0, 12)
    ]
    items[10]["id"] = HOSTILE
    write_spec(
        items,
        {HOSTILE: {"verdicts": "judge", "reasons": "why"}, **COLUMN_JUDGE},
        title=HOSTILE,
        segments=["topic"],
    )
    output = run().output
    assert "<script>" in output
    assert not re.search("[\x1b\u202e]", output)
    page = MARKDOWN.render(Path("reports/demo.md").read_text(encoding="utf-8"))
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<a |<img|<strong>b|\x1b", page)
    assert page.count("<details>") == page.count("</details>")


@given(
    st.lists(
        st.sampled_from([*"\\`*_[]()<>|~#!-+=&:.1 a\n", "&amp;", "1. ", "---"])
        | st.text(max_size=2)
    ).map("".join)
)
def test_any_text_reads_the_same_after_markdown(text):
    expected = " ".join(printable(text).split())
    one_cell = TextTable([""])
    one_cell.add([text])
    for source in (
        markdown.text(text),
        markdown.bullets([text]),
        markdown.table(one_cell),
    ):
        inlines = [
            child for token in MARKDOWN.parse(source) for child in token.children or ()
        ]
        assert {child.type for child in inlines} <= {"text"}
        assert (
            "".join(child.content for child in inlines).replace("@\u2060", "@")
            == expected
        )


def test_a_console_that_is_not_utf8_never_crashes_and_files_stay_utf8():
    write_spec(
        [item | {"answer": "Łódź → ✓"} for item in table(10, 2, 0, 12)], COLUMN_JUDGE
    )
    legacy = {
        "PYTHONIOENCODING": "cp1252",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }
    command = [
        sys.executable,
        "-X",
        "warn_default_encoding",
        "-m",
        "judgecal",
        "run",
        SPEC,
    ]
    done = subprocess.run(command, capture_output=True, env=os.environ | legacy)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "?ód? ? ?".encode("cp1252") in done.stdout
    for ending in ("md", "json", "html"):
        assert "Łódź → ✓" in Path(f"reports/demo.{ending}").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("metric", "value", "threshold", "shown"),
    [
        ("kappa", 0.7996, 0.8, "0.7996"),
        ("fails_caught", 0.897, 0.9, "89.7%"),
        ("agreement", 0.9999, 1, "99.99%"),
    ],
)
def test_a_near_miss_is_not_rounded_up_to_its_bar(metric, value, threshold, shown):
    check = Check(
        metric=metric,
        threshold=threshold,
        at_least=True,
        only={},
        must_confirm=False,
        measured=Metric(value),
        met=False,
        certainty="uncertain",
    )
    assert str(gate_lines.measurement_of(check)) == shown


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "judgecal", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {
        "numpy",
        "yaml",
        "jinja2",
        "jsonschema",
        "flask",
        "anthropic",
    }


def test_only_judgecals_own_verdict_is_coloured():
    items = table(12, 2, 0, 12)
    for item in items:
        item["answer"] = f"NOT READY {item['answer']}"
    write_spec(items, COLUMN_JUDGE, gate={"kappa": "at least 0.80"})
    output = CliRunner().invoke(commands, ["run", SPEC], color=True).output
    assert click.style("READY", "green", bold=True) + " (provisional)" in output
    assert '"NOT READY Answer 013' in output
    assert click.style("NOT READY", "red", bold=True) not in output
