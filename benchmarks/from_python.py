"""Times the Python functions, on generated items and a loopback stand-in.

    python benchmarks/from_python.py

Needs aiohttp.
"""

import asyncio
import csv
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import chdir
from pathlib import Path

import anthropic
from speed import COLUMN_JUDGE, MODEL_JUDGE, stand_in, write_items, write_project

import judgecal

SPEC = "spec.yaml"
BUDGET = 5000
LABELLED = 300
ANSWERS = 1000
LIST_SIZES = (100, 10_000, 100_000)

Row = dict[str, str]


def generated_rows(name: str, size: int) -> list[Row]:
    write_items(name, size)
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def milliseconds_each(call: Callable[[Row], object], rows: Iterable[Row]) -> str:
    times = []
    for row in rows:
        start = time.perf_counter()
        call(row)
        times.append(1000 * (time.perf_counter() - start))
    slow = statistics.quantiles(times, n=100)[-1]
    return f"median {statistics.median(times):.2f} ms, 99% within {slow:.2f} ms"


def bare_sdk(rows: list[Row], *, calls_each: int) -> str:
    """The calls that a grader makes, with nothing recorded, read or checked."""
    client = anthropic.AsyncAnthropic()

    async def ask(row: Row) -> None:
        messages = [{"role": "user", "content": row["answer"]}]
        request = {"model": "claude-opus-5-5", "max_tokens": 4096, "messages": messages}
        calls = [client.messages.create(**request) for _ in range(calls_each)]
        await asyncio.gather(*calls)

    with asyncio.Runner() as runner:
        timing = milliseconds_each(lambda row: runner.run(ask(row)), rows)
        runner.run(client.close())
    return timing


def time_grader(trials: int) -> None:
    rows = generated_rows(f"new-{trials}.csv", ANSWERS)
    judgecal.run(SPEC, trials=trials, budget=BUDGET)
    start = time.perf_counter()
    with judgecal.grader(SPEC, trials=trials, budget=BUDGET) as grader:
        print(f"trials: {trials}, made in {time.perf_counter() - start:.2f} s")
        print(f"  live:     {milliseconds_each(grader.grade, rows)}")
        print(f"  replayed: {milliseconds_each(grader.grade, rows)}")
    print(f"  bare SDK: {bare_sdk(rows, calls_each=trials // 2 + 1)}")


def time_lists(size: int) -> None:
    write_project(size, COLUMN_JUDGE)
    items = generated_rows("items.csv", size)
    answers = generated_rows("new.csv", size)
    start = time.perf_counter()
    judgecal.run(SPEC, items=items)
    calibrated = time.perf_counter()
    judgecal.score(SPEC, answers, items=items, anyway=True)
    scored = time.perf_counter()
    print(
        f"{size:,} dicts: run {calibrated - start:.2f} s,"
        f" score {scored - calibrated:.2f} s"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder), stand_in():
        write_project(LABELLED, MODEL_JUDGE)
        time_grader(trials=1)
        time_grader(trials=3)
    for size in LIST_SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            time_lists(size)


if __name__ == "__main__":
    main()
