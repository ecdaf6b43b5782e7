"""Opening the user's files."""

from pathlib import Path

from judgecal.errors import Mistake, Place
from judgecal.project import shown
from judgecal.text import suggest


def check_file(path: Path, most_bytes: int, named_at: Place | None = None) -> None:
    start = f"{named_at}: {shown(path)}" if named_at else shown(path)
    if not path.is_file():
        similar = sorted(other.name for other in path.parent.glob(f"*{path.suffix}") if other.is_file())
        hint = suggest(path.name, similar) if similar else "Check its name and folder."
        relative = " Paths in a spec start from the spec's own folder." if named_at else ""
        raise Mistake(f"{start} is {'not a file' if path.exists() else 'not there'}. {hint}{relative}")
    if path.stat().st_size > most_bytes:
        raise Mistake(
            f"{start} is larger than the limit of {most_bytes // 10**6} MB. Split it, or use fewer rows."
        )


def read_text(path: Path, *, table: bool = False) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        place = Place(shown(path), error.object[: error.start].count(b"\n") + 1)
        how = "In Excel, choose Save As, then 'CSV UTF-8' or .xlsx." if table else "Save it again as UTF-8."
        raise Mistake(
            f"{place}: this is not UTF-8 text, so its letters cannot be read safely. {how}"
        ) from None
