"""Builds small projects and runs the command line on them."""

import csv
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml
from click.testing import CliRunner

from judgecal.cli import commands

ROOT = Path(__file__).parent.parent
SPEC = "specs/demo.yaml"
CASSETTE = Path("cassettes/demo.yaml")
MODEL_JUDGE = {"only": {"prompt": "Is this right? <answer>{{ answer }}</answer>"}}
COLUMN_JUDGE = {"existing": {"verdicts": "judge"}}


@dataclass
class Outcome:
    code: int
    output: str  # standard output and error together

    @property
    def text(self):
        """The output with its line wrapping undone."""
        return " ".join(self.output.split())


def judgecal(*arguments, stdin=None):
    """Run a command in this process. A traceback fails the test."""
    result = CliRunner().invoke(
        commands, list(map(str, arguments)), input=stdin, catch_exceptions=False
    )
    return Outcome(result.exit_code, result.output)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def write_csv(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, list(dict.fromkeys(name for row in rows for name in row))
        )
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_spec(items, judges=MODEL_JUDGE, scale="pass/fail", **keys):
    """Write specs/demo.yaml. A key set to None is left out."""
    criterion = {"description": "The answer is right.", "scale": scale}
    if passing := keys.pop("passing", None):
        criterion["passing"] = passing
    spec = {
        "model": "claude-opus-5-5",
        "criteria": {"correct": criterion},
        "judges": judges,
        "items": items,
    } | keys
    return write(
        SPEC,
        yaml.safe_dump(
            {k: v for k, v in spec.items() if v is not None}, sort_keys=False, width=999
        ),
    )


def items_for(*pairs):
    """An item for each (human, judge) pair.

    The stand-in obeys its answer, and `judge` serves as a column.
    """
    return [
        {
            "id": f"i{n:03}",
            "answer": f"Answer {n:03} [say:{said}]",
            "human": human,
            "judge": said,
        }
        for n, (human, said) in enumerate(pairs, 1)
    ]


def table(true_pass, false_pass, false_fail, true_fail):
    counts = {
        ("pass", "pass"): true_pass,
        ("fail", "pass"): false_pass,
        ("pass", "fail"): false_fail,
        ("fail", "fail"): true_fail,
    }
    return items_for(*(pair for pair, n in counts.items() for _ in range(n)))


def run(*options):
    return judgecal("run", SPEC, *options)


def report(name="demo"):
    return json.loads(Path(f"reports/{name}.json").read_bytes())


def result(judge=None, criterion=None, name="demo"):
    """One result from the JSON report: by default the candidate's first."""
    found = report(name)
    return next(
        entry
        for entry in found["results"]
        if entry["judge"] == (judge or found["candidate"])
        and criterion in (None, entry["criterion"])
    )


def value(metric, found=None):
    return (found or result())["metrics"][metric]["value"]


def copy_examples():
    """Put the shipped specs and their recordings in the working directory."""
    for folder in ("specs", "cassettes"):
        shutil.copytree(
            ROOT / folder,
            folder,
            ignore=shutil.ignore_patterns("local"),
            dirs_exist_ok=True,
        )
