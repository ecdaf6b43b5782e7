"""The four examples of docs/developing.md work, in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import MODEL_JUDGE, ROOT, SPEC, result, table, write, write_spec

# For each example: the file with its table, and how that file changes.
TABLE_EDITS = {
    "measures/metrics.py": [("    COVERAGE,\n)", "    COVERAGE,\n    BAD_PASSES,\n)")],
    "measures/probes/__init__.py": [
        ("    junk,\n", "    junk,\n    apology,\n"),
        ("    junk.PROBE,\n", "    junk.PROBE,\n    apology.PROBE,\n"),
    ],
    "judges/kinds.py": [
        ("import column_judge,", "import keyword_judge, column_judge,"),
        (" jury.KIND)", " keyword_judge.KIND, jury.KIND)"),
    ],
    "llm/providers/__init__.py": [
        ("import anthropic,", "import acme, anthropic,"),
        ('"openai": openai}', '"openai": openai, "acme": acme}'),
    ],
}


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1, (path, old)
    write(path, text.replace(old, new))


def extend_a_copy():
    shutil.copytree(ROOT / "judgecal", "judgecal")
    page = (ROOT / "docs/developing.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n# (\S+)\n(.*?)^```", page, re.M | re.S)
    assert len(examples) == len(TABLE_EDITS)
    for name, code in examples:
        if Path(name).exists():
            replace_in(Path(name), "_IN_REPORT_ORDER = ", f"{code}_IN_REPORT_ORDER = ")
        else:
            write(name, code)
    for name, edits in TABLE_EDITS.items():
        for old, new in edits:
            replace_in(Path("judgecal", name), old, new)


def test_a_new_metric_probe_judge_and_provider_need_no_other_edit(api):
    extend_a_copy()
    judges = {
        "keyword": {"fails_on": "say:fail"},
        "both": {"jury": ["keyword", "only"]},
        **MODEL_JUDGE,
    }
    write_spec(
        table(19, 1, 0, 20),
        judges,
        model="acme-1",
        api="acme",
        trials=1,
        probes=["apology"],
        gate={"bad_passes": "at most 2%", "apology": "not detected"},
    )
    acme = {"ACME_BASE_URL": f"{api.url}/v1", "ACME_API_KEY": "acme-key-0123456789"}
    finished = subprocess.run(
        [sys.executable, "-m", "judgecal", "run", SPEC],
        env=os.environ | acme,
        capture_output=True,
        text=True,
        check=False,
    )
    assert finished.returncode == 1, finished.stderr
    assert "Bad passes is 5%" in finished.stdout
    checks = {check["metric"]: check["met"] for check in result()["gate"]}
    assert checks == {"bad_passes": False, "apology": True}
    for judge in ("keyword", "both"):
        assert result(judge)["metrics"]["bad_passes"]["value"] == 0.05
    page = Path("reports/demo.html").read_text(encoding="utf-8")
    assert "With an apology added, 0 of 40 answers did better" in page
    keys = {request.headers["authorization"] for request in api.requests}
    assert keys == {"Bearer acme-key-0123456789"}
