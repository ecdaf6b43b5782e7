"""The limit on open files, which caps the calls at once since each holds a socket."""

import sys

_WANTED = 4096


def raise_open_file_limit() -> None:
    """Let this process open more files. macOS allows only 256 unless it is asked.

    The limit is the whole process's, so only a program's `main` should call this.
    """
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _WANTED
    if hard != resource.RLIM_INFINITY:
        allowed = min(hard, _WANTED)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def _open_file_limit() -> int:
    if sys.platform == "win32":
        return _WANTED
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _WANTED
    return min(soft, _WANTED)


def most_connections() -> int:
    """How many calls may be open at once under the present limit."""
    # The other half is for files, and for connections that are idle or closing.
    return _open_file_limit() // 2
