"""What the page is sent once, when it starts: the rubrics, buckets and limits."""

import re

from msgspec import Struct

from judgecal.core.buckets import REVIEW_BUCKETS, Bucket
from judgecal.core.labels import NOT_APPLICABLE, Criterion, Scale, ScaleKind
from judgecal.core.paths import display_path
from judgecal.core.text import encodable
from judgecal.web.page_requests import LONGEST_NAME, LONGEST_NOTE
from judgecal.web.session import Session

_INTEGER = re.compile(r"-?\d+")
_NOT_APPLICABLE_KEY = "n"

# The title of each bucket's button, and the line below it.
_BUCKET_CAPTIONS = {
    Bucket.JUDGE_ERROR: ("Judge error", "It is wrong, though the rubric is clear."),
    Bucket.UNCLEAR_RUBRIC: ("Unclear rubric", "It can be read either way."),
    Bucket.MISHANDLED_INPUT: (
        "Mishandled input",
        "The judge fails on this kind of input.",
    ),
    Bucket.LABEL_WAS_WRONG: (
        "My label was wrong",
        "Reports count the labels changed here.",
    ),
}


class LabelChoice(Struct):
    """A label that a person can give."""

    label: str
    key: str  # what to type for it
    meaning: str
    counts_as: str  # the label, or pass or fail where a cut allows only those


class BucketChoice(Struct):
    """A bucket that a person can put a disagreement in."""

    label: Bucket
    key: str  # what to type for it
    meaning: str
    title: str
    corrects: bool  # the person must also say what the label should have been


class RubricView(Struct):
    """A criterion, with the labels to choose from."""

    name: str
    description: str
    reference: str
    kind: ScaleKind
    choices: list[LabelChoice]
    applies: str  # when it does, if the spec says
    not_applicable: LabelChoice | None  # None if that is one of the scale's labels


class LengthLimits(Struct):
    """The most characters that each text box takes."""

    who: int
    note: int


class AboutView(Struct):
    """All that stays the same during a review."""

    title: str
    rubrics: list[RubricView]
    buckets: list[BucketChoice]
    holdout: bool  # whether the spec has one
    who: str  # the name to start with
    file: str  # the review file
    run: str  # the command to run afterwards
    longest: LengthLimits


def about_view(session: Session, who: str) -> AboutView:
    spec = session.spec
    return AboutView(
        title=encodable(spec.title),
        rubrics=[_rubric_view(criterion) for criterion in spec.criteria],
        buckets=_bucket_choices(),
        holdout=spec.has_holdout,
        who=who,
        file=encodable(display_path(session.items.journal.path)),
        run=session.run_command,
        longest=LengthLimits(who=LONGEST_NAME, note=LONGEST_NOTE),
    )


def _rubric_view(criterion: Criterion) -> RubricView:
    scale = criterion.scale.unmerged
    choices = []
    for label, key in zip(scale.labels, _label_keys(scale), strict=True):
        meaning = criterion.levels.get(scale.as_listed(label), "")
        choices.append(
            LabelChoice(
                label=label,
                key=key,
                meaning=meaning,
                counts_as=criterion.scale.read(label) or label,
            )
        )
    return RubricView(
        name=criterion.name,
        description=criterion.description,
        reference=criterion.reference,
        kind=scale.kind,
        choices=choices,
        applies=criterion.applies,
        not_applicable=_not_applicable_choice(criterion),
    )


def _not_applicable_choice(criterion: Criterion) -> LabelChoice | None:
    scale = criterion.scale.unmerged
    if scale.outcome(NOT_APPLICABLE) != NOT_APPLICABLE:
        return None
    return LabelChoice(
        label=NOT_APPLICABLE,
        key=_NOT_APPLICABLE_KEY,
        meaning=criterion.levels.get(scale.listed_not_applicable, ""),
        counts_as=NOT_APPLICABLE,
    )


def _label_keys(scale: Scale) -> list[str]:
    """What to type for each label. None is a letter that the page uses otherwise."""
    if scale.kind in (ScaleKind.PASS_FAIL, ScaleKind.PAIRWISE):
        return [label[0] for label in scale.labels]
    if all(map(_INTEGER.fullmatch, scale.labels)):
        return list(scale.labels)
    return [str(number) for number, _ in enumerate(scale.labels, start=1)]


def _bucket_choices() -> list[BucketChoice]:
    choices = []
    for number, bucket in enumerate(REVIEW_BUCKETS, start=1):
        title, meaning = _BUCKET_CAPTIONS[bucket]
        choice = BucketChoice(
            label=bucket,
            key=str(number),
            meaning=meaning,
            title=title,
            corrects=bucket is Bucket.LABEL_WAS_WRONG,
        )
        choices.append(choice)
    return choices
