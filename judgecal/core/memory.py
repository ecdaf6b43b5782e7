"""The items' fingerprints, sides and labels, as the history stores them."""

from msgspec import Struct

Verdicts = dict[str, dict[str, str]]  # by column, then by fingerprint


class Seen(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """One labelled item, as it last stood."""

    text: str  # its fingerprint
    checksums: str = ""  # of each of its texts
    holdout: bool = False
    labels: dict[str, str] = {}  # by column of the user's file
    key: str = ""  # what was hashed to choose its side, if not its id
    # By column, the fingerprint of the text that a stale label was given for.
    given_for: dict[str, str] = {}


class Format1Naming(Struct, frozen=True):
    """The columns by which format 1 knew an item. They depended on the judges."""

    usual: tuple[str, ...]  # of question, context and answer, those that the file had
    shown: tuple[str, ...]  # by the first prompt
    others: tuple[str, ...]


class Memory(Struct, frozen=True):
    """The items of one run, as the history keeps them."""

    columns: tuple[str, ...] = ()  # that make a fingerprint
    items: dict[str, Seen] = {}  # by id
    verdicts: Verdicts = {}  # kept only while some were saved by `review --from`
    format1: Format1Naming | None = None
