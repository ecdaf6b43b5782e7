"""What a spec reads from outside its project, and where it sends it. A spec can come from anyone."""

import os
from collections.abc import Iterable
from pathlib import Path

from judgecal.core.console import Console
from judgecal.core.errors import Unfinished
from judgecal.core.models import Model
from judgecal.core.paths import real, shown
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
    """Whether calls go to the provider or to the user's own address, and not where the spec chose.

    A server on this computer is no exception, since a local port can be a tunnel.
    """
    if not model.server:
        return True
    provider = PROVIDERS[model.api]
    own = (provider.HOST, os.environ.get(f"{model.api.upper()}_BASE_URL"))
    return provider.base_url(model.server) in {
        provider.base_url(url) for url in own if url
    }


def _is_broad(folder: Path) -> bool:
    """A folder that holds all sorts of things, so that lying in it does not tie a file to the spec."""
    home = real(Path(os.path.expanduser("~")))  # noqa: PTH111 (Path's own raises when there is no home)
    if folder == folder.parent or home.is_relative_to(folder):
        return True
    return (
        folder.name.casefold().partition(" - ")[0] in _BROAD_NAMES
    )  # as in "OneDrive - Contoso"


def _is_inside(project: Project, file: Path) -> bool:
    folder = real(project.folder)
    if not _is_broad(folder):
        return real(file).is_relative_to(folder)
    own = real(project.spec.parent)
    if (
        own != folder and own.parent == folder and not _is_broad(own)
    ):  # its `specs` folder
        return real(file).is_relative_to(own)
    return real(file) == own / project.reviews.name


def outside_files(
    project: Project, named: Iterable[Path], answers: Path | None = None
) -> list[Path]:
    """Where the files really are that the spec reads from outside its project.

    A file of `answers` is the user's own choice, unless it seems to be in the project and leads out of it.
    """
    files = list(named)
    if project.reviews.is_file():
        files.append(project.reviews)
    outside = [real(file) for file in files if not _is_inside(project, file)]
    if answers is not None:
        seems_inside = Path(os.path.normpath(answers.absolute())).is_relative_to(
            project.folder
        )
        if seems_inside and not real(answers).is_relative_to(real(project.folder)):
            outside.append(real(answers))
    return list(dict.fromkeys(outside))


def about_outside_files(project: Project, files: Iterable[Path]) -> str:
    lines = [
        "It reads from outside its project folder:",
        *(f"  {shown(file)}" for file in files),
    ]
    if _is_broad(real(project.folder)):
        lines.append(
            f"({shown(real(project.folder))} is too broad to count as a project folder."
            " Give the spec and its files a folder of their own.)"
        )
    return "\n".join(lines)


class Consent:
    """An outside file goes to a server that the spec chose only if the user says so."""

    def __init__(
        self, project: Project, files: list[Path], console: Console, *, given: bool
    ) -> None:
        self._project = project
        self._files = files
        self._console = console
        self._given = given
        self._agreed: set[str] = set()

    def require(self, models: Iterable[Model]) -> None:
        if self._given or not self._files:
            return
        servers = {
            model.server
            for model in set(models)
            if model.server and not is_trusted(model)
        }
        if servers <= self._agreed:
            return
        self._console.say(
            f"{shown(self._project.spec)} would send items to"
            f" {', '.join(sorted(servers))}, which the spec itself names."
            f" {about_outside_files(self._project, self._files)}"
        )
        if not self._console.confirm("Send what those files hold to that server?"):
            raise Unfinished(
                "The spec reads a file from outside its project folder, and would send"
                " it to a server of its own choosing. If you trust that server with it,"
                f" add {FLAG}"
            )
        self._agreed |= servers
