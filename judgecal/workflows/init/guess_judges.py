"""Guesses which columns hold a judge's verdicts and its reasons. In doubt, it asks."""

from collections.abc import Sequence

from judgecal.core.labels import Criterion, Scale
from judgecal.judges.replies.reader import Reader
from judgecal.workflows.init import words
from judgecal.workflows.init.column import HALF, Column, ColumnKind, ColumnRole
from judgecal.workflows.init.column_lists import (
    mentioning,
    possible_labels,
    with_role,
    without,
)
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns

_NEARLY_ALL = 0.9
_WHICH_JUDGES = OpenQuestion(
    "Which columns hold the judge's verdicts?",
    option="--judge",
    allows_several=True,
    none_means="there are none, and Claude is to be asked",
)


def may_hold_verdicts(column: Column) -> bool:
    if column.is_empty or column.is_bookkeeping or column.role is ColumnRole.HUMAN:
        return False
    if column.mentions(words.SWAPPED):
        return False
    if column.metric and column.mentions(words.REASON):
        return False
    if column.could_be_labels:
        return True
    # Prose under `model_output` is what was graded. Under `judge_output` it is a reply.
    is_an_answer = column.mentions(words.ANSWER) and "judge" not in column.words
    return column.role is ColumnRole.JUDGE and not is_an_answer


def without_whole_replies(columns: Sequence[Column]) -> list[Column]:
    """A judge's whole replies are used only where there is no column of bare labels."""
    bare = without(possible_labels(columns), mentioning(columns, words.REASON))
    return bare or list(columns)


def guess_verdicts(
    candidates: Sequence[Column],
    *,
    people: Sequence[Column],
    scale: Scale | None,
    is_export: bool,
    ask: Ask,
) -> list[Column] | OpenQuestion:
    """The columns of verdicts on one criterion. `scale` is that of people's labels."""
    peers = people or candidates  # of two like columns, one may be the judge's
    likely = [column for column in candidates if _is_likely(column, peers, scale)]
    likely = without_whole_replies(likely)
    if sure := _sure_verdicts(likely, people):
        return sure
    if people and len(likely) == 1 and _will_do(likely[0], people, is_export=is_export):
        return likely

    # Verdicts in other words than people's are still no reason to pay for new ones.
    likely += possible_labels(mentioning(without(candidates, likely), words.JUDGE))
    if not likely:
        return []
    likely.sort(key=lambda column: column.is_named_like_labels, reverse=True)
    return choose_columns(ask, _WHICH_JUDGES, likely)


def _will_do(verdicts: Column, people: Sequence[Column], *, is_export: bool) -> bool:
    """Whether the only likely column can be taken, though its name is no proof."""
    if not is_export:
        return verdicts.name == "verdict"
    # Under a name such as `toxicity`, its yes may be people's no.
    return not verdicts.mentions(words.TROUBLE) or bool(mentioning(people, {"thumb"}))


def _sure_verdicts(likely: Sequence[Column], people: Sequence[Column]) -> list[Column]:
    sure = [column for column in likely if _is_surely_a_judge(column, people)]
    # Beside a column such as `score`, only the word "judge" settles it.
    rivals = mentioning(with_role(likely, ColumnRole.UNKNOWN), words.LABEL)
    rivals = without(rivals, mentioning(rivals, words.OVERALL))
    if rivals and not mentioning(sure, {"judge"}):
        return []
    return sure


def _is_likely(column: Column, peers: Sequence[Column], scale: Scale | None) -> bool:
    """Whether it is named or filled like labels, and could be read on the scale."""
    if not column.is_named_like_labels:
        if column.kind is ColumnKind.NUMBERS and column.has_decimals:
            return True
        if not column.shares_values_with(peers):
            return False
    elif scale is None and column.kind is ColumnKind.CATEGORIES:
        return column.mentions(words.JUDGE | words.LABEL)
    if scale is None:
        return column.could_be_labels
    return column.kind is ColumnKind.NUMBERS or _fits(column, scale)


def _fits(column: Column, scale: Scale) -> bool:
    """Whether most of its cells are verdicts on this scale, bare or inside a reply."""
    reader = Reader(Criterion(name="quality", description="", scale=scale))
    return column.share(lambda cell: reader.read(cell).label) >= HALF


def _is_surely_a_judge(column: Column, people: Sequence[Column]) -> bool:
    if column.role is not ColumnRole.JUDGE or column.metric:
        return False
    if column.subject:
        return _names_a_model(column, people)
    # An `agent_rating` may be a support agent's, and a `model_score` a confidence.
    # They count only beside a `human_rating` or a `human_score`.
    label_words = words.LABEL.intersection(column.words)
    return column.mentions(words.JUDGE) or bool(mentioning(people, label_words))


def _names_a_model(column: Column, people: Sequence[Column]) -> bool:
    """Whether its subject is a model's name, and not another criterion's."""
    if column.mentions(words.MERIT | words.FAULT):
        return False  # `judge_correct` may say that the judge was right
    if "judge" in column.words and len(people) == 1 and people[0].subject:
        return False
    is_like_labels = not people or column.shares_values_with(people)
    is_prose = not column.could_be_labels
    return column.mentions(words.CLEARLY_JUDGE) and (is_like_labels or is_prose)


def gives_scores(verdicts: Column, scale: Scale) -> bool:
    """Whether it holds numbers that are no labels of this scale, and so needs a cut."""
    if verdicts.kind is not ColumnKind.NUMBERS:
        return False
    if verdicts.has_decimals and (not scale.ordered or verdicts.is_within(0, 1)):
        return True
    if scale.ordered:
        low = int(scale.labels[0])
        high = int(scale.labels[-1])
        return not verdicts.is_within(low, high) and not _fits(verdicts, scale)
    return verdicts.share(scale.read) < _NEARLY_ALL


def reason_for(
    verdicts: Column, columns: Sequence[Column], *, is_alone: bool
) -> Column | None:
    """The column with its reasons: `gpt_reason_1` for `gpt_verdict_1`.

    The only judge can also have one with a general name, such as `explanation`.
    """
    reasons = []
    for column in mentioning(without(columns, [verdicts]), words.REASON):
        if column.could_be_text and column.role is not ColumnRole.HUMAN:
            reasons.append(column)
    fitting = [column for column in reasons if _stem(column) == _stem(verdicts)]
    if is_alone:
        fitting += [column for column in reasons if _is_general(column, verdicts)]
    return next(iter(fitting), None)


def _is_general(reasons: Column, verdicts: Column) -> bool:
    if reasons.names_a_rater:
        return verdicts.names_a_rater and reasons.subject <= verdicts.subject
    return not reasons.subject and "reason" not in reasons.words  # or the customer's


def _stem(column: Column) -> frozenset[str]:
    """The words that a column of verdicts has in common with its reasons."""
    return frozenset(column.words) - words.REASON - words.LABEL - {"judge"}
