"""What a spec reads from outside its project, and where it sends it.

A spec can come from anyone, so it is not trusted with the user's key or other files.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from judgecal.core.calls import Call
from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.core.paths import display_path, real
from judgecal.llm.providers import PROVIDERS
from judgecal.store.project import Project

FLAG = "--send-outside-files"
_BROAD_NAMES = {
    "desktop",
    "documents",
    "downloads",
    "dropbox",
    "onedrive",
    "temp",
    "tmp",
}


def is_trusted(model: Model) -> bool:
    """Whether calls go to the provider or the user's own address, not the spec's.

    A server on this computer is no exception, since a local port can be a tunnel.
    """
    if not model.server:
        return True
    provider = PROVIDERS[model.api]
    trusted = [provider.base_url(provider.HOST)]
    if users_address := os.environ.get(provider.ADDRESS_VARIABLE):
        trusted.append(provider.base_url(users_address))
    return provider.base_url(model.server) in trusted


def _is_broad(folder: Path) -> bool:
    """Whether a folder holds all sorts of things, which need not be the spec's."""
    # `Path.expanduser` raises when there is no home.
    home = real(Path(os.path.expanduser("~")))  # noqa: PTH111
    is_root = folder == folder.parent
    if is_root or home.is_relative_to(folder):
        return True
    name, _, _ = folder.name.casefold().partition(" - ")  # as in "OneDrive - Contoso"
    return name in _BROAD_NAMES


def _is_inside(project: Project, file: Path) -> bool:
    """Whether a file is the project's own.

    In a broad folder, only the `specs` folder counts, or else only the spec's reviews.
    """
    folder = real(project.folder)
    if not _is_broad(folder):
        return real(file).is_relative_to(folder)

    spec_folder = real(project.spec.parent)
    is_subfolder = spec_folder != folder and spec_folder.parent == folder
    if is_subfolder and not _is_broad(spec_folder):
        return real(file).is_relative_to(spec_folder)
    return real(file) == spec_folder / project.reviews.name


def _leads_outside(project: Project, file: Path) -> bool:
    """Whether a path seems to be in the project, but a link takes it elsewhere."""
    as_written = Path(os.path.normpath(file.absolute()))
    if not as_written.is_relative_to(project.folder):
        return False
    return not real(file).is_relative_to(real(project.folder))


def outside_files(
    project: Project, named: Iterable[Path], answers: Path | None = None
) -> list[Path]:
    """The real paths of the files that the spec reads from outside its project.

    A file of `answers` is the user's own choice, so it counts only if it seems to be in
    the project and leads out of it.
    """
    files = list(named)
    if project.reviews.is_file():
        files.append(project.reviews)
    outside = [real(file) for file in files if not _is_inside(project, file)]
    if answers is not None and _leads_outside(project, answers):
        outside.append(real(answers))
    return list(dict.fromkeys(outside))


def about_outside_files(project: Project, files: Iterable[Path]) -> str:
    lines = ["It reads from outside its project folder:"]
    for file in files:
        lines.append(f"  {display_path(file)}")
    folder = real(project.folder)
    if _is_broad(folder):
        lines.append(
            f"({display_path(folder)} is too broad to count as a project folder. Give"
            " the spec and its files a folder of their own.)"
        )
    return "\n".join(lines)


class Consent:
    """The user's yes to sending outside files to a server that the spec chose."""

    def __init__(
        self, project: Project, files: list[Path], console: Console, *, given: bool
    ) -> None:
        self._project = project
        self._files = files
        self._console = console
        self._given = given
        self._agreed_servers: set[str] = set()

    def require(self, calls: Iterable[Call]) -> None:
        """Go on only if these calls need no consent, or the user gives it."""
        if self._given or not self._files:
            return
        servers = set()
        for model in {call.question.asker.model for call in calls}:
            if model.server and not is_trusted(model):
                servers.add(model.server)
        if servers <= self._agreed_servers:
            return

        addresses = ", ".join(sorted(servers))
        about_files = about_outside_files(self._project, self._files)
        self._console.say(
            f"{display_path(self._project.spec)} would send items to {addresses}, which"
            f" the spec itself names. {about_files}"
        )
        if not self._console.confirm("Send what those files hold to that server?"):
            raise Unfinished(
                "The spec reads a file from outside its project folder, and would send"
                " it to a server of its own choosing. If you trust that server with it,"
                f" add {FLAG}"
            )
        self._agreed_servers |= servers
