"""A judge's verdicts on a list of items, with all that analysis knows of the judge."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import compress
from typing import NamedTuple, Self

from msgspec import Struct, field
from msgspec.structs import replace

from judgecal.core.cuts import Cut, PassIf
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.models import Model
from judgecal.core.ratings import Verdict
from judgecal.core.usage import Usage

PLAIN = ""  # the item as it is; other variants are named after their probe
ASKED_LENGTH = 10  # of the fingerprints in `Grades.asked`


class JudgeKind(StrEnum):
    """How reports speak of a judge: it has a prompt, gives only verdicts, or votes."""

    MODEL = "model"
    VERDICTS = "verdicts"
    JURY = "jury"


class JudgeFacts(Struct, frozen=True, kw_only=True):
    """How one judge goes about one criterion."""

    name: str
    kind: JudgeKind
    trials: int
    makers: tuple[str, ...]  # the models behind its verdicts, as far as is known
    members: tuple[str, ...] = ()  # the judges that vote in it
    models: tuple[Model, ...] = ()  # that judgecal asks for it
    examples: tuple[Item, ...] = ()  # whose labels it is shown
    shown_fields: tuple[str, ...] = ()  # that its prompts hold
    verdict_columns: tuple[str, ...] = ()
    both_orders: bool = False  # it sees a pair with either answer first
    can_be_probed: bool = False  # it can be asked about an edited item
    pass_if: PassIf | None = None  # if it gives scores, which a cut makes labels of

    def may_say_not_applicable(self, criterion: Criterion) -> bool:
        """A model has to be told that it may. Verdicts made elsewhere always can."""
        return criterion.may_not_apply or not self.models


class Identity(NamedTuple):
    """The texts that make a judge what it is. If one changes, it is another judge."""

    model: tuple[str, ...] = ()
    prompt: tuple[str, ...] = ()


class Wording(Struct):
    """A prompt, with each field's name in place of its text."""

    system: str
    user: str


class Grades(Struct, kw_only=True):
    """One judge on one criterion. Each list has an entry for each item."""

    judge: JudgeFacts
    identity: Identity
    criterion: Criterion
    items: Sequence[Item]
    verdicts: dict[str, list[Verdict]]  # by variant
    asked: dict[str, list[str]]  # by variant: a fingerprint of what it was shown
    usage: Usage = field(default_factory=Usage)
    round: int = 0
    prompt: Wording | None = None
    reworded: Wording | None = None
    cut: Cut | None = None  # that labels its scores on new answers
    # Outside the holdout, each verdict rests on a cut that was found without its item.
    is_cross_fitted: bool = False
    members: Sequence["Grades"] = ()  # of a jury, on the same items

    @property
    def voters(self) -> Sequence["Grades"]:
        """The grades of a jury's members, or else just these."""
        return self.members or [self]

    @property
    def cuts(self) -> list[Cut]:
        """The cuts that its verdicts rest on: its own, or its members'."""
        return [voter.cut for voter in self.voters if voter.cut]

    def scores(self) -> set[float]:
        """Each score that it gave, in any trial, to an item as it is."""
        scores = set()
        for verdict in self.verdicts[PLAIN]:
            for rating in verdict.ratings:
                if rating.score is not None:
                    scores.add(rating.score)
        return scores

    def only(self, keep: Sequence[bool]) -> Self:
        """The grades of the items that `keep` marks."""
        verdicts = {}
        asked = {}
        for variant in self.verdicts:
            verdicts[variant] = list(compress(self.verdicts[variant], keep))
            asked[variant] = list(compress(self.asked[variant], keep))
        items = list(compress(self.items, keep))
        members = [member.only(keep) for member in self.members]
        return replace(
            self, items=items, verdicts=verdicts, asked=asked, members=members
        )

    def applicable(self) -> Self:
        """The grades without the items that people marked N/A."""
        keep = [not item.is_not_applicable(self.criterion) for item in self.items]
        if all(keep):
            return self
        return self.only(keep)
