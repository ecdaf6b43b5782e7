"""How each kind of report shows that judgecal wrote it.

Pages carry a mark that readers do not see. Those from before there was one are known by their layout.
"""

import re
from pathlib import Path

import msgspec

from judgecal.files.outputs import head

_MARKDOWN_MARK = "[//]: # (judgecal)"
_HTML_MARK = "<!-- judgecal -->"

_UNMARKED_REPORT = re.compile(
    rb"# .*: NOT READY \(unfinished\)\n\n`{3,}text\n"
    rb"|# .*READY.*\n((?!# ).*\n)+?\*\*Next:\*\* .*\n(\n|- .*\n)+### Gate for "
)
_UNMARKED_SCORES = re.compile(
    rb"# .*: .*\n\n(UNFINISHED\. |NOT READY\. (Do not rely on these scores|Nothing was scored)\. "
    rb"|((?!# ).*\n)+?Brackets give the range that the true value is likely to lie in .*\n\Z)"
)
_UNMARKED_PAGE = re.compile(
    rb'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta http-equiv="Content-Security'
    rb'(?s:.*?)\n<header>\n<p class="eyebrow">Judge calibration</p>\n'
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
    if b'"format"' not in head(path):  # saves reading a large file of the user's
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=Summary)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _with_second_line(page: str, mark: str) -> bytes:
    first, _, rest = page.partition("\n")
    return f"{first}\n{mark}\n{rest}".encode()


def _has_second_line(start: bytes, mark: str) -> bool:
    """A mark further down is that of a report which the user has pasted into a file of their own."""
    return start.split(b"\n", 2)[1:2] == [mark.encode()]


def marked_markdown(page: str) -> bytes:
    return _with_second_line(page, _MARKDOWN_MARK)


def marked_html(page: str) -> bytes:
    return _with_second_line(page, _HTML_MARK)


def _is_page(path: Path, mark: str, unmarked: re.Pattern[bytes]) -> bool:
    start = head(path)
    if mark.encode() in start:
        return _has_second_line(start, mark)
    return bool(unmarked.match(start))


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
    return bool(re.fullmatch(rb"[0-9a-f]{12}", head(path)))
