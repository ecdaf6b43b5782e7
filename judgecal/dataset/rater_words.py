"""The words by which a name shows that it is a judge's, or a column of raters."""

import re

from judgecal.core.text import field_name

# `init` looks for these in the names of columns too.
JUDGE = frozenset({"judge", "gpt", "claude", "gemini", "llama", "mistral"})
PERSON = frozenset({"annotator", "rater", "reviewer", "labeler", "labeller"})

_NAMES_A_JUDGE = re.compile(
    rf"{'|'.join(JUDGE)}|llm|qwen|deepseek|prometheus|sonnet|haiku"
    r"|(?:^|_)auto|(?:^|_)(?:ai|model|bot|grader|mini|opus|o\d|\d+b)(?:_|$)"
)
_NAMES_WHO_RATED = re.compile(
    rf"(?:human_|qa_)?(?:{'|'.join(PERSON)}|coder|assessor|worker)"
    r"(?:_?(?:id|name|email))?|(?:rated|reviewed|labell?ed|annotated|graded)_by"
    r"|email_address|your_name"
)


def names_a_judge(rater: str) -> bool:
    """Whether a rater's name is like `gpt-4o`, and so may not be a person's."""
    return bool(_NAMES_A_JUDGE.search(field_name(rater)))


def names_who_rated(column: str) -> bool:
    """Whether a column's name is like `reviewer_id`."""
    return bool(_NAMES_WHO_RATED.fullmatch(column))
