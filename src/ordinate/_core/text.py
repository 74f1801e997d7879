"""The encoding of a text file."""

import chardet


def encoding_of(start: bytes, stated: str | None = None) -> str:
    """The encoding of text that begins with these bytes: a form of Unicode, or the `stated` one.

    That serves all of a command's files but those in Unicode, such as our own output. A code page
    is never guessed, since a table has too few words to tell, and a wrong guess garbles its ids.
    """
    best = chardet.detect(start, max_bytes=len(start) or 1, exclude_encodings=["utf-7"])
    found = best["encoding"] or ""  # Plain ids with a "+" in them could pass for UTF-7.
    return found if found.lower().startswith("utf") else stated or "utf-8"
