"""What READY needs of a sample, whatever the gate says."""

from collections.abc import Sequence
from typing import NamedTuple

from judgecal.analysis.results import Need
from judgecal.core.bars import Bar
from judgecal.core.text import count
from judgecal.measures.metrics import is_on_agreement, main_kappa
from judgecal.measures.sample import Sample

FEWEST_ITEMS = 20
_FEWEST_OF_EACH = 5  # passing items, and failing ones

# For a gate with no bar on agreement. It is halfway from chance to full agreement.
_LEAST_KAPPA = 0.5


class Minimum(NamedTuple):
    """Something that READY needs, and the judge or its items lack."""

    need: Need
    text: str  # completes "READY needs ..."


def _too_few(sample: Sample, fewest: int, noun: str) -> list[Minimum]:
    present = sample.answer_count
    if present >= fewest:
        return []
    verb = "is" if present == 1 else "are"
    there_are = f"there {verb} {present}"
    if present < len(sample) or any(item.copy_of for item in sample.items):
        there_are += ", not counting copies"
    return [Minimum(Need.LABELS, f"{count(fewest, noun)} ({there_are})")]


def _lower_kappa(sample: Sample) -> float:
    """The main kappa with copies or without, whichever is lower. Undefined is 0."""
    kappa = main_kappa(sample.criterion.scale)
    values = []
    for counted in {sample, sample.once}:
        values.append(kappa.measure(counted.at_worst, interval=False).value or 0)
    return min(values)


def _kappa_in_words(sample: Sample) -> str:
    return main_kappa(sample.criterion.scale).name.replace("_", " ")


def unmet_basics(sample: Sample) -> list[Minimum]:
    """The minimums of any sample: enough items, and more agreement than chance."""
    unmet = _too_few(sample, FEWEST_ITEMS, "labelled item")
    if sample.criterion.passing:
        passes = sample.passes(sample.human)
        unmet += _too_few(sample.where(passes), _FEWEST_OF_EACH, "passing item")
        unmet += _too_few(sample.where(~passes), _FEWEST_OF_EACH, "failing item")
    if _lower_kappa(sample) <= 0:
        unmet.append(Minimum(Need.AGREEMENT, f"a {_kappa_in_words(sample)} above 0"))
    return unmet


def unguarded_agreement(sample: Sample, bars: Sequence[Bar]) -> list[Minimum]:
    """The minimum on kappa for a gate that has no bar on agreement, if it is unmet.

    A gate on drift, bias or stability alone would pass a judge that is steadily wrong.
    """
    if any(map(is_on_agreement, bars)) or _lower_kappa(sample) >= _LEAST_KAPPA:
        return []
    text = (
        f"a {_kappa_in_words(sample)} of at least {_LEAST_KAPPA:.2f}, since the gate"
        " has no bar on agreement"
    )
    return [Minimum(Need.AGREEMENT, text)]
