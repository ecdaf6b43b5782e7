"""`judgecal init --from`: drafts a spec from a file of labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from judgecal.core.errors import Mistake, Problems
from judgecal.core.paths import display_path
from judgecal.core.text import count, encodable
from judgecal.files.formats import check_has_rows, read_table
from judgecal.files.opening import path_from
from judgecal.store.project import Project
from judgecal.workflows.init.guess import guess_columns
from judgecal.workflows.init.guess_summary import summarise_guess
from judgecal.workflows.init.new_files import SCHEMA_FILE, create_file, schema_content
from judgecal.workflows.init.next_steps import next_steps
from judgecal.workflows.init.questions import Ask
from judgecal.workflows.init.spec_text import write_spec


def draft_spec(
    folder: Path, *, file: Path, sheet: str | None, passing: Sequence[str], ask: Ask
) -> Iterator[str]:
    """Write a spec for `file` under `folder`, and yield the lines to print.

    Each line is yielded once it is known, so that some come before the questions.
    """
    problems = Problems()
    table = read_table(file, problems, sheet=sheet)
    problems.stop_if_any()
    check_has_rows(table, problems)

    spec_path = folder / "specs" / f"{file.stem}.yaml"
    if spec_path.exists():
        raise _already_there(spec_path)

    rows = count(len(table.rows), "row")
    if table.sheet:
        yield f"Read {rows} from the sheet {table.sheet} of {display_path(file)}."
        for warning in problems.warnings:
            yield f"Note: {warning}"
    else:
        yield f"Read {rows} from {display_path(file)}."

    guess = guess_columns(table, ask, passing)
    draft = write_spec(
        guess,
        title=file.stem,
        file=path_from(spec_path.parent, file),
        sheet=table.sheet,
    )
    create_file(folder / SCHEMA_FILE, schema_content())
    if not create_file(spec_path, encodable(draft.text).encode()):
        raise _already_there(spec_path)

    yield from summarise_guess(guess)
    yield ""
    yield (
        f"Wrote {display_path(spec_path)}. If a choice above is wrong, change it there."
    )
    yield from next_steps(guess, Project(spec_path), draft.open_lines)


def _already_there(spec_path: Path) -> Mistake:
    return Mistake(
        f"{display_path(spec_path)} is already there, and init never overwrites. Rename"
        " or delete it, or name another folder: judgecal init FOLDER --from FILE"
    )
