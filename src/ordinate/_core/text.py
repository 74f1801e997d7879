"""The encoding of a text file."""

from codecs import BOM_UTF8
from itertools import filterfalse, islice

import chardet

_WORD_ENDS = bytes.maketrans(bytes(range(ord("0"))) + b";", b" " * 49)
_TELLING_LINES = 1000
_PLAIN_WORDS = 100  # A few show the language. Many would hide a rare accent.


def encoding_of(start: bytes, stated: str | None = None) -> str | None:
    """The encoding of text that begins with these bytes. None if it is not text.

    A `stated` one serves all of a command's files but those in UTF-8, such as our own output.
    """
    if start.startswith(BOM_UTF8):
        return "utf-8"
    if start.isascii() and b"\0" not in start:
        return stated or "utf-8"
    sample = start if b"\0" in start else _words(start)  # UTF-16 is known by its zero bytes.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"]
    return found if stated is None or found == "utf-8" else stated


def _words(text: bytes) -> bytes:
    """Only words tell code pages apart, and in a table the numbers would drown them."""
    lines = text.splitlines(keepends=True)
    telling = islice(filterfalse(bytes.isascii, lines), _TELLING_LINES)
    text = b" ".join([*filter(bytes.isascii, lines[:_PLAIN_WORDS]), *telling])
    words = dict.fromkeys(text.translate(_WORD_ENDS).split())
    accented = [word for word in words if not word.isascii()]
    plain = islice(filter(bytes.isalpha, words), _PLAIN_WORDS)
    # A character that the end of `text` cuts in two must stay last, where it does no harm.
    return b" ".join([*plain, *accented]) + b" " * text[-1:].isspace()
