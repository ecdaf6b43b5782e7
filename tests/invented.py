"""Labels and verdicts built in memory, for tests with thousands of calibrations."""

from judgecal.analysis.calibration import calibrate_criterion
from judgecal.analysis.history import History
from judgecal.core.errors import Place
from judgecal.core.grades import PLAIN, Grades, Identity
from judgecal.core.items import Item
from judgecal.core.labels import PAIRWISE, PASS_FAIL, Criterion
from judgecal.core.layout import Layout
from judgecal.core.spec import Spec
from judgecal.judges.column_judge import ColumnJudge, Columns
from judgecal.spec.criteria import parse_scale

HERE = Place("invented", 1)
CRITERIA = {
    "pass/fail": Criterion("correct", "", PASS_FAIL, passing=frozenset({"pass"})),
    "range": Criterion(
        "correct", "", parse_scale("1-5", HERE), passing=frozenset("45")
    ),
    "categories": Criterion(
        "correct", "", parse_scale(["x", "y", "z"], HERE), passing=frozenset("x")
    ),
    "pairwise": Criterion("correct", "", PAIRWISE),
}
JUDGE = ColumnJudge(
    "judge", {"correct": Columns(("judge",))}, made_by="claude-opus-5-5"
)


def item(number, human, case=None, **fields):
    name = f"i{number}"
    return Item(
        name,
        name if case is None else str(case),
        fields,
        {"correct": {"human": human}},
        name,
        HERE,
    )


def grades_of(criterion, items, verdicts, **probed):
    found = {PLAIN: verdicts, **probed}
    return Grades(
        judge=JUDGE.facts(criterion),
        identity=Identity(),
        criterion=criterion,
        items=items,
        verdicts=found,
        asked={name: [i.id for i in items] for name in found},
    )


def calibrated(grades, bars, unsure=False):
    """The result for a judge that is not the candidate.

    That skips the search for more labels.
    """
    gates = {"correct": tuple(bars)}
    spec = Spec(
        title="",
        criteria=(grades.criterion,),
        items=grades.items,
        judges=(JUDGE,),
        candidate=ColumnJudge("another", {}),
        trials=1,
        gates=gates,
        layout=Layout(),
        unsure=unsure,
    )
    return calibrate_criterion(spec, [grades], History(()))[0].result
