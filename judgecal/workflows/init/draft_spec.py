"""`judgecal init --from`: drafts a spec from files of answers and labels."""

from collections.abc import Callable, Sequence
from pathlib import Path

from judgecal.core.errors import Mistake, Place
from judgecal.core.paths import display_path
from judgecal.core.text import encodable
from judgecal.judges.pass_if import read_pass_if
from judgecal.store.project import Project
from judgecal.workflows.init.guess import guess_columns
from judgecal.workflows.init.guess_files import guess_files
from judgecal.workflows.init.guess_summary import summarise_guess
from judgecal.workflows.init.new_files import SCHEMA_FILE, create_file, schema_content
from judgecal.workflows.init.next_steps import next_steps
from judgecal.workflows.init.questions import Answers, Ask
from judgecal.workflows.init.spec_text import write_spec


def draft_spec(
    folder: Path,
    paths: Sequence[Path],
    answers: Answers,
    *,
    ask: Ask,
    ask_for_cut: Callable[[], str | None],
    say: Callable[[str], None],
) -> Path | None:
    """Write a spec under `folder`. Return its path if it only lacks people's labels."""
    title = paths[0].stem
    spec_path = folder / "specs" / f"{title}.yaml"
    if spec_path.exists():
        raise _already_there(spec_path)
    if answers.pass_if is not None:
        read_pass_if(answers.pass_if, Place("--pass-if"))

    files = guess_files(paths, answers, ask)
    for line in files.summary:
        say(line)
    guess = guess_columns(files, answers, ask)
    pass_if = answers.pass_if
    if pass_if is None and guess.has_scores:
        pass_if = ask_for_cut()
    draft = write_spec(guess, title=title, folder=spec_path.parent, pass_if=pass_if)
    create_file(folder / SCHEMA_FILE, schema_content())
    if not create_file(spec_path, encodable(draft.text).encode()):
        raise _already_there(spec_path)

    for line in summarise_guess(guess):
        say(line)
    say("")
    say(
        f"Wrote {display_path(spec_path)}. If a choice above is wrong, change it there."
    )
    for line in next_steps(guess, Project(spec_path), draft):
        say(line)
    if guess.is_labelled or draft.open_lines:
        return None
    return spec_path


def _already_there(spec_path: Path) -> Mistake:
    return Mistake(
        f"{display_path(spec_path)} is already there, and init never overwrites. Rename"
        " or delete it, or name another folder: judgecal init FOLDER --from FILE"
    )
