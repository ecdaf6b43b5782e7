"""What each column of a spec's items is for."""

from collections.abc import Mapping

from msgspec import Struct


class FileShape(Struct, frozen=True):
    """What it takes to get one row an item from the spec's files, or their like."""

    format: str | None = None  # the tool whose export they are
    rows: str | None = None  # the path to the items in a JSON file
    paths: tuple[str, ...] = ()  # the names in the spec that may lead inside a column
    keys: tuple[tuple[str, ...], ...] = ()  # columns that together make an id
    # These are as the spec writes them, without a criterion.
    people: tuple[str, ...] = ()  # empty unless it lists them
    verdicts: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    ignore: frozenset[str] = frozenset()  # folded; a rater can be among these words


class Layout(Struct, frozen=True):
    """How to read a row as an item, in the spec's files and in files of new answers."""

    columns: Mapping[str, str] = {}  # judgecal's name -> the file's
    shape: FileShape = FileShape()
    cases: Mapping[str, Mapping[str, str]] | None = None
    people: Mapping[str, Mapping[str, str]] = {}  # criterion -> person -> field
    hidden: frozenset[str] = frozenset()  # fields that hold a person's label
    verdicts: frozenset[str] = frozenset()  # fields with a judge's verdict or reason
    holdout: float | None = None
    has_split: bool = False  # a `split` column chooses the sides
    texts: tuple[str, ...] = ()  # the fields that a label is about
    find_copies: bool = False  # rows with the same texts are one answer
    used: frozenset[str] = frozenset()  # every field that the spec has a use for
    written: Mapping[str, str] = {}  # field -> its column's name as the file has it
    show: tuple[str, ...] = ()  # other fields that a person needs in order to judge
    ignore: frozenset[str] = frozenset()  # folded words that are no label
    # People said whether they agree with the judge, so they had seen its verdict.
    labels_saw_verdicts: bool = False

    @property
    def shared_fields(self) -> list[str]:
        """The fields that `cases` give to their items."""
        names: list[str] = []
        for fields in (self.cases or {}).values():
            names.extend(fields)
        return list(dict.fromkeys(names))

    def with_sources(self, *names: str) -> set[str]:
        """These fields, and the columns of the file that they are other names for."""
        sources = [self.columns[name] for name in names if name in self.columns]
        return {*names, *sources}
