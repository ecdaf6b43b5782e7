"""What each column is for, as the spec and the file's own columns say."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from judgecal.core.errors import Problems
from judgecal.core.items import GRADED_FIELDS, Layout
from judgecal.core.labels import Criterion, fold
from judgecal.core.memory import Format1Naming
from judgecal.core.shares import parse_share
from judgecal.core.text import field_name
from judgecal.dataset import format1
from judgecal.dataset.drafts import column_for, keeps_its_meaning
from judgecal.dataset.identity import Draft
from judgecal.dataset.past import Past
from judgecal.dataset.sources import Source, no_such_column
from judgecal.dataset.texts import text_columns
from judgecal.files.formats import USUAL_COLUMNS
from judgecal.files.located import Map
from judgecal.files.rows import flatten
from judgecal.judges.column_judge import COLUMN_KEYS
from judgecal.judges.prompts.templates import fields_in

_ALWAYS_USED = (
    "id",
    "case",
    "expected",
    "author",
    "author_a",
    "author_b",
    *GRADED_FIELDS,
)


def _spelt_out(names: Sequence[str], criteria: Sequence[Criterion]) -> set[str]:
    """Each name as a field, plain and for each criterion."""
    return {
        field_name(name + end)
        for name in names
        for end in ("", *(f".{c.name}" for c in criteria))
    }


def _judges(document: Map) -> list[Any]:
    return list(document.get("judges", {}).values())


def _verdict_fields(document: Map, criteria: Sequence[Criterion]) -> set[str]:
    names = [
        name
        for entry in _judges(document)
        for key in COLUMN_KEYS
        for name in entry.get(key, ())
    ]
    return _spelt_out(names, criteria)


def wanted_columns(document: Map, criteria: Sequence[Criterion]) -> set[str]:
    """The names by which a header is told from a title."""
    labels = _spelt_out(document.get("humans", ["human"]), criteria)
    renamed = map(field_name, document.get("columns", {}).values())
    return {*USUAL_COLUMNS, *labels, *renamed, *_verdict_fields(document, criteria)}


def _people(
    document: Map, criteria: Sequence[Criterion], source: Source, problems: Problems
) -> dict[str, dict[str, str]]:
    humans = document.get("humans", ["human"])
    alone = len(criteria) == 1
    people: dict[str, dict[str, str]] = {criterion.name: {} for criterion in criteria}
    for index, person in enumerate(humans):
        columns = {
            c.name: column
            for c in criteria
            if (column := column_for(person, c, alone, source.table))
        }
        if person in humans[:index]:
            problems.add(
                document.at("humans"), f"'{person}' is listed twice. Remove one."
            )
        elif "humans" in document and not columns:
            missing = person if alone else f"{person}.{criteria[0].name}"
            problems.add(document.at("humans"), no_such_column(missing, source.table))
        for name, column in columns.items():
            people[name][person] = column
    return people


def _with_other_names(fields: Collection[str], source: Source) -> frozenset[str]:
    taken = {
        new for new, old in source.renames if new != old
    }  # these names now hold another column
    pairs = [{new, old} for new, old in source.renames if old not in taken]
    names = set(fields)
    for _ in range(
        2
    ):  # a column can be renamed for its own file, and again for all files
        names = names.union(*(pair for pair in pairs if pair & names))
    return frozenset(names)


def _label_fields(
    document: Map, criteria: Sequence[Criterion], source: Source
) -> frozenset[str]:
    return _with_other_names(
        _spelt_out([*document.get("humans", ()), "human"], criteria), source
    )


def _hidden(
    document: Map, criteria: Sequence[Criterion], source: Source, problems: Problems
) -> frozenset[str]:
    """The fields that are a person's label, or have one inside."""
    labels = _label_fields(document, criteria, source)
    holders = (
        _with_other_names(
            {whole for part, whole in source.nested if part in labels}, source
        )
        - labels
    )
    for name in sorted(holders.intersection(["expected", *GRADED_FIELDS])):
        problems.add(
            document.at("columns" if "columns" in document else "items"),
            f"'{name}' has a person's label inside it, which the judge must never see."
            f" Under 'columns', name just the part that it needs, as in: {name}:"
            " COLUMN.PART",
        )
    return labels | holders


def _holdout(document: Map, problems: Problems) -> float | None:
    if "holdout" not in document:
        return None
    share = parse_share(document["holdout"])
    if share is not None and 0 < share < 1:
        return share
    problem = "'holdout' is a share between 0 and 100%. Write it like: holdout: 40%"
    problems.add(document.at("holdout"), problem)
    return None


def _cases(
    document: Map, hidden: frozenset[str], problems: Problems
) -> dict[str, dict[str, str]] | None:
    if "cases" not in document:
        return None
    cases = {}
    for name, fields in document["cases"].items():
        place = document["cases"].at(name)
        cases[fold(name)] = flatten(fields, place, {})
        if labels := hidden.intersection(cases[fold(name)]):
            problems.add(
                place,
                f"a case cannot hold the label '{min(labels)}'. Put it on each item.",
            )
    return cases


def _named_fields(document: Map) -> Iterator[str]:
    """Those that prompts, segments and bars go by."""
    yield from document.get("segments", ())
    for entry in _judges(document):
        yield from entry.get("show", ())
        yield from fields_in(entry.get("system"), entry.get("prompt"))
    for probe in document.get("probes", ()):
        if isinstance(probe, Map):
            yield from fields_in(
                *(text for text in probe.values() if isinstance(text, str))
            )
    gate = document.get("gate", ())
    for block in [gate] if isinstance(gate, Map) else gate:
        yield from block.get("only", ())


def parse_layout(
    document: Map, criteria: Sequence[Criterion], source: Source, problems: Problems
) -> Layout:
    """All but the columns of text, which `with_texts` adds once the rows are read."""
    columns = dict(source.renames)
    hidden = _hidden(document, criteria, source, problems)
    holdout = _holdout(document, problems)
    verdicts = _verdict_fields(document, criteria)
    written = source.table.columns | {
        new: source.table.columns.get(old, old) for new, old in source.renames
    }
    return Layout(
        columns=columns,
        cases=_cases(document, hidden, problems),
        people=_people(document, criteria, source, problems),
        hidden=hidden,
        verdicts=_with_other_names(verdicts, source),
        holdout=holdout,
        has_split=holdout is None
        and "split" in source.table.columns
        and keeps_its_meaning("split", columns),
        used=frozenset(
            {*_ALWAYS_USED, *verdicts, *map(field_name, _named_fields(document))}
        ),
        written=written,
    )


def format1_naming(
    document: Map,
    criteria: Sequence[Criterion],
    source: Source,
    layout: Layout,
    drafts: Sequence[Draft],
    past: Past,
) -> Format1Naming | None:
    """How format 1 made the fingerprints that this project has stored, if it made any."""
    if not past.unexplained:
        return past.format1
    labels = _label_fields(document, criteria, source)
    shared = layout.shared_fields
    segments = {*map(field_name, document.get("segments", ()))} - {*GRADED_FIELDS}
    prompts = [
        {*fields_in(entry.get("system"), entry["prompt"])}
        - {*labels, *shared, "expected", *GRADED_FIELDS}
        for entry in _judges(document)
        if "prompt" in entry
    ]
    return format1.find_naming(
        [{**draft.cells, **draft.fields} for draft in drafts],
        past.unexplained,
        names={*source.table.columns, *shared} - labels - layout.verdicts - segments,
        renamed=[name for name, old in layout.columns.items() if name != old],
        prompts=prompts,
        is_certain=past.is_format1,
    )


def with_texts(
    layout: Layout,
    source: Source,
    drafts: Sequence[Draft],
    past: Past,
    naming: Format1Naming | None,
) -> Layout:
    other_names = layout.with_sources(
        "id", "case", "split", "expected", *GRADED_FIELDS
    ) - {*GRADED_FIELDS}
    names = {
        *source.table.columns,
        *(name for name in layout.shared_fields if name in GRADED_FIELDS),
    }
    remembered = naming.shown if naming and past.unexplained else past.memory.columns
    texts = text_columns(
        names - other_names - layout.hidden - layout.verdicts,
        [draft.fields for draft in drafts],
        named=[
            name for name in ("other_text", *layout.columns) if name.endswith("_text")
        ],
        remembered=remembered,
        has_cases="case" in source.table.columns,
    )
    return replace(
        layout,
        texts=texts.names,
        find_copies=texts.find_copies,
        used=layout.used.union(texts.names),
    )
