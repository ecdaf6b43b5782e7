"""Any file of rows, read the same way: named columns, text cells, and a place for each row."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from judgecal import limits
from judgecal.errors import Mistake, Place, Problems
from judgecal.project import shown
from judgecal.spec.files import check_file, read_text
from judgecal.spec.workbooks import sheets
from judgecal.spec.yamlfile import Located, Seq, read_yaml
from judgecal.text import count, encodable, excerpt, field_name, from_cell, listing, suggest

USUAL_COLUMNS = frozenset({"id", "case", "question", "answer", "human", "judge"})
_LOOK_AHEAD = 30  # rows in which the header must stand
_SEPARATORS = ",;\t|"

Numbered = tuple[int, Sequence[str]]


class Row(NamedTuple):
    place: Place
    cells: dict[str, str]  # by `field_name`


class Table(NamedTuple):
    place: Place  # of the header
    columns: dict[str, str]  # `field_name` -> as written
    rows: list[Row]
    separator: str = ","
    sheet: str | None = None


def _text(value: Any) -> str:
    """A cell as a spreadsheet would show it."""
    if isinstance(value, str):
        return encodable(value).replace("\r\n", "\n")
    if isinstance(value, Located) and value.typed:
        return value.typed
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return "\n".join(map(_text, value))
    if isinstance(value, bool | list | dict):
        return encodable(json.dumps(value, ensure_ascii=False))
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def flatten(
    record: dict[str, Any], place: Place, columns: dict[str, str], prefix: str = ""
) -> dict[str, str]:
    """A record's cells, adding their names to `columns`. `human: {tone: pass}` also gives `human.tone`."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        written = prefix + encodable(key)
        name = field_name(written)
        if name in cells:
            raise Mistake(f"{place}: '{written}' is there twice, spelt in two ways. Remove or rename one.")
        columns.setdefault(name, written)
        cells[name] = _text(value)
        if isinstance(value, dict) and not prefix:
            cells = flatten(value, place, columns, f"{written}.") | cells
    return cells


def _limited(rows: Iterable[Row]) -> list[Row]:
    kept = list(islice(rows, limits.ROWS + 1))
    if len(kept) > limits.ROWS:
        raise Mistake(f"{kept[-1].place}: this is past the limit of {limits.ROWS:,} rows. Split the file.")
    return kept


def from_records(records: Iterable[tuple[Place, Any]], place: Place, problems: Problems) -> Table:
    columns: dict[str, str] = {}

    def rows() -> Iterator[Row]:
        for at, record in records:
            if not isinstance(record, dict):
                problem = (
                    f"'{excerpt(_text(record))}' is not an item. An item has named fields, such as id and"
                    " answer."
                )
                problems.add(at, problem, "no named fields")
            elif any((cells := flatten(record, at, columns)).values()):
                yield Row(at, cells)

    return Table(place, columns, _limited(rows()))


def from_yaml(entries: Seq, problems: Problems) -> Table:
    return from_records(
        ((entries.at(at), entry) for at, entry in enumerate(entries)), entries.place, problems
    )


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


_JSON = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_unique_keys)


def _parse_json(text: str, place: Place) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        at = Place(place.file, max(place.line, 1) + error.lineno - 1)
        hint = (
            "For one item a line, name the file .jsonl."
            if error.msg == "Extra data"
            else "Check its quotes and commas."
        )
        raise Mistake(f"{at}: this is not valid JSON at character {error.colno}. {hint}") from None
    except KeyError as error:
        raise Mistake(f"{place}: the key {error} is there twice in one item. Remove one.") from None
    except RecursionError:
        raise Mistake(f"{place}: this JSON is nested too deeply to be a list of items. Flatten it.") from None


def _the_list(document: Any, file: str) -> Any:
    """The list of items, which an export may wrap as `{"data": [...]}`."""
    inside = list(document.values()) if isinstance(document, dict) else [document]
    lists = [value for value in inside if isinstance(value, list) and any(isinstance(v, dict) for v in value)]
    if len(lists) != 1:
        raise Mistake(
            f"{file}: this file should hold one list of items, each with fields such as id and answer."
        )
    return lists[0]


def _header(rows: Sequence[Numbered], wanted: Collection[str]) -> tuple[tuple[int, int], int]:
    """How much like a header the likeliest row is, and its index. Titles and notes may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    usual = Counter(filled).most_common(1)[0][0] if rows else 0
    scores = [
        (
            sum(field_name(cell[:200]) in wanted for cell in set(cells)) * (2 * width >= usual),
            min(width, usual),
        )
        for (_, cells), width in zip(rows, filled, strict=True)
    ]
    if not any(named for named, _ in scores):  # a header may leave the name of an index column blank
        scores = [(0, usual if width >= max(2, usual - 1) else min(width, usual)) for width in filled]
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if scores else 0


def _from_grid(grid: Iterator[Numbered], file: str, wanted: Collection[str], problems: Problems) -> Table:
    start = list(islice(grid, _LOOK_AHEAD))
    if not start:
        raise Mistake(
            f"{file}: this file is empty. It needs a row of column names, then a row for each item."
        )
    at = _header(start, wanted)[1]
    place, header = Place(file, start[at][0], True), [cell.strip() for cell in start[at][1]]
    named = max(index for index, cell in enumerate(header) if cell) + 1
    written = [cell or f"column {index + 1}" for index, cell in enumerate(header[:named])]
    names = [field_name(cell) for cell in written]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise Mistake(
            f"{place}: more than one column is called '{written[names.index(repeated[0])]}'. Rename one."
        )

    def rows() -> Iterator[Row]:
        for number, cells in chain(start[at + 1 :], grid):
            if named <= len(cells) and not any(cell.strip() for cell in cells[len(header) :]):
                yield Row(Place(file, number, True), dict(zip(names, cells, strict=False)))
                continue
            fix = (
                "Put quotes around text that holds the separator"
                if len(cells) > named
                else "Add the missing ones"
            )
            problems.add(
                Place(file, number, True),
                f"this row has {count(len(cells), 'cell')}, but the header on row {place.line} has {named}. "
                f"{fix}, or delete the row if it is not an item.",
                "the wrong number of cells",
            )

    return Table(place, dict(zip(names, written, strict=True)), _limited(rows()))


def _filled(grid: Iterable[Sequence[str]]) -> Iterator[Numbered]:
    return ((number, cells) for number, cells in enumerate(grid, 1) if any(map(str.strip, cells)))


def _from_csv(path: Path, wanted: Collection[str], problems: Problems) -> Table:
    text, file = read_text(path, table=True), shown(path)
    csv.field_size_limit(limits.TABLE_BYTES)

    def likeness(separator: str) -> tuple[int, int]:
        sample = csv.reader(io.StringIO(text[:1_000_000]), delimiter=separator, skipinitialspace=True)
        return _header(list(islice(_filled(sample), _LOOK_AHEAD)), wanted)[0]

    separator = max(_SEPARATORS, key=likeness)

    guarded = "'" in text  # an export marks text that looks like a formula with an apostrophe

    def grid() -> Iterator[Sequence[str]]:
        number = 0
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for number, cells in enumerate(reader, 1):  # noqa: B007 (read after an error)
                yield [from_cell(cell) for cell in cells] if guarded else cells
        except csv.Error:
            raise Mistake(
                f"{Place(file, number + 1, True)}: a cell starts with a quote that does not close at the"
                ' cell\'s end. Write a quote inside a cell as two (""), or open the file in a spreadsheet'
                " and save it again."
            ) from None

    return _from_grid(_filled(grid()), file, wanted, problems)._replace(separator=separator)


def _from_workbook(path: Path, sheet: str | None, wanted: Collection[str], problems: Problems) -> Table:
    book, file = sheets(path), shown(path)

    def grid(name: str) -> Iterator[Numbered]:
        return _filled([_text(cell) for cell in row] for row in book[name]())

    if sheet is not None:
        fitting = [name for name in book if name.casefold().strip() == sheet.casefold().strip()]
        if not fitting:
            raise Mistake(f"{file}: there is no sheet called '{sheet}'. {suggest(sheet, book)}")
    elif len(fitting := list(book)) > 1:
        scores = {name: _header(list(islice(grid(name), _LOOK_AHEAD)), wanted)[0] for name in book}
        ranks = {name: (named, min(width, 2)) for name, (named, width) in scores.items()}
        fitting = [name for name in book if ranks[name] == max(ranks.values())]
    if len(fitting) != 1:
        raise Mistake(
            f"{file}: the items could be on any of the sheets {listing(fitting)}. Name one: in a spec, "
            f"items: {{file: {path.name}, sheet: NAME}}; in a command, --sheet NAME."
        )
    return _from_grid(grid(fitting[0]), file, wanted, problems)._replace(sheet=fitting[0])


def read_table(
    path: Path,
    problems: Problems,
    wanted: Collection[str] = USUAL_COLUMNS,
    sheet: str | None = None,
    named_at: Place | None = None,
) -> Table:
    """Read a file of rows. `wanted` names columns to look for, which tells the header from a title."""
    check_file(path, limits.TABLE_BYTES, named_at)
    file, ending = shown(path), path.suffix.casefold()
    if ending in (".csv", ".tsv", ".txt"):
        return _from_csv(path, wanted, problems)
    if ending in (".xlsx", ".xlsm"):
        return _from_workbook(path, sheet, wanted, problems)
    if ending in (".yaml", ".yml"):
        return from_yaml(_the_list(read_yaml(path, problems), file), problems)
    if ending == ".json":
        records = enumerate(_the_list(_parse_json(read_text(path), Place(file)), file), 1)
        return from_records(
            ((Place(file, at, True), record) for at, record in records), Place(file), problems
        )
    if ending in (".jsonl", ".ndjson"):

        def lines() -> Iterator[tuple[Place, Any]]:
            for number, line in enumerate(read_text(path).split("\n"), 1):
                if line.strip():
                    try:
                        yield Place(file, number), _parse_json(line, Place(file, number))
                    except Mistake as mistake:
                        problems.add(Place(file, number), str(mistake).split(": ", 1)[1], "broken JSON")

        return from_records(lines(), Place(file), problems)
    raise Mistake(
        f"{file}: judgecal cannot read '{ending}' files. Save it as CSV, TSV, XLSX, JSON, JSON Lines or YAML."
    )
