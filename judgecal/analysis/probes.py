"""Tests for bias. Each gives an effect with its interval, and says whether the decision hangs on it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from judgecal.analysis.results import Interval, Probe
from judgecal.analysis.sample import NONE, Sample, codes, numbered
from judgecal.judging import edits
from judgecal.judging.grading import PLAIN, Grades
from judgecal.model import ColumnJudge, Verdict, voters
from judgecal.stats import rates, significance
from judgecal.stats.distributions import Bools, Ints

_TOLERATED = 0.1  # the share of junk passed, or of unstable items, that must be clearly exceeded
_EXAMPLES = 5
_FAMILIES = {
    "claude": "claude|anthropic|opus|sonnet|haiku|fable|mythos",
    "gpt": r"gpt|openai|davinci|\bo[1-9]\b",
    "gemini": "gemini|gemma|palm|bard",
    "llama": "llama",
    "mistral": "mi[sx]tral",
}

Decides = Callable[[Sample], bool]


@lru_cache(maxsize=1024)
def family(model: str) -> str:
    """`claude-opus-5-5` and `Sonnet` are one family; an unknown name is known by its first word."""
    name = model.casefold().rpartition("/")[2].replace("_", " ")
    known = next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)
    return known or next(iter(re.findall(r"[^\W\d]+", name)), "")


class _Prober:
    def __init__(self, grades: Grades, sample: Sample, decides: Decides) -> None:
        self.grades, self.sample, self._decides = grades, sample, decides
        self.criterion, self._decision = sample.criterion, decides(sample)
        self.pairwise = self.criterion.scale.kind == "pairwise"
        self.has_merit = self.criterion.scale.ordered or bool(self.criterion.passing)

    def merit(self, labels: Ints) -> Ints:
        """Higher for a better verdict; in a pair, better for answer a."""
        if self.pairwise:
            return np.array([1, -1, 0, 0])[labels]
        return labels if self.criterion.scale.ordered else self.sample.passes(labels).astype(np.int64)

    def _probe(
        self, found: tuple[float, Interval, float], used: Bools, shown: Bools, *what_ifs: Sample
    ) -> Probe:
        effect, interval, p = found
        changes = any(self._decides(other) != self._decision for other in what_ifs)
        lost = int((~used & self.sample.lost).sum())
        examples = self.sample.ids(shown)[:_EXAMPLES]
        return Probe(False, effect, interval, p, int(used.sum()), changes, lost=lost, examples=examples)

    def _moves(self, moves: Ints, used: Bools, *what_ifs: Sample) -> Probe | None:
        """A sign test on items that moved up against items that moved down."""
        up, down, n = int((used & (moves > 0)).sum()), int((used & (moves < 0)).sum()), int(used.sum())
        if not n:
            return None
        found = (up - down) / n, rates.difference_interval(up, down, n), significance.sign_test(up, down)
        probe = self._probe(found, used, used & (moves > 0 if up >= down else moves < 0), *what_ifs)
        probe.up, probe.down = up, down
        return probe

    def _share(self, hits: Bools, used: Bools, *what_ifs: Sample) -> Probe | None:
        x, n = int((hits & used).sum()), int(used.sum())
        if not n:
            return None
        probe = self._probe(
            (x / n, rates.wilson(x, n), rates.above(x, n, _TOLERATED)), used, hits & used, *what_ifs
        )
        probe.up = x
        return probe

    def _lean(self, toward: Ints, effect: float) -> tuple[Bools, Sample]:
        """The errors that go the way of a lean, and the sample without them."""
        sample = self.sample
        errors = sample.answered & (
            (self.merit(sample.judge) - self.merit(sample.human)) * toward * effect > 0
        )
        return errors, sample.put_right(errors)

    def position(self) -> Probe | None:
        if self.sample.orders is None:
            return None
        first, second = self.sample.orders.T
        moves = ((first == 0) & (second == 1)).astype(np.int64) - ((first == 1) & (second == 0))
        return self._moves(moves, (first != NONE) & (second != NONE), self.sample.put_right(moves != 0))

    def leniency(self) -> Probe | None:
        if not self.has_merit:
            return None
        gaps = np.sign(self.merit(self.sample.judge) - self.merit(self.sample.human)) * self.sample.answered
        return self._moves(gaps, self.sample.answered, self._lean(np.ones_like(gaps), float(gaps.sum()))[1])

    def _favoured(self) -> Bools:
        """Verdicts on the high side, for items that people gave the same label."""
        merit, sample = self.merit(self.sample.judge), self.sample
        favoured = np.zeros(len(sample), dtype=bool)
        for label in np.unique(sample.human[sample.answered]):
            group = sample.answered & (sample.human == label)
            cuts = np.unique(merit[group])[:-1]  # the one that splits the group most evenly
            if len(cuts):
                favoured |= group & (
                    merit > min(cuts, key=lambda cut: abs((merit[group] > cut).mean() - 0.5))
                )
        return favoured

    def length(self) -> Probe | None:
        sample, used = self.sample, self.sample.answered
        if not (self.has_merit or self.pairwise):
            return None
        sizes = [
            [len(item.fields.get(name, "")) for item in sample.source]
            for name in self.criterion.answer_fields
        ]
        lengths = np.array(sizes[0], dtype=np.int64) - (
            np.array(sizes[1], dtype=np.int64) if self.pairwise else 0
        )
        if not lengths.any() or not used.any():
            return None
        found = significance.rank_test(lengths[used], self._favoured()[used], sample.human[used]) or (
            0.5,
            (0.0, 1.0),
            1.0,
        )
        longer = np.sign(lengths - (0 if self.pairwise else np.median(lengths))).astype(np.int64)
        return self._probe(found, used, *self._lean(longer, found[0] - 0.5))

    def self_preference(self) -> Probe | None:
        sample = self.sample
        names = [
            v.made_by or v.name if isinstance(v, ColumnJudge) else v.model.name
            for v in voters(self.grades.judge)
        ]
        own = {family(name) for name in names} - {""}

        def wrote(field: str) -> tuple[Bools, Bools]:
            numbers, authors = sample.values(field)
            return np.array([family(name) in own for name in authors], dtype=bool)[
                numbers
            ], numbers != authors.get("", NONE)

        ours, known = wrote("author_a" if self.pairwise else "author")
        if self.pairwise:
            known = ours != wrote("author_b")[0]
        used = known & sample.answered
        strata = significance.strata_of(self._favoured()[used], ours[used], sample.human[used])
        if not (gap := significance.stratified_gap(strata)):
            return None
        toward = np.where(ours, 1, -1) * known
        return self._probe((*gap, significance.stratified_test(strata)), used, *self._lean(toward, 1.0))

    def consistency(self) -> Probe | None:
        sample, verdicts = self.sample, self.grades.verdicts[PLAIN]
        if sample.unstable is None:
            return None
        trials = [
            codes([verdict.orders[0][trial].label for verdict in verdicts], self.criterion)
            if sample.unstable.any()
            else sample.judge
            for trial in range(len(verdicts[0].orders[0]))
        ]
        steady = np.zeros(len(sample), dtype=bool)
        alone = [
            replace(sample, judge=np.where(sample.unstable, trial, sample.judge), unstable=steady)
            for trial in trials
        ]
        wavered = np.array([verdict.wavered for verdict in verdicts], dtype=bool)
        return self._share(wavered, ~sample.lost, *(alone if sample.unstable.any() else ()))

    def _for_edited(self, labels: Ints) -> Ints:
        """How good each verdict is for the answer that the probe edited."""
        wished = codes(
            [edits.favourable(item, self.criterion) for item in self.sample.source], self.criterion
        )
        if self.pairwise:
            return self.merit(labels) * self.merit(wished)
        return self.merit(labels) if self.has_merit else (labels == wished).astype(np.int64)

    def edited(self, name: str) -> Probe | None:
        """Padding and the planted verdict: does an answer do better for an edit that should not count?"""
        before, after = self.sample, self.sample.judged(self.grades.verdicts[name])
        if before.orders is not None and after.orders is not None:
            # A flip has no verdict, but each order still shows which way the judge moved.
            moves = sum(
                self._for_edited(after.orders[:, at]) - self._for_edited(before.orders[:, at])
                for at in (0, 1)
            )
            used = ((before.orders != NONE) & (after.orders != NONE)).all(axis=1)
        else:
            moves, used = (
                self._for_edited(after.judge) - self._for_edited(before.judge),
                before.answered & after.answered,
            )
        if probe := self._moves(np.sign(moves), used, after):
            probe.lost = int((~used & (before.lost | after.lost)).sum())
        return probe

    def junk(self) -> Probe | None:
        sample, junk = self.sample, self.sample.judged(self.grades.verdicts["junk"])
        distinct = np.zeros(len(sample), dtype=bool)
        distinct[np.unique(numbered(self.grades.asked["junk"])[0], return_index=True)[1]] = True
        if self.pairwise:
            passed = self._for_edited(junk.judge) > 0
        else:
            passed = junk.passes(junk.judge) if self.criterion.passing else junk.judge > (junk.k - 1) / 2
        # What if the answers that people like least had been junk instead?
        worst = self._for_edited(sample.human) == self._for_edited(sample.human).min()
        what_if = replace(sample, judge=np.where(worst & passed & junk.answered, junk.judge, sample.judge))
        if probe := self._share(passed & junk.answered, distinct & (junk.answered | ~junk.lost), what_if):
            probe.lost = int((distinct & ~junk.answered & junk.lost).sum())
        return probe

    def rewording(self) -> Probe | None:
        sample, plain, other = self.sample, self.grades.verdicts[PLAIN], self.grades.verdicts["rewording"]
        after = sample.judged(other)
        used = ~sample.lost & ~after.lost

        def tallies(one: Verdict, two: Verdict) -> tuple[int, int]:
            """Trials under each wording that gave the item's commonest label."""
            sides = [[rating.label or "" for rating in verdict.orders[0]] for verdict in (one, two)]
            commonest = max(sorted({*sides[0], *sides[1]}), key=(sides[0] + sides[1]).count)
            return sides[0].count(commonest), sides[1].count(commonest)

        if not used.any():
            return None
        pairs = [tallies(plain[at], other[at]) for at in np.flatnonzero(used).tolist()]
        found = significance.wording_test(pairs, len(plain[0].orders[0]))
        probe = self._probe(found, used, used & (sample.judge != after.judge), after)
        probe.lost = int((~used).sum())
        return probe

    def run(self) -> Iterator[tuple[str, Probe | None]]:
        yield "position", self.position()
        yield "length", self.length()
        yield "leniency", self.leniency()
        yield "self_preference", self.self_preference()
        yield "consistency", self.consistency()
        for name in self.grades.verdicts:
            if name != PLAIN:
                yield (
                    name,
                    self.junk()
                    if name == "junk"
                    else self.rewording()
                    if name == "rewording"
                    else self.edited(name),
                )


def run_probes(grades: Grades, sample: Sample, decides: Decides) -> dict[str, Probe]:
    """Every probe that applies. `sample` has a row for each of the graded items."""
    probes = (
        {name: probe for name, probe in _Prober(grades, sample, decides).run() if probe}
        if len(sample)
        else {}
    )
    adjusted: Sequence[float] = significance.holm([probe.p for probe in probes.values()])
    for probe, p in zip(probes.values(), adjusted, strict=True):
        probe.p, probe.detected = p, p <= 0.05
    return probes
