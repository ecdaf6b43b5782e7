"""Time and memory of `init --from` and `run` on many ratings, in each shape of file.

Run it as: python benchmarks/file_shapes.py [RATINGS ...]
The shapes are those of the tests, so it needs the `test` extra.
"""

import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import shapes

SIZES = (25_000, 100_000)
RATINGS_PER_ITEM = 4  # three people and a judge


def a_crowd_of_2000(items: list[dict[str, object]]) -> list[str]:
    rows = shapes.long_rows(items)
    for number, row in enumerate(rows):
        row["annotator"] = f"worker {number % 2000}"
    return [shapes.write_csv("a.csv", rows)]


def a_langfuse_export(items: list[dict[str, object]]) -> list[str]:
    scores = []
    traces = []
    for row in shapes.wide_rows(items):
        traces.append(
            {
                "id": row["id"],
                "timestamp": "2026-01-01T00:00:00Z",
                "sessionId": None,
                "bookmarked": False,
                "input": "Why?",
                "output": row["answer"],
            }
        )
        for rater in ("judge", *shapes.PEOPLE):
            scores.append(
                {
                    "id": f"{row['id']}-{rater}",
                    "traceId": row["id"],
                    "name": "correct",
                    "source": "EVAL" if rater == "judge" else "ANNOTATION",
                    "authorUserName": rater,
                    "dataType": "CATEGORICAL",
                    "stringValue": row[rater],
                }
            )
    return [shapes.write_json("a.json", scores), shapes.write_json("b.json", traces)]


def measure(*arguments: str) -> str:
    # A process that is started from this one would count its memory too.
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "judgecal"]
    done = subprocess.run(
        [*command, *arguments], capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


MEASURE = """
import os, subprocess, sys
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
failed = " FAILED" if os.waitstatus_to_exitcode(status) > 1 else ""
seconds = usage.ru_utime + usage.ru_stime
print(f"{seconds:4.1f} s {usage.ru_maxrss / 1024:4.0f} MB{failed}")
"""


def main() -> None:
    for shape in (*shapes.SHAPES, a_crowd_of_2000, a_langfuse_export):
        for size in map(int, sys.argv[1:] or SIZES):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                files = shape(shapes.ratings(n=size // RATINGS_PER_ITEM))
                sources = [word for file in files for word in ("--from", file)]
                drafting = measure("init", *sources)
                running = measure("run", "specs/a.yaml")
            print(f"{shape.__name__:34}{size:8,}  init {drafting}  run {running}")


if __name__ == "__main__":
    main()
