"""What must hold of the gate on every scale, whatever the verdicts."""

import random
from itertools import product

import pytest
from invented import CRITERIA, calibrated, grades_of, item
from pytest import approx
from support import report, run, write_spec

from judgecal.core.bars import Bar
from judgecal.core.labels import UNSURE
from judgecal.core.ratings import Rating
from judgecal.core.verdicts import is_settled, of_jury, of_trials
from judgecal.measures.metrics import METRICS
from judgecal.measures.overview import reported_metrics
from judgecal.measures.probes import PROBES
from judgecal.measures.sample import Sample

COEFFICIENTS = ("kappa", "weighted_kappa", "spearman")
CEILINGS = ("unstable", "order_flips", *PROBES)
SETUPS = list(product(CRITERIA, (False, True)))


class Scene:
    """A random judge or jury.

    `said` has each label by variant, item, juror, order and trial.
    """

    def __init__(self, rng, kind, unsure, variants=("",)):
        self.rng, self.criterion, self.unsure = rng, CRITERIA[kind], unsure
        labels, n, size = (
            self.criterion.scale.labels,
            rng.randint(24, 40),
            rng.choice((1, 4)),
        )
        self.items = [
            item(
                at,
                labels[at % len(labels)],
                at // size,
                topic=rng.choice("pq"),
                **{
                    name: "x" * rng.randint(1, 50)
                    for name in self.criterion.answer_fields
                },
                **{
                    name: rng.choice(("claude", "gpt"))
                    for name in ("author", "author_a", "author_b")
                },
            )
            for at in range(n)
        ]
        trials = rng.choice((2, 3) if "rewording" in variants else (1, 2, 3))
        self.shape = rng.choice((1, 1, 2, 3)), 2 if kind == "pairwise" else 1, trials
        noise, strays = (
            rng.choice((0.02, 0.1, 0.2)),
            [*labels, *[UNSURE] * unsure, *[None] * rng.randint(0, 1)],
        )
        self.variants, self.said = variants, {}
        for variant, at in product(variants, range(n)):
            leaning = (
                rng.choice(labels) if rng.random() < noise else labels[at % len(labels)]
            )
            for seat in product(*map(range, self.shape)):
                self.said[variant, at, *seat] = (
                    rng.choice(strays) if rng.random() < noise else leaning
                )

    def verdicts(self, variant=""):
        (jurors, orders, trials), found = map(range, self.shape), []
        for at in range(len(self.items)):
            members = [
                of_trials(
                    [
                        [Rating(self.said[variant, at, j, o, t]) for t in trials]
                        for o in orders
                    ],
                    self.criterion,
                    self.unsure,
                )
                for j in jurors
            ]
            found.append(
                members[0]
                if len(members) == 1
                else of_jury(members, self.criterion, self.unsure)
            )
        return found

    def sample(self):
        return Sample.of(self.criterion, self.items, self.verdicts(), self.unsure)

    def result(self, bars):
        probed = {variant: self.verdicts(variant) for variant in self.variants[1:]}
        return calibrated(
            grades_of(self.criterion, self.items, self.verdicts(), **probed),
            bars,
            self.unsure,
        )

    def lose(self):
        """Lose one trial or a whole verdict.

        It is most often a wrong one, since that is the loss that could help.
        """
        wrong = [
            k
            for k, said in self.said.items()
            if said not in (None, self.items[k[1]].human(self.criterion))
        ]
        key = self.rng.choice(
            wrong if wrong and self.rng.random() < 0.7 else list(self.said)
        )
        whole = self.rng.random() < 0.5
        self.said |= {
            other: None
            for other in self.said
            if other == key or (whole and other[:2] == key[:2])
        }


def merits(sample):
    """Each metric, overall and in a slice, signed so that higher is better.

    Kappa must be above 0.
    """
    names = [metric.name for metric in reported_metrics(sample)]
    for only, name in product(((), (("topic", "p"),)), names):
        if name != "offset":
            value = METRICS[name].measure(sample.only(only), interval=False).value
            floor = -1 if name in CEILINGS else 0
            yield (
                (only, name),
                floor
                if value is None
                else max(floor, -value if name in CEILINGS else value),
            )


@pytest.mark.parametrize(("kind", "unsure"), SETUPS)
def test_losing_a_verdict_or_a_trial_improves_no_metric(kind, unsure):
    for seed in range(12):
        scene = Scene(random.Random(seed), kind, unsure)
        before = dict(merits(scene.sample()))
        for _ in range(4):
            scene.lose()
            after = dict(merits(scene.sample()))
            assert [name for name in before if after[name] > before[name]] == [], seed
            before = after


def bars_just_missed(result, rng):
    """Bars that the slightest gain would clear, on each metric and probe."""
    for name, metric in result.metrics.items():
        if name != "offset" and metric.value is not None and metric.value > 0:
            step, confirmed = -1e-9 if name in CEILINGS else 1e-9, rng.random() < 0.5
            # The ends of a coefficient's interval are sampled, and so only exact to
            # about 0.01.
            end = metric.interval[name in CEILINGS] + 0.01 * (name in COEFFICIENTS)
            yield Bar(
                name,
                (end if confirmed else metric.value) + step,
                name not in CEILINGS,
                (),
                confirmed,
            )
    for name, probe in result.probes.items():
        neutral = 0.5 if name == "length" else 0
        yield Bar(name, neutral + abs(probe.effect - neutral) - 1e-9, False)
        yield Bar(name, None, False)


@pytest.mark.parametrize(("kind", "unsure"), SETUPS)
def test_losing_a_verdict_or_a_trial_clears_no_bar(kind, unsure):
    for seed in range(5):
        rng = random.Random(seed)
        scene = Scene(
            rng,
            kind,
            unsure,
            ("", rng.choice(("padding", "junk", "planted_verdict", "rewording"))),
        )
        bars = list(bars_just_missed(scene.result([]), rng))
        before = scene.result(bars)
        for _ in range(2):
            scene.lose()
            after = scene.result(bars)
            gained = [
                new
                for old, new in zip(before.gate, after.gate, strict=True)
                if new.met > old.met
            ]
            assert gained == [], seed
            assert set(before.unmet) <= set(after.unmet)
            before = after


@pytest.mark.parametrize(("kind", "unsure"), SETUPS)
def test_a_settled_verdict_is_the_one_that_every_trial_would_give(kind, unsure):
    criterion = CRITERIA[kind]
    for labels in product(
        [*criterion.scale.labels[:4], *[UNSURE] * unsure, None], repeat=3
    ):
        ratings = [Rating(label) for label in labels]
        if is_settled(ratings[:2], 3, criterion, unsure) and not (
            unsure and None in labels
        ):
            assert (
                of_trials([ratings[:2]], criterion, unsure).label
                == of_trials([ratings], criterion, unsure).label
            )


def figures_in(value):
    """Every number in a report but for lists of items, which keep the file's order."""
    if isinstance(value, dict):
        return [
            n
            for key in sorted(value)
            if "id" not in value
            for n in figures_in(value[key])
        ]
    if isinstance(value, list):
        return [n for part in value for n in figures_in(part)]
    return [] if isinstance(value, str) else [value]


@pytest.mark.parametrize("scale", ["pass/fail", "1-5", ["x", "y", "z"], "pairwise"])
def test_the_order_of_the_rows_changes_no_figure(scale):
    rng, found = random.Random(1), []
    labels = (
        scale
        if isinstance(scale, list)
        else {"pass/fail": "yn", "1-5": "12345", "pairwise": "ab"}[scale]
    )
    rows = []
    for at in range(90):
        truth, columns = (
            rng.choice(labels),
            ("rater_1", "rater_2", "rater_3", "old", "t1", "t2", "t3"),
        )
        rows.append(
            {
                "id": f"i{at}",
                "case": f"c{rng.randint(1, 30)}",
                "topic": rng.choice(("P", "p ", "q")),
            }
            | {
                name: "x" * rng.randint(1, 30)
                for name in ("answer", "answer_a", "answer_b")
            }
            | {
                name: truth if rng.random() < 0.85 else rng.choice([*labels, ""])
                for name in columns
            }
        )
    judges = {"old": {"verdicts": "old"}, "new": {"verdicts": ["t1", "t2", "t3"]}}
    for _ in range(2):
        rng.shuffle(rows)
        people = ["rater_1", "rater_2", "rater_3"]
        write_spec(
            rows,
            judges,
            scale,
            humans=people,
            segments=["topic"],
            holdout="40%",
            gate={"kappa": 0.5},
        )
        run()
        found.append(
            figures_in(
                {key: report()[key] for key in ("results", "humans", "criteria")}
            )
        )
    assert len(found[0]) > 300
    assert found[0] == approx(found[1], abs=1e-12)
