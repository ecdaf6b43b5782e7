"""The causes that a disagreement between a judge and people is sorted into."""

from enum import StrEnum


class Bucket(StrEnum):
    """The cause of a disagreement."""

    JUDGE_ERROR = "judge error"
    UNCLEAR_RUBRIC = "unclear rubric"
    MISHANDLED_INPUT = "mishandled input"
    LABEL_MAY_BE_WRONG = "label may be wrong"
    LABEL_WAS_WRONG = "label was wrong"


BUCKET_MEANINGS = {
    Bucket.JUDGE_ERROR: "the label looks right and the judge wrong",
    Bucket.UNCLEAR_RUBRIC: "people, or the judge's own trials, were split",
    Bucket.MISHANDLED_INPUT: "errors gather on this kind of item",
    Bucket.LABEL_MAY_BE_WRONG: "every judge gives the same other label",
    Bucket.LABEL_WAS_WRONG: "a person changed the label",
}

# The data can only suggest that a label is wrong. A person decides it.
REVIEW_BUCKETS = tuple(b for b in Bucket if b is not Bucket.LABEL_MAY_BE_WRONG)
