"""Takes formatting, quotations and thinking aloud out of a reply."""

import re
import unicodedata

# Unicode normalisation takes quadratic time on a long run of accents, so it is given
# this many characters at a time.
_CHUNK_LENGTH = 500

_FORMATTING = re.compile(
    r"[\u200b-\u200f\u2060\ufeff\u00ad\ufe0f]"  # invisible characters
    r"|\*"  # **bold**
    r"|^#+"  # ## Heading
    r"|```\w*"  # ```json
    r"|\b_+|(?<!_)_+\b",  # _italic_, but not snake_case
    re.MULTILINE,
)
_QUOTATION = re.compile(
    r'["“][^"“”\n]{0,300}["”]'  # "in double quotes"
    r"|(?<!\w)['`][^'`\n]{0,300}['`](?!\w)"  # 'in single quotes' or `backticks`
    r"|^>.*",  # > a block quote
    re.MULTILINE,
)
_THINKING_START = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THINKING_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)


def normalise(text: str) -> str:
    """The text in lower case and usual width, without formatting or blank lines."""
    if text.isspace():
        return ""

    chunks = []
    for start in range(0, len(text), _CHUNK_LENGTH):
        chunk = text[start : start + _CHUNK_LENGTH]
        chunks.append(unicodedata.normalize("NFKC", chunk))
    text = "".join(chunks).casefold()
    text = text.replace("’", "'").replace("−", "-")
    text = _FORMATTING.sub("", text)

    lines = []
    for line in text.splitlines():
        if words := line.split():
            lines.append(" ".join(words))
    return "\n".join(lines)


def without_quotations(text: str) -> str:
    """Blank out quotations, which could hold the graded answer's own verdict.

    A word or two stays, since a judge may put its label in quotes.
    """
    return _QUOTATION.sub(_blank_unless_short, text)


def _blank_unless_short(match: re.Match[str]) -> str:
    quotation = match.group()
    if ":" in quotation or quotation.count(" ") > 1:
        return '"..."'
    return quotation


def after_thinking(text: str) -> str | None:
    """The reply proper, from a model that thinks aloud first. None if it never stopped.

    Some servers leave out the opening tag, so a closing tag alone ends the thinking
    too, unless it is only being quoted.
    """
    opening_tag = _THINKING_START.match(text)
    closing_tag = _THINKING_END.search(text)
    if not closing_tag:
        return None if opening_tag else text

    before = text[: closing_tag.start()]
    if not opening_tag and _ends_within_a_quotation(before):
        return text
    return text[closing_tag.end() :].strip()


def _ends_within_a_quotation(text: str) -> bool:
    has_open_quote = text.count('"') % 2 == 1
    return has_open_quote or text.rstrip().endswith((":", "`", "'"))
