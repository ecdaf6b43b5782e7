"""Works out what each column is for, from the spec and the file's own columns."""

from collections.abc import Iterable, Set

from judgecal.core.errors import Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import fold
from judgecal.core.layout import FileShape, Layout
from judgecal.core.shares import parse_share
from judgecal.core.text import field_name
from judgecal.dataset.drafts import keeps_its_meaning
from judgecal.dataset.long_rows import AGREES, DISAGREES
from judgecal.dataset.renaming import columns_named_in
from judgecal.dataset.sources import Source
from judgecal.files.formats import USUAL_COLUMNS
from judgecal.files.located import Map
from judgecal.files.records import flatten
from judgecal.judges.prompts.variables import fields_in
from judgecal.spec.inner_labels import with_labels_inside
from judgecal.spec.rating_columns import RatingColumns

_AUTHOR_FIELDS = ("author", "author_a", "author_b")
_ALWAYS_USED = (
    "id",
    "case",
    "expected",
    "conversation",
    *_AUTHOR_FIELDS,
    *GRADED_FIELDS,
)


def wanted_columns(document: Map, ratings: RatingColumns) -> set[str]:
    """The names by which a file's header is told from a title."""
    return {
        *USUAL_COLUMNS,
        *columns_named_in(document),
        *ratings.named_labels(),
        *ratings.named_verdicts(),
    }


def parse_layout(
    document: Map,
    source: Source,
    *,
    shape: FileShape,
    ratings: RatingColumns,
    problems: Problems,
) -> Layout:
    """The layout without its columns of text, which depend on what the rows hold."""
    table = source.table
    columns = {rename.new: rename.old for rename in source.renames}
    people = ratings.by_person(source, problems)
    hidden = ratings.hidden(source, problems)
    leaking = with_labels_inside(source, shape.paths, hidden=hidden)
    for name in sorted(leaking.intersection(_ALWAYS_USED)):
        problems.add(
            document.place_of("columns"),
            f"'{name}' has a person's label inside it, which the judge must never see."
            " Make its path end at just the part that the judge needs.",
        )
    hidden |= leaking
    holdout = _parse_holdout(document, problems)
    cases = _parse_cases(document, hidden, problems)
    verdicts = ratings.named_verdicts()
    has_split_column = "split" in table.columns and keeps_its_meaning("split", columns)

    headers = dict(table.columns)
    for new, old in source.renames:
        headers[new] = table.columns.get(old, old)

    return Layout(
        columns=columns,
        shape=shape,
        cases=cases,
        people=people,
        hidden=hidden,
        verdicts=source.with_other_names(verdicts),
        holdout=holdout,
        has_split=has_split_column and holdout is None,
        used=frozenset({*_ALWAYS_USED, *verdicts, *_fields_named_in(document)}),
        written=headers,
        show=tuple(map(field_name, document.get("show", ()))),
        ignore=shape.ignore,
        labels_saw_verdicts=source.labels_saw_verdicts or _has_agreement(columns),
    )


def _has_agreement(columns: Iterable[str]) -> bool:
    return any(name.partition("_")[0] in (AGREES, DISAGREES) for name in columns)


def _parse_holdout(document: Map, problems: Problems) -> float | None:
    """The share of the items that is held out, if the spec gives one."""
    if "holdout" not in document:
        return None
    share = parse_share(document["holdout"])
    if share is not None and 0 < share < 1:
        return share
    problem = "'holdout' is a share between 0 and 100%. Write it like: holdout: 40%"
    problems.add(document.place_of("holdout"), problem)
    return None


def _parse_cases(
    document: Map, hidden: Set[str], problems: Problems
) -> dict[str, dict[str, str]] | None:
    """The fields that each case gives to its items, by the case's folded name."""
    if "cases" not in document:
        return None
    cases = {}
    for name, entry in document["cases"].items():
        place = document["cases"].place_of(name)
        fields = flatten(entry, place, columns={})
        if labels := fields.keys() & hidden:
            label = min(labels)
            problem = f"a case cannot hold the label '{label}'. Put it on each item."
            problems.add(place, problem)
        cases[fold(name)] = fields
    return cases


def _fields_named_in(document: Map) -> set[str]:
    """The fields that the spec's segments, prompts, probes and gate go by."""
    names = [*document.get("segments", ()), *document.get("show", ())]
    for judge in document.get("judges", {}).values():
        names += judge.get("show", ())
        names += fields_in(judge.get("system"), judge.get("prompt"))
    for probe in document.get("probes", ()):
        if isinstance(probe, Map):
            templates = [text for text in probe.values() if isinstance(text, str)]
            names += fields_in(*templates)
    gate_blocks = document.get("gate", ())
    if isinstance(gate_blocks, Map):
        gate_blocks = [gate_blocks]
    for block in gate_blocks:
        names += block.get("only", ())
    return set(map(field_name, names))
