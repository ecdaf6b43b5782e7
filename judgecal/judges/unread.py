"""Stops a run whose verdicts would mostly go unread, or be read as what they are not.

A verdict that cannot be read counts as wrong. That is fair to a judge that slips now
and then, but figures from a column on another scale would say nothing about the judge.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from judgecal.core.cuts import FIND_IT, PassIf
from judgecal.core.decimals import ZERO_TO_ONE
from judgecal.core.items import Item
from judgecal.core.judge import Assignment
from judgecal.core.labels import NOT_APPLICABLE, UNSURE, Criterion, fold
from judgecal.core.numbers import plain_number
from judgecal.core.ratings import Rating
from judgecal.core.text import encodable, excerpt, listing
from judgecal.dataset.drafts import BLANK
from judgecal.judges.replies.number_reader import ScoreFinder
from judgecal.judges.replies.reader import Reader
from judgecal.judges.score_units import are_shares_below, why_units_differ

_NO_VALUE = frozenset({*BLANK, "nan"})
_SAMPLES = 3
_SAMPLE_LENGTH = 30
_MOST_WORDS_IN_A_LABEL = 3
_ADD_PASS_IF = (
    "add 'pass_if' to this judge, with the scores that are a pass, as in 'pass_if: at"
    f" least {{cut}}', or write 'pass_if: {FIND_IT}'"
)
_CUT_IN_ADVICE = 0.7  # of the way up the scores


class Said(NamedTuple):
    """All that a judge said in one column, or in its replies."""

    counts: Counter[str]  # of each text
    quotable: Sequence[str]  # the texts of the items outside the holdout


def said_in(texts: Iterable[tuple[Item, str]], criterion: Criterion) -> Said:
    """Gather what was said of each item, but for those that people marked N/A."""
    every_text = []
    quotable = []
    for item, text in texts:
        if item.is_not_applicable(criterion):
            continue
        every_text.append(text)
        if not item.holdout:
            quotable.append(text)
    return Said(Counter(every_text), quotable)


class _ByReading(NamedTuple):
    """How often each text came. Blanks and abstentions are in neither."""

    read: Counter[str]
    unread: Counter[str]


class ReadingCheck:
    """Looks for a reason not to make figures of what a judge said on a criterion."""

    def __init__(
        self,
        said: Said,
        assignment: Assignment,
        *,
        read: Callable[[str], Rating],
        pass_if: PassIf | None,
    ) -> None:
        self._said = said
        self._assignment = assignment
        self._criterion = assignment.criterion
        self._read = read
        self._pass_if = pass_if
        self._finder = ScoreFinder(assignment.criterion)
        self._texts = self._by_reading()

    def _by_reading(self) -> _ByReading:
        texts = _ByReading(read=Counter(), unread=Counter())
        for text, total in self._said.counts.items():
            rating = self._read(text)
            if rating.label in (UNSURE, NOT_APPLICABLE):
                continue
            if rating.label or rating.score is not None:
                texts.read[text] = total
            elif fold(text) not in _NO_VALUE:
                texts.unread[text] = total
        return texts

    def _scores_in(self, texts: Counter[str]) -> dict[str, float]:
        scores = {}
        for text in texts:
            if scored := self._finder.find(text):
                scores[text] = scored.score
        return scores

    def about_numbers(self, subject: str) -> str | None:
        """What is wrong with the numbers among the texts, which `subject` names."""
        if self._pass_if:
            scores = {text: self._read(text).score or 0 for text in self._texts.read}
            why = self._why_not_as_calibrated(scores)
            why = why or why_units_differ(scores, self._finder, self._pass_if)
            return why and f"the {subject} {why}"

        unread = self._scores_in(self._texts.unread)
        numbers = sum(self._texts.unread[text] for text in unread)
        if 2 * numbers > self._total:
            return (
                f"{self._how_many(subject)} {self._what_numbers(unread)}"
                f" {self._how_to_read_numbers(unread)}"
            )
        if others := self._scores_beside_0_and_1(unread):
            return (
                f"the {subject} hold scores on another scale, so their 0s and 1s are"
                f" not labels of '{self._criterion.name}'."
                f" {self._what_numbers(others)} {self._how_to_read_numbers(others)}"
            )
        return None

    def about_anything(self, subject: str) -> str | None:
        """The same, or else that most texts are unread for another reason."""
        if problem := self.about_numbers(subject):
            return problem
        if 2 * self._texts.unread.total() <= self._total:
            return None
        samples = self._samples(self._texts.unread)
        holding = f" They hold text such as {_quoted(samples)}." if samples else ""
        return f"{self._how_many(subject)}{holding} {self._how_to_read_text(samples)}"

    @property
    def _total(self) -> int:
        return self._texts.read.total() + self._texts.unread.total()

    def _why_not_as_calibrated(self, read: dict[str, float]) -> str | None:
        """Says so if most new scores are on another scale than the calibration's."""
        score_range = self._assignment.score_range
        cut = self._assignment.found_cut
        if score_range is None or cut is None:
            return None
        strays = self._scores_in(self._texts.unread)
        if are_shares_below(cut, read):
            strays |= read
        if 2 * sum(self._said.counts[text] for text in strays) <= self._total:
            return None
        return (
            "are mostly not on the scale that the judge was calibrated on"
            f" ({score_range}), so '{cut}' cannot grade them."
            f" {self._what_numbers(strays)} Give the scores on that scale, and blank"
            " any error codes. If the judge's scale has changed, calibrate it again."
        )

    def _scores_beside_0_and_1(self, unread: dict[str, float]) -> dict[str, float]:
        """The scores which show that a 0 or a 1 is a score too, and not a label."""
        if self._criterion.scale.ordered:
            return self._fractions_on_a_range(unread)
        if len(self._criterion.scale.labels) > 2:
            return {}
        others = {text: score for text, score in unread.items() if score > 0}
        has_fraction = any(score < 1 for score in others.values())
        if not has_fraction and len(set(others.values())) <= 1:
            return {}  # one odd number may be the code of an error
        if not self._scores_in(self._texts.read):
            return {}
        return others

    def _fractions_on_a_range(self, unread: dict[str, float]) -> dict[str, float]:
        """The scores between 0 and 1, if the judge seems to know no higher one."""
        scale = self._criterion.scale
        scores = dict(unread)
        for text in self._texts.read:
            rating = self._read(text)
            scores[text] = rating.exact or int(rating.label or 0)
        fractions = {text: score for text, score in scores.items() if 0 < score < 1}
        if scale.labels == ZERO_TO_ONE:
            return fractions
        if int(scale.labels[0]) >= 0 and max(scores.values(), default=0) <= 1:
            return fractions
        return {}

    # The parts of a message. None quotes the holdout.

    def _samples(self, among: Counter[str] | dict[str, float]) -> list[str]:
        return [text for text in dict.fromkeys(self._said.quotable) if text in among]

    def _how_many(self, subject: str) -> str:
        scale = self._criterion.scale
        if self._pass_if:
            wanted = "a score"
        elif scale.ordered:
            wanted = f"a score from {scale.labels[0]} to {scale.labels[-1]}"
        else:
            wanted = listing(scale.labels, "or")
        unread = self._texts.unread.total()
        return (
            f"{unread:,} of {self._total:,} {subject} cannot be read as {wanted}, so"
            " figures from them would mislead."
        )

    def _what_numbers(self, scores: dict[str, float]) -> str:
        samples = self._samples(scores)
        if not samples:
            return "They hold other numbers."
        lowest = plain_number(min(scores[text] for text in samples))
        highest = plain_number(max(scores[text] for text in samples))
        if lowest == highest:
            return f"They hold numbers such as {_quoted(samples)}."
        return (
            f"They hold numbers from {lowest} to {highest}, such as {_quoted(samples)}."
        )

    def _how_to_read_numbers(self, scores: dict[str, float]) -> str:
        criterion = self._criterion
        shown = [scores[text] for text in self._samples(scores)] or [1.0]
        cut = _CUT_IN_ADVICE
        if max(shown) > 1:
            cut = round(_CUT_IN_ADVICE * max(shown))
        advice = _ADD_PASS_IF.format(cut=cut)
        if criterion.scale.pairwise:
            return "Use verdicts that say a, b or tie."
        if not criterion.passing:
            advice = f"add 'passing' to '{criterion.name}', then {advice}"
        if not criterion.scale.ordered or max(map(abs, shown)) <= 1:
            return f"To read them, {advice}."
        low = min(int(criterion.scale.labels[0]), math.floor(min(shown)))
        high = max(int(criterion.scale.labels[-1]), math.ceil(max(shown)))
        return (
            f"If people scored on that scale too, write 'scale: {low}-{high}'. If not,"
            f" {advice}."
        )

    def _how_to_read_text(self, samples: Sequence[str]) -> str:
        if self._pass_if:
            if samples and Reader(self._criterion).read(samples[0]).label:
                return (
                    "Those are labels, so remove 'pass_if', or list below it only the"
                    " criteria that have scores, as in 'NAME: at least 0.7'."
                )
            return "Under 'verdicts', name the column that holds the scores."
        if any(len(text.split()) > _MOST_WORDS_IN_A_LABEL for text in samples):
            return (
                "If those are the judge's reasons, name this column under 'reasons',"
                " and the one with its verdicts under 'verdicts'."
            )
        return (
            "If those are the judge's labels, list them under 'scale', and use the same"
            " words in people's column and in this one. If not, name another column"
            " under 'verdicts', or have the judge grade these items again."
        )


def _quoted(samples: Sequence[str]) -> str:
    starts = [excerpt(encodable(text), _SAMPLE_LENGTH) for text in samples[:_SAMPLES]]
    return listing(f"'{start}'" for start in dict.fromkeys(starts))
