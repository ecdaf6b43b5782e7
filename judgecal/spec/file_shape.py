"""Gathers what a spec says about the shape of its files."""

from collections.abc import Iterable, Sequence

from judgecal.core.labels import Criterion, fold
from judgecal.core.layout import FileShape
from judgecal.dataset.derived_columns import list_in, may_be_a_path
from judgecal.dataset.file_entries import entries_in
from judgecal.dataset.renaming import parts_of
from judgecal.dataset.sources import is_inline
from judgecal.files.located import Map


def parse_shape(document: Map, criteria: Sequence[Criterion]) -> FileShape:
    entries = []
    if not is_inline(document["items"]):
        entries = entries_in(document)
    people = tuple(document.get("humans", ()))
    verdicts = _under_judges(document, ["verdicts", "swapped"])
    reasons = _under_judges(document, ["reasons"])

    names = [*document.get("segments", ()), *document.get("show", ())]
    names += _under_judges(document, ["show"])
    for name in (*people, *verdicts, *reasons):
        stem, _, _criterion = name.rpartition(".")
        names.append(name)
        if list_in(stem):
            names.append(stem)
        names += [f"{name}.{criterion.name}" for criterion in criteria]
    keys = []
    for options in (*entries, document):
        for parts in map(parts_of, options.get("columns", {}).values()):
            names += parts
            if len(parts) > 1:
                keys.append(parts)

    return FileShape(
        format=_first_under("format", entries),
        rows=_first_under("rows", entries),
        paths=tuple(dict.fromkeys(filter(may_be_a_path, names))),
        keys=tuple(keys),
        people=people,
        verdicts=verdicts,
        reasons=reasons,
        ignore=frozenset(map(fold, document.get("ignore", ()))),
    )


def _under_judges(document: Map, keys: Iterable[str]) -> tuple[str, ...]:
    names = []
    for key in keys:
        for judge in document.get("judges", {}).values():
            names.extend(judge.get(key, ()))
    return tuple(dict.fromkeys(names))


def _first_under(key: str, entries: Sequence[Map]) -> str | None:
    return next((entry[key] for entry in entries if key in entry), None)
