"""How each kind of report shows that judgecal wrote it.

Pages carry a mark that readers do not see. Those from before there was a mark are
known by their layout.
"""

import re
from pathlib import Path

import msgspec

from judgecal.files.outputs import head

_MARKDOWN_MARK = "[//]: # (judgecal)"
_HTML_MARK = "<!-- judgecal -->"

_LINES_BUT_NO_TITLE = rb"((?!# ).*\n)+?"

_UNFINISHED_REPORT = rb"# .*: NOT READY \(unfinished\)\n\n`{3,}text\n"
_FINISHED_REPORT = (
    rb"# .*READY.*\n"
    + _LINES_BUT_NO_TITLE
    + rb"\*\*Next:\*\* .*\n(\n|- .*\n)+### Gate for "
)
_UNMARKED_REPORT = re.compile(b"|".join([_UNFINISHED_REPORT, _FINISHED_REPORT]))

_SCORES_TITLE = rb"# .*: .*\n\n"
_SCORES_WITH_A_WARNING = _SCORES_TITLE + (
    rb"(UNFINISHED|NOT READY\. (Do not rely on these scores|Nothing was scored))\. "
)
_TRUSTED_SCORES = (
    _SCORES_TITLE
    + _LINES_BUT_NO_TITLE
    + rb"Brackets give the range that the true value is likely to lie in .*\n\Z"
)
_UNMARKED_SCORES = re.compile(b"|".join([_SCORES_WITH_A_WARNING, _TRUSTED_SCORES]))

_UNMARKED_PAGE = re.compile(
    rb'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    rb'<meta http-equiv="Content-Security(?s:.*?)\n'
    rb'<header>\n<p class="eyebrow">Judge calibration</p>\n'
)


class Summary(msgspec.Struct):
    """What every JSON report and scores summary holds."""

    format: int
    title: str
    ready: bool
    calls: dict[str, object]
    results: msgspec.Raw
    spec: str | None = None  # only in a report
    passed: bool | None = None  # only in a scores summary


def read_summary(path: Path) -> Summary | None:
    """The summary in a JSON file. None if judgecal did not write the file."""
    if b'"format"' not in head(path):  # saves reading a large file of the user's
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=Summary)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _with_second_line(page: str, mark: str) -> bytes:
    first, _, rest = page.partition("\n")
    return f"{first}\n{mark}\n{rest}".encode()


def marked_markdown(page: str) -> bytes:
    return _with_second_line(page, _MARKDOWN_MARK)


def marked_html(page: str) -> bytes:
    return _with_second_line(page, _HTML_MARK)


def _is_page(path: Path, mark: str, unmarked: re.Pattern[bytes]) -> bool:
    """Whether a file has the mark as its second line, or else the unmarked layout.

    A mark further down is that of a report which the user has pasted into a file of
    their own.
    """
    start = head(path)
    if mark.encode() not in start:
        return bool(unmarked.match(start))
    _, _, after_first_line = start.partition(b"\n")
    second_line, _, _ = after_first_line.partition(b"\n")
    return second_line == mark.encode()


def is_report_json(path: Path) -> bool:
    summary = read_summary(path)
    return summary is not None and summary.spec is not None


def is_report_markdown(path: Path) -> bool:
    return _is_page(path, _MARKDOWN_MARK, _UNMARKED_REPORT)


def is_report_html(path: Path) -> bool:
    return _is_page(path, _HTML_MARK, _UNMARKED_PAGE)


def is_scores_json(path: Path) -> bool:
    summary = read_summary(path)
    return summary is not None and summary.passed is not None


def is_scores_markdown(path: Path) -> bool:
    return _is_page(path, _MARKDOWN_MARK, _UNMARKED_SCORES)


def is_stamp(path: Path) -> bool:
    """Whether a file holds a fingerprint and nothing else."""
    return bool(re.fullmatch(rb"[0-9a-f]{12}", head(path)))
