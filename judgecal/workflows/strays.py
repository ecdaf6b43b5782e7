"""Stored files that belong to no spec.

A spec's files are found by its name, so renaming it strands its labels and replies.
"""

from pathlib import Path

from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.core.text import listing
from judgecal.store.project import PYTHON_PREFIX, Project


def _stray_files(project: Project) -> list[Path]:
    prefixes = [PYTHON_PREFIX]
    for folder in {project.spec.parent, project.folder, project.folder / "specs"}:
        prefixes += [f"{path.stem}." for path in folder.glob("*.y*ml")]
    stored = [
        *project.spec.parent.glob("*.review.csv"),
        *project.cassette.parent.glob("*.yaml"),
        *project.cassette.parent.glob("*.history.jsonl"),
    ]
    return [path for path in stored if not path.name.startswith(tuple(prefixes))]


def warnings_about(project: Project, spec: Spec) -> list[str]:
    """The spec's own warnings, and one if it seems to have been renamed."""
    warnings = list(spec.warnings)
    if project.history.exists() or project.cassette.exists():
        return warnings
    if strays := sorted(map(display_path, _stray_files(project))):
        belong = "belongs" if len(strays) == 1 else "belong"
        warnings.append(
            f"{listing(strays)} {belong} to no spec. If you renamed this spec, rename"
            f" those to start with '{project.name}' too, or their labels and replies"
            " will not be used."
        )
    return warnings
