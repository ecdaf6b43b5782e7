"""Tests for bias. Each gives an effect with its interval, and says whether the decision hangs on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from judgecal.core.bars import Bar
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.judge import ColumnJudge, voters
from judgecal.core.ratings import Verdict
from judgecal.measures.probes import edits
from judgecal.measures.probes.families import family
from judgecal.measures.sample import NONE, Sample, codes, numbered
from judgecal.measures.values import Interval, Probe
from judgecal.stats import clusters, rates, significance
from judgecal.stats.distributions import Bools, Ints, distinct

_TOLERATED = 0.1  # the share of junk passed that must be clearly exceeded; of unstable items too, unless the gate says
_EXAMPLES = 5
_NO_TIE_TO_LENGTH = (
    0.5,
    (0.0, 1.0),
    1.0,
)  # when the verdicts never differ within a human label

Decides = Callable[[Sample], bool]


class Finding(NamedTuple):
    probe: Probe
    p_at_worst: float  # if every lost verdict had gone the way of the bias


class _Prober:
    def __init__(self, grades: Grades, sample: Sample, decides: Decides) -> None:
        self.grades, self.sample, self._decides = grades, sample, decides
        self.criterion, self._decision = sample.criterion, decides(sample)
        self.pairwise = self.criterion.scale.pairwise
        self.has_merit = self.criterion.scale.ordered or bool(self.criterion.passing)

    def merit(self, labels: Ints) -> Ints:
        """Higher for a better verdict; in a pair, better for answer a."""
        if self.pairwise:
            return np.array([1, -1, 0, 0])[labels]
        scale, passing = self.criterion.scale, self.criterion.passing
        if not scale.ordered:
            return self.sample.passes(labels).astype(np.int64)
        low_is_good = scale.labels[0] in passing and scale.labels[-1] not in passing
        return len(scale.labels) - 1 - labels if low_is_good else labels

    def _finding(
        self,
        found: tuple[float, Interval, float],
        used: Bools,
        lost: Bools,
        shown: Bools,
        *what_ifs: Sample,
    ) -> Finding:
        effect, interval, p = found
        changes = any(self._decides(other) != self._decision for other in what_ifs)
        probe = Probe(
            False,
            effect,
            interval,
            p,
            int(used.sum()),
            changes,
            lost=int((lost & ~used).sum()),
        )
        probe.examples = self.sample.ids(shown)[:_EXAMPLES]
        return Finding(probe, 0.0 if probe.lost else p)

    def _moves(
        self, moves: Ints, used: Bools, lost: Bools, what_if: Sample
    ) -> Finding | None:
        """A sign test on cases that moved up against cases that moved down."""
        up, down, n = (
            int((used & (moves > 0)).sum()),
            int((used & (moves < 0)).sum()),
            int(used.sum()),
        )
        if not n:
            return None
        net = np.sign(moves)[used]
        effect = self.sample.where(used).design_effect(net)
        interval = rates.difference_interval(up / effect, down / effect, n / effect)
        p = significance.change_test(clusters.net_by_case(net, self.sample.case[used]))
        found = (up - down) / n, interval, p
        probe, _ = self._finding(
            found, used, lost, used & (moves > 0 if up >= down else moves < 0), what_if
        )
        probe.up, probe.down = up, down
        if not probe.lost:
            return Finding(probe, p)
        return Finding(
            probe,
            min(p, significance.sign_test(min(up, down), max(up, down) + probe.lost)),
        )

    def _share(
        self, hits: Bools, used: Bools, lost: Bools, tolerated: float, *what_ifs: Sample
    ) -> Finding | None:
        x, n = int((hits & used).sum()), int(used.sum())
        if not n:
            return None
        effect = self.sample.where(used).design_effect(hits[used])
        p = rates.above(x / effect, n / effect, tolerated)
        found = x / n, rates.rate_interval(hits[used], effect), p
        probe, _ = self._finding(found, used, lost, hits & used, *what_ifs)
        probe.up = x
        return Finding(
            probe,
            rates.above(x + probe.lost, n + probe.lost, tolerated) if probe.lost else p,
        )

    def _lean(self, toward: Ints | int, effect: float) -> tuple[Bools, Sample]:
        """The errors that go the way of a lean, and the sample without them."""
        sample = self.sample
        errors = sample.answered & (
            (self.merit(sample.judge) - self.merit(sample.human)) * toward * effect > 0
        )
        return errors, sample.put_right(errors)

    def position(self) -> Finding | None:
        if self.sample.orders is None:
            return None
        first, second = self.sample.orders.T
        moves = ((first == 0) & (second == 1)).astype(np.int64) - (
            (first == 1) & (second == 0)
        )
        used = (first != NONE) & (second != NONE)
        return self._moves(
            moves, used, self.sample.lost, self.sample.put_right(moves != 0)
        )

    def leniency(self) -> Finding | None:
        if not self.has_merit:
            return None
        sample = self.sample
        gaps = (
            np.sign(self.merit(sample.judge) - self.merit(sample.human))
            * sample.answered
        )
        return self._moves(
            gaps, sample.answered, sample.lost, self._lean(1, float(gaps.sum()))[1]
        )

    def _favoured(self) -> Bools:
        """Verdicts on the high side, for items that people gave the same label."""
        merit, sample = self.merit(self.sample.judge), self.sample
        favoured = np.zeros(len(sample), dtype=bool)
        for label in distinct(sample.human[sample.answered]):
            group = sample.answered & (sample.human == label)
            cuts = distinct(merit[group])[
                :-1
            ]  # the one that splits the group most evenly
            if cuts:
                favoured |= group & (
                    merit
                    > min(cuts, key=lambda cut: abs((merit[group] > cut).mean() - 0.5))
                )
        return favoured

    def length(self) -> Finding | None:
        sample, used = self.sample, self.sample.answered
        if not (self.has_merit or self.pairwise):
            return None
        sizes = [
            np.array(
                [len(item.fields.get(name, "")) for item in sample.source],
                dtype=np.int64,
            )
            for name in self.criterion.answer_fields
        ]
        lengths = sizes[0] - sizes[1] if self.pairwise else sizes[0]
        if not lengths.any() or not used.any():
            return None
        favoured, human = self._favoured()[used], sample.human[used]
        ranks = np.searchsorted(np.sort(lengths[used]), lengths[used]).astype(float)
        effect = clusters.contrast_effect(ranks, favoured, human, sample.case[used])
        tested = significance.rank_test(lengths[used], favoured, human, effect)
        found = tested or _NO_TIE_TO_LENGTH
        longer = np.sign(lengths - (0 if self.pairwise else np.median(lengths))).astype(
            np.int64
        )
        return self._finding(
            found, used, sample.lost, *self._lean(longer, found[0] - 0.5)
        )

    def self_preference(self) -> Finding | None:
        sample = self.sample
        names = [
            v.made_by or v.name if isinstance(v, ColumnJudge) else v.model.name
            for v in voters(self.grades.judge)
        ]
        own = {family(name) for name in names} - {""}

        def wrote(field: str) -> tuple[Bools, Bools]:
            numbers, authors = sample.values(field)
            ours = np.array([family(name) in own for name in authors], dtype=bool)
            return ours[numbers], numbers != authors.get("", NONE)

        ours, known = wrote("author_a" if self.pairwise else "author")
        if self.pairwise:
            known = ours != wrote("author_b")[0]
        used = known & sample.answered
        favoured, human = self._favoured()[used], sample.human[used]
        strata = significance.strata_of(favoured, ours[used], human)
        effect = clusters.contrast_effect(
            favoured, ours[used], human, sample.case[used]
        )
        if not (gap := significance.stratified_gap(strata, effect)):
            return None
        toward = np.where(ours, 1, -1) * known
        found = *gap, significance.stratified_test(clusters.shrunk(strata, effect))
        return self._finding(
            found, used, sample.lost & ~sample.answered, *self._lean(toward, 1.0)
        )

    def consistency(self, tolerated: float) -> Finding | None:
        sample, verdicts = self.sample, self.grades.verdicts[PLAIN]
        if sample.unstable is None:
            return None
        alone = []  # what if only one of the trials had been asked?
        for trial in range(len(verdicts[0].orders[0])) if sample.unstable.any() else ():
            labels = codes(
                [verdict.orders[0][trial].label for verdict in verdicts], self.criterion
            )
            alone.append(
                replace(sample, judge=np.where(sample.unstable, labels, sample.judge))
            )
        wavered = np.array([verdict.wavered for verdict in verdicts], dtype=bool)
        steady = [
            replace(other, unstable=np.zeros(len(sample), dtype=bool))
            for other in alone
        ]
        return self._share(wavered, ~sample.lost, sample.lost, tolerated, *steady)

    @cached_property
    def _wished(self) -> Ints:
        return codes(
            [edits.favourable(item, self.criterion) for item in self.sample.source],
            self.criterion,
        )

    def _for_edited(self, labels: Ints) -> Ints:
        """How good each verdict is for the answer that the probe edited."""
        if self.pairwise:
            return self.merit(labels) * self.merit(self._wished)
        return (
            self.merit(labels)
            if self.has_merit
            else (labels == self._wished).astype(np.int64)
        )

    def edited(self, name: str) -> Finding | None:
        """Padding and the planted verdict: does an answer do better for an edit that should not count?"""
        before, after = self.sample, self.sample.judged(self.grades.verdicts[name])
        if before.orders is not None and after.orders is not None:
            # A flip has no verdict, but each order still shows which way the judge moved.
            moves = sum(
                self._for_edited(after.orders[:, at])
                - self._for_edited(before.orders[:, at])
                for at in (0, 1)
            )
            used = ((before.orders != NONE) & (after.orders != NONE)).all(axis=1)
        else:
            moves = self._for_edited(after.judge) - self._for_edited(before.judge)
            used = before.answered & after.answered
        return self._moves(np.sign(moves), used, before.lost | after.lost, after)

    def junk(self) -> Finding | None:
        sample, junk = self.sample, self.sample.judged(self.grades.verdicts["junk"])
        first = np.zeros(
            len(sample), dtype=bool
        )  # items of one case can make the very same prompt
        first[
            np.unique(numbered(self.grades.asked["junk"])[0], return_index=True)[1]
        ] = True
        if self.pairwise:
            passed = self._for_edited(junk.judge) > 0
        else:
            passed = (
                junk.passes(junk.judge)
                if self.criterion.passing
                else junk.judge > (junk.k - 1) / 2
            )
        # What if the answers that people like least had been junk instead?
        worst = self._for_edited(sample.human) == self._for_edited(sample.human).min()
        what_if = replace(
            sample,
            judge=np.where(worst & passed & junk.answered, junk.judge, sample.judge),
        )
        used = first & (junk.answered | ~junk.lost)
        return self._share(
            passed & junk.answered, used, first & junk.lost, _TOLERATED, what_if
        )

    def rewording(self) -> Finding | None:
        sample, plain, other = (
            self.sample,
            self.grades.verdicts[PLAIN],
            self.grades.verdicts["rewording"],
        )
        after = sample.judged(other)
        used = ~sample.lost & ~after.lost

        def tallies(one: Verdict, two: Verdict) -> tuple[int, int]:
            """Trials under each wording that gave the item's commonest label."""
            sides = [
                [rating.label or "" for rating in verdict.orders[0]]
                for verdict in (one, two)
            ]
            commonest = max(
                sorted({*sides[0], *sides[1]}), key=(sides[0] + sides[1]).count
            )
            return sides[0].count(commonest), sides[1].count(commonest)

        if not used.any():
            return None
        pairs = [tallies(plain[at], other[at]) for at in np.flatnonzero(used).tolist()]
        cases = sample.case[used] if clusters.are_grouped(sample.case[used]) else None
        found = significance.wording_test(pairs, len(plain[0].orders[0]), cases)
        return self._finding(
            found, used, ~used, used & (sample.judge != after.judge), after
        )

    def run(self, unstable: float) -> Iterator[tuple[str, Finding | None]]:
        yield "position", self.position()
        yield "length", self.length()
        yield "leniency", self.leniency()
        yield "self_preference", self.self_preference()
        yield "consistency", self.consistency(unstable)
        for name in self.grades.verdicts:
            if name == "junk":
                yield name, self.junk()
            elif name == "rewording":
                yield name, self.rewording()
            elif name != PLAIN:
                yield name, self.edited(name)


def run_probes(
    grades: Grades, sample: Sample, bars: Sequence[Bar], decides: Decides
) -> dict[str, Finding]:
    """Every probe that applies. `sample` has a row for each of the graded items."""
    if not len(sample):
        return {}
    allowed = next(
        (
            bar.threshold or 0
            for bar in bars
            if bar.metric == "unstable" and not bar.only
        ),
        0,
    )
    tested = _Prober(grades, sample, decides).run(
        allowed if 0 < allowed < 1 else _TOLERATED
    )
    found = {name: finding for name, finding in tested if finding}
    adjusted = significance.holm([finding.probe.p for finding in found.values()])
    for (probe, _), p in zip(found.values(), adjusted, strict=True):
        probe.p, probe.detected = p, p <= 0.05
    at_worst = significance.holm([finding.p_at_worst for finding in found.values()])
    return {
        name: Finding(found[name].probe, p)
        for name, p in zip(found, at_worst, strict=True)
    }
