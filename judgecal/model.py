"""The things judgecal talks about. A rater gives an item a label on a criterion."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from judgecal.errors import Place
from judgecal.labels import ANSWER_FIELDS, Criterion, consensus
from judgecal.store.history import Memory

BY_ROW = "row-"  # starts the fingerprint of an item that has neither text nor an id
GRADED_FIELDS = ("question", "context", *ANSWER_FIELDS)  # what a label is about


class Review(Struct, frozen=True):
    """What a person said about a disagreement."""

    bucket: str
    note: str = ""
    label: str | None = None  # with "my label was wrong": the label it should have had


class Item(Struct, frozen=True, eq=False, gc=False):
    id: str
    case: str  # items of one case are not independent; an item without one is a case of its own
    fields: Mapping[str, str]  # never a person's label
    labels: Mapping[str, Mapping[str, str]]  # criterion -> person -> label
    fingerprint: str  # of the graded text
    place: Place
    holdout: bool = False
    picked: bool = False  # labelled because the judge wavered on it, so it would skew any figure
    reviews: Mapping[str, Review] | None = None  # by criterion
    earlier: tuple[str, ...] = ()  # its fingerprints from when other columns made them
    side_key: str = ""  # what was hashed to choose its side
    checksums: str = ""  # four characters for each of its texts, if it has several
    copy_of: str | None = None  # the id of the item that holds the same answer
    repeat: bool = False  # a copy with the same cells and labels as another, so no figure counts it
    outdated: frozenset[str] = frozenset()  # columns whose verdicts are an earlier judge's

    @property
    def original(self) -> str:
        """The same for all copies of one answer."""
        return self.copy_of or self.id

    @property
    def fingerprints(self) -> tuple[str, ...]:
        return self.fingerprint, *self.earlier

    @property
    def first_fingerprint(self) -> str:
        """The one that adding or renaming a column has not changed."""
        return self.earlier[-1] if self.earlier else self.fingerprint

    def had(self, fingerprint: str) -> bool:
        """Whether a stored fingerprint is of this item's text. An item without an id is named after one."""
        return fingerprint == self.fingerprint or fingerprint in self.earlier or fingerprint == self.id

    def human(self, criterion: Criterion) -> str | None:
        """What people say, taken together."""
        if self.reviews and (review := self.reviews.get(criterion.name)) and review.label:
            return review.label
        return self.blind(criterion)

    def blind(self, criterion: Criterion) -> str | None:
        """What people said before they saw the judge's verdict."""
        labels = self.labels.get(criterion.name)
        if not labels:
            return None
        return consensus(labels, criterion) if len(labels) > 1 else next(iter(labels.values()))


class Price(Struct, frozen=True):
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None


class Model(Struct, frozen=True):
    """A model, and how it is asked."""

    name: str
    api: str = "anthropic"
    server: str | None = None
    effort: str | None = None
    max_tokens: int = 4096
    price: Price | None = None


class ModelJudge(Struct, frozen=True, eq=False):
    name: str
    model: Model
    places: Mapping[str, Place]  # where each setting stands; "" is the judge itself
    prompt: str | None = None  # None: the built-in prompt
    system: str | None = None
    notes: str = ""
    examples: tuple[Item, ...] = ()
    shows: tuple[str, ...] = ()  # the fields that its own templates use, or that `show` adds
    one_word: bool = False
    several_criteria: bool = False

    def place(self, setting: str) -> Place:
        return self.places.get(setting, self.places[""])


class Columns(NamedTuple):
    """The fields that hold one criterion's verdicts: one for each trial."""

    verdicts: tuple[str, ...]
    swapped: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.verdicts + self.swapped


class ColumnJudge(Struct, frozen=True, eq=False):
    """Verdicts made elsewhere."""

    name: str
    columns: Mapping[str, Columns]  # by criterion
    made_by: str = ""  # the model, when the spec says


class Jury(Struct, frozen=True, eq=False):
    name: str
    members: tuple[ModelJudge | ColumnJudge, ...]


Judge = ModelJudge | ColumnJudge | Jury


def voters(judge: Judge) -> tuple[ModelJudge | ColumnJudge, ...]:
    return judge.members if isinstance(judge, Jury) else (judge,)


def model_judges(judge: Judge) -> list[ModelJudge]:
    return [voter for voter in voters(judge) if isinstance(voter, ModelJudge)]


def verdict_columns(judge: Judge, criterion: Criterion) -> list[str]:
    column_judges = (voter for voter in voters(judge) if isinstance(voter, ColumnJudge))
    return [name for voter in column_judges for name in voter.columns[criterion.name].labels]


def trials_of(judge: Judge, criterion: Criterion, trials: int) -> int:
    return max(
        trials if isinstance(voter, ModelJudge) else len(voter.columns[criterion.name].verdicts)
        for voter in voters(judge)
    )


class Bar(Struct, frozen=True):
    """One line of a gate. A bar without a threshold demands `not detected`."""

    metric: str
    threshold: float | None
    at_least: bool = True
    only: tuple[tuple[str, str], ...] = ()  # (field, value)
    confirmed: bool = False
    written: bool = True  # False: a default, which is left out where it cannot be measured


class Rows(Struct, frozen=True):
    """What became of the rows in the user's files."""

    read: int = 0
    left_out: int = 0  # by a file's `only`
    unmatched: int = 0  # ids that some of the joined files lack


class Layout(Struct, frozen=True):
    """How to read a row as an item; the same for the spec's files and for new answers."""

    columns: Mapping[str, str] = {}  # judgecal's name -> the file's
    cases: Mapping[str, Mapping[str, str]] | None = None
    people: Mapping[str, Mapping[str, str]] = {}  # criterion -> person -> field
    hidden: frozenset[str] = frozenset()  # fields that hold a person's label
    verdicts: frozenset[str] = frozenset()  # fields that hold a judge's verdict or reason
    holdout: float | None = None
    has_split: bool = False  # a `split` column chooses the sides
    texts: tuple[str, ...] = ()  # the fields that a label is about
    find_copies: bool = False  # rows with the same texts are one answer
    used: frozenset[str] = frozenset()  # every field that the spec has a use for
    written: Mapping[str, str] = {}  # field -> its column's name as the file has it

    @property
    def shared_fields(self) -> list[str]:
        """Those that `cases` give to their items."""
        return list(dict.fromkeys(name for fields in (self.cases or {}).values() for name in fields))

    def with_sources(self, *names: str) -> set[str]:
        """These fields, and the columns of the file that they are other names for."""
        return {*names, *(self.columns[name] for name in names if name in self.columns)}


class Spec(Struct, frozen=True, eq=False):
    title: str
    criteria: tuple[Criterion, ...]
    items: tuple[Item, ...]
    judges: tuple[Judge, ...]
    candidate: Judge
    trials: int
    gates: Mapping[str, tuple[Bar, ...]]  # by criterion
    layout: Layout
    rows: Rows = Rows()
    purpose: str | None = None  # set when the purpose supplied the gate
    segments: tuple[str, ...] = ()
    probes: Mapping[str, str | None] = {}  # name -> the author's own text
    unsure: bool = False
    has_holdout: bool = False
    max_age_days: int | None = None
    same_model: bool = True
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # the files of items that it names
    memory: Memory = field(default_factory=Memory)  # of these items, for the history
    memory_is_new: bool = False  # the history does not hold it yet
    stale_labels: Mapping[str, int] = {}  # by criterion: items whose labels were all given for another text

    def labelled(self, criterion: Criterion) -> list[Item]:
        return [item for item in self.items if not item.repeat and item.human(criterion)]

    def graded(self, judge: Judge, criterion: Criterion) -> list[Item]:
        """The labelled items, less any that the judge's prompt gives away or whose verdicts are outdated."""
        given = {example.original for voter in model_judges(judge) for example in voter.examples}
        columns = verdict_columns(judge, criterion)
        return [
            item
            for item in self.labelled(criterion)
            if item.original not in given and item.outdated.isdisjoint(columns)
        ]


class Rating(Struct, frozen=True, gc=False):
    """One trial. Without a label, `reason` says why there is none."""

    label: str | None
    reason: str = ""


class Verdict(Struct, frozen=True, gc=False):
    """What a judge says about an item, all trials together."""

    label: str | None
    reason: str  # the majority's, or why there is no label
    orders: tuple[tuple[Rating, ...], ...]  # trials for each order shown; only a pair has two
    by_order: tuple[str | None, ...]
    lost: bool = False  # a trial brought no label
    wavered: bool = False  # trials gave different labels
    abstained: bool = False

    @property
    def ratings(self) -> list[Rating]:
        """Every trial, one order after the other."""
        return [rating for order in self.orders for rating in order]

    @property
    def unstable(self) -> bool:
        return not self.abstained and len(self.orders[0]) > 1 and (self.lost or self.wavered)
