"""Settles which columns make an item's fingerprint, today and in format 1."""

from collections.abc import Sequence

from msgspec.structs import replace

from judgecal.core.fields import CONVERSATION, GRADED_FIELDS
from judgecal.core.layout import Layout
from judgecal.core.memory import Format1Naming
from judgecal.core.text import field_name
from judgecal.dataset import format1
from judgecal.dataset.drafts import Draft
from judgecal.dataset.past import Past
from judgecal.dataset.text_columns import choose_text_columns
from judgecal.files.located import Map
from judgecal.files.rows import Table
from judgecal.judges.prompts.variables import fields_in

_NEVER_TEXT = ("id", "case", "split", "expected")


def with_text_columns(
    layout: Layout,
    *,
    table: Table,
    drafts: Sequence[Draft],
    past: Past,
    naming: Format1Naming | None,
) -> Layout:
    """The layout, completed with the columns that hold an item's text."""
    candidates = set(table.columns)
    candidates.update(name for name in layout.shared_fields if name in GRADED_FIELDS)
    candidates -= layout.hidden | layout.verdicts
    # Leave out the columns with another job, and the file's names for the usual fields.
    spoken_for = layout.with_sources(*_NEVER_TEXT, *GRADED_FIELDS)
    candidates -= spoken_for.difference(GRADED_FIELDS)

    # A column that the spec names as text is chosen, and one chosen before stays so.
    fixed = {name for name in layout.columns if name.endswith("_text")}
    fixed.add("other_text")
    if CONVERSATION in layout.columns:
        fixed.add(CONVERSATION)
    if naming and past.unexplained:
        fixed.update(naming.shown)
    else:
        fixed.update(past.memory.columns)

    texts = choose_text_columns(
        candidates,
        rows=[draft.fields for draft in drafts],
        fixed=fixed,
        has_cases="case" in table.columns,
    )
    return replace(
        layout,
        texts=texts.names,
        find_copies=texts.find_copies,
        used=layout.used.union(texts.names),
    )


def find_format1_naming(
    document: Map,
    *,
    table: Table,
    layout: Layout,
    label_fields: frozenset[str],
    drafts: Sequence[Draft],
    past: Past,
) -> Format1Naming | None:
    """How format 1 made the fingerprints that this project has stored, if it did."""
    if not past.unexplained:
        return past.format1_naming

    segments = set(map(field_name, document.get("segments", ())))
    columns = {*table.columns, *layout.shared_fields}
    columns -= label_fields | layout.verdicts
    columns -= segments.difference(GRADED_FIELDS)

    not_from_prompts = {
        *label_fields,
        *layout.shared_fields,
        "expected",
        *GRADED_FIELDS,
    }
    prompts = []
    for judge in document.get("judges", {}).values():
        if "prompt" in judge:
            fields = set(fields_in(judge.get("system"), judge["prompt"]))
            prompts.append(fields - not_from_prompts)

    renamed = [new for new, old in layout.columns.items() if new != old]
    return format1.best_naming(
        format1.likely_namings(columns, renamed=renamed, prompts=prompts),
        rows=[{**draft.cells, **draft.fields} for draft in drafts],
        stored=past.unexplained,
        is_certain=past.is_format1,
    )
