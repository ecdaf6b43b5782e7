"""The reports' tables, as rows of plain text. The first row of each is its header."""

from collections import Counter
from collections.abc import Sequence

from judgecal.analysis.results import About, Entry, Humans, Moment, Result
from judgecal.core.text import dollars, listing
from judgecal.report import figures, sentences
from judgecal.report.figures import figure, name_of

TextTable = list[list[str]]
NO_VERDICT = "no verdict"


def counts(about: About, result: Result) -> tuple[list[str], dict[str, list[int]]]:
    """The confusion matrix: people's labels, and a row of counts for each thing that the judge said."""
    cells = Counter(
        {
            (cell.judge, cell.human): cell.count
            for cell in result.answered_only.confusion
        }
    )
    for sign, confusion in (
        (1, result.confusion),
        (-1, result.answered_only.confusion),
    ):
        for cell in confusion:
            cells[NO_VERDICT, cell.human] += sign * cell.count
    used = {label for pair in +cells for label in pair}
    labels = [
        label for label in about.labels if label in used or len(about.labels) <= 11
    ]
    said = [*labels, NO_VERDICT] if NO_VERDICT in used else labels
    return labels, {judge: [cells[judge, human] for human in labels] for judge in said}


def confusion(about: About, result: Result) -> TextTable:
    labels, matrix = counts(about, result)
    rows = [
        [said if said == NO_VERDICT else f"judge {said}", *(f"{n:,}" for n in row)]
        for said, row in matrix.items()
    ]
    return [[result.judge, *(f"people {label}" for label in labels)], *rows]


def side_by_side(
    about: About, results: Sequence[Result], *, with_matrix: bool
) -> TextTable:
    """A column for each judge. `with_matrix` adds the four cells of a two-label matrix as rows."""
    rows: TextTable = [
        ["people say" * with_matrix, *(result.judge for result in results)]
    ]

    def add(title: str, cells: Sequence[str | None]) -> None:
        if any(cell not in (None, "not measured") for cell in cells):
            rows.append([title, *(cell or "" for cell in cells)])

    matrices = [counts(about, result)[1] for result in results]
    for at, human in enumerate(about.labels if with_matrix else ()):
        for said in about.labels:
            add(
                f"{human}, judged {said}",
                [f"{matrix[said][at]:,}" for matrix in matrices],
            )
    if any(NO_VERDICT in matrix for matrix in matrices):
        add(NO_VERDICT, [f"{sum(matrix.get(NO_VERDICT, ())):,}" for matrix in matrices])
    for name in results[0].metrics:
        add(name_of(name), [figure(name, result.metrics[name]) for result in results])
    main = results[0].main_kappa
    add(
        f"{name_of(main)} on dev",
        [
            figure(main, result.dev.metrics[main]) if result.dev else None
            for result in results
        ],
    )
    add("leans", [sentences.lean(result) for result in results])
    add(
        "cost of 1,000",
        [
            dollars(cost) if (cost := result.usage.cost_per_1000) else None
            for result in results
        ],
    )
    add("gate", ["READY" if result.ready else "NOT READY" for result in results])
    return rows


def answered_only(results: Sequence[Result]) -> TextTable:
    rows = [["items answered", *(f"{r.answered_only.n:,} of {r.n:,}" for r in results)]]
    for name in results[0].answered_only.metrics:
        rows.append(
            [
                name_of(name),
                *(
                    figure(name, result.answered_only.metrics[name])
                    for result in results
                ),
            ]
        )
    return [["", *(result.judge for result in results)], *rows]


def gate(result: Result) -> TextTable:
    rows = [
        [
            "met" if check.met else "MISSED",
            figures.subject(check),
            figures.bar(check),
            figures.measured(check),
        ]
        for check in result.gate
    ]
    return [
        ["", "Bar", "Needs", "Measured"],
        *rows,
        *(["MISSED", "minimum", need, ""] for need in result.unmet),
    ]


def segments(result: Result) -> TextTable:
    names = [
        name
        for name in result.segments[0].metrics
        if any(s.metrics[name].value is not None for s in result.segments)
    ]
    rows = [
        [
            f"{s.field}: {s.value}",
            f"{s.n:,}",
            *(figure(name, s.metrics[name]) for name in names),
            "really worse" * s.worse,
        ]
        for s in result.segments
    ]
    return [["Segment", "Items", *map(name_of, names), ""], *rows]


def probes(about: About, result: Result) -> TextTable:
    rows = [
        [
            name_of(name),
            "DETECTED" if probe.detected else "not detected",
            sentences.probe_effect(name, probe),
            sentences.probe_decision(probe),
            sentences.probe_finding(name, probe, about),
            ", ".join(probe.examples),
        ]
        for name, probe in result.probes.items()
    ]
    return [
        [
            "Probe",
            "Result",
            "Effect",
            "Would change the decision",
            "What was seen",
            "Examples",
        ],
        *rows,
    ]


def tradeoff(result: Result) -> TextTable:
    rows = [
        [
            f"{row.votes} of {row.of}"
            + (" (the rule in use)" if row.votes == row.of else ""),
            figure("coverage", row.coverage),
            figure("agreement", row.agreement),
        ]
        for row in result.tradeoff
    ]
    return [
        ["Agreeing votes needed", "Decided by the judge", "Agreement on those"],
        *rows,
    ]


def pairs(humans: Humans) -> TextTable:
    names = list(humans.pairs[0].metrics)
    rows = [
        [
            listing(pair.people),
            f"{pair.n:,}",
            *(figure(name, pair.metrics[name]) for name in names),
        ]
        for pair in humans.pairs
    ]
    return [["People", "Items", *map(name_of, names)], *rows]


def disputed(humans: Humans, most: int) -> TextTable:
    rows = [
        [
            dispute.id,
            ", ".join(f"{person}: {label}" for person, label in dispute.labels.items()),
            (dispute.consensus or "left out") + (" (tied)" if dispute.tied else ""),
        ]
        for dispute in humans.disputed[:most]
    ]
    return [["Item", "Labels", "Counted as"], *rows]


def trials(entry: Entry) -> str:
    return ", ".join(label or "none" for label in entry.trials)


def usage(results: Sequence[Result]) -> TextTable:
    def price(amount: float | None) -> str:
        return "unknown" if amount is None else dollars(amount)

    rows = [
        [
            result.judge,
            listing(used.models),
            listing(
                dict.fromkeys(
                    str(at)[:10] for at in (used.first_reply, used.last_reply)
                ),
                "to",
            ),
            f"{used.calls:,}",
            f"{used.input_tokens:,} in, {used.output_tokens:,} out",
            price(used.cost),
            price(used.cost_per_1000),
        ]
        for result in results
        if (used := result.usage).calls
    ]
    return [
        ["Judge", "Answered by", "When", "Calls", "Tokens", "Cost", "1,000 verdicts"],
        *rows,
    ]


def kappa_in(moments: Sequence[Moment]) -> str:
    return "weighted kappa" if moments[-1].weighted else "kappa"


def history(moments: Sequence[Moment]) -> TextTable:
    rows = [
        [
            moment.at[:10],
            moment.judge,
            f"{moment.n:,}",
            figure("agreement", moment.agreement),
            figure("kappa", moment.kappa),
            ("READY" if moment.ready else "NOT READY")
            + (", DRIFT" if moment.drift else ""),
            listing(
                [*moment.changes, *(["new baseline"] if moment.baseline and at else [])]
            ),
        ]
        for at, moment in enumerate(moments)
    ]
    return [
        [
            "When",
            "Judge",
            "Items",
            "Agreement",
            kappa_in(moments).capitalize(),
            "Gate",
            "What changed",
        ],
        *rows,
    ]
