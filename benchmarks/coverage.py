"""How often the corrected pass rate's interval holds the truth, and how wide it is.

    python benchmarks/coverage.py [--runs 100] [--nq301 items.jsonl]

judgy and ppi-python are run on the same draws if they are installed. The judges are
simulated.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from judgecal.analysis.scores import pass_rate
from judgecal.core.labels import PASS_FAIL, Criterion
from judgecal.measures.field_values import FieldValues
from judgecal.measures.sample import Sample
from judgecal.stats.distributions import Bools, Interval
from judgecal.stats.rates import wilson

CRITERION = Criterion("correct", "", PASS_FAIL, passing=frozenset({"pass"}))
UNLABELLED = 3000
LABELLED = (24, 100, 300)
PASS_RATES = (0.5, 0.7, 0.9)
JUDGES = ((0.97, 0.95), (0.95, 0.8), (0.8, 0.9))  # passes kept, fails caught
RESAMPLES = 1000  # for judgy, whose default of 20,000 would take hours here


class Draw(NamedTuple):
    """True stands for a pass."""

    human: Bools
    judge: Bools
    unlabelled: Bools  # the judge's verdicts
    truth: float


Method = Callable[[Draw], Interval | None]


def simulated(runs: int, *, balanced: bool) -> Iterator[Draw]:
    """Labelled items come at random from the same answers, or so that half pass."""
    rng = np.random.RandomState(1)
    for n, truth, (kept, caught), _ in product(
        LABELLED, PASS_RATES, JUDGES, range(runs)
    ):
        human = rng.rand(n + UNLABELLED) < truth
        if balanced:
            human[:n] = np.arange(n) % 2
        judge = rng.rand(len(human)) < np.where(human, kept, 1 - caught)
        yield Draw(human[:n], judge[:n], judge[n:], truth)


def nq301(path: Path, runs: int) -> Iterator[Draw]:
    """100 labelled rows at random.

    The truth is people's pass rate on the other rows.
    """
    rows = [
        row
        for line in path.read_bytes().splitlines()
        if (row := json.loads(line))["judge_gpt4"]
    ]
    human, judge = (
        np.array([row[name] == "Yes" for row in rows])
        for name in ("human", "judge_gpt4")
    )
    rng = np.random.RandomState(1)
    for _ in range(runs):
        labelled, rest = np.split(rng.permutation(len(rows)), [100])
        yield Draw(
            human[labelled], judge[labelled], judge[rest], float(human[rest].mean())
        )


def _sample(human: Bools, judge: Bools) -> Sample:
    never = np.zeros(len(judge), dtype=bool)
    return Sample(
        criterion=CRITERION,
        source=(),
        source_fields=FieldValues(()),
        rows=np.arange(len(judge)),
        human=np.where(human, 0, 1),
        judge=np.where(judge, 0, 1),
        case=np.arange(len(judge)),
        abstained=never,
        lost=never,
        not_applicable=never,
    )


def corrected(*, random_sample: bool) -> Method:
    def method(draw: Draw) -> Interval | None:
        answers = _sample(draw.unlabelled, draw.unlabelled)
        return pass_rate(
            answers, _sample(draw.human, draw.judge), random_sample
        ).interval

    return method


def labels_alone(draw: Draw) -> Interval:
    return wilson(int(draw.human.sum()), len(draw.human))


def with_judgy(draw: Draw) -> Interval | None:
    from judgy import estimate_success_rate

    np.random.seed(0)  # it draws from numpy's global stream
    try:
        _, low, high = estimate_success_rate(
            draw.human, draw.judge, draw.unlabelled, RESAMPLES
        )
    except (ValueError, RuntimeError):
        return None
    return low, high


def with_ppi(draw: Draw) -> Interval | None:
    from ppi_py import ppi_mean_ci

    low, high = ppi_mean_ci(*(labels.astype(float) for labels in draw[:3]), alpha=0.05)
    return (
        (max(0.0, low.item()), min(1.0, high.item()))
        if np.isfinite(low + high).all()
        else None
    )


def measure(method: Method, draws: Iterable[Draw]) -> tuple[float, float, float]:
    """Coverage and mean width of the intervals, and the share of draws with none."""
    found = [(method(draw), draw.truth) for draw in draws]
    low, high, truth = np.array([(*ends, truth) for ends, truth in found if ends]).T
    covered = (low <= truth) & (truth <= high)
    return (
        float(covered.mean()),
        float((high - low).mean()),
        1 - len(truth) / len(found),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=100, help="draws for each of the 27 settings"
    )
    parser.add_argument(
        "--nq301",
        type=Path,
        help="JSON Lines with Yes or No under human and judge_gpt4",
    )
    options = parser.parse_args()
    # ppi-python imports numba, which would take this file for the package called
    # coverage.
    sys.path = [
        folder
        for folder in sys.path
        if Path(folder).resolve() != Path(__file__).resolve().parent
    ]
    methods: dict[str, Method] = {
        "judgecal": corrected(random_sample=False),
        "judgecal --random-sample": corrected(random_sample=True),
        "labels alone": labels_alone,
        "judgy": with_judgy,
        "ppi-python": with_ppi,
    }
    experiments = {
        "Labels drawn at random": list(simulated(options.runs, balanced=False)),
        "Labels picked so that half pass": list(simulated(options.runs, balanced=True)),
    }
    if options.nq301:
        experiments["nq301, 100 labels at random"] = list(
            nq301(options.nq301, 20 * options.runs)
        )
    for title, draws in experiments.items():
        rows = []
        for name, method in methods.items():
            try:
                rows.append((name, *measure(method, draws)))
            except ModuleNotFoundError as error:
                print(f"Leaving out {name}: {error}.")
        table = tabulate(
            rows, ["method", "coverage", "width", "refused"], floatfmt=".3f"
        )
        print(f"{title} ({len(draws):,} draws)\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
