"""A judge whose verdicts were made elsewhere and stand in columns."""

from collections.abc import Sequence

from judgecal.core import verdicts
from judgecal.core.errors import Problems
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.judge import ColumnJudge, Columns
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Rating, Verdict
from judgecal.core.spec import Spec
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import column_for
from judgecal.dataset.sources import no_such_column
from judgecal.files.located import Map
from judgecal.judges.replies.reader import Reader


def from_columns(
    spec: Spec, judge: ColumnJudge, criterion: Criterion, items: Sequence[Item]
) -> Grades:
    reader, columns = Reader(criterion, spec.unsure), judge.columns[criterion.name]
    names = [*columns.verdicts, *columns.swapped, *columns.reasons]
    trials, known = len(columns.verdicts), dict[tuple[str, ...], Verdict]()

    def rating(cell: str, reason: str) -> Rating:
        found = reader.read(cell) if cell.strip() else Rating(None, "the cell is empty")
        return (
            Rating(found.label, reason.strip())
            if found.label and reason.strip()
            else found
        )

    def verdict(item: Item) -> Verdict:
        cells = tuple(item.fields.get(name, "") for name in names)
        if cells not in known:
            reasons = cells[len(cells) - len(columns.reasons) :] or ("",)
            orders = [
                [
                    rating(cell, reasons[at % len(reasons)])
                    for at, cell in enumerate(cells[:trials])
                ]
            ]
            orders += (
                [[rating(cell, "") for cell in cells[trials : 2 * trials]]]
                if columns.swapped
                else []
            )
            known[cells] = verdicts.of_trials(orders, criterion, spec.unsure)
        return known[cells]

    return Grades(
        judge,
        criterion,
        items,
        {PLAIN: list(map(verdict, items))},
        {PLAIN: [item.first_fingerprint[:10] for item in items]},
    )


COLUMN_KEYS = ("verdicts", "swapped", "reasons")


def _column_judge(
    name: str, entry: Map, dataset: Dataset, problems: Problems
) -> ColumnJudge:
    alone, table = len(dataset.criteria) == 1, dataset.table

    def fields(key: str, criterion: Criterion) -> tuple[str, ...]:
        found = []
        for written in entry.get(key, ()) if table else ():
            assert table
            column = column_for(written, criterion, alone or key == "reasons", table)
            if column is None:
                problems.add(
                    entry.at(key),
                    no_such_column(
                        written if alone else f"{written}.{criterion.name}", table
                    ),
                )
            elif column in dataset.layout.hidden:
                problems.add(
                    entry.at(key),
                    f"'{written}' holds people's labels. Name the judge's own column.",
                )
            found.append(column or "")
        return tuple(found)

    if "swapped" in entry and all(
        not criterion.scale.pairwise for criterion in dataset.criteria
    ):
        problems.add(
            entry.at("swapped"), "'swapped' is for 'scale: pairwise'. Remove this line."
        )
    for key, allowed in (
        ("swapped", {len(entry["verdicts"])}),
        ("reasons", {1, len(entry["verdicts"])}),
    ):
        if key in entry and len(entry[key]) not in allowed:
            problems.add(
                entry.at(key),
                f"'{key}' needs one column for each column under 'verdicts'.",
            )
    columns = {
        criterion.name: Columns(
            fields("verdicts", criterion),
            fields("swapped", criterion) if criterion.scale.pairwise else (),
            fields("reasons", criterion),
        )
        for criterion in dataset.criteria
    }
    return ColumnJudge(name, columns, entry.get("model", ""))
