"""What a calibration found.

These types are the JSON report, and its schema is made from them.
"""

from enum import StrEnum
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from judgecal.core.bars import Certainty, clears
from judgecal.core.buckets import Bucket
from judgecal.core.cuts import Cut, PassSide
from judgecal.core.grades import JudgeKind, Wording
from judgecal.core.items import Rows
from judgecal.core.usage import Usage
from judgecal.measures.metrics import main_kappa_in
from judgecal.measures.values import Cell, Figures, Metric, Probe

FIGURE_DECIMALS = 12  # any more are rounding error, which must not decide a bar


class Doubt(StrEnum):
    """Why a result is only provisional, although its intervals clear the bars."""

    CORRECTED = "corrected labels"
    TUNED = "tuned on these items"
    WORN = "worn-out holdout"
    PEOPLE = "people differ"
    DRIFT = "drift"
    CUT = "cut chosen on these items"
    SAW_VERDICTS = "people saw the verdicts"


class Need(StrEnum):
    """What a minimum asks for."""

    LABELS = "labels"
    AGREEMENT = "agreement"
    ONE_MODEL = "one model"
    FAIR_TEST = "a fair test"


class Outcome(StrEnum):
    """How a judge compares with another."""

    BETTER = "better"
    WORSE = "worse"
    REAL_GAIN = "real gain"
    OVERFIT = "overfit"
    NEITHER_IMPROVED = "neither improved"
    CANNOT_TELL = "cannot tell"


class BucketSource(StrEnum):
    """Whether the data suggested a disagreement's bucket, or a person chose it."""

    DATA = "data"
    PERSON = "person"


class Check(Struct):
    """How the judge did on one line of the gate.

    Without a threshold, the line demands that a bias or drift is not detected.
    """

    metric: str
    threshold: float | None
    at_least: bool
    only: dict[str, str]
    must_confirm: bool
    measured: Metric
    met: bool
    certainty: Certainty
    # The labels that would confirm it if the judge got them all right, and if it went
    # on as it has. Null if over 300, or if they were not counted.
    more: int | None = None
    more_at_this_rate: int | None = None
    written: bool = True  # false for a bar that the purpose supplied
    copies_once: bool = False  # each answer counts once, as that is less favourable
    sets_baseline: bool = False  # a bar on drift, with nothing to test it on yet
    # Each wrong "does not apply" counts as the worst label, as that is less favourable.
    not_applicable_at_worst: bool | UnsetType = UNSET

    @property
    def value_clears(self) -> bool:
        """Whether the measured value clears the threshold, whatever its interval."""
        if self.threshold is None:
            return False
        return clears(self.measured.value, self.threshold, at_least=self.at_least)


class Entry(Struct, omit_defaults=True, gc=False):
    """One item outside the holdout.

    `judge` is null when there is no verdict, and `reason` then says why.
    """

    id: str
    human: str
    judge: str | None
    reason: str
    trials: list[str | None]
    place: str | None = None  # the file and row of an item that has no id of its own
    text: dict[str, str] | None = None  # the graded fields, in lists meant for reading
    bucket: Bucket | None = None
    bucket_by: BucketSource | None = None
    note: str | None = None


class Counts(Struct):
    """How many items of each kind there are, holdout included."""

    disagreements: int
    unstable: int
    no_verdict: int
    abstained: int
    examples: int  # left out, because the prompt shows their label
    picked: int  # left out, because they were labelled for being hard
    outdated: int = 0  # left out, because their saved verdicts are an earlier judge's


class Applicability(Struct):
    """How well the judge tells the items to which a criterion does not apply."""

    wrongly_said: int  # of items that people gave a label, holdout included
    may_say: bool  # false for a model that is not told when the criterion applies
    recognised: Metric  # of the items that people marked N/A; the holdout's, if any
    missed: list[str]  # the ids of those that it did not recognise, outside the holdout


class Segment(Struct):
    """The items with one value of a field.

    `worse` means that they have more errors than the rest, beyond luck.
    """

    field: str
    value: str
    n: int
    metrics: dict[str, Metric]
    worse: bool = False
    p: float = 1.0


class Tradeoff(Struct):
    """What the judge covers, and how well, if it needs `votes` of its votes to agree.

    `of` is the number of votes that it has on an item.
    """

    votes: int
    of: int
    coverage: Metric
    agreement: Metric


class CutStep(Struct):
    """What a cut at this score does, on the items outside the holdout."""

    cut: float
    fails_caught: float
    passes_kept: float


class CutInUse(Struct):
    """The cut that labels a judge's scores, and what other cuts would do.

    `n` items outside the holdout have a score, and a cut that is `found` was fitted on
    them. `steps` has cuts at up to 101 of their scores, rising.
    """

    side: PassSide
    value: float
    found: bool
    n: int
    at_cut: CutStep | None = None
    steps: list[CutStep] = []
    past_the_scores: CutStep | None = None  # a cut so strict that it passes none

    @property
    def rule(self) -> Cut:
        return Cut(self.side, self.value)


class Drift(Struct):
    """The present against the baseline.

    `frozen` items were asked about again, and `new` ones were not there in this form.
    `since` is when the drift was first detected, or else when the baseline was set.
    """

    detected: bool
    since: str
    baseline: str
    changes: list[str]
    frozen: int
    frozen_p: float | None
    broke: int  # frozen items that were right and are now wrong
    mended: int  # the reverse
    flipped: list[str]  # the ids of both, outside the holdout
    new: int
    new_p: float | None
    new_errors: int


class AltTest(Struct):
    """The alternative-annotator test: could the judge stand in for a person?"""

    epsilon: float
    winning_rate: float
    advantage_probability: float
    passed: bool


class Ceiling(Struct):
    """The mean kappa among people, and that of the judge with each of them.

    Both are on the same items, and are weighted on a range.
    """

    n: int
    people: float | None
    judge: float | None
    alt_test: AltTest | None


class Change(Struct):
    """One judge against another on the same items."""

    n: int
    fixed: int
    broke: int
    had_no_verdict: int  # of those fixed
    kappa_before: float | None
    kappa_after: float | None
    kappa_change: Metric
    p: float


class Comparison(Struct):
    """This judge against the one before it; a jury against its best member."""

    against: str
    outcome: Outcome
    change: Change  # on the holdout, if there is one
    dev: Change | None
    fixed: list[str]
    broke: list[str]


class Result(Struct, kw_only=True):
    """One judge on one criterion.

    With a holdout, `n`, `confusion` and `metrics` are the holdout's.
    """

    judge: str
    criterion: str
    kind: JudgeKind
    model: str | None
    trials: int
    ready: bool
    certainty: Certainty
    incomplete: bool  # it would be ready if its lost verdicts had been right
    unmet: list[str]  # minimums that hold whatever the gate says
    needs: list[Need]  # what kind each of them is
    doubts: list[Doubt]
    gate: list[Check]
    n: int
    # A missing verdict stands as the wrong label that lowers kappa most.
    confusion: list[Cell]
    metrics: dict[str, Metric]
    answered_only: Figures
    dev: Figures | None
    counts: Counts
    disagreements: list[Entry]
    unstable: list[Entry]
    no_verdict: list[Entry]
    abstained: list[Entry]
    buckets: dict[str, int]
    probes: dict[str, Probe]
    segments: list[Segment]
    tradeoff: list[Tradeoff]
    drift: Drift | None
    ceiling: Ceiling | None
    comparison: Comparison | None = None
    usage: Usage
    prompt: Wording | None
    reworded: Wording | None
    ratings: list[Entry]
    applicability: Applicability | UnsetType = UNSET  # if people or the judge said N/A
    cut: CutInUse | UnsetType = UNSET  # for a judge with `pass_if`
    # How many verdicts a column has, if they are many and each equals people's label.
    same_as_labels: int | UnsetType = UNSET

    @property
    def main_kappa(self) -> str:
        """The name of the kappa that counts: the weighted one on a range."""
        return main_kappa_in(self.metrics).name


class Pair(Struct):
    """Two people, on the items that both labelled."""

    people: tuple[str, str]
    n: int
    metrics: dict[str, Metric]


class Dispute(Struct):
    """An item on which people differ. `consensus` is null when a tie leaves it out."""

    id: str
    labels: dict[str, str]
    consensus: str | None
    tied: bool


class Humans(Struct):
    """How well people agree with each other on one criterion."""

    criterion: str
    people: list[str]
    n: int
    metrics: dict[str, Metric]
    pairs: list[Pair]
    disputed: list[Dispute]
    disputed_count: int
    too_low: bool
    bar: float
    tie_breaks: int = 0  # labels given because others differed; not in the mean kappas


class About(Struct):
    """One criterion, and what became of the rows."""

    name: str
    description: str
    scale: str
    labels: list[str]
    passing: list[str]
    used: int
    unlabelled: int
    tied: int  # left out, because people tied on categories
    holdout: int | None
    holdout_looks: int | None  # different judges that have been tested on it
    holdout_seen: bool  # earlier reports, made without a holdout, showed its items
    holdout_worn: bool
    corrected: int  # labels changed after seeing the judge's verdict
    reviewed: dict[str, int]  # disagreements that people have sorted, by bucket
    notes: dict[str, str]  # their notes, by item
    repeats: int = 0  # rows left out, because another row is the same in all but its id
    copies: int = 0  # of those used, rows that hold the same answer as another
    copies_differ_in: str | None = None  # a column of text, not taken as the answer's
    stale: int = 0  # left out, because their text was replaced after they were labelled
    not_applicable: int | UnsetType = UNSET  # left out, because people marked them N/A
    ignored: int | UnsetType = UNSET  # left out, with only words listed under `ignore`
    # Keys of the conversations' messages that judgecal does not know, and so hides.
    keys_not_shown: list[str] | UnsetType = UNSET


class Calls(Struct):
    """This run's calls, and the dollars it spent; null when a price is unknown."""

    live: int = 0
    replayed: int = 0
    spent: float | None = 0.0


class Moment(Struct):
    """One judge on one criterion, at one calibration."""

    at: str
    judge: str
    criterion: str
    ready: bool
    n: int
    agreement: Metric
    kappa: Metric  # weighted on a range
    drift: bool | None
    baseline: bool
    changes: list[str]
    weighted: bool | None = None


class Report(Struct, kw_only=True):
    """A calibration.

    When it could not finish, `unfinished` says why, and there are no results.
    """

    format: Literal[1] = 1
    title: str
    spec: str
    candidate: str
    ready: bool
    unfinished: str | None = None
    purpose: str | None = None  # set when the purpose supplied the gate
    calls: Calls
    rows: Rows
    warnings: list[str] = []
    criteria: list[About] = []
    humans: list[Humans] = []
    history: list[Moment] = []
    results: list[Result] = []
