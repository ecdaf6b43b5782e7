"""Times judgecal's commands as a user runs them.

    python benchmarks/speed.py [NAME ...]

The items are generated, and the model is a loopback stand-in. Needs aiohttp, and Linux
for the peak memory.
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

VOCABULARY = (
    "refund invoice plan card month support account charge window export"
    " the a of to and we you"
)
COLUMNS = ["id", "case", "topic", "question", "answer", "human", "judge", "reason"]
WORDS_PER_ANSWER = 50  # about 300 characters
REASON_LENGTH = 60
ITEMS_PER_CASE = 3
TOPICS = 8
JUDGE_ERROR_RATE = 0.03

CRITERIA_AND_ITEMS = """\
criteria:
  correct: {description: The answer is right.}
items: items.csv
"""
MODEL_JUDGE = """\
model: claude-opus-5-5
judges:
  mine:
"""
COLUMN_JUDGE = """\
judges:
  existing: {verdicts: judge, reasons: reason}
segments: [topic]
"""

RUN = ("run", "spec.yaml", "--budget", "5000")
RUN_CALLS_PER_ITEM = 3
SCORE_CALLS_PER_ITEM = 2  # two trials that agree settle a verdict
VERDICT_EXIT_CODES = (0, 1)
POLL_SECONDS = 0.02


def write_items(name: str, size: int) -> None:
    """Write a file of labelled answers, which depends only on its name and size."""
    generator = random.Random(name)
    words = VOCABULARY.split()
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for index in range(size):
            human, opposite = generator.sample(["pass", "fail"], 2)
            judge = opposite if generator.random() < JUDGE_ERROR_RATE else human
            text = " ".join(generator.choices(words, k=WORDS_PER_ANSWER))
            case = index // ITEMS_PER_CASE
            row = {
                "id": index,
                "case": case,
                "topic": index % TOPICS,
                "question": f"Question {case}?",
                "answer": f"{text} [say:{judge}]",
                "human": human,
                "judge": judge,
                "reason": text[:REASON_LENGTH],
            }
            writer.writerow(row)


def write_project(size: int, judge: str) -> None:
    write_items("items.csv", size)
    Path("spec.yaml").write_text(CRITERIA_AND_ITEMS + judge, encoding="utf-8")


class StandInCounts:
    """Asks a running stand-in what it has done so far."""

    def __init__(self, address: str) -> None:
        self.address = address

    def all(self) -> dict[str, float]:
        with urlopen(f"{self.address}/counts") as response:
            return json.load(response)

    def answered(self) -> float:
        return self.all().get("answered", 0)


@contextmanager
def stand_in(**settings: float) -> Iterator[StandInCounts]:
    """Run standin.py on a free port, and point judgecal at it.

    Each setting is one of its flags.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
    address = f"http://127.0.0.1:{port}"
    os.environ.update(ANTHROPIC_BASE_URL=address, ANTHROPIC_API_KEY="none")

    script = Path(__file__).with_name("standin.py")
    flags = [f"--{name}={value}" for name, value in settings.items()]
    command = [sys.executable, str(script), str(port), *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        assert server.stdout
        is_up = server.stdout.readline()
        assert is_up
        try:
            yield StandInCounts(address)
        finally:
            server.kill()


def timed(*arguments: str, kill_when: Callable[[], bool] | None = None) -> str:
    """Run a judgecal command, and give its time and peak memory."""
    start = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, "-m", "judgecal", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if kill_when:
        while not kill_when():
            time.sleep(POLL_SECONDS)
        process.kill()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start

    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in VERDICT_EXIT_CODES and not kill_when:
        command = " ".join(arguments)
        sys.exit(f"judgecal {command} ended with {process.returncode}")
    megabytes = usage.ru_maxrss // 1024
    return f"{seconds:.2f} s, {megabytes} MB"


def live(size: int, **settings: float) -> str:
    """A first run, against a stand-in started with these settings."""
    write_project(size, MODEL_JUDGE)
    with stand_in(**settings) as counts:
        run = timed(*RUN)
        return f"{run}, {counts.all()}"


def rerun(size: int) -> str:
    """Commands that find every reply recorded."""
    live(size)
    run = timed(*RUN, "--offline")
    check = timed("check", "spec.yaml")
    history = timed("history", "spec.yaml")
    return f"run {run}; check {check}; history {history}"


def killed(size: int) -> str:
    """A run that resumes one that was killed half-way."""
    write_project(size, MODEL_JUDGE)
    calls = RUN_CALLS_PER_ITEM * size
    in_flight = "16"
    with stand_in(delay=0.1) as counts:
        command = (*RUN, "--concurrency", in_flight)
        timed(*command, kill_when=lambda: counts.answered() >= calls / 2)
        resumed = timed(*RUN)
        paid_twice = counts.answered() - calls
    return f"{resumed}, {paid_twice} paid twice with {in_flight} in flight"


def sheet(size: int) -> str:
    """Each command on a sheet that holds the judge's verdicts."""
    write_project(size, COLUMN_JUDGE)
    write_items("new.csv", size)
    init = timed("init", "--from", "items.csv")
    check = timed("check", "spec.yaml")
    run = timed(*RUN)
    scored = timed("score", "spec.yaml", "new.csv", "--anyway")
    return f"init {init}; check {check}; run {run}; score {scored}"


def score(size: int) -> str:
    """Scoring new answers: killed half-way, resumed, and then replayed."""
    live(300)
    write_items("new.csv", size)
    calls = SCORE_CALLS_PER_ITEM * size
    command = ("score", "spec.yaml", "new.csv", "--budget", "5000")
    with stand_in() as counts:
        first_half = timed(*command, kill_when=lambda: counts.answered() >= calls / 2)
        resumed = timed(*command)
        paid_twice = counts.answered() - calls
    replayed = timed(*command, "--offline")
    return (
        f"killed half-way {first_half}; resumed {resumed}, {paid_twice} paid twice;"
        f" replayed {replayed}"
    )


def improve(size: int) -> str:
    """`improve` with every reply recorded."""
    write_project(size, f"{MODEL_JUDGE}holdout: 40%\n")
    with stand_in():
        timed("improve", "spec.yaml", "--budget", "5000")
    replayed = timed("improve", "spec.yaml", "--offline")
    return f"replayed {replayed}"


SCENARIOS: dict[str, Callable[[], str]] = {
    "help": lambda: timed("--help"),
    "rerun-24": partial(rerun, 24),
    "rerun-1000": partial(rerun, 1000),
    "rerun-10000": partial(rerun, 10_000),
    "rerun-33334": partial(rerun, 33_334),
    "instant-1000": partial(live, 1000),
    "half-second-1000": partial(live, 1000, delay=0.5),
    "rate-limit-200": partial(live, 200, delay=0.1, rate=50),
    "faults-200": partial(live, 200, delay=0.1, overloaded=0.1, dropped=0.05),
    "killed-200": partial(killed, 200),
    "sheet-100": partial(sheet, 100),
    "sheet-10000": partial(sheet, 10_000),
    "sheet-100000": partial(sheet, 100_000),
    "improve-100": partial(improve, 100),
    "improve-1000": partial(improve, 1000),
    "score-2000": partial(score, 2000),
    "score-100000": partial(score, 100_000),
}


def main() -> None:
    names = sys.argv[1:] or list(SCENARIOS)
    if unknown := set(names) - SCENARIOS.keys():
        unknown_names = ", ".join(unknown)
        known_names = ", ".join(SCENARIOS)
        sys.exit(f"Unknown: {unknown_names}. The scenarios are: {known_names}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            result = SCENARIOS[name]()
            print(f"{name}: {result}", flush=True)


if __name__ == "__main__":
    main()
