"""An item: one answer, with its fields and the labels that people gave it."""

from collections.abc import Mapping

from msgspec import Struct

from judgecal.core.errors import Place
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.core.vote import consensus

BY_ROW = "row-"  # starts the fingerprint of an item that has neither text nor an id


class Review(Struct, frozen=True):
    """What a person said about a disagreement."""

    bucket: str
    note: str = ""
    label: str | None = None  # if the label was wrong, the one it should have had


class Item(Struct, frozen=True, eq=False, gc=False):
    """One answer to grade."""

    id: str
    case: str  # items of one case are not independent; by default each is its own
    fields: Mapping[str, str]  # never a person's label
    labels: Mapping[str, Mapping[str, str]]  # criterion -> person -> label
    fingerprint: str  # of the graded text
    place: Place
    holdout: bool = False
    picked: bool = False  # labelled because the judge wavered, which would skew figures
    reviews: Mapping[str, Review] | None = None  # by criterion
    earlier: tuple[str, ...] = ()  # its fingerprints from when other columns made them
    side_key: str = ""  # what was hashed to choose its side
    checksums: str = ""  # four characters for each of its texts, if it has several
    copy_of: str | None = None  # the id of the item that holds the same answer
    repeat: bool = False  # a copy with the same cells and labels; no figure counts it
    outdated: frozenset[str] = frozenset()  # columns with an earlier judge's verdicts
    ignored: frozenset[str] = frozenset()  # criteria with a word that is no label
    # Criterion -> person -> the decimal that was rounded to their label.
    exact: Mapping[str, Mapping[str, float]] | None = None

    @property
    def original(self) -> str:
        """The id that all copies of one answer share."""
        return self.copy_of or self.id

    @property
    def has_own_id(self) -> bool:
        """Whether its id stands in the file, and is not one that judgecal made."""
        return self.fields.get("id", "").strip() == self.id

    @property
    def fingerprints(self) -> tuple[str, ...]:
        return self.fingerprint, *self.earlier

    @property
    def first_fingerprint(self) -> str:
        """The fingerprint that adding or renaming a column has not changed."""
        if self.earlier:
            return self.earlier[-1]
        return self.fingerprint

    def had(self, fingerprint: str) -> bool:
        """Whether a stored fingerprint is of this item's text."""
        if fingerprint == self.fingerprint or fingerprint in self.earlier:
            return True
        return fingerprint == self.id  # an item without an id is named after one

    def review(self, criterion: Criterion) -> Review | None:
        if not self.reviews:
            return None
        return self.reviews.get(criterion.name)

    def human(self, criterion: Criterion) -> str | None:
        """People's label or NOT_APPLICABLE, with any correction from review."""
        if self.reviews:
            review = self.review(criterion)
            if review and review.label:
                return review.label
        return self.blind(criterion)

    def is_not_applicable(self, criterion: Criterion) -> bool:
        """Whether people say that the criterion does not apply to it."""
        return self.human(criterion) == NOT_APPLICABLE

    def blind(self, criterion: Criterion) -> str | None:
        """The label that people gave before they saw the judge's verdict."""
        labels = self.labels.get(criterion.name)
        if not labels:
            return None
        if len(labels) > 1:
            return consensus(labels, criterion)
        (label,) = labels.values()
        return label


class Rows(Struct, frozen=True):
    """What became of the rows in the user's files."""

    read: int = 0
    left_out: int = 0  # by a file's `only`
    unmatched: int = 0  # ids that some of the joined files lack
