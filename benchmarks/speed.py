"""Times judgecal's commands, as a user runs them, on generated items and a loopback stand-in.

    python benchmarks/speed.py [NAME ...]

Needs aiohttp, and Linux for the peak memory.
"""

import csv
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from urllib.request import urlopen

WORDS = [
    "refund",
    "invoice",
    "plan",
    "card",
    "month",
    "support",
    "account",
    "charge",
    "window",
    "export",
    "the",
    "a",
    "of",
    "to",
    "and",
    "we",
    "you",
]
MODEL_JUDGE = "model: claude-opus-5-5\njudges:\n  mine:\n"
COLUMN_JUDGE = (
    "judges:\n  existing: {verdicts: judge, reasons: reason}\nsegments: [topic]\n"
)
RUN = ("run", "spec.yaml", "--budget", "5000")

Counts = Callable[[], dict[str, float]]


def write_items(name: str, n: int) -> None:
    """Answers of about 300 characters, three to a case, on which the judge is right 97% of the time."""
    stream = random.Random(name)
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(
            ["id", "case", "topic", "question", "answer", "human", "judge", "reason"]
        )
        for at in range(n):
            labels = stream.sample(["pass", "fail"], 2)
            said, text = (
                labels[stream.random() < 0.03],
                " ".join(stream.choices(WORDS, k=50)),
            )
            rows.writerow(
                [
                    at,
                    at // 3,
                    at % 8,
                    f"Question {at // 3}?",
                    f"{text} [say:{said}]",
                    labels[0],
                    said,
                    text[:60],
                ]
            )


def write_project(n: int, judge: str) -> None:
    write_items("items.csv", n)
    criteria = (
        "criteria:\n  correct: {description: The answer is right.}\nitems: items.csv\n"
    )
    Path("spec.yaml").write_text(criteria + judge, encoding="utf-8")


@contextmanager
def stand_in(*flags: str) -> Iterator[Counts]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        str(Path(__file__).with_name("standin.py")),
        str(port),
        *flags,
    ]
    os.environ.update(
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{port}", ANTHROPIC_API_KEY="none"
    )
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        assert server.stdout and server.stdout.readline()
        try:
            yield lambda: json.load(urlopen(f"http://127.0.0.1:{port}/counts"))
        finally:
            server.kill()


def timed(*arguments: str, kill_when: Callable[[], bool] | None = None) -> str:
    start = time.monotonic()
    command = [sys.executable, "-m", "judgecal", *arguments]
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if kill_when:
        while not kill_when():
            time.sleep(0.02)
        process.kill()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) and not kill_when:
        sys.exit(f"judgecal {' '.join(arguments)} ended with {process.returncode}")
    return f"{time.monotonic() - start:.2f} s, {usage.ru_maxrss // 1024} MB"


def live(n: int, *flags: str) -> str:
    write_project(n, MODEL_JUDGE)
    with stand_in(*flags) as counts:
        return f"{timed(*RUN)}, {counts()}"


def rerun(n: int) -> str:
    live(n)
    return (
        f"run {timed(*RUN, '--offline')}; check {timed('check', 'spec.yaml')}; history"
        f" {timed('history', 'spec.yaml')}"
    )


def killed(n: int) -> str:
    write_project(n, MODEL_JUDGE)
    with stand_in("--delay", "0.1") as counts:
        timed(
            *RUN,
            "--concurrency",
            "16",
            kill_when=lambda: counts().get("answered", 0) >= 3 * n / 2,
        )
        return (
            f"{timed(*RUN)}, {counts()['answered'] - 3 * n} paid twice with 16 in"
            " flight"
        )


def sheet(n: int) -> str:
    write_project(n, COLUMN_JUDGE)
    write_items("new.csv", n)
    commands = (
        ("init", "--from", "items.csv"),
        ("check", "spec.yaml"),
        RUN,
        ("score", "spec.yaml", "new.csv", "--anyway"),
    )
    return "; ".join(f"{command[0]} {timed(*command)}" for command in commands)


def score(n: int) -> str:
    live(300)
    write_items("new.csv", n)
    command = ("score", "spec.yaml", "new.csv", "--budget", "5000")
    with stand_in() as counts:
        first = timed(*command, kill_when=lambda: counts().get("answered", 0) >= n)
        second, twice = timed(*command), counts()["answered"] - 2 * n
    return (
        f"killed half-way {first}; resumed {second}, {twice} paid twice; replayed"
        f" {timed(*command, '--offline')}"
    )


def improve(n: int) -> str:
    write_project(n, f"{MODEL_JUDGE}holdout: 40%\n")
    with stand_in():
        timed("improve", "spec.yaml", "--budget", "5000")
    return f"replayed {timed('improve', 'spec.yaml', '--offline')}"


SCENARIOS: dict[str, Callable[[], str]] = {
    "help": lambda: timed("--help"),
    "rerun-24": partial(rerun, 24),
    "rerun-1000": partial(rerun, 1000),
    "rerun-10000": partial(rerun, 10_000),
    "rerun-33334": partial(rerun, 33_334),
    "instant-1000": partial(live, 1000),
    "half-second-1000": partial(live, 1000, "--delay", "0.5"),
    "rate-limit-200": partial(live, 200, "--delay", "0.1", "--rate", "50"),
    "faults-200": partial(
        live, 200, "--delay", "0.1", "--overloaded", "0.1", "--dropped", "0.05"
    ),
    "killed-200": partial(killed, 200),
    "sheet-100": partial(sheet, 100),
    "sheet-10000": partial(sheet, 10_000),
    "sheet-100000": partial(sheet, 100_000),
    "improve-100": partial(improve, 100),
    "improve-1000": partial(improve, 1000),
    "score-2000": partial(score, 2000),
    "score-100000": partial(score, 100_000),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - SCENARIOS.keys():
        sys.exit(
            f"Unknown: {', '.join(unknown)}. The scenarios are: {', '.join(SCENARIOS)}"
        )
    for name in sys.argv[1:] or SCENARIOS:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            print(f"{name}: {SCENARIOS[name]()}", flush=True)
