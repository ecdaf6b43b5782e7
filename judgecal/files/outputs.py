"""The one way to write a file: only over judgecal's own, whole or not at all, and out of git's sight."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake
from judgecal.core.paths import shown

_HEAD = 200_000  # bytes by which a file is recognised
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_TEMPORARY = ".judgecal-{}.tmp"
_IGNORE_HEADING = b"# judgecal's own files, which can quote your answers"


class Output(NamedTuple):
    """A place where judgecal writes, and how to tell from a file's content that judgecal wrote it."""

    path: Path
    recognise: Callable[[Path], bool]

    def is_ours(self) -> bool:
        """A link never is, wherever it leads: judgecal makes none."""
        return (
            not self.path.is_symlink()
            and self.path.is_file()
            and self.recognise(self.path)
        )


def head(path: Path) -> bytes:
    """The start of a file, without what git or an editor may have added to it."""
    with path.open("rb") as file:
        return file.read(_HEAD).removeprefix(_BYTE_ORDER_MARK).replace(b"\r\n", b"\n")


def _is_empty(path: Path) -> bool:
    return not path.stat().st_size


def is_lock(path: Path) -> bool:
    """A lock's file is empty, or on some file systems starts with the number of a process."""
    start = head(path)
    return not start.strip(b"\0") or bool(re.match(rb"\d+\n", start))


def check_replaceable(
    outputs: Iterable[Output], fix: str = "Rename or move it."
) -> None:
    """Stop, naming each one, if anything but judgecal's own files is in these places."""
    mistakes = []
    for output in outputs:
        path = output.path
        if not os.path.lexists(path) or output.is_ours():
            continue
        if path.is_symlink():
            mistakes.append(
                f"{shown(path)} is a link, in a place where judgecal writes. {fix}"
            )
        elif path.is_dir():
            raise IsADirectoryError(
                errno.EISDIR, "A folder is in its place", shown(path)
            )
        else:
            mistakes.append(
                f"{shown(path)} is not judgecal's own, and is where judgecal writes."
                f" {fix}"
            )
    if mistakes:
        raise Mistake(*mistakes)


def check_appendable(output: Output) -> None:
    """As `check_replaceable`, but a link to judgecal's own record may stand in for it."""
    path = output.path
    if (
        path.is_symlink()
        and path.is_file()
        and not _is_empty(path)
        and output.recognise(path)
    ):
        return
    check_replaceable([output])


def check_folder(folder: Path) -> None:
    """Stop unless files can be put in this folder and kept out of git."""
    for part in (folder, *folder.parents):
        if os.path.lexists(part) and not part.is_dir():
            raise Mistake(
                f"{shown(part)} is not a folder, and judgecal needs one there. Rename"
                " or move it."
            )
    gitignore = Output(folder / ".gitignore", lambda _: True)
    check_replaceable(
        [gitignore], "Put a plain file in its place, as git reads no other."
    )


def _as_pattern(name: str) -> bytes:
    """The .gitignore line that matches this one name, in this one folder."""
    escaped = re.sub(rb"[\\*?\[\]]", rb"\\\g<0>", os.fsencode(name))
    return b"/" + re.sub(rb"[\r\n]", b"?", escaped)


def _not_yet_ignored(patterns: Iterable[bytes], lines: Sequence[bytes]) -> list[bytes]:
    """A file that the user has let in by name, as with `!demo.md`, is left that way."""
    if b"*" in lines and not any(line.startswith(b"!") for line in lines):
        return []
    needed = []
    for pattern in dict.fromkeys(patterns):
        if {pattern, b"!" + pattern, b"!" + pattern.removeprefix(b"/")}.isdisjoint(
            lines
        ):
            needed.append(pattern)
    return needed


def _is_top_of_project(folder: Path) -> bool:
    """There the .gitignore is one that the user will want to add to and commit."""
    return (folder / ".git").exists() or (folder / "specs").is_dir()


def keep_out_of_git(
    folder: Path, names: Iterable[str], wildcards: Iterable[str] = ()
) -> None:
    """A new folder is ignored whole. One that is there may hold the user's files, so ours are named."""
    check_folder(folder)
    gitignore = folder / ".gitignore"
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), gitignore.open("xb") as file:
            file.write(b"*\n")
        return
    patterns = [_as_pattern(name) for name in names]
    patterns += [
        f"/{wildcard}".encode() for wildcard in (*wildcards, _TEMPORARY.format("*"))
    ]
    lines = []
    if gitignore.exists():
        lines = gitignore.read_bytes().removeprefix(_BYTE_ORDER_MARK).splitlines()
    elif not _is_top_of_project(folder):
        patterns.append(_as_pattern(gitignore.name))
    needed = _not_yet_ignored(patterns, lines)
    if not needed:
        return
    if _IGNORE_HEADING not in lines:
        needed.insert(0, _IGNORE_HEADING)
    append_line(gitignore, b"\n".join(needed))


def write(contents: Mapping[Output, bytes]) -> None:
    """Write files that stay out of git, or none of them if one would replace a file of the user's."""
    check_replaceable(contents)
    for folder in {output.path.parent for output in contents}:
        keep_out_of_git(
            folder,
            [output.path.name for output in contents if output.path.parent == folder],
        )
    for output, content in contents.items():
        replace_file(output.path, content)


def withdraw(output: Output, notice: bytes | None) -> None:
    """Leave nothing of what judgecal wrote here: put `notice` in its place, or else delete it."""
    try:
        if not output.is_ours():
            return
    except OSError:
        return
    if notice is not None:
        with suppress(OSError):
            replace_file(output.path, notice)
            return
    with suppress(OSError):
        output.path.unlink()
        return
    if notice is not None:
        with suppress(OSError):  # a file can be writable in a folder that is not
            output.path.write_bytes(notice)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(_TEMPORARY.format(os.urandom(8).hex()))
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def append_line(path: Path, line: bytes, header: bytes = b"") -> int:
    """Add one line, after `header` if the file is new, and return where the line starts.

    A write that fails half-way, as on a full disk, is taken back.
    """
    with path.open("a+b", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        if end:
            file.seek(end - 1)
            header = b"" if file.read(1) == b"\n" else b"\n"
        rest = header + line + b"\n"
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError as error:
            file.truncate(end)
            raise OSError(error.errno, error.strerror, str(path)) from error
    return end + len(header)


def let_git_merge(log: Path, pattern: str) -> None:
    """Git then keeps the lines that two people added, with no conflict. A user's own settings stand."""
    with suppress(OSError):
        log.parent.mkdir(exist_ok=True)
        with log.with_name(".gitattributes").open("x", encoding="utf-8") as file:
            file.write(f"{pattern} merge=union\n")
