"""Which columns hold people's labels, and which a judge's verdicts. In doubt, it asks."""

from collections.abc import Callable, Sequence
from itertools import permutations

from judgecal.core.labels import PASS_FAIL, Scale, fold
from judgecal.workflows.init import column as words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose, settled

_MOST_SCORES = 11

Reads = Callable[
    [Scale], Callable[[str], object]
]  # gives a test of whether a cell holds a verdict


def _could_be_labels(column: Column) -> bool:
    return (
        bool(column.kind)
        and not column.is_bookkeeping
        and not column.words & words.REASON
    )


def _sounds_like_labels(column: Column) -> bool:
    return bool(column.role or column.words & (words.LABEL | words.MERIT | words.FAULT))


def _shares_values(column: Column, others: Sequence[Column]) -> bool:
    return any(
        column.share(other.values.__contains__) >= 0.5
        for other in others
        if other is not column
    )


def _looks_like_labels(column: Column, columns: Sequence[Column]) -> bool:
    """Whether its values alone, whatever its name, could be somebody's labels."""
    if column.kind == "categories":
        return _shares_values(column, columns)
    return (
        bool(column.kind)
        and len(column.values) <= _MOST_SCORES
        and not column.is_unique
    )


def _may_name_people(column: Column, judges: Sequence[Column]) -> bool:
    """A column called just `reviewer` more often says who labelled than what they said."""
    if (
        not column.words <= words.PEOPLE | {"qa", "expert", "sme"}
        or column.kind == "pass/fail"
    ):
        return False
    return column.kind == "numbers" or not _shares_values(column, judges)


def _repeats_the_majority(overall: Column, people: Sequence[Column]) -> bool:
    for cell, *labels in zip(
        overall.cells, *(person.cells for person in people), strict=True
    ):
        given = [fold(label) for label in labels if label]
        if cell and 2 * given.count(fold(cell)) < max(1, len(given)):
            return False
    return True


def _named_people(named: Sequence[Column], judges: Sequence[Column]) -> list[Column]:
    """The people among the columns that are named for people, or none if that is not clear."""
    plain = [column for column in named if not column.subject]
    if len(named) < 2:  # a column such as `human_handoff` is about people, not by them
        about = words.LABEL | words.MERIT | words.FAULT
        subjects = {frozenset[str](), *(judge.subject for judge in judges)}
        return [
            column
            for column in named
            if column.words & about or column.subject in subjects
        ]
    if any(
        column.subject and column.subject == judge.subject
        for column in named
        for judge in judges
    ):
        return (
            plain if len(plain) == 1 else []
        )  # several criteria, perhaps with one overall decision
    numbered = [
        c for c in named if any(word.isdigit() or len(word) == 1 for word in c.words)
    ]
    people = numbered or [
        column for column in named if column.subject and column.words & words.PEOPLE
    ]
    if len(people) < 2 or (numbered and len({column.subject for column in people}) > 1):
        return []
    alike = all(_shares_values(column, people) for column in people)
    rest = [column for column in named if column not in people]
    return (
        people
        if alike and all(_repeats_the_majority(column, people) for column in rest)
        else []
    )


def guess_people(columns: Sequence[Column], ask: Ask) -> list[Column] | OpenQuestion:
    usable = [column for column in columns if _could_be_labels(column)]
    judges = [column for column in usable if column.role == "judge"]
    named = [c for c in usable if c.role == "human" and not _may_name_people(c, judges)]
    others = [
        column
        for column in usable
        if column not in (*named, *judges)
        and (_sounds_like_labels(column) or _looks_like_labels(column, usable))
    ]
    blank = [
        c for c in columns if not c.texts and c.role == "human" and not c.is_bookkeeping
    ]
    if found := _named_people(named, judges):
        return found
    if not named and len(blank) == 1:
        return blank
    likely = [
        column for column in others if _sounds_like_labels(column) and not column.role
    ]
    if not named and len(likely) == 1 and likely[0].in_order == ["label"]:
        return likely
    if not named and not others:
        return []
    choices = [
        *named,
        *sorted(others, key=lambda column: not _sounds_like_labels(column)),
    ]
    return choose(
        ask,
        "Which column holds people's labels?",
        choices,
        True,
        "nobody has labelled yet",
    )


def _marks_agreement(column: Column, judge: Column, person: Column) -> bool:
    """Whether a column only says, row by row, if a judge and a person gave the same label."""

    def label(text: str) -> str:
        return PASS_FAIL.read(text) or fold(text)

    rows = {
        row
        for row in zip(column.cells, judge.cells, person.cells, strict=True)
        if all(row)
    }
    marks = {(label(mark), label(said) == label(given)) for mark, said, given in rows}
    return marks in (
        {("pass", True), ("fail", False)},
        {("pass", False), ("fail", True)},
    )


def _is_surely_a_judge(column: Column, people: Sequence[Column]) -> bool:
    if column.role != "judge":
        return False
    theirs = frozenset[str]().union(*(person.subject for person in people))
    if column.subject and column.subject <= theirs:
        return True
    if column.subject & (
        words.MERIT | words.FAULT
    ):  # `judge_correct` may say that the judge was right
        return False
    if column.words & {"judge"}:
        return not (theirs and column.subject and len(people) == 1) and (
            not column.subject
            or not column.kind
            or not people
            or _shares_values(column, people)
        )
    if column.words & words.JUDGE - {"ai", "llm"}:
        return not people or _shares_values(column, people) or not column.subject
    # An `agent_rating` may be a support agent's, and a `model_score` a confidence.
    paired = any(column.words & person.words & words.LABEL for person in people)
    return not column.subject and bool(
        column.words & (words.JUDGE | {"auto", "automated", "grader"}) or paired
    )


def _fits(column: Column, scale: Scale | None, reads: Reads) -> bool:
    if scale is None:
        return column.kind not in (None, "categories") or bool(
            column.kind and column.words & (words.JUDGE | words.LABEL)
        )
    return column.share(reads(scale) if column.role == "judge" else scale.read) >= 0.5


def guess_judges(
    columns: Sequence[Column],
    named: Sequence[Column] | OpenQuestion,
    scale: Scale | None,
    reads: Reads,
    ask: Ask,
) -> list[Column] | OpenQuestion:
    """The columns of verdicts. None at all means that a model has to be asked."""
    people = settled(named)
    free = [
        c
        for c in columns
        if c not in people and c.texts and c.role != "human" and not c.is_bookkeeping
    ]
    free = [
        c
        for c in free
        if not c.words & words.SWAPPED
        and (c.kind or "judge" in c.words or not c.words & words.ANSWER)
    ]
    people = [person for person in people if person.texts]
    fitting = [
        column
        for column in free
        if _fits(column, scale, reads)
        and (_sounds_like_labels(column) or _shares_values(column, people))
    ]
    fitting = [
        c for c in fitting if c.kind and not c.words & words.REASON
    ] or fitting  # labels before prose
    for column, judge in permutations(
        fitting if len(people) == 1 and len(fitting) < 20 else (), 2
    ):
        spelt_apart = _shares_values(judge, people) and not _shares_values(
            column, people
        )
        if (
            column in fitting
            and spelt_apart
            and _marks_agreement(column, judge, people[0])
        ):
            fitting.remove(column)
    sure = [column for column in fitting if _is_surely_a_judge(column, people)]
    other_criteria = {
        c.subject
        for c in columns
        if c.role == "human" and c not in people and c.subject
    }
    sure = [column for column in sure if column.subject not in other_criteria]
    rivals = [
        c
        for c in fitting
        if not c.role and c.words & words.LABEL and not c.words & words.OVERALL
    ]
    if sure and (not rivals or any("judge" in column.words for column in sure)):
        return sure
    if len(fitting) == 1 and fitting[0].in_order == ["verdict"] and people:
        return fitting
    # JudgeColumns in other words than people's labels are still verdicts, and no reason to pay for new ones.
    doubtful = [
        c
        for c in free
        if c.kind and c.words & words.JUDGE and not c.words & words.ANSWER
    ]
    if isinstance(
        named, OpenQuestion
    ):  # of two columns of labels, one may be the judge's
        doubtful += [
            c for c in free if c.written in named.choices and _shares_values(c, columns)
        ]
    fitting = list(dict.fromkeys([*fitting, *doubtful]))
    if not fitting:
        return []
    choices = sorted(fitting, key=lambda column: not _sounds_like_labels(column))
    return choose(
        ask,
        "Which column holds the judge's verdicts?",
        choices,
        True,
        "there are none; ask Claude",
    )


def as_judges(verdicts: Sequence[Column]) -> list[list[Column]]:
    """Each judge's columns: those that differ only in a trial's number go together. The candidate is last."""
    judges: dict[tuple[str, ...], list[Column]] = {}
    for column in verdicts:
        pairs = zip(["", *column.in_order], column.in_order, strict=False)
        rest = tuple(
            word
            for before, word in pairs
            if not (word.isdigit() and before in words.TRIAL)
        )
        judges.setdefault(rest, []).append(column)
    return sorted(
        judges.values(),
        key=lambda trials: ("judge" in trials[0].words, not trials[0].subject),
    )


def reasons_for(
    trials: Sequence[Column], columns: Sequence[Column], alone: bool
) -> list[Column]:
    """A judge's column of reasons, or one for each trial."""

    def marks(column: Column) -> frozenset[str]:
        return column.words - words.REASON - words.LABEL - {"judge"}

    prose = [
        c
        for c in columns
        if c.words & words.REASON
        and c.is_text
        and c.role != "human"
        and c not in trials
    ]
    own = [
        next((c for c in prose if marks(c) == marks(trial)), None) for trial in trials
    ]
    if all(own):
        return [column for column in own if column]
    return [
        c
        for c in prose
        if alone and not c.subject and (c.role or "reason" not in c.words)
    ][:1]
