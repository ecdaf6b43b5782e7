"""The one way to write a file.

judgecal replaces only its own files, writes each whole or not at all, and keeps them
out of git's sight.
"""

import errno
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judgecal.core.errors import Mistake
from judgecal.core.paths import display_path
from judgecal.files import gitignore

_HEAD_BYTES = 200_000  # enough to recognise a file by
_DRAFT_NAME = ".judgecal-{}.tmp"
_DRAFT_RANDOM_BYTES = 8
_PROCESS_NUMBER = re.compile(rb"\d+\n")


class Output(NamedTuple):
    """A path that judgecal writes, and a test of whether it wrote the file there."""

    path: Path
    recognise: Callable[[Path], bool]

    def is_ours(self) -> bool:
        """Whether judgecal wrote what is there now. It never makes a link."""
        if self.path.is_symlink() or not self.path.is_file():
            return False
        return self.recognise(self.path)


def head(path: Path) -> bytes:
    """The start of a file, without what git or an editor may have added to it."""
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    return start.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def is_lock(path: Path) -> bool:
    """Whether a file is a lock's.

    Such a file is empty, or on some file systems starts with the number of a process.
    """
    start = head(path)
    is_empty = not start.strip(b"\0")
    return is_empty or _PROCESS_NUMBER.match(start) is not None


def check_replaceable(
    outputs: Iterable[Output], fix: str = "Rename or move it."
) -> None:
    """Stop, naming each one, if anything but judgecal's files is at these paths."""
    problems = []
    for output in outputs:
        path = output.path
        if not os.path.lexists(path) or output.is_ours():
            continue
        name = display_path(path)
        if path.is_symlink():
            fault = "is a link, in a place where judgecal writes"
        elif path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "A folder is in its place", name)
        else:
            fault = "is not judgecal's own, and is where judgecal writes"
        problems.append(f"{name} {fault}. {fix}")
    if problems:
        raise Mistake(*problems)


def check_appendable(output: Output) -> None:
    """Stop unless the path is free, or has judgecal's own file or a link to one."""
    path = output.path
    is_link_to_file = path.is_symlink() and path.is_file()
    if is_link_to_file and path.stat().st_size > 0 and output.recognise(path):
        return
    check_replaceable([output])


def check_writable(path: Path) -> None:
    """Raise what writing this file would, without writing it."""
    nearest = next(part for part in (path, *path.parents) if part.exists())
    if not os.access(nearest, os.W_OK):
        raise PermissionError(errno.EACCES, "It is read-only", display_path(nearest))


def check_folder(folder: Path) -> None:
    """Stop unless files can be put in this folder and kept out of git."""
    for part in (folder, *folder.parents):
        if os.path.lexists(part) and not part.is_dir():
            raise Mistake(
                f"{display_path(part)} is not a folder, and judgecal needs one there."
                " Rename or move it."
            )
    # Any plain file will do, since lines are only added to it.
    ignore_file = Output(folder / gitignore.FILE_NAME, recognise=lambda _: True)
    check_replaceable(
        [ignore_file], fix="Put a plain file in its place, as git reads no other."
    )


def keep_out_of_git(
    folder: Path, names: Iterable[str], wildcards: Iterable[str] = ()
) -> None:
    """Make git ignore these files in a folder, and make the folder if need be.

    A new folder is ignored whole. One that is already there may hold the user's
    files, so judgecal's are named one by one.
    """
    check_folder(folder)
    ignore_file = folder / gitignore.FILE_NAME
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), ignore_file.open("xb") as file:
            file.write(gitignore.EVERYTHING + b"\n")
        return

    any_draft = _DRAFT_NAME.format("*")
    lines = gitignore.lines_to_add(
        folder, names=names, wildcards=[*wildcards, any_draft]
    )
    if lines:
        append_line(ignore_file, b"\n".join(lines))


def write(contents: Mapping[Output, bytes]) -> None:
    """Write files that stay out of git, or none if one would replace a user's file."""
    check_replaceable(contents)
    names_by_folder: dict[Path, list[str]] = {}
    for output in contents:
        names_by_folder.setdefault(output.path.parent, []).append(output.path.name)
    for folder, names in names_by_folder.items():
        keep_out_of_git(folder, names)
    for output, content in contents.items():
        replace_file(output.path, content)


def withdraw(output: Output, notice: bytes | None) -> None:
    """Leave nothing of a file that judgecal wrote: put `notice` there, or delete it.

    Each way is tried in turn until one works, and no failure is reported.
    """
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
    unique = os.urandom(_DRAFT_RANDOM_BYTES).hex()
    draft = path.with_name(_DRAFT_NAME.format(unique))
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        # The error would name the draft, which means nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def append_line(path: Path, line: bytes, header: bytes = b"") -> int:
    """Add one line, after `header` if the file is new, and return where it starts.

    A write that fails half-way, as on a full disk, is taken back.
    """
    with path.open("a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        if size == 0:
            prefix = header
        else:
            file.seek(size - 1)
            ends_with_newline = file.read(1) == b"\n"
            prefix = b"" if ends_with_newline else b"\n"

        unwritten = prefix + line + b"\n"
        try:
            while unwritten:
                written = file.write(unwritten)
                unwritten = unwritten[written:]
        except OSError as error:
            file.truncate(size)
            raise OSError(error.errno, error.strerror, str(path)) from error
    return size + len(prefix)


def let_git_merge(log: Path, pattern: str) -> None:
    """Have git keep the lines that two people add to a log, with no conflict.

    A .gitattributes file that is already there is left as it is.
    """
    with suppress(OSError):
        log.parent.mkdir(exist_ok=True)
        with log.with_name(".gitattributes").open("x", encoding="utf-8") as file:
            file.write(f"{pattern} merge=union\n")
