"""Stored files that belong to no spec."""

from collections.abc import Iterator

from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.core.text import listing
from judgecal.store.project import Project


def _left_behind(project: Project) -> Iterator[str]:
    """A spec's files are found by its name, so renaming it would strand its labels and its replies."""
    if project.history.exists() or project.cassette.exists():
        return
    specs = {
        path.stem
        for folder in {project.spec.parent, project.folder, project.folder / "specs"}
        for path in folder.glob("*.y*ml")
    }
    stored = [
        *project.spec.parent.glob("*.review.csv"),
        *project.cassette.parent.glob("*.yaml"),
        *project.cassette.parent.glob("*.history.jsonl"),
    ]
    if strays := [
        shown(path)
        for path in stored
        if not any(path.name.startswith(f"{name}.") for name in specs)
    ]:
        yield (
            f"{listing(sorted(strays))} belong{'s' * (len(strays) == 1)} to no spec. If"
            f" you renamed this spec, rename those to start with '{project.name}' too,"
            " or their labels and replies will not be used."
        )


def warnings_about(project: Project, spec: Spec) -> list[str]:
    return [*spec.warnings, *_left_behind(project)]
