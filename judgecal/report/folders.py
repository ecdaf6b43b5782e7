"""The folders in which a spec's latest reports may lie."""

import json
from contextlib import suppress
from pathlib import Path

from judgecal import outputs
from judgecal.errors import Mistake
from judgecal.outputs import Output
from judgecal.paths import real
from judgecal.project import Project


def _note(project: Project) -> Output:
    return Output(project.out_note, lambda path: outputs.head(path).startswith(b'{"last --out of": '))


def _last_out(project: Project) -> dict[str, str]:
    """By command. A note that came along with a copy of the project is about the original's reports."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if _note(project).is_ours():
            note = json.loads(project.out_note.read_bytes())
            if note["last --out of"] == str(real(project.spec)):
                return {command: str(folder) for command, folder in dict(note["folders"]).items()}
    return {}


def remember_out(project: Project, command: str) -> None:
    """Note where --out put the reports. A project that is read-only does without."""
    if project.out is None:
        return
    folders = _last_out(project) | {command: str(real(project.out))}
    note = {"last --out of": str(real(project.spec)), "folders": folders}
    with suppress(OSError, Mistake):
        project.make_local()
        outputs.write({_note(project): json.dumps(note).encode()})


def in_each_folder(project: Project) -> list[Project]:
    """The project with this --out, with none, and with each command's last. Older ones are archives."""
    folders = [project.out, None, *map(Path, _last_out(project).values())]
    return [project._replace(out=folder) for folder in dict.fromkeys(folders)]
