"""Turns rows into drafts of items, with their labels kept apart from their fields."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from msgspec import Struct

from judgecal.core.decimals import read_decimal, rounded, why_not_rounded
from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item
from judgecal.core.labels import Criterion, fold, off_scale
from judgecal.core.layout import Layout
from judgecal.core.memory import Seen
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.dataset.row_ids import note_id
from judgecal.dataset.texts import Fields
from judgecal.files.cells import cell_problem, is_cell_error
from judgecal.files.rows import Row, Table

BLANK = ("", "null", "~")
SIDES = {"dev": False, "holdout": True}

_MISSPELLING_SIMILARITY = 0.75


class Draft(Struct, gc=False):
    """A row on its way to being an item."""

    place: Place
    cells: Fields  # with the labels
    fields: Fields  # without them
    labels: dict[str, dict[str, str]]  # criterion -> person -> label
    id: str = ""  # as written
    case: str = ""  # folded
    holdout: bool | None = None  # None unless a `split` column gives the side
    ignored: frozenset[str] = frozenset()  # criteria with a word that is no label
    exact: dict[str, dict[str, float]] | None = None  # the decimals among `labels`

    # `Identities` fills in the rest.
    fingerprint: str = ""
    earlier: tuple[str, ...] = ()  # its fingerprints from when other columns made them
    checksums: str = ""
    stem: str = ""  # what it is named after if it has no id
    name: str = ""  # the item's id
    copy_key: int | None = None  # the same for copies; None if it cannot have any
    needs_case: bool = False  # its text, like "Yes", is another answer in each case
    remembered: Seen | None = None  # what the history has on it
    remembered_id: str = ""  # the id that it had then


def make_drafts(
    table: Table, criteria: Sequence[Criterion], layout: Layout, problems: Problems
) -> list[Draft]:
    drafter = _RowDrafter(criteria, layout, problems)
    return [drafter.draft(row) for row in table.rows]


class _CaseSide(NamedTuple):
    """The side that a case is on, and the first row that said so."""

    holdout: bool
    place: Place


class _RowDrafter:
    """Reads the rows of one table, and checks each against those before it."""

    def __init__(
        self, criteria: Sequence[Criterion], layout: Layout, problems: Problems
    ) -> None:
        self._criteria = criteria
        self._layout = layout
        self._problems = problems
        self._has_ids = keeps_its_meaning("id", layout.columns)
        self._id_places: dict[str, Place] = {}
        self._case_sides: dict[str, _CaseSide] = {}

    def draft(self, row: Row) -> Draft:
        cells = row.cells
        hidden = self._layout.hidden
        fields = {name: text for name, text in cells.items() if name not in hidden}
        draft = Draft(place=row.place, cells=cells, fields=fields, labels={})
        if case := cells.get("case", "").strip():
            draft.case = fold(case)
            for name, text in self._shared_fields(case, row).items():
                fields[name] = fields.get(name) or text
        for criterion in self._criteria:
            draft.labels[criterion.name] = self._read_labels(row, criterion, draft)
        if self._has_ids:
            draft.id = cells.get("id", "").strip()
        if draft.id:
            note_id(draft.id, row.place_of("id"), self._id_places, self._problems)
        if self._layout.has_split:
            draft.holdout = self._read_side(row, draft)
        return draft

    def _shared_fields(self, case: str, row: Row) -> Fields:
        """The fields that the spec's `cases` give to each item of this case."""
        cases = self._layout.cases
        if cases is None:
            return {}
        if fold(case) not in cases:
            self._problems.add(
                row.place_of("case"),
                f"there is no case called '{excerpt(case)}'. {suggest(case, cases)}",
                kind="an unknown case",
            )
            return {}
        return cases[fold(case)]

    def _read_labels(
        self, row: Row, criterion: Criterion, draft: Draft
    ) -> dict[str, str]:
        """Each person's label or N/A. The draft notes any word that is ignored."""
        ignore = self._layout.ignore
        labels = {}
        for person, column in self._layout.people.get(criterion.name, {}).items():
            text = row.cells.get(column, "")
            if ignore and text.strip() and fold(text) in ignore:
                draft.ignored |= {criterion.name}
            elif label := criterion.scale.outcome(text):
                labels[person] = label
            elif (number := read_decimal(text, criterion.scale)) is not None:
                labels[person] = criterion.scale.spellings[rounded(number)]
                draft.exact = draft.exact or {}
                draft.exact.setdefault(criterion.name, {})[person] = number
            elif is_cell_error(text):
                header = self._layout.written.get(column, column)
                _add_cell_error(
                    self._problems, row.place_of(column), header=header, text=text
                )
            elif fold(text) not in BLANK:
                header = self._layout.written.get(column, person)
                self._problems.add(
                    row.place_of(column),
                    f"under '{header}', {_why_no_label(text, criterion)}",
                    kind="an unknown label",
                )
        return labels

    def _read_side(self, row: Row, draft: Draft) -> bool | None:
        """Whether `split` says holdout. A row without labels may leave it blank."""
        text = row.cells.get("split", "")
        holdout = SIDES.get(fold(text))
        if holdout is None:
            if text.strip() or any(draft.labels.values()):
                self._problems.add(
                    row.place_of("split"),
                    f"'split' must be dev or holdout, not '{excerpt(text)}'."
                    " If it means something else, give it another name:"
                    " columns: {part: split}",
                    kind="an unknown split",
                )
            return None
        if not draft.case:
            return holdout
        first = self._case_sides.get(draft.case)
        if first is None:
            self._case_sides[draft.case] = _CaseSide(holdout, row.place)
        elif first.holdout != holdout:
            self._problems.add(
                row.place,
                f"the case '{excerpt(draft.case)}' is on the other side of the split in"
                f" {first.place}. Keep each case on one side.",
                kind="a case on both sides",
            )
        return holdout


def _why_no_label(text: str, criterion: Criterion) -> str:
    if problem := why_not_rounded(text, criterion.scale):
        return problem
    return (
        f"{off_scale(text, criterion.name, criterion.scale)} Leave it blank if nobody"
        " has decided, write N/A if the criterion does not apply, or list the word"
        " under 'ignore' in the spec."
    )


def draft_saved_row(cells: Fields, place: Place, layout: Layout) -> Draft:
    """The draft of a row that `review` brings in from another file, without labels."""
    fields = {name: text for name, text in cells.items() if name not in layout.hidden}
    for name, column in layout.columns.items():
        if column in fields:
            fields.setdefault(name, fields[column])
    draft = Draft(place=place, cells=cells, fields=fields, labels={})
    draft.case = fold(fields.get("case", ""))
    if keeps_its_meaning("id", layout.columns):
        draft.id = fields.get("id", "").strip()
    if layout.has_split:
        draft.holdout = SIDES.get(fold(fields.get("split", "")))
    return draft


def keeps_its_meaning(name: str, columns: Mapping[str, str]) -> bool:
    """Whether the spec's `columns` leave a column such as `id` its usual meaning.

    After `columns: {case: id}`, the file's `id` column is no longer the id.
    """
    return name in columns or name not in columns.values()


def column_for(
    name: str, criterion: Criterion, alone: bool, table: Table
) -> str | None:
    """The column `name.criterion`, or else plain `name` if the criterion is `alone`."""
    column = field_name(f"{name}.{criterion.name}")
    if column in table.columns:
        return column
    if alone and field_name(name) in table.columns:
        return field_name(name)
    return None


def check_cells(
    items: Sequence[Item], names: Iterable[str], layout: Layout, problems: Problems
) -> None:
    """Report a spreadsheet's errors, such as #N/A, in these fields of labelled items.

    They must not pass for an id or a text.
    """
    for name in names:
        header = layout.written.get(name, name)
        for item in items:
            text = item.fields.get(name, "")
            if not text.startswith("#"):  # quicker than the full test
                continue
            if is_cell_error(text) and any(item.labels.values()):
                _add_cell_error(problems, item.place, header=header, text=text)


def _add_cell_error(
    problems: Problems, place: Place, *, header: str, text: str
) -> None:
    problem = f"under '{header}', {cell_problem(text)}"
    problems.add(place, problem, kind="an error in a cell")


def check_label_keys(table: Table, layout: Layout, problems: Problems) -> None:
    """Report keys that look like a label's key, misspelt.

    An item that says `humna: fail` would otherwise pass for one that nobody labelled.
    """
    label_keys: set[str] = set()
    for columns_by_person in layout.people.values():
        label_keys.update(columns_by_person.values())
    other_keys = table.columns.keys() - layout.hidden

    for label_key in label_keys:
        for key in _misspellings(label_key, other_keys):
            rows = [row for row in table.rows if key in row.cells]
            if any(label_key in row.cells for row in rows):
                continue  # a row with both keys shows that they are different things
            for row in rows:
                problems.add(
                    row.place_of(key),
                    f"'{table.columns[key]}' is not read as a label. Did you mean"
                    f" '{label_key}'?",
                    kind="a misspelt label key",
                )


def _misspellings(word: str, keys: Iterable[str]) -> list[str]:
    about_as_long = [key for key in keys if abs(len(key) - len(word)) <= 1]
    similar = get_close_matches(word, about_as_long, cutoff=_MISSPELLING_SIMILARITY)
    return [key for key in similar if key.isalpha()]
