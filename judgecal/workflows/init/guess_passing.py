"""Which label is the pass. A wrong guess would move the bar on fails to the passes, so in doubt it asks."""

from collections import Counter
from collections.abc import Sequence

from judgecal.core.errors import Mistake
from judgecal.core.labels import PASS_FAIL, ScaleKind, fold
from judgecal.core.text import excerpt, suggest
from judgecal.spec.criteria import NEITHER
from judgecal.workflows.init.column import MERIT, TROUBLE, Column
from judgecal.workflows.init.guess_scale import Labels, values_in
from judgecal.workflows.init.questions import Ask, OpenQuestion

_YES_AND_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("1", "0"))
_GOOD = frozenset(
    {"pass", "good", "ok", "acceptable", "accept", "accepted", "approved", "safe"}
)
_RARE = 0.2  # as a share of the second commonest label


def _yes_and_no(raters: Sequence[Column]) -> tuple[str, str] | None:
    """Their words for yes and no, which unlike "pass" and "fail" do not say what is a good thing."""
    values = set(values_in(raters))
    if not values or not values.isdisjoint(
        PASS_FAIL.spellings.keys() - {*sum(_YES_AND_NO, ())}
    ):
        return None
    return max(_YES_AND_NO, key=lambda pair: len(values.intersection(pair)))


def yes_words(raters: Sequence[Column]) -> list[str]:
    return [
        text for value, text in values_in(raters).items() if value in dict(_YES_AND_NO)
    ]


def _named_for_yes(raters: Sequence[Column], judges: Sequence[Column]) -> bool | None:
    """Whether the columns' names say that yes is good, as `correct` does, or bad, as `toxic` does."""
    subjects = {rater.subject for rater in raters if rater.subject} or {
        judge.subject for judge in judges
    }
    if len(subjects) != 1 or len(subject := subjects.pop()) != 1:
        return None
    return True if subject <= MERIT else False if subject <= TROUBLE else None


def _is_a_plain_verdict(raters: Sequence[Column], judges: Sequence[Column]) -> bool:
    """Names that say only who rated, with yes as the usual answer. A rare yes is more likely a flag."""
    columns = (*raters, *judges[-1:])
    if any(
        column.subject or ("fail" in column.words and "pass" not in column.words)
        for column in columns
    ):
        return False
    said = Counter[str | None]()
    for rater in raters:
        for text, times in rater.texts.items():
            said[PASS_FAIL.read(text)] += times
    return said["pass"] >= said["fail"]


def _question(
    raters: Sequence[Column], choices: Sequence[str], none: str = ""
) -> OpenQuestion:
    text = f"Under '{raters[0].written}', which marks a good answer?"
    return OpenQuestion(text, choices, several=len(choices) > 2, none=none)


def _are_mostly_two(raters: Sequence[Column]) -> bool:
    """Whether any third label is a rare one, such as "unclear" among ticks and crosses."""
    said = Counter[str]()
    for rater in raters:
        for text, times in rater.texts.items():
            said[fold(text)] += times * (fold(text) in rater.values)
    counts = sorted(said.values(), reverse=True)
    return sum(counts[2:]) <= _RARE * counts[1]


def _for_yes_and_no(
    pair: tuple[str, str], raters: Sequence[Column], judges: Sequence[Column], ask: Ask
) -> Labels:
    question = _question(raters, pair)
    yes_passes = _named_for_yes(raters, judges)
    if yes_passes is None and (chosen := ask(question)) is not None:
        yes_passes = chosen == [0]
    if yes_passes is None and not _is_a_plain_verdict(raters, judges):
        return Labels(list(pair), question)
    return Labels(list(pair), [pair[1]]) if yes_passes is False else Labels("pass/fail")


def _as_told(found: Labels, raters: Sequence[Column], passing: Sequence[str]) -> Labels:
    scale = found.scale
    if [*map(fold, passing)] == [NEITHER] and scale.kind is not ScaleKind.PASS_FAIL:
        return found._replace(passing=[NEITHER])
    labels = []
    for text in passing:
        if (label := scale.read(text)) is None:
            raise Mistake(
                f"--pass: '{excerpt(text)}' is not a label here."
                f" {suggest(text, scale.labels)}"
            )
        labels.append(label)
    if scale.kind is not ScaleKind.PASS_FAIL:
        return found._replace(passing=labels)
    if labels == ["pass"]:
        return found
    if (pair := _yes_and_no(raters)) is None or labels != ["fail"]:
        raise Mistake(
            "--pass: these labels already say which is the pass. Leave out --pass."
        )
    return Labels(list(pair), [pair[1]])


def with_passing(
    found: Labels,
    raters: Sequence[Column],
    judges: Sequence[Column],
    ask: Ask,
    passing: Sequence[str],
) -> Labels:
    """`passing` is what the command line says, if anything."""
    if passing:
        return _as_told(found, raters, passing)
    scale = found.scale
    if scale.kind is ScaleKind.PASS_FAIL:
        pair = _yes_and_no(raters)
        return _for_yes_and_no(pair, raters, judges, ask) if pair else found
    values = values_in(raters)
    used = [label for label in scale.labels if fold(label) in values]
    good = [label for label in scale.labels if fold(label) in _GOOD]
    is_two_way = len(used) <= 2 or (
        scale.kind is ScaleKind.CATEGORIES and _are_mostly_two(raters)
    )
    if len(good) == 1 and (is_two_way or "pass" in values):
        return found._replace(passing=good)
    if scale.pairwise or (not is_two_way and len(scale.labels) > 2):
        return found
    choices = used if len(used) == 2 else scale.labels
    question = _question(raters, choices, none="neither is better than the other")
    chosen = ask(question)
    if chosen is None:
        return found._replace(passing=question)
    return found._replace(passing=[choices[at] for at in chosen] or [NEITHER])
