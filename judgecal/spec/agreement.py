"""Makes labels of a column that says whether a person agreed with the judge."""

from collections.abc import Sequence
from functools import cache

from judgecal.core.errors import Problems
from judgecal.core.labels import PASS_FAIL, Criterion, fold, means_not_applicable
from judgecal.core.layout import FileShape
from judgecal.core.text import excerpt, field_name, listing
from judgecal.dataset.drafts import BLANK, column_for
from judgecal.dataset.long_rows import AGREES, DISAGREES
from judgecal.dataset.panels import HUMAN, for_criterion
from judgecal.files.located import Map
from judgecal.files.rows import Row, Table
from judgecal.judges.replies.reader import Reader

AGREES_WITH = "agrees_with"

_YES = {"agree", "agreed", "agrees", "i agree", "✓", "👍"}
_YES |= {"right", "ok", "accept", "accepted"}
_NO = {"disagree", "disagreed", "disagrees", "i disagree", "✗", "👎"}
_NO |= {"wrong", "reject", "rejected"}
_WRITE_IT_OUT = "Write their label in a column called 'human'."


def read_agreement(text: str) -> bool | None:
    """Whether a cell says yes, or None if it says neither yes nor no."""
    word = fold(text)
    if word in _YES or PASS_FAIL.read(word) == "pass":
        return True
    if word in _NO or PASS_FAIL.read(word) == "fail":
        return False
    return None


def agreement_columns(
    document: Map, table: Table, criteria: Sequence[Criterion]
) -> dict[Criterion, str]:
    """Each criterion's column of agreement. Only `columns` can make one that."""
    named = set(map(field_name, document.get("columns", ())))
    columns = {}
    for criterion in criteria:
        for key in (AGREES, DISAGREES):
            column = column_for(key, criterion, alone=len(criteria) == 1, table=table)
            if column in named:
                columns[criterion] = str(column)
    return columns


def add_agreed_labels(
    document: Map,
    table: Table,
    *,
    criteria: Sequence[Criterion],
    shape: FileShape,
    problems: Problems,
) -> None:
    """Fill in `human` from the judge's verdict and a person's yes or no to it."""
    alone = len(criteria) == 1
    judges = list(shape.verdicts)
    if any(name.startswith(AGREES_WITH) for name in table.columns):
        judges = [AGREES_WITH]
    for criterion, column in agreement_columns(document, table, criteria).items():
        verdicts = None
        if len(judges) == 1:
            verdicts = column_for(judges[0], criterion, alone=alone, table=table)
        if verdicts is None:
            problems.add(document.place_of("columns"), _which_verdicts(judges))
            problems.stop_if_any()
            return
        labels = column_for(HUMAN, criterion, alone=alone, table=table)
        if labels is None:
            heading = HUMAN
            if not alone:
                heading = for_criterion(HUMAN, criterion.name)
            labels = field_name(heading)
            table.columns[labels] = heading
        labeller = _Labeller(criterion, shape, problems)
        for row in table.rows:
            labeller.fill_in(row, agrees=column, verdicts=verdicts, labels=labels)


def _which_verdicts(judges: Sequence[str]) -> str:
    problem = "it is not clear whose verdicts people agreed with."
    if len(judges) > 1:
        problem += f" They could be under {listing(judges, 'or')}."
    return f"{problem} Under 'columns', add '{AGREES_WITH}:' and that column."


class _Labeller:
    """Works out one criterion's labels."""

    def __init__(
        self, criterion: Criterion, shape: FileShape, problems: Problems
    ) -> None:
        self._scale = criterion.scale
        self._read = cache(Reader(criterion).read)
        self._no_answers = {*BLANK, *shape.ignore}
        self._problems = problems

    def fill_in(self, row: Row, *, agrees: str, verdicts: str, labels: str) -> None:
        answer = row.cells.get(agrees, "")
        if row.cells.get(labels, "").strip():
            return  # the person wrote the label out
        if fold(answer) in self._no_answers or means_not_applicable(answer):
            row.cells[labels] = answer
            return
        is_yes = read_agreement(answer)
        verdict = self._read(row.cells.get(verdicts, "")).label
        yes_means_right = not agrees.startswith(DISAGREES)
        if is_yes is None:
            problem = f"'{excerpt(answer)}' says neither yes nor no."
            self._report(row, f"{problem} Correct it, or list it under 'ignore'.")
        elif verdict is None:
            problem = "a person answered, but there is no verdict to agree with."
            self._report(row, f"{problem} {_WRITE_IT_OUT} Or else empty the cell.")
        elif is_yes == yes_means_right:
            row.cells[labels] = verdict
        elif len(self._scale.labels) == 2 and verdict in self._scale.labels:
            (row.cells[labels],) = set(self._scale.labels) - {verdict}
        else:
            problem = "a person disagreed, which does not say what the label is."
            self._report(row, f"{problem} {_WRITE_IT_OUT}")

    def _report(self, row: Row, problem: str) -> None:
        self._problems.add(row.place, problem, kind="no label to work out")
