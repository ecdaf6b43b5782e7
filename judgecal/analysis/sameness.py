"""Notices a verdict column that may only be people's labels under another name.

Some tools overwrite a grader's verdict with a person's, and a column is easily copied.
"""

from judgecal.analysis.minimums import FEWEST_ITEMS
from judgecal.core.grades import JudgeFacts
from judgecal.measures.sample import Sample


def same_as_labels(judge: JudgeFacts, sample: Sample) -> int:
    """The number of verdicts, if they are many and each is people's label. Else 0."""
    if not judge.verdict_columns or judge.members:
        return 0
    if (sample.wrong & sample.has_verdict).any():
        return 0
    answered = sample.where(sample.answered)
    if answered.answer_count < FEWEST_ITEMS or not answered.has_varied_labels:
        return 0
    return len(answered)
