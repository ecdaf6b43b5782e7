"""`judgecal init`: the working example, or a spec drafted from a label file. It never overwrites."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from judgecal.core.errors import Mistake, Problems
from judgecal.core.labels import Criterion, Scale
from judgecal.core.paths import shown
from judgecal.core.text import count, encodable, listing
from judgecal.files.formats import check_has_rows, read_table
from judgecal.files.opening import path_from
from judgecal.judges.replies.reader import Reader
from judgecal.spec.load import Overrides, load_spec
from judgecal.spec.schema import FILL_IN
from judgecal.store.project import Project, bundled
from judgecal.workflows.init.column import SWAPPED, Column, quoted
from judgecal.workflows.init.guess import Guess, guess
from judgecal.workflows.init.guess_passing import yes_words
from judgecal.workflows.init.questions import Ask, OpenQuestion, settled
from judgecal.workflows.init.spec_text import MODEL, draft, usual_description

_SCHEMA = "schemas/spec.schema.json"
_EXAMPLE = "specs/billing.yaml"


def _create(path: Path, content: bytes) -> bool:
    """Write a file unless something is there already."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise Mistake(
            f"{shown(path.parent)} cannot be made, as a file is in its way. Name"
            " another folder."
        ) from None
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()  # half a file would be kept by the next try
        raise
    return True


def _command(name: str, spec: Path) -> str:
    return f"judgecal {name} {Project(spec).typed}"


def copy_example(folder: Path) -> Iterator[str]:
    for name in (_EXAMPLE, "cassettes/billing.yaml", _SCHEMA):
        path = folder / name
        created = _create(path, bundled(name).read_bytes())
        yield (
            f"Wrote {shown(path)}"
            if created
            else f"Kept {shown(path)}, which was already there."
        )
    yield (
        "\nNext, run the example. Its replies are recorded, so it needs no key and"
        " costs nothing:"
    )
    yield f"  {_command('run', folder / _EXAMPLE)}"
    yield "To start from your own labels instead:\n  judgecal init --from labels.xlsx"


def _reads(scale: Scale) -> Callable[[str], object]:
    reader = Reader(Criterion("quality", "", scale))
    return lambda text: reader.read(text).label


def _choices(found: Guess) -> Iterator[tuple[str, str]]:
    """What was chosen, for the user to check."""
    unclear = "not clear"
    if isinstance(found.people, OpenQuestion):
        yield "People's labels", unclear
    else:
        yield (
            "People's labels",
            quoted(found.people) if found.is_labelled else "none found",
        )
    if isinstance(found.judges, OpenQuestion):
        yield "Judge", unclear
    elif not found.judges:
        yield "Judge", f"no verdicts found, so {MODEL} will be asked"
    else:
        for number, (trials, reasons) in enumerate(found.judges, 1):
            text = quoted(trials) + (" as trials" if len(trials) > 1 else "")
            text += f", with reasons in {quoted(reasons)}" if reasons else ""
            yield (
                "Judge",
                text + (" (the candidate)" if 1 < number == len(found.judges) else ""),
            )
    if isinstance(found.labels, OpenQuestion):
        yield "Scale", unclear
    else:
        written, passing = found.labels
        text = written if isinstance(written, str) else listing(written, "or")
        if (
            written == "pass/fail"
        ):  # under a name such as "Escalate?", yes could mean either
            passing = yes_words(settled(found.people))
        if isinstance(passing, OpenQuestion):
            text += "; it is not clear which is the pass"
        elif passing:
            text += f"; {listing(passing)} counts as a pass"
        yield (
            "Scale",
            text
            + (
                " (widen it if other scores were allowed)"
                if found.labels.scale.ordered
                else ""
            ),
        )
    if "id" not in found.fields:
        yield "Id", "no column has one for each row, so rows are known by their text"
    for field, column in found.fields.items():
        if not field.startswith("file_"):
            yield (
                field.replace("_", " ").capitalize(),
                (quoted([column]) if isinstance(column, Column) else unclear),
            )
    if found.segments:
        yield "Segments", quoted(found.segments)
    if found.unused:
        yield "Not used", quoted(found.unused)


def _next_steps(found: Guess, spec: Path, text: str) -> Iterator[str]:
    if swapped := [
        column
        for column in found.unused
        if column.words & SWAPPED and column.role == "judge"
    ]:
        yield (
            f"Note: if {quoted(swapped[:1])} has verdicts from the other order, add it"
            " to its judge as 'swapped'."
        )
    open_lines = [
        f"  line {number}: {line.strip()}"
        for number, line in enumerate(text.split("\n"), 1)
        if line.endswith(f": {FILL_IN}")
    ]
    if open_lines:
        yield f"Open it and replace each {FILL_IN}, as the comment above it explains:"
        yield from open_lines
    else:
        try:
            warnings = load_spec(
                Project(spec), Overrides(labelling=not found.is_labelled)
            ).warnings
            yield from (f"Note: {warning}" for warning in warnings)
        except Mistake as mistake:
            yield "Before it can run, mend this:"
            yield from (f"  {message}" for message in mistake.problems)
    if found.judges == []:
        yield (
            "The description tells the judge what to look for. Make it say what your"
            " people look for."
        )
        yield from (
            [f'For now it is: "{usual}"'] if (usual := usual_description(found)) else []
        )
    if not found.is_labelled:
        yield (
            "\nA judge is checked against people's labels. To add some:\n"
            f"  {_command('review', spec)}"
        )
    if found.judges == []:
        yield (
            "\nTo see what a run will cost (it needs ANTHROPIC_API_KEY):\n"
            f"  {_command('check', spec)}"
        )
    yield f"\nTo get the verdict:\n  {_command('run', spec)}"


def draft_spec(
    folder: Path, file: Path, sheet: str | None, ask: Ask, passing: Sequence[str]
) -> Iterator[str]:
    spec = folder / "specs" / f"{file.stem}.yaml"
    taken = Mistake(
        f"{shown(spec)} is already there, and init never overwrites. Rename or delete"
        " it, or name another folder: judgecal init FOLDER --from FILE"
    )
    problems = Problems()
    table = read_table(file, problems, sheet=sheet)
    problems.stop_if_any()
    check_has_rows(table, problems)
    if spec.exists():
        raise taken
    where = f"the sheet {table.sheet} of " if table.sheet else ""
    yield f"Read {count(len(table.rows), 'row')} from {where}{shown(file)}."
    yield from (f"Note: {warning}" for warning in problems.warnings if table.sheet)
    found = guess(table, _reads, ask, passing)
    text = draft(found, file.stem, path_from(spec.parent, file), table.sheet)
    _create(folder / _SCHEMA, bundled(_SCHEMA).read_bytes())
    if not _create(spec, encodable(text).encode()):
        raise taken
    yield from (f"  {name + ':':17}{choice}" for name, choice in _choices(found))
    yield f"\nWrote {shown(spec)}. If a choice above is wrong, change it there."
    yield from _next_steps(found, spec, text)
